#include "tests/generated/agreement.hpp"

#include "runtime/run/gradient.hpp"

namespace netc {
namespace {

constexpr double nudge = 1e-5;

int64_t up_to(Random& random, int64_t most) { return 1 + static_cast<int64_t>(random.bits() % most); }

double total(const Elements& elements) { return std::reduce(elements.begin(), elements.end()); }

double greatest(const Elements& elements) {
  double most = 0;
  for (const double element : elements) most = std::max(most, std::abs(element));
  return most;
}

// `expected` is at the weights, and then to either side. An element may be what is left of terms as large as `scale`.
void compare(std::string_view what, const Elements& found, const std::array<Elements, 3>& expected, double scale,
             const Build& build) {
  const auto& [middle, below, above] = expected;
  const bool single = build.precision == Precision::F32;
  if (found.size() != middle.size()) fail("{} has {} elements, not {}", what, found.size(), middle.size());
  for (size_t k = 0; k < found.size(); ++k) {
    const double spread = std::abs(below[k] - middle[k]) + std::abs(above[k] - middle[k]);
    const double tolerance = single ? 2 * spread + 5e-5 * scale : 1e-5 * spread + 1e-10 * scale;
    if (std::abs(found[k] - middle[k]) <= tolerance) continue;
    fail("{}: element {} of {} is {}, not {} ± {:.1e} ({})", what, k, found.size(), found[k], middle[k], tolerance,
         to_string(build));
  }
}

std::vector<NodeId> outputs_of(const Network& network) {
  std::vector<NodeId> nodes;
  nodes.reserve(network.outputs.size());
  for (const Network::Output& output : network.outputs) nodes.push_back(output.node);
  return nodes;
}

// Forward mode pushes a direction for each element, so the value is a small one if there is any.
NodeId any_variable(const Network& network, Random& random) {
  NodeId node = 0;
  for (int tries = 0; tries < 10; ++tries) {
    node = network.values[random.bits() % network.values.size()].node;
    if (size_of(network.graph.node(node).shape) <= 40) break;
  }
  return node;
}

}  // namespace

Agreement::Agreement(Trial& trial, Random& random)
    : trial_(trial),
      random_(random),
      values_(outputs_of(trial.network)),
      variable_(any_variable(trial.network, random)),
      reference_(trial, values_, variable_) {
  if (trial.weights.empty()) trial.draw_weights(random);
  if (trial.rows.empty()) {
    const int64_t rows = up_to(random, std::clamp<int64_t>(1'500'000 / reference_.cost(), 6, 90));
    const int64_t longest = up_to(random, 3) == 1 ? rows : 6;
    while (std::ssize(trial.rows) < rows) {
      trial.draw_rows(random, up_to(random, std::min(longest, rows - std::ssize(trial.rows))));
      trial.end_sequence();
    }
  }
  for (const Elements& weight : trial.weights) {
    std::ranges::generate(direction_.emplace_back(weight.size()), [&] { return static_cast<float>(random.normal()); });
  }
  reference_.fetch_noise();
  expected_ = expect(trial.items());
}

Agreement::Expected Agreement::expect(int64_t items) const {
  const auto moved = [&](double distance) {
    Weights weights = trial_.weights;
    for (size_t k = 0; k < weights.size(); ++k) {
      for (size_t i = 0; i < weights[k].size(); ++i) weights[k][i] += distance * direction_[k][i];
    }
    return reference_.at(weights, items);
  };
  return {moved(0), moved(-nudge), moved(nudge)};
}

Build Agreement::any_build(std::optional<LanesAre> lanes) {
  Build build = {cpus()[random_.bits() % cpus().size()], up_to(random_, 2) == 1 ? Precision::F32 : Precision::F64};
  build.order = up_to(random_, 2) == 1 ? WeightOrder::Rows : WeightOrder::Fullest;
  // A crew that costs nothing cuts nearly every kernel.
  if (up_to(random_, 6) == 1) build.crew = {static_cast<int>(1 + up_to(random_, 2)), 0, up_to(random_, 2) - 1.0};
  if (!lanes) return build;
  const int64_t width = *lanes == LanesAre::Patterns ? up_to(random_, 4) * find_target(build.cpu).lanes(build.precision)
                                                     : up_to(random_, up_to(random_, 12));
  const int64_t steps = trial_.network.recurrent ? up_to(random_, up_to(random_, 9)) : 1;
  build.tile = {*lanes, width * steps, !trial_.network.recurrent && width >= trial_.items(), steps};
  return build;
}

void Agreement::compare_result(std::string_view what, const Elements& found, size_t result, const Build& build) const {
  const auto& [middle, below, above] = expected_;
  compare(what, found, {middle.values[result], below.values[result], above.values[result]},
          0.1 + greatest(middle.values[result]), build);
}

void Agreement::compare_gradient(const std::string& what, const Weights& found, const Expected& expected,
                                 const Build& build) const {
  const auto& [middle, below, above] = expected;
  double overall = 1;
  for (const Elements& gradient : middle.gradient) overall = std::max(overall, greatest(gradient));
  for (size_t k = 0; k < found.size(); ++k) {
    compare(what + trial_.network.signature.weights[k].name, found[k],
            {middle.gradient[k], below.gradient[k], above.gradient[k]}, 0.05 * overall + greatest(middle.gradient[k]),
            build);
  }
}

void Agreement::check_values(const Build& build) const {
  const Results found = trial_.run({.values = values_, .training = true}, build);
  for (size_t k = 0; k < values_.size(); ++k)
    compare_result(trial_.network.graph.name(values_[k]), found.values[k], k, build);
}

void Agreement::check_gradient(const Build& build) const {
  const Results found = trial_.run({.goal = Query::Goal::Gradient, .training = true}, build);
  compare_result("E", found.values[0], error_result(), build);
  compare_gradient("∂E/∂", found.gradient, expected_, build);
}

void Agreement::check_shared_gradient(int threads, const Build& build) const {
  const std::unique_ptr<Setup> setup = trial_.set_up(build);
  GradientPass pass(*setup, {.batch = load_of(setup->data, trial_.items()), .threads = threads});
  pass.run(setup->all_patterns(0));
  compare_gradient(fmt::format("on {} threads, ∂E/∂", threads), pass.gradient(), expected_, build);
}

void Agreement::check_tangent(const Build& build) const {
  const Results found = trial_.run({.goal = Query::Goal::Tangent, .training = true}, build, direction_);
  compare_result("E in forward mode", found.values[0], error_result(), build);
  const auto slope = [&](size_t k) { return Elements{dot(expected_[k].gradient, direction_)}; };
  const double scale = 0.1 + std::sqrt(dot(expected_[0].gradient, expected_[0].gradient));
  compare("the slope of E", {total(found.values[1])}, {slope(0), slope(1), slope(2)}, scale, build);
}

void Agreement::check_backpropagated(Mode mode, const Build& build) const {
  const Results found =
      trial_.run({.goal = Query::Goal::Backpropagated, .variable = variable_, .mode = mode, .training = true}, build);
  compare_result("∂E/∂" + trial_.network.graph.name(variable_), found.values[0], error_result() + 1, build);
}

void Agreement::check_step(UpdateRule::Method method, const Build& build) const {
  const std::vector<Weights> after = trial_.step({method}, build);
  Weights gradient = trial_.weights;
  for (size_t k = 0; k < gradient.size(); ++k) {
    Elements moved(gradient[k].size()), due = moved;
    std::ranges::transform(trial_.weights[k], after[0][k], moved.begin(), std::minus());
    gradient[k] = moved;
    if (method != UpdateRule::Method::Adam) continue;
    for (size_t i = 0; i < moved.size(); ++i) {
      gradient[k][i] = after[1][k][i] / (1 - adam_first_decay);
      due[i] = after[1][k][i] / (std::sqrt(1 - adam_second_decay) * std::abs(gradient[k][i]) + 1e-8);
    }
    compare("the move of " + trial_.network.signature.weights[k].name, moved, {due, due, due}, 1, build);
  }
  compare_gradient("in one step, ∂E/∂", gradient, expect(1), build);
}

void Agreement::check_differences() const {
  const auto error = [&](size_t k) { return total(expected_[k].values[error_result()]); };
  const auto slope = [&](size_t k) { return dot(expected_[k].gradient, direction_); };
  const double before = (error(0) - error(1)) / nudge, after = (error(2) - error(0)) / nudge;
  const double bend = std::abs(after - before) + std::abs(slope(2) - slope(0)) + std::abs(slope(1) - slope(0));
  if (std::abs((before + after) / 2 - slope(0)) <= bend + 1e-7 * (1 + std::abs(error(0)))) return;
  fail("the slope of E is {}, but its differences are {} and {}", slope(0), before, after);
}

}  // namespace netc
