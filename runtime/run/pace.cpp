#include "runtime/run/pace.hpp"

#include <algorithm>

namespace netc {

void Pace::end_stay() {
  const Time left = balance();
  if (left < Time()) {
    rest_ = std::min<Time>(penalty_ * (stake - left), longest);
    penalty_ = std::min(growth * penalty_, growth * growth * growth);
    stay_ = proven;
  } else {
    rest_ = glance;
    if (spent_ > 2 * proven) penalty_ = growth;
    stay_ = std::min<Time>(growth * spent_, longest);
  }
  credit_ = std::clamp<Time>(left, stake, most_credit);
  alone_ = true;
  spent_ = {};
  rounds_ = 0;
}

void Pace::end_rest() {
  // Threads that gain next to nothing are better left to other programs.
  usual_ = (spent_ - spent_ / 16) / rounds_;
  alone_ = false;
  spent_ = {};
  rounds_ = 0;
}

}  // namespace netc
