#include "compiler/loops/shuffles.hpp"

namespace netc {
namespace {

// Swapping one bit of the row's number with the same bit of the lane's turns rows a and b into these two.
Vector lower_row(Vector a, Vector b, int bit) {
  return a.builder->shuffle(a, b, [&](int lane) { return lane & bit ? a.builder->lanes() + (lane ^ bit) : lane; });
}
Vector upper_row(Vector a, Vector b, int bit) {
  return a.builder->shuffle(a, b, [&](int lane) { return lane & bit ? a.builder->lanes() + lane : lane ^ bit; });
}

}  // namespace

Vectors transpose(Vectors rows, int count) {
  const int lanes = rows[0].builder->lanes();
  // Few results thin out soonest from the top bit down, and few rows spread latest from the bottom up.
  const bool downwards = count <= rows.size();
  rows.resize(lanes);
  int settled = 0;
  for (int step = 1; step < lanes; step *= 2) {
    const int bit = downwards ? lanes / 2 / step : step;
    settled |= bit;
    for (int low = 0; low < lanes; ++low) {
      const Vector a = rows[low], b = rows[low | bit];
      if (low & bit || !a) continue;
      const auto needed = [&](int row) { return (row & settled) < count; };
      rows[low] = !needed(low) ? Vector{} : b ? lower_row(a, b, bit) : a;
      rows[low | bit] = needed(low | bit) ? upper_row(a, b ? b : a, bit) : Vector{};
    }
  }
  rows.resize(count);
  return rows;
}

Vector fold(Vectors rows, int64_t count, const std::function<Vector(Vector, Vector)>& combine) {
  Builder& builder = *rows[0].builder;
  for (int bit = 1; bit < builder.lanes() && (bit < count || rows.size() > 1); bit *= 2) {
    Vectors next;
    for (size_t k = 0; k < rows.size(); k += 2) {
      const Vector a = rows[k];
      next.push_back(k + 1 < rows.size() ? combine(lower_row(a, rows[k + 1], bit), upper_row(a, rows[k + 1], bit))
                                         : combine(a, builder.shuffle(a, a, [&](int lane) { return lane ^ bit; })));
    }
    rows = std::move(next);
  }
  return rows[0];
}

Vector lanes_from(Vector x, int first) {
  return first == 0 ? x : x.builder->shuffle(x, x, [&](int lane) { return (lane + first) % x.builder->lanes(); });
}

}  // namespace netc
