#include "tuples.hpp"

#include <colwire/value.hpp>

#include <datetime.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "base/calendar.hpp"
#include "base/fail.hpp"
#include "base/magnitude.hpp"
#include "base/split.hpp"
#include "base/time_zone.hpp"
#include "cast/times.hpp"
#include "columns/cell.hpp"
#include "columns/spread.hpp"
#include "types/kind_table.hpp"

namespace colwire::python {
namespace {

using Objects = std::vector<nb::object>;

nb::object made(PyObject* object) {
  if (object == nullptr) throw nb::python_error();
  return nb::steal(object);
}

template <typename Make>
Objects each_row(const Column& column, Make make) {
  Objects objects;
  objects.reserve(column.size());
  for (std::size_t row = 0, rows = column.size(); row < rows; ++row) objects.push_back(make(row));
  return objects;
}

/// `make` is given each value of a fixed-width column as a `T`.
template <typename T, typename Make>
Objects each_value(const Column& column, Make make) {
  return each_row(column, [&, values = column.values<T>()](std::size_t row) { return make(values[row]); });
}

/// The same for whichever integer of up to 64 bits the type stores.
template <typename Make>
Objects each_count(const Column& column, Make make) {
  switch (column.type().stored_as()) {
    case TypeKind::uint8: return each_value<std::uint8_t>(column, make);
    case TypeKind::uint16: return each_value<std::uint16_t>(column, make);
    case TypeKind::uint32: return each_value<std::uint32_t>(column, make);
    case TypeKind::int8: return each_value<std::int8_t>(column, make);
    case TypeKind::int16: return each_value<std::int16_t>(column, make);
    case TypeKind::int32: return each_value<std::int32_t>(column, make);
    default: return each_value<std::int64_t>(column, make);
  }
}

nb::object integer_of(std::string_view bytes, bool is_signed, bool is_little_endian = true) {
  const auto* const digits = reinterpret_cast<const unsigned char*>(bytes.data());
  return made(_PyLong_FromByteArray(digits, bytes.size(), is_little_endian, is_signed));
}

nb::object str_of(std::string_view bytes) {
  PyObject* const string = PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), nullptr);
  if (string != nullptr || PyErr_ExceptionMatches(PyExc_UnicodeDecodeError) == 0) return made(string);
  PyErr_Clear();
  throw Error(ErrorCode::type_mismatch, "expected UTF-8 text, found " + excerpt(bytes))
      .with({"to get the bytes", "binary_strings"});
}

nb::object bytes_object(std::string_view bytes) {
  return made(PyBytes_FromStringAndSize(bytes.data(), std::ssize(bytes)));
}

void put(nb::handle dict, nb::handle key, nb::handle value) {
  if (PyDict_SetItem(dict.ptr(), key.ptr(), value.ptr()) != 0) throw nb::python_error();
}

/// Makes UUIDs and addresses as pickle does, by filling their slots. Their constructors take ten times as long.
class Slotted {
 public:
  Slotted(const char* module, const char* name, const char* number_slot)
      : type_(nb::module_::import_(module).attr(name)), number_slot_(made(PyUnicode_InternFromString(number_slot))) {}

  Slotted& with(const char* slot, nb::object value) {
    other_slot_ = made(PyUnicode_InternFromString(slot));
    other_value_ = std::move(value);
    return *this;
  }

  nb::object operator()(nb::handle number) const {
    nb::object object = made(PyType_GenericAlloc(reinterpret_cast<PyTypeObject*>(type_.ptr()), 0));
    if (PyObject_GenericSetAttr(object.ptr(), number_slot_.ptr(), number.ptr()) != 0 ||
        (other_slot_.is_valid() && PyObject_GenericSetAttr(object.ptr(), other_slot_.ptr(), other_value_.ptr()) != 0)) {
      throw nb::python_error();
    }
    return object;
  }

 private:
  nb::object type_;
  nb::object number_slot_;
  nb::object other_slot_;
  nb::object other_value_;
};

CivilDay day_for_python(std::int64_t days) {
  const CivilDay date = civil_from_days(days);
  if (date.year < 1 || date.year > 9999) fail(ErrorCode::type_mismatch, "Python has no date in the year {}", date.year);
  return date;
}

nb::object tzinfo_of(const std::string& name) {
  if (name == "UTC") return nb::borrow(PyDateTime_TimeZone_UTC);
  if (name.empty()) return nb::none();  // This machine's, which has no name.
  if (!name.starts_with("Fixed/")) return nb::module_::import_("zoneinfo").attr("ZoneInfo")(name.c_str());
  const nb::object offset = made(PyDelta_FromDSU(0, TimeZone::load(name).offset_at(0), 0));
  return made(PyTimeZone_FromOffset(offset.ptr()));
}

/// A JSON value's dict, from its dotted paths in any order.
class Document {
 public:
  /// The keys that lead to a path.
  static Objects keys_of(std::string_view path) {
    Objects keys;
    for (std::size_t dot = path.find('.'); dot != path.npos; dot = path.find('.'))
      keys.push_back(str_of(take_until(path, '.')));
    keys.push_back(str_of(path));
    return keys;
  }

  /// Where `a` has a value and so has `a.b`, the second stays a dotted key. @pre Shorter paths come first.
  void add(std::span<const nb::object> keys, nb::handle value) {
    nb::handle level = root_;
    for (; keys.size() > 1; keys = keys.subspan(1)) {
      nb::handle inner = PyDict_GetItem(level.ptr(), keys[0].ptr());
      if (!inner.is_valid()) {
        const nb::dict added;
        put(level, keys[0], added);
        inner = added;
      } else if (!PyDict_Check(inner.ptr()) || std::ranges::count(values_, inner.ptr()) != 0) {
        break;
      }
      level = inner;
    }
    nb::object key = keys[0];
    for (const nb::object& part : keys.subspan(1)) key = key + nb::str(".") + part;
    put(level, key, value);
    if (PyDict_Check(value.ptr())) values_.push_back(value.ptr());
  }

  nb::object finish() && { return std::move(root_); }

 private:
  nb::dict root_;
  std::vector<PyObject*> values_;  // The dicts that are a path's value, and no level of paths.
};

class Converter {
 public:
  /// For the keys of a dict, which must be hashable, every container is a tuple.
  explicit Converter(const TupleOptions& options, bool for_keys = false) : options_(options), for_keys_(for_keys) {}

  Objects objects(const Column& column) const {
    switch (column.type().layout()) {
      case Layout::fixed: return scalars(column);
      case Layout::string: return strings(column);
      case Layout::nullable: return nullables(column);
      case Layout::array: return column.type().kind() == TypeKind::map && !for_keys_ ? maps(column) : lists(column);
      case Layout::tuple: return structs(column);
      case Layout::dictionary: return picks(column);
      case Layout::variant: return variants(column);
      case Layout::object: break;
    }
    return documents(column);
  }

  std::vector<Objects> objects(std::span<const Column> columns) const {
    std::vector<Objects> all;
    for (const Column& column : columns) all.push_back(objects(column));
    return all;
  }

  /// It takes the row's objects out of the columns.
  static nb::object tuple_at(std::span<Objects> columns, std::size_t row) {
    nb::object tuple = made(PyTuple_New(std::ssize(columns)));
    for (std::size_t i = 0; i < columns.size(); ++i) PyTuple_SET_ITEM(tuple.ptr(), i, columns[i][row].release().ptr());
    return tuple;
  }

 private:
  Objects scalars(const Column& column) const {
    const auto number = [](std::int64_t value) { return made(PyLong_FromLongLong(value)); };
    const auto fraction = [](double value) { return made(PyFloat_FromDouble(value)); };
    const auto each_bytes = [&](auto make) {
      return each_row(column, [&, cells = cells_of(column)](std::size_t row) { return make(cells[row]); });
    };
    const Type& type = column.type();
    switch (type.kind()) {
      case TypeKind::nothing: return Objects(column.size(), nb::none());
      case TypeKind::boolean: return each_count(column, [](std::int64_t value) { return nb::bool_(value != 0); });
      case TypeKind::bfloat16:
        return each_value<BFloat16>(column, [&](BFloat16 value) { return fraction(value.to_float()); });
      case TypeKind::float32: return each_value<float>(column, fraction);
      case TypeKind::float64: return each_value<double>(column, fraction);
      case TypeKind::decimal:
        return each_bytes([&, decimal = nb::object(nb::module_::import_("decimal").attr("Decimal"))](auto bytes) {
          return decimal(str_of(fmt::format("{}e-{}", Magnitude::from_bytes(bytes, true).to_string(), type.scale())));
        });
      case TypeKind::date:
      case TypeKind::date32:
        return each_count(column, [](std::int64_t days) {
          const CivilDay date = day_for_python(days);
          return made(PyDate_FromDate(date.year, date.month, date.day));
        });
      case TypeKind::datetime:
      case TypeKind::datetime64: return instants(column);
      case TypeKind::time:
      case TypeKind::time64:
      case TypeKind::interval:
        return casting::nanoseconds_per_tick(type) ? durations(column) : each_count(column, number);
      case TypeKind::uuid: {
        Slotted uuid("uuid", "UUID", "int");
        uuid.with("is_safe", nb::module_::import_("uuid").attr("SafeUUID").attr("unknown"));
        return each_value<Uuid>(column, [&](const Uuid& value) {
          const std::array limbs{value.low, value.high};
          return uuid(integer_of({reinterpret_cast<const char*>(limbs.data()), sizeof limbs}, false));
        });
      }
      case TypeKind::ipv4: {
        const Slotted address("ipaddress", "IPv4Address", "_ip");
        return each_count(column, [&](std::int64_t value) { return address(number(value)); });
      }
      case TypeKind::ipv6: {
        Slotted address("ipaddress", "IPv6Address", "_ip");
        address.with("_scope_id", nb::none());
        return each_bytes([&](auto bytes) { return address(integer_of(bytes, false, /*is_little_endian=*/false)); });
      }
      case TypeKind::enum8:
      case TypeKind::enum16: return labels(column);
      case TypeKind::fixed_string: return each_bytes(bytes_object);
      case TypeKind::string:
      case TypeKind::aggregate_function:
      case COLWIRE_COMPOSITE_KINDS: std::abort();  // `objects` has these.
      case COLWIRE_INTEGER_KINDS: break;
    }
    if (type.kind() == TypeKind::uint64) {
      return each_value<std::uint64_t>(column, [](auto value) { return made(PyLong_FromUnsignedLongLong(value)); });
    }
    if (type.width() <= 8) return each_count(column, number);
    return each_bytes(
        [is_signed = is_signed_integer(type.kind())](auto bytes) { return integer_of(bytes, is_signed); });
  }

  Objects strings(const Column& column) const {
    const auto make = options_.binary_strings || column.type().kind() != TypeKind::string ? bytes_object : str_of;
    return each_row(column, [make, cells = cells_of(column)](std::size_t row) { return make(cells[row]); });
  }

  Objects labels(const Column& column) const {
    const std::span<const EnumItem> items = column.type().enum_items();
    Objects known(items.size());
    return each_count(column, [&](std::int64_t code) {
      const auto item = std::ranges::lower_bound(items, code, {}, &EnumItem::value);
      if (item == items.end() || item->value != code) {
        fail(ErrorCode::corrupt, "{} is not an item of {}", code, excerpt(column.type().name()));
      }
      nb::object& label = known[item - items.begin()];
      if (!label.is_valid()) label = options_.binary_strings ? bytes_object(item->label) : str_of(item->label);
      return label;
    });
  }

  struct DayAndTime {
    std::int64_t days;
    int seconds;
    int microseconds;
  };

  DayAndTime split_ticks(std::int64_t ticks, std::int64_t nanoseconds_each) const {
    std::int64_t microseconds = 0;
    std::int64_t seconds = 0;
    constexpr std::int64_t billion = 1'000'000'000;
    if (nanoseconds_each < billion) {
      const std::int64_t per_second = billion / nanoseconds_each;
      const std::int64_t nanoseconds = (ticks % per_second + per_second) % per_second * nanoseconds_each;
      if (nanoseconds % 1000 != 0 && !options_.round) {
        throw Error(ErrorCode::type_mismatch, "a time has digits past the microseconds that Python holds")
            .with({"to cut them", "round"});
      }
      seconds = floor_divide(ticks, per_second);
      microseconds = nanoseconds / 1000;
    } else if (__builtin_mul_overflow(ticks, nanoseconds_each / billion, &seconds)) {
      seconds = INT64_MAX;  // As far out of Python's range.
    }
    return {floor_divide(seconds, seconds_per_day),
            static_cast<int>((seconds % seconds_per_day + seconds_per_day) % seconds_per_day),
            static_cast<int>(microseconds)};
  }

  /// The zone's own rules give the clock time, so the instant is right even if Python has other rules than we do.
  Objects instants(const Column& column) const {
    const Type& type = column.type();
    const nb::object zone = tzinfo_of(type.timezone().empty() ? options_.timezone : type.timezone());
    const nb::handle first_zone = zone.is_none() ? nb::handle(PyDateTime_TimeZone_UTC) : nb::handle(zone);
    nb::object from_utc;
    if (zone.is_none()) {
      from_utc = nb::handle(PyDateTimeAPI->DateTimeType).attr("astimezone");
    } else if (!zone.is(PyDateTime_TimeZone_UTC)) {
      from_utc = zone.attr("fromutc");
    }
    return each_count(column, [&, tick = *casting::nanoseconds_per_tick(type)](std::int64_t ticks) {
      const DayAndTime time = split_ticks(ticks, tick);
      const CivilDay date = day_for_python(time.days);
      nb::object utc = made(PyDateTimeAPI->DateTime_FromDateAndTime(
          date.year, date.month, date.day, time.seconds / 3600, time.seconds / 60 % 60, time.seconds % 60,
          time.microseconds, first_zone.ptr(), PyDateTimeAPI->DateTimeType));
      return from_utc.is_valid() ? from_utc(utc) : utc;
    });
  }

  Objects durations(const Column& column) const {
    return each_count(column, [&, tick = *casting::nanoseconds_per_tick(column.type())](std::int64_t ticks) {
      const DayAndTime time = split_ticks(ticks, tick);
      if (std::abs(time.days) > 999'999'999) {
        fail(ErrorCode::type_mismatch, "no timedelta holds {} of {}", ticks, column.type().name());
      }
      return made(PyDelta_FromDSU(time.days, time.seconds, time.microseconds));
    });
  }

  /// What lies under a NULL can be anything, so it is not looked at.
  Objects nullables(const Column& column) const {
    const std::span<const std::uint8_t> nulls = column.null_map();
    Objects present = objects(without_gaps(column.child(0), nulls));
    auto next = present.begin();
    return each_row(column, [&](std::size_t row) { return nulls[row] != 0 ? nb::none() : std::move(*next++); });
  }

  Objects picks(const Column& column) const {
    const bool nullable = column.type().admits_null();
    Objects entries = objects(nullable ? column.child(0).child(0) : column.child(0));
    if (nullable && !entries.empty()) entries[0] = nb::none();
    return column.indexes().visit(
        [&](auto keys) { return each_row(column, [&](std::size_t row) { return entries[keys[row]]; }); });
  }

  Objects lists(const Column& column) const {
    Objects items = objects(column.child(0));
    return each_row(column, [&, offsets = column.offsets()](std::size_t row) {
      const auto size = static_cast<Py_ssize_t>(offsets[row + 1] - offsets[row]);
      nb::object list = made(PyList_New(size));
      for (Py_ssize_t i = 0; i < size; ++i) PyList_SET_ITEM(list.ptr(), i, items[offsets[row] + i].release().ptr());
      return for_keys_ ? made(PyList_AsTuple(list.ptr())) : list;
    });
  }

  Objects maps(const Column& column) const {
    const Column& entries = column.child(0);
    const Objects keys = Converter(options_, /*for_keys=*/true).objects(entries.child(0));
    const Objects values = objects(entries.child(1));
    return each_row(column, [&, offsets = column.offsets()](std::size_t row) {
      nb::object dict = nb::dict();
      for (std::size_t i = offsets[row]; i < offsets[row + 1]; ++i) {
        put(dict, keys[i], values[i]);
        if (static_cast<std::size_t>(PyDict_GET_SIZE(dict.ptr())) > i - offsets[row]) continue;
        fail(ErrorCode::type_mismatch, "a Map repeats the key {}, which a dict cannot; to_arrow() keeps both",
             excerpt(to_string(entries.child(0).at(i))));
      }
      return dict;
    });
  }

  Objects structs(const Column& column) const {
    std::vector<Objects> elements = objects(column.children());
    if (for_keys_ || column.type().child_names().empty()) {
      return each_row(column, [&](std::size_t row) { return tuple_at(elements, row); });
    }
    Objects names;
    for (const std::string& name : column.type().child_names()) names.push_back(text(name));
    return each_row(column, [&](std::size_t row) {
      nb::object dict = nb::dict();
      for (std::size_t i = 0; i < names.size(); ++i) put(dict, names[i], elements[i][row]);
      return dict;
    });
  }

  Objects variants(const Column& column) const {
    const std::vector<Objects> alternatives = objects(column.children());
    return each_row(column, [&, choices = column.indexes(), positions = column.positions()](std::size_t row) {
      return choices[row] < alternatives.size() ? alternatives[choices[row]][positions[row]] : nb::none();
    });
  }

  Objects documents(const Column& column) const {
    struct Member {
      std::string_view path;
      const Objects* keys;
      nb::handle value;
    };
    const std::span<const std::string> paths = column.paths();
    const std::size_t typed = column.type().children().size();
    const std::vector<Objects> values = objects(column.children().first(paths.size()));
    std::vector<Objects> keys;
    for (const std::string& path : paths) keys.push_back(Document::keys_of(path));
    const Column& shared = column.children().back();
    const Cells shared_paths = cells_of(shared.child(0).child(0));
    const Objects shared_values = objects(shared.child(0).child(1));

    std::vector<Member> members;
    return each_row(column, [&, offsets = shared.offsets()](std::size_t row) {
      members.clear();
      for (std::size_t i = 0; i < paths.size(); ++i) {
        if (i < typed || !values[i][row].is_none()) members.push_back({paths[i], &keys[i], values[i][row]});
      }
      for (std::size_t i = offsets[row]; i < offsets[row + 1]; ++i) {
        if (!shared_values[i].is_none()) members.push_back({shared_paths[i], nullptr, shared_values[i]});
      }
      std::ranges::sort(members, {}, &Member::path);
      Document document;
      for (const Member& member : members) {
        if (member.keys != nullptr) {
          document.add(*member.keys, member.value);
        } else {
          document.add(Document::keys_of(member.path), member.value);
        }
      }
      return std::move(document).finish();
    });
  }

  const TupleOptions& options_;
  bool for_keys_;
};

/// Each few hundred containers start a collection, which can free none of those that are being made.
class CollectorPause {
 public:
  CollectorPause() = default;
  CollectorPause(const CollectorPause&) = delete;
  CollectorPause& operator=(const CollectorPause&) = delete;
  ~CollectorPause() {
    if (was_on_) PyGC_Enable();
  }

 private:
  bool was_on_ = PyGC_Disable() != 0;
};

}  // namespace

nb::list tuples_of(const Block& block, const TupleOptions& options) {
  if (PyDateTimeAPI == nullptr) PyDateTime_IMPORT;
  if (PyDateTimeAPI == nullptr) throw nb::python_error();
  const CollectorPause pause;
  std::vector<Objects> columns;
  for (const Column& column : block.columns()) {
    try {
      columns.push_back(Converter(options).objects(column));
    } catch (const Error& error) {
      throw error.within({.column = block.schema()[columns.size()].name});
    }
  }
  nb::list rows;
  for (std::size_t row = 0; row < block.rows(); ++row) rows.append(Converter::tuple_at(columns, row));
  return rows;
}

}  // namespace colwire::python
