// Gives the elements of an array as doubles, whatever their type and order.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "runtime/data/array_view.hpp"
#include "runtime/data/mapped_file.hpp"
#include "runtime/data/text_pool.hpp"

namespace netc::reading {

// The first `leading` axes of an array count its patterns: one axis, or the two of [sequences, steps].
Shape pattern_axes(const Shape& shape, size_t leading);
Shape pattern_shape(const Shape& shape, size_t leading);

bool has_no_gaps(const ArrayView& view);

// Null unless the elements are plain, aligned ones of that type.
template <class Real>
const Real* packed_as(const ArrayView& view) {
  const bool plain = view.kind == ElementKind::Real && view.element_size == sizeof(Real) && has_no_gaps(view) &&
                     reinterpret_cast<uintptr_t>(view.data) % alignof(Real) == 0;
  return plain ? static_cast<const Real*>(view.data) : nullptr;
}

// Converts `count` elements that lie `stride` bytes apart into doubles that lie `step` apart.
using Decoder = void (*)(const char* bytes, int64_t stride, int64_t count, double* out, int64_t step);

// Null if there is no such type of number.
Decoder find_decoder(ElementKind kind, size_t size);

struct Resident;

class ArraySource {
 public:
  virtual ~ArraySource() = default;

  // The next whole patterns, row-major.
  virtual void read(std::span<double> elements) = 0;
  virtual void expect_end() {}

  // For an array of texts, whose elements are read as their numbers in this pool.
  virtual const TextPool* texts() const { return nullptr; }
  // Null unless its numbers can be read where they lie, in any order.
  virtual std::shared_ptr<const Resident> resident() { return nullptr; }
};

// The view must be of a known type, and outlive this.
class ViewSource : public ArraySource {
 public:
  ViewSource(const ArrayView& view, size_t leading);

  void read(std::span<double> elements) override;
  const TextPool* texts() const override { return texts_ ? &*texts_ : nullptr; }
  std::shared_ptr<const Resident> resident() override;

  // These are for arrays of numbers.
  void read_cells(int64_t pattern, int64_t first, std::span<double> cells) const;
  const char* address_of(int64_t pattern, int64_t cell) const {
    return static_cast<const char*>(view_.data) +
           (is_packed() ? (pattern * cells_ + cell) * static_cast<int64_t>(view_.element_size)
                        : strided_offset(pattern, cell));
  }
  bool is_packed() const { return cell_offsets_.empty(); }

 private:
  int64_t strided_offset(int64_t pattern, int64_t cell) const;
  void decode(const char* bytes, int64_t stride, int64_t count, double* out, int64_t step);

  const ArrayView& view_;
  size_t leading_;
  int64_t cells_;  // in a pattern
  Decoder decoder_;
  std::optional<TextPool> texts_;
  std::vector<int64_t> cell_offsets_;  // within a pattern, in bytes; empty if the whole array is row-major without gaps
  int64_t position_ = 0;               // the elements read so far
};

// An array of numbers in a host's memory, or in a mapped file.
struct Resident {
  Resident(ArrayView array, size_t leading, std::shared_ptr<const MappedFile> holder)
      : view(std::move(array)), source(view, leading), file(std::move(holder)) {}
  Resident(const Resident&) = delete;

  ArrayView view;
  ViewSource source;
  std::shared_ptr<const MappedFile> file;
};

}  // namespace netc::reading
