// Splits the rows or sequences of a data set into those for training and those for validation.
#pragma once

#include <functional>
#include <string>

#include "runtime/data/dataset.hpp"

namespace netc::reading {

using CellReader = std::function<double(int64_t row, int64_t slot)>;

// Fills in `training` and `validation`. Every label stays in training, and the labels of the first class target keep
// their shares. A single sequence becomes two: its start, and all of it. A seed gives the same split on every machine.
void split_rows(const DataRequest& request, const std::string& file, Dataset& data, const CellReader& cell_at);

}  // namespace netc::reading
