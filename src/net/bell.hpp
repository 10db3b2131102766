#pragma once

#include "base/descriptor.hpp"

namespace colwire::net {

/// How one thread wakes another that is in `poll`: its descriptor is readable from `ring` until `silence`.
class Bell {
 public:
  Bell();

  int descriptor() const { return descriptor_.get(); }
  void ring() const;
  void silence() const;

 private:
  Descriptor descriptor_;
};

}  // namespace colwire::net
