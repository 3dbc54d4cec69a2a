// Writes a plan in the loop IR: its kernels in turn, inside the loops over time and towards fixed points.
#include <algorithm>

#include "compiler/schedule/held_states.hpp"

namespace netc {
namespace {

using Kernels = std::span<const Kernel>;

std::string describe(const Plan& plan, const Kernel& kernel) {
  std::vector<std::string> names, loops;
  for (const Store& store : kernel.stores) names.push_back(plan.buffers[store.access.buffer].name);
  for (const size_t axis : kernel.tiling.order) {
    if (kernel.extents[axis] == 1) continue;
    loops.push_back(fmt::format("{}{}{} by {}{}", contains(kernel.reduced, axis) ? "reduce " : "", kernel.extents[axis],
                                axis == kernel.pattern_axis() ? " patterns" : "", kernel.tiling.unroll[axis],
                                axis == kernel.tiling.lane_axis ? " vectors" : ""));
  }
  return fmt::format("{}: {}", fmt::join(names, ", "), loops.empty() ? "once" : fmt::to_string(fmt::join(loops, ", ")));
}

// The loop directly inside `outer` that the kernel is in, or else `outer`.
LoopId loop_inside(const Plan& plan, LoopId outer, const Kernel& kernel) {
  LoopId id = kernel.loop;
  while (id != outer && id != 0 && plan.loops[id].parent != outer) id = plan.loops[id].parent;
  return id;
}

// The lanes in which some pattern of this step has not settled.
Vector still_moving(Builder& builder, const Plan& plan, LoopId loop, Stretch time) {
  const Layout& layout = plan.buffers[plan.settlings.at(loop).moving].layout;
  const int64_t patterns = plan.loops[loop].in_time != 0 ? plan.tile.width() : plan.tile.patterns;
  Vector any;
  for (int64_t first = 0; first < patterns; first += builder.lanes()) {
    Address from = {layout.region, layout.offset + first};
    advance(from, time, 1);
    const Vector inside = builder.add(Code::LaneIndex, {}) < static_cast<double>(patterns - first);
    const Vector moving = not_equal(builder.load(from, builder.lanes()), 0) & inside;
    any = any ? any | moving : moving;
  }
  return any;
}

void write_kernel(Builder& builder, const Plan& plan, const Kernel& kernel, Stretch time) {
  builder.add({.code = Code::Comment, .comment = describe(plan, kernel)});
  write_loops(builder, plan, kernel, time);
}

// One instruction for the pieces of a kernel, or for all the other calls that come next. Returns the rest.
Kernels write_calls(Builder& builder, const Plan& plan, Kernels kernels, Stretch time) {
  const Kernel& first = kernels[0];
  const auto is_other = [&](const Kernel& kernel) {
    return kernel.phase != first.phase || kernel.loop != first.loop || kernel.call.empty() || kernel.pieces > 1;
  };
  const int64_t count = first.pieces > 1 ? first.pieces : std::ranges::find_if(kernels, is_other) - kernels.begin();
  Instruction calls = {.code = first.pieces > 1 ? Code::Fork : Code::Call};
  if (first.pieces > 1) calls.address.offset = *plan.forker;
  if (time.counter) calls.operands = {*time.counter};
  for (const Kernel& kernel : kernels.first(count))
    calls.script.insert(calls.script.end(), kernel.call.begin(), kernel.call.end());
  builder.add(std::move(calls));
  return kernels.subspan(count);
}

Stretch time_in(const Plan& plan, LoopId loop, Register step) {
  const int64_t width = plan.tile.width();
  return plan.loops[loop].kind == Loop::Kind::Forwards ? Stretch{step, width}
                                                       : Stretch{step, -width, plan.tile.patterns - width};
}

Routine shared_routine(const Plan& plan, const Kernel& kernel) {
  Routine routine = {describe(plan, kernel), std::ssize(kernel.call) - 1};
  Builder builder(routine, plan.target, plan.precision);
  for (int64_t k = 0; k < routine.arguments; ++k) builder.add({.code = Code::Argument, .count = k});
  const LoopId loop = plan.tile.steps > 1 ? plan.loops[kernel.loop].in_time : 0;
  write_kernel(builder, plan, kernel, loop == 0 ? Stretch() : time_in(plan, loop, builder.add(Code::Step, {}).id));
  return routine;
}

// Writes the first kernel, or all of the loop inside `outer` that it starts. Returns the rest.
Kernels write_next(Builder& builder, const Plan& plan, Kernels kernels, LoopId outer, Stretch time) {
  const LoopId id = loop_inside(plan, outer, kernels[0]);
  if (id == outer && !kernels[0].call.empty()) return write_calls(builder, plan, kernels, time);
  if (id == outer) {
    write_kernel(builder, plan, kernels[0], time);
    return kernels.subspan(1);
  }
  const auto write_round = [&] {
    while (!kernels.empty() && loop_inside(plan, outer, kernels[0]) == id)
      kernels = write_next(builder, plan, kernels, id, time);
  };
  const Loop::Kind kind = plan.loops[id].kind;
  if (kind == Loop::Kind::Settling) {
    builder.add({.code = Code::Comment, .comment = fmt::format("until {} settles", plan.settlings.at(id).name)});
    builder.loop(plan.settle_limit, {}, [&](Register, Vectors none) {
      write_round();
      builder.add(Code::While, {still_moving(builder, plan, id, time)});
      return none;
    });
  } else if (plan.tile.steps == 1) {
    write_round();
  } else {
    builder.add(
        {.code = Code::Comment, .comment = kind == Loop::Kind::Forwards ? "forwards in time" : "backwards in time"});
    const HeldStates held(builder, plan, id, kernels);
    builder.loop(plan.tile.steps, held.first(), [&](Register step, const Vectors& states) {
      time = time_in(plan, id, step);
      held.offer(time, states);
      write_round();
      return held.next(time);
    });
  }
  return kernels;
}

}  // namespace

Module generate(const Plan& plan) {
  constexpr size_t ample_routine = 1000;  // LLVM's time grows faster than a function's length
  Module module = {plan.target,
                   plan.precision,
                   {{"prepare"}, {"tile"}, {"back"}, {"finish"}},
                   {plan.tables.begin(), plan.tables.end()}};
  if (!module.tables.empty()) module.tables.resize(module.tables.size() + plan.lanes());
  for (const Kernel& kernel : plan.shared) module.shared.push_back(shared_routine(plan, kernel));
  for (Kernels left = plan.kernels; !left.empty();) {
    std::vector<Routine>& routines = module.entries[static_cast<size_t>(left[0].phase)].routines;
    if (routines.empty() || routines.back().code.size() > ample_routine) routines.emplace_back();
    Builder builder(routines.back(), plan.target, plan.precision);
    left = write_next(builder, plan, left, 0, {});
  }
  return module;
}

}  // namespace netc
