#include "base/bytes.hpp"

#include "base/fail.hpp"

namespace colwire {

void VarUIntParser::fail_overflow() { fail(ErrorCode::corrupt, "expected a VarUInt, found more than 64 bits"); }

}  // namespace colwire
