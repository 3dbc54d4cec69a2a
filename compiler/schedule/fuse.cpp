// Joins kernels that run over the same loops, so that values pass between them in registers.
#include <algorithm>

#include "compiler/schedule/plan.hpp"

namespace netc {
namespace {

class Fusion {
 public:
  explicit Fusion(Plan& plan)
      : plan_(plan), last_read_(plan.buffers.size(), -1), last_write_(plan.buffers.size(), -1) {}

  void run() {
    for (Kernel& kernel : std::exchange(plan_.kernels, {})) {
      const auto [latest, first] = latest_.try_emplace(key_of(kernel));
      const bool joins =
          !first && worth_joining(plan_.kernels[latest->second], kernel) && may_join(latest->second, kernel);
      const int64_t at = latest->second = joins ? latest->second : std::ssize(plan_.kernels);
      kernel.for_each_load([&](const Access& load) { last_read(load) = std::max(last_read(load), at); });
      for (const Store& store : kernel.stores) last_write(store.access) = at;
      joins ? join(plan_.kernels[at], kernel) : plan_.kernels.push_back(std::move(kernel));
    }
    drop_unread_stores();
  }

 private:
  int64_t& last_read(const Access& access) { return last_read_[plan_.base(access.buffer)]; }
  int64_t& last_write(const Access& access) { return last_write_[plan_.base(access.buffer)]; }

  // Phase, the loop around, its own loops, those that it reduces, and the loops along which the result is contiguous
  // and so can be stored as vectors.
  using Key = std::tuple<Phase, LoopId, Shape, AxisSet, AxisSet>;

  Key key_of(const Kernel& kernel) const {
    AxisSet contiguous = 0;
    for (size_t axis = 0; axis < kernel.extents.size(); ++axis) {
      contiguous |= AxisSet{plan_.stride(kernel.stores[0].access, axis) == 1} << axis;
    }
    return {kernel.phase, kernel.loop, kernel.extents, kernel.reduced, contiguous};
  }

  bool worth_joining(const Kernel& group, const Kernel& kernel) const {
    // Beyond these a body spills registers, and its rounds no longer overlap in the processor.
    constexpr int most_instructions = 80, most_instructions_reduced = 48, most_results_reduced = 6;
    const auto plain = [](const Kernel& k) { return !k.source_axis && !k.stores[0].access.pick; };
    if (!plain(group) || !plain(kernel)) return false;
    if (kernel.reduced != 0 && group.stores.size() >= most_results_reduced) return false;
    const int limit = kernel.reduced != 0 ? most_instructions_reduced : most_instructions;
    if (group.cost() + kernel.cost() > limit && (kernel.terms.size() > 1 || group.stores.size() > limit)) return false;

    bool shares_load = false, follows = false;
    kernel.for_each_load([&](const Access& load) {
      if (kernel.extents.size() <= 2 || kernel.axes_of(load) != 0)  // a scalar is too little for matrices to share
        group.for_each_load([&](const Access& other) { shares_load |= other == load; });
      for (const Store& store : group.stores) follows |= store.access.buffer == load.buffer;
    });
    // Chains of scalar formulas would come in endless combinations, of which no two could share their code.
    if (plan_.repetitive && kernel.extents.size() == 1)
      return shares_load && kernel.terms.size() <= 3 && group.stores.size() < most_results_reduced &&
             group.terms.size() <= 3 * group.stores.size();
    return shares_load || follows || kernel.extents.size() == 1;
  }

  static const Store* source_of(const Kernel& group, const Access& load) {
    const Store* found = nullptr;
    for (const Store& store : group.stores) {
      if (store.access.buffer != load.buffer) continue;
      if (!store.fresh || group.reduced != 0) return nullptr;
      if (store.access == load) found = &store;
    }
    return found;
  }

  // The kernel moves up into the group, which it may depend on only point by point. A body loads before it stores.
  bool may_join(int64_t at, const Kernel& kernel) {
    const Kernel& group = plan_.kernels[at];
    bool safe = true;
    kernel.for_each_load([&](const Access& load) {
      safe &= last_write(load) < at || (last_write(load) == at && source_of(group, load));
    });
    const Store& store = kernel.stores[0];
    const BufferId buffer = store.access.buffer;
    safe &= last_write(store.access) <= at && last_read(store.access) <= at;
    group.for_each_load(
        [&](const Access& load) { safe &= load.buffer != buffer || (load == store.access && group.reduced == 0); });
    for (const Store& earlier : group.stores) {
      safe &= earlier.access.buffer != buffer || store.fresh || !earlier.fresh || earlier.access == store.access;
    }
    return safe;
  }

  static void join(Kernel& group, const Kernel& kernel) {
    std::vector<TermId> image;
    for (Term term : kernel.terms) {
      for (TermId& operand : term.operands) operand = image[operand];
      if (term.access.pick) term.access.pick = image[*term.access.pick];
      const Store* source = term.kind == Term::Kind::Load ? source_of(group, term.access) : nullptr;
      image.push_back(source ? source->value : group.add(std::move(term)));
    }
    group.stores.push_back(kernel.stores[0]);
    group.stores.back().value = image[kernel.stores[0].value];
  }

  void drop_unread_stores() {
    std::vector<bool> read(plan_.buffers.size());
    for (const Kernel& kernel : plan_.kernels)
      kernel.for_each_load([&](const Access& load) { read[load.buffer] = true; });
    for (Kernel& kernel : plan_.kernels) {
      std::erase_if(kernel.stores, [&](const Store& store) {
        return !read[store.access.buffer] && !plan_.buffers[plan_.base(store.access.buffer)].kept;
      });
    }
    std::erase_if(plan_.kernels, [](const Kernel& kernel) { return kernel.stores.empty(); });
  }

  Plan& plan_;
  std::map<Key, int64_t> latest_;
  std::vector<int64_t> last_read_, last_write_;  // by buffer: a position among the new kernels
};

}  // namespace

void fuse(Plan& plan) {
  constexpr size_t many_kernels = 400;
  plan.repetitive = plan.kernels.size() > many_kernels;
  Fusion(plan).run();
}

}  // namespace netc
