// Threads that share out work too short for the operating system to schedule.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "runtime/run/pace.hpp"

namespace netc {

class Team {  // NOLINT(clang-analyzer-optin.performance.Padding): what the threads watch has a cache line to itself
 public:
  explicit Team(int shares);
  ~Team();

  int shares() const { return static_cast<int>(slots_.size()); }

  // Calls task(share) once for each share, with denormals flushed in the other threads, and returns when all are done.
  // If any throw, the first share's exception is thrown on.
  // The caller takes on any share whose thread is late, so a busy machine costs little and changes no result.
  template <class Task>
  void run(const Task& task) {
    if (threads_.empty()) return task(0);
    task_ = &task;
    call_ = [](const void* erased, int share) { (*static_cast<const Task*>(erased))(share); };
    run_round();
  }

 private:
  struct alignas(128) Slot {
    std::atomic<uint64_t> claimed = 0, done = 0;  // the last round
    std::exception_ptr thrown;
  };

  void run_round();
  void run_together();
  void start_round();
  void attempt(int share, uint64_t round);
  void work(int share);

  std::deque<Slot> slots_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::atomic<int> sleepers_ = 0;
  alignas(128) std::atomic<uint64_t> round_ = 0;
  std::atomic<bool> closing_ = false;
  const void* task_ = nullptr;
  void (*call_)(const void*, int) = nullptr;
  std::vector<std::thread> threads_;
  alignas(128) Pace pace_;
};

}  // namespace netc
