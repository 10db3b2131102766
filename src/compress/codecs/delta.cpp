#include "compress/codecs/values.hpp"

// Each value less the one before it, starting from zero.

namespace colwire::codecs {

void decode_delta(Cursor& body, std::size_t size, Buffer& out) {
  const Values values = read_head(body, size, out);
  with_unsigned(values.width, [&]<typename T>(T value) {
    const std::string_view deltas = body.bytes(values.count * sizeof(T));
    char* to = out.extend(deltas.size());
    for (std::size_t at = 0; at < deltas.size(); at += sizeof(T)) {
      value += load<T>(deltas.data() + at);
      to = store(to, value);
    }
  });
}

}  // namespace colwire::codecs
