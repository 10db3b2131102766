#include "rows.hpp"

#include <atomic>
#include <mutex>
#include <thread>
#include <utility>

#include "arrow/node.hpp"
#include "one_block.hpp"

namespace colwire::python {
namespace {

/// A capsule that releases the struct which `fill` makes, unless a consumer has moved it out.
template <typename Struct, typename Fill>
nb::capsule capsule_of(const char* name, Fill&& fill) {
  auto owned = std::make_unique<arrow::Owned<Struct>>();
  fill(owned.get());
  return {static_cast<Struct*>(owned.release()), name,
          [](void* self) noexcept { delete static_cast<arrow::Owned<Struct>*>(static_cast<Struct*>(self)); }};
}

/// Only an error's message gets through an Arrow stream. This one passes on another's, with the advice as keywords.
struct SpellingStream {
  static void export_to(ArrowArrayStream* out, Reader reader, ArrowExportOptions options) {
    auto self = std::make_unique<SpellingStream>();
    options.on_error = [message = &self->message,
                        on_error = std::move(options.on_error)](const std::exception_ptr& thrown) {
      try {
        std::rethrow_exception(thrown);
      } catch (const Error& error) {
        *message = error.spelled(as_keyword).what();
      } catch (const std::exception& other) {
        *message = other.what();
      }
      on_error(thrown);
    };
    export_arrow(std::move(reader), &self->inner, std::move(options));
    *out = {.get_schema = [](ArrowArrayStream* stream,
                             ArrowSchema* schema) { return of(stream).inner.get_schema(&of(stream).inner, schema); },
            .get_next = [](ArrowArrayStream* stream,
                           ArrowArray* array) { return of(stream).inner.get_next(&of(stream).inner, array); },
            .get_last_error = [](ArrowArrayStream* stream) { return of(stream).message.c_str(); },
            .release =
                [](ArrowArrayStream* stream) {
                  delete &of(stream);
                  stream->release = nullptr;
                },
            .private_data = self.release()};
  }

  static SpellingStream& of(ArrowArrayStream* stream) { return *static_cast<SpellingStream*>(stream->private_data); }

  std::string message;
  arrow::Owned<ArrowArrayStream> inner;
};

}  // namespace

/// `reading` is only ever taken without the GIL, since a reader may call into Python.
struct Rows::State {
  State(Reader rows, std::string zone) : reader(std::move(rows)), schema(reader->schema()), timezone(std::move(zone)) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() { close(); }

  void close() {
    const WithoutGil unlocked;
    const std::scoped_lock lock(reading);
    reader.reset();
    recording.reset();
  }

  /// A callback that came back to its own result would wait for `reading` for ever.
  void refuse_reentry() const {
    if (reading_thread != std::this_thread::get_id()) return;
    throw Error(ErrorCode::invalid_argument,
                "a result cannot be read or closed from its own callback; raise an exception there to cancel it");
  }

  /// @pre `reading` is held.
  std::optional<Block> read() {
    reading_thread = std::this_thread::get_id();
    const auto leave = [](State* self) { self->reading_thread = std::thread::id(); };
    const std::unique_ptr<State, decltype(leave)> inside(this, leave);
    return reader->next();
  }

  std::mutex reading;
  std::atomic<std::thread::id> reading_thread;
  std::optional<Reader> reader;
  bool claimed = false;
  std::shared_ptr<Recording> recording;  // Of text, until its rows are claimed.
  formats::InputOptions text_options;

  const Schema schema;
  const std::string timezone;

  std::mutex outcome;
  std::optional<Block> totals;
  std::exception_ptr error;
};

class Rows::Lease final : public BlockSource {
 public:
  explicit Lease(std::shared_ptr<State> state) : state_(std::move(state)) {}
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease() override {
    if (has_rows_) state_->close();
  }

  std::optional<Block> next() override {
    if (!std::exchange(gave_schema_, true)) return Block::empty(state_->schema);
    if (state_->schema.empty()) return std::nullopt;
    const WithoutGil unlocked;
    signals_.check();
    state_->refuse_reentry();
    const std::scoped_lock lock(state_->reading);
    if (!has_rows_) has_rows_ = !std::exchange(state_->claimed, true);
    if (!has_rows_ || !state_->reader) {
      throw Error(ErrorCode::invalid_argument,
                  "the result has been read or closed; keep the table from to_arrow() to use its rows twice");
    }
    if (state_->recording) std::exchange(state_->recording, nullptr)->stop();
    std::optional<Block> block = state_->read();
    if (!block) {
      const std::scoped_lock ending(state_->outcome);
      state_->totals = state_->reader->totals();
    }
    return block;
  }

 private:
  std::shared_ptr<State> state_;
  SignalWatch signals_;
  bool gave_schema_ = false;
  bool has_rows_ = false;
};

Rows::Rows(Reader reader, std::string zone) : state_(std::make_shared<State>(std::move(reader), std::move(zone))) {}

Rows::Rows(Reader reader, std::string zone, std::shared_ptr<Recording> recording, formats::InputOptions options)
    : Rows(std::move(reader), std::move(zone)) {
  state_->recording = std::move(recording);
  state_->text_options = std::move(options);
}

std::optional<UnreadText> Rows::claim_text() const {
  const WithoutGil unlocked;
  state_->refuse_reentry();
  const std::scoped_lock lock(state_->reading);
  if (!state_->recording) return std::nullopt;
  state_->claimed = true;
  state_->reader.reset();
  state_->recording->rewind();
  return UnreadText{Recording::source_of(std::move(state_->recording)), std::move(state_->text_options)};
}

const Schema& Rows::schema() const { return state_->schema; }

nb::capsule Rows::arrow_schema(ArrowExportOptions options) const {
  options.timezone = state_->timezone;
  return capsule_of<ArrowSchema>("arrow_schema", [&](ArrowSchema* out) { export_arrow(schema(), out, options); });
}

nb::capsule Rows::arrow_stream(ArrowExportOptions options, bool keep_error) const {
  options.timezone = state_->timezone;
  options.on_error = [state = state_, keep_error](const std::exception_ptr& error) {
    if (keep_error) {
      const std::scoped_lock lock(state->outcome);
      state->error = error;
      return;
    }
    try {
      std::rethrow_exception(error);
    } catch (const Raised& raised) {
      // Another library makes an error of its own from ours, which must not swallow a Ctrl-C.
      if (raised.is_interrupt()) PyErr_SetInterrupt();
    } catch (const std::exception&) {  // Its message is all that can be passed on.
    }
  };
  return capsule_of<ArrowArrayStream>("arrow_array_stream", [&](ArrowArrayStream* out) {
    SpellingStream::export_to(out, Reader(std::make_unique<Lease>(state_)), std::move(options));
  });
}

void Rows::raise_error() const {
  const std::scoped_lock lock(state_->outcome);
  if (state_->error) std::rethrow_exception(std::exchange(state_->error, nullptr));
}

std::optional<Rows> Rows::totals() const {
  const std::scoped_lock lock(state_->outcome);
  if (!state_->totals) return std::nullopt;
  return Rows(reader_of(*state_->totals), state_->timezone);
}

void Rows::close() const {
  state_->refuse_reentry();
  state_->close();
}

}  // namespace colwire::python
