#pragma once

// All of colwire::core. The other libraries have one header each: formats.hpp and client.hpp.
// Names in `detail` are no part of the API.

#include <colwire/arrow.hpp>
#include <colwire/block.hpp>
#include <colwire/builder.hpp>
#include <colwire/cast.hpp>
#include <colwire/compression.hpp>
#include <colwire/error.hpp>
#include <colwire/framing.hpp>
#include <colwire/io.hpp>
#include <colwire/native.hpp>
#include <colwire/structs.hpp>
#include <colwire/value.hpp>
