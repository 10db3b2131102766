#pragma once

#include <vector>

#include "native/codec.hpp"

// The reader and the writer of each family of types. Most code wants `make_reader` and `make_writer` instead.

namespace colwire::native {

ReaderPtr fixed_reader(const Type& type);
WriterPtr fixed_writer(const Column& column);

/// Some strings keep their lengths at every revision, so the caller names the layout.
enum class StringLayout { lengths, offsets };
constexpr StringLayout string_layout(bool offsets) { return offsets ? StringLayout::offsets : StringLayout::lengths; }
ReaderPtr string_reader(const Type& type, StringLayout layout, const Limits& limits);
WriterPtr string_writer(const Column& column, StringLayout layout);

ReaderPtr nullable_reader(const Type& type, ReaderPtr values);
WriterPtr nullable_writer(const Column& column, WriterPtr values);

/// Also for Map and Nested.
ReaderPtr array_reader(const Type& type, ReaderPtr items);
WriterPtr array_writer(const Column& column, WriterPtr items);

ReaderPtr tuple_reader(const Type& type, std::vector<ReaderPtr> elements, ReadContext& context);
WriterPtr tuple_writer(std::size_t rows, std::vector<WriterPtr> elements);

/// As in SQL: its name, or else its position from 1.
std::string element_name(const Type& tuple, std::size_t index);

ReaderPtr low_cardinality_reader(const Type& type, ReadContext& context);
WriterPtr low_cardinality_writer(const Column& column);

ReaderPtr variant_reader(const Type& type, ReadContext& context);
WriterPtr variant_writer(const Column& column, const WriteContext& context);

ReaderPtr dynamic_reader(const Type& type, ReadContext& context);
WriterPtr dynamic_writer(const Column& column, const WriteContext& context);

ReaderPtr json_reader(const Type& type, ReadContext& context);
WriterPtr json_writer(const Column& column, const WriteContext& context);

ReaderPtr qbit_reader(const Type& type);
WriterPtr qbit_writer(const Column& column);

/// States are written as their bytes are, by `fixed_writer`.
ReaderPtr aggregate_reader(const Type& type);

}  // namespace colwire::native
