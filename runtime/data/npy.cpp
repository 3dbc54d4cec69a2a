#include "runtime/data/npy.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

#include "grammar/error.hpp"

namespace netc::reading {
namespace {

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

NpyArray::NpyArray(ByteSource source, std::string name, size_t leading)
    : source_(std::move(source)), name_(std::move(name)), leading_(leading) {
  const std::string_view start = read_bytes(npy_magic.size() + 2);
  if (!start.starts_with(npy_magic)) fail("{} is not a NumPy array", name_);
  const std::string_view digits = read_bytes(start[npy_magic.size()] == 1 ? 2 : 4);
  size_t length = 0;
  for (size_t i = digits.size(); i-- > 0;) length = length << 8 | static_cast<unsigned char>(digits[i]);
  if (length > 1 << 20) fail("{} has a damaged header", name_);

  header_bytes_ = start.size() + digits.size() + length;
  const std::string_view header = read_bytes(length);
  const std::string_view type = value_of(header, "descr"), order = value_of(header, "fortran_order");
  const std::optional<Shape> shape = parse_shape(value_of(header, "shape"));
  column_major_ = order.starts_with("True");
  if (type.empty() || !shape || !(column_major_ || order.starts_with("False"))) fail("{} has a damaged header", name_);
  type_ = type.starts_with('[') ? "record" : type.substr(0, type.find_first_of("'\""));
  view_.shape = *shape;
}

std::string_view NpyArray::read_bytes(size_t count) {
  if (count > bytes_.size()) bytes_.resize(count, name_);
  if (source_({bytes_.as<char>(), count}) != count) fail("{} is cut short", name_);
  return {bytes_.as<char>(), count};
}

// The type is checked only here, since an array that is never read may hold anything.
void NpyArray::find_type() {
  if (decoder_) return;
  if (type_.size() >= 3) {
    view_.kind = static_cast<ElementKind>(type_[1]);
    const auto [end, error] = std::from_chars(&type_[2], type_.data() + type_.size(), view_.element_size);
    if (error == std::errc() && *end == '\0') decoder_ = find_decoder(view_.kind, view_.element_size);
  }
  if (!decoder_) fail("{} has the type {}, but only reals, integers and booleans can be read", name_, quote(type_));
  if (!column_major_) return;
  for (int64_t stride = view_.element_size; const int64_t size : shape())
    view_.strides.push_back(std::exchange(stride, stride * size));
}

bool NpyArray::is_swapped() const { return type_[0] == (std::endian::native == std::endian::little ? '>' : '<'); }

void NpyArray::place(std::shared_ptr<const MappedFile> file, std::string_view bytes) {
  if (!bytes.starts_with(npy_magic) || bytes.size() < header_bytes_) return;
  file_ = std::move(file);
  placed_ = bytes.substr(header_bytes_);
}

std::shared_ptr<const Resident> NpyArray::resident() {
  find_type();
  if (!file_ || is_swapped() || placed_.size() != size_of(shape()) * view_.element_size) return nullptr;
  view_.data = placed_.data();
  return std::make_shared<const Resident>(view_, leading_, file_);
}

void NpyArray::read_whole() {
  if (!view_.data) {
    view_.data = read_elements(size_of(shape()));
  } else {
    // The source still goes through them, for its checksum.
    constexpr size_t piece = 1 << 20;
    for (size_t done = 0; done < placed_.size(); done += piece) read_bytes(std::min(piece, placed_.size() - done));
  }
  whole_.emplace(view_, leading_);
}

const char* NpyArray::read_elements(size_t count) {
  const size_t size = view_.element_size;
  read_bytes(count * size);
  const std::span bytes(bytes_.as<char>(), count * size);
  if (is_swapped()) {
    for (auto at = bytes.begin(); at != bytes.end(); at += size) std::reverse(at, at + size);
  }
  return bytes.data();
}

void NpyArray::read(std::span<double> elements) {
  find_type();
  if (column_major_ && !whole_) read_whole();
  if (whole_) return whole_->read(elements);
  decoder_(read_elements(elements.size()), view_.element_size, std::ssize(elements), elements.data(), 1);
}

void NpyArray::expect_end() {
  std::array<char, 1> extra{};
  if (source_(extra) > 0) fail("{} has more data than its shape, {}, accounts for", name_, to_string(shape()));
}

}  // namespace netc::reading
