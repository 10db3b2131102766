#include <colwire/io.hpp>

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <random>
#include <system_error>
#include <utility>
#include <vector>

#include "base/buffer.hpp"
#include "base/fail.hpp"
#include "base/split.hpp"
#include "io/file.hpp"
#include "io/ranged_source.hpp"
#include "io/stream_codec.hpp"

namespace colwire {
namespace {

namespace fs = std::filesystem;

// Small enough that the bytes are still in the cache when the decoder copies them.
constexpr std::size_t chunk_bytes = std::size_t{128} << 10;

class FileSource final : public RangedSource {
 public:
  explicit FileSource(File file) : file_(std::move(file)), is_regular_(S_ISREG(file_.status().st_mode)) {}

  std::string_view read() override {
    return fill(chunk_.as<char>().first(std::exchange(after_column_, false) ? least_direct_bytes : chunk_bytes));
  }

  std::string_view read_into(std::span<char> room) override {
    if (room.size() < least_direct_bytes) return read();
    after_column_ = true;  // Another mostly follows a short header, so the next read takes little of it.
    return fill(room);
  }

  Readiness readiness() const override {
    if (is_regular_) return Readiness::always;
    constexpr int milliseconds = 1;  // A pipe holds little, and a fast writer needs a moment to fill it again.
    pollfd wanted{.fd = file_.descriptor(), .events = POLLIN, .revents = 0};
    return ::poll(&wanted, 1, milliseconds) == 1 ? Readiness::now : Readiness::unknown;
  }

  std::string name() const override { return file_.name(); }

  std::optional<std::uint64_t> size() override {
    // A shell may hand over a file of which some has been read.
    if (!is_regular_ || ::lseek(file_.descriptor(), 0, SEEK_CUR) != 0) return std::nullopt;
    return file_.status().st_size;
  }

  void read_at(std::uint64_t offset, std::span<char> room) override {
    while (!room.empty()) {
      const ssize_t size = file_.must(
          "read", [&] { return ::pread(file_.descriptor(), room.data(), room.size(), static_cast<off_t>(offset)); });
      if (size == 0) throw Error(ErrorCode::io, "the file was cut while it was read", {.source = name()});
      offset += size;
      room = room.subspan(size);
    }
  }

 private:
  // For fewer, a system call costs more than the copy that it saves.
  static constexpr std::size_t least_direct_bytes = std::size_t{16} << 10;

  std::string_view fill(std::span<char> room) {
    const ssize_t size = file_.must("read", [&] { return ::read(file_.descriptor(), room.data(), room.size()); });
    return {room.data(), static_cast<std::size_t>(size)};
  }

  File file_;
  bool is_regular_;
  bool after_column_ = false;
  Buffer chunk_ = Buffer::uninitialized(chunk_bytes);
};

class MemorySource final : public RangedSource {
 public:
  MemorySource(std::string_view bytes, Owner owner) : bytes_(bytes), owner_(std::move(owner)) {}
  std::string_view read() override { return std::exchange(bytes_, {}); }
  Owner owner() const override { return owner_; }
  Readiness readiness() const override { return Readiness::always; }

  std::optional<std::uint64_t> size() override { return bytes_.size(); }
  void read_at(std::uint64_t offset, std::span<char> room) override { bytes_.copy(room.data(), room.size(), offset); }

 private:
  std::string_view bytes_;
  Owner owner_;
};

class FileSink : public Sink {
 public:
  explicit FileSink(File file) : file_(std::move(file)) {}

  void write(std::string_view bytes) override {
    while (!bytes.empty()) {
      bytes.remove_prefix(file_.must("write", [&] { return ::write(file_.descriptor(), bytes.data(), bytes.size()); }));
    }
  }

  void write_pieces(std::span<const std::string_view> pieces) override {
    std::vector<iovec> vectors;
    for (const std::string_view piece : pieces) vectors.push_back({const_cast<char*>(piece.data()), piece.size()});
    for (std::span<iovec> rest = vectors; !rest.empty();) {
      const int count = static_cast<int>(std::min<std::size_t>(rest.size(), IOV_MAX));
      std::size_t written = file_.must("write", [&] { return ::writev(file_.descriptor(), rest.data(), count); });
      for (; !rest.empty() && written >= rest[0].iov_len; rest = rest.subspan(1)) written -= rest[0].iov_len;
      if (written != 0) rest[0] = {static_cast<char*>(rest[0].iov_base) + written, rest[0].iov_len - written};
    }
  }

 protected:
  const File& file() const { return file_; }

 private:
  File file_;
};

/// A file with no name yet, which not even a killed process leaves behind. -1 where the system has no such files.
int open_nameless([[maybe_unused]] const fs::path& folder) {
#ifdef O_TMPFILE
  if (::access("/proc/self/fd", F_OK) == 0) {
    return ::open((folder / ".").c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  }
#endif
  return -1;
}

/// Writes beside the target, under a hidden name or none, and renames at the end.
class ReplacingSink final : public FileSink {
 public:
  ReplacingSink(fs::path target, fs::path temporary, int nameless, std::string name)
      : FileSink(nameless >= 0 ? File(nameless, std::move(name))
                               : open_file(temporary, O_WRONLY | O_CREAT | O_EXCL, std::move(name))),
        target_(std::move(target)),
        temporary_(std::move(temporary)),
        named_(nameless < 0) {
    // From the start, so that what replaces a private file is never readable by others.
    if (struct stat old{}; ::stat(target_.c_str(), &old) == 0) ::fchmod(file().descriptor(), old.st_mode & 0777);
  }

  ~ReplacingSink() override {
    if (named_ && !temporary_.empty()) ::unlink(temporary_.c_str());
  }

  void finish() override {
    if (temporary_.empty()) return;
    // Without this a crash could leave the new name on an empty file, and a full disk could go unnoticed.
    file().must("write", [&] { return ::fsync(file().descriptor()); });
    if (!named_) {
      const std::string self = fmt::format("/proc/self/fd/{}", file().descriptor());
      file().must("create",
                  [&] { return ::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW); });
      named_ = true;
    }
    file().must("replace", [&] { return ::rename(temporary_.c_str(), target_.c_str()); });
    temporary_.clear();
  }

 private:
  fs::path target_;
  fs::path temporary_;
  bool named_;
};

std::unique_ptr<Source> plain_source(const fs::path& path) {
  return source_of(path == "-" ? File(::dup(STDIN_FILENO), "standard input") : open_file(path, O_RDONLY, path));
}

std::unique_ptr<Sink> plain_sink(const fs::path& path) {
  // Whoever opened it has chosen its place in the file, and may go on writing there.
  if (const std::optional<int> open = descriptor_named(path)) {
    return std::make_unique<FileSink>(File(::dup(*open), path == "-" ? "standard output" : path.string()));
  }
  std::error_code absent;
  const fs::file_status status = fs::status(path, absent);
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    return std::make_unique<FileSink>(open_file(path, O_WRONLY, path));
  }
  fs::path target = fs::canonical(path, absent);  // A symbolic link stays one, and its target is replaced.
  if (absent) target = path;
  fs::path temporary = target.parent_path() / fmt::format(".colwire-{:08x}.partial", std::random_device()());
  const int nameless = open_nameless(target.parent_path());
  return std::make_unique<ReplacingSink>(std::move(target), std::move(temporary), nameless, path);
}

}  // namespace

std::optional<int> descriptor_named(const fs::path& output) {
  if (output == "-" || output == "/dev/stdout") return STDOUT_FILENO;
  if (output == "/dev/stderr") return STDERR_FILENO;
  const bool is_numbered = output.parent_path() == "/dev/fd" || output.parent_path() == "/proc/self/fd";
  return is_numbered ? parse_number<int>(output.filename().string()) : std::nullopt;
}

std::unique_ptr<Source> source_of(File file) { return std::make_unique<FileSource>(std::move(file)); }

SpoolFile::SpoolFile() {
  std::string path = fs::temp_directory_path() / "colwire-XXXXXX";
  descriptor_ = ::mkostemp(path.data(), O_CLOEXEC);
  sink_ = std::make_unique<FileSink>(File(descriptor_, path));
  ::unlink(path.c_str());
}

std::unique_ptr<Source> SpoolFile::source() const {
  File file(::fcntl(descriptor_, F_DUPFD_CLOEXEC, 0), "a temporary file");
  file.must("read", [&] { return ::lseek(file.descriptor(), 0, SEEK_SET); });
  return source_of(std::move(file));
}

std::unique_ptr<Source> file_source(const fs::path& path) {
  stream_codec_of(path);  // A name that is refused needs no file.
  return decompressed_by_name(plain_source(path), path);
}

std::unique_ptr<Source> memory_source(std::string_view bytes) { return memory_source(bytes, nullptr); }

std::unique_ptr<Source> memory_source(std::string_view bytes, Owner owner) {
  return std::make_unique<MemorySource>(bytes, std::move(owner));
}

std::unique_ptr<Sink> file_sink(const fs::path& path, unsigned threads) {
  return compressed_by_name(plain_sink(path), path, threads);
}

}  // namespace colwire
