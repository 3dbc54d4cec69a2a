#include "runtime/data/npy.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

#include "grammar/error.hpp"

namespace netc {
namespace {

struct Half {
  uint16_t bits;

  explicit operator double() const {
    // In a float's place, the bits mean the same but for the exponent's bias.
    const uint32_t magnitude = bits & 0x7fff;
    const double value = magnitude < 0x7c00    ? 0x1p112 * std::bit_cast<float>(magnitude << 13)
                         : magnitude == 0x7c00 ? INFINITY
                                               : NAN;
    return bits & 0x8000 ? -value : value;
  }
};

struct ElementType {
  char kind;
  size_t size;
  void (*decode)(const char* bytes, std::span<double> elements);
};

template <class T>
constexpr ElementType element_type(char kind) {
  return {kind, sizeof(T), [](const char* bytes, std::span<double> elements) {
            for (size_t i = 0; i < elements.size(); ++i) {
              T element;
              std::memcpy(&element, bytes + i * sizeof(T), sizeof(T));
              elements[i] = static_cast<double>(element);
            }
          }};
}

constexpr std::array element_types = {
    element_type<float>('f'),       element_type<double>('f'),   element_type<Half>('f'),
    element_type<long double>('f'), element_type<int8_t>('i'),   element_type<int16_t>('i'),
    element_type<int32_t>('i'),     element_type<int64_t>('i'),  element_type<uint8_t>('u'),
    element_type<uint16_t>('u'),    element_type<uint32_t>('u'), element_type<uint64_t>('u'),
    element_type<uint8_t>('b')};

// What follows a key in the header, which is a Python dictionary.
std::string_view value_of(std::string_view header, std::string_view key) {
  const size_t start = header.find_first_not_of("'\": ", std::min(header.find(key), header.size()) + key.size());
  return start == header.npos ? "" : header.substr(start);
}

// A tuple such as (4, 2) or (4,), whose product does not overflow.
std::optional<Shape> parse_shape(std::string_view text) {
  if (!text.starts_with('(')) return std::nullopt;
  Shape shape;
  double product = 1;
  for (text.remove_prefix(1); !text.starts_with(')');) {
    int64_t size = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), size);
    product *= std::max<int64_t>(size, 1);
    if (error != std::errc() || size < 0 || product > 0x1p56) return std::nullopt;
    shape.push_back(size);
    text.remove_prefix(std::min(text.find_first_not_of(", L", end - text.data()), text.size()));
  }
  return shape;
}

}  // namespace

NpyArray::NpyArray(ByteSource source, std::string name) : source_(std::move(source)), name_(std::move(name)) {
  read_bytes(npy_magic.size() + 2);
  if (!std::string_view(bytes_.data(), bytes_.size()).starts_with(npy_magic)) fail("{} is not a NumPy array", name_);
  read_bytes(bytes_[npy_magic.size()] == 1 ? 2 : 4);
  size_t length = 0;
  for (size_t i = bytes_.size(); i-- > 0;) length = length << 8 | static_cast<unsigned char>(bytes_[i]);
  if (length > 1 << 20) fail("{} has a damaged header", name_);
  read_bytes(length);

  const std::string_view header(bytes_.data(), length);
  const std::string_view type = value_of(header, "descr"), order = value_of(header, "fortran_order");
  const std::optional<Shape> shape = parse_shape(value_of(header, "shape"));
  column_major_ = order.starts_with("True");
  if (type.empty() || !shape || !(column_major_ || order.starts_with("False"))) fail("{} has a damaged header", name_);
  type_ = type.starts_with('[') ? "record" : type.substr(0, type.find_first_of("'\""));
  shape_ = *shape;
}

void NpyArray::read_bytes(size_t count) {
  bytes_.resize(count);
  if (source_(bytes_) != count) fail("{} is cut short", name_);
}

void NpyArray::read(std::span<double> elements) {
  // The type is checked only here, since an array that is never read may hold anything.
  const auto* type = std::ranges::find_if(element_types, [&](const ElementType& each) {
    return type_.size() >= 3 && type_[1] == each.kind && type_.substr(2) == std::to_string(each.size);
  });
  if (type == element_types.end()) {
    fail("{} has the type {}, but only reals, integers and booleans can be read", name_, quote(type_));
  }
  read_bytes(elements.size() * type->size);
  if (type_[0] == (std::endian::native == std::endian::little ? '>' : '<')) {
    for (auto at = bytes_.begin(); at != bytes_.end(); at += type->size) std::reverse(at, at + type->size);
  }
  type->decode(bytes_.data(), elements);
}

void NpyArray::expect_end() {
  std::array<char, 1> extra{};
  if (source_(extra) > 0) fail("{} has more data than its shape, {}, accounts for", name_, to_string(shape_));
}

}  // namespace netc
