// S3, Google Cloud Storage and Azure, through Arrow's file systems.

#include <algorithm>
#include <utility>

#include "base/buffer.hpp"
#include "base/fail.hpp"
#include "io/ranged_source.hpp"
#include "io/stream_codec.hpp"
#include "locations/store.hpp"

namespace colwire::locations {
namespace {

constexpr std::size_t download_bytes = std::size_t{8} << 20;
constexpr std::size_t most_bytes_under_way = std::size_t{64} << 20;

class Bucket final : public Store, public std::enable_shared_from_this<Bucket> {
 public:
  explicit Bucket(Address address) : address_(std::move(address)) {
    ask(address_.path, [&] { objects_ = formats::arrow_library().store(url()); });
  }

  std::optional<Entry> find(const std::string& path) override {
    std::optional<Entry> entry = ask(path, [&] { return objects_->find(without_last_slash(path)); });
    // Some tools mark a folder with an empty object of its name.
    if (entry && !entry->is_folder && entry->size == 0U && has_files(path)) entry = {entry->name, /*is_folder=*/true};
    return entry;
  }

  std::vector<Entry> list(const std::string& folder) override {
    return ask(folder, [&] { return objects_->list(without_last_slash(folder)); });
  }

  std::unique_ptr<Source> open(const std::string& path, bool /*maps*/) override;
  std::unique_ptr<Sink> create(const std::string& path, unsigned threads) override;

 private:
  class Download;
  class Upload;

  static std::string without_last_slash(const std::string& path) {
    return path.substr(0, path.find_last_not_of('/') + 1);
  }

  bool has_files(const std::string& path) try { return !list(path).empty(); } catch (const Error&) {
    return false;  // Listing what is only a file is an error.
  }

  std::string url() const { return fmt::format("{}://{}{}", address_.scheme, address_.authority, address_.query); }

  /// Runs `call`, whose errors are about `path`.
  template <typename Call>
  std::invoke_result_t<Call> ask(const std::string& path, Call&& call) const try {
    return call();
  } catch (const formats::ArrowFailure& failure) {
    std::string reason = failure.what();
    if (const std::size_t at = reason.find(url()); at != std::string::npos) {
      reason.replace(at, url().size(), address_.name_of(""));
    }
    throw Error(failure.code, std::move(reason), {.source = address_.name_of(path)});
  }

  Address address_;
  std::unique_ptr<formats::ObjectStore> objects_;
};

class Bucket::Download final : public RangedSource {
 public:
  Download(std::shared_ptr<Bucket> bucket, std::string path)
      : bucket_(std::move(bucket)), path_(std::move(path)), entry_(bucket_->find(path_)) {
    if (!entry_ || !entry_->size) refuse("cannot open: there is no such object");
    object_ = bucket_->ask(path_, [&] { return bucket_->objects_->open(path_); });
  }

  std::string_view read() override {
    chunk_ = Buffer::uninitialized(std::min<std::uint64_t>(download_bytes, *entry_->size - place_));
    chunk_.empty() ? confirm_unchanged() : read_at(place_, chunk_.as<char>());
    place_ += chunk_.size();
    return chunk_.view();
  }

  Readiness readiness() const override { return Readiness::always; }
  std::string name() const override { return bucket_->address_.name_of(path_); }
  std::optional<std::uint64_t> size() override { return entry_->size; }

  void read_at(std::uint64_t offset, std::span<char> room) override {
    ++requests_;
    if (bucket_->ask(path_, [&] { return object_->read(offset, room); }) != room.size()) {
      refuse("the object was cut while it was read");
    }
  }

  /// Each range is a request of its own, which gets whatever the object then is.
  void confirm_unchanged() override {
    if (requests_ <= 1) return;
    const Entry now = bucket_->find(path_).value_or(Entry{});
    if (now.size != entry_->size || now.changed != entry_->changed) refuse("the object was changed while it was read");
  }

 private:
  [[noreturn]] void refuse(std::string reason) const {
    throw Error(ErrorCode::io, std::move(reason), {.source = name()});
  }

  std::shared_ptr<Bucket> bucket_;
  std::string path_;
  std::optional<Entry> entry_;
  std::unique_ptr<formats::ObjectStore::Object> object_;
  std::uint64_t place_ = 0;
  std::uint64_t requests_ = 0;
  Buffer chunk_;
};

/// Not every store can take back an upload that has begun, so none begins before the file is whole.
class Bucket::Upload final : public Sink {
 public:
  Upload(std::shared_ptr<Bucket> bucket, std::string path) : bucket_(std::move(bucket)), path_(std::move(path)) {}

  void write(std::string_view bytes) override { whole_.sink().write(bytes); }

  void finish() override {
    bucket_->ask(path_, [&] {
      const std::unique_ptr<Source> source = whole_.source();
      const std::unique_ptr<Sink> object = bucket_->objects_->create(path_);
      std::size_t under_way = 0;
      for (std::string_view bytes; !(bytes = source->read()).empty();) {
        object->write(bytes);
        under_way += bytes.size();
        if (under_way < most_bytes_under_way) continue;
        object->flush();
        under_way = 0;
      }
      object->finish();
    });
  }

 private:
  std::shared_ptr<Bucket> bucket_;
  std::string path_;
  SpoolFile whole_;
};

std::unique_ptr<Source> Bucket::open(const std::string& path, bool /*maps*/) {
  return decompressed_by_name(std::make_unique<Download>(shared_from_this(), path), path);
}

std::unique_ptr<Sink> Bucket::create(const std::string& path, unsigned threads) {
  if (path.empty() || path.ends_with('/')) {
    throw Error(ErrorCode::invalid_argument, "expected the name of an object, found that of a folder",
                {.source = address_.name_of(path)});
  }
  return compressed_by_name(std::make_unique<Upload>(shared_from_this(), path), path, threads);
}

}  // namespace

std::shared_ptr<Store> object_store(const Address& address) { return std::make_shared<Bucket>(address); }

}  // namespace colwire::locations
