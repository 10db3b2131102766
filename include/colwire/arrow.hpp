#pragma once

#include <colwire/detail/arrow_abi.h>
#include <colwire/block.hpp>
#include <colwire/io.hpp>
#include <colwire/limits.hpp>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <optional>
#include <string>

// Blocks to and from Arrow's C data and stream interfaces. docs/types.md has the mapping of types.

#pragma GCC visibility push(default)
namespace colwire {

/// Which mapping to use.
struct ArrowExportOptions {
  /// Puts each column's ClickHouse type into its field's metadata, and keeps all that `import_arrow` needs to give
  /// the same values back: Dynamic and JSON are in ClickHouse's binary form, and strings are binary.
  bool lossless = false;

  /// Strings, Enum labels and JSON text are Arrow's binary. As text, invalid UTF-8 is an error. If not set, they are
  /// binary only when `lossless`.
  std::optional<bool> binary_strings{};

  /// Enum and LowCardinality are dictionaries, which differ between batches. Otherwise they are plain values.
  bool dictionaries = true;

  std::string timezone = "UTC";  ///< For times whose type has no zone.

  /// Is given what was thrown when a call to a stream fails, since the C interface passes on only its message.
  /// It must not throw.
  std::function<void(std::exception_ptr)> on_error{};

  /// Strings are Arrow's views, which point at the bytes where they lie and so keep the input's memory alive.
  bool string_views = false;

  /// How many threads convert the columns of a block, the caller's included; 0 means one for each core.
  unsigned threads = 1;

  /// A Map is Arrow's map. Otherwise it is a list of structs, since DuckDB refuses a map in which a key repeats.
  bool maps = false;
};

/// Each of these fills `out`, which the caller must release, and leaves it alone if it throws. A schema is a struct
/// of the columns, and so is a block. Arrays share the block's buffers where the layouts agree, keep them alive, and
/// may be released on any thread.
void export_arrow(const Schema& schema, ArrowSchema* out, const ArrowExportOptions& options = {});
void export_arrow(const Block& block, ArrowArray* out, const ArrowExportOptions& options = {});

/// A batch for each block, read when it is asked for. One thread at a time. An error is final.
void export_arrow(Reader reader, ArrowArrayStream* out, ArrowExportOptions options = {});

/// What to make of Arrow's data.
struct ArrowImportOptions {
  /// The types to convert to, and the order of the columns. They are matched by name, and neither side may have one
  /// that the other lacks. If not set, the types are those of a lossless export, or else the nearest to Arrow's.
  std::optional<Schema> structure{};

  /// A null becomes zero or empty where the type has no NULL, as an Array never has. Otherwise it is an error.
  bool null_as_default = false;

  /// A stream's larger batches are cut into blocks of this many rows, or of fewer if `limits` admit no more.
  std::size_t block_rows = 65'536;
  Limits limits{};

  /// As in `CastOptions`.
  bool round = false;
  std::string timezone = "UTC";

  unsigned threads = 1;  ///< As in `ArrowExportOptions`.
};

/// The columns that an Arrow struct has when no structure is given. It only borrows `schema`.
Schema import_arrow(const ArrowSchema& schema, const Limits& limits = {});

/// A copy of a struct array, which it only borrows. Values are converted as by `cast`.
/// The buffers must be as long as the array says, by its offset, its length, its last string's end and the sizes of its
/// views' buffers: the C interface cannot show that. All else is checked, and a fault is `ErrorCode::corrupt`.
Block import_arrow(const ArrowSchema& schema, const ArrowArray& array, const ArrowImportOptions& options = {});

/// The same for each batch of a stream, but values that need no conversion may stay in the batch, which their block
/// then keeps. It takes `stream` over and marks it released, even if it throws.
Reader import_arrow(ArrowArrayStream* stream, ArrowImportOptions options = {});

}  // namespace colwire
#pragma GCC visibility pop
