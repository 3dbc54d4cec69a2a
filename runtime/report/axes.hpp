// Where a curve's points fall in a chart.
#pragma once

#include "runtime/train/curve.hpp"

namespace netc {

class Axis {
 public:
  Axis(double low, double high, bool logarithmic);

  double place(double value) const;  // from 0 to 1
  double value_at(double place) const;
  std::vector<double> ticks() const;  // a few round values

 private:
  double warp(double value) const { return logarithmic_ ? std::log10(value) : value; }

  bool logarithmic_;
  double low_, high_;  // warped
};

using Series = double Curve::Point::*;

Axis epoch_axis(const Curve& curve);
Axis error_axis(const Curve& curve);

struct Spot {
  double x, y;  // from 0 to 1, with y upwards
};

// The series' finite points; of those in each of so many columns, only the highest and the lowest.
std::vector<Spot> trace(const Curve& curve, Series series, int columns);

}  // namespace netc
