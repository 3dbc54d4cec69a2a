#include "compiler/elaborate/subscripts.hpp"

#include "compiler/elaborate/constants.hpp"

namespace netc {
namespace {

// One axis of the array, as seen from the loops around the subscript.
struct Axis {
  const Item& array;
  size_t number;
  const Shape& loops;

  int64_t size() const { return array.value.shape()[array.depth + number]; }

  Affine position(const Item& item) const {
    if (item.is_constant()) {
      const int64_t whole = whole_of(item, "a subscript");
      return Affine::fixed(whole < 0 ? whole + size() : whole, loops.size());
    }
    if (auto index = affine_of(item, loops.size())) return *index;
    throw Diagnostic(item.span, "a subscript is a whole constant, plus or minus whole multiples of indices")
        .hint(item.level == run_time ? "to pick by data, multiply by a class input: `label @ table`" : "");
  }

  // Checks `length` elements from `start` on. The sums are in reals, which cannot overflow.
  void check_bounds(const Affine& start, int64_t length, const Expr& written) const {
    double least = start.offset;
    double most = least + (length - 1);
    for (size_t k = 0; k < loops.size(); ++k) {
      (start.strides[k] < 0 ? least : most) += static_cast<double>(start.strides[k]) * (loops[k] - 1);
    }
    if (least >= 0 && most < size()) return;
    const bool fixed = start == Affine::fixed(start.offset, loops.size());
    const std::string reach = fixed ? "" : fmt::format(" reaches {}, which", least < 0 ? least : most);
    throw Diagnostic(written.span, "{}{} is outside an axis of size {}", code(written.span), reach, size())
        .label(array.span, to_string(array.shape()))
        .hint(fmt::format("subscripts run from 0 to {}", size() - 1));
  }
};

int64_t length_of_slice(const Affine& start, Affine stop, const Expr& slice) {
  stop.add(start, -1);
  if (stop != Affine::fixed(stop.offset, stop.strides.size())) {
    throw Diagnostic(slice.span, "a slice must have a constant length")
        .hint("to leave out some elements, multiply by a comparison such as `(j <= i)`");
  }
  if (stop.offset < 1) throw Diagnostic(slice.span, "this slice is empty").hint("`a:b` runs from a up to b - 1");
  return stop.offset;
}

}  // namespace

Item apply_subscripts(const Frame& frame, const Expr& expr, Items operands) {
  const Item& array = operands[0];
  const std::span subscripts = std::span(expr.operands).subspan(1);
  if (subscripts.size() > array.rank()) {
    throw Diagnostic(subscripts[array.rank()]->span, "too many subscripts for shape {}", to_string(array.shape()))
        .label(array.span, array.rank() == 0 ? "a scalar" : to_string(array.shape()));
  }
  Item result = {.depth = array.depth, .level = array.level};
  for (const Item& operand : operands) {
    if (operand.value) result = derived_from({{result, operand}}, expr.span);
  }

  const Shape loops = frame.box(result.depth, {}, expr.span);
  Shape box = loops;
  IndexMap index = axes_map(0, array.depth, loops.size());
  const Item* next = &operands[1];
  for (size_t k = 0; k < array.rank(); ++k) {
    const Axis axis = {array, k, loops};
    const Expr* written = k < subscripts.size() ? subscripts[k] : nullptr;
    const auto take = [&](int64_t omitted) {
      const Item* item = written ? next++ : nullptr;
      return item && item->value ? axis.position(*item) : Affine::fixed(omitted, loops.size());
    };
    const bool stays = !written || written->is(Expr::Kind::Slice);
    Affine start = take(0);
    const int64_t length = stays ? length_of_slice(start, take(axis.size()), written ? *written : expr) : 1;
    if (written) axis.check_bounds(start, length, *written);
    if (stays) {
      start.strides.resize(box.size());
      start.strides.push_back(1);
      box.push_back(length);
    }
    index.push_back(std::move(start));
  }
  for (Affine& each : index) each.strides.resize(box.size());
  result.value = frame.graph().view(array.value, frame.box(0, box, expr.span), std::move(index));
  return result;
}

}  // namespace netc
