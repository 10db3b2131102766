#include "driver.hpp"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "measure.hpp"

namespace colwire::bench {

pid_t spawn(std::vector<std::string>& command, int descriptor, int for_errors) {
  std::vector<char*> arguments(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();

  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, descriptor, STDIN_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, descriptor, STDOUT_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, for_errors, STDERR_FILENO);
  pid_t process = 0;
  const int error = ::posix_spawnp(&process, arguments[0], &actions, nullptr, arguments.data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), command[0]);
  return process;
}

Driver::Driver(std::vector<std::string> command) : name_(command.back()) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category(), "socketpair");
  process_ = spawn(command, ends[1], STDERR_FILENO);
  ::close(ends[1]);
  channel_ = ::fdopen(ends[0], "r");
}

Driver::~Driver() {
  std::fclose(channel_);
  ::waitpid(process_, nullptr, 0);
}

Driver::Reply Driver::ask(const std::string& request) {
  const std::string line = request + '\n';
  std::array<char, 1024> buffer{};
  if (::send(::fileno(channel_), line.data(), line.size(), MSG_NOSIGNAL) < 0 ||
      std::fgets(buffer.data(), buffer.size(), channel_) == nullptr) {
    throw std::runtime_error(name_ + " ended without a reply");
  }
  const std::string reply = buffer.data();
  const std::size_t space = reply.find(' ');
  const std::string rest = reply.substr(space + 1, reply.size() - space - 2);
  if (reply.starts_with("unable ")) throw Unable(rest);
  return {std::stod(reply), std::stoull(rest)};
}

}  // namespace colwire::bench
