// Gives the elements of an array as doubles, whatever their type and order.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "runtime/data/array_view.hpp"
#include "runtime/data/text_pool.hpp"

namespace netc::reading {

// The first `leading` axes of an array count its patterns: one axis, or the two of [sequences, steps].
Shape pattern_axes(const Shape& shape, size_t leading);
Shape pattern_shape(const Shape& shape, size_t leading);

// Converts `count` elements that lie `stride` bytes apart into doubles that lie `step` apart.
using Decoder = void (*)(const char* bytes, int64_t stride, int64_t count, double* out, int64_t step);

// Null if there is no such type of number.
Decoder find_decoder(ElementKind kind, size_t size);

class ArraySource {
 public:
  virtual ~ArraySource() = default;

  // The next whole patterns, row-major.
  virtual void read(std::span<double> elements) = 0;
  virtual void expect_end() {}

  // For an array of texts, whose elements are read as their numbers in this pool.
  virtual const TextPool* texts() const { return nullptr; }
};

// The view must be of a known type, and outlive this.
class ViewSource : public ArraySource {
 public:
  ViewSource(const ArrayView& view, size_t leading);

  void read(std::span<double> elements) override;
  const TextPool* texts() const override { return texts_ ? &*texts_ : nullptr; }

 private:
  void decode(int64_t offset, int64_t stride, int64_t count, double* out, int64_t step);

  const ArrayView& view_;
  size_t leading_;
  Decoder decoder_;
  std::optional<TextPool> texts_;
  std::vector<int64_t> cell_offsets_;  // within a pattern, in bytes; empty if the whole array is row-major without gaps
  int64_t position_ = 0;               // the elements read so far
};

}  // namespace netc::reading
