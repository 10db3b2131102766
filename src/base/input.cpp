#include "base/input.hpp"

#include "base/budget.hpp"
#include "base/input_run.hpp"

namespace colwire {

Task<std::uint64_t> Input::varuint() {
  VarUIntParser parser;
  do {
    co_await more();
  } while (!parser.push(take(1).front()));
  co_return parser.value();
}

Task<std::string> Input::string(std::uint64_t limit, std::string_view limit_name) {
  const std::uint64_t start = offset();
  const std::uint64_t size = co_await varuint();
  if (size > limit) fail_limit(fmt::format("a string of {} bytes", size), limit_name, limit, start);
  std::string text;
  while (text.size() < size) {
    co_await more();
    text += take(size - text.size());
  }
  Budget::charge(size);
  co_return text;
}

Task<> Input::read(Buffer& into, std::uint64_t count, std::uint64_t each) {
  std::uint64_t missing = Budget::require(count, each);
  into.room(worth_reserving(missing));
  while (missing > 0) {
    const std::span<char> room(into.end(), std::min(missing, into.capacity() - into.size()));
    co_await more(room);
    const std::string_view piece = take(missing);
    piece.data() == into.end() ? into.commit(into.end() + piece.size()) : into.append(piece);
    missing -= piece.size();
  }
}

Task<SharedBuffer> Input::borrow(std::uint64_t count, std::uint64_t each) {
  const std::uint64_t size = Budget::require(count, each);
  InputRun run(*this, size, worth_reserving(size));
  while (run.size() < size) {
    co_await run.more(size - run.size(), size - run.size());
    run.take(size - run.size());
  }
  co_return run.finish();
}

Task<> Input::skip(std::uint64_t count, std::uint64_t each) {
  std::uint64_t missing = 0;
  if (__builtin_mul_overflow(count, each, &missing)) {
    fail(ErrorCode::corrupt, "{} values of {} bytes are more than any stream holds", count, each);
  }
  while (missing > 0) {
    co_await more();
    missing -= take(missing).size();
  }
}

}  // namespace colwire
