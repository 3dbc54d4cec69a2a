// The processes that train one model together. All hold the same weights and make the same calls in the same order;
// they differ only in their share of each batch. Each exchange opens with a meeting of one size, at which a process
// that has failed can say so, whatever the others were about to do.
#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "runtime/run/runner.hpp"

namespace netc {

// Set from any thread, or from a signal handler, to stop a run.
using CancelFlag = std::atomic<bool>;

// Collectives, which give every process the same bits.
struct Transport {
  int rank = 0, size = 1;
  int cores = 0;  // that this process may use without crowding the others; 0 for any
  std::function<void(void* elements, size_t count, Precision precision)> sum;
  std::function<void(const void* own, size_t bytes, void* all)> gather;
};

// A handle. By default it is this process alone, and every call costs nothing.
class Cluster {
 public:
  Cluster() = default;
  Cluster(Transport transport, const CancelFlag* cancel);

  bool alone() const { return !state_; }
  int size() const { return state_ ? state_->transport.size : 1; }
  bool is_first() const { return rank() == 0; }
  // At least one, and at most the cores that this process may use.
  int threads_for(double wanted) const;
  // It is raised in all processes at the same meeting.
  const CancelFlag* agreed(const CancelFlag* cancel) const { return state_ ? &state_->cancelled : cancel; }

  Batch share(const Batch& batch) const { return state_ ? batch.share(rank(), size()) : batch; }
  Load share(Load load) const { return {divide_up(load.width, size()), load.steps}; }

  // The sum of what `work` returns in each process. If it does not settle in one, all throw NotSettled.
  template <class Work>
  double sum_of(Work work) const {
    if (alone()) return work();
    double own = 0;
    try {
      own = work();
    } catch (const NotSettled& problem) {
      meet(Purpose::Number, 0, {problem.what(), true});
    }
    return meet(Purpose::Number, own);
  }
  double firsts(double own) const { return alone() ? own : meet(Purpose::Number, is_first() ? own : 0); }
  bool any(bool own) const { return alone() ? own : meet(Purpose::Number, own) > 0; }
  void wait_for_all() const { any(false); }
  void sum(std::span<double> elements) const { wait_for_all(), sum(elements.data(), elements.size(), Precision::F64); }
  // This one opens with no meeting, so nothing that can fail may come between the last one and it.
  void sum(void* elements, size_t count, Precision precision) const;
  // By rank.
  std::vector<std::string> gather(std::string own) const;

  // For a process that has failed: stops the others at their next meeting, and throws what they throw.
  [[noreturn]] void share_failure(const std::string& message) const;

 private:
  enum class Purpose { Number = 1, Bytes };
  struct Failure {
    std::string_view message;
    bool unsettled;
  };
  struct State {
    Transport transport;
    const CancelFlag* own_cancel;
    CancelFlag cancelled = false;
    bool broken = false;  // all know of a failure, and will meet no more
  };

  int rank() const { return state_ ? state_->transport.rank : 0; }
  double meet(Purpose purpose, double own, Failure failure = {}) const;
  std::vector<std::string> exchange(std::string own) const;
  [[noreturn]] void throw_first(std::string_view own, bool unsettled) const;

  std::shared_ptr<State> state_;
};

}  // namespace netc
