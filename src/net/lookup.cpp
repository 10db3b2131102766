#include "net/lookup.hpp"

#include <map>
#include <set>
#include <system_error>
#include <thread>
#include <utility>

#include "base/fail.hpp"
#include "base/fork.hpp"

namespace colwire::net {

struct Lookup::Search {
  std::set<const Bell*> listeners;
  std::optional<std::vector<Address>> addresses;
  std::optional<Error> error;
  ProcessMark process;
};

/// Its mutex guards each search too.
struct Lookup::Searches {
  using Name = std::pair<std::string, std::uint16_t>;

  static Searches& of_process() {
    static auto* const searches = new Searches;  // Never destroyed: its threads may run on at the exit.
    return *searches;
  }

  void run(const Name& name, const std::shared_ptr<Search>& search) {
    Search found;
    try {
      found.addresses = resolve(name.first, name.second);
    } catch (const Error& error) {
      found.error = error;
    }
    const std::scoped_lock lock(mutex);
    search->addresses = std::move(found.addresses);
    search->error = std::move(found.error);
    for (const Bell* const bell : search->listeners) bell->ring();
    running.erase(name);
  }

  ForkSafeMutex mutex;
  std::map<Name, std::weak_ptr<Search>> running;
};

Lookup::Lookup(const std::string& host, std::uint16_t port) {
  Searches& all = Searches::of_process();
  const Searches::Name name(host, port);
  const std::scoped_lock lock(all.mutex);
  search_ = all.running[name].lock();
  if (!search_ || search_->process.is_inherited()) {
    search_ = std::make_shared<Search>();
    try {
      std::thread(&Searches::run, &all, name, search_).detach();
    } catch (const std::system_error& error) {
      fail(ErrorCode::io, "cannot start a thread to resolve the host: {}", error.what());
    }
    all.running[name] = search_;
  }
  search_->listeners.insert(&bell_);
}

Lookup::~Lookup() {
  const std::scoped_lock lock(Searches::of_process().mutex);
  search_->listeners.erase(&bell_);
}

std::optional<std::vector<Address>> Lookup::result() const {
  const std::scoped_lock lock(Searches::of_process().mutex);
  if (search_->error) throw Error(*search_->error);
  return search_->addresses;
}

}  // namespace colwire::net
