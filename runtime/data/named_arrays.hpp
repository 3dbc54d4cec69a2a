// Reads arrays that are bound by name: those of a .npz file, or of a host program.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "runtime/data/array_source.hpp"
#include "runtime/data/collector.hpp"

namespace netc::reading {

struct NamedArrays {
  Columns columns;  // with `file`, `count` and `names`
  std::vector<Shape> shapes;
  std::function<std::unique_ptr<ArraySource>(int64_t column, size_t leading)> open;
};

void read_named_arrays(const DataRequest& request, NamedArrays arrays, Delivery delivery);

}  // namespace netc::reading
