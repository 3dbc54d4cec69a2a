#include "runtime/run/team.hpp"

#include <algorithm>
#include <utility>

#include <pthread.h>
#include <sched.h>

#include "compiler/llvm/jit.hpp"

namespace netc {
namespace {

using namespace std::chrono_literals;

constexpr auto before_sleeping = 200us;  // about as long as it takes to sleep and be woken a few times
constexpr auto before_taking_over = 2us;

// Says whether `ready` came true.
template <class Ready>
bool spin_until(Ready ready, std::chrono::microseconds patience) {
  using Clock = std::chrono::steady_clock;
  constexpr int tries_between_clocks = 16;
  for (Clock::time_point deadline;;) {
    for (int tries = 0; tries < tries_between_clocks; ++tries) {
      if (ready()) return true;
#ifdef __x86_64__
      __builtin_ia32_pause();
#endif
    }
    if (deadline == Clock::time_point()) deadline = Clock::now() + patience;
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
  if (shares > 1) keep_off_this_core();
}

Team::~Team() {
  closing_ = true;
  ++round_;
  wake();
  for (std::thread& thread : threads_) thread.join();
}

// Linux likes to start and wake a thread on its caller's core, and takes milliseconds to part them.
void Team::keep_off_this_core() {
  const int core = sched_getcpu();
  cpu_set_t others;
  if (std::exchange(core_, core) == core || sched_getaffinity(0, sizeof others, &others) != 0) return;
  if (CPU_COUNT(&others) >= shares()) CPU_CLR(core, &others);
  for (std::thread& thread : threads_) pthread_setaffinity_np(thread.native_handle(), sizeof others, &others);
}

void Team::wake() {
  const std::lock_guard lock(mutex_);
  wake_.notify_all();
}

void Team::attempt(int share, uint64_t round) {
  Slot& slot = slots_[share];
  if (uint64_t before = round - 1; share > 0 && !slot.claimed.compare_exchange_strong(before, round)) return;
  try {
    slot.result = call_(task_.data(), share);
  } catch (...) {
    slot.thrown = std::current_exception();
  }
  slot.done.store(round, std::memory_order_release);
}

double Team::run_together() {
  keep_off_this_core();
  const uint64_t round = ++rounds_started_;
  round_.store(round, std::memory_order_release);
  // A thread that is just falling asleep may be missed, until the next round.
  if (sleepers_.load(std::memory_order_relaxed) > 0) wake();
  attempt(0, round);

  // Even a look at another thread's claim would slow its next one.
  const auto all_done = [&] {
    return std::ranges::all_of(slots_,
                               [&](const Slot& slot) { return slot.done.load(std::memory_order_acquire) == round; });
  };
  if (!spin_until(all_done, before_taking_over)) {
    for (int share = 1; share < shares(); ++share) attempt(share, round);
    while (!spin_until(all_done, before_sleeping)) std::this_thread::yield();
  }

  double total = 0;
  std::exception_ptr first;
  for (Slot& slot : slots_) {
    total += slot.result;
    if (slot.thrown) first = first ? first : slot.thrown, slot.thrown = nullptr;
  }
  if (first) std::rethrow_exception(first);
  return total;
}

void Team::work(int share) {
  const FlushDenormals flush;
  for (uint64_t seen = 0;;) {
    const auto started = [&] { return round_ != seen; };
    if (!spin_until(started, before_sleeping)) {
      std::unique_lock lock(mutex_);
      ++sleepers_;
      wake_.wait(lock, started);
      --sleepers_;
    }
    __builtin_prefetch(&task_.back());
    seen = round_;
    if (closing_) return;
    attempt(share, seen);
  }
}

}  // namespace netc
