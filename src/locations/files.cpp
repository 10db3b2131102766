// Finding the files of folders and patterns.

#include "locations/files.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/fail.hpp"
#include "base/split.hpp"
#include "io/stream_codec.hpp"
#include "locations/partitions.hpp"
#include "locations/store.hpp"

namespace colwire::locations {
namespace {

constexpr int deepest_folder = 64;

bool has_wildcard(std::string_view text) { return text.find_first_of("*?[") != std::string_view::npos; }

/// As `_SUCCESS`, `_temporary` and `.part-0.crc` are, which the writers of lakes leave beside the data.
bool is_hidden(const std::string& name) {
  return name.starts_with('.') || (name.starts_with('_') && name.find('=') == std::string::npos);
}

std::string inside(const std::string& folder, std::string_view name) {
  return fmt::format("{}{}{}", folder, folder.empty() || folder.ends_with('/') ? "" : "/", name);
}

class Search {
 public:
  Search(const Address& address, Store& store) : address_(&address), store_(&store) {}

  /// Each file, by its path.
  const std::map<std::string, Entry>& found() const { return found_; }

  /// All that lies below it.
  void take(const std::string& path, const Entry& entry, int depth = 0) {
    if (!entry.is_folder) return void(found_.emplace(path, entry));
    for (const Entry& child : listing(path, depth)) {
      if (!is_hidden(child.name)) take(inside(path, child.name), child, depth + 1);
    }
  }

  /// `pattern` is what is left of the path, from inside `folder`.
  void match(const std::string& folder, std::string_view pattern, int depth = 0) {
    std::string_view rest = pattern;
    const std::string part(take_until(rest, '/'));
    if (part == "**" && !rest.empty()) match(folder, rest, depth + 1);
    for (const Entry& entry : candidates(folder, part, depth)) {
      const std::string path = inside(folder, entry.name);
      if (rest.empty()) {
        take(path, entry, depth + 1);
      } else if (entry.is_folder) {
        match(path, part == "**" ? pattern : rest, depth + 1);
      }
    }
  }

  /// A search may start inside a table with a log: in a partition, or in Iceberg's `data`.
  void check_parents(std::string folder) {
    while (true) {
      folder.erase(folder.find_last_not_of('/') + 1);
      const std::size_t start = folder.rfind('/') + 1;
      if (folder.find('=', start) == std::string::npos && folder.substr(start) != "data") return;
      folder.erase(start);
      for (const char* const log : {"_delta_log", ".hoodie", "metadata"}) {
        refuse_table(folder, {.name = log, .is_folder = has_folder(inside(folder, log))});
      }
    }
  }

 private:
  bool has_folder(const std::string& path) try {
    return store_->find(path).value_or(Entry()).is_folder;
  } catch (const Error&) {
    return false;  // A user may be allowed to see only a part of a bucket.
  }

  void refuse_table(const std::string& folder, const Entry& entry) {
    if (const std::string_view kind = table_kind(folder, entry); !kind.empty()) {
      throw Error(ErrorCode::unsupported,
                  fmt::format("this is a table of {}, whose files also hold rows that it has deleted", kind),
                  {.source = address_->name_of(folder)});
    }
  }

  std::vector<Entry> candidates(const std::string& folder, const std::string& part, int depth) {
    if (!has_wildcard(part)) {
      std::optional<Entry> entry = store_->find(inside(folder, part));
      if (entry) entry->name = part;
      return entry ? std::vector{*entry} : std::vector<Entry>();
    }
    std::vector<Entry> entries = listing(folder, depth);
    std::erase_if(entries, [&](const Entry& entry) {
      const bool is_unasked = is_hidden(entry.name) && entry.name.front() != part.front();
      return is_unasked || ::fnmatch(part.c_str(), entry.name.c_str(), 0) != 0;
    });
    return entries;
  }

  std::vector<Entry> listing(const std::string& folder, int depth) {
    if (depth > deepest_folder) {
      throw Error(ErrorCode::limit_exceeded, "the folders lie more than 64 deep",
                  {.source = address_->name_of(folder)});
    }
    std::vector<Entry> entries = store_->list(folder);
    for (const Entry& entry : entries) refuse_table(folder, entry);
    return entries;
  }

  /// What keeps a log of which files count.
  std::string_view table_kind(const std::string& folder, const Entry& entry) {
    if (!entry.is_folder) return {};
    if (entry.name == "_delta_log") return "Delta Lake";
    if (entry.name == ".hoodie") return "Hudi";
    const auto is_snapshot = [](const Entry& file) { return file.name.ends_with(".metadata.json"); };
    const bool is_iceberg =
        entry.name == "metadata" && std::ranges::any_of(store_->list(inside(folder, entry.name)), is_snapshot);
    return is_iceberg ? "Iceberg" : "";
  }

  const Address* address_;
  Store* store_;
  std::map<std::string, Entry> found_;
};

void add_files(const std::string& location, std::vector<InputFile>& files) {
  const Address address(location);
  const std::shared_ptr<Store> store = store_at(address);
  const std::string& path = address.path;
  const auto add = [&](const std::string& found, const Entry& entry, bool is_named) {
    const bool is_packed = stream_codec_of(found).has_value();
    files.push_back({.name = address.name_of(found),
                     .open = [store, found](bool may_map) { return store->open(found, may_map); },
                     .size = is_packed ? std::nullopt : entry.size,
                     .is_named = is_named,
                     .partitions = partitions_in(found),
                     .is_packed = is_packed});
  };
  const std::optional<Entry> named = store->find(path);
  if (named && !named->is_folder) return add(path, *named, /*is_named=*/true);

  Search search(address, *store);
  if (named) {
    search.check_parents(path);
    search.take(path.empty() ? "/" : path, *named);
  } else if (has_wildcard(path)) {
    const std::size_t start = path.rfind('/', path.find_first_of("*?[")) + 1;
    const std::string folder = path.substr(0, start);
    search.check_parents(folder);
    if (folder.empty() || store->find(folder)) search.match(folder, std::string_view(path).substr(start));
  } else {
    store->open(path, false);  // It says best what is wrong.
  }
  if (search.found().empty()) {
    throw Error(ErrorCode::io, named ? "the folder has no files" : "no file matches", {.source = address.name()});
  }
  for (const auto& [found, entry] : search.found()) add(found, entry, /*is_named=*/false);
}

}  // namespace

std::optional<std::uint64_t> bytes_to_read(std::span<const InputFile> files) {
  std::uint64_t total = 0;
  for (const InputFile& file : files) {
    if (!file.size) return std::nullopt;
    total += *file.size;
  }
  return total;
}

std::vector<InputFile> find_files(std::span<const std::string> locations) {
  if (locations.empty()) fail(ErrorCode::invalid_argument, "expected at least one file");
  std::vector<InputFile> files;
  for (const std::string& location : locations) add_files(location, files);
  if (files.size() == 1 && files.front().is_named) files.front().partitions.clear();
  return files;
}

}  // namespace colwire::locations
