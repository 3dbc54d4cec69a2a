// Keeps small states in registers from one step of a time loop to the next.
#pragma once

#include "compiler/schedule/body.hpp"

namespace netc {

class HeldStates {
 public:
  // Takes those that the loop, which `kernels` start with, both reads and writes.
  HeldStates(Builder& builder, const Plan& plan, LoopId loop, std::span<const Kernel> kernels);

  Vectors first() const;
  // Lets the loads of this step find them.
  void offer(Stretch time, const Vectors& states) const;
  Vectors next(Stretch time) const;

 private:
  struct Piece {
    Address before;  // at the first step of a tile
    int count;
    int64_t to_next, pattern_stride;
  };

  void add(const Plan::State& state);
  Vector read(const Piece& piece, Stretch time, int64_t shift) const;

  Builder& builder_;
  const Plan& plan_;
  bool forwards_;
  std::vector<Piece> pieces_;
};

}  // namespace netc
