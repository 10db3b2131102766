#include <arrow/filesystem/filesystem.h>
#include <arrow/io/interfaces.h>
#include <arrow/util/config.h>

#include <cstdlib>
#include <mutex>
#include <new>
#include <set>

#include "apache_arrow/library.hpp"

namespace colwire::apache {
namespace {

template <typename Outcome>
auto reached(Outcome&& outcome) {
  return check(std::forward<Outcome>(outcome), ErrorCode::io);
}

Entry entry_of(const arrow::fs::FileInfo& info) {
  if (info.IsDirectory()) return {.name = info.base_name(), .is_folder = true};
  return {.name = info.base_name(), .size = info.size(), .changed = info.mtime().time_since_epoch().count()};
}

class StoredObject final : public ObjectStore::Object {
 public:
  explicit StoredObject(std::shared_ptr<arrow::io::RandomAccessFile> file) : file_(std::move(file)) {}

  std::size_t read(std::uint64_t offset, std::span<char> room) override {
    return reached(file_->ReadAt(static_cast<std::int64_t>(offset), std::ssize(room), room.data()));
  }

 private:
  std::shared_ptr<arrow::io::RandomAccessFile> file_;
};

class Upload final : public Sink {
 public:
  Upload(std::shared_ptr<arrow::io::OutputStream> stream, bool can_abort)
      : stream_(std::move(stream)), can_abort_(can_abort) {}

  // Destroying a stream completes its object. One that cannot be aborted must live on.
  ~Upload() override {
    if (!is_finished_ && !(can_abort_ && stream_->Abort().ok())) new (std::nothrow) std::shared_ptr(stream_);
  }

  void write(std::string_view bytes) override { reached(stream_->Write(bytes.data(), std::ssize(bytes))); }
  void flush() override { reached(stream_->Flush()); }

  void finish() override {
    reached(stream_->Close());
    is_finished_ = true;
  }

 private:
  std::shared_ptr<arrow::io::OutputStream> stream_;
  bool can_abort_;
  bool is_finished_ = false;
};

class FileSystemStore final : public ObjectStore {
 public:
  explicit FileSystemStore(const std::string& url) { system_ = reached(arrow::fs::FileSystemFromUri(url, &root_)); }

  std::optional<Entry> find(const std::string& path) override {
    const arrow::fs::FileInfo info = reached(system_->GetFileInfo(root_ + path));
    return info.type() != arrow::fs::FileType::NotFound ? std::optional(entry_of(info)) : std::nullopt;
  }

  std::vector<Entry> list(const std::string& folder) override {
    arrow::fs::FileSelector selector;
    selector.base_dir = root_ + folder;
    std::vector<Entry> entries;
    for (const arrow::fs::FileInfo& info : reached(system_->GetFileInfo(selector))) entries.push_back(entry_of(info));
    return entries;
  }

  std::unique_ptr<Object> open(const std::string& path) override {
    return std::make_unique<StoredObject>(reached(system_->OpenInputFile(root_ + path)));
  }

  std::unique_ptr<Sink> create(const std::string& path) override {
    return std::make_unique<Upload>(reached(system_->OpenOutputStream(root_ + path)), system_->type_name() != "gcs");
  }

 private:
  std::string root_;
  std::shared_ptr<arrow::fs::FileSystem> system_;
};

/// Each store is a library of its own, which lies beside libarrow.
void load_store_for(const std::string& url) {
  static std::mutex mutex;
  static std::set<std::string> loaded;
  const std::string name = url.starts_with("s3") ? "s3" : url.starts_with('g') ? "gcs" : "azure";
  const std::scoped_lock lock(mutex);
  if (loaded.contains(name)) return;
  reached(arrow::fs::LoadFileSystemFactories(("libarrow_" + name + ".so." ARROW_SO_VERSION).c_str()));
  loaded.insert(name);
}

}  // namespace

std::unique_ptr<ObjectStore> open_store(const std::string& url) {
  load_store_for(url);
  // Amazon's client must be shut down before its own static objects, which the next line makes, are destroyed.
  struct ShutDownAtExit {
    ~ShutDownAtExit() { [[maybe_unused]] static const int registered = std::atexit(arrow::fs::EnsureFinalized); }
  } const afterwards;
  return std::make_unique<FileSystemStore>(url);
}

}  // namespace colwire::apache
