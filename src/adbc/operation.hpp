#pragma once

#include <colwire/client.hpp>

#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>

namespace colwire::adbc {

/// One call and the rows that it leaves to be read, which another thread may cancel. Thread-safe.
class Operation {
 public:
  std::stop_token token() const { return stop_.get_token(); }

  void hold(Reader rows);

  /// Throws once it has been cancelled.
  std::optional<Block> next();

  /// The rows go at once, and their connection with them, unless a thread is reading. That one soon throws.
  void cancel();

 private:
  std::stop_source stop_;
  std::mutex reading_;
  std::optional<Reader> rows_;
};

/// The latest operation of a connection or statement, for as long as its call or its stream lasts. Thread-safe.
class Latest {
 public:
  /// It cancels the one before.
  std::shared_ptr<Operation> start();

  /// False if there is none.
  bool cancel();

 private:
  std::mutex mutex_;
  std::weak_ptr<Operation> operation_;
};

}  // namespace colwire::adbc
