// Finds kernels that differ only in their places in memory and their constants, so that one piece of code serves
// them all. A network that is wired unit by unit then compiles in about the time that it takes to read.
#include <algorithm>
#include <bit>

#include "compiler/schedule/plan.hpp"

namespace netc {
namespace {

using Column = std::vector<int64_t>;  // a number for each of the kernels that are alike

class Sharing {
 public:
  Sharing(Plan& plan, std::span<Kernel* const> alike) : plan_(plan), alike_(alike), shared_(*alike[0]) {}

  Kernel run() && {
    for (TermId id = 0; id < shared_.terms.size(); ++id) {
      Term& term = shared_.terms[id];
      if (term.kind == Term::Kind::Number)
        share_number(id);
      else if (term.kind == Term::Kind::Load)
        share_place(term.access, [&](const Kernel& kernel) -> auto& { return kernel.terms[id].access; });
    }
    for (size_t k = 0; k < shared_.stores.size(); ++k) {
      share_place(shared_.stores[k].access, [&](const Kernel& kernel) -> auto& { return kernel.stores[k].access; });
    }
    for (size_t k = 0; k < alike_.size(); ++k) {
      std::vector<int64_t>& call = alike_[k]->call;
      call.assign(1 + arguments_.size(), std::ssize(plan_.shared));
      for (const auto& [column, argument] : arguments_) call[1 + argument] = column[k];
    }
    shared_.call = alike_[0]->call;
    return std::move(shared_);
  }

 private:
  // Places that move together share an argument, and so are still known to be neighbours.
  int argument_for(Column shifts) { return arguments_.try_emplace(std::move(shifts), arguments_.size()).first->second; }

  template <class AccessIn>
  void share_place(Access& access, AccessIn access_in) {
    Column shifts;
    for (const Kernel* kernel : alike_) shifts.push_back(plan_.offset(access_in(*kernel)) - plan_.offset(access));
    if (std::ranges::count(shifts, 0) < std::ssize(shifts)) access.shift = argument_for(std::move(shifts));
  }

  void share_number(TermId id) {
    const auto bits = [&](const Kernel* kernel) { return std::bit_cast<uint64_t>(kernel->terms[id].number); };
    if (std::ranges::count(alike_, bits(alike_[0]), bits) == std::ssize(alike_)) return;
    const Layout layout = {.region = Region::Tables, .offset = std::ssize(plan_.tables), .shape = {1}, .strides = {0}};
    for (const Kernel* kernel : alike_) plan_.tables.push_back(kernel->terms[id].number);
    Column shifts(alike_.size());
    std::iota(shifts.begin(), shifts.end(), 0);
    shared_.terms[id] = {.kind = Term::Kind::Load,
                         .access = {.buffer = plan_.add({"constants", layout}),
                                    .index = {Affine::fixed(0, shared_.extents.size())},
                                    .shift = argument_for(std::move(shifts))}};
  }

  Plan& plan_;
  std::span<Kernel* const> alike_;
  Kernel shared_;
  std::map<Column, int> arguments_;
};

}  // namespace

Fingerprint fingerprint(const Plan& plan, const Kernel& kernel) {
  Fingerprint print;
  print.reserve(12 * (kernel.terms.size() + kernel.stores.size() + 1));
  print.assign(kernel.extents.begin(), kernel.extents.end());
  const auto add = [&](auto... numbers) { (print.push_back(static_cast<int64_t>(numbers)), ...); };
  const auto add_access = [&](const Access& access) {
    const Buffer& buffer = plan.buffers[access.buffer];
    add(buffer.layout.region, buffer.per_pattern ? buffer.layout.strides.back() : 0, access.pick.value_or(-1),
        plan.pick_stride(access));
    if (buffer.layout.region == Region::Data) add(access.index.back().offset);  // which no shift can stand for
    for (size_t axis = 0; axis < kernel.extents.size(); ++axis) add(plan.stride(access, axis));
  };
  add(0, kernel.reduced, kernel.source_axis.value_or(-1), kernel.renewed.value_or(-1), kernel.loop != 0,
      plan.loops[plan.loops[kernel.loop].in_time].kind, kernel.terms.size());
  for (const Term& term : kernel.terms) {
    add(term.kind, term.op, term.axes);
    print.insert(print.end(), term.operands.begin(), term.operands.end());
    if (term.kind == Term::Kind::Index) {
      add(term.access.index[0].offset);
      std::ranges::for_each(term.access.index[0].strides, add);
    }
    if (term.kind == Term::Kind::Load) add_access(term.access);
  }
  for (const Store& store : kernel.stores) {
    add(store.value, store.combine, store.fresh, plan.ends_in_padding(kernel, store.access));
    add_access(store.access);
  }
  return print;
}

void share_kernels(Plan& plan) {
  constexpr double worth_a_call = 150;  // cycles
  const auto needs_routine = [&](const Kernel& kernel) { return plan.repetitive || profiling() || kernel.pieces > 1; };
  std::map<Fingerprint, std::vector<Kernel*>> groups;
  for (Kernel& kernel : plan.kernels) {
    if (!needs_routine(kernel) && kernel.tiling.cycles < worth_a_call) continue;
    Fingerprint print = fingerprint(plan, kernel);
    print.push_back(static_cast<int64_t>(kernel.tiling.lane_axis.value_or(-1)));
    groups[std::move(print)].push_back(&kernel);
  }
  for (const auto& [print, alike] : groups) {
    if (alike.size() > 1 || needs_routine(*alike[0])) plan.shared.push_back(Sharing(plan, alike).run());
  }
}

}  // namespace netc
