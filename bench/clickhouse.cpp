#include "clickhouse.hpp"

#include <curl/curl.h>
#include <fmt/core.h>

#include <cstdlib>
#include <memory>
#include <stdexcept>

namespace colwire::bench {
namespace {

// One thread; blocks passed on as they come; and the parsers' cheapest ways, which are enough for its own output.
constexpr std::string_view query_settings =
    "max_threads=1&max_insert_threads=1&max_parsing_threads=1&input_format_parallel_parsing=0"
    "&output_format_parallel_formatting=0"
    "&max_block_size=65409&min_insert_block_size_rows=0&min_insert_block_size_bytes=0"
    "&date_time_input_format=basic&input_format_defaults_for_omitted_fields=0&input_format_null_as_default=0";

/// HOST:HTTP_PORT:TCP_PORT.
std::string server_address() {
  const char* const variable = std::getenv("COLWIRE_SERVER");
  if (variable == nullptr) throw std::runtime_error("there is no server: run `make bench`, or set COLWIRE_SERVER");
  return variable;
}

std::string without_last_port(const std::string& address) { return address.substr(0, address.rfind(':')); }

std::size_t append(char* bytes, std::size_t /*one*/, std::size_t size, void* answer) {
  static_cast<std::string*>(answer)->append(bytes, size);
  return size;
}

}  // namespace

std::string ask_clickhouse(const std::string& sql) {
  static const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> connection(curl_easy_init(), curl_easy_cleanup);
  CURL* const curl = connection.get();
  const std::string url = fmt::format("http://{}/?{}", without_last_port(server_address()), query_settings);
  std::string answer;
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl, CURLOPT_NOPROXY, "*");
  curl_easy_setopt(curl, CURLOPT_POSTFIELDS, sql.c_str());
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, append);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &answer);
  const CURLcode result = curl_easy_perform(curl);
  if (result != CURLE_OK)
    throw std::runtime_error(fmt::format("cannot ask ClickHouse: {}", curl_easy_strerror(result)));
  long status = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  if (status != 200) throw std::runtime_error(answer);
  return answer;
}

std::string tcp_address() {
  const std::string address = server_address();
  return without_last_port(without_last_port(address)) + address.substr(address.rfind(':'));
}

}  // namespace colwire::bench
