#pragma once

#include <colwire/formats.hpp>

#include <memory>
#include <string>

#include "dataset.hpp"

namespace colwire::bench {

formats::OutputOptions text_options(const std::string& format);

formats::InputOptions parsing_options(const Dataset& data, const std::string& format, unsigned threads);

/// By default into /dev/null, where ClickHouse's text goes too.
void print(Reader reader, const formats::OutputOptions& options, std::unique_ptr<Sink> sink = file_sink("/dev/null"));

/// Throws unless colwire prints the dataset byte for byte as ClickHouse does.
void require_same_text(const Dataset& data, const formats::OutputOptions& options);

}  // namespace colwire::bench
