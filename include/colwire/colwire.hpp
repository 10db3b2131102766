#pragma once

// All of colwire::core. The other libraries start at formats.hpp and client.hpp.
// Names in `detail` are no part of the API.

#include <colwire/arrow.hpp>
#include <colwire/block.hpp>
#include <colwire/builder.hpp>
#include <colwire/cast.hpp>
#include <colwire/compression.hpp>
#include <colwire/diff.hpp>
#include <colwire/error.hpp>
#include <colwire/framing.hpp>
#include <colwire/io.hpp>
#include <colwire/native.hpp>
#include <colwire/structs.hpp>
#include <colwire/value.hpp>
