#pragma once

#include <colwire/client.hpp>
#include <colwire/framing.hpp>

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "client/statement.hpp"
#include "compress/stream_magic.hpp"
#include "gateway/http.hpp"

namespace colwire::gateway {

/// How the client wants its response.
struct Delivery {
  Framing framing = Framing::none;
  bool frames = false;  ///< `compress=1`.
  std::optional<StreamCodec> encoding{};
  std::string_view encoding_name{};

  std::uint64_t buffer_bytes = 0;  ///< How much to hold back before the status is sent.
  bool wait_for_end = false;

  std::chrono::microseconds interactive_delay{};
  std::optional<std::chrono::microseconds> progress_in_headers{};  ///< How often.
  bool profile_events = true;
  std::string log_sources{};  ///< A regular expression.
  Headers headers{};          ///< For a response that does not start with a failure.
};

/// What a request says of its session.
struct SessionTerms {
  std::string id{};  ///< Empty if it has none.
  std::chrono::seconds timeout{60};
  bool must_exist = false;
  bool closes = false;
};

/// Whether the gateway acts on a setting itself, or it means nothing over TCP. The server must not see these.
bool is_gateway_setting(std::string_view name);

/// A file of a multipart form, and what the request says of its table.
struct ExternalFile {
  std::string table;
  std::string content;
  std::string format;
  std::string structure;  ///< If empty, `types` is not.
  std::string types;
};

/// A request in ClickHouse's HTTP interface.
struct QueryRequest {
  /// Reads the body up to `Options::max_query_bytes`. `http` must outlive this.
  QueryRequest(HttpConnection& http, const Options& gateway);

  /// Adds to `settings` those that it lacks, but not to `options`. `format` and `delivery` follow.
  void inherit(const Settings& defaults);

  /// These throw if the value is of another kind.
  bool flag(const std::string& name, bool otherwise = false) const;
  std::uint64_t number(const std::string& name, std::uint64_t otherwise = 0) const;

  std::string text(const std::string& name, std::string_view otherwise = {}) const;

  std::string sql{};                    ///< Without an INSERT's data, and without the gateway's own settings.
  client::Statement statement{""};      ///< Of the text as it came.
  std::string data{};                   ///< What has been read of an INSERT's data.
  std::unique_ptr<Source> more_data{};  ///< The rest, or null if there is none.
  std::uint64_t body_bytes = 0;         ///< The Content-Length, if there is one.

  std::vector<ExternalFile> files{};  ///< Not yet in `options`.

  Login login{};  ///< Not yet in `options`.
  SessionTerms session{};
  Settings outer_settings{};  ///< The URL's, then what it has inherited. External tables are read with these.
  Settings settings{};        ///< The same, as the statement's own have changed them.
  QueryOptions options{};     ///< With only the URL's settings that are for the server.
  std::string format{};       ///< The name of the output format.
  bool read_only = false;
  Delivery delivery{};

 private:
  const RequestHead* head_;
  bool has_own_settings_ = false;  // Its SETTINGS are for itself, and not for something that it defines.
};

}  // namespace colwire::gateway
