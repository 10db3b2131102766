#pragma once

#include "native/families.hpp"

// The values that have no column of their own, in a Dynamic's shared variant and in JSON's shared data. On the wire
// they are strings, each a binary type and a value in row form. In memory they are a Dynamic.

namespace colwire::native {

ReaderPtr shared_values_reader(StringLayout layout, const ReadContext& context);
WriterPtr shared_values_writer(const Column& dynamic, StringLayout layout);

}  // namespace colwire::native
