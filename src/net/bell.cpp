#include "net/bell.hpp"

#include <sys/eventfd.h>

#include "net/socket.hpp"

namespace colwire::net {

Bell::Bell() : descriptor_(::eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)) {
  if (descriptor() < 0) fail_by_errno("cannot open a descriptor");
}

void Bell::ring() const { ::eventfd_write(descriptor(), 1); }

void Bell::silence() const {
  eventfd_t rings = 0;
  ::eventfd_read(descriptor(), &rings);
}

}  // namespace colwire::net
