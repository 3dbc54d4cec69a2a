// Threads that share out work too short for the operating system to schedule.
#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "runtime/run/pace.hpp"

namespace netc {

// Fetching a cache line from another core can take as long as a small share. So each line here holds only what one
// thread writes at one time.
class Team {  // NOLINT(clang-analyzer-optin.performance.Padding)
 public:
  explicit Team(int shares);
  ~Team();

  int shares() const { return static_cast<int>(slots_.size()); }

  // Calls task(share) once for each share, with denormals flushed in the other threads, and returns when all are done.
  // If any throw, the first share's exception is thrown on.
  // The caller takes on any share whose thread is late, so a busy machine costs little and changes no result.
  template <class Task>
  void run(const Task& task) {
    sum([task](int share) { return task(share), 0.0; });
  }

  // Likewise, and adds up what they return, in order. What the task holds by value reaches the threads soonest.
  template <class Task>
  double sum(const Task& task) {
    if (threads_.empty()) return task(0);
    start_round();
    const double total = fork(task);
    end_round();
    return total;
  }

  // The caller's own work, with any number of forks, may be one round too. The threads rest for whole rounds.
  void start_round() {
    timed_ = !threads_.empty() && !pace_.skips_round();
    if (timed_) round_start_ = std::chrono::steady_clock::now();
  }
  void end_round() {
    if (timed_) pace_.count_round(std::chrono::steady_clock::now() - round_start_);
  }

  bool together() const { return timed_ && !pace_.alone(); }

  // As sum(), within such a round.
  template <class Task>
  double fork(const Task& task) {
    if (together()) return post(task), run_together();
    double total = 0;
    for (int share = 0; share < shares(); ++share) total += task(share);
    return total;
  }

 private:
  using Call = double (*)(const void* task, int share);
  struct Slot {
    alignas(128) std::atomic<uint64_t> claimed = 0;  // the last round
    alignas(128) std::atomic<uint64_t> done = 0;
    double result = 0;
    std::exception_ptr thrown;
  };

  template <class Task>
  void post(const Task& task) {
    static_assert(sizeof(Task) <= sizeof(task_) && alignof(Task) <= alignof(Call) &&
                  std::is_trivially_destructible_v<Task>);
    new (task_.data()) Task(task);
    call_ = [](const void* erased, int share) { return (*std::launder(static_cast<const Task*>(erased)))(share); };
  }
  double run_together();
  void keep_off_this_core();
  void wake();
  void attempt(int share, uint64_t round);
  void work(int share);

  std::vector<Slot> slots_;
  std::vector<std::thread> threads_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::atomic<int> sleepers_ = 0;
  std::atomic<bool> closing_ = false;

  alignas(128) std::atomic<uint64_t> round_ = 0;
  Call call_ = nullptr;
  std::array<std::byte, 112> task_;

  alignas(128) Pace pace_;
  uint64_t rounds_started_ = 0;  // as `round_`, whose line the threads have
  int core_ = -1;                // the caller's, which the threads keep off
  bool timed_ = false;
  std::chrono::steady_clock::time_point round_start_;
};

}  // namespace netc
