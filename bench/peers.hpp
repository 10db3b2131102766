#pragma once

#include <string>
#include <vector>

#include "dataset.hpp"
#include "measure.hpp"

// The peers' sides of each row. Where a peer has several ways to do the work, each is a side.

namespace colwire::bench {

/// False if BENCHMARK_PEERS is `none`. Then the functions below return no sides.
bool peers_wanted();

/// A sentence that names them, with their versions.
std::string describe_peers();

std::vector<Side> decoding_peers(const Dataset& data);

/// ClickHouse, reading the file into FORMAT Null.
std::vector<Side> discarding_peers(const Dataset& data, const std::string& format = "Native", unsigned threads = 1);

std::vector<Side> encoding_peers(const Dataset& data);

/// From a file in one format to /dev/null in another.
std::vector<Side> converting_peers(const Dataset& data, const std::string& from, const std::string& to);

/// From a file of text to columns, on two threads.
std::vector<Side> parsing_peers(const Dataset& data, const std::string& format);

/// ClickHouse on two threads, from a file in one format to a file in another. Their names may make them gzip.
std::vector<Side> file_to_file_peers(const Dataset& data, const Files& from, const std::string& from_format,
                                     const std::filesystem::path& to, const std::string& to_format);

/// CPU time for all of the table `colwire_bench` over TCP, with the compression `none` or `lz4`.
std::vector<Side> selecting_peers(const Dataset& data, const std::string& compression);

/// Makes the server's Memory table `colwire_bench` hold these rows, and `colwire_bench_row` the first of them.
void fill_tables(const Dataset& data);

}  // namespace colwire::bench
