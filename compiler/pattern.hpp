// The code for one pattern at a time, which predictors and built objects share.
//
// Its links through time are cut: the state comes in like a weight and goes out like a result, so there is no loop.
#pragma once

#include "compiler/llvm/border.hpp"
#include "compiler/pipeline.hpp"

namespace netc {

// Each buffer holds its arrays end to end, in the order declared.
enum class Answer {
  Outputs,   // inputs → outputs, and the next state
  Jacobian,  // inputs → ∂outputs/∂inputs, from a state that stays as it is
  Gradient,  // inputs, targets → E, ∂E/∂w
};

struct PatternPlan {
  // Where one field's figures go among those of a buffer.
  struct Scaling {
    size_t field;
    bool inwards;
    int64_t shifts, factors, count;  // in doubles
  };

  Module module;
  Border border;                    // with no functions yet
  std::vector<std::string> faults;  // a message for each
  std::vector<Scaling> scalings;
  std::vector<Layout> state;  // all zeros at the start of a sequence
  // In elements, each with a vector to spare.
  int64_t tape_size = 0, scratch_size = 0, state_size = 0;
};

// The inputs, and then the targets.
RowLayout pattern_row(const Signature& signature);

// The same machine, with the width of vector that suits one pattern of this network.
Target pattern_target(const Network& network, Target target, Precision precision);

// The context has that row and that target.
PatternPlan plan_pattern(const Context& context, Answer answer);

}  // namespace netc
