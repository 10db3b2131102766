#pragma once

#include <colwire/arrow.hpp>

#include <optional>
#include <vector>

#include "arrow/values.hpp"

namespace colwire::arrow {

/// Turns batches of one Arrow schema into blocks. It matches the columns once.
class BatchImporter {
 public:
  BatchImporter(const ArrowSchema& schema, ArrowImportOptions options);

  const Schema& schema() const { return schema_; }
  Block block(const Values& batch) const;

 private:
  struct Origin {
    std::size_t field;
    std::optional<Type> exported;  ///< The type that a lossless export gave it.
  };

  Column column(const Values& values, const Origin& origin, const Type& type) const;

  ArrowImportOptions options_;
  Schema schema_;
  std::vector<Origin> origins_;
};

}  // namespace colwire::arrow
