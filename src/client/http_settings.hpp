#pragma once

#include <colwire/block.hpp>

#include <optional>
#include <span>
#include <string>

#include "client/kept_state.hpp"

// Without a session, each HTTP request carries the kept settings in its URL. A URL has only text: no DEFAULT, no types
// and no order. These functions throw `ErrorCode::unsupported` for a SET that would need one of those.

namespace colwire::client {

Settings as_arguments(const KeptState& kept);

/// The query that tells what `spell_out_for_urls` must know. Nothing if it need not be called.
std::optional<std::string> settings_lookup(std::span<const Assignment> assignments);

/// Replaces DEFAULT with its value, where leaving the setting out would give the value in the user's profile.
void spell_out_for_urls(std::span<Assignment> assignments, std::span<const Block> lookup_result);

void check_order_for_urls(const KeptState& kept);

/// For the end of a statement that reads, whether or not it has a SETTINGS clause of its own.
std::string settings_clause(std::string_view format, const Settings& settings);

}  // namespace colwire::client
