#include "compiler/derive/rows.hpp"

#include "compiler/graph/arrays.hpp"

namespace netc {
namespace {

int64_t elements_in(std::span<const Value> arrays) {
  int64_t count = 0;
  for (const Value array : arrays) count += size_of(array.shape());
  return count;
}

// `first` plus the row-major position in an array whose axes come after `leading` others.
Affine position(const Shape& shape, size_t leading, int64_t first) {
  Affine place = {first, row_major_strides(shape)};
  place.strides.insert(place.strides.begin(), leading, 0);
  return place;
}

// Seeds the elements of `at` in one direction each, from the direction `first` on.
Seed unit_seed(Value at, int64_t first, int64_t directions) {
  Graph& graph = *at.graph;
  const Shape shape = join({directions}, at.shape());
  const Value own = graph.view(graph.iota(directions), shape, {position(at.shape(), 1, first)});
  return {at, equal(index_along(graph, shape, 0), own)};
}

// All residuals go forward together, so that they share the tangents of the state.
Piece forward_columns(Value all, std::span<const Value> weights) {
  const int64_t columns = elements_in(weights);
  std::vector<Seed> seeds;
  for (int64_t first = 0; const Value weight : weights) {
    seeds.push_back(unit_seed(weight, first, columns));
    first += size_of(weight.shape());
  }
  return {push_forward(all, seeds, Reach::Links, {columns}), {Affine::along(1, 2), Affine::along(0, 2)}};
}

void add_reverse_rows(Value residual, int64_t first_row, std::span<const Value> weights, std::vector<Piece>& pieces) {
  const Seed seed = unit_seed(residual, 0, size_of(residual.shape()));
  int64_t column = 0;
  for (const Value slopes : pull_back(seed, weights, Reach::Links, Over::Pattern)) {
    const Shape shape(slopes.shape().begin() + 1, slopes.shape().end());
    Affine row = Affine::along(0, slopes.rank());
    row.offset = first_row;
    pieces.push_back({slopes, {row, position(shape, 1, column)}});
    column += size_of(shape);
  }
}

}  // namespace

Value jacobian_rows(std::span<const Value> residuals, std::span<const Value> weights, bool through_time) {
  Graph& graph = *weights[0].graph;
  const int64_t rows = elements_in(residuals), columns = elements_in(weights);
  if (rows == 0) return graph.constant(0, {1, columns + 1});
  // Reverse mode through time would add up the rows of all steps.
  const bool forward = through_time || columns <= rows;

  std::vector<Piece> joined, pieces;
  for (int64_t first = 0; const Value residual : residuals) {
    joined.push_back({residual, {position(residual.shape(), 0, first)}});
    if (!forward) add_reverse_rows(residual, first, weights, pieces);
    first += size_of(residual.shape());
  }
  const Value all = graph.sum({rows}, std::move(joined));
  if (forward) pieces.push_back(forward_columns(all, weights));
  pieces.push_back({all, {Affine::along(0, 1), Affine::fixed(columns, 1)}});
  return graph.sum({rows, columns + 1}, std::move(pieces));
}

}  // namespace netc
