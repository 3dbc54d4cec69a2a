// Sorts a file's rows into sequences.
#pragma once

#include <string>
#include <vector>

#include "runtime/data/dataset.hpp"

namespace netc::reading {

// Neighbouring rows of a file that belong to one sequence.
struct Stretch {
  uint32_t id, rows;
};

inline void extend(std::vector<Stretch>& stretches, Stretch more) {
  if (stretches.empty() || stretches.back().id != more.id) stretches.push_back({more.id, 0});
  stretches.back().rows += more.rows;
}

// Brings each sequence's rows together, with `extra_steps` rows of empty cells after them, and fills in `sequences`
// and `file_order`. The matrix holds reals of the precision `held`.
void arrange_sequences(std::span<const Stretch> stretches, int64_t extra_steps, Precision held, const std::string& file,
                       Dataset& data);

}  // namespace netc::reading
