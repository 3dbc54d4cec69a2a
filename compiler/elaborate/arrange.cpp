#include "compiler/elaborate/arrange.hpp"

#include <algorithm>

#include "compiler/elaborate/constants.hpp"

namespace netc {
namespace {

// Lays the items end to end along a first axis. Each becomes an array of the shape that `shape_of` gives.
template <class ShapeOf>
Item joined(const Frame& frame, Items items, Span where, ShapeOf shape_of) {
  Item result = derived_from(items, where);
  Shape shape = shape_of(items[0]);
  shape[0] = 0;
  std::vector<Piece> pieces;
  for (const Item& item : items) {
    const Shape part = shape_of(item);
    IndexMap target = identity_map(result.depth + part.size());
    target[result.depth].offset = shape[0];
    pieces.push_back({frame.spread(item, result.depth, part), std::move(target)});
    shape[0] += part[0];
  }
  result.value = frame.graph().sum(frame.box(result.depth, shape, where), std::move(pieces));
  return result;
}

Diagnostic mismatch(std::string_view verb, const Item& first, const Item& other) {
  return Diagnostic(other.span, "cannot {} {} and {}", verb, to_string(first.shape()), to_string(other.shape()))
      .label(first.span, to_string(first.shape()));
}

}  // namespace

Item stacked(const Frame& frame, Items items, Span where) {
  const bool all_single = std::ranges::all_of(items, &Item::is_single);
  if (all_single &&
      std::ranges::all_of(items, [](auto& x) { return x.is_constant() && x.value->kind == Kind::Constant; })) {
    std::vector<double> numbers;  // a long list of numbers is one table, not a piece for each
    for (const Item& item : items) numbers.push_back(item.value->number);
    return items[0].with(frame.graph().table(std::move(numbers), {std::ssize(items)}));
  }
  const Shape each = all_single ? Shape{} : items[0].shape();
  for (const Item& item : items) {
    if (all_single || item.shape() == each) continue;
    throw mismatch("stack", items[0], item).hint("`[a, b]` takes values of one shape; `concat(a, b)` joins end to end");
  }
  return joined(frame, items, where, [&](const Item&) { return join({1}, each); });
}

Item concatenated(const Frame& frame, Items items, Span where) {
  const auto shape_of = [](const Item& item) { return item.rank() == 0 ? Shape{1} : item.shape(); };
  const Shape first = shape_of(items[0]);
  for (const Item& item : items) {
    const Shape shape = shape_of(item);
    if (std::equal(shape.begin() + 1, shape.end(), first.begin() + 1, first.end())) continue;
    throw mismatch("concatenate", items[0], item).hint("all axes but the first must be equal; `flatten` makes them so");
  }
  return joined(frame, items, where, shape_of);
}

Item padded(const Frame& frame, const Item& array, Items widths, Span where) {
  Shape shape = array.shape();
  if (widths.size() != shape.size()) {
    throw Diagnostic(where, "`pad` needs one width for each axis of {}, but has {}", to_string(shape), widths.size());
  }
  IndexMap target = identity_map(array.value.rank());
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const int64_t width = count_of(widths[axis], "a width", 0);
    target[array.depth + axis].offset = width;
    shape[axis] += 2 * width;
  }
  check_limits(shape, where);
  return array.with(frame.graph().sum(frame.box(array.depth, shape, where), {{array.value, std::move(target)}}));
}

Item reshaped(const Item& array, Items sizes, Span where) {
  Shape shape;
  for (const Item& size : sizes) shape.push_back(count_of(size, "a size"));
  check_limits(shape, where);
  if (size_of(shape) != size_of(array.shape())) {
    throw Diagnostic(where, "cannot reshape {} to {}: {} elements against {}", to_string(array.shape()),
                     to_string(shape), size_of(array.shape()), size_of(shape));
  }
  return array.with(reshape(array.value, shape, array.depth));
}

Item flattened(const Item& array) { return array.with(reshape(array.value, {size_of(array.shape())}, array.depth)); }

Item transposed(const Item& array) {
  Shape box = array.value.shape();
  IndexMap index = identity_map(box.size());
  std::reverse(box.begin() + array.depth, box.end());
  std::reverse(index.begin() + array.depth, index.end());
  return array.with(array.value.graph->view(array.value, std::move(box), std::move(index)));
}

}  // namespace netc
