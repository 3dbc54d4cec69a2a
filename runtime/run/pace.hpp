// Finds out, by trying now and then, whether a team's threads pay. They may not on a busy machine, or where cores
// share no cache. The shares of the work stay the same either way, and so do the results.
#pragma once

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
    if (rounds_ % 2 != 0) return;
    const bool lost = stage_ == Stage::Trial && !alone_ && spent_ - rounds_ * usual_ > most_loss;
    if (lost || (spent_ >= length() && (stage_ != Stage::Stay || rounds_ >= least_rounds))) end_stage();
  }

 private:
  // On a busy machine, a glance at the other way shows either none of the waits for a core or one in full. So it is
  // taken twice, and all that it can earn is a trial as long as a stay.
  enum class Stage { Stay, Glance, SecondGlance, Trial };

  static constexpr std::chrono::milliseconds glance{1}, most_loss{5}, shortest_stay{40}, longest_stay{2560};
  static constexpr int64_t least_rounds = 64;

  Time length() const { return stage_ == Stage::Stay ? stay_ : stage_ == Stage::Trial ? shortest_stay : glance; }

  void end_stage();

  bool alone_ = false;
  Stage stage_ = Stage::Stay;
  Time stay_ = shortest_stay, spent_ = {}, usual_ = {};
  int64_t rounds_ = 0;
};

}  // namespace netc
