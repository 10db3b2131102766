// Uses the driver through Go's driver manager, and prints what it gets. Its arguments are a URL and a table to create.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/apache/arrow-adbc/go/adbc"
	"github.com/apache/arrow-adbc/go/adbc/drivermgr"
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func batchOf(rows string, fields ...arrow.Field) arrow.RecordBatch {
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, arrow.NewSchema(fields, nil), strings.NewReader(rows))
	return must(batch, err)
}

// show prints each row as a line of JSON.
func show(reader array.RecordReader) {
	defer reader.Release()
	for reader.Next() {
		check(array.RecordToJSON(reader.RecordBatch(), os.Stdout))
	}
	check(reader.Err())
}

func main() {
	ctx, url, table := context.Background(), os.Args[1], os.Args[2]
	database := must(drivermgr.Driver{}.NewDatabase(map[string]string{"driver": "colwire", adbc.OptionKeyURI: url}))
	defer database.Close()
	connection := must(database.Open(ctx))
	defer connection.Close()
	statement := must(connection.NewStatement())
	defer statement.Close()

	id := arrow.Field{Name: "id", Type: arrow.PrimitiveTypes.Int64}
	name := arrow.Field{Name: "name", Type: arrow.BinaryTypes.String, Nullable: true}
	check(statement.SetOption(adbc.OptionKeyIngestTargetTable, table))
	check(statement.Bind(ctx, batchOf(`[{"id": 1, "name": "a"}, {"id": 2}, {"id": 3, "name": "c"}]`, id, name)))
	fmt.Println(must(statement.ExecuteUpdate(ctx)))

	check(statement.SetSqlQuery("SELECT id, toLowCardinality(name) AS label FROM " + table + " WHERE id = ?"))
	check(statement.Prepare(ctx))
	check(statement.Bind(ctx, batchOf(`[{"id": 3}, {"id": 2}]`, id)))
	rows, _, err := statement.ExecuteQuery(ctx)
	show(must(rows, err))

	show(must(connection.GetInfo(ctx, []adbc.InfoCode{adbc.InfoVendorName})))
	objects := must(connection.GetObjects(ctx, adbc.ObjectDepthAll, nil, nil, &table, nil, nil))
	fmt.Println(objects.Schema().Equal(adbc.GetObjectsSchema))
	objects.Release()

	check(statement.SetSqlQuery("SELECT * FROM no_such_table"))
	_, _, err = statement.ExecuteQuery(ctx)
	var failure adbc.Error
	fmt.Println(errors.As(err, &failure), failure.Code == adbc.StatusNotFound, failure.VendorCode)
}
