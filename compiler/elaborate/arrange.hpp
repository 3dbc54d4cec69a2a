// The forms that only move elements.
#pragma once

#include "compiler/elaborate/frame.hpp"

namespace netc {

// [a, b, c]
Item stacked(const Frame& frame, Items items, Span where);
Item concatenated(const Frame& frame, Items items, Span where);
Item padded(const Frame& frame, const Item& array, Items widths, Span where);
Item reshaped(const Item& array, Items sizes, Span where);
Item flattened(const Item& array);
Item transposed(const Item& array);

}  // namespace netc
