#include "runtime/run/packing.hpp"

namespace netc {

void Packing::start(Batch batch, std::span<const Sequence> sequences) {
  const Window& window = batch.window;
  waiting_.clear();
  longest_ = 0;
  for (uint32_t k = 0; k < batch.size(); ++k) {
    const Sequence& sequence = sequences[batch.items[k]];
    const int64_t steps = std::min<int64_t>(sequence.steps, window.last) - window.first;
    if (steps <= 0) continue;
    waiting_.push_back({k, static_cast<uint32_t>(sequence.first + window.first), steps, sequence.warm_up - window.first,
                        window.first == 0 && !sequence.continued});
  }
  std::ranges::sort(waiting_, {}, [](const Run& run) { return std::pair(-run.steps, run.item); });
}

int64_t Packing::next_round(int64_t lanes, int64_t unit) {
  if (longest_ == waiting_.size()) return 0;
  const int64_t length = round_up(waiting_[longest_].steps, unit);
  placed_.clear();
  lanes_.clear();
  while (std::ssize(lanes_) < lanes) {
    const size_t first = placed_.size();
    placed_.push_back(longest_ < waiting_.size() ? waiting_[longest_++] : Run());
    // A state can be put in only where a round starts.
    while (longest_ < waiting_.size() && waiting_.back().begins &&
           placed_.back().end() + waiting_.back().steps <= length) {
      waiting_.back().start = placed_.back().end();
      placed_.push_back(waiting_.back());
      waiting_.pop_back();
    }
    lanes_.push_back({first, placed_.size() - 1, first});
  }
  return length;
}

const Packing::Run& Packing::at(int64_t lane, int64_t time) {
  auto& [first, last, current] = lanes_[lane];
  while (current < last && placed_[current].end() <= time) ++current;
  while (current > first && placed_[current].start > time) --current;
  return placed_[current];
}

}  // namespace netc
