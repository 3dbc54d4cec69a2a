#include "compiler/schedule/schedule.hpp"

#include "compiler/schedule/plan.hpp"

namespace netc {
namespace {

Plan make_plan(const Job& job, Tile tile) {
  Plan plan = lower(job, tile);
  fuse(plan);
  choose_lanes(plan);
  allocate(plan);
  return plan;
}

double cycles_of(const Plan& plan) {
  double cycles = 0;
  for (const Kernel& kernel : plan.kernels) {
    if (kernel.phase == Phase::Tile || kernel.phase == Phase::Back)
      cycles += kernel.tiling.cycles * plan.rounds(kernel);
  }
  return cycles;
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

// A tile should go forward and back within the second-level cache. But each tile reads all the weights, so where
// these do not fit there themselves, tiles are made large instead.
Plan plan_across_patterns(const Job& job, Load load) {
  constexpr int64_t cache_bytes = 640 << 10;
  const int lanes = job.target.lanes(job.precision);
  int64_t weight_bytes = 0;
  for (const auto& [site, layout] : job.sites) weight_bytes += layout.size * bytes_of(job.precision);
  for (int64_t most = weight_bytes > cache_bytes || load.steps ? 128 : 64;; most /= 2) {
    const int64_t widest = load.steps ? std::min<int64_t>(most, 4 * lanes) : most;
    Plan plan = make_plan(job, even_tile(LanesAre::Patterns, load, widest, most, lanes));
    const int64_t bytes = (plan.scratch_size + plan.tape_size) * bytes_of(job.precision);
    if (most == lanes || bytes <= std::max(cache_bytes, 2 * weight_bytes)) return plan;
  }
}

Plan best_plan(const Job& job, Load load) {
  constexpr int64_t most_across_units = 12, most_with_steps = 64;
  const auto across_units = [&] {
    return make_plan(job, even_tile(LanesAre::Units, load, most_across_units, most_with_steps, 1));
  };
  if (load.width == 1) return across_units();
  Plan plan = plan_across_patterns(job, load);
  if (4 * load.width > 3 * round_up(load.width, plan.tile.width())) return plan;
  const auto cost = [&](const Plan& one) { return cycles_of(one) * static_cast<double>(one.tile.needed_for(load)); };
  Plan other = across_units();
  return cost(other) < cost(plan) ? std::move(other) : std::move(plan);
}

Schedule finish(Plan plan) {
  share_kernels(plan);
  const auto layout = [&](BufferId buffer) { return plan.buffers[buffer].layout; };
  Schedule result = {generate(plan), plan.tile};
  for (const auto& [site, buffer] : plan.sites) result.sites[site] = layout(buffer);
  for (const BufferId buffer : plan.results) result.results.push_back(layout(buffer));
  result.results_come_back = plan.results_come_back;
  for (const auto& [forwards, carry, steps] : plan.states)
    result.states.push_back({forwards, layout(carry), layout(steps)});
  for (const auto& [loop, settling] : plan.settlings) {
    result.settlings.push_back({settling.name, settling.is_slope, settling.phase, layout(settling.moving)});
  }
  result.scratch_size = plan.scratch_size;
  result.tape_size = plan.tape_size;
  result.cycles = cycles_of(plan);
  return result;
}

}  // namespace

Schedule schedule(const Job& job, Tile tile) { return finish(make_plan(job, tile)); }
Schedule schedule(const Job& job, Load load) { return finish(best_plan(job, load)); }

}  // namespace netc
