#include "rows.hpp"

#include <atomic>
#include <thread>
#include <utility>

#include "arrow/field.hpp"
#include "arrow/node.hpp"

namespace colwire::python {
namespace {

class OneBlock final : public BlockSource {
 public:
  explicit OneBlock(Block block) : block_(std::move(block)) {}
  std::optional<Block> next() override { return std::exchange(block_, std::nullopt); }

 private:
  std::optional<Block> block_;
};

/// A capsule that releases the struct which `fill` makes, unless a consumer has moved it out.
template <typename Struct, typename Fill>
nb::capsule capsule_of(const char* name, Fill&& fill) {
  auto owned = std::make_unique<arrow::Owned<Struct>>();
  fill(owned.get());
  return {static_cast<Struct*>(owned.release()), name,
          [](void* self) noexcept { delete static_cast<arrow::Owned<Struct>*>(static_cast<Struct*>(self)); }};
}

template <typename Struct>
Struct* inside(nb::handle capsule, const char* name) {
  void* pointer = PyCapsule_GetPointer(capsule.ptr(), name);
  if (pointer == nullptr) throw nb::python_error();
  return static_cast<Struct*>(pointer);
}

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
    export_arrow(Reader(std::make_unique<Lease>(state_)), out, std::move(options));
  });
}

void Rows::raise_error() const {
  const std::scoped_lock lock(state_->outcome);
  if (state_->error) std::rethrow_exception(std::exchange(state_->error, nullptr));
}

std::optional<Rows> Rows::totals() const {
  const std::scoped_lock lock(state_->outcome);
  if (!state_->totals) return std::nullopt;
  return Rows(Reader(std::make_unique<OneBlock>(*state_->totals)), state_->timezone);
}

void Rows::close() const {
  state_->refuse_reentry();
  state_->close();
}

ArrowInput::ArrowInput(const nb::object& data) {
  if (nb::hasattr(data, "__arrow_c_stream__")) {
    capsules_ = hold(data.attr("__arrow_c_stream__")());
    stream_ = inside<ArrowArrayStream>(*capsules_, "arrow_array_stream");
  } else if (nb::hasattr(data, "__arrow_c_array__")) {
    capsules_ = hold(data.attr("__arrow_c_array__")());
    schema_ = inside<ArrowSchema>((*capsules_)[0], "arrow_schema");
    array_ = inside<ArrowArray>((*capsules_)[1], "arrow_array");
  } else {
    const std::string found = nb::inst_name(data).c_str();
    throw nb::type_error(("expected a table or dataframe that speaks Arrow, found " + found).c_str());
  }
}

std::vector<std::string> ArrowInput::names() const {
  arrow::Owned<ArrowSchema> asked;
  if (stream_ != nullptr && stream_->get_schema(stream_, &asked) != 0) {
    open({});  // It fails in the same way, and says why.
  }
  const ArrowSchema& schema = stream_ != nullptr ? asked : *schema_;
  std::vector<std::string> names;
  for (const ArrowSchema* field : std::span(schema.children, schema.n_children)) {
    names.emplace_back(arrow::name_of(*field));
  }
  return names;
}

Reader ArrowInput::open(ArrowImportOptions options) const {
  if (stream_ != nullptr) return import_arrow(stream_, std::move(options));
  return Reader(std::make_unique<OneBlock>(import_arrow(*schema_, *array_, options)));
}

}  // namespace colwire::python
