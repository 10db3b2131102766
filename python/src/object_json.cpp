#include "object_json.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "base/fail.hpp"
#include "cast/objects.hpp"
#include "columns/cell.hpp"
#include "types/make_type.hpp"

namespace colwire::python {
namespace {

void write_string(std::string_view text, Buffer& out) {
  out.push('"');
  for (const char byte : text) {
    if (static_cast<unsigned char>(byte) < ' ') {
      out.append(fmt::format("\\u{:04x}", static_cast<int>(byte)));
      continue;
    }
    if (byte == '"' || byte == '\\') out.push('\\');
    out.push(byte);
  }
  out.push('"');
}

template <typename Number>
std::string_view write_number(Number number, Buffer& out) {
  constexpr std::size_t longest = 32;
  char* const start = out.room(longest);
  out.commit(std::to_chars(start, start + longest, number).ptr);
  return {start, out.end()};
}

/// The scalars that documents are mostly made of. False for any other object.
bool write_usual_scalar(nb::handle object, Buffer& out) {
  PyObject* const raw = object.ptr();
  if (PyUnicode_CheckExact(raw)) {
    write_string(utf8_of(object), out);
  } else if (std::int64_t number = 0; PyLong_CheckExact(raw) && nb::try_cast(object, number)) {
    write_number(number, out);
  } else if (PyFloat_Check(raw) && std::isfinite(PyFloat_AS_DOUBLE(raw))) {
    // Without a point, a whole float would be read back as an integer.
    if (write_number(PyFloat_AS_DOUBLE(raw), out).find_first_of(".e") == std::string_view::npos) out.append(".0");
  } else if (object.is_none() || PyBool_Check(raw)) {
    out.append(object.is_none() ? "null" : raw == Py_True ? "true" : "false");
  } else {
    return false;
  }
  return true;
}

bool write_scalar(nb::handle object, const Scalars& scalars, Buffer& out) {
  if (write_usual_scalar(object, out)) return true;
  if (PyDict_CheckExact(object.ptr()) || PyList_CheckExact(object.ptr())) return false;
  static const Type json = types::json();
  Builder value(types::dynamic());
  if (!scalars.append(object, json, value)) return false;
  out.append(bytes_at(casting::json_text_of(value.finish()), 0));
  return true;
}

void write_key(nb::handle key, const Scalars& scalars, Buffer& out) {
  if (PyUnicode_CheckExact(key.ptr())) return write_string(utf8_of(key), out);
  Buffer text;
  if (!write_scalar(key, scalars, text)) fail_object(key, types::json());
  text.view().starts_with('"') ? out.append(text.view()) : write_string(text.view(), out);
}

}  // namespace

void write_json(nb::handle object, const Scalars& scalars, std::uint64_t depth_left, Buffer& out) {
  if (write_scalar(object, scalars, out)) return;
  bool first = true;
  const auto separate = [&] {
    if (!std::exchange(first, false)) out.push(',');
  };
  if (scalars.is_mapping(object)) {
    out.push('{');
    for_each_entry(object, [&](nb::handle key, nb::handle value) {
      separate();
      write_key(key, scalars, out);
      out.push(':');
      write_json(value, scalars, deeper(depth_left), out);
    });
    return out.push('}');
  }
  const std::optional<Items> items = Items::of(object);
  if (!items) fail_object(object, types::json());
  out.push('[');
  for (std::size_t i = 0; i < items->size(); ++i) {
    separate();
    write_json((*items)[i], scalars, deeper(depth_left), out);
  }
  out.push(']');
}

}  // namespace colwire::python
