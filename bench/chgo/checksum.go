package main

// The consumer of ../checksum.hpp, on the columns' own slices.

import (
	"fmt"
	"unsafe"

	"github.com/ClickHouse/ch-go/proto"
)

type integer interface {
	~uint8 | ~uint16 | ~uint32 | ~uint64 | ~int32 | ~int64
}

func bitsOf(floats []float64) []uint64 {
	return unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(floats))), len(floats))
}

// Go does not vectorise, so the loop is unrolled.
func sumNumbers[T integer](values []T) (sum uint64) {
	for ; len(values) >= 4; values = values[4:] {
		sum += uint64(values[0]) + uint64(values[1]) + uint64(values[2]) + uint64(values[3])
	}
	for _, value := range values {
		sum += uint64(value)
	}
	return sum
}

func sumPresent[T integer](values []T, nulls []uint8) (sum uint64) {
	for row, value := range values {
		sum += uint64(value) & (uint64(nulls[row]) - 1)
	}
	return sum
}

func sumKeys[T integer](keys []T, entries []uint64) (sum uint64) {
	for _, key := range keys {
		sum += entries[key]
	}
	return sum
}

func sumLengths(ends []uint64) (sum uint64) {
	var start uint64
	for _, end := range ends {
		sum += end - start
		start = end
	}
	return sum
}

// stringValue has no branch on the length, which would often be mispredicted.
func stringValue(bytes []byte, at proto.Position) uint64 {
	length := uint64(at.End - at.Start)
	return length + uint64(bytes[min(at.Start, len(bytes)-1)])&uint64(-int64(length)>>63)
}

func sumStrings(column *proto.ColStr) (sum uint64) {
	bytes := column.Buf
	for _, at := range column.Pos {
		sum += stringValue(bytes, at)
	}
	return sum
}

func sumDictionary(column *proto.ColLowCardinalityRaw) uint64 {
	index := column.Index.(*proto.ColStr)
	entries := make([]uint64, len(index.Pos))
	for i, at := range index.Pos {
		entries[i] = stringValue(index.Buf, at)
	}
	// All but one of them are empty.
	return sumKeys(column.Keys8, entries) + sumKeys(column.Keys16, entries) +
		sumKeys(column.Keys32, entries) + sumKeys(column.Keys64, entries)
}

func sumColumn(column any) (sum uint64) {
	switch c := column.(type) {
	case *proto.ColUInt16:
		return sumNumbers(*c)
	case *proto.ColUInt32:
		return sumNumbers(*c)
	case *proto.ColUInt64:
		return sumNumbers(*c)
	case *proto.ColInt32:
		return sumNumbers(*c)
	case *proto.ColFloat64:
		return sumNumbers(bitsOf(*c))
	case *proto.ColIPv4:
		return sumNumbers(*c)
	case *proto.ColDateTime:
		return sumNumbers(c.Data)
	case *proto.ColDateTime64:
		return sumNumbers(c.Data)
	case *proto.ColStr:
		return sumStrings(c)
	case *proto.ColFixedStr16:
		for row := range *c {
			sum += 16 + uint64((*c)[row][0])
		}
		return sum
	case *proto.ColLowCardinalityRaw:
		return sumDictionary(c)
	case *proto.ColNullable[uint32]:
		return sumPresent(*c.Values.(*proto.ColUInt32), c.Nulls)
	case *proto.ColNullable[float64]:
		return sumPresent(bitsOf(*c.Values.(*proto.ColFloat64)), c.Nulls)
	case *proto.ColArr[uint32]:
		return sumLengths(c.Offsets) + sumColumn(c.Data)
	case *proto.ColArr[string]:
		return sumLengths(c.Offsets) + sumColumn(c.Data)
	case *proto.ColMap[string, string]:
		return sumLengths(c.Offsets) + sumColumn(c.Keys) + sumColumn(c.Values)
	case proto.ColTuple:
		for _, element := range c {
			sum += sumColumn(element)
		}
		return sum
	}
	panic(fmt.Sprintf("there is no checksum of %T", column))
}

func checksum(columns proto.Results) (sum uint64) {
	for _, column := range columns {
		sum += sumColumn(column.Data)
	}
	return sum
}
