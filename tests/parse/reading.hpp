#pragma once

#include <colwire/formats.hpp>

#include <gtest/gtest.h>

#include <string>
#include <string_view>
#include <utility>

#include "support/bytes.hpp"

namespace colwire::test {

using formats::InputOptions;

inline InputOptions as(std::string_view format, std::string_view structure = {}) {
  InputOptions options{.format = formats::Format::parse(format), .timezone = "UTC"};
  if (!structure.empty()) options.structure = Schema::parse(structure);
  return options;
}

inline Writer printer(std::string& text, const Schema& schema, std::string_view format) {
  return formats::create(std::make_unique<StringSink>(text), schema,
                         {.format = formats::Format::parse(format), .timezone = "UTC"});
}

inline std::string printed(const Block& block) {
  std::string text;
  printer(text, block.schema(), "TSVRaw").write(block);
  return text;
}

inline std::string read(std::string_view input, const InputOptions& options, std::string_view format = "TSV") {
  Reader reader = formats::open(memory_source(input), options);
  std::string text;
  Writer writer = printer(text, reader.schema(), format);
  while (const std::optional<Block> block = reader.next()) writer.write(*block);
  writer.finish();
  return text;
}

inline Error refusal(std::string_view input, const InputOptions& options) {
  return error_from([&] { read(input, options); });
}

/// The error that ends an input, and how many rows come before it.
inline std::pair<std::size_t, Error> rows_then_error(std::string_view input, const InputOptions& options) {
  Reader reader = formats::open(memory_source(input), options);
  std::size_t rows = 0;
  const Error error = error_from([&] {
    while (const std::optional<Block> block = reader.next()) rows += block->rows();
  });
  return {rows, error};
}

/// Text under a file's name, a few bytes at a time.
class NamedText final : public Source {
 public:
  NamedText(std::string name, std::string_view text, std::size_t step = SIZE_MAX)
      : name_(std::move(name)), text_(text), step_(step) {}

  std::string_view read() override {
    const std::string_view bytes = text_.substr(0, step_);
    text_.remove_prefix(bytes.size());
    return bytes;
  }
  std::string name() const override { return name_; }

 private:
  std::string name_;
  std::string_view text_;
  std::size_t step_;
};

/// All that a reading gives. The warnings have a line each.
struct Outcome {
  std::string rows;
  std::string warnings;
  std::string error;
};

inline Outcome outcome_of(std::unique_ptr<Source> source, InputOptions options, std::string_view format = "TSV") {
  Outcome outcome;
  options.on_warning = [&](const Error& warning) { outcome.warnings += std::string(warning.what()) + '\n'; };
  try {
    Reader reader = formats::open(std::move(source), std::move(options));
    Writer writer = printer(outcome.rows, reader.schema(), format);
    while (const std::optional<Block> block = reader.next()) writer.write(*block);
  } catch (const Error& error) {
    outcome.error = error.what();
  }
  return outcome;
}

inline Outcome outcome_of(std::string_view text, InputOptions options, std::string_view format = "TSV") {
  return outcome_of(std::make_unique<NamedText>("", text), std::move(options), format);
}

inline testing::AssertionResult has(const std::string& text, std::string_view part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << '"' << text << "\" lacks \"" << part << '"';
}

}  // namespace colwire::test
