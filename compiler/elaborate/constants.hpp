// The numbers that must be known at compile time. `what` names the number in a message: "a size".
#pragma once

#include "compiler/elaborate/frame.hpp"

namespace netc {

// The same constant as one node of the graph: a Constant or a Table.
Item folded(const Item& item, std::string_view what);

double number_of(const Item& item, std::string_view what);
int64_t whole_of(const Item& item, std::string_view what);
// A whole number from `least` up to the most elements that an array may have.
int64_t count_of(const Item& item, std::string_view what, int64_t least = 1);

// The item as an affine function of the first `depth` indices of the frame, if it is one.
std::optional<Affine> affine_of(const Item& item, size_t depth);

}  // namespace netc
