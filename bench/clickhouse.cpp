#include "clickhouse.hpp"

#include <curl/curl.h>
#include <fmt/core.h>

#include <cstdlib>
#include <memory>
#include <stdexcept>

namespace colwire::bench {
namespace {

std::string server_url() {
  const char* const variable = std::getenv("COLWIRE_SERVER");
  if (variable == nullptr) throw std::runtime_error("there is no server: run `make bench`, or set COLWIRE_SERVER");
  const std::string_view address = variable;
  return fmt::format(
      "http://{}/?max_threads=1&max_parsing_threads=1&input_format_parallel_parsing=0&max_block_size=65409",
      address.substr(0, address.rfind(':')));
}

std::size_t append(char* bytes, std::size_t /*one*/, std::size_t size, void* answer) {
  static_cast<std::string*>(answer)->append(bytes, size);
  return size;
}

}  // namespace

std::string ask_clickhouse(const std::string& sql) {
  static const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> connection(curl_easy_init(), curl_easy_cleanup);
  CURL* const curl = connection.get();
  std::string answer;
  curl_easy_setopt(curl, CURLOPT_URL, server_url().c_str());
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

}  // namespace colwire::bench
