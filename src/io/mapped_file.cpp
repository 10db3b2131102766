#include <colwire/io.hpp>

#include <sys/mman.h>

#include <utility>

#include "io/file.hpp"
#include "io/stream_codec.hpp"

namespace colwire {
namespace {

class MappedSource final : public Source {
 public:
  MappedSource(File file, const struct stat& status, void* start)
      : file_(std::move(file)),
        status_(status),
        unread_(static_cast<const char*>(start), status.st_size),
        mapping_(start, [size = unread_.size()](void* mapped) { ::munmap(mapped, size); }) {}

  std::string_view read() override {
    require_unchanged();
    const std::string_view chunk = unread_.substr(0, chunk_bytes);
    unread_.remove_prefix(chunk.size());
    return chunk;
  }

  Owner owner() const override { return mapping_; }
  Readiness readiness() const override { return Readiness::always; }
  std::string name() const override { return file_.name(); }

 private:
  // Not the whole file at once, so that a change is seen soon, and a reader can tell how far it has come.
  static constexpr std::size_t chunk_bytes = std::size_t{128} << 20;

  void require_unchanged() const {
    const struct stat now = file_.status();
    const auto facts = [](const struct stat& status) {
      return std::tuple(status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
    };
    if (facts(now) != facts(status_)) {
      throw Error(ErrorCode::io, "the file was changed while it was read", {.source = name()});
    }
  }

  File file_;
  struct stat status_;
  std::string_view unread_;
  Owner mapping_;
};

}  // namespace

std::unique_ptr<Source> mapped_file_source(const std::filesystem::path& path) {
  if (path == "-" || stream_codec_of(path)) return file_source(path);
  File file = open_file(path, O_RDONLY, path);
  const struct stat status = file.status();
  // Pipes and empty files cannot be mapped, nor can those of some file systems.
  void* const start = S_ISREG(status.st_mode)
                          ? ::mmap(nullptr, status.st_size, PROT_READ, MAP_SHARED, file.descriptor(), 0)
                          : MAP_FAILED;
  if (start == MAP_FAILED) return source_of(std::move(file));
  return std::make_unique<MappedSource>(std::move(file), status, start);
}

}  // namespace colwire
