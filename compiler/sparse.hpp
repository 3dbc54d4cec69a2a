// A batch touches few rows of a large table, so that table's gradient is best left in the patterns' own pieces.
#pragma once

#include "compiler/pipeline.hpp"

namespace netc {

// Each element of a pattern's result is a slope by one element of the weights.
struct SparsePiece {
  size_t slopes, picks;            // two results of one shape
  std::vector<int64_t> positions;  // by element: where its weight lies in Region::Parameters, for a pick of 0
  int64_t pick_stride;
};

struct Sparsity {
  std::vector<SparsePiece> pieces;
  std::vector<ParameterLayout> dense_runs;  // each with one run of the other weights as its own
};

// For a job of Goal::Gradient, with batches of so many patterns. The sparse weights get no total.
Sparsity make_sparse(Job& job, const ParameterLayout& parameters, int64_t patterns);

}  // namespace netc
