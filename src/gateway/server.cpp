#include "gateway/server.hpp"

#include <future>
#include <list>

#include "gateway/access_log.hpp"
#include "gateway/failure.hpp"

namespace colwire::gateway {
namespace {

// Telling a client that there is no room takes a thread too. Past this many, connections are simply closed.
constexpr std::size_t max_refusals = 64;

class Server {
 public:
  Server(const Options& options, const Handler& handler, Metrics& metrics, std::stop_token stop)
      : options_(&options), handler_(&handler), metrics_(&metrics), stop_(std::move(stop)) {}

  void accept_until_stopped(Listener&& port) {
    Listener listener = std::move(port);  // It closes on return.
    while (!stop_.stop_requested()) {
      try {
        if (std::optional<Socket> socket = listener.accept()) admit(std::move(*socket));
      } catch (const std::exception& error) {
        log_problem(error.what());  // No thread or no memory: the connections that run may yet free some.
      }
    }
  }

  void drain() {
    const Clock::time_point deadline = Clock::now() + std::chrono::seconds(options_->drain_seconds);
    for (const std::future<void>& connection : served_) connection.wait_until(deadline);
    cancel_.request_stop();
  }

 private:
  using Threads = std::list<std::future<void>>;

  void admit(Socket socket) {
    for (Threads* threads : {&served_, &refused_}) {
      threads->remove_if(
          [](const auto& thread) { return thread.wait_for(Clock::duration()) == std::future_status::ready; });
    }
    const bool has_room = served_.size() < options_->max_connections;
    if (!has_room) ++metrics_->refused_connections;
    if (!has_room && refused_.size() >= max_refusals) return;
    (has_room ? served_ : refused_)
        .push_back(std::async(std::launch::async, &Server::converse, this, std::move(socket), has_room));
  }

  void converse(Socket socket, bool has_room) {
    const Metrics::Presence open(metrics_->open_connections);
    HttpConnection http(socket, *options_, {stop_, cancel_.get_token()});
    while (answer_next(http, has_room)) {
    }
  }

  // False if the connection has no further use.
  bool answer_next(HttpConnection& http, bool has_room) {
    try {
      if (!http.next_request()) return false;
      if (!has_room) {
        refuse(cause::no_room, "all of --max-connections = {} are in use", options_->max_connections);
      }
      (*handler_)(http);
    } catch (const ClientLost&) {
      if (http.request().method.empty()) return false;
    } catch (const std::exception& error) {
      if (http.outcome().status == 0) send_refusal(http, Failure::from(error));
    }
    metrics_->count(http.outcome());
    if (options_->access_log) log_request(http);
    return http.outcome().complete;
  }

  static void send_refusal(HttpConnection& http, const Failure& failure) {
    http.outcome().exception_code = failure.cause.code;
    http.add_header("X-ClickHouse-Exception-Code", std::to_string(failure.cause.code));
    http.close_after_response();
    try {
      http.reply(failure.cause.status, plain_text, failure.message() + '\n');
    } catch (const ClientLost&) {
      http.outcome().complete = false;
    }
  }

  const Options* options_;
  const Handler* handler_;
  Metrics* metrics_;
  std::stop_token stop_;
  std::stop_source cancel_;
  Threads served_;  // Destroying these waits for their threads.
  Threads refused_;
};

}  // namespace

void run_server(Listener listener, const Options& options, const Handler& handler, Metrics& metrics,
                const std::stop_token& stop) {
  Server server(options, handler, metrics, stop);
  server.accept_until_stopped(std::move(listener));
  server.drain();
}

}  // namespace colwire::gateway
