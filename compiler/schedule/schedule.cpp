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
  for (const Kernel& kernel : plan.kernels) cycles += kernel.phase == Phase::Tile ? kernel.tiling.cycles : 0;
  return cycles;
}

// Splits the patterns into equal tiles of at most `most`, each a multiple of `unit`.
Tile even_tile(LanesAre lanes, int64_t patterns, int64_t most, int64_t unit) {
  const int64_t size = round_up(divide_up(patterns, divide_up(patterns, most)), unit);
  return {lanes, size, size >= patterns};
}

// A tile should go forward and back within the second-level cache. But each tile reads all the weights, so where
// these do not fit there themselves, tiles are made large instead.
Plan plan_across_patterns(const Job& job, int64_t patterns) {
  constexpr int64_t cache_bytes = 640 << 10;
  const int lanes = job.target.lanes(job.precision);
  int64_t weight_bytes = 0;
  for (const auto& [site, layout] : job.sites) weight_bytes += layout.size * bytes_of(job.precision);
  for (int64_t most = weight_bytes > cache_bytes ? 128 : 64;; most /= 2) {
    Plan plan = make_plan(job, even_tile(LanesAre::Patterns, patterns, most, lanes));
    if (most == lanes || plan.scratch_size * bytes_of(job.precision) <= std::max(cache_bytes, 2 * weight_bytes))
      return plan;
  }
}

Plan best_plan(const Job& job, int64_t patterns) {
  constexpr int64_t most_across_units = 12;
  const auto across_units = [&] { return make_plan(job, even_tile(LanesAre::Units, patterns, most_across_units, 1)); };
  if (patterns == 1) return across_units();
  const auto tiles = [&](const Plan& plan) { return static_cast<double>(divide_up(patterns, plan.tile.patterns)); };
  Plan plan = plan_across_patterns(job, patterns);
  if (4 * static_cast<double>(patterns) > 3 * tiles(plan) * static_cast<double>(plan.tile.patterns)) return plan;
  Plan other = across_units();
  return tiles(other) * cycles_of(other) < tiles(plan) * cycles_of(plan) ? std::move(other) : std::move(plan);
}

Schedule finish(const Plan& plan) {
  Schedule result = {generate(plan), plan.tile};
  for (const auto& [site, buffer] : plan.sites) result.sites[site] = plan.buffers[buffer].layout;
  for (const BufferId buffer : plan.results) result.results.push_back(plan.buffers[buffer].layout);
  result.scratch_size = plan.scratch_size;
  result.cycles = cycles_of(plan);
  return result;
}

}  // namespace

Schedule schedule(const Job& job, Tile tile) { return finish(make_plan(job, tile)); }
Schedule schedule(const Job& job, int64_t patterns) { return finish(best_plan(job, patterns)); }

}  // namespace netc
