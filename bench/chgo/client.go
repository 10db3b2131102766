package main

import (
	"context"
	"syscall"
	"time"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"
)

// session keeps a connection and its columns from pass to pass.
type session struct {
	client  *ch.Client
	columns proto.Results
}

var sessions = map[ch.Compression]session{}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		panic(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// selectAll returns the CPU time of reading and consuming the table that the benchmark has filled.
func selectAll(address string, lz4 bool, columns proto.Results) (time.Duration, uint64, error) {
	compression := ch.CompressionDisabled
	if lz4 {
		compression = ch.CompressionLZ4
	}
	s, open := sessions[compression]
	if !open {
		client, err := ch.Dial(context.Background(), ch.Options{Address: address, Compression: compression})
		if err != nil {
			return 0, 0, err
		}
		s = session{client, columns}
		sessions[compression] = s
	}
	var sum uint64
	start := cpuTime()
	err := s.client.Do(context.Background(), ch.Query{
		Body:   "SELECT * FROM colwire_bench SETTINGS max_threads = 1, network_compression_method = 'LZ4'",
		Result: s.columns,
		OnResult: func(context.Context, proto.Block) error {
			sum += checksum(s.columns)
			return nil
		},
	})
	return cpuTime() - start, sum, err
}
