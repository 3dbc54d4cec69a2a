#include "compiler/update.hpp"

#include "compiler/graph/arrays.hpp"

namespace netc {

std::vector<Value> update(const UpdateRule& rule, Value weights, Value gradient, const std::vector<Value>& moments) {
  const auto knob = [&](Knob which) {
    return broadcast(weights.graph->site({Role::Knob, static_cast<uint32_t>(which)}, {}), weights.shape());
  };
  if (rule.method == UpdateRule::Method::GradientDescent)
    return {weights - knob(Knob::Rate) * knob(Knob::Scale) * gradient};

  constexpr double epsilon = 1e-8;
  const Value slope = knob(Knob::Scale) * gradient;
  const Value first = moments[0] + (1 - adam_first_decay) * (slope - moments[0]);
  const Value second = adam_second_decay * moments[1] + (1 - adam_second_decay) * slope * slope;
  return {weights - knob(Knob::Rate) * (first / (map(Op::Sqrt, second) * knob(Knob::Sharpness) + epsilon)), first,
          second};
}

}  // namespace netc
