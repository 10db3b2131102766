#include <colwire/io.hpp>

#include <filesystem>

#include "locations/store.hpp"

namespace colwire::locations {
namespace {

namespace fs = std::filesystem;

class LocalStore final : public Store {
 public:
  std::optional<Entry> find(const std::string& path) override {
    if (path == "-") return Entry{};
    std::error_code failure;
    const fs::file_status status = fs::status(path, failure);
    if (status.type() == fs::file_type::not_found) return std::nullopt;
    Entry entry{.is_folder = fs::is_directory(status)};
    if (fs::is_regular_file(status)) entry.size = fs::file_size(path, failure);
    return entry;  // If it cannot be looked at, opening it will say why.
  }

  std::vector<Entry> list(const std::string& folder) override {
    std::vector<Entry> entries;
    std::error_code failure;
    for (fs::directory_iterator each(folder.empty() ? "." : folder, failure), end; !failure && each != end;
         each.increment(failure)) {
      entries.push_back(find(each->path()).value_or(Entry{}));
      entries.back().name = each->path().filename();
    }
    if (failure) throw Error(ErrorCode::io, "cannot list the folder: " + failure.message(), {.source = folder});
    return entries;
  }

  std::unique_ptr<Source> open(const std::string& path, bool maps) override {
    return maps ? mapped_file_source(path) : file_source(path);
  }

  std::unique_ptr<Sink> create(const std::string& path, unsigned threads) override { return file_sink(path, threads); }
};

}  // namespace

std::shared_ptr<Store> local_store(const Address& /*address*/) { return std::make_shared<LocalStore>(); }

}  // namespace colwire::locations
