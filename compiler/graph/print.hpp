// A graph as text, one node to a line. The same graph always gives the same text.
#pragma once

#include "compiler/graph/rewrite.hpp"

namespace netc {

std::string to_string(const Computation& computation);

// What a site stands for, such as "weight 2".
std::string to_string(Site site);

}  // namespace netc
