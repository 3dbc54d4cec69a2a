// Times several ways of doing one job.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <functional>
#include <vector>

namespace netc::bench {

// The best of many short runs, taken in turn, so that a busy machine slows none more than the others. An empty job
// takes for ever.
inline std::vector<double> best_seconds(const std::vector<std::function<void()>>& jobs) {
  using Clock = std::chrono::steady_clock;
  constexpr double short_run = 1e-3;
  std::vector<double> best(jobs.size(), INFINITY);
  for (const auto end = Clock::now() + std::chrono::seconds(1); Clock::now() < end;) {
    for (size_t k = 0; k < jobs.size(); ++k) {
      if (!jobs[k]) continue;
      const int repeats = 1 + static_cast<int>(short_run / best[k]);
      const auto start = Clock::now();
      for (int done = 0; done < repeats; ++done) jobs[k]();
      best[k] = std::min(best[k], std::chrono::duration<double>(Clock::now() - start).count() / repeats);
    }
  }
  return best;
}

}  // namespace netc::bench
