// Lets work that is done again and again, with a matrix too large for a cache, go through it forwards and
// backwards by turns. It then starts with the part that is still there.
#include <algorithm>

#include "compiler/schedule/plan.hpp"

namespace netc {
namespace {

// What a kernel reads that is the same each time.
int64_t lasting_bytes(const Plan& plan, const Kernel& kernel) {
  int64_t bytes = 0;
  kernel.for_each_load([&](const Access& load) {
    if (!plan.buffers[load.buffer].per_pattern) bytes += plan.layout(load).size * bytes_of(plan.precision);
  });
  return bytes;
}

// A predictor's answer must not depend on how often it has been called, so no sum may change its order. Narrow blocks
// of columns take turns instead.
void alternate_columns(const Plan& plan, Kernel& kernel) {
  Tiling& tiling = kernel.tiling;
  const size_t columns = tiling.order[0], rows = tiling.order.back();
  if (kernel.reduced != AxisSet{1} << rows || tiling.lane_axis != columns || kernel.stores.size() > 1) return;
  const int64_t vectors = kernel.extents[columns] / plan.lanes();
  if (vectors < 8 || kernel.extents[rows] < 8) return;
  std::ranges::fill(tiling.unroll, 1);
  tiling.unroll[columns] = vectors % 3 == 0 && vectors % 4 != 0 ? 3 : 4;
  tiling.unroll[rows] = tiling.chains = 2;
  tiling.alternating = AxisSet{1} << columns;
  tiling.straight = false;
}

// An update for one pattern starts where the forward pass has ended, and ends where the next will start.
void update_backwards(Plan& plan) {
  if (plan.parameter_bytes() <= overflowing_bytes) return;
  for (Kernel& kernel : plan.kernels) {
    if (kernel.reduced == 0 && kernel.extents.size() > 2 &&
        plan.layout(kernel.stores[0].access).region == Region::Parameters)
      kernel.tiling.backwards = ~(AxisSet{1} << kernel.tiling.lane_axis.value_or(0));
  }
}

}  // namespace

void alternate_directions(Plan& plan) {
  if (plan.tile.width() > 1 || plan.repetitive) return;
  if (plan.one_phase() && !plan.turn) update_backwards(plan);
  const auto repeats = [&](const Kernel& kernel) {
    if (plan.turn) return kernel.phase == Phase::Tile && kernel.loop == 0;
    return kernel.loop != 0 && kernel.loop == plan.loops[kernel.loop].in_time && plan.tile.steps > 1;
  };
  std::map<LoopId, int64_t> in_loop;
  for (const Kernel& kernel : plan.kernels) in_loop[kernel.loop] += repeats(kernel) ? lasting_bytes(plan, kernel) : 0;
  for (Kernel& kernel : plan.kernels) {
    if (!repeats(kernel) || kernel.reduced == 0 || kernel.tiling.pass_axis) continue;
    const int64_t own = lasting_bytes(plan, kernel), others = in_loop[kernel.loop] - own;
    if (own + others <= overflowing_bytes || others >= std::min(own, overflowing_bytes)) continue;
    if (plan.turn) {
      alternate_columns(plan, kernel);
    } else {
      kernel.tiling.alternating = ~AxisSet{0};
    }
  }
}

}  // namespace netc
