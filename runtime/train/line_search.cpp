#include "runtime/train/line_search.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace netc {
namespace {

bool is_finite(LinePoint point) { return std::isfinite(point.value) && std::isfinite(point.slope); }

// Where the cubic through two points has its minimum, as a part of the way from the first to the second.
double cubic_minimum(LinePoint a, LinePoint b, double otherwise) {
  const double width = b.step - a.step, first = a.slope * width, last = b.slope * width;
  const double bend = first + last - 3 * (b.value - a.value), root = std::sqrt(bend * bend - first * last);
  const double part = 1 - (last + root - bend) / (last - first + 2 * root);
  return std::isfinite(part) && part > 0 ? part : otherwise;
}

}  // namespace

LinePoint search_line(LinePoint start, double first_step, const std::function<LinePoint(double step)>& at,
                      const std::function<void()>& keep) {
  constexpr double enough_fall = 1e-4, enough_flat = 0.9, margin = 0.1, most_growth = 10;
  constexpr int most_trials = 40;
  LinePoint low = start;
  std::optional<LinePoint> high;  // once known, a good step lies between the two
  double step = first_step;
  for (int trials = 0; trials < most_trials; ++trials) {
    const LinePoint trial = at(step), before = low;
    if (!is_finite(trial) || trial.value > start.value + enough_fall * step * start.slope || trial.value >= low.value) {
      high = trial;
    } else {
      keep();
      low = trial;
      if (std::abs(trial.slope) <= -enough_flat * start.slope) break;
      if (trial.slope * (trial.step - before.step) > 0) high = before;
    }
    if (!high) {
      step = std::lerp(before.step, low.step, std::clamp(cubic_minimum(before, low, most_growth), 2.0, most_growth));
      continue;
    }
    if (low.value + std::abs(low.slope * (high->step - low.step)) == low.value) break;  // no fall could be seen
    const double part = is_finite(*high) ? cubic_minimum(low, *high, margin) : margin;
    step = std::lerp(low.step, high->step, std::clamp(part, margin, 1 - margin));
  }
  return low;
}

}  // namespace netc
