#include <colwire/colwire.h>

#include <colwire/locations.hpp>
#include <colwire/options.hpp>

#include <new>
#include <utility>

#include "arrow/node.hpp"
#include "base/fail.hpp"
#include "base/final_error.hpp"
#include "base/split.hpp"
#include "c/mapping.hpp"
#include "formats/input/native_options.hpp"

namespace colwire::c {
namespace {

using formats::OptionGroup;
using formats::OptionKind;

colwire_status status_for(ErrorCode code) {
  switch (code) {
    case ErrorCode::invalid_argument: return COLWIRE_INVALID_ARGUMENT;
    case ErrorCode::type_mismatch: return COLWIRE_TYPE_MISMATCH;
    case ErrorCode::corrupt: return COLWIRE_CORRUPT;
    case ErrorCode::truncated: return COLWIRE_TRUNCATED;
    case ErrorCode::unsupported: return COLWIRE_UNSUPPORTED;
    case ErrorCode::limit_exceeded: return COLWIRE_LIMIT_EXCEEDED;
    case ErrorCode::server: return COLWIRE_SERVER;
    case ErrorCode::timeout: return COLWIRE_TIMEOUT;
    case ErrorCode::cancelled: return COLWIRE_CANCELLED;
    case ErrorCode::io: break;
  }
  return COLWIRE_IO;
}

colwire_status report(colwire_status status, std::string_view message, colwire_error* error) {
  if (error == nullptr) return status;
  std::size_t size = std::min(message.size(), sizeof error->message - 1);
  while (size != 0 && size < message.size() && (message[size] & 0xc0) == 0x80) --size;  // Not inside a character.
  error->message[message.copy(error->message, size)] = '\0';
  return status;
}

template <typename Call>
colwire_status guarded(colwire_error* error, Call&& call) try {
  call();
  return COLWIRE_OK;
} catch (const Error& thrown) {
  return report(status_for(thrown.code()), thrown.what(), error);
} catch (const std::bad_alloc&) {
  return report(COLWIRE_LIMIT_EXCEEDED, "out of memory", error);
} catch (const std::exception& thrown) {
  return report(COLWIRE_IO, thrown.what(), error);
}

template <typename T>
T* required(T* pointer, std::string_view name) {
  if (pointer == nullptr) fail(ErrorCode::invalid_argument, "{} is NULL", name);
  return pointer;
}

/// The values of each name, in their order.
using Given = std::map<std::string, std::vector<std::string>>;

Given given_in(const char* const* options) {
  Given given;
  for (; options != nullptr && *options != nullptr; options += 2) {
    if (options[1] == nullptr) fail(ErrorCode::invalid_argument, "the option {} has no value", excerpt(options[0]));
    given[options[0]].emplace_back(options[1]);
  }
  return given;
}

formats::OptionValue value_for(const formats::Option* option, const std::vector<std::string>& values) {
  if (option != nullptr && option->kind == OptionKind::list) return values;
  if (option == nullptr || option->kind != OptionKind::pairs) return values.back();
  std::map<std::string, std::string> pairs;
  for (std::string_view pair : values) {
    if (pair.find('=') == pair.npos) fail(ErrorCode::invalid_argument, "expected old=new, found {}", excerpt(pair));
    const std::string key(take_until(pair, '='));
    pairs[key] = pair;
  }
  return pairs;
}

template <typename Options>
void set_all(Options& options, OptionGroup group, const Given& given) {
  for (const auto& [name, values] : given) {
    try {
      formats::set_option(options, name, value_for(formats::find_option(group, name), values));
    } catch (const Error& error) {
      throw error.within({.source = name});
    }
  }
}

struct Reading {
  explicit Reading(const char* const* options) {
    Given given = given_in(options);
    std::erase_if(given, [this](const auto& entry) {
      return entry.first != "threads" && set_mapping_option(mapping, entry.first, entry.second.back());
    });
    set_all(input, OptionGroup::input, given);
    mapping.threads = input.threads;
    mapping.timezone = input.timezone;
  }

  formats::InputOptions input{.timezone = "UTC"};
  ArrowExportOptions mapping;
};

struct Writing {
  explicit Writing(const char* const* options) {
    Given given = given_in(options);
    if (const auto entry = given.extract("structure")) import.structure = Schema::parse(entry.mapped().back());
    if (const auto entry = given.extract("round")) import.round = flag_of(entry.key(), entry.mapped().back());
    if (const auto entry = given.extract("null_as_default")) {
      import.null_as_default = flag_of(entry.key(), entry.mapped().back());
    }
    set_all(output, OptionGroup::output, given);
    import.limits = output.limits;
    import.timezone = output.timezone;
    import.threads = output.threads;
  }

  formats::OutputOptions output{.timezone = "UTC"};
  ArrowImportOptions import;
};

DecodeOptions decode_options(formats::InputOptions input) {
  if (!input.format) input.format = formats::Format{formats::Family::native};
  if (!input.format->is_native()) {
    fail(ErrorCode::invalid_argument, "a decoder reads Native or Buffers, and not {}", input.format->name());
  }
  if (!input.rename.empty()) fail(ErrorCode::invalid_argument, "a decoder cannot rename columns");
  return formats::native_options(std::move(input));
}

}  // namespace
}  // namespace colwire::c

using colwire::c::guarded;
using colwire::c::required;

struct colwire_decoder {
  colwire_decoder(colwire::DecodeOptions options, colwire::ArrowExportOptions mapping)
      : decoder_(std::move(options)), mapping_(std::move(mapping)) {}

  void feed(std::string_view bytes) {
    error_.guard([&] { waiting_.append(bytes); });
    is_drained_ &= bytes.empty();
  }

  void next(ArrowSchema* schema, ArrowArray* batch) {
    error_.guard([&] {
      const std::optional<colwire::Block> block = next_block();
      if (!block) return;
      colwire::arrow::Owned<ArrowArray> values;
      export_arrow(*block, &values, mapping_);
      if (schema != nullptr) export_arrow(block->schema(), schema, mapping_);
      *batch = std::exchange<ArrowArray>(values, {});
    });
  }

  void finish() {
    error_.guard([] {});
    if (!is_drained_) {
      colwire::fail(colwire::ErrorCode::invalid_argument, "batches may be left; call colwire_decoder_next first");
    }
    error_.guard([&] { decoder_.finish(); });
  }

 private:
  std::optional<colwire::Block> next_block() {
    while (!is_drained_) {
      if (std::optional<colwire::Block> block = decoder_.next()) {
        if (!block->schema().empty()) return block;
      } else if (waiting_.empty()) {
        is_drained_ = true;
      } else {
        lent_ = std::exchange(waiting_, {});
        decoder_.feed(lent_);
      }
    }
    return std::nullopt;
  }

  std::string lent_;
  std::string waiting_;
  bool is_drained_ = true;
  colwire::Decoder decoder_;
  colwire::ArrowExportOptions mapping_;
  colwire::FinalError error_;
};

const char* colwire_version() { return COLWIRE_VERSION; }

colwire_status colwire_open(const char* path, const char* const* options, ArrowArrayStream* out, colwire_error* error) {
  return guarded(error, [&] {
    *required(out, "out") = {};
    colwire::c::Reading reading(options);
    colwire::Reader reader = colwire::locations::open({required(path, "path")}, std::move(reading.input));
    reader.schema();  // So that a file of another format is this call's error.
    export_arrow(std::move(reader), out, std::move(reading.mapping));
  });
}

colwire_status colwire_create(const char* path, const char* const* options, ArrowArrayStream* rows, int64_t* count,
                              colwire_error* error) {
  return guarded(error, [&] {
    colwire::arrow::Owned<ArrowArrayStream> stream;
    static_cast<ArrowArrayStream&>(stream) = std::exchange(*required(rows, "rows"), {});
    colwire::c::Writing writing(options);
    colwire::Reader reader = import_arrow(&stream, std::move(writing.import));
    colwire::Writer writer = colwire::locations::create(required(path, "path"), reader.schema(), writing.output);
    std::size_t written = 0;
    while (const std::optional<colwire::Block> block = reader.next()) {
      writer.write(*block);
      written += block->rows();
    }
    writer.finish();
    if (count != nullptr) *count = static_cast<int64_t>(written);
  });
}

colwire_status colwire_decoder_new(const char* const* options, colwire_decoder** out, colwire_error* error) {
  return guarded(error, [&] {
    *required(out, "out") = nullptr;
    const colwire::c::Reading reading(options);
    *out = new colwire_decoder(colwire::c::decode_options(reading.input), reading.mapping);
  });
}

colwire_status colwire_decoder_feed(colwire_decoder* decoder, const void* bytes, size_t size, colwire_error* error) {
  return guarded(error, [&] {
    required(decoder, "decoder")->feed({static_cast<const char*>(size != 0 ? required(bytes, "bytes") : ""), size});
  });
}

colwire_status colwire_decoder_next(colwire_decoder* decoder, ArrowSchema* schema, ArrowArray* batch,
                                    colwire_error* error) {
  return guarded(error, [&] {
    if (schema != nullptr) *schema = {};
    *required(batch, "batch") = {};
    required(decoder, "decoder")->next(schema, batch);
  });
}

colwire_status colwire_decoder_finish(colwire_decoder* decoder, colwire_error* error) {
  return guarded(error, [&] { required(decoder, "decoder")->finish(); });
}

void colwire_decoder_free(colwire_decoder* decoder) { delete decoder; }
