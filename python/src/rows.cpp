#include "rows.hpp"

#include <atomic>
#include <deque>
#include <mutex>
#include <thread>
#include <utility>

#include "arrow/node.hpp"
#include "columns/cell.hpp"
#include "columns/spread.hpp"
#include "io/kept_blocks.hpp"
#include "print/json_text.hpp"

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
            .get_next =
                [](ArrowArrayStream* stream, ArrowArray* array) {
                  const WithoutGil unlocked;
                  return of(stream).inner.get_next(&of(stream).inner, array);
                },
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

nb::tuple ZonedBlock::arrow_array(ArrowExportOptions options) const {
  options.timezone = timezone;
  const auto fill_array = [&](ArrowArray* out) {
    const WithoutGil unlocked;
    try {
      export_arrow(block, out, options);
    } catch (const Error& error) {
      throw error.within({.block = number});
    }
  };
  return nb::make_tuple(
      capsule_of<ArrowSchema>("arrow_schema", [&](ArrowSchema* out) { export_arrow(block.schema(), out, options); }),
      capsule_of<ArrowArray>("arrow_array", fill_array));
}

nb::list ZonedBlock::texts(std::size_t most_rows) const {
  const Block shown = block.slice(0, std::min(most_rows, block.rows()));
  nb::list rows;
  for (std::size_t row = 0; row < shown.rows(); ++row) rows.append(nb::list());
  for (const Column& column : shown.columns()) {
    const Column printed =
        print::text_column(column, {.style = print::Style::raw, .timezone = TimeZone::load_or_local(timezone)});
    const Buffer nulls = nulls_of(column);
    for (std::size_t row = 0; row < shown.rows(); ++row) {
      nb::borrow<nb::list>(rows[row]).append(nulls.data()[row] != 0 ? nb::none()
                                                                    : nb::object(text(bytes_at(printed, row))));
    }
  }
  return rows;
}

/// `reading` is only ever taken without the GIL, since a reader may call into Python.
struct Rows::State {
  /// The right to use the reader. A `close` that finds it taken leaves its work to the end of this.
  class Turn {
   public:
    explicit Turn(State& state) : state_(state), outer_(current) {
      state.refuse_reentry();
      state.reading.lock();
      state.reading_thread = std::this_thread::get_id();
      current = &state;
    }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() {
      current = outer_;
      state_.reading_thread = std::thread::id();
      state_.reading.unlock();
      if (state_.stop.stop_requested()) state_.close();
    }

    static inline thread_local State* current = nullptr;

   private:
    WithoutGil unlocked_;
    State& state_;
    State* outer_;
  };

  State(Reader rows, std::string zone) : reader(std::move(rows)), schema(reader->schema()), timezone(std::move(zone)) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    const WithoutGil unlocked;
    on_client_close.reset();
    close();
  }

  void close() {
    const WithoutGil unlocked;
    stop.request_stop();
    if (reading_thread == std::this_thread::get_id()) return;
    // These go last: with a callback, they may take the last reference to this.
    std::optional<Reader> last_reader;
    std::shared_ptr<Recording> last_recording;
    const std::unique_lock lock(reading, std::try_to_lock);
    if (!lock) return;
    last_reader.swap(reader);
    last_recording.swap(recording);
    peeked.clear();
  }

  /// A callback that came back to its own result would wait for `reading` for ever.
  void refuse_reentry() const {
    if (reading_thread != std::this_thread::get_id()) return;
    throw Error(ErrorCode::invalid_argument,
                "a result cannot be read or closed from its own callback; raise an exception there to cancel it");
  }

  void check_not_closed() const {
    if (stop.stop_requested()) throw Error(ErrorCode::cancelled, "the result was closed while it was read");
  }

  void claim() {
    const Turn turn(*this);
    if (std::exchange(claimed, true) || !reader) {
      throw Error(ErrorCode::invalid_argument,
                  "the result has been read or closed; keep the table from to_arrow() to use its rows twice");
    }
    if (recording) std::exchange(recording, nullptr)->stop();
  }

  /// @pre The caller has claimed the rows.
  std::optional<Block> read() {
    const Turn turn(*this);
    signals.check();
    check_not_closed();
    if (!peeked.empty()) {
      Block block = std::move(peeked.front());
      peeked.pop_front();
      return block;
    }
    std::optional<Block> block = reader->next();
    if (!block) {
      check_not_closed();  // Whoever closed it may have ended its input too.
      const std::scoped_lock ending(outcome);
      totals = reader->totals();
    }
    return block;
  }

  std::mutex reading;
  std::atomic<std::thread::id> reading_thread;
  std::optional<Reader> reader;
  std::deque<Block> peeked;
  bool claimed = false;
  std::uint64_t blocks = 0;              // That `next_block` has given.
  std::shared_ptr<Recording> recording;  // Of text, until its rows are claimed.
  formats::InputOptions text_options;
  SignalWatch signals;

  const Schema schema;
  const std::string timezone;
  std::weak_ptr<const nb::object> owner;
  nb::handle owned;

  std::stop_source stop;
  std::optional<std::stop_callback<std::function<void()>>> on_client_close;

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
    if (!has_rows_) state_->claim();
    has_rows_ = true;
    return state_->read();
  }

 private:
  std::shared_ptr<State> state_;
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
  const State::Turn turn(*state_);
  if (!state_->recording) return std::nullopt;
  state_->claimed = true;
  state_->reader.reset();
  state_->peeked.clear();
  state_->recording->rewind();
  return UnreadText{Recording::source_of(std::move(state_->recording)), std::move(state_->text_options)};
}

void Rows::tie_to(std::stop_source own, const std::stop_token& of_client) const {
  state_->stop = std::move(own);
  state_->on_client_close.emplace(of_client, [state = state_.get()] { state->close(); });
}

Rows Rows::owning(const Held& object) const {
  state_->owner = object;
  if (object) state_->owned = *object;
  return *this;
}

int Rows::traverse(visitproc visit, void* arg) const {
  // A stream that is still out there, where the collector cannot see it, needs the object too.
  if (state_.use_count() != 1) return 0;
  // Not `lock`, which could make this the last owner. While the GIL is held, no owner can free the object.
  return state_->owner.expired() ? 0 : visit(state_->owned.ptr(), arg);
}

void Rows::claim() const {
  if (!schema().empty()) state_->claim();
}

std::optional<ZonedBlock> Rows::next_block() const {
  std::optional<Block> block = schema().empty() ? std::nullopt : state_->read();
  return block ? std::optional(ZonedBlock{*std::move(block), state_->timezone, ++state_->blocks}) : std::nullopt;
}

std::optional<std::vector<ZonedBlock>> Rows::peek(std::size_t rows) const {
  const State::Turn turn(*state_);
  if (state_->claimed || !state_->reader) return std::nullopt;
  std::vector<ZonedBlock> blocks;
  for (std::size_t seen = 0; seen < rows; seen += blocks.back().block.rows()) {
    if (blocks.size() == state_->peeked.size()) {
      std::optional<Block> block = state_->reader->next();
      if (!block) break;
      state_->peeked.push_back(*std::move(block));
    }
    blocks.push_back({state_->peeked[blocks.size()], state_->timezone});
  }
  return blocks;
}

void Rows::check_while_waiting() {
  check_signals();
  if (State::Turn::current != nullptr) State::Turn::current->check_not_closed();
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
