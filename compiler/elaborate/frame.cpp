#include "compiler/elaborate/frame.hpp"

#include <algorithm>
#include <ranges>

#include "grammar/limits.hpp"

namespace netc {
namespace {

// In a real, where size_of would overflow.
double count_elements(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies<>());
}

std::optional<Shape> agree(const Shape& a, const Shape& b) {
  if (size_of(a) == 1 && size_of(b) == 1) return a.size() > b.size() ? a : b;
  if (repeats_to(b, a)) return a;
  if (repeats_to(a, b)) return b;
  return std::nullopt;
}

std::string hint_for_agreement(const Item& one, const Item& other) {
  for (const auto& [item, partner] : {std::pair(&one, &other), std::pair(&other, &one)}) {
    const Shape shape = item->shape();
    const Shape flat = {size_of(shape)};
    const Shape reversed(shape.rbegin(), shape.rend());
    const bool one_long_axis = std::ranges::count(shape, flat[0]) == 1;
    const auto& [function, result] = one_long_axis ? std::pair("flatten", flat) : std::pair("transpose", reversed);
    if (agree(result, partner->shape())) return hint_to_apply(function, *item, result);
  }
  return "shapes agree if they are equal, one is the trailing part of the other, or one has a single element";
}

}  // namespace

Item derived_from(Items items, Span where) {
  Item result = {.level = no_level, .span = where};
  for (const Item& item : items) {
    result.depth = std::max(result.depth, item.depth);
    result.level = std::min(result.level, item.level);
  }
  return result;
}

bool repeats_to(const Shape& part, const Shape& whole) {
  return size_of(part) == 1 || (part.size() <= whole.size() && std::equal(part.rbegin(), part.rend(), whole.rbegin()));
}

Shape agreed_shape(Items items, Span where) {
  const Item* widest = items.data();
  Shape shape = widest->shape();
  for (const Item& item : items.subspan(1)) {
    const auto both = agree(shape, item.shape());
    if (!both) {
      throw Diagnostic(where, "the shapes {} and {} do not agree", to_string(shape), to_string(item.shape()))
          .label(widest->span, to_string(shape))
          .label(item.span, to_string(item.shape()))
          .hint(hint_for_agreement(*widest, item));
    }
    if (*both != shape) widest = &item;
    shape = *both;
  }
  return shape;
}

std::optional<Item> as_declared(const Item& item, const Shape& declared) {
  if (item.shape() == declared) return item;
  if (!item.is_single() || !(declared.empty() || declared == Shape{1})) return std::nullopt;
  return item.with(reshape(item.value, declared, item.depth));
}

std::string hint_to_apply(std::string_view function, const Item& item, const Shape& shape) {
  const std::string call = fmt::format("{}({})", function, item.span.text());
  return fmt::format("{} has shape {}, which fits", code(call), to_string(shape));
}

void check_limits(const Shape& shape, Span where) {
  if (shape.size() > limits::axes) {
    throw Diagnostic(where, "this array has {} axes, which is past the limit of {}", shape.size(), limits::axes);
  }
  if (count_elements(shape) > limits::array_elements) {
    throw Diagnostic(where, "an array of shape {} is past the limit of {} elements", to_string(shape),
                     limits::array_elements);
  }
}

bool Frame::in_loop() const {
  for (const Entered& around : std::views::reverse(entered_)) {
    if (around.entry != Entry::Layer) return around.entry == Entry::Loop;
  }
  return false;
}

void Frame::require_once(Span keyword) const {
  for (const Entered& around : std::views::reverse(entered_)) {
    if (around.entry == Entry::Node) {
      throw Diagnostic(keyword, "a node owns no state, so it cannot use {}", code(keyword)).hint("make it a `layer`");
    }
    if (around.entry == Entry::Loop) {
      throw Diagnostic(keyword, "{} cannot appear under `for`, or in a layer applied along leading axes", code(keyword))
          .hint("apply it to the whole array first, and subscript that");
    }
  }
}

void Frame::enter(Entry entry, const Shape& axes, Span where) {
  if (rank() + axes.size() > limits::nesting) {
    throw Diagnostic(where, "with calls inlined, loops are nested deeper than the limit of {}", limits::nesting);
  }
  Shape longer = box(rank(), axes, where);
  entered_.push_back({entry, rank()});
  axes_ = std::move(longer);
}

Item Frame::leave(Item result) {
  const size_t outer = entered_.back().first_axis;
  if (rank() > outer) {
    result = filled(result);
    result.depth = outer;
    result.index.reset();
  }
  if (result.level >= level()) {  // it varies with nothing outside, so any point of the outer frame will do
    IndexMap first_point(result.depth, Affine::fixed(0, result.rank()));
    std::ranges::move(identity_map(result.rank()), std::back_inserter(first_point));
    result = {.value = graph_.view(result.value, result.shape(), std::move(first_point)), .level = no_level};
  }
  axes_.resize(outer);
  entered_.pop_back();
  return result;
}

void Frame::leave_all() {
  axes_.clear();
  entered_.clear();
}

Item Frame::number(double number, Span where) const {
  return {.value = graph_.constant(number), .level = no_level, .span = where};
}

Item Frame::innermost_index(Span where) const {
  const size_t axis = rank() - 1;
  return {index_along(graph_, axes_, axis), rank(), level(), Affine::along(axis, rank()), where};
}

Shape Frame::box(size_t depth, const Shape& shape, Span where) const {
  Shape whole = join({axes_.begin(), axes_.begin() + depth}, shape);
  if (count_elements(whole) > 0x1p62) {
    throw Diagnostic(where, "with the loops around it, this is past the limit of 2^62 steps");
  }
  return whole;
}

Value Frame::spread(const Item& item, size_t depth, const Shape& shape) const {
  if (item.depth == depth && item.shape() == shape) return item.value;
  const size_t rank = depth + shape.size();
  IndexMap index = axes_map(0, item.depth, rank);
  std::ranges::move(item.is_single() ? IndexMap(item.rank(), Affine::fixed(0, rank))
                                     : axes_map(rank - item.rank(), item.rank(), rank),
                    std::back_inserter(index));
  return graph_.view(item.value, box(depth, shape, item.span), std::move(index));
}

Item Frame::filled(const Item& item) const {
  return {.value = spread(item, rank(), item.shape()), .depth = rank(), .level = item.level, .span = item.span};
}

}  // namespace netc
