#pragma once

// Queries and inserts as coroutines of your own Asio: Boost's, or the standalone one if that is included first.
// Nothing of it is in the libraries, so any version and configuration will do. Where several threads run one
// `io_context`, spawn the coroutine on a strand.

#include <colwire/client.hpp>

#include <poll.h>

#include <memory>
#include <optional>
#include <utility>

#ifdef ASIO_VERSION
#include <asio/posix/stream_descriptor.hpp>
#include <asio/redirect_error.hpp>
#include <asio/steady_timer.hpp>
#include <asio/use_awaitable.hpp>
#else
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#endif

namespace colwire::asio {
namespace detail {

#ifdef ASIO_VERSION
namespace library = ::asio;
using Status = ::asio::error_code;
#else
namespace library = ::boost::asio;
using Status = ::boost::system::error_code;
#endif

/// The query owns the descriptor.
struct Borrowed : library::posix::stream_descriptor {
  using library::posix::stream_descriptor::stream_descriptor;
  ~Borrowed() { release(); }
};

inline library::awaitable<void> until(Wait wait) {
  const auto executor = co_await library::this_coro::executor;
  const auto timer = std::make_shared<library::steady_timer>(executor, wait.until);
  const auto wake = [timer](const Status& /*status*/) { timer->cancel(); };
  Borrowed descriptor(executor);
  if (wait.descriptor >= 0) descriptor.assign(wait.descriptor);
  if ((wait.events & POLLIN) != 0) descriptor.async_wait(Borrowed::wait_read, wake);
  if ((wait.events & POLLOUT) != 0) descriptor.async_wait(Borrowed::wait_write, wake);
  Status cancelled;
  co_await timer->async_wait(library::redirect_error(library::use_awaitable, cancelled));
}

}  // namespace detail

template <typename T>
using Awaitable = detail::library::awaitable<T>;

/// Returns once a `PendingResult` or `PendingInsert` is ready, so that its schema is known.
template <typename Pending>
Awaitable<void> ready(Pending& pending) {
  while (!pending.ready()) co_await detail::until(pending.wait());
}

/// The next block that has rows, or nothing at the end.
inline Awaitable<std::optional<Block>> next(PendingResult& query) {
  co_await ready(query);
  co_return query.next();
}

inline Awaitable<void> write(PendingInsert& insert, Block block) {
  co_await ready(insert);
  insert.write(block);
  co_await ready(insert);
}

/// Returns once the server has confirmed the rows.
inline Awaitable<void> finish(PendingInsert& insert) {
  co_await ready(insert);
  insert.end_rows();
  co_await ready(insert);
}

}  // namespace colwire::asio
