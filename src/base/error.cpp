#include <colwire/error.hpp>

#include <utility>
#include <vector>

#include "base/fail.hpp"

namespace colwire {
namespace {

std::string describe(const Location& at, const std::string& reason) {
  std::string place;
  const auto add = [&place](const std::string& part) { place += (place.empty() ? "" : ", ") + part; };
  if (at.block) add(fmt::format("block {}", *at.block));
  if (at.line) add(fmt::format("line {}", *at.line));
  if (at.row) add(fmt::format("row {}", *at.row));
  if (!at.column.empty()) add("column " + excerpt(at.column));
  if (at.offset) add(fmt::format("byte {}", *at.offset));
  if (at.frame_offset) place += fmt::format(" of the decompressed data (frame at byte {})", *at.frame_offset);
  return (at.source.empty() ? "" : at.source + ": ") + (place.empty() ? "" : place + ": ") + reason;
}

std::string as_member(const Advice& advice) {
  return "set " + advice.option + (advice.value.empty() ? "" : " to " + advice.value);
}

std::string spell_all(std::span<const Advice> advice, const std::function<std::string(const Advice&)>& spell) {
  std::string text;
  for (const Advice& way : advice) {
    if (const std::string action = spell(way); !action.empty()) text += fmt::format("; {}, {}", way.purpose, action);
  }
  return text;
}

}  // namespace

struct Error::Details {
  ErrorCode code;
  int server_code;
  std::string reason;
  Location location;
  std::vector<Advice> advice{};
  std::string message{};
  std::optional<Delivery> delivery{};
  bool transient = false;
  detail::Cause cause = detail::Cause::other;
};

Error::Error(ErrorCode code, std::string reason, Location location, int server_code)
    : Error(Details{code, server_code, std::move(reason), std::move(location)}) {}

Error::Error(Details details) {
  details.message = describe(details.location, details.reason) + spell_all(details.advice, as_member);
  details_ = std::make_shared<Details>(std::move(details));
}

const char* Error::what() const noexcept { return details_->message.c_str(); }
ErrorCode Error::code() const noexcept { return details_->code; }
const std::string& Error::reason() const noexcept { return details_->reason; }
const Location& Error::location() const noexcept { return details_->location; }
int Error::server_code() const noexcept { return details_->server_code; }
std::span<const Advice> Error::advice() const noexcept { return details_->advice; }

std::optional<Delivery> Error::delivery() const noexcept { return details_->delivery; }
bool Error::transient() const noexcept { return details_->transient; }

Error Error::with(Delivery delivery, bool transient) const {
  Details details = *details_;
  details.delivery = delivery;
  details.transient = transient;
  return Error(std::move(details));
}

detail::Cause Error::cause() const noexcept { return details_->cause; }

Error Error::with(detail::Cause cause) const {
  Details details = *details_;
  details.cause = cause;
  return Error(std::move(details));
}

Error Error::with(Advice advice) const {
  Details details = *details_;
  details.advice.push_back(std::move(advice));
  return Error(std::move(details));
}

Error Error::spelled(const std::function<std::string(const Advice&)>& spell) const {
  Details details = *details_;
  details.reason += spell_all(std::exchange(details.advice, {}), spell);
  return Error(std::move(details));
}

Error Error::within(const Location& outer) const {
  Details details = *details_;
  Location& at = details.location;
  if (at.source.empty()) at.source = outer.source;
  if (!at.block) at.block = outer.block;
  if (!at.line) at.line = outer.line;
  if (at.column.empty()) at.column = outer.column;
  if (!at.offset) at.offset = outer.offset;
  if (!at.frame_offset) at.frame_offset = outer.frame_offset;
  if (!at.row) at.row = outer.row;
  return Error(std::move(details));
}

}  // namespace colwire
