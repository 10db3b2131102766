#pragma once

#include "native/codec.hpp"

// For what wraps one inner column and has no prefix but that column's.

namespace colwire::native {

class WrapperReader : public ColumnReader {
 public:
  WrapperReader(Type type, ReaderPtr inner) : type_(std::move(type)), inner_(std::move(inner)) {}

  Task<> read_prefix(Input& in) final { return inner_->read_prefix(in); }

 protected:
  const Type& type() const { return type_; }
  ColumnReader& inner() const { return *inner_; }

 private:
  Type type_;
  ReaderPtr inner_;
};

/// The wrapper's own stream comes first, then the inner column's data.
class WrapperWriter : public ColumnWriter {
 public:
  explicit WrapperWriter(WriterPtr inner) : inner_(std::move(inner)) {}

  void write_prefix(Output& out) const final { inner_->write_prefix(out); }

  void write_data(Output& out) const final {
    write_own(out);
    inner_->write_data(out);
  }

 private:
  virtual void write_own(Output& out) const = 0;

  WriterPtr inner_;
};

}  // namespace colwire::native
