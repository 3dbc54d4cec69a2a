#include "runtime/run/pace.hpp"

#include <algorithm>

namespace netc {

void Pace::end_stay() {
  const Time left = balance();
  if (left < Time()) {
    resting_ = std::min<Time>(penalty_ * (stake - left), longest) / (2 * *usual_) * 2;
    penalty_ = std::min(growth * penalty_, growth * growth * growth);
    stay_ = proven;
  } else {
    if (spent_ > 2 * proven) penalty_ = growth;
    stay_ = std::min<Time>(growth * spent_, longest);
  }
  credit_ = std::clamp<Time>(left, stake, most_credit);
  change_over();
}

void Pace::end_glance() {
  // Threads that gain next to nothing are better left to other programs.
  usual_ = std::max<Time>((spent_ - spent_ / 16) / rounds_, Time(1));
  change_over();
}

void Pace::change_over() {
  alone_ = !alone_;
  spent_ = {};
  rounds_ = 0;
}

}  // namespace netc
