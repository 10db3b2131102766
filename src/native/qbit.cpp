// QBit: vectors with their bits transposed. For each group of `stride` elements, and each bit from the highest down,
// there is a plane that holds that bit of the group's elements for every row, as one big-endian number per row.

#include "columns/column_data.hpp"
#include "native/families.hpp"
#include "types/type_node.hpp"

namespace colwire::native {
namespace {

/// Transposes a matrix of 8 by 8 bits: bit j of byte i becomes bit i of byte j.
std::uint64_t transpose(std::uint64_t bits) {
  const auto swap_blocks = [&bits](unsigned distance, std::uint64_t mask) {
    const std::uint64_t differing = (bits ^ bits >> distance) & mask;
    bits ^= differing ^ differing << distance;
  };
  swap_blocks(7, 0x00aa'00aa'00aa'00aa);
  swap_blocks(14, 0x0000'cccc'0000'cccc);
  swap_blocks(28, 0x0000'0000'f0f0'f0f0);
  return bits;
}

/// Up to eight bytes at equal distances.
struct Run {
  std::size_t first;
  std::ptrdiff_t step;
  std::size_t count;

  std::uint64_t load(const char* from) const {
    std::uint64_t bytes = 0;
    for (std::size_t i = 0; i < count; ++i) {
      bytes |= std::uint64_t{static_cast<std::uint8_t>(from[first + i * step])} << 8 * i;
    }
    return bytes;
  }

  void store(std::uint64_t bytes, char* to) const {
    for (std::size_t i = 0; i < count; ++i) to[first + i * step] = static_cast<char>(bytes >> 8 * i);
  }
};

struct Geometry {
  explicit Geometry(const Type& type)
      : width(type.child(0).width()),
        dimension(type.dimension()),
        stride(type.node().stride),
        plane_width((stride + 7) / 8),
        wire_row_bytes(dimension / stride * width * 8 * plane_width) {}

  /// Calls `visit(in_values, in_planes)` for each square of bits: one byte of eight elements, or of eight planes.
  template <typename Visit>
  void for_each_square(std::size_t rows, Visit visit) const {
    const std::size_t plane_bytes = rows * plane_width;
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t element = 0; element < dimension; element += 8) {
        const std::size_t last_plane = (element / stride + 1) * width * 8 - 1;
        const std::size_t within_plane = (row + 1) * plane_width - 1 - element % stride / 8;
        for (std::size_t byte = 0; byte < width; ++byte) {
          visit(
              Run{(row * dimension + element) * width + byte, static_cast<std::ptrdiff_t>(width),
                  std::min<std::size_t>(8, dimension - element)},
              Run{(last_plane - 8 * byte) * plane_bytes + within_plane, -static_cast<std::ptrdiff_t>(plane_bytes), 8});
        }
      }
    }
  }

  std::size_t width;
  std::size_t dimension;
  std::size_t stride;
  std::size_t plane_width;
  std::size_t wire_row_bytes;
};

class QBitReader final : public ColumnReader {
 public:
  explicit QBitReader(Type type) : type_(std::move(type)), geometry_(type_) {}

  Task<Column> read_data(Input& in, std::uint64_t rows) override {
    Buffer planes;
    co_await in.read(planes, rows, geometry_.wire_row_bytes);
    co_return to_vectors(planes, rows);
  }

  Task<> skip_data(Input& in, std::uint64_t rows) override { return in.skip(rows, geometry_.wire_row_bytes); }

 private:
  Column to_vectors(const Buffer& planes, std::size_t rows) const {
    Buffer values = Buffer::uninitialized(rows * geometry_.dimension, geometry_.width);
    geometry_.for_each_square(rows, [&](Run in_values, Run in_planes) {
      in_values.store(transpose(in_planes.load(planes.data())), values.data());
    });
    Buffer offsets =
        pack_indexes(rows + 1, sizeof(std::uint64_t), [this](std::size_t row) { return row * geometry_.dimension; });
    return make_array(type_, std::move(offsets), make_fixed(type_.child(0), std::move(values)));
  }

  Type type_;
  Geometry geometry_;
};

class QBitWriter final : public ColumnWriter {
 public:
  explicit QBitWriter(const Column& column) {
    const Geometry geometry(column.type());
    const char* const values = column.child(0).bytes().data();
    planes_ = Buffer::uninitialized(column.size(), geometry.wire_row_bytes);
    geometry.for_each_square(column.size(), [&](Run in_values, Run in_planes) {
      in_planes.store(transpose(in_values.load(values)), planes_.data());
    });
  }

  void write_data(Output& out) const override { out.lend(planes_.view()); }

 private:
  Buffer planes_;
};

}  // namespace

ReaderPtr qbit_reader(const Type& type) { return std::make_unique<QBitReader>(type); }
WriterPtr qbit_writer(const Column& column) { return std::make_unique<QBitWriter>(column); }

}  // namespace colwire::native
