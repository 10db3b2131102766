// Queries that are all waiting: their round trips, their CPU time, and a thousand at once.

#include <colwire/client.hpp>

#include <fmt/core.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <list>
#include <thread>

#include "clickhouse.hpp"
#include "driver.hpp"
#include "net/socket.hpp"
#include "row.hpp"
#include "streams.hpp"

namespace colwire::bench {
namespace {

using namespace std::chrono_literals;

/// Passes one connection on to the server, and holds up what goes there.
class SlowLink {
 public:
  SlowLink(const Endpoint& server, std::chrono::milliseconds delay) : address_(net::resolve("127.0.0.1", 0).front()) {
    if (bind(listener_.get(), address_.get(), address_.size) != 0 || listen(listener_.get(), 1) != 0 ||
        getsockname(listener_.get(), address_.get(), &address_.size) != 0) {
      net::fail_by_errno("cannot listen");
    }
    relay_ = std::jthread([=, this] { relay(server, delay); });
  }

  std::string address() const { return address_.text(); }

 private:
  void relay(const Endpoint& endpoint, std::chrono::milliseconds delay) {
    std::array sockets{net::Socket(Descriptor(accept(listener_.get(), nullptr, nullptr))),
                       net::Socket(net::resolve(endpoint.host, endpoint.port).front())};
    std::array<char, 65536> bytes{};
    while (true) {
      std::array<pollfd, 2> entries{{{sockets[0].descriptor(), POLLIN, 0}, {sockets[1].descriptor(), POLLIN, 0}}};
      poll(entries.data(), entries.size(), -1);
      const bool is_up = entries[0].revents != 0;
      if (is_up) std::this_thread::sleep_for(delay);
      const std::size_t count = sockets[is_up ? 0 : 1].read(bytes).value_or(0);
      if (count == 0 || sockets[is_up ? 1 : 0].write({bytes.data(), count}) != count) return;
    }
  }

  net::Address address_;
  Descriptor listener_{socket(AF_INET, SOCK_STREAM, 0)};
  std::jthread relay_;
};

std::string tcp_url() { return "clickhouse://" + tcp_address(); }

Result round_trips() {
  constexpr auto delay = 100ms;
  const SlowLink link(ClientOptions::from_url(tcp_url()).endpoints.front(), delay);
  const Client client("clickhouse://" + link.address());
  client.ping();
  return measure({0,
                  {timing("colwire", [&] { client.execute("SELECT 1"); })},
                  {timing("one round trip", [&] { std::this_thread::sleep_for(delay); })}},
                 Quantity::time);
}

/// select_one.cpp, with the libraries that lie beside the command of 0.1.0.
std::string built_with(const std::filesystem::path& command) {
  const std::filesystem::path build = command.parent_path();
  std::string program = COLWIRE_BENCH_OUTPUT "/released_select_one";
  run_program({"c++",
               "-std=c++20",
               "-O2",
               "-I",
               build / "../include",
               std::string(COLWIRE_BENCH_SOURCE) + "/select_one.cpp",
               "-o",
               program,
               "-L",
               build,
               "-lcolwire_client",
               "-lcolwire_formats",
               "-lcolwire_core",
               "-lcurl",
               "-lssl",
               "-lcrypto",
               "-lutf8proc",
               "-lfmt",
               "-lhwy",
               "-lcctz",
               "-llz4",
               "-lzstd",
               "-lre2",
               "-lz"});
  return program;
}

Result cpu_of_select_one() {
  const auto side = [](const std::string& name, const std::string& program) {
    return Side{name, [driver = std::make_shared<Driver>(std::vector{program})] {
                  const Driver::Reply reply = driver->ask(tcp_url());
                  if (reply.checksum != 1) throw std::runtime_error("SELECT 1 gave another number");
                  return reply.cost;
                }};
  };
  const char* const release = std::getenv("BENCHMARK_RELEASE");
  return measure({0,
                  {side("colwire", COLWIRE_BENCH_OUTPUT "/colwire_select_one")},
                  release != nullptr ? std::vector{side("colwire 0.1.0", built_with(release))} : std::vector<Side>()},
                 Quantity::time);
}

void sleep_at_once(std::size_t count) {
  const Client client(fmt::format("{}?max_connections={}&connect_timeout=60", tcp_url(), count));
  std::list<PendingResult> queries;
  while (queries.size() < count) queries.push_back(client.start("SELECT sleep(3)"));
  for (std::vector<pollfd> entries(count); !queries.empty();) {
    auto entry = entries.begin();
    queries.remove_if([&entry](PendingResult& query) {
      if (entry++->revents == 0 && query.wait().milliseconds() != 0) return false;
      while (query.ready()) {
        if (!query.next()) return true;
      }
      return false;
    });
    entries.clear();
    Wait soonest{.until = std::chrono::steady_clock::time_point::max()};
    for (const PendingResult& query : queries) {
      entries.push_back({query.wait().descriptor, query.wait().events, 0});
      soonest.until = std::min(soonest.until, query.wait().until);
    }
    if (!entries.empty()) poll(entries.data(), entries.size(), soonest.milliseconds());
  }
}

Result thousand_at_once() {
  return measure(
      {0, {timing("colwire", [] { sleep_at_once(1000); })}, {timing("one of them", [] { sleep_at_once(1); })}},
      Quantity::time);
}

}  // namespace

void add_waiting_rows(Rows& rows) {
  rows.push_back({"wait/round_trips", "`SELECT 1` over a link of 100 ms", 1.2, round_trips});
  rows.push_back({"wait/cpu", "`SELECT 1`, client CPU", 0.5, cpu_of_select_one});
  rows.push_back({"wait/thousand", "1,000 queries of 3 s, on one thread", {}, thousand_at_once});
}

}  // namespace colwire::bench
