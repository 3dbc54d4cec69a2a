// Finds a step that meets the strong Wolfe conditions (Nocedal and Wright, Numerical Optimization, section 3.5).
#pragma once

#include <functional>

namespace netc {

struct LinePoint {
  double step, value, slope;
};

// `start` is at step 0 and slopes down. A value or slope that is not finite shortens the step. If no trial meets both
// conditions, the result is the lowest that fell enough, or else `start`. It is always the last point for which
// `keep` was called, which happens just after `at` has given it.
LinePoint search_line(LinePoint start, double first_step, const std::function<LinePoint(double step)>& at,
                      const std::function<void()>& keep);

}  // namespace netc
