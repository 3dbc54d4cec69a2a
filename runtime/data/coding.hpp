// What training learns about a field from its data, and a saved model keeps.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace netc {

// How a field's cells are found in a file and turned into the model's units. A part that is empty is not known yet.
struct Coding {
  std::vector<std::string> columns;  // their names; these outrank the declaration's `from`
  std::vector<int64_t> positions;    // their places, from 0, which bind a file that has no header
  int64_t table_width = 0;           // the columns of the table that `positions` count in

  bool numbered = false;            // the labels are the indices themselves, and `labels` is empty
  std::vector<std::string> labels;  // by index; there may be fewer than classes

  std::vector<double> mean, deviation;  // by element

  std::string label(size_t index) const {
    if (index < labels.size()) return labels[index];
    return (labels.empty() ? "" : "unused_") + std::to_string(index);
  }
  bool operator==(const Coding&) const = default;
};

}  // namespace netc
