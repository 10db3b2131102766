#pragma once

#include <exception>

namespace colwire {

/// Makes a stream's first error final: once a guarded call has thrown, every later one throws the same.
class FinalError {
 public:
  template <typename Call>
  decltype(auto) guard(Call&& call) {
    if (error_) std::rethrow_exception(error_);
    try {
      return call();
    } catch (...) {
      error_ = std::current_exception();
      throw;
    }
  }

 private:
  std::exception_ptr error_;
};

}  // namespace colwire
