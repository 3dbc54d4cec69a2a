#include "runtime/data/array_source.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "runtime/data/memory.hpp"

namespace netc::reading {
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

struct Boolean {
  uint8_t byte;

  explicit operator double() const { return byte != 0; }
};

template <class T>
T load(const char* bytes) {
  T element;
  std::memcpy(&element, bytes, sizeof(T));
  return element;
}

template <class T>
void decode_as(const char* bytes, int64_t stride, int64_t count, double* out, int64_t step) {
  if (stride == sizeof(T) && step == 1) {  // apart, so that it is vectorised
    for (int64_t i = 0; i < count; ++i) out[i] = static_cast<double>(load<T>(bytes + i * sizeof(T)));
  } else {
    for (int64_t i = 0; i < count; ++i) out[i * step] = static_cast<double>(load<T>(bytes + i * stride));
  }
}

struct ElementType {
  ElementKind kind;
  size_t size;
  Decoder decoder;
};

template <class T, ElementKind Kind>
constexpr ElementType type = {Kind, sizeof(T), decode_as<T>};

constexpr std::array element_types = {
    type<float, ElementKind::Real>,        type<double, ElementKind::Real>,       type<Half, ElementKind::Real>,
    type<long double, ElementKind::Real>,  type<int8_t, ElementKind::Signed>,     type<int16_t, ElementKind::Signed>,
    type<int32_t, ElementKind::Signed>,    type<int64_t, ElementKind::Signed>,    type<uint8_t, ElementKind::Unsigned>,
    type<uint16_t, ElementKind::Unsigned>, type<uint32_t, ElementKind::Unsigned>, type<uint64_t, ElementKind::Unsigned>,
    type<Boolean, ElementKind::Boolean>};

}  // namespace

bool has_no_gaps(const ArrayView& view) {
  int64_t packed = view.element_size;
  for (size_t axis = view.strides.size(); axis-- > 0; packed *= view.shape[axis]) {
    if (view.shape[axis] > 1 && view.strides[axis] != packed) return false;
  }
  return true;
}

Shape pattern_axes(const Shape& shape, size_t leading) {
  return {shape.begin(), shape.begin() + std::min(leading, shape.size())};
}

Shape pattern_shape(const Shape& shape, size_t leading) {
  return {shape.begin() + std::min(leading, shape.size()), shape.end()};
}

Decoder find_decoder(ElementKind kind, size_t size) {
  for (const ElementType& each : element_types) {
    if (each.kind == kind && each.size == size) return each.decoder;
  }
  return nullptr;
}

ViewSource::ViewSource(const ArrayView& view, size_t leading)
    : view_(view),
      leading_(std::min(leading, view.shape.size())),
      cells_(size_of(pattern_shape(view.shape, leading))),
      decoder_(find_decoder(view.kind, view.element_size)) {
  if (view.kind == ElementKind::Label) texts_.emplace();
  if (has_no_gaps(view)) return;
  require_memory(8.0 * cells_, "one pattern of the array");
  cell_offsets_ = {0};
  for (size_t axis = view.shape.size(); axis-- > leading_;) {
    const size_t inner = cell_offsets_.size();
    for (size_t i = inner; i < inner * view.shape[axis]; ++i)
      cell_offsets_.push_back(cell_offsets_[i - inner] + view.strides[axis]);
  }
}

std::shared_ptr<const Resident> ViewSource::resident() {
  return texts_ ? nullptr : std::make_shared<const Resident>(view_, leading_, nullptr);
}

int64_t ViewSource::strided_offset(int64_t pattern, int64_t cell) const {
  const int64_t steps = view_.shape[leading_ - 1];
  return pattern / steps * view_.strides[0] + pattern % steps * view_.strides[leading_ - 1] + cell_offsets_[cell];
}

void ViewSource::read_cells(int64_t pattern, int64_t first, std::span<double> cells) const {
  const char* start = address_of(pattern, first);
  if (is_packed()) return decoder_(start, view_.element_size, std::ssize(cells), cells.data(), 1);
  for (size_t k = 0; k < cells.size(); ++k)
    decoder_(start + cell_offsets_[first + k] - cell_offsets_[first], 0, 1, &cells[k], 1);
}

void ViewSource::decode(const char* bytes, int64_t stride, int64_t count, double* out, int64_t step) {
  if (!texts_) return decoder_(bytes, stride, count, out, step);
  for (int64_t i = 0; i < count; ++i) {
    const auto text = load<std::string_view>(bytes + i * stride);
    out[i * step] = text.empty() ? NAN : static_cast<double>(texts_->number_of(text));
  }
}

void ViewSource::read(std::span<double> elements) {
  const int64_t first = std::exchange(position_, position_ + std::ssize(elements));
  if (is_packed()) return decode(address_of(0, first), view_.element_size, std::ssize(elements), elements.data(), 1);

  // Along the last leading axis, where a column-major array has its neighbours.
  const int64_t steps = view_.shape[leading_ - 1], stride = view_.strides[leading_ - 1];
  double* out = elements.data();
  for (int64_t pattern = first / cells_, end = position_ / cells_; pattern < end;) {
    const int64_t count = std::min(end - pattern, steps - pattern % steps);
    for (int64_t cell = 0; cell < cells_; ++cell) decode(address_of(pattern, cell), stride, count, out + cell, cells_);
    pattern += count;
    out += count * cells_;
  }
}

}  // namespace netc::reading
