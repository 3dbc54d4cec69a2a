#include "runtime/run/runner.hpp"

#include "runtime/run/team.hpp"

namespace netc {
namespace {

template <class Real>
double sum_of(const Real* elements, int64_t count) {
  std::array<double, 8> sums = {};  // so that the additions overlap
  int64_t k = 0;
  for (; k + std::ssize(sums) <= count; k += std::ssize(sums)) {
    for (size_t lane = 0; lane < sums.size(); ++lane) sums[lane] += elements[k + lane];
  }
  for (; k < count; ++k) sums[0] += elements[k];
  return std::reduce(sums.begin(), sums.end());
}

void run_side_by_side(const Forker& forker, const ForkedCall* calls, int64_t count, const Regions& at, int64_t step) {
  Team& crew = *static_cast<Team*>(forker.threads);
  // A caller that is alone starts each step with the piece that it still has in its cache.
  const bool backwards = !crew.together() && step % 2 != 0;
  crew.fork([=](int share) {
    if (share < count) calls[backwards ? count - 1 - share : share](at, step);
    return 0.0;
  });
}

}  // namespace

Runner::Runner(const Program& program, Shared shared)
    : schedule_(program.schedule),
      prepare_(program.entry(Phase::Prepare)),
      each_tile_(program.entry(Phase::Tile)),
      back_(program.entry(Phase::Back)),
      finish_(program.entry(Phase::Finish)),
      tile_(schedule_.tile.patterns),
      scratch_(schedule_.module.precision, schedule_.scratch_size, "the network's values"),
      regions_{shared.parameters, shared.gradient, shared.state, scratch_.at()},
      live_site_(find({Role::Live})),
      first_site_(find({Role::First})),
      keys_{find({Role::Key, 0}), find({Role::Key, 1})},
      positions_(schedule_.results.size()),
      rows_(tile_),
      live_(tile_) {
  for (uint32_t k = 0; k < knob_count; ++k) knobs_[k] = find({Role::Knob, k});
  if (schedule_.forker) new (scratch_.at(*schedule_.forker)) Forker{run_side_by_side, shared.crew};
  if (shared.data) use(*shared.data);
}

void Runner::use(const Dataset& data) {
  data_ = &data;
  sequences_ = data.sequences;
  if (data.mapped && places_.empty()) fetched_ = {data.precision, tile_ * data.layout.width, "a tile of the data"};
  places_.resize(data.mapped ? tile_ : 0);
  std::iota(places_.begin(), places_.end(), 0);
  region(Region::Data) = data.mapped ? fetched_.at() : data.matrix.data();
}

const uint32_t* Runner::fetch_rows() {
  copy_rows(*data_, {seated_, places_.size()}, fetched_.at());
  return places_.data();
}

void Runner::drain_into(std::function<void()> drain) {
  constexpr int64_t most_tiles_in_f32 = 256;
  most_tiles_ = most_tiles_in_f32;
  drain_ = std::move(drain);
}

const Layout* Runner::find(Site site) const {
  const auto found = schedule_.sites.find(site);
  return found == schedule_.sites.end() ? nullptr : &found->second;
}

void Runner::seat_each_row(const Batch& patterns) {
  const int64_t count = patterns.size();
  const auto [first, last] = std::minmax({count, live_count_});
  for (int64_t place = first; place < last; ++place) set(live_site_, place, place < count);
  std::fill(live_.begin() + first, live_.begin() + last, count == last);
  live_count_ = count;
  for (int64_t place = 0; keys_[0] && place < tile_; ++place)
    set_key(place, patterns.keys.at(std::min(place, count - 1)));
  if (count == tile_) return;
  std::fill(std::ranges::copy(patterns.items, rows_.begin()).out, rows_.end(), patterns.items.back());
  seated_ = rows_.data();
}

void Runner::set_live(int64_t place, bool live) {
  if (live_[place] == live) return;
  live_[place] = live;
  live_count_ += live ? 1 : -1;
  set(live_site_, place, live);
}

void Runner::set_key(int64_t place, uint64_t bits) {
  for (const int half : {0, 1}) set(keys_[half], place, static_cast<double>(bits >> 32 * half & 0xffffff));
}

void Runner::require_settled(Phase phase) const {
  for (const Settling& settling : schedule_.settlings) {
    if (settling.phase != phase || sum(settling.moving) == 0) continue;
    throw NotSettled(fmt::format(
        "error: {}`{}` did not settle within `settle_limit` rounds\n  hint: repeating its expression must shrink "
        "differences; try smaller weights, or a greater `settle_limit` or `settle_tolerance`",
        settling.is_slope ? "the derivative through " : "", settling.name));
  }
}

void Runner::drain() {
  finish_(regions_);
  drain_();
  prepare_(regions_);
  tiles_since_drain_ = 1;
}

double Runner::sum(const Layout& layout) const {
  const int64_t stride = layout.pattern_stride();
  if (stride == 1 && (live_count_ == tile_ || sequences_.empty())) {  // the live ones come first
    const void* block = region(layout.region);
    return schedule_.module.precision == Precision::F32
               ? sum_of(static_cast<const float*>(block) + layout.offset, live_count_)
               : sum_of(static_cast<const double*>(block) + layout.offset, live_count_);
  }
  double total = 0;
  for_each_pattern([&](int64_t place, uint32_t) { total += get(layout, layout.offset + place * stride); });
  return total;
}

std::span<const int64_t> Runner::positions_of(size_t result) {
  std::vector<int64_t>& positions = positions_[result];
  if (positions.empty())
    schedule_.results[result].for_each_position([&](int64_t position) { positions.push_back(position); });
  return positions;
}

void Runner::read(size_t result, int64_t place, Elements& into) {
  const Layout& layout = schedule_.results[result];
  const int64_t shift = place * layout.pattern_stride();
  for (const int64_t position : positions_of(result)) into.push_back(get(layout, position + shift));
}

template <class RowOf>
void Runner::read_each(size_t result, RowOf row_of) {
  const Layout& layout = schedule_.results[result];
  const std::span<const int64_t> positions = positions_of(result);
  const int64_t stride = layout.pattern_stride();
  const auto copy = [&](const auto* block) {
    for_each_pattern([&](int64_t place, uint32_t row) {
      double* cells = row_of(row, positions.size());
      for (const int64_t position : positions) *cells++ = block[position + place * stride];
    });
  };
  const void* block = region(layout.region);
  schedule_.module.precision == Precision::F32 ? copy(static_cast<const float*>(block))
                                               : copy(static_cast<const double*>(block));
}

void Runner::read_by_row(size_t result, double* table) {
  read_each(result, [table](uint32_t row, size_t size) { return table + row * size; });
}

void Runner::read_all(size_t result, Elements& into) {
  into.resize(live_count_ * positions_of(result).size());
  read_each(result, [next = into.data()](uint32_t, size_t size) mutable { return std::exchange(next, next + size); });
}

}  // namespace netc
