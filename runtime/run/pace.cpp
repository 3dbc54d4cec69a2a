#include "runtime/run/pace.hpp"

#include <algorithm>
#include <utility>

namespace netc {

void Pace::end_stage() {
  const Time each = std::exchange(spent_, {}) / std::exchange(rounds_, 0);
  // Threads that gain next to nothing are better left to other programs.
  const bool better = alone_ ? each < usual_ : each < usual_ - usual_ / 8;
  if (stage_ == Stage::Stay) {
    usual_ = each;
    alone_ = !alone_;
    stage_ = Stage::Glance;
  } else if (better) {
    stage_ = stage_ == Stage::Trial ? Stage::Stay : Stage::Trial;
    if (stage_ == Stage::Stay) stay_ = alone_ ? 4 * shortest_stay : shortest_stay;
  } else if (stage_ == Stage::Glance) {
    stage_ = Stage::SecondGlance;
  } else {
    alone_ = !alone_;
    stay_ = std::min<Time>(4 * stay_, longest_stay);
    stage_ = Stage::Stay;
  }
}

}  // namespace netc
