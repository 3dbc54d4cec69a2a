// Places buffers in the scratch memory. One that is no longer needed makes room for the next, which finds it in the
// cache.
#include "compiler/schedule/plan.hpp"

namespace netc {
namespace {

template <class Visit>
void for_each_buffer(const Kernel& kernel, Visit visit) {
  kernel.for_each_load([&](const Access& load) { visit(load.buffer); });
  for (const Store& store : kernel.stores) visit(store.access.buffer);
}

}  // namespace

void allocate(Plan& plan) {
  // A buffer that spans phases must outlast every tile.
  std::vector<const Kernel*> last_use(plan.buffers.size());
  std::vector<bool> lasting(plan.buffers.size());
  for (const Kernel& kernel : plan.kernels) {
    for_each_buffer(kernel, [&](BufferId id) {
      if (last_use[id] && last_use[id]->phase != kernel.phase) lasting[id] = true;
      last_use[id] = &kernel;
    });
  }

  std::map<int64_t, std::vector<int64_t>> vacant;  // offsets, by size
  const auto place = [&](Buffer& buffer) {
    if (std::exchange(buffer.placed, true)) return;
    if (std::vector<int64_t>& offsets = vacant[buffer.layout.size]; !offsets.empty()) {
      buffer.layout.offset = offsets.back();
      offsets.pop_back();
    } else {
      buffer.layout.offset = std::exchange(plan.scratch_size, plan.scratch_size + buffer.layout.size);
    }
  };
  for (BufferId id = 0; id < plan.buffers.size(); ++id) {
    lasting[id] = lasting[id] || plan.buffers[id].kept || plan.buffers[id].placed;
    if (lasting[id]) place(plan.buffers[id]);
  }
  for (const Kernel& kernel : plan.kernels) {
    for_each_buffer(kernel, [&](BufferId id) { place(plan.buffers[id]); });
    for_each_buffer(kernel, [&](BufferId id) {
      if (lasting[id] || last_use[id] != &kernel) return;
      last_use[id] = nullptr;
      vacant[plan.buffers[id].layout.size].push_back(plan.buffers[id].layout.offset);
    });
  }
}

}  // namespace netc
