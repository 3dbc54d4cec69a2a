#include "runtime/run/runner.hpp"

namespace netc {

Runner::Runner(const Program& program, Shared shared)
    : schedule_(program.schedule),
      prepare_(program.entry(Phase::Prepare)),
      each_tile_(program.entry(Phase::Tile)),
      finish_(program.entry(Phase::Finish)),
      tile_(schedule_.tile.patterns),
      scratch_(schedule_.module.precision, schedule_.scratch_size, "the network's values"),
      regions_{shared.parameters, shared.gradient, shared.state, scratch_.at(), shared.data},
      filled_rows_(tile_),
      keys_{find({Role::Key, 0}), find({Role::Key, 1})},
      positions_(schedule_.results.size()) {
  for (uint32_t k = 0; k < knob_count; ++k) knobs_[k] = find({Role::Knob, k});
}

const Layout* Runner::find(Site site) const {
  const auto found = schedule_.sites.find(site);
  return found == schedule_.sites.end() ? nullptr : &found->second;
}

// The spare places repeat a real pattern, so they compute nothing that it does not.
void Runner::fill_tile(Batch patterns) {
  std::fill(std::ranges::copy(patterns.rows, filled_rows_.begin()).out, filled_rows_.end(), patterns.rows.back());
  regions_[static_cast<size_t>(Region::Rows)] = filled_rows_.data();
  const Layout* live = find({Role::Live});
  for (int64_t p = std::min(live_, patterns.size()); live && p < std::max(live_, patterns.size()); ++p) {
    scratch_.set(live->offset + p * live->pattern_stride(), p < patterns.size());
  }
  live_ = patterns.size();
}

void Runner::draw_keys(Random keys) {
  for (int64_t p = 0; p < tile_; ++p) {
    const uint64_t bits = keys.at(std::min(p, live_ - 1));
    for (const int half : {0, 1}) {
      scratch_.set(keys_[half]->offset + p * keys_[half]->pattern_stride(),
                   static_cast<double>(bits >> 32 * half & 0xffffff));
    }
  }
}

double Runner::sum(const Layout& layout, int64_t count) const {
  std::array<double, 4> sums = {};  // so that the additions overlap
  const int64_t stride = layout.pattern_stride();
  int64_t p = 0;
  for (; p + sums.size() <= count; p += sums.size()) {
    for (size_t k = 0; k < sums.size(); ++k) sums[k] += scratch_.get(layout.offset + (p + k) * stride);
  }
  for (; p < count; ++p) sums[0] += scratch_.get(layout.offset + p * stride);
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

void Runner::read(size_t result, int64_t pattern, Elements& into) {
  const Layout& layout = schedule_.results[result];
  std::vector<int64_t>& positions = positions_[result];
  if (positions.empty()) layout.for_each_position([&](int64_t position) { positions.push_back(position); });
  const int64_t shift = pattern * layout.pattern_stride();
  for (const int64_t position : positions) into.push_back(scratch_.get(position + shift));
}

}  // namespace netc
