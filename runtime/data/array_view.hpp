// A host program's array, which netc reads in place.
#pragma once

#include <string>
#include <vector>

#include "compiler/shape.hpp"

namespace netc {

// The letters of the numbers are NumPy's.
enum class ElementKind : char {
  Real = 'f',
  Signed = 'i',
  Unsigned = 'u',
  Boolean = 'b',
  Label = 'L',  // a std::string_view of UTF-8; an empty one is no value
};

struct ArrayView {
  std::string name;
  ElementKind kind = ElementKind::Real;
  size_t element_size = sizeof(double);  // in bytes
  const void* data = nullptr;            // the first element, in the machine's byte order; it need not be aligned
  Shape shape;
  std::vector<int64_t> strides;  // in bytes, by axis, of any sign; empty for row-major without gaps
};

}  // namespace netc
