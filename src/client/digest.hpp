#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace colwire::client {

/// The SHA-256 of a list of texts. As a key it has a fixed size, and comparing it reveals no password.
std::string digest_of(std::initializer_list<std::string_view> texts);

}  // namespace colwire::client
