// Places buffers in memory. One that is no longer needed makes room for the next, which finds it in the cache.
#include <algorithm>

#include "compiler/schedule/plan.hpp"

namespace netc {
namespace {

struct Life {
  size_t last_use = 0;  // a kernel's place in the list; in a loop, that of the loop's last
  uint32_t phases = 0;
  std::optional<LoopId> time_loop;  // that all its uses are in, or else 0
};

constexpr uint32_t bit(Phase phase) { return 1U << static_cast<int>(phase); }

template <class Visit>
void for_each_buffer(const Plan& plan, const Kernel& kernel, Visit visit) {
  kernel.for_each_load([&](const Access& load) { visit(plan.base(load.buffer)); });
  for (const Store& store : kernel.stores) visit(plan.base(store.access.buffer));
}

std::vector<Life> find_lives(const Plan& plan) {
  std::vector<size_t> loop_ends(plan.loops.size());
  for (size_t k = 0; k < plan.kernels.size(); ++k) loop_ends[plan.loops[plan.kernels[k].loop].outermost] = k;
  std::vector<Life> lives(plan.buffers.size());
  for (size_t k = 0; k < plan.kernels.size(); ++k) {
    const Kernel& kernel = plan.kernels[k];
    const Loop& loop = plan.loops[kernel.loop];
    for_each_buffer(plan, kernel, [&](BufferId id) {
      Life& life = lives[id];
      life.last_use = kernel.loop == 0 ? k : loop_ends[loop.outermost];
      life.phases |= bit(kernel.phase);
      life.time_loop = life.time_loop.value_or(loop.in_time) == loop.in_time ? loop.in_time : 0;
    });
  }
  for (const BufferId id : plan.results) lives[id].phases |= plan.results_come_back ? bit(Phase::Back) : 0;
  for (const auto& [site, id] : plan.sites) lives[id].phases &= ~bit(Phase::Back);  // the caller fills these again
  return lives;
}

// What only one step of a time loop sees needs room for only that step.
void shrink_to_one_step(const Plan& plan, Buffer& buffer) {
  Shape shape = buffer.layout.shape;
  shape.back() = plan.tile.width();
  buffer.layout = Layout::of(shape, plan.lanes(), buffer.layout.contiguous_axis());
  buffer.per_pattern = false;
}

}  // namespace

void allocate(Plan& plan) {
  const std::vector<Life> lives = find_lives(plan);
  std::map<int64_t, std::vector<int64_t>> vacant;  // offsets, by size
  const auto place = [&](Buffer& buffer) {
    if (std::exchange(buffer.placed, true)) return;
    int64_t& size = buffer.layout.region == Region::Tape ? plan.tape_size : plan.scratch_size;
    if (std::vector<int64_t>& offsets = vacant[buffer.layout.size]; !offsets.empty()) {
      buffer.layout.offset = offsets.back();
      offsets.pop_back();
    } else {
      buffer.layout.offset = std::exchange(size, size + buffer.layout.size);
    }
  };

  std::multimap<size_t, BufferId> ending;
  for (BufferId id = 0; id < plan.buffers.size(); ++id) {
    Buffer& buffer = plan.buffers[id];
    const Life& life = lives[id];
    if (buffer.per_pattern && !buffer.placed) {
      if (life.phases == (bit(Phase::Tile) | bit(Phase::Back))) buffer.layout.region = Region::Tape;
      if (life.time_loop.value_or(0) != 0 && !buffer.kept) shrink_to_one_step(plan, buffer);
    }
    const bool prepared = (life.phases & bit(Phase::Prepare)) != 0 && (buffer.kept || std::popcount(life.phases) > 1);
    if (prepared && plan.tile.prepared_on_tape && !buffer.placed) buffer.layout.region = Region::Tape;
    // A buffer that spans phases must outlast every tile.
    if (buffer.kept || buffer.placed || std::popcount(life.phases) > 1) {
      place(buffer);
    } else if (life.phases != 0) {
      ending.emplace(life.last_use, id);
    }
  }
  for (size_t k = 0; k < plan.kernels.size(); ++k) {
    for_each_buffer(plan, plan.kernels[k], [&](BufferId id) { place(plan.buffers[id]); });
    for (auto [entry, end] = ending.equal_range(k); entry != end; ++entry) {
      const Layout& layout = plan.buffers[entry->second].layout;
      vacant[layout.size].push_back(layout.offset);
    }
  }
  for (Buffer& buffer : plan.buffers) {
    if (!buffer.part_of) continue;
    buffer.layout.region = plan.buffers[*buffer.part_of].layout.region;
    buffer.layout.offset += plan.buffers[*buffer.part_of].layout.offset;
  }
}

}  // namespace netc
