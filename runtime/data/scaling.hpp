// Shifts and stretches the scaled fields of a data set.
#pragma once

#include <string>

#include "runtime/data/dataset.hpp"

namespace netc::reading {

// By slot; 0 and 1 for one that is not scaled.
struct Scaling {
  std::vector<double> mean, deviation;
};

// The cells of a row in the file's units. They last until the next call.
using RowReader = std::function<const double*(int64_t row)>;

// Figures that the codings lack are learnt from the training rows, and added to them.
Scaling find_scaling(std::span<const Field> fields, const std::string& file, Dataset& data, const RowReader& row_at);

// Turns a matrix of doubles in the file's units into the data set's precision and the model's units, in place.
void scale_and_round(std::span<const Field> fields, const std::string& file, const Scaling& scaling, Dataset& data);

}  // namespace netc::reading
