// Finds out, by trying now and then, whether a team's threads pay. They may not on a busy machine, or where cores
// share no cache. The shares of the work stay the same either way, and so do the results.
#pragma once

#include <algorithm>
#include <chrono>

namespace netc {

class Pace {
 public:
  using Time = std::chrono::steady_clock::duration;

  // Whether the caller had better do all the shares itself.
  bool alone() const { return alone_; }

  void count_round(Time taken) {
    spent_ += taken;
    ++rounds_;
    // An update is two rounds of different length.
    if (rounds_ % 2 != 0 || (trying_ ? spent_ < trial : spent_ < stay_ || rounds_ < least_rounds)) return;
    const Time each = spent_ / rounds_;
    const bool better = trying_ && each < usual_ - usual_ / 32;
    if (trying_) stay_ = better ? shortest_stay : std::min<Time>(4 * stay_, longest_stay);
    alone_ = alone_ == better;
    trying_ = !trying_;
    usual_ = each;
    spent_ = {};
    rounds_ = 0;
  }

 private:
  // A stay is long enough to include the waits for a thread that has lost its core.
  static constexpr std::chrono::milliseconds trial{2}, shortest_stay{40}, longest_stay{2560};
  static constexpr int64_t least_rounds = 64;

  bool alone_ = false, trying_ = false;
  Time stay_ = shortest_stay, spent_ = {}, usual_ = {};
  int64_t rounds_ = 0;
};

}  // namespace netc
