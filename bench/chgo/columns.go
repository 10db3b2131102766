package main

import (
	"errors"
	"fmt"

	"github.com/ClickHouse/ch-go/proto"
)

var errDynamic = errors.New("it has no Dynamic column, and takes JSON only as text")

// newColumn picks the column that does the least work: raw dictionaries, and numbers as they are stored.
func newColumn(typeName string) (proto.Column, error) {
	switch typeName {
	case "UInt16":
		return new(proto.ColUInt16), nil
	case "UInt32":
		return new(proto.ColUInt32), nil
	case "UInt64":
		return new(proto.ColUInt64), nil
	case "Int32":
		return new(proto.ColInt32), nil
	case "Float64":
		return new(proto.ColFloat64), nil
	case "IPv4":
		return new(proto.ColIPv4), nil
	case "DateTime":
		return new(proto.ColDateTime), nil
	case "DateTime64(3, 'UTC')":
		column := new(proto.ColDateTime64)
		return column, column.Infer(proto.ColumnType(typeName))
	case "String":
		return new(proto.ColStr), nil
	case "FixedString(16)":
		return new(proto.ColFixedStr16), nil
	case "LowCardinality(String)":
		return &proto.ColLowCardinalityRaw{Index: new(proto.ColStr)}, nil
	case "Nullable(UInt32)":
		return new(proto.ColUInt32).Nullable(), nil
	case "Nullable(Float64)":
		return new(proto.ColFloat64).Nullable(), nil
	case "Array(UInt32)":
		return new(proto.ColUInt32).Array(), nil
	case "Array(String)":
		return new(proto.ColStr).Array(), nil
	case "Map(String, String)":
		return proto.NewMap[string, string](new(proto.ColStr), new(proto.ColStr)), nil
	case "Tuple(UInt64, Float64, String)":
		return proto.ColTuple{new(proto.ColUInt64), new(proto.ColFloat64), new(proto.ColStr)}, nil
	case "JSON", "Dynamic":
		return nil, errDynamic
	}
	return nil, fmt.Errorf("add %s to newColumn", typeName)
}

// newColumns takes names and types in turns.
func newColumns(structure []string) (proto.Results, error) {
	var columns proto.Results
	for i := 0; i < len(structure); i += 2 {
		column, err := newColumn(structure[i+1])
		if err != nil {
			return nil, err
		}
		columns = append(columns, proto.ResultColumn{Name: structure[i], Data: column})
	}
	return columns, nil
}
