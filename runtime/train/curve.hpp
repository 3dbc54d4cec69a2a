// The error by epoch, in memory that has a bound.
#pragma once

#include <cmath>
#include <cstdint>

#include "runtime/run/archive.hpp"

namespace netc {

// A long run keeps its first and last epochs, and evenly spaced ones between them.
class Curve {
 public:
  static constexpr size_t most_points = 1 << 18;

  struct Point {
    int64_t epoch;                   // from 1, over all blocks
    double error, validation_error;  // per pattern; the second is NaN if there is none
  };

  const std::vector<Point>& points() const { return points_; }

  void add(Point point) {
    if (!points_.empty() && is_between(points_.back())) points_.pop_back();
    if (points_.size() == most_points) {
      spacing_ *= 2;
      std::erase_if(points_, [&](const Point& old) { return is_between(old); });
    }
    points_.push_back(point);
  }

  void transfer(Archive& archive) { archive(spacing_, points_); }

 private:
  bool is_between(const Point& point) const { return ((point.epoch - 1) & (spacing_ - 1)) != 0; }

  int64_t spacing_ = 1;  // a power of two
  std::vector<Point> points_;
};

}  // namespace netc
