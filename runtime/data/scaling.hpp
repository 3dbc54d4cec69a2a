// Brings the `scaled` fields of a data set into standard units.
#pragma once

#include <span>
#include <string>

#include "runtime/data/dataset.hpp"

namespace netc::reading {

// Takes a matrix of doubles in the file's units, and rewrites it in place in the model's units and precision.
// Figures that the codings lack are learnt from the training rows.
void scale_and_round(std::span<const Field> fields, const std::string& file, Dataset& data);

}  // namespace netc::reading
