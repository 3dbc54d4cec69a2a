// The expressions of a random model. Each function writes one of exactly the shape that it is asked for.
#include <algorithm>

#include "tests/generated/writer.hpp"

namespace netc {
namespace {

Shape rest_of(const Shape& shape, size_t first = 1) { return {shape.begin() + first, shape.end()}; }

Shape with_axis(Shape shape, size_t axis, int64_t extent) {
  shape[axis] = extent;
  return shape;
}

std::string reshaped(const std::string& text, const Shape& shape) {
  return shape.empty() ? "sum(" + text + ")" : fmt::format("reshape({}, {})", text, fmt::join(shape, ", "));
}

// Puts the operand in place of the first `#`.
std::string applied(std::string form, const std::string& operand) {
  const size_t hole = form.find('#');
  return form.replace(hole, 1, operand);
}

}  // namespace

// Most lie on either side of a vector's width.
int64_t Writer::extent(const Shape& beside) {
  static constexpr std::array<int64_t, 20> extents = {1, 2,  2,  3,  3,  4,  5,  6,  7,  8,
                                                      9, 13, 15, 16, 17, 24, 32, 33, 49, 67};
  const int64_t room = std::max<int64_t>(most_elements_ / size_of(beside), 2);
  return extents[below(std::ranges::upper_bound(extents, room) - extents.begin())];
}

Shape Writer::any_shape() {
  Shape shape;
  for (int64_t rank = std::array{0, 1, 1, 1, 1, 2, 2, 3}[below(8)]; rank > 0; --rank) {
    shape.insert(shape.begin() + below(std::ssize(shape) + 1), extent(shape));
  }
  return shape;
}

Writer::Text Writer::expression(const Shape& shape, int depth) {
  if (depth <= 0 || size_of(shape) > 4 * most_elements_) return leaf(shape);
  --depth;
  switch (below(9)) {
    case 0: return unary(expression(shape, depth));
    case 1: return combined(expression(shape, depth), shape, depth);
    case 2: return reduction(shape, depth);
    case 3: return product(shape, depth);
    case 4: return arrangement(shape, depth);
    case 5:
    case 6: return loop(shape, depth);
    default: return library_layer(shape, depth);
  }
}

// Each `$` becomes an expression of the next shape, or of the last if there are no more.
Writer::Text Writer::fill(std::string_view form, int depth, const std::vector<Shape>& shapes) {
  Text text;
  for (size_t next = 0; const char letter : form) {
    text += letter == '$' ? expression(shapes[std::min(next++, shapes.size() - 1)], depth) : Text(1, letter);
  }
  return text;
}

Writer::Text Writer::weight(const Shape& shape) {
  Text name = fresh('w');
  block_.text += fmt::format("weight {}{}\n", name, shape.empty() ? "" : to_string(shape));
  return name;
}

Writer::Text Writer::leaf(const Shape& shape) {
  if (one_in(4)) return weight(shape);
  if (shape.size() == 1 && one_in(12)) return fmt::format("[cos(3 * k) for k < {}]", shape[0]);
  const Text text = adapted(Operand(block_.operands[below(std::ssize(block_.operands))]), shape);
  return recurrent_ && may_hold_state() && one_in(4) ? "prev(" + text + ")" : text;
}

Writer::Text Writer::adapted(const Operand& operand, const Shape& shape) {
  const auto& [text, own] = operand;
  const int64_t has = size_of(own), wanted = size_of(shape);
  if (own == shape) return text;
  if (has == wanted) return reshaped(text, shape);
  const size_t dropped = own.size() - std::min(own.size(), shape.size());
  if (own.size() >= shape.size() && std::ranges::equal(shape, rest_of(own, dropped), std::less_equal()) && !one_in(3)) {
    std::vector<Text> subscripts;
    for (size_t axis = 0; axis < own.size(); ++axis) {
      const int64_t length = axis < dropped ? 1 : shape[axis - dropped], first = below(own[axis] - length + 1);
      subscripts.push_back(axis < dropped ? std::to_string(first - below(2) * own[axis])
                                          : fmt::format("{}:{}", first, first + length));
    }
    return fmt::format("{}[{}]", text, fmt::join(subscripts, ", "));
  }
  if (shape.empty()) return fmt::format("{}({})", one_of({"mean", "max", "min"}), text);
  if (!own.empty() && own.size() == shape.size() && with_axis(own, own.size() - 1, shape.back()) == shape) {
    return fmt::format("dense({}, {})", text, shape.back());
  }
  if (has * wanted <= 10 * most_elements_ && !one_in(4))
    return reshaped(fmt::format("dense(flatten({}), {})", text, wanted), shape);
  if (has > wanted) return reshaped(fmt::format("flatten({})[{}:{}]", text, has - wanted, has), shape);
  return reshaped(
      fmt::format("flatten(reshape({}, {}, 1) @ [[cos(k) for k < {}]])[0:{}]", text, has, wanted / has + 1, wanted),
      shape);
}

// Steps lie at odd places, where no value falls by design.
Writer::Text Writer::unary(const Text& operand) {
  if (!model_.smooth && one_in(3)) return applied(one_of({"stop(#)", "spike(#, 0.5)"}), operand);
  return applied(one_of({"(-#)",
                         "tanh(#)",
                         "sigmoid(#)",
                         "relu(#)",
                         "leaky_relu(#)",
                         "elu(atan(#))",
                         "softplus(3 * sin(#))",
                         "silu(atan(#))",
                         "gelu(#)",
                         "ramp(#, -0.41, 0.63)",
                         "exp(sin(#))",
                         "expm1(cos(#))",
                         "log(1.5 + sin(#))",
                         "log1p(#^2)",
                         "sqrt(0.5 + #^2)",
                         "abs(# - 0.137)",
                         "sign(# - 0.137)",
                         "(floor(# + 0.137) / 4)",
                         "tan(tanh(#))",
                         "erf(#)",
                         "cos(#)",
                         "(tanh(#)^3)",
                         "((1.5 + sin(#))^-2)",
                         "((1.5 + sin(#))^0.7)",
                         "(tanh(#)^19)",
                         "(2^sin(#))",
                         "((# + 0.137) % 0.9)",
                         "sinh(tanh(#))",
                         "asin(sin(#) / 2)",
                         "lgamma(2 + sin(#))",
                         "dropout(#, 0.25)",
                         "symmetric_sigmoid(#)",
                         "log(sigmoid(3 * sin(#)))"}),
                 operand);
}

Writer::Text Writer::combined(const Text& operand, const Shape& shape, int depth) {
  const Shape other = one_in(3) ? rest_of(shape, below(std::ssize(shape) + 1)) : shape;
  const Text form =
      !model_.smooth && one_in(6)
          ? "spike(#, $)"
          : one_of({"(# + $)", "(# + $)", "($ - #)", "(# * $)", "($ * #)", "(# / (1 + $^2))", "max(#, $ + 0.137)",
                    "min($ - 0.137, #)", "atan2(#, 1.5 + sin($))", "((1.5 + sin(#))^tanh($))",
                    "(if $ > 0.137 then # else $)", "(if $ < 0.237 and not $ >= 0.537 or $ > 0.837 then $ else #)",
                    "bump(#, $)", "slope($, tanh(#))", "log(exp(sin(#)) + exp(sin($)))"});
  const Text text = applied(fill(form, depth, {other}), operand);
  return one_in(3) ? unary(text) : text;
}

Writer::Text Writer::reduction(const Shape& shape, int depth) {
  const int64_t axis = below(std::ssize(shape) + 1);
  Shape larger = shape;
  larger.insert(larger.begin() + axis, extent(shape));
  const Text form =
      one_of({"atan(sum($#))", "mean($#)", "max($#)", "min($#)", "logsumexp(atan($)#)", "prod(1 + sin($) / 8#)"});
  if (shape.empty() && one_in(2)) return fill(applied(form, ""), depth, {any_shape()});
  return fill(applied(form, fmt::format(", axis = {}", axis - below(2) * std::ssize(larger))), depth, {larger});
}

Writer::Text Writer::product(const Shape& shape, int depth) {
  const int64_t split = below(std::ssize(shape) + 1);
  const Shape left(shape.begin(), shape.begin() + split), right = rest_of(shape, split);
  const int64_t inner = extent(size_of(left) > size_of(right) ? left : right);
  return fill(fmt::format("($ @ $ / {})", std::ceil(std::sqrt(inner))), depth,
              {join(left, {inner}), join({inner}, right)});
}

Writer::Text Writer::arrangement(const Shape& shape, int depth) {
  const int64_t choice = below(6);
  if (shape.empty() || choice == 0)
    return adapted(
        [&] {
          const Shape other = any_shape();
          return Operand{fill("($)", depth, {other}), other};
        }(),
        shape);
  if (choice == 1) return fill("transpose($)", depth, {{shape.rbegin(), shape.rend()}});
  if (choice == 2 && shape[0] <= 4 && (shape.size() == 1 || size_of(rest_of(shape)) > 1)) {
    return fill(fmt::format("[{}]", fmt::join(std::vector(shape[0], '$'), ", ")), depth, {rest_of(shape)});
  }
  if (choice <= 4 && shape[0] > 1) {
    const int64_t first = 1 + below(shape[0] - 1);
    return fill("concat($, $)", depth, {with_axis(shape, 0, first), with_axis(shape, 0, shape[0] - first)});
  }
  Shape inner, widths;
  for (const int64_t size : shape)
    inner.push_back(size - 2 * widths.emplace_back(below(std::min<int64_t>((size + 1) / 2, 3))));
  return fill(fmt::format("pad($, {})", fmt::join(widths, ", ")), depth, {inner});
}

// A comprehension over the first axes, with or without a reduction over another index inside it.
Writer::Text Writer::loop(const Shape& shape, int depth) {
  const size_t outer = shape.empty() ? 0 : 1 + below(std::min<int64_t>(std::ssize(shape), 2));
  const Shape rest = rest_of(shape, outer);
  std::vector<std::pair<Text, int64_t>> indices;
  std::vector<Text> bounds;
  const bool reduces = outer == 0 || one_in(2);
  for (size_t axis = 0; axis < outer + reduces; ++axis) {
    const auto& [index, bound] =
        indices.emplace_back(fresh('i'), axis < outer ? shape[axis] : extent(join(shape, {2})));
    bounds.push_back(fmt::format("{} < {}", index, bound));
  }
  const size_t operands = block_.operands.size();
  Text body = subscripted(indices, rest, depth);
  block_.operands.push_back(
      {one_in(3) ? fmt::format("cos({})", indices.back().first) : subscripted(indices, rest, 0), {}});
  if (block_.operands.back().text.ends_with(']')) block_.operands.back().shape = rest;
  ++block_.loops;
  body = one_in(2) ? combined(body, rest, depth) : fmt::format("({} * {})", body, block_.operands.back().text);
  --block_.loops;
  block_.operands.resize(operands);
  if (reduces) {
    body = applied(applied(one_of({"atan(sum(# #))", "mean(# #)", "max(# #)", "min(# #)", "logsumexp(atan(#) #)",
                                   "prod(1 + sin(#) / 8 #)"}),
                           body),
                   "for " + bounds.back());
    bounds.pop_back();
  }
  return outer == 0 ? body : fmt::format("[{} for {}]", body, fmt::join(bounds, ", "));
}

// An array picked from by these indices, with strides, overlaps and reversals.
Writer::Text Writer::subscripted(const std::vector<std::pair<Text, int64_t>>& indices, const Shape& shape, int depth) {
  std::vector<Text> subscripts;
  Shape array;
  for (const auto& [index, bound] : indices) {
    if (array.empty() || one_in(2))
      array.push_back(1 + below(2)), subscripts.push_back(std::to_string(array.back() - 1));
    const int64_t stride = std::array{1, 1, 1, 1, 2, 3, -1, 0}[below(8)];
    array.back() += std::abs(stride) * (bound - 1);
    subscripts.back() +=
        stride < 0 ? fmt::format(" + {} - {}", bound - 1, index) : fmt::format(" + {} * {}", stride, index);
  }
  const bool slides = !shape.empty() && one_in(4);
  if (slides) {
    subscripts.back() = fmt::format("{0} : {0} + {1}", subscripts.back(), shape[0]);
    array.back() += shape[0] - 1;
  }
  ++block_.loops;
  const Text source = expression(join(array, rest_of(shape, slides)), depth);
  --block_.loops;
  return fmt::format("({})[{}]", source, fmt::join(subscripts, ", "));
}

Writer::Text Writer::library_layer(const Shape& shape, int depth) {
  if (shape.empty()) return reduction(shape, depth);
  const size_t last = shape.size() - 1;
  const int64_t units = shape[last], size = 1 + below(3), stride = 1 + below(2), channels = 1 + below(4);
  const Shape narrowed = with_axis(shape, last, extent({shape.begin(), shape.end() - 1}));
  const auto spanned = [&](size_t axis) { return (shape[axis] - 1) * stride + size + below(stride); };
  if (shape.size() == 1 && recurrent_ && may_hold_state() && one_in(2)) {
    return fill(fmt::format("{}($, {})", one_of({"rnn", "gru", "lstm"}), units), depth, {narrowed});
  }
  if (shape.size() == 2 && one_in(2))
    return fill(fmt::format("conv1d($, {}, {}, {})", units, size, stride), depth, {{spanned(0), channels}});
  if (shape.size() == 3 && one_in(2))
    return fill(fmt::format("conv2d($, {}, {}, stride = {})", units, size, stride), depth,
                {{spanned(0), spanned(1), channels}});
  if (shape.size() == 3 && one_in(2))
    return fill("max_pool($, 2)", depth, {{2 * shape[0] + below(2), 2 * shape[1], units}});
  switch (below(6)) {
    case 0: return fill("softmax($)", depth, {shape});
    case 1: return fill(fmt::format("layer_norm($ + [k for k < {}])", units), depth, {shape});
    case 2: return fill(fmt::format("rbf($ / 4, {})", units), depth, {with_axis(shape, last, channels)});
    case 3: return fill("attention($, $, $)", depth, {narrowed, {channels, narrowed[last]}, {channels, units}});
    default: return fill(fmt::format("dense($, {})", units), depth, {narrowed});
  }
}

}  // namespace netc
