#pragma once

#include <colwire/formats.hpp>

namespace colwire::formats {

/// What `options` mean for the decoder. @pre `options.format->is_native()`.
DecodeOptions native_options(InputOptions options);

}  // namespace colwire::formats
