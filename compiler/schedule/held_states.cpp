#include "compiler/schedule/held_states.hpp"

#include <algorithm>
#include <set>

#include "compiler/loops/forwarding.hpp"

namespace netc {

HeldStates::HeldStates(Builder& builder, const Plan& plan, LoopId loop, std::span<const Kernel> kernels)
    : builder_(builder), plan_(plan), forwards_(plan.loops[loop].kind == Loop::Kind::Forwards) {
  std::set<BufferId> used;
  for (const Kernel& kernel : kernels) {
    if (plan.loops[kernel.loop].in_time != loop) break;
    if (!kernel.tiling.straight || !kernel.call.empty()) return;
    kernel.for_each_load([&](const Access& load) { used.insert(load.buffer); });
    for (const Store& store : kernel.stores) used.insert(store.access.buffer);
  }
  for (const Plan::State& state : plan.states) {
    if (used.contains(state.before) && used.contains(state.steps)) add(state);
  }
  if (std::ssize(pieces_) > plan.target.vector_registers / 3) pieces_.clear();
}

void HeldStates::add(const Plan::State& state) {
  Layout step = plan_.buffers[state.before].layout;
  const int64_t stride = step.strides.back(), to_next = plan_.buffers[state.steps].layout.offset - step.offset;
  const int64_t array = plan_.base(state.before);
  std::set<int64_t> positions;
  for (int64_t k = 0; k < plan_.tile.width(); ++k, step.offset += stride)
    step.for_each_position([&](int64_t position) { positions.insert(position); });
  for (const int64_t position : positions) {
    Piece* last = pieces_.empty() || pieces_.back().before.array != array ? nullptr : &pieces_.back();
    if (last && last->before.offset + last->count == position && last->count < plan_.lanes()) {
      ++last->count;
    } else {
      pieces_.push_back({{step.region, position, {}, array}, 1, to_next, stride});
    }
  }
}

Vector HeldStates::read(const Piece& piece, Stretch time, int64_t shift) const {
  Address from = piece.before;
  from.offset += shift;
  advance(from, time, piece.pattern_stride);
  const Vector known = just_stored(builder_, from, piece.count);
  return known ? known : load_at_least(builder_, from, piece.count);
}

Vectors HeldStates::first() const {
  const Stretch start = {.offset = forwards_ ? 0 : plan_.tile.patterns - plan_.tile.width()};
  Vectors states;
  for (const Piece& piece : pieces_) states.push_back(read(piece, start, 0));
  return states;
}

void HeldStates::offer(Stretch time, const Vectors& states) const {
  for (size_t k = 0; k < pieces_.size(); ++k) {
    Address to = pieces_[k].before;
    advance(to, time, pieces_[k].pattern_stride);
    builder_.store(to, states[k], pieces_[k].count, pieces_[k].count == 1);
  }
}

Vectors HeldStates::next(Stretch time) const {
  Vectors states;
  for (const Piece& piece : pieces_) states.push_back(read(piece, time, piece.to_next));
  return states;
}

}  // namespace netc
