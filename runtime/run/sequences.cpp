// The runner's walk through time: forwards over the tiles of each round, and then backwards.
#include "runtime/run/runner.hpp"

namespace netc {
namespace {

// Calls visit(position) for each element that one pattern has of a value.
template <class Visit>
void for_each_of_pattern(const Layout& layout, int64_t place, Visit visit) {
  layout.for_each_position([&](int64_t position) { visit(position + place * layout.pattern_stride()); });
}

}  // namespace

int64_t Runner::state_size() const {
  int64_t size = 0;
  for (const State& state : schedule_.states)
    size += state.forwards ? size_of(state.carry.shape) / state.carry.shape.back() : 0;
  return size;
}

void Runner::run_sequences(const Batch& batch, const std::function<void()>& after_tile) {
  const Tile& tile = schedule_.tile;
  const Precision precision = schedule_.module.precision;
  const bool goes_back = std::ranges::count(schedule_.states, false, &State::forwards) > 0;
  const auto visit = [&](Phase phase, int64_t time) {
    region(Region::Tape) = tape_.at(time / tile.steps * schedule_.tape_size);
    seat_steps(batch, time);
    run_tile(phase);
    if (schedule_.results_come_back == (phase == Phase::Back)) after_tile();
  };

  seated_ = rows_.data();
  packing_.start(batch, sequences_);
  while (const int64_t length = packing_.next_round(tile.width(), tile.steps)) {
    if (goes_back && length / tile.steps > taped_tiles_) {
      tape_ = {};
      tape_ = {precision, length / tile.steps * schedule_.tape_size,
               "the states kept for backpropagation through time (try `window`)"};
      taped_tiles_ = length / tile.steps;
    }
    calm_until_ = 0;
    if (batch.window.states) load_states(batch);
    for (int64_t time = 0; time < length; time += tile.steps) {
      visit(Phase::Tile, time);
      if (batch.window.states) save_states(batch, time);
    }
    for (const State& state : schedule_.states) {
      if (!state.forwards) std::memset(scratch_.at(state.carry.offset), 0, state.carry.size * bytes_of(precision));
    }
    for (int64_t time = length - tile.steps; goes_back && time >= 0; time -= tile.steps) visit(Phase::Back, time);
  }
}

// Padding is the first step of a real sequence, over and over: no state runs away in it, and no derivative leaves it.
void Runner::seat_steps(const Batch& batch, int64_t time) {
  const int64_t steps = schedule_.tile.steps, width = schedule_.tile.width();
  const auto shift = static_cast<uint32_t>(time - std::exchange(seated_time_, time));
  if (time >= calm_from_ && time + steps <= calm_until_) {
    for (int64_t place = 0; place < tile_; ++place) rows_[place] += live_[place] ? shift : 0;
    return;
  }
  calm_from_ = 0;
  calm_until_ = keys_[0] ? 0 : std::numeric_limits<int64_t>::max();
  for (int64_t lane = 0; lane < width; ++lane) {
    for (int64_t step = 0, place = lane; step < steps; ++step, place += width) {
      const Packing::Run& run = packing_.at(lane, time + step);
      const int64_t own_step = time + step - run.start;
      const bool real = own_step < run.steps;
      rows_[place] = real ? run.row + own_step : sequences_[batch.items[0]].first;
      set_live(place, real && own_step >= run.warm_up);
      set(first_site_, place, !real || (own_step == 0 && run.begins));
      if (keys_[0]) set_key(place, batch.keys.at(run.item, batch.window.first + own_step));
      calm_from_ = std::max(calm_from_, real ? run.start + std::max<int64_t>(run.warm_up, 1) : run.end());
      if (real) calm_until_ = std::min(calm_until_, run.end());
    }
  }
  if (time < calm_from_ || time + steps > calm_until_) calm_until_ = 0;
}

void Runner::load_states(const Batch& batch) {
  for (int64_t lane = 0; lane < schedule_.tile.width(); ++lane) {
    const Packing::Run& run = packing_.at(lane, 0);
    if (run.steps == 0 || run.begins) continue;
    const double* element = batch.window.states + batch.items[run.item] * state_size();
    for (const State& state : schedule_.states) {
      if (state.forwards)
        for_each_of_pattern(state.carry, lane, [&](int64_t position) { scratch_.set(position, *element++); });
    }
  }
}

void Runner::save_states(const Batch& batch, int64_t time) {
  const int64_t width = schedule_.tile.width();
  if (time + schedule_.tile.steps < calm_until_) return;
  for (int64_t place = 0; place < tile_; ++place) {
    const Packing::Run& run = packing_.at(place % width, time + place / width);
    if (run.end() != time + place / width + 1) continue;
    double* element = batch.window.states + batch.items[run.item] * state_size();
    for (const State& state : schedule_.states) {
      if (state.forwards)
        for_each_of_pattern(state.steps, place, [&](int64_t position) { *element++ = get(state.steps, position); });
    }
  }
}

}  // namespace netc
