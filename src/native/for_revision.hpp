#pragma once

#include <colwire/column.hpp>

#include "native/revision.hpp"

namespace colwire::native {

/// `column` as a peer of this revision expects it: without LowCardinality if it has none, and with aggregate states
/// in the versions that it assumes. A Dynamic announces its own types, so what is inside one stays as it is.
Column for_revision(const Column& column, Revision revision);

}  // namespace colwire::native
