#include "states/scanner.hpp"

#include "states/combinators.hpp"
#include "states/walker.hpp"

namespace colwire::states {

class Scanner::Impl : public Walker {
 public:
  using Walker::Walker;
};

Scanner::Scanner(const Type& type) : impl_(std::make_unique<Impl>(describe(type).shape, /*stops_at_marks=*/false)) {}
Scanner::Scanner(Scanner&&) noexcept = default;
Scanner& Scanner::operator=(Scanner&&) noexcept = default;
Scanner::~Scanner() = default;

Scanner::Step Scanner::scan(std::string_view bytes) {
  std::string_view rest = bytes;
  const bool done = impl_->walk(rest) == Walker::Stop::at_end;
  return {bytes.size() - rest.size(), done};
}

}  // namespace colwire::states
