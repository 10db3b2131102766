// One thread that decodes several Native streams at once, as their bytes come, and shows each block's first row.
//
//     event_loop <(curl -sN "$url" -d 'SELECT * FROM a FORMAT Native') b.native

#include <colwire/colwire.hpp>

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <iostream>
#include <system_error>

namespace cw = colwire;

namespace {

struct Stream {
  std::string name;
  cw::Decoder decoder{};
};

void show(const Stream& stream, const cw::Block& block) {
  if (block.rows() == 0) return;
  std::cout << stream.name << ": " << block.rows() << " rows from";
  for (const cw::Column& column : block.columns()) std::cout << ' ' << to_string(column.at(0));
  std::cout << '\n' << std::flush;
}

/// Takes the bytes that have come. False at the stream's end.
bool take_bytes(Stream& stream, int descriptor) {
  static std::array<char, 1 << 16> chunk;  // Shared by all: a decoder is done with it once `next` returns nothing.
  const ssize_t size = read(descriptor, chunk.data(), chunk.size());
  if (size < 0 && errno == EAGAIN) return true;
  if (size < 0) throw std::system_error(errno, std::generic_category());
  if (size == 0) {
    stream.decoder.finish();  // Throws if the stream was cut inside a block.
    return false;
  }
  stream.decoder.feed({chunk.data(), static_cast<std::size_t>(size)});
  while (const std::optional<cw::Block> block = stream.decoder.next()) show(stream, *block);
  return true;
}

}  // namespace

int main(int argc, char** argv) try {
  std::vector<Stream> streams;
  std::vector<pollfd> watched;
  for (const char* path : std::span(argv, argc).subspan(1)) {
    const int descriptor = open(path, O_RDONLY | O_NONBLOCK);
    if (descriptor < 0) throw std::system_error(errno, std::generic_category(), path);
    streams.push_back({path});
    watched.push_back({descriptor, POLLIN, 0});
  }

  int status = 0;
  while (std::ranges::any_of(watched, [](const pollfd& one) { return one.fd >= 0; })) {
    if (poll(watched.data(), watched.size(), -1) < 0) throw std::system_error(errno, std::generic_category());
    for (std::size_t i = 0; i < streams.size(); ++i) {
      try {
        if (watched[i].revents == 0 || take_bytes(streams[i], watched[i].fd)) continue;
      } catch (const std::exception& error) {  // One stream's failure does not stop the others.
        std::cerr << streams[i].name << ": " << error.what() << '\n';
        status = 1;
      }
      close(std::exchange(watched[i].fd, -1));
    }
  }
  return status;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
