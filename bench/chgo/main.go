// Command chgo measures ch-go for the benchmark. ../driver.hpp describes its requests and replies.
package main

import (
	"bufio"
	"errors"
	"fmt"
	"log"
	"os"
	"runtime"
	"strings"
	"time"
)

// answer makes one pass, and returns its cost and checksum.
func answer(operation, variant, place string, structure []string) (time.Duration, uint64, error) {
	columns, err := newColumns(structure)
	if err != nil {
		return 0, 0, err
	}
	if operation == "select" {
		return selectAll(place, variant == "lz4", columns)
	}
	data, err := load(place, structure, columns)
	if err != nil {
		return 0, 0, err
	}
	if operation == "encode" {
		return data.timeEncoding(variant == "WriteBlock")
	}
	start := time.Now()
	sum, err := decode(data.bytes, data.columns)
	return time.Since(start), sum, err
}

func main() {
	runtime.GOMAXPROCS(1)
	for requests := bufio.NewScanner(os.Stdin); requests.Scan(); {
		fields := strings.Split(requests.Text(), "\t")
		cost, sum, err := answer(fields[0], fields[1], fields[2], fields[3:])
		switch {
		case errors.Is(err, errDynamic):
			fmt.Println("unable", err)
		case err != nil:
			log.Fatal(err)
		default:
			fmt.Println(cost.Seconds(), sum)
		}
	}
}
