#include "runtime/report/axes.hpp"

#include <algorithm>

namespace netc {

Axis::Axis(double low, double high, bool logarithmic) : logarithmic_(logarithmic), low_(warp(low)), high_(warp(high)) {
  // A level curve still needs a span, and one whose ticks can be told apart.
  const double least = std::max(1e-4 * std::abs(high_), 1e-300);
  if (high_ - low_ < least) high_ = low_ + (high_ == 0 ? 1 : least);
}

double Axis::place(double value) const { return std::max((warp(value) - low_) / (high_ - low_), 0.0); }

double Axis::value_at(double place) const {
  const double warped = std::lerp(low_, high_, place);
  return logarithmic_ ? std::pow(10, warped) : warped;
}

std::vector<double> Axis::ticks() const {
  constexpr double most = 7;
  const double least = (high_ - low_) / most, decade = std::pow(10, std::floor(std::log10(least)));
  double step = decade * (least <= decade ? 1 : least <= 2 * decade ? 2 : least <= 5 * decade ? 5 : 10);
  std::vector<double> ticks;
  if (!std::isfinite(step)) return ticks;
  const bool subdivides = logarithmic_ && step < 1;
  if (logarithmic_) step = std::max(step, 1.0);
  for (auto k = static_cast<int64_t>(std::floor(low_ / step)); static_cast<double>(k) * step <= high_; ++k) {
    for (const double factor : subdivides ? std::vector{1.0, 2.0, 5.0} : std::vector{1.0}) {
      const double warped = static_cast<double>(k) * step,
                   value = factor * (logarithmic_ ? std::pow(10, warped) : warped);
      if (warp(value) >= low_ && warp(value) <= high_) ticks.push_back(value);
    }
  }
  return ticks;
}

Axis epoch_axis(const Curve& curve) {
  return {0, curve.points().empty() ? 1 : static_cast<double>(curve.points().back().epoch), false};
}

// An error of exactly 0 lies on the floor of a logarithmic axis.
Axis error_axis(const Curve& curve) {
  double low = INFINITY, least_positive = INFINITY, high = -INFINITY;
  for (const Curve::Point& point : curve.points()) {
    for (const double error : {point.error, point.validation_error}) {
      if (!std::isfinite(error)) continue;
      low = std::min(low, error);
      high = std::max(high, error);
      if (error > 0) least_positive = std::min(least_positive, error);
    }
  }
  if (low > high) return {0, 1, false};
  const bool logarithmic = low >= 0 && high > 10 * least_positive;
  return {logarithmic ? least_positive : low, high, logarithmic};
}

std::vector<Spot> trace(const Curve& curve, Series series, int columns) {
  const Axis across = epoch_axis(curve), up = error_axis(curve);
  std::vector<Spot> spots, column;
  const auto end_column = [&] {
    if (column.empty()) return;
    const auto [lowest, highest] = std::ranges::minmax_element(column, {}, &Spot::y);
    spots.push_back(*std::min(lowest, highest));
    if (lowest != highest) spots.push_back(*std::max(lowest, highest));
    column.clear();
  };
  for (const Curve::Point& point : curve.points()) {
    if (!std::isfinite(point.*series)) continue;
    const Spot spot = {across.place(static_cast<double>(point.epoch)), up.place(point.*series)};
    if (!column.empty() && std::floor(spot.x * columns) != std::floor(column[0].x * columns)) end_column();
    column.push_back(spot);
  }
  end_column();
  return spots;
}

}  // namespace netc
