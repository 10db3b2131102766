#pragma once

#include <colwire/stream.hpp>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

namespace colwire::formats {

/// `source` as UTF-8. Throws if `iconv` does not know `encoding`.
std::unique_ptr<Source> decoded(std::unique_ptr<Source> source, const std::string& encoding);

/// The other way. Each write must be whole characters of UTF-8. One that `encoding` lacks becomes a likeness or `?`.
std::unique_ptr<Sink> encoded(std::unique_ptr<Sink> sink, const std::string& encoding);

/// How many of the first bytes are whole characters of UTF-8.
std::size_t valid_utf8_size(std::string_view bytes);

}  // namespace colwire::formats
