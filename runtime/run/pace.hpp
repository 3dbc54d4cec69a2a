// Keeps an account of what a team's threads gain over the caller alone. They may lose on a busy machine, or where cores
// share no cache, and are then rested for many times as long as they lost. The shares of the work stay the same either
// way, and so do the results.
#pragma once

#include <algorithm>
#include <chrono>
#include <optional>
#include <utility>

namespace netc {

class Pace {
 public:
  using Time = std::chrono::steady_clock::duration;

  // Whether the caller had better do all the shares itself.
  bool alone() const { return alone_; }
  // Says so of a round of a rest, which is not worth the reading of a clock, and counts it.
  bool skips_round() { return std::exchange(resting_, std::max<int64_t>(resting_ - 1, 0)) > 0; }

  void count_round(Time taken) {
    spent_ += taken;
    ++rounds_;
    // An update is two rounds of different length.
    if (rounds_ % 2 != 0) return;
    if (alone_ && spent_ >= glance) {
      end_glance();
    } else if (!alone_ && (balance() < Time() || (spent_ >= stay_ && rounds_ >= least_rounds))) {
      end_stay();
    }
  }

 private:
  // A glance times the caller alone, after each stay and its rest. The stake lets threads wake and fill their caches.
  static constexpr std::chrono::microseconds glance{500}, stake{500};
  static constexpr std::chrono::milliseconds shortest_stay{1}, proven{8}, most_credit{20}, longest{2560};
  static constexpr int64_t least_rounds = 64, growth = 8;

  Time balance() const { return credit_ + (usual_ ? rounds_ * *usual_ - spent_ : Time()); }
  void end_stay();
  void end_glance();
  void change_over();

  bool alone_ = false;
  std::optional<Time> usual_;  // for a round alone
  Time credit_ = stake, stay_ = shortest_stay, spent_ = {};
  int64_t rounds_ = 0, resting_ = 0, penalty_ = growth;
};

}  // namespace netc
