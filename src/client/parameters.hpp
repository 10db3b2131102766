#pragma once

#include <colwire/client.hpp>

#include "client/job.hpp"

// From what a caller gave for `{name:Type}` to what the server is sent. A value never goes into the statement's text.

namespace colwire::client {

/// Gives each `setting = {name:Type}` in the statement its value. Whatever reads the job's settings comes after this.
void resolve_assignments(Job& job, const ClientOptions& common);

/// Replaces the job's `params` with the texts to send, now that the session's zone is known. Where one name cannot
/// serve, as when two declarations need different texts, it renames placeholders in the statement.
void write_parameters(Job& job, const ClientOptions& common);

}  // namespace colwire::client
