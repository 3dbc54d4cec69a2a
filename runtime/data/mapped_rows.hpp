// The rows of a large data set, left in the arrays that they came in, and converted each time that they are wanted.
#pragma once

#include <unordered_map>

#include "runtime/data/array_source.hpp"
#include "runtime/data/dataset.hpp"
#include "runtime/data/scaling.hpp"

namespace netc::reading {

class MappedRows {
 public:
  using LabelIndices = std::unordered_map<double, double>;

  // Neighbouring cells of an array's patterns, which go to neighbouring slots.
  struct Run {
    std::shared_ptr<const Resident> array;
    int64_t cell, slot, count;
    std::optional<LabelIndices> labels;
    bool scaled = false;
  };

  std::vector<Run> runs;

  // Notes which pattern each row of the data set is.
  void follow(const Dataset& data);
  void set_scaling(Scaling scaling);

  // One row, with labels as their indices but before scaling.
  void read_unscaled(int64_t row, double* cells) const;
  double read_unscaled(int64_t row, int64_t slot) const;
  // As the matrix would have them. Any number of threads may call it.
  void fetch(std::span<const uint32_t> rows, Precision precision, void* cells) const;
  void prefetch(std::span<const uint32_t> rows) const;
  void require_unchanged() const;

 private:
  int64_t pattern_of(int64_t row) const { return patterns_.empty() ? row : patterns_[row]; }
  static void read_run(const Run& run, int64_t pattern, int64_t first, std::span<double> cells);
  template <class Real>
  void fetch_run(const Run& run, std::span<const uint32_t> rows, Real* cells) const;

  std::vector<uint32_t> patterns_;  // by row; empty if they are the same
  Scaling scaling_;
};

}  // namespace netc::reading
