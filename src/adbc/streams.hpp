#pragma once

#include <colwire/arrow.hpp>

#include <arrow-adbc/adbc.h>

#include <memory>

#include "adbc/operation.hpp"
#include "arrow/node.hpp"

// Arrow streams whose errors keep their status.

namespace colwire::adbc {

/// The rows that `operation` holds.
void export_rows(std::shared_ptr<Operation> operation, const Schema& schema, const ArrowExportOptions& mapping,
                 ArrowArrayStream* out);

void export_batch(arrow::Node batch, ArrowArrayStream* out);

/// It takes both structs over. The stream gives its schema once.
void export_batch(ArrowSchema* schema, ArrowArray* batch, ArrowArrayStream* out);

/// As `AdbcErrorFromArrayStream`.
const AdbcError* error_of_stream(ArrowArrayStream* stream, AdbcStatusCode* status);

}  // namespace colwire::adbc
