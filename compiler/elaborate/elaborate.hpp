// From source text to a network: resolves names, checks shapes, inlines calls and adds the error nodes.
#pragma once

#include "compiler/elaborate/network.hpp"
#include "compiler/elaborate/sources.hpp"

namespace netc {

// An import that `sources` lacks is fetched through `read`, if there is one, and recorded in `sources`.
// Throws an Error that holds every independent fault found.
Network elaborate(Sources& sources, const ImportReader& read = {});

}  // namespace netc
