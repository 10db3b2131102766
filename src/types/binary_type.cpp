#include "types/binary_type.hpp"

#include <algorithm>
#include <bit>

#include "types/kind_table.hpp"
#include "types/make_type.hpp"
#include "types/parameter.hpp"

namespace colwire {
namespace {

/// The tags that `KindFacts::binary_tag` does not cover.
enum Tag : std::uint8_t {
  zoned_datetime = 0x12,
  zoned_datetime64 = 0x14,
  decimal64 = 0x1a,
  decimal128 = 0x1b,
  decimal256 = 0x1c,
  named_tuple = 0x20,
  by_name = 0x2c,
  simple_aggregate = 0x2e,
  nested = 0x2f,
  strided_qbit = 0x37,
};

constexpr std::uint8_t tag_of(TypeKind kind) { return facts(kind).binary_tag; }

std::uint8_t tag_of(const TypeNode& node) {
  if (node.alias == Alias::geo || node.alias == Alias::object) return by_name;
  if (node.alias == Alias::nested) return nested;
  if (node.alias == Alias::simple_aggregate) return simple_aggregate;
  if (!node.timezone.empty()) return node.kind == TypeKind::datetime ? zoned_datetime : zoned_datetime64;
  if (node.kind == TypeKind::tuple && !node.child_names.empty()) return named_tuple;
  if (node.kind == TypeKind::decimal) return tag_of(node.kind) + std::countr_zero(node.width / 4);
  return node.stride != node.dimension ? std::uint8_t{strided_qbit} : tag_of(node.kind);
}

void write_elements(std::span<const Type> types, std::span<const std::string> names, Buffer& out) {
  out.append_varuint(types.size());
  for (std::size_t i = 0; i < types.size(); ++i) {
    if (!names.empty()) out.append_string(names[i]);
    write_binary_type(types[i], out);
  }
}

void write_strings(const std::vector<std::string>& strings, Buffer& out) {
  out.append_varuint(strings.size());
  for (const std::string& string : strings) out.append_string(string);
}

void write_json_lists(std::span<const Type> types, std::span<const std::string> paths, const DynamicSettings& settings,
                      Buffer& out) {
  write_elements(types, paths, out);
  write_strings(settings.skipped_paths, out);
  write_strings(settings.skipped_patterns, out);
}

void write_call(const AggregateCall& call, std::span<const Type> arguments, Buffer& out) {
  out.append_string(call.name);
  out.append_varuint(call.parameters.size());
  for (const Parameter& parameter : call.parameters) out.append(parameter.binary);
  write_elements(arguments, {}, out);
}

void write_arguments(const TypeNode& node, Buffer& out) {
  switch (node.kind) {
    case TypeKind::decimal: out.push(static_cast<char>(node.precision)); [[fallthrough]];
    case TypeKind::datetime64:
    case TypeKind::time64: out.push(static_cast<char>(node.scale)); [[fallthrough]];
    case TypeKind::datetime:
      if (!node.timezone.empty()) out.append_string(node.timezone);
      break;
    case TypeKind::interval: return out.push(static_cast<char>(node.interval_unit));
    case TypeKind::fixed_string: return out.append_varuint(node.width);
    case TypeKind::enum8:
    case TypeKind::enum16:
      out.append_varuint(node.enum_items.size());
      for (const EnumItem& item : node.enum_items) {
        out.append_string(item.label);
        out.append(bytes_of(&item.value, 1).substr(0, node.width));
      }
      break;
    case TypeKind::nullable:
    case TypeKind::array:
    case TypeKind::low_cardinality: return write_binary_type(node.children[0], out);
    case TypeKind::map:
      for (const Type& part : node.children[0].children()) write_binary_type(part, out);
      break;
    case TypeKind::tuple:
    case TypeKind::variant: return write_elements(node.children, node.child_names, out);
    case TypeKind::dynamic: return out.push(static_cast<char>(node.dynamic.max_types));
    case TypeKind::json:
      out.push(0);  // The version of this encoding.
      out.append_varuint(node.dynamic.max_paths);
      out.push(static_cast<char>(node.dynamic.max_types));
      if (!node.dynamic.wire_lists.empty()) return out.append(node.dynamic.wire_lists);
      return write_json_lists(node.children, node.child_names, node.dynamic, out);
    case TypeKind::qbit:
      write_binary_type(node.children[0], out);
      out.append_varuint(node.dimension);
      if (node.stride != node.dimension) out.append_varuint(node.stride);
      break;
    case TypeKind::aggregate_function:
      out.append_varuint(node.state_version);
      return write_call(node.call, node.children, out);
    default: break;
  }
}

const Type* plain_type(std::uint8_t tag) {
  const auto* row = std::ranges::find(kind_table, tag, &KindFacts::binary_tag);
  return row != kind_table.end() && row->plain ? &types::plain(row->kind) : nullptr;
}

class BinaryTypeReader {
 public:
  BinaryTypeReader(Input& in, const Limits& limits) : in_(in), limits_(limits), start_(in.offset()) {}

  Task<Type> type() {
    if (++depth_ > limits_.max_depth) fail_limit("the nesting of a type", "max_depth", limits_.max_depth, start_);
    check_size();
    const std::uint8_t tag = co_await byte();
    Type result = co_await after_tag(tag);
    --depth_;
    co_return result;
  }

 private:
  struct Elements {
    std::vector<Type> types;
    std::vector<std::string> names;
  };

  void check_size() const {
    if (in_.offset() - start_ > limits_.max_type_bytes) {
      fail_limit("a type", "max_type_bytes", limits_.max_type_bytes, start_);
    }
  }

  Task<std::uint8_t> byte() { return in_.fixed<std::uint8_t>(); }

  Task<std::string> string() {
    check_size();
    return in_.string(limits_.max_type_bytes, "max_type_bytes");
  }

  Task<Type> after_tag(std::uint8_t tag) {
    if (const Type* plain = plain_type(tag)) co_return *plain;
    switch (tag) {
      case zoned_datetime: co_return types::datetime(co_await string());
      case tag_of(TypeKind::datetime64): co_return types::datetime64(co_await byte());
      case zoned_datetime64: co_return co_await zoned();
      case tag_of(TypeKind::time64): co_return types::time64(co_await byte());
      case tag_of(TypeKind::interval): co_return types::interval(co_await byte());
      case tag_of(TypeKind::fixed_string): co_return types::fixed_string(co_await in_.varuint());
      case tag_of(TypeKind::enum8): co_return co_await enumeration<std::int8_t>(TypeKind::enum8);
      case tag_of(TypeKind::enum16): co_return co_await enumeration<std::int16_t>(TypeKind::enum16);
      case tag_of(TypeKind::decimal):
      case decimal64:
      case decimal128:
      case decimal256: co_return co_await decimal(tag);
      case tag_of(TypeKind::nullable): co_return types::nullable(co_await type());
      case tag_of(TypeKind::array): co_return types::array(co_await type());
      case tag_of(TypeKind::low_cardinality): co_return types::low_cardinality(co_await type());
      case tag_of(TypeKind::map): co_return co_await map();
      case tag_of(TypeKind::tuple):
      case named_tuple:
      case nested:
      case tag_of(TypeKind::variant): co_return co_await composite(tag);
      case tag_of(TypeKind::dynamic): co_return types::dynamic(co_await byte());
      case tag_of(TypeKind::json): co_return co_await json();
      case tag_of(TypeKind::qbit):
      case strided_qbit: co_return co_await qbit(tag == strided_qbit);
      case tag_of(TypeKind::aggregate_function):
      case simple_aggregate: co_return co_await aggregate(tag == simple_aggregate);
      case by_name: co_return named(co_await string());
      default: fail_at(in_.offset() - 1, ErrorCode::corrupt, "expected a binary type, found the tag {:#04x}", tag);
    }
  }

  static Type named(const std::string& name) {
    if (std::optional<Type> geo = types::geo(name)) return *geo;
    for (const bool nullable : {false, true}) {
      if (Type object = types::object(nullable); object.name() == name) return object;
    }
    fail(ErrorCode::unsupported, "unknown type {}", excerpt(name));
  }

  Task<Type> zoned() {
    const std::uint8_t scale = co_await byte();
    co_return types::datetime64(scale, co_await string());
  }

  Task<Type> decimal(std::uint8_t tag) {
    const std::uint8_t precision = co_await byte();
    Type result = types::decimal(precision, co_await byte());
    if (tag_of(result.node()) != tag) {
      fail(ErrorCode::corrupt, "the tag {:#04x} has the wrong width for {}", tag, result.name());
    }
    co_return result;
  }

  template <typename Number>
  Task<Type> enumeration(TypeKind kind) {
    std::vector<EnumItem> items;
    for (std::uint64_t left = co_await in_.varuint(); left > 0; --left) {
      std::string label = co_await string();
      const Number value = co_await in_.fixed<Number>();
      items.push_back({std::move(label), value});
    }
    co_return types::enumeration(kind, std::move(items));
  }

  Task<Type> map() {
    Type key = co_await type();
    Type value = co_await type();
    co_return types::map(std::move(key), std::move(value));
  }

  Task<Elements> elements(bool named) {
    Elements result;
    for (std::uint64_t left = co_await in_.varuint(); left > 0; --left) {
      if (named) result.names.push_back(co_await string());
      result.types.push_back(co_await type());
    }
    co_return result;
  }

  Task<Type> composite(std::uint8_t tag) {
    Elements parts = co_await elements(tag == named_tuple || tag == nested);
    if (tag == tag_of(TypeKind::variant)) co_return types::announced_variant(std::move(parts.types));
    if (tag == nested) co_return types::nested(std::move(parts.types), std::move(parts.names));
    co_return types::tuple(std::move(parts.types), std::move(parts.names));
  }

  Task<std::vector<std::string>> strings() {
    std::vector<std::string> result;
    for (std::uint64_t left = co_await in_.varuint(); left > 0; --left) result.push_back(co_await string());
    co_return result;
  }

  Task<Type> json() {
    const std::uint8_t version = co_await byte();
    if (version != 0) fail(ErrorCode::unsupported, "expected version 0 of JSON's binary type, found {}", version);
    DynamicSettings settings;
    settings.max_paths = co_await in_.varuint();
    settings.max_types = co_await byte();
    Elements typed = co_await elements(/*named=*/true);
    settings.skipped_paths = co_await strings();
    settings.skipped_patterns = co_await strings();
    Buffer lists;
    write_json_lists(typed.types, typed.names, settings, lists);
    settings.wire_lists = lists.view();
    co_return types::json(std::move(settings), std::move(typed.types), std::move(typed.names));
  }

  Task<Type> qbit(bool strided) {
    Type element = co_await type();
    const std::uint64_t dimension = co_await in_.varuint();
    std::uint64_t stride = dimension;
    if (strided) stride = co_await in_.varuint();
    co_return types::qbit(std::move(element), dimension, stride);
  }

  Task<Type> aggregate(bool simple) {
    std::uint64_t version = 0;
    if (!simple) version = co_await in_.varuint();
    AggregateCall call;
    call.name = co_await string();
    for (std::uint64_t left = co_await in_.varuint(); left > 0; --left) {
      check_size();
      call.parameters.push_back(co_await read_parameter(in_, limits_, depth_));
    }
    Elements arguments = co_await elements(/*named=*/false);
    if (!simple) co_return types::aggregate_function(std::move(call), std::move(arguments.types), version);
    if (arguments.types.size() != 1) {
      fail(ErrorCode::corrupt, "expected one type in SimpleAggregateFunction, found {}", arguments.types.size());
    }
    co_return types::simple_aggregate_function(std::move(call), arguments.types[0]);
  }

  Input& in_;
  const Limits& limits_;
  std::uint64_t start_;
  std::uint64_t depth_ = 0;
};

}  // namespace

void write_binary_type(const Type& type, Buffer& out) {
  const TypeNode& node = type.node();
  out.append_fixed(tag_of(node));
  switch (node.alias) {
    case Alias::geo:
    case Alias::object: return out.append_string(node.name);
    case Alias::nested: return write_arguments(type.child(0).node(), out);
    case Alias::simple_aggregate: return write_call(node.simple_call, node.aliased, out);
    case Alias::none: return write_arguments(node, out);
  }
}

Task<Type> read_binary_type(Input& in, const Limits& limits) {
  BinaryTypeReader reader(in, limits);
  co_return co_await reader.type();
}

Type read_binary_type(Cursor& in, const Limits& limits) {
  Input input;
  input.feed(in.rest());
  try {
    Type type = complete(read_binary_type(input, limits), "a binary type");
    in.bytes(input.offset());
    return type;
  } catch (const Error& error) {
    throw rewrapped(error, error.code(), error.reason());  // An offset into `in` would mean nothing to the user.
  }
}

}  // namespace colwire
