#pragma once

#include <colwire/native.hpp>

#include <optional>
#include <vector>

#include "native/codec.hpp"
#include "native/revision.hpp"

namespace colwire::native {

/// Reads the blocks of one stream, Native or Buffers, one after the other.
class BlockReader {
 public:
  explicit BlockReader(const DecodeOptions& options);

  Task<Block> read(Input& in);

  /// The column at which the last `read` waits or failed; empty between columns.
  const std::string& column() const { return context_.path; }

  /// Whether it has read a layout that differs for old servers, without being told which server wrote it.
  bool assumed_version() const {
    return context_.met_variant && !context_.server.is_known() && !revision_.has(Feature::dynamic_v2);
  }

  std::span<const ColumnExtent> extents() const { return extents_; }

 private:
  /// A position in the block. Its reader serves for as long as the column there stays the same.
  struct Slot {
    Field field;
    ReaderPtr reader;
    bool wanted;
  };

  Task<Block> read_native(Input& in);
  Task<Block> read_buffers(Input& in);
  Task<Column> read_values(Input& in, const Slot& slot, ColumnReader& reader, std::uint64_t rows);
  Slot& slot_for(std::size_t position, Field field);
  Block assemble(std::vector<Column> columns, BlockInfo info);

  Revision revision_;
  bool from_client_;
  std::vector<std::string> wanted_;
  std::optional<Schema> buffers_schema_;
  ReadContext context_;
  std::vector<Slot> slots_;
  std::vector<ColumnExtent> extents_;

  // Of the blocks that are returned. Made again when a slot changes.
  std::optional<Schema> schema_;
  std::vector<std::size_t> selection_;
};

}  // namespace colwire::native
