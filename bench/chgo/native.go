package main

import (
	"bytes"
	"errors"
	"io"
	"os"
	"time"
	"unsafe"

	"github.com/ClickHouse/ch-go/proto"
)

const revision = 0 // Of FORMAT Native.

// dataset keeps its columns and buffer from pass to pass, so that only the first pass allocates.
type dataset struct {
	path      string
	structure []string
	bytes     []byte
	columns   proto.Results
	buffer    proto.Buffer
	blocks    []proto.Input
	sink      ring
	written   map[bool]uint64 // The checksum of the output, by the way of encoding.
}

var loaded dataset

func load(path string, structure []string, columns proto.Results) (*dataset, error) {
	var err error
	if loaded.path != path {
		loaded = dataset{path: path, structure: structure, columns: columns, written: map[bool]uint64{}}
		loaded.bytes, err = os.ReadFile(path)
	}
	return &loaded, err
}

// next is false at the end of the stream. A cut stream shows in the checksum.
func next(reader *proto.Reader, columns proto.Results) (bool, error) {
	var block proto.Block
	err := block.DecodeRawBlock(reader, revision, columns)
	if errors.Is(err, io.EOF) {
		return false, nil
	}
	return err == nil, err
}

func decode(stream []byte, columns proto.Results) (sum uint64, err error) {
	reader := proto.NewReader(bytes.NewReader(stream))
	for {
		if more, err := next(reader, columns); !more {
			return sum, err
		}
		sum += checksum(columns)
	}
}

func (d *dataset) keepBlocks() error {
	reader := proto.NewReader(bytes.NewReader(d.bytes))
	for {
		columns, err := newColumns(d.structure)
		if err != nil {
			return err
		}
		if more, err := next(reader, columns); !more {
			return err
		}
		var block proto.Input
		for _, column := range columns {
			block = append(block, proto.InputColumn{Name: column.Name, Data: column.Data.(proto.ColInput)})
		}
		d.blocks = append(d.blocks, block)
	}
}

// ring copies what it gets into one reused MiB, as colwire's sink does. What ch-go has already copied into its
// own buffer is not copied again.
type ring struct {
	own   *proto.Buffer
	bytes [1 << 20]byte
	used  int
}

func (r *ring) Write(piece []byte) (int, error) {
	size := len(piece)
	if within(piece, r.own.Buf) {
		return size, nil
	}
	for len(piece) > 0 {
		copied := copy(r.bytes[r.used:], piece)
		r.used = (r.used + copied) % len(r.bytes)
		piece = piece[copied:]
	}
	return size, nil
}

func (d *dataset) encode(target io.Writer, vectored bool) error {
	writer := proto.NewWriter(target, &d.buffer)
	for _, columns := range d.blocks {
		block := proto.Block{Columns: len(columns), Rows: columns[0].Data.Rows()}
		var err error
		if vectored {
			err = block.WriteBlock(writer, revision, columns)
		} else {
			writer.ChainBuffer(func(buffer *proto.Buffer) { err = block.EncodeRawBlock(buffer, revision, columns) })
		}
		if err != nil {
			return err
		}
		if _, err = writer.Flush(); err != nil {
			return err
		}
	}
	return nil
}

// timeEncoding also returns the checksum of what the encoder writes.
func (d *dataset) timeEncoding(vectored bool) (time.Duration, uint64, error) {
	if d.blocks == nil {
		if err := d.keepBlocks(); err != nil {
			return 0, 0, err
		}
	}
	sum, known := d.written[vectored]
	if !known {
		var output bytes.Buffer
		err := d.encode(&output, vectored)
		if err == nil {
			sum, err = decode(output.Bytes(), d.columns)
		}
		if err != nil {
			return 0, 0, err
		}
		d.written[vectored] = sum
	}
	d.sink.own = &d.buffer
	start := time.Now()
	err := d.encode(&d.sink, vectored)
	return time.Since(start), sum, err
}

func within(piece, whole []byte) bool {
	address := func(bytes []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(bytes))) }
	return address(piece)-address(whole) < uintptr(cap(whole))
}
