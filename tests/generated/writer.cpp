// The statements of a random model.
#include "tests/generated/writer.hpp"

#include <utility>

namespace netc {
namespace {

constexpr std::string_view nodes = R"(node bump(x, centre, width = 1.5) = exp(-((x - centre) / width)^2)
node slope(a, b) = deriv(sin(a * b) + b^2 / 4, b)
node spike(x, gain) { soft = sigmoid(x); return gain * (x > 0.137); deriv x = soft * (1 - soft) }
)";

std::string brackets(const Shape& shape) { return shape.empty() ? "" : to_string(shape); }

}  // namespace

RandomModel random_model(Random& random) { return Writer(random).write(); }

RandomModel Writer::write() && {
  most_elements_ = one_in(8) ? 600 : one_in(2) ? 80 : 20;
  recurrent_ = one_in(3);
  settles_ = one_in(5);
  model_.smooth = !one_in(4);
  input();
  if (one_in(16)) scalar_network();
  for (int64_t left = below(4); left >= 0; --left) statement(2);
  output();
  if (one_in(4)) output();
  model_.source = Text(nodes) + definitions_ + block_.text;
  return std::move(model_);
}

void Writer::define(const Text& name, const Shape& shape, const Text& value, std::string_view keyword) {
  block_.text += fmt::format("{}{}{} = {}\n", keyword, name, brackets(shape), value);
  block_.operands.push_back({name, shape});
}

// An expression that uses the statement before, so that little of the model is dead.
Writer::Text Writer::continued(const Shape& shape) {
  const Text last = adapted(Operand(block_.operands.back()), shape);
  return one_in(4) ? last : combined(last, shape, static_cast<int>(below(3)));
}

void Writer::statement(int depth) {
  if (depth > 0 && recurrent_ && may_hold_state() && one_in(2)) return cycle(depth);
  if (settles_ && may_hold_state() && one_in(2)) return fixed_point();
  if (may_hold_state() && one_in(8)) return derivative();
  if (depth > 0 && one_in(6)) return own_layer(depth);
  if (!block_.is_layer && one_in(4)) {
    input();
    std::swap(block_.operands.back(), block_.operands.end()[-2]);
  }
  const Shape shape = any_shape();
  const Text value = continued(shape);
  define(fresh('v'), shape, one_of({"tanh", "sin", "atan", ""}) + "(" + value + ")");
}

void Writer::input() {
  const Text name = fresh('x');
  Shape shape = any_shape();
  Text declared = brackets(shape);
  const int64_t kind = below(8);
  if (kind < 2) {
    shape.resize(std::min<size_t>(shape.size(), 1), 1);
    if (size_of(shape) > 5) shape = {};
    declared = brackets(shape);
    shape.push_back(one_in(2) ? 2 + below(8) : 31 + below(20));
    declared += fmt::format(": class({})", shape.back());
  }
  if (kind == 2) declared += ": scaled";
  if (kind == 3) declared += one_of({" ~ uniform(-1, 1)", " ~ normal(0, 0.5)"});
  const bool has_else = kind != 3 && one_in(3);
  if (has_else) declared += " else " + (block_.operands.empty() ? weight(shape) : expression(shape, 1));
  block_.text += fmt::format("input {}{}\n", name, declared);

  if (kind == 2) return define(fresh('v'), shape, fmt::format("{0} * deviation_of({0}) + mean_of({0})", name));
  if (kind > 2 && has_else && one_in(2)) return define(fresh('v'), shape, fmt::format("{0} - known({0}) / 2", name));
  if (kind >= 2 || one_in(4)) return block_.operands.push_back({name, shape});
  shape.back() = extent();
  define(fresh('v'), shape, fmt::format("{}({}, {})", one_of({"embed", "dense"}), name, shape.back()));
}

void Writer::output() {
  const Text name = fresh('y');
  Shape shape = any_shape();
  Text kind = one_in(5) ? ": scaled" : "";
  if (!shape.empty() && shape.back() > 1 && one_in(3)) kind = fmt::format(": class({})", shape.back());
  const Text scores = continued(shape);
  block_.text += fmt::format("output {}{} = {} + {}\n", name, kind, scores, weight(shape));
  block_.operands.push_back({name, shape});
  if (!one_in(3) && block_.text.find("\nerror") == Text::npos) return;

  Text form = one_of({"({0} - target({0}))^2", "huber({0}, target({0}), 0.7)",
                      "binary_cross_entropy(sigmoid(2 * tanh({0})), sigmoid(target({0})))", "{0} * sin(target({0}))"});
  if (kind.starts_with(": class") && one_in(2)) form = "-target({0}) * log({0})";
  if (recurrent_ && one_in(4)) form = "({0} - prev(target({0})))^2";
  block_.text += "error = " + fmt::format(fmt::runtime(form), name) + "\n";
  if (one_in(2)) block_.text += fmt::format("error {}_penalty = 0.1 * ({})^2\n", name, expression(any_shape(), 1));
}

// Other statements may come between the `prev` and the value that it reads.
void Writer::cycle(int depth) {
  const Text name = fresh('h');
  const Shape shape = any_shape();
  const Text past = fmt::format("prev({}{})", name, one_in(2) ? "" : ", " + expression(one_in(2) ? shape : Shape{}, 1));
  const Text fed = continued(shape);
  define(fresh('v'), shape, fmt::format("{} + {}", fed, one_in(2) ? past : contraction(past, shape)));
  if (one_in(2)) statement(depth - 1);
  define(name, shape, "tanh(" + continued(shape) + ")");
}

// A function of `guess` that does not stretch differences.
Writer::Text Writer::contraction(const Text& guess, const Shape& shape) {
  const int64_t choice = below(6), last = shape.empty() ? 1 : shape.back();
  if (choice < 2 && !shape.empty())
    return fmt::format("{} @ {} / {}", guess, weight({last, last}), std::ceil(std::sqrt(last)));
  if (choice == 2) return fmt::format("{}({})", one_of({"mean", "max", "sin", "sigmoid"}), guess);
  if (choice == 3 && !shape.empty() && !guess.ends_with(')'))
    return fmt::format("[{}[{} - i] for i < {}]", guess, shape[0] - 1, shape[0]);
  return fmt::format("{} * tanh({})", guess, leaf(shape));
}

void Writer::fixed_point() {
  const Text name = fresh('s');
  const Shape shape = any_shape();
  Text fed = continued(shape), guess = name;
  if (one_in(3)) {
    const Text inner = fresh('f');
    const Text state = recurrent_ && one_in(2) ? " + prev(b) / 2" : "";
    definitions_ += fmt::format("layer {0}(a, b) {{ weight w; settle z{1} = sin(a / 2 + z * w / 4{2}); return z }}\n",
                                inner, brackets(shape), state);
    guess = fmt::format("{}({}, {})", inner, name, leaf(shape));
  }
  if (recurrent_ && one_in(2)) fed += fmt::format(" + prev({}) / 2", name);
  define(name, shape, fmt::format("tanh({} + {} / 4)", fed, contraction(guess, shape)), "settle ");
}

// It is by a value of its own, so that no fixed point lies between.
void Writer::derivative() {
  const auto small_shape = [&] {
    return one_in(3) ? Shape{} : one_in(4) ? Shape{2, 1 + below(2)} : Shape{1 + below(4)};
  };
  const Text variable = fresh('v');
  const Shape of_variable = small_shape();
  define(variable, of_variable, "tanh(" + continued(of_variable) + ")");
  Shape shape = small_shape();
  Text value = continued(shape);
  for (int order = one_in(3) ? 2 : 1; order > 0; --order) {
    value = fmt::format("deriv(sin({}), {})", value, variable);
    shape = join(shape, of_variable);
  }
  define(fresh('d'), shape, "atan(" + value + ")");
}

void Writer::own_layer(int depth) {
  const Text name = fresh('f'), parameter = fresh('a');
  const Shape taken = {extent()}, leading = one_in(2) ? Shape{} : Shape{1 + below(4)};
  Block outer = std::exchange(
      block_, {.operands = {{parameter, taken}}, .is_layer = true, .loops = block_.loops + !leading.empty()});
  statement(depth - 1);
  const Shape given = {extent(leading)};
  const Text result = continued(given);
  const bool shared = one_in(3);
  definitions_ += fmt::format("{}layer {}({}{}) {{\n{}return {}\n}}\n", shared ? "shared " : "", name, parameter,
                              brackets(taken), block_.text, result);
  block_ = std::move(outer);

  Text value = fmt::format("{}({})", name, continued(join(leading, taken)));
  if (shared) value += fmt::format(" - {}({})", name, leaf(taken));
  define(fresh('v'), join(leading, given), "tanh(" + value + ")");
}

// Units wired by hand, each from some of those before it.
void Writer::scalar_network() {
  const Operand source = block_.operands.back();
  std::vector<Text> units = {adapted(source, {}), adapted(source, {})};
  for (int64_t left = 10 + below(60); left > 0; --left) {
    Text sum = weight({});
    for (int64_t edges = below(3); edges >= 0; --edges) {
      const Text& from = units[edges == 0 ? units.size() - 1 : below(std::ssize(units))];
      sum += fmt::format(" + {} * {}", weight({}), from);
    }
    units.push_back(fresh('u'));
    if (recurrent_ && one_in(8)) sum += fmt::format(" + prev({}) / 2", units.back());
    define(units.back(), {}, one_of({"tanh", "sigmoid", "sin", "relu"}) + "(" + sum + ")");
  }
  define(fresh('v'), {9}, fmt::format("[{}]", fmt::join(units.end() - 9, units.end(), ", ")));
}

}  // namespace netc
