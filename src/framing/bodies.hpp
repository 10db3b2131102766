#pragma once

#include <colwire/events.hpp>

#include "base/buffer.hpp"
#include "framing/json.hpp"

// The JSON bodies of the auxiliary packets, which all framings share. Readers skip the keys they do not know.

namespace colwire::framing {

Progress read_progress(JsonReader& json);
LogEntry read_log(JsonReader& json);
ProfileEvents read_profile_events(JsonReader& json);

void append_body(const Progress& progress, Buffer& out);
void append_body(const LogEntry& entry, Buffer& out);
void append_body(const ProfileEvents& events, Buffer& out);

}  // namespace colwire::framing
