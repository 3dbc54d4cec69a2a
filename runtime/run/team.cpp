#include "runtime/run/team.hpp"

#include <algorithm>
#include <chrono>

#include "compiler/llvm/jit.hpp"

namespace netc {
namespace {

// Waits for about as long as it takes to sleep and be woken a few times. Says whether `ready` came true.
template <class Ready>
bool spin_until(Ready ready) {
  using Clock = std::chrono::steady_clock;
  constexpr int tries_between_clocks = 64;
  for (Clock::time_point deadline;;) {
    for (int tries = 0; tries < tries_between_clocks; ++tries) {
      if (ready()) return true;
#ifdef __x86_64__
      __builtin_ia32_pause();
#endif
    }
    if (deadline == Clock::time_point()) deadline = Clock::now() + std::chrono::microseconds(200);
    if (Clock::now() > deadline) return false;
  }
}

}  // namespace

Team::Team(int shares) : slots_(shares) {
  try {
    for (int share = 1; share < shares; ++share) threads_.emplace_back([this, share] { work(share); });
  } catch (const std::system_error&) {
    if (threads_.empty()) throw;  // with any at all, the caller does the other shares
  }
}

Team::~Team() {
  closing_ = true;
  start_round();
  for (std::thread& thread : threads_) thread.join();
}

void Team::start_round() {
  ++round_;
  if (sleepers_ > 0) {
    const std::lock_guard lock(mutex_);
    wake_.notify_all();
  }
}

void Team::attempt(int share, uint64_t round) {
  uint64_t before = round - 1;
  if (slots_[share].claimed.load(std::memory_order_relaxed) != before ||
      !slots_[share].claimed.compare_exchange_strong(before, round))
    return;
  try {
    call_(task_, share);
  } catch (...) {
    slots_[share].thrown = std::current_exception();
  }
  slots_[share].done.store(round, std::memory_order_release);
}

void Team::run_round() {
  const auto start = std::chrono::steady_clock::now();
  if (pace_.alone()) {
    for (int share = 0; share < shares(); ++share) call_(task_, share);
  } else {
    run_together();
  }
  pace_.count_round(std::chrono::steady_clock::now() - start);
}

void Team::run_together() {
  start_round();
  const uint64_t round = round_;
  for (int share = 0; share < shares(); ++share) attempt(share, round);
  for (const Slot& slot : slots_) {
    while (!spin_until([&] { return slot.done.load(std::memory_order_acquire) == round; })) std::this_thread::yield();
  }
  std::exception_ptr first;
  for (Slot& slot : slots_) {
    if (slot.thrown) first = first ? first : slot.thrown, slot.thrown = nullptr;
  }
  if (first) std::rethrow_exception(first);
}

void Team::work(int share) {
  const FlushDenormals flush;
  for (uint64_t seen = 0;;) {
    const auto started = [&] { return round_ != seen; };
    if (!spin_until(started)) {
      std::unique_lock lock(mutex_);
      ++sleepers_;
      wake_.wait(lock, started);
      --sleepers_;
    }
    seen = round_;
    if (closing_) return;
    attempt(share, seen);
  }
}

}  // namespace netc
