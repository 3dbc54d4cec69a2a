// Puts new numbers into the rows of an earlier load, from arrays of the same form. Binding them afresh would take many
// times as long as a small model does.
#pragma once

#include "runtime/data/dataset.hpp"

namespace netc {

class Refill {
 public:
  // None if the load depended on the numbers, such as by labels or by empty cells.
  static std::optional<Refill> of(const Dataset& data, std::span<const Field> fields, std::vector<ArrayView> arrays);

  bool fits(std::span<const ArrayView> arrays) const;
  // Gives false, with the rows spoilt, at any number that only a whole load can deal with.
  bool run(std::span<const ArrayView> arrays, Dataset& data);

 private:
  // One array's cells in a row.
  struct Run {
    int64_t array, slot, count, classes;
    std::vector<double> mean, deviation;
  };

  template <class Real>
  bool fill(const Run& run, const ArrayView& array, Dataset& data);

  std::vector<ArrayView> forms_;  // their pointers are never followed
  std::vector<Run> runs_;
  std::vector<double> decoded_;
};

}  // namespace netc
