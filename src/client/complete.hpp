#pragma once

#include <colwire/client_options.hpp>

namespace colwire::client {

/// `options` with their defaults filled in. Throws for those that cannot work, and never repeats a secret.
ClientOptions completed(ClientOptions options);

}  // namespace colwire::client
