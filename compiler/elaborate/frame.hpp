// What an expression stands for, and the frame: the axes of the loops around it.
//
// A comprehension, a node applied to arrays and a layer applied along leading axes all work alike. They push axes on
// the frame and elaborate their body once. Values inside carry the frame's axes in front of their own, and on leaving
// those axes become part of the result's own shape.
#pragma once

#include <optional>

#include "compiler/graph/arrays.hpp"
#include "grammar/diagnostic.hpp"

namespace netc {

struct Binding;

// Loops and calls are numbered as they nest, from 1. An item's level is the outermost one that it varies with.
using Level = uint32_t;
inline constexpr Level run_time = 0;                                  // it may vary with data or weights
inline constexpr Level no_level = std::numeric_limits<Level>::max();  // it is a constant

struct Item {
  Value value;
  size_t depth = 0;  // the value's first axes are this many of the frame's
  Level level = run_time;
  std::optional<Affine> index;  // the same number, if it is affine in the indices: one stride for each of `depth`
  Span span;
  const Binding* binding = nullptr;  // if it was written as a bare name

  Shape shape() const { return {value.shape().begin() + depth, value.shape().end()}; }
  size_t rank() const { return value.rank() - depth; }
  bool is_single() const { return size_of(shape()) == 1; }
  bool is_constant() const { return level == no_level; }
  // Something computed from this item alone.
  Item with(Value result) const { return {.value = result, .depth = depth, .level = level, .span = span}; }
};

using Items = std::span<const Item>;

// Something computed from all these items, with the depth and level that follow. Its value is still to be set.
Item derived_from(Items items, Span where);

// Whether `part` has a single element, or is the trailing part of `whole`.
bool repeats_to(const Shape& part, const Shape& whole);

// The shape that they all agree with. Throws if there is none.
Shape agreed_shape(Items items, Span where);

// The item in the declared shape, if it has that shape or stands for it as a single element.
std::optional<Item> as_declared(const Item& item, const Shape& declared);

// A hint that `function(item)`, which has this shape, would fit.
std::string hint_to_apply(std::string_view function, const Item& item, const Shape& shape);

// Throws if an array that the user can see is past the limits.
void check_limits(const Shape& shape, Span where);

class Frame {
 public:
  enum class Entry : uint8_t {
    Loop,  // `for`, or a layer along leading axes
    Node,
    Layer,
  };

  explicit Frame(Graph& graph) : graph_(graph) {}

  Graph& graph() const { return graph_; }
  size_t rank() const { return axes_.size(); }
  Level level() const { return entered_.size(); }
  // Whether there is a loop around this place. A node is a primitive, so those outside it do not count.
  bool in_loop() const;
  // Throws unless this place is computed once for a pattern, as what holds state must be.
  void require_once(Span keyword) const;

  void enter(Entry entry, const Shape& axes, Span where);
  // The body's result, as it is seen from outside.
  Item leave(Item result);
  void leave_all();

  Item number(double number, Span where) const;
  // The index along the innermost axis.
  Item innermost_index(Span where) const;

  // The shape of a value with this depth and own shape.
  Shape box(size_t depth, const Shape& shape, Span where) const;
  // The item's value, repeated to a greater depth and a shape that it agrees with.
  Value spread(const Item& item, size_t depth, const Shape& shape) const;
  // The item with all of the frame's axes.
  Item filled(const Item& item) const;

  // Spreads items that agree to one shape, and applies `compute` to their values.
  template <class Compute>
  Item elementwise(Items items, Span where, Compute compute) const {
    const Shape shape = agreed_shape(items, where);
    Item result = derived_from(items, where);
    std::vector<Value> values;
    values.reserve(items.size());
    for (const Item& item : items) values.push_back(spread(item, result.depth, shape));
    result.value = compute(values);
    return result;
  }

 private:
  struct Entered {
    Entry entry;
    size_t first_axis;
  };

  Graph& graph_;
  Shape axes_;
  std::vector<Entered> entered_;  // by level
};

}  // namespace netc
