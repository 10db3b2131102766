#include <colwire/native.hpp>

#include "native/block_info.hpp"
#include "native/for_revision.hpp"
#include "native/kind_choice.hpp"
#include "types/make_type.hpp"

namespace colwire {
namespace {

using native::Feature;

/// Passes bytes to whichever sink the current block goes to, so that buffers and compressors outlive a block.
class Relay final : public Sink {
 public:
  void aim_at(Sink& target) { target_ = &target; }
  void write(std::string_view bytes) override { target_->write(bytes); }
  void write_pieces(std::span<const std::string_view> pieces) override { target_->write_pieces(pieces); }

 private:
  Sink* target_ = nullptr;
};

struct PreparedColumn {
  std::string_view name;
  Type type;
  native::KindTree kinds;
  native::WriterPtr writer;  // None if there are no rows: then there is not even a prefix.

  void write_values(Output& out) const {
    if (!writer) return;
    writer->write_prefix(out);
    writer->write_data(out);
  }
};

}  // namespace

class Encoder::Impl {
 public:
  explicit Impl(EncodeOptions options)
      : options_(std::move(options)),
        revision_(options_.revision),
        context_{.string_offsets = revision_.has(Feature::string_offsets) && !options_.buffers,
                 .binary_types = options_.binary_types,
                 .dynamic_layout = options_.dynamic_layout,
                 .json_as_string = options_.json_as_string,
                 .timezone = options_.timezone,
                 .server = native::ServerVersion(options_.server_version)} {
    if (context_.dynamic_layout == DynamicLayout::by_revision) {
      context_.dynamic_layout = revision_.has(Feature::dynamic_v2) ? DynamicLayout::v2 : DynamicLayout::v1;
    }
  }

  void encode(const Block& block, Sink& sink) {
    const std::vector<PreparedColumn> columns = prepare(block);
    relay_.aim_at(sink);
    // Out of reach while it works: if the sink throws, half a frame must not wait for the next block.
    std::unique_ptr<FrameEncoder> frames = std::move(frames_);
    if (options_.compression && !frames) {
      frames = std::make_unique<FrameEncoder>(relay_, *options_.compression, 0, options_.threads);
    }
    Output out(frames ? static_cast<Sink&>(*frames) : relay_);
    options_.buffers ? write_buffers(block, columns, out) : write_native(block, columns, out);
    out.drain();
    if (frames) frames->flush();
    frames_ = std::move(frames);
  }

 private:
  std::vector<PreparedColumn> prepare(const Block& block) const {
    native::KindChoice choice(options_, context_);
    std::vector<PreparedColumn> columns;
    for (const Field& field : block.schema()) {
      try {
        const Column& given = block.column(columns.size());
        // Buffers names no types, so its reader could not know of any change.
        const Column column = options_.buffers ? given : native::for_revision(given, revision_);
        native::KindTree kinds = choice.choose(field.name, column);
        native::WriterPtr writer = block.rows() == 0 ? nullptr : native::make_writer(column, kinds, context_);
        columns.push_back({field.name, announced(column.type()), std::move(kinds), std::move(writer)});
      } catch (const Error& error) {
        throw error.within({.column = field.name});
      }
    }
    if (!columns.empty()) choice.require_all_met();
    return columns;
  }

  Type announced(const Type& type) const {
    const bool drops_zone = type.kind() == TypeKind::datetime && type.node().alias == Alias::none &&
                            !options_.binary_types && !revision_.has(Feature::datetime_zone);
    return drops_zone ? types::datetime({}) : type;
  }

  void write_native(const Block& block, const std::vector<PreparedColumn>& columns, Output& out) const {
    if (revision_.has(Feature::block_info)) native::write_block_info(block.info(), revision_, out);
    out.varuint(columns.size());
    out.varuint(block.rows());
    for (const PreparedColumn& column : columns) {
      out.string(column.name);
      native::write_type(column.type, options_.binary_types, out);
      if (revision_.has(Feature::kind_stacks)) native::write_kinds(column.kinds, out);
      column.write_values(out);
    }
  }

  static void write_buffers(const Block& block, const std::vector<PreparedColumn>& columns, Output& out) {
    out.fixed<std::uint64_t>(columns.size());
    out.fixed<std::uint64_t>(block.rows());
    std::string bytes;
    StringSink sink(bytes);
    Output column_out(sink);
    for (const PreparedColumn& column : columns) {
      bytes.clear();
      column.write_values(column_out);
      column_out.drain();
      out.fixed<std::uint64_t>(bytes.size());
      out.write(bytes);
    }
  }

  EncodeOptions options_;
  native::Revision revision_;
  native::WriteContext context_;
  Relay relay_;
  std::unique_ptr<FrameEncoder> frames_;
};

Encoder::Encoder(EncodeOptions options) : impl_(std::make_unique<Impl>(std::move(options))) {}
Encoder::Encoder(Encoder&&) noexcept = default;
Encoder& Encoder::operator=(Encoder&&) noexcept = default;
Encoder::~Encoder() = default;

void Encoder::encode(const Block& block, Sink& sink) { impl_->encode(block, sink); }

std::string Encoder::encode(const Block& block) {
  std::string bytes;
  StringSink sink(bytes);
  encode(block, sink);
  return bytes;
}

}  // namespace colwire
