#include "object_scalars.hpp"

#include <datetime.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/ascii.hpp"
#include "base/calendar.hpp"
#include "base/fail.hpp"
#include "base/magnitude.hpp"
#include "cast/rules.hpp"
#include "types/kind_table.hpp"
#include "types/make_type.hpp"

namespace colwire::python {
namespace {

using casting::is_in;
namespace sort = casting::sort;

constexpr std::int64_t microseconds_per_second = 1'000'000;
constexpr unsigned most_decimal_digits = 76;

/// The types of times, made once: a Dynamic finds a type that it has seen by its address.
struct TimeTypes {
  Type instant = types::datetime64(6, "UTC");
  Type fine_instant = types::datetime64(9, "UTC");
  Type time_of_day = types::time64(6);
  Type duration = Type::parse("IntervalMicrosecond");
  Type fine_duration = Type::parse("IntervalNanosecond");

  /// The units of numpy that Arrow has too.
  struct Unit {
    std::string_view suffix;
    Type instant;
    Type duration;
  };
  std::array<Unit, 4> units{{{"[s]", types::datetime64(0, "UTC"), Type::parse("IntervalSecond")},
                             {"[ms]", types::datetime64(3, "UTC"), Type::parse("IntervalMillisecond")},
                             {"[us]", instant, duration},
                             {"[ns]", fine_instant, fine_duration}}};
};

const TimeTypes& time_types() {
  static const TimeTypes all;
  return all;
}

nb::object if_loaded(const char* module, const char* name) {
  const nb::handle found = PyDict_GetItemString(PyImport_GetModuleDict(), module);
  return found.is_valid() ? nb::getattr(found, name, nb::handle()) : nb::object();
}

bool is_a(nb::handle object, const nb::object& type) {
  return type.is_valid() && PyObject_TypeCheck(object.ptr(), reinterpret_cast<PyTypeObject*>(type.ptr()));
}

template <typename T>
void put(Builder& dynamic, TypeKind kind, const T& value) {
  dynamic.alternative(types::plain(kind)).append_fixed(value);
}

void put_bytes(Builder& dynamic, TypeKind kind, std::string_view bytes) {
  dynamic.alternative(types::plain(kind)).append_bytes(bytes);
}

std::string_view bytes_in(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

[[noreturn]] void fail_value(nb::handle object, const Type& target) {
  fail(ErrorCode::type_mismatch, "{} does not fit in {}", excerpt(utf8_of(nb::str(object))), excerpt(target.name()));
}

std::int64_t days_of(nb::handle date) {
  return days_from_civil({PyDateTime_GET_YEAR(date.ptr()), static_cast<unsigned>(PyDateTime_GET_MONTH(date.ptr())),
                          static_cast<unsigned>(PyDateTime_GET_DAY(date.ptr()))});
}

std::int64_t microseconds_of_clock(int hour, int minute, int second, int microsecond) {
  return (hour * 3600 + minute * 60 + second) * microseconds_per_second + microsecond;
}

__int128_t microseconds_of_delta(nb::handle delta) {
  const __int128_t seconds =
      PyDateTime_DELTA_GET_DAYS(delta.ptr()) * seconds_per_day + PyDateTime_DELTA_GET_SECONDS(delta.ptr());
  return seconds * microseconds_per_second + PyDateTime_DELTA_GET_MICROSECONDS(delta.ptr());
}

/// pandas adds nanoseconds to Python's times.
void put_time(nb::handle object, __int128_t microseconds, int nanoseconds, const Type& coarse, const Type& fine,
              const Type& target, Builder& dynamic) {
  const __int128_t ticks = nanoseconds == 0 ? microseconds : microseconds * 1000 + nanoseconds;
  const bool would_mix_units = nanoseconds != 0 && is_in(types::unwrapped(target), sort::integer);
  if (static_cast<std::int64_t>(ticks) != ticks || would_mix_units) fail_value(object, target);
  dynamic.alternative(nanoseconds == 0 ? coarse : fine).append_fixed(static_cast<std::int64_t>(ticks));
}

int nanoseconds_in(nb::handle object, const char* attribute) {
  return nb::cast<int>(nb::getattr(object, attribute, nb::int_(0)));
}

void check_pandas_unit(nb::handle time, const Type& target, const ObjectMeaning& meaning) {
  if (meaning.ignores_pandas_unit || !is_in(types::unwrapped(target), sort::integer)) return;
  const nb::object unit = nb::getattr(time, "unit", nb::none());
  if (nb::isinstance<nb::str>(unit) && utf8_of(unit) != "us") fail_value(time, target);
}

/// An Enum column knows a member by its value or else by its name. Any other takes the value.
nb::object meaning_of_member(nb::handle member, const Type& target) {
  nb::object value = member.attr("value");
  const auto is_label = [&](nb::handle text) {
    return nb::isinstance<nb::str>(text) && target.enum_value(utf8_of(text));
  };
  const nb::object name = member.attr("name");
  return !is_label(value) && is_label(name) ? name : value;
}

}  // namespace

std::string_view utf8_of(nb::handle text) {
  if (PyUnicode_Check(text.ptr()) && PyUnicode_IS_COMPACT_ASCII(text.ptr())) {
    return {static_cast<const char*>(PyUnicode_DATA(text.ptr())),
            static_cast<std::size_t>(PyUnicode_GET_LENGTH(text.ptr()))};
  }
  Py_ssize_t size = 0;
  const char* const bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  if (bytes == nullptr) throw nb::python_error();
  return {bytes, static_cast<std::size_t>(size)};
}

void fail_object(nb::handle object, const Type& target) {
  fail(ErrorCode::type_mismatch, "cannot put a {} into {}", nb::inst_name(object).c_str(), excerpt(target.name()));
}

Scalars::Scalars(const ObjectMeaning& meaning)
    : meaning_(meaning),
      string_(types::plain(TypeKind::string)),
      int64_(types::plain(TypeKind::int64)),
      decimal_(if_loaded("decimal", "Decimal")),
      uuid_(if_loaded("uuid", "UUID")),
      ipv4_(if_loaded("ipaddress", "IPv4Address")),
      ipv6_(if_loaded("ipaddress", "IPv6Address")),
      enum_(if_loaded("enum", "Enum")),
      mapping_(nb::module_::import_("collections.abc").attr("Mapping")),
      numpy_scalar_(if_loaded("numpy", "generic")),
      pandas_na_(if_loaded("pandas", "NA")),
      pandas_nat_(if_loaded("pandas", "NaT")) {
  if (PyDateTimeAPI == nullptr) PyDateTime_IMPORT;
  if (PyDateTimeAPI == nullptr) throw nb::python_error();
}

bool Scalars::is_mapping(nb::handle object) const {
  if (PyDict_Check(object.ptr())) return true;
  const bool is_sequence = PyList_Check(object.ptr()) || PyTuple_Check(object.ptr()) || is_numpy_array(object);
  return !is_sequence && nb::isinstance(object, mapping_);  // That is slow.
}

bool Scalars::append(nb::handle object, const Type& target, Builder& dynamic) const {
  PyObject* const raw = object.ptr();
  if (PyUnicode_CheckExact(raw)) {
    dynamic.alternative(string_).append_bytes(utf8_of(object));
  } else if (PyLong_CheckExact(raw)) {
    append_integer(object, target, dynamic);
  } else if (PyFloat_CheckExact(raw)) {
    append_float(PyFloat_AS_DOUBLE(raw), TypeKind::float64, target, dynamic);
  } else if (object.is_none() || object.is(pandas_na_) || object.is(pandas_nat_)) {
    dynamic.append_default();
  } else if (PyBool_Check(raw)) {
    put(dynamic, TypeKind::boolean, raw == Py_True);
  } else if (PyDict_CheckExact(raw) || PyList_CheckExact(raw) || PyTuple_CheckExact(raw)) {
    return false;
  } else if (PyBytes_CheckExact(raw)) {
    put_bytes(dynamic, TypeKind::string, bytes_in(nb::borrow<nb::bytes>(object)));
  } else if (is_a(object, decimal_)) {
    append_decimal(object, target, dynamic);
  } else if (is_numpy_array(object)) {
    if (PyObject_Size(raw) >= 0) return false;
    PyErr_Clear();  // It has no dimensions, and so is one value.
    const nb::object value = object[nb::tuple()];
    return !is_numpy_array(value) && append(value, target, dynamic);
  } else if (PyDateTime_Check(raw)) {
    append_datetime(object, target, dynamic);
  } else if (PyDate_Check(raw)) {
    put(dynamic, TypeKind::date32, static_cast<std::int32_t>(days_of(object)));
  } else {
    return append_rare(object, target, dynamic);
  }
  return true;
}

bool Scalars::append_rare(nb::handle object, const Type& target, Builder& dynamic) const {
  PyObject* const raw = object.ptr();
  if (is_a(object, enum_)) return append(meaning_of_member(object, types::unwrapped(target)), target, dynamic);
  if (is_a(object, uuid_)) {
    const nb::bytes bytes(object.attr("bytes"));
    const auto half = [&](std::size_t at) { return __builtin_bswap64(load<std::uint64_t>(bytes.c_str() + at)); };
    put(dynamic, TypeKind::uuid, Uuid{half(0), half(sizeof(std::uint64_t))});
  } else if (is_a(object, ipv4_) || is_a(object, ipv6_)) {
    // An interface or a scope is more than an address, and only its text has all of it.
    const nb::str text(object);
    if (utf8_of(text).find_first_of("/%") != std::string_view::npos) return append(text, target, dynamic);
    const nb::bytes bytes(object.attr("packed"));
    is_a(object, ipv6_) ? put_bytes(dynamic, TypeKind::ipv6, bytes_in(bytes))
                        : put(dynamic, TypeKind::ipv4, __builtin_bswap32(load<std::uint32_t>(bytes.c_str())));
  } else if (PyDelta_Check(raw)) {
    append_timedelta(object, target, dynamic);
  } else if (PyTime_Check(raw)) {
    if (PyDateTime_TIME_GET_TZINFO(raw) != Py_None) fail_value(object, target);
    dynamic.alternative(time_types().time_of_day)
        .append_fixed(microseconds_of_clock(PyDateTime_TIME_GET_HOUR(raw), PyDateTime_TIME_GET_MINUTE(raw),
                                            PyDateTime_TIME_GET_SECOND(raw), PyDateTime_TIME_GET_MICROSECOND(raw)));
  } else if (PyBytes_Check(raw) || PyByteArray_Check(raw) || PyMemoryView_Check(raw)) {
    put_bytes(dynamic, TypeKind::string, bytes_in(nb::bytes(checked(PyBytes_FromObject(raw)))));
  } else if (PyUnicode_Check(raw)) {
    put_bytes(dynamic, TypeKind::string, utf8_of(object));
  } else if (PyLong_Check(raw)) {
    append_integer(object, target, dynamic);
  } else if (PyFloat_Check(raw)) {
    append_float(PyFloat_AS_DOUBLE(raw), TypeKind::float64, target, dynamic);
  } else if (is_a(object, numpy_scalar_)) {
    append_numpy(object, target, dynamic);
  } else {
    return false;
  }
  return true;
}

void Scalars::append_integer(nb::handle object, const Type& target, Builder& dynamic) const {
  int overflow = 0;
  const std::int64_t narrow = PyLong_AsLongLongAndOverflow(object.ptr(), &overflow);
  if (overflow == 0) return dynamic.alternative(int64_).append_fixed(narrow);
  const nb::object digits = checked(PyNumber_ToBase(object.ptr(), 10));
  const std::optional<Magnitude> number = Magnitude::parse(utf8_of(digits), 0);
  for (const TypeKind kind : {TypeKind::uint64, TypeKind::int128, TypeKind::int256, TypeKind::uint256}) {
    std::array<char, sizeof(UInt256)> bytes{};
    if (number && number->to_bytes(bytes.data(), facts(kind).width, is_signed_integer(kind))) {
      return put_bytes(dynamic, kind, {bytes.data(), facts(kind).width});
    }
  }
  fail_value(object, target);
}

void Scalars::append_float(double value, TypeKind kind, const Type& target, Builder& dynamic) const {
  if (std::isnan(value) && meaning_.nan_is_null && !keeps_nan(target)) return dynamic.append_default();
  kind == TypeKind::float64 ? put(dynamic, kind, value) : put(dynamic, kind, static_cast<float>(value));
}

void Scalars::append_decimal(nb::handle object, const Type& target, Builder& dynamic) const {
  // The base class's text, whatever a subclass would print.
  const nb::object shortest = checked(reinterpret_cast<PyTypeObject*>(decimal_.ptr())->tp_str(object.ptr()));
  const std::string_view text = utf8_of(shortest);
  if (!is_digit(text[text.starts_with('-') ? 1 : 0])) {
    const double infinity = text.starts_with('-') ? -HUGE_VAL : HUGE_VAL;
    return append_float(text.ends_with("Infinity") ? infinity : std::nan(""), TypeKind::float64, target, dynamic);
  }
  // The parser gives the same number, and spares the column a type for each count of digits.
  if (types::unwrapped(target).kind() == TypeKind::decimal) return put_bytes(dynamic, TypeKind::string, text);

  const auto exponent = nb::cast<std::int64_t>(object.attr("as_tuple")().attr("exponent"));
  if (std::abs(exponent) > most_decimal_digits) fail_value(object, target);
  const auto scale = static_cast<unsigned>(std::max<std::int64_t>(-exponent, 0));
  const nb::object plain = object.attr("__format__")("f");
  const std::optional<Magnitude> number = Magnitude::parse(utf8_of(plain), scale);
  Magnitude::DigitBuffer buffer;
  const std::size_t digits = number ? std::max<std::size_t>(number->digits(buffer).size(), scale) : SIZE_MAX;
  if (!number || digits > most_decimal_digits) fail_value(object, target);
  const Type type =
      types::decimal(digits <= most_decimal_digits / 2 ? most_decimal_digits / 2 : most_decimal_digits, scale);
  number->to_bytes(dynamic.alternative(type).extend_fixed(), type.width(), true);
}

void Scalars::append_datetime(nb::handle object, const Type& target, Builder& dynamic) const {
  PyObject* const raw = object.ptr();
  const Type& plain_target = types::unwrapped(target);
  const nb::object offset = PyDateTime_DATE_GET_TZINFO(raw) == Py_None ? nb::none() : object.attr("utcoffset")();
  if (offset.is_none() && meaning_.naive_is_wall_clock && is_in(plain_target, sort::instant)) {
    return put_bytes(dynamic, TypeKind::string, utf8_of(object.attr("isoformat")()));
  }
  // pandas has years that the fields of a datetime cannot hold.
  const bool is_plain = PyDateTime_CheckExact(raw);
  if (!is_plain && nb::cast<int>(object.attr("year")) != PyDateTime_GET_YEAR(raw)) fail_value(object, target);
  if (!is_plain) check_pandas_unit(object, target, meaning_);
  __int128_t microseconds =
      days_of(object) * seconds_per_day * microseconds_per_second +
      microseconds_of_clock(PyDateTime_DATE_GET_HOUR(raw), PyDateTime_DATE_GET_MINUTE(raw),
                            PyDateTime_DATE_GET_SECOND(raw), PyDateTime_DATE_GET_MICROSECOND(raw));
  // The date and the text of a zoned time are those on its own clock.
  if (!offset.is_none() && !is_in(plain_target, sort::day | sort::string))
    microseconds -= microseconds_of_delta(offset);
  put_time(object, microseconds, is_plain ? 0 : nanoseconds_in(object, "nanosecond"), time_types().instant,
           time_types().fine_instant, target, dynamic);
}

void Scalars::append_timedelta(nb::handle object, const Type& target, Builder& dynamic) const {
  if (PyDelta_CheckExact(object.ptr())) {
    return put_time(object, microseconds_of_delta(object), 0, time_types().duration, {}, target, dynamic);
  }
  check_pandas_unit(object, target, meaning_);
  // In some units pandas leaves the fields of a timedelta empty.
  const auto part = [&](const char* name) { return nb::cast<std::int64_t>(object.attr(name)); };
  const __int128_t seconds = __int128_t{part("days")} * seconds_per_day + part("seconds");
  put_time(object, seconds * microseconds_per_second + part("microseconds"), nanoseconds_in(object, "nanoseconds"),
           time_types().duration, time_types().fine_duration, target, dynamic);
}

void Scalars::append_numpy(nb::handle object, const Type& target, Builder& dynamic) const {
  const nb::str code(object.attr("dtype").attr("str"));  // Such as <f4 or <M8[ns].
  const std::string_view dtype = utf8_of(code).substr(1);
  const nb::object item = object.attr("item")();
  if (dtype == "f4" || dtype == "f2") return append_float(nb::cast<double>(item), TypeKind::float32, target, dynamic);
  const bool is_instant = dtype.starts_with('M');
  if ((is_instant || dtype.starts_with('m')) && !item.is_none()) {
    // A time keeps its unit, as it does in pandas and Arrow, which shows in its count and its text.
    const auto& units = time_types().units;
    const auto* unit = std::ranges::find(units, dtype.substr(2), &TimeTypes::Unit::suffix);
    if (unit != units.end()) {
      if (is_instant && meaning_.naive_is_wall_clock && is_in(types::unwrapped(target), sort::instant)) {
        return put_bytes(dynamic, TypeKind::string, utf8_of(nb::str(object)));
      }
      return dynamic.alternative(is_instant ? unit->instant : unit->duration)
          .append_fixed(nb::cast<std::int64_t>(object.attr("astype")("i8").attr("item")()));
    }
    // For a time that Python cannot hold, numpy gives the bare count.
    if (PyLong_Check(item.ptr())) fail_value(object, target);
    // pandas counts minutes and hours in seconds.
    const nb::object seconds = object.attr("astype")(is_instant ? "M8[s]" : "m8[s]");
    if (!PyDate_CheckExact(item.ptr()) && seconds.equal(object)) return append_numpy(seconds, target, dynamic);
  }
  if (is_a(item, numpy_scalar_) || !append(item, target, dynamic)) fail_object(object, target);
}

bool keeps_nan(const Type& target) { return is_float(types::unwrapped(target).kind()) && !target.admits_null(); }

}  // namespace colwire::python
