// Two threads stand in for two processes, so that a run can be stopped at a chosen update.
#include <barrier>
#include <cstring>
#include <future>

#include "tests/train/bench.hpp"

namespace netc {
namespace {

class TwoProcesses {
 public:
  Cluster cluster(int rank) {
    const auto gather = [this, rank](const void* own, size_t bytes, void* all) {
      sent_[rank] = own;
      meeting_.arrive_and_wait();
      for (size_t k = 0; k < sent_.size(); ++k) std::memcpy(static_cast<char*>(all) + k * bytes, sent_[k], bytes);
      meeting_.arrive_and_wait();
    };
    const auto sum_doubles = [gather](void* elements, size_t count, Precision) {
      Elements both(2 * count);
      gather(elements, count * sizeof(double), both.data());
      for (size_t k = 0; k < count; ++k) static_cast<double*>(elements)[k] = both[k] + both[count + k];
    };
    return {{rank, 2, 1, sum_doubles, gather}, nullptr};
  }

 private:
  std::array<const void*, 2> sent_ = {};
  std::barrier<> meeting_{2};
};

TEST_CASE("a cluster goes on from a checkpoint between two windows of a batch") {
  Table rows = line_points(24);
  for (size_t k = 0; k < rows.size(); ++k) rows[k].push_back(static_cast<double>(k % 3));
  const std::string source = "input x\noutput y = dense(rnn([x], 3), 1)", data = csv("x,y,run", rows);
  const Bench first(source, data), second(source, data);
  const Overrides flags = {{"sequence", "run"}, {"window", "2"}, {"epochs", "2"}, {"rate", "0.1"}};
  const std::string checkpoint = first.scratch.path("checkpoint");
  first.train(flags, {.on_progress = [](const Progress&) { return false; }, .checkpoint = checkpoint});

  TwoProcesses processes;
  const auto resume = [&](const Bench* bench, int rank) {
    return bench->train(flags, {.checkpoint = checkpoint, .resume = true, .cluster = processes.cluster(rank)}).weights;
  };
  std::future<Weights> other = std::async(std::launch::async, resume, &second, 1);
  const Weights resumed = resume(&first, 0), unbroken = first.train(flags).weights;
  check_near(resumed, unbroken);
  check_near(other.get(), unbroken);
}

}  // namespace
}  // namespace netc
