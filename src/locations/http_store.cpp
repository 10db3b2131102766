// Files on a web server, read whole or by ranges.

#include <fmt/core.h>

#include <array>
#include <utility>

#include "base/split.hpp"
#include "client/curl_transfer.hpp"
#include "io/ranged_source.hpp"
#include "io/stream_codec.hpp"
#include "locations/store.hpp"

namespace colwire::locations {
namespace {

constexpr long partial_content = 206;

class HttpFile final : public RangedSource {
 public:
  HttpFile(std::string url, std::string name) : url_(std::move(url)), name_(std::move(name)) {}

  std::string_view read() override {
    if (!std::exchange(is_reading_whole_, true)) request("");
    receive();
    return given_ = std::exchange(received_, {});
  }

  // A body of no stated length may be a live stream.
  Readiness readiness() const override { return headers_.has_length ? Readiness::always : Readiness::unknown; }
  std::string name() const override { return name_; }

  std::optional<std::uint64_t> size() override {
    if (size_ || is_reading_whole_) return size_;
    request("0-0");
    receive();
    is_reading_whole_ = status() != partial_content;  // A server without ranges has begun to send it all.
    if (is_reading_whole_) return std::nullopt;
    while (transfer_.running()) {
      received_.clear();
      receive();
    }
    version_ = headers_.version;
    return size_ = parse_number<std::uint64_t>(std::string_view(headers_.range).substr(headers_.range.find('/') + 1));
  }

  void read_at(std::uint64_t offset, std::span<char> room) override {
    const std::string range = fmt::format("{}-{}", offset, offset + room.size() - 1);
    request(range);
    for (receive(); !received_.empty(); receive()) {
      if (headers_.version != version_) refuse("the file was changed while it was read");
      if (headers_.range != fmt::format("bytes {}/{}", range, *size_) || received_.size() > room.size()) {
        refuse(fmt::format("expected the bytes {}/{}, found the range {}", range, *size_, excerpt(headers_.range)));
      }
      room = room.subspan(received_.copy(room.data(), room.size()));
      received_.clear();
    }
    if (!room.empty()) refuse(fmt::format("the answer for the bytes {} ends early", range));
  }

 private:
  struct Headers {
    std::string range;
    std::string version;  ///< The ETag and the time of modification.
    bool has_length = false;
  };

  void request(const std::string& range) {
    transfer_.reset();
    received_.clear();
    transfer_.set(CURLOPT_URL, url_.c_str());
    transfer_.set(CURLOPT_USERAGENT, "colwire");
    transfer_.set(CURLOPT_FOLLOWLOCATION, 1L);
    transfer_.set(CURLOPT_MAXREDIRS, 10L);
#if CURL_AT_LEAST_VERSION(7, 85, 0)
    transfer_.set(CURLOPT_REDIR_PROTOCOLS_STR, "http,https");
#else
    transfer_.set(CURLOPT_REDIR_PROTOCOLS, long{CURLPROTO_HTTP | CURLPROTO_HTTPS});
#endif
    transfer_.set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(defaults_.connect_timeout.count()));
    transfer_.set(CURLOPT_BUFFERSIZE, 256L << 10);
    transfer_.set(CURLOPT_ERRORBUFFER, complaint_.data());
    transfer_.set(CURLOPT_WRITEFUNCTION, &take_body);
    transfer_.set(CURLOPT_HEADERFUNCTION, &take_header);
    for (const CURLoption data : {CURLOPT_WRITEDATA, CURLOPT_HEADERDATA}) transfer_.set(data, this);
    if (!range.empty()) transfer_.set(CURLOPT_RANGE, range.c_str());
    is_ranged_ = !range.empty();
    transfer_.begin();
  }

  /// Waits until some of the body has come, or all of it.
  void receive() try {
    const client::Deadline silence(defaults_.read_timeout, "the time for a server to go on");
    client::Watch watch;
    for (transfer_.advance(); transfer_.running() && received_.empty(); transfer_.advance()) {
      static_cast<void>(transfer_.wait(silence, watch));
      watch.block();
    }
    const bool is_wanted = status() == 200 || (is_ranged_ && status() == partial_content);
    if (status() != 0 && !is_wanted) refuse(fmt::format("HTTP status {}: {}", status(), excerpt(received_)));
    if (received_.empty() && transfer_.result() != CURLE_OK) {
      refuse(fmt::format("cannot read: {}",
                         complaint_[0] != 0 ? complaint_.data() : curl_easy_strerror(transfer_.result())));
    }
  } catch (const Error& error) {
    throw error.within({.source = name_});
  }

  long status() const {
    long code = 0;
    curl_easy_getinfo(transfer_.handle(), CURLINFO_RESPONSE_CODE, &code);
    return code;
  }

  [[noreturn]] void refuse(std::string reason) const {
    throw Error(ErrorCode::io, std::move(reason), {.source = name_});
  }

  static std::size_t take_body(char* bytes, std::size_t /*one*/, std::size_t size, void* self) noexcept {
    static_cast<HttpFile*>(self)->received_.append(bytes, size);
    return size;
  }

  static std::size_t take_header(char* bytes, std::size_t /*one*/, std::size_t size, void* self) noexcept {
    Headers& headers = static_cast<HttpFile*>(self)->headers_;
    std::string_view line(bytes, size);
    if (line.starts_with("HTTP/")) headers = {};  // After a redirection, too.
    const std::string_view name = take_until(line, ':');
    const std::string_view value = trimmed(take_until(line, '\r'));
    if (equal_ignoring_case(name, "content-range")) headers.range = value;
    if (equal_ignoring_case(name, "etag")) headers.version.insert(0, value);
    if (equal_ignoring_case(name, "last-modified")) headers.version += value;
    headers.has_length |= equal_ignoring_case(name, "content-length");
    return size;
  }

  std::string url_;
  std::string name_;
  ClientOptions defaults_;
  Headers headers_;
  std::string received_;
  std::string given_;
  std::array<char, CURL_ERROR_SIZE> complaint_{};
  bool is_ranged_ = false;
  bool is_reading_whole_ = false;
  std::optional<std::uint64_t> size_;
  std::string version_;
  client::CurlTransfer transfer_;
};

class HttpStore final : public Store {
 public:
  explicit HttpStore(Address address) : address_(std::move(address)) {}

  // A web server lists nothing, so every URL is taken for a file.
  std::optional<Entry> find(const std::string& /*path*/) override { return Entry{}; }
  std::vector<Entry> list(const std::string& /*folder*/) override { return {}; }

  std::unique_ptr<Source> open(const std::string& path, bool /*maps*/) override {
    std::string url = fmt::format("{}://{}{}{}", address_.scheme, address_.authority, path, address_.query);
    return decompressed_by_name(std::make_unique<HttpFile>(std::move(url), address_.name_of(path)), path);
  }

  std::unique_ptr<Sink> create(const std::string& path, unsigned /*threads*/) override {
    throw Error(ErrorCode::invalid_argument, "a file on a web server can only be read",
                {.source = address_.name_of(path)});
  }

 private:
  Address address_;
};

}  // namespace

std::shared_ptr<Store> http_store(const Address& address) { return std::make_shared<HttpStore>(address); }

}  // namespace colwire::locations
