#include "formats/arrow_files/repack.hpp"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "arrow/field.hpp"
#include "base/fail.hpp"
#include "formats/arrow_files/file_reader.hpp"
#include "formats/arrow_files/file_writer.hpp"

namespace colwire::formats {
namespace {

/// A struct with the children at `places` of another, whose memory it borrows.
template <typename Struct>
class Reordered {
 public:
  Reordered(std::shared_ptr<const Struct> whole, const std::vector<std::size_t>& places) : whole_(std::move(whole)) {
    for (const std::size_t place : places) children_.push_back(whole_->children[place]);
  }

  static void fill(std::shared_ptr<const Struct> whole, const std::vector<std::size_t>& places, Struct* out) {
    auto* const self = new Reordered(std::move(whole), places);
    *out = *self->whole_;
    out->n_children = std::ssize(places);
    out->children = self->children_.data();
    out->private_data = self;
    out->release = [](Struct* released) {
      delete static_cast<Reordered*>(released->private_data);
      released->release = nullptr;
    };
  }

 private:
  std::shared_ptr<const Struct> whole_;
  std::vector<Struct*> children_;
};

}  // namespace

void repack(std::unique_ptr<Source> source, const InputOptions& input, std::unique_ptr<Sink> sink,
            const OutputOptions& output, const std::function<void(std::uint64_t rows)>& on_batch) {
  const auto reader = std::make_shared<ArrowFileReader>(std::move(source), input);
  const std::vector<std::string> names = arrow::names_of_fields(reader->schema());
  std::vector<int> origins(input.columns.empty() ? names.size() : 0);
  std::iota(origins.begin(), origins.end(), 0);
  for (const std::string& name : input.columns) origins.push_back(field_called(name, names));
  const std::vector<std::size_t> places = reader->select(origins, {}, /*checks_contents=*/true);

  arrow::Owned<ArrowSchema> schema;
  Reordered<ArrowSchema>::fill({reader, &reader->selected_schema()}, places, &schema);
  ArrowFileWriter writer(std::move(sink), &schema, output);
  while (const std::shared_ptr<const ArrowArray> batch = reader->next()) {
    const auto rows = static_cast<std::uint64_t>(batch->length);
    arrow::Owned<ArrowArray> chosen;
    Reordered<ArrowArray>::fill(batch, places, &chosen);
    if (rows != 0) writer.write(&chosen, reader->bytes_of_last_batch());
    on_batch(rows);
  }
  writer.finish();
}

}  // namespace colwire::formats
