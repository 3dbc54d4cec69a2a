#include "compiler/update.hpp"

#include "compiler/graph/arrays.hpp"

namespace netc {
namespace {

Value knob(Knob which, Value like) {
  return broadcast(like.graph->site({Role::Knob, static_cast<uint32_t>(which)}, {}), like.shape());
}

// One pattern's gradient is often an outer product, of which the factor that is known sooner can take the step's size.
Value times(Value step, Value gradient) {
  if (gradient->is(Kind::Total)) gradient = gradient.operand(0);
  if (!gradient->is(Op::Mul)) return step * gradient;
  const auto source = [&](size_t k) {
    return gradient.operand(k)->is(Kind::View) ? gradient.operand(k)->operands[0] : gradient->operands[k];
  };
  const size_t sooner = source(0) < source(1) ? 0 : 1;
  return step * gradient.operand(sooner) * gradient.operand(1 - sooner);
}

std::vector<Value> descend(const UpdateRule& rule, Value weights, Value gradient, const std::vector<Value>& moments) {
  const Value rate = knob(Knob::Rate, weights), scale = knob(Knob::Scale, weights);
  if (rule.momentum == 0 && rule.decay == 0) return {weights - times(rate * scale, gradient)};
  const Value slope = rule.decay == 0 ? scale * gradient : scale * gradient + rule.decay * weights;
  if (rule.momentum == 0) return {weights - rate * slope};
  const Value velocity = rule.momentum * moments[0] + slope;
  return {weights - rate * velocity, velocity};
}

std::vector<Value> adam(const UpdateRule& rule, Value weights, Value slope, const std::vector<Value>& moments) {
  constexpr double epsilon = 1e-8;
  const Value first = moments[0] + (1 - adam_first_decay) * (slope - moments[0]);
  const Value second = adam_second_decay * moments[1] + (1 - adam_second_decay) * slope * slope;
  const Value kept = rule.decay == 0 ? weights : knob(Knob::Shrink, weights) * weights;
  const Value step = first / (map(Op::Sqrt, second) * knob(Knob::Sharpness, weights) + epsilon);
  return {kept - knob(Knob::Rate, weights) * step, first, second};
}

// The moments are the last slope and the last step, which is 0 only before the first update.
std::vector<Value> rprop(Value weights, Value slope, const std::vector<Value>& moments) {
  constexpr double shrink = 0.5, grow = 1.2, least = 1e-6, most = 50;
  const Value agreement = slope * moments[0], turned = less(agreement, 0);
  const Value last = select(moments[1], moments[1], knob(Knob::Rate, weights));
  const Value wanted = last * select(turned, shrink, select(less(0, agreement), grow, 1));
  const Value step = map(Op::Min, {map(Op::Max, {wanted, least}), most});
  const Value followed = select(turned, 0, slope);
  return {weights - map(Op::Sign, followed) * step, followed, step};
}

}  // namespace

std::vector<Value> update(const UpdateRule& rule, Value weights, Value gradient, const std::vector<Value>& moments) {
  if (rule.method == UpdateRule::Method::GradientDescent) return descend(rule, weights, gradient, moments);
  const Value slope = knob(Knob::Scale, weights) * gradient;
  return rule.method == UpdateRule::Method::Adam ? adam(rule, weights, slope, moments) : rprop(weights, slope, moments);
}

}  // namespace netc
