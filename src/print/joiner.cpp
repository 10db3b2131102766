#include "print/joiner.hpp"

#include <cstdint>
#include <string>
#include <utility>

namespace colwire::print {
namespace {

/// A row reads from two places for each part. With many more than this, they fall out of the cache between rows.
constexpr std::size_t most_parts = 64;

}  // namespace

void Joiner::add(std::string_view before, PrinterPtr column) {
  parts_.push_back({PaddedString(before), std::move(column)});
}

void Joiner::end_with(std::string_view end, std::string_view between_rows) {
  while (parts_.size() > most_parts) group_parts();
  for (const Part& part : parts_) columns_.push_back({part.before.view()});
  end_ = PaddedString(std::string(end).append(between_rows));
  between_size_ = between_rows.size();
}

void Joiner::group_parts() {
  std::vector<Part> all = std::exchange(parts_, {});
  for (auto part = all.begin(); part != all.end();) {
    Joiner group;
    while (part != all.end() && group.parts_.size() < most_parts / 2) group.parts_.push_back(std::move(*part++));
    group.end_with("");
    add("", std::move(group).into_printer());
  }
}

void Joiner::load(std::size_t rows) {
  for (std::size_t i = 0; i < parts_.size(); ++i) columns_[i].texts = parts_[i].column->next(rows).data();
  loaded_ = rows;
}

std::size_t Joiner::append(std::size_t first, std::size_t enough_bytes, Buffer& out) {
  const std::size_t left = simd::join_rows({columns_, end_.view(), first, loaded_, enough_bytes, nullptr}, out);
  if (left != first) out.truncate(out.size() - between_size_);
  return left;
}

PrinterPtr Joiner::into_printer() && {
  return printer_from(
      [self = std::move(*this), storage = Buffer()](TextStore& store, std::size_t, std::size_t rows) mutable {
        self.load(rows);
        const Texts texts = store.views(rows);
        storage.clear();
        simd::join_rows({self.columns_, self.end_.view(), 0, rows, SIZE_MAX, texts.data()}, storage);
        lay_out(texts, storage);
        return texts;
      });
}

}  // namespace colwire::print
