#include "compiler/schedule/schedule.hpp"

#include <bit>
#include <cmath>

#include "compiler/schedule/plan.hpp"

namespace netc {
namespace {

Plan make_plan(const Job& job, Tile tile) {
  Plan plan = lower(job, tile);
  fuse(plan);
  defer_updates(plan);
  choose_lanes(plan);
  alternate_directions(plan);
  allocate(plan);
  return plan;
}

// The size of equal pieces that cover `count`: at most `most`, and a multiple of `unit`.
int64_t even_piece(int64_t count, int64_t most, int64_t unit = 1) {
  return round_up(divide_up(count, divide_up(count, most)), unit);
}

// At most `widest` patterns side by side, and then as many time steps as bring it to about `most` patterns.
Tile even_tile(LanesAre lanes, Load load, int64_t widest, int64_t most, int64_t unit) {
  const int64_t width = even_piece(load.width, widest, unit);
  if (!load.steps) return {lanes, width, width >= load.width};
  const int64_t steps = even_piece(*load.steps, std::max<int64_t>(most / width, 1));
  return {lanes, width * steps, false, steps};
}

// For one call of a phase. The first piece of a kernel is the longest.
double cycles_in(const Plan& plan, Phase phase) {
  double cycles = 0;
  for (auto kernel = plan.kernels.begin(); kernel != plan.kernels.end(); kernel += kernel->pieces) {
    if (kernel->phase != phase) continue;
    // In a loop, a formula's instructions wait for each other, however few vectors it has.
    const double latency = kernel->loop != 0 && kernel->reduced == 0 ? kernel->cost() : 0;
    cycles += (std::max(kernel->tiling.cycles, latency) + kernel->waiting) * plan.rounds(*kernel);
  }
  return cycles;
}

Schedule finish(Plan plan, Crew crew) {
  if (crew.threads > 1 && !plan.repetitive) split_kernels(plan, crew);
  share_kernels(plan);
  const auto layout = [&](BufferId buffer) { return plan.buffers[buffer].layout; };
  Schedule result = {generate(plan), plan.tile};
  for (const auto& [site, buffer] : plan.sites) result.sites[site] = layout(buffer);
  for (const BufferId buffer : plan.results) result.results.push_back(layout(buffer));
  result.results_come_back = plan.results_come_back;
  for (const auto& [forwards, carry, before, steps] : plan.states)
    result.states.push_back({forwards, layout(carry), layout(steps)});
  for (const auto& [loop, settling] : plan.settlings) {
    result.settlings.push_back({settling.name, settling.is_slope, settling.phase, layout(settling.moving)});
  }
  result.scratch_size = plan.scratch_size;
  result.tape_size = plan.tape_size;
  result.forker = plan.forker;
  return result;
}

}  // namespace

Schedule schedule(const Job& job, Tile tile, Crew crew) { return finish(make_plan(job, tile), crew); }

Scheduler::Scheduler(const Job& job) : job_(job) {
  for (const auto& [site, layout] : job.sites) weight_bytes_ += layout.size * bytes_of(job.precision);
}

Scheduler::~Scheduler() = default;

Plan& Scheduler::plan(Tile tile) {
  const auto known = std::ranges::find(plans_, tile, [](const auto& plan) { return plan->tile; });
  return known != plans_.end() ? **known : *plans_.emplace_back(std::make_unique<Plan>(make_plan(job_, tile)));
}

// A tile should go forward and back within the second-level cache. But each tile reads all the weights, so where
// these do not fit there themselves, tiles are made large instead.
double Scheduler::overflow(Tile tile) {
  const Plan& planned = plan(tile);
  const int64_t bytes = (planned.scratch_size + planned.tape_size + 1) * bytes_of(job_.precision);
  return static_cast<double>(bytes) / static_cast<double>(std::max(cache_bytes, 2 * weight_bytes_));
}

Tile Scheduler::across_patterns(Load load) {
  const int64_t lanes = job_.target.lanes(job_.precision);
  const auto tile_of = [&](int64_t most) {
    return even_tile(LanesAre::Patterns, load, load.steps ? std::min(most, 4 * lanes) : most, most, lanes);
  };
  const Tile ample = tile_of(weight_bytes_ > cache_bytes || load.steps ? 128 : 64);
  // Thousands of small kernels need several vectors each more than they need the cache.
  if (overflow(ample) <= 1 || plan(ample).repetitive) return ample;
  return tile_of(std::max<int64_t>(
      std::bit_floor(static_cast<uint64_t>(static_cast<double>(ample.patterns) / overflow(ample))), lanes));
}

Tile Scheduler::tile(Load load) {
  constexpr int64_t most = 64, most_sequences = 16;
  if (load.width == 1) return even_tile(LanesAre::Units, load, 1, most, 1);
  const Tile patterns = across_patterns(load);
  const bool full = 4 * load.width > 3 * round_up(load.width, patterns.width());
  if (full && plan(patterns).repetitive) return patterns;
  const auto fitting = static_cast<int64_t>(static_cast<double>(patterns.patterns) / overflow(patterns));
  const Tile units =
      even_tile(LanesAre::Units, load, load.steps ? most_sequences : std::clamp<int64_t>(fitting, 1, most), most, 1);
  // The estimate leaves out that units read the data's rows where they lie. In time, they gain as much from each step's
  // lying together.
  const double flattered = load.steps ? 1 : 1.05;
  return improved(flattered * cycles(units, load) < cycles(patterns, load) ? units : patterns, load);
}

// A greater tile of patterns sums across its lanes less often, and a smaller one of units stays in the first cache.
Tile Scheduler::improved(Tile tile, Load load) {
  const Plan& planned = plan(tile);
  if (planned.terse || planned.repetitive || (load.steps && tile.lanes == LanesAre::Patterns)) return tile;
  const int64_t size = tile.lanes == LanesAre::Patterns ? 2 * tile.patterns : std::max<int64_t>(tile.patterns / 4, 1);
  const Tile other = even_tile(tile.lanes, load, load.steps ? tile.width() : size, size,
                               tile.lanes == LanesAre::Patterns ? planned.lanes() : 1);
  constexpr double clearly = 0.95;
  return cycles(other, load) < clearly * cycles(tile, load) ? other : tile;
}

double Scheduler::cycles(const Plan& planned, Load load) {
  constexpr double for_each_doubling = 0.1;  // measured on convolutions and attention
  return (cycles_in(planned, Phase::Tile) + cycles_in(planned, Phase::Back)) *
         static_cast<double>(planned.tile.needed_for(load)) *
         (1 + for_each_doubling * std::max(std::log2(overflow(planned.tile)), 0.0));
}

double Scheduler::cycles(Load load) { return cycles(tile(load), load); }

double Scheduler::latency(Load load, Crew crew) {
  const auto latency_of = [&](const Plan& planned) {
    return cycles_in(planned, Phase::Prepare) + cycles(planned, load) + cycles_in(planned, Phase::Finish);
  };
  const Plan& whole = plan(tile(load));
  const auto is_large = [&](const Kernel& kernel) { return kernel.tiling.cycles > crew.meeting; };
  if (crew.threads == 1 || whole.repetitive || std::ranges::none_of(whole.kernels, is_large)) return latency_of(whole);
  Plan split = whole;
  split_kernels(split, crew);
  return latency_of(split);
}

Schedule Scheduler::schedule(Load load, Crew crew) && { return finish(std::move(plan(tile(load))), crew); }

}  // namespace netc
