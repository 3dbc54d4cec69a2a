// Stores and merges nodes, and adds those that move data. Element-wise nodes are in fold.cpp.
#include "compiler/graph/graph.hpp"

#include <algorithm>
#include <bit>
#include <cassert>
#include <optional>
#include <utility>

#include "compiler/graph/range.hpp"
#include "grammar/error.hpp"
#include "grammar/limits.hpp"

namespace netc {
namespace {

size_t hash_of(const Node& node) {
  size_t hash = static_cast<size_t>(node.kind) << 8 | static_cast<size_t>(node.op);
  const auto mix = [&](uint64_t word) { hash = (std::rotl(hash, 23) ^ word) * 0x9e3779b97f4a7c15; };
  for (const int64_t extent : node.shape) mix(extent);
  for (const NodeId operand : node.operands) mix(operand);
  for (const IndexMap& map : node.maps) {
    for (const Affine& index : map) mix(index.offset), std::ranges::for_each(index.strides, mix);
  }
  if (node.elements) {
    for (const double element : *node.elements) mix(std::bit_cast<uint64_t>(element));
  }
  mix(std::bit_cast<uint64_t>(node.number));
  mix(static_cast<uint64_t>(node.site.role) << 32 | node.site.index);
  return hash;
}

bool same(const Node& a, const Node& b) {
  return a.kind == b.kind && a.op == b.op && a.shape == b.shape && a.operands == b.operands && a.maps == b.maps &&
         std::bit_cast<uint64_t>(a.number) == std::bit_cast<uint64_t>(b.number) && a.site == b.site &&
         a.axis == b.axis && (a.elements == b.elements || *a.elements == *b.elements);
}

Rate rate_of(const Graph& graph, const Node& node) {
  if (node.kind == Kind::Total) return Rate::Batch;
  if (node.kind == Kind::Link) return Rate::Pattern;
  if (node.kind == Kind::Site) {
    const Role role = node.site.role;
    const bool varies = role == Role::Cells || role == Role::Noise || role == Role::Live || role == Role::First ||
                        role == Role::Key || role == Role::Previous;
    return varies ? Rate::Pattern : Rate::Update;
  }
  Rate rate = Rate::Constant;
  for (const NodeId operand : node.operands) rate = std::max(rate, graph.node(operand).rate);
  return rate;
}

// The domain axis that alone runs over the whole of one axis of the target, and indexes nothing else.
std::optional<size_t> carried_axis(const Piece& piece, const Shape& shape, size_t target_axis) {
  const Shape& domain = piece.source.shape();
  for (size_t axis = 0; axis < domain.size(); ++axis) {
    const auto uses = [&](const Affine& index) { return index.strides[axis] != 0; };
    if (domain[axis] == shape[target_axis] && piece.target[target_axis] == Affine::along(axis, domain.size()) &&
        std::ranges::count_if(piece.target, uses) == 1) {
      return axis;
    }
  }
  return std::nullopt;
}

// A piece that only reorders axes is a view, through this map.
std::optional<IndexMap> inverse(const Piece& piece, const Shape& shape) {
  if (size_of(piece.source.shape()) != size_of(shape)) return std::nullopt;
  IndexMap map(piece.source.rank(), Affine::fixed(0, shape.size()));
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) continue;
    const auto carried = carried_axis(piece, shape, axis);
    if (!carried) return std::nullopt;
    map[*carried].strides[axis] = 1;
  }
  return map;
}

}  // namespace

void Graph::grow() {
  for (const uint64_t entry : std::exchange(slots_, std::vector<uint64_t>(4 * slots_.size()))) {
    size_t slot = entry >> 32;
    while (entry != 0 && slots_[slot &= slots_.size() - 1] != 0) ++slot;
    if (entry != 0) slots_[slot] = entry;
  }
}

void Graph::require_room(size_t nodes) const {
  if (nodes * growth > limits::operations)
    fail("error: with its derivatives, the model is past the limit of {} operations", limits::operations);
}

Value Graph::add(Node node) {
  if (node.kind != Kind::Mark && node.kind != Kind::Link) {
    if (2 * size() > slots_.size()) grow();
    const uint64_t hash = hash_of(node) >> 32;
    size_t slot = hash;
    for (; slots_[slot &= slots_.size() - 1] != 0; ++slot) {
      const NodeId id = static_cast<NodeId>(slots_[slot]) - 1;
      if (slots_[slot] >> 32 == hash && same(own(id), node)) return {this, id};
    }
    slots_[slot] = hash << 32 | (size() + 1);
  }
  node.named = false;
  require_room(size() + 1);
  node.rate = rate_of(*this, node);
  node.range = range_of(*this, node);
  if (size_ % page == 0) pages_.emplace_back(page);
  own(size_) = std::move(node);
  return {this, size_++};
}

Value Graph::constant(double number, Shape shape) {
  return add({.kind = Kind::Constant, .shape = std::move(shape), .number = number});
}

Value Graph::table(std::vector<double> elements, Shape shape) {
  assert(elements.size() == size_of(shape));
  if (elements.size() == 1 || std::ranges::count(elements, elements[0]) == elements.size()) {
    return constant(elements[0], std::move(shape));
  }
  auto shared = std::make_shared<const std::vector<double>>(std::move(elements));
  return add({.kind = Kind::Table, .shape = std::move(shape), .elements = std::move(shared)});
}

Value Graph::iota(int64_t size) { return size == 1 ? constant(0, {1}) : add({.kind = Kind::Iota, .shape = {size}}); }

Value Graph::site(Site site, Shape shape) { return add({.kind = Kind::Site, .shape = std::move(shape), .site = site}); }

Value Graph::view(Value source, Shape shape, IndexMap index) {
  assert(index.size() == source.rank());
  if (source->kind == Kind::Constant) return constant(source->number, std::move(shape));
  if (source->kind == Kind::View) {
    index = compose(source->maps[0], index, shape.size());
    source = source.operand(0);
  }
  index = normalised(std::move(index), shape);
  if (is_identity(index, shape, source.shape())) return source;
  if (source->kind == Kind::Table || source->kind == Kind::Iota) {
    const Affine flat = flat_index(index, row_major_strides(source.shape()), shape.size());
    if (flat == Affine::fixed(flat.offset, shape.size())) {
      return constant(source->elements ? source->elements->at(flat.offset) : flat.offset, std::move(shape));
    }
  }
  return add({.kind = Kind::View, .shape = std::move(shape), .operands = {source.id}, .maps = {std::move(index)}});
}

Value Graph::reduce(Kind kind, Shape shape, Piece piece) {
  const Value source = piece.source;
  // A result that is the same all along an axis is computed once.
  for (size_t axis = 0; source->kind == Kind::View && axis < shape.size(); ++axis) {
    const auto carried = carried_axis(piece, shape, axis);
    if (!carried || uses_axis(source->maps[0], *carried)) continue;
    const Subspace domain(source.shape(), [&](size_t other) { return other != *carried; });
    const Subspace result(shape, [&](size_t other) { return other != axis; });
    const size_t rank = domain.shape.size();
    Piece smaller = {view(source, domain.shape, domain.embedding),
                     compose(result.projection, compose(piece.target, domain.embedding, rank), rank)};
    const Value once = kind == Kind::Sum ? sum(result.shape, {smaller}) : max(result.shape, std::move(smaller));
    return view(once, std::move(shape), result.projection);
  }
  return add({.kind = kind, .shape = std::move(shape), .operands = {source.id}, .maps = {std::move(piece.target)}});
}

Value Graph::sum(Shape shape, std::vector<Piece> pieces) {
  Value whole = constant(0, shape);
  Node node = {.kind = Kind::Sum, .shape = shape};
  for (Piece& piece : pieces) {
    assert(piece.target.size() == shape.size());
    if (piece.source->is(0.0)) continue;
    piece.target = normalised(std::move(piece.target), piece.source.shape());
    if (auto index = inverse(piece, shape)) {
      whole = map(Op::Add, {whole, view(piece.source, shape, std::move(*index))});
    } else {
      node.operands.push_back(piece.source.id);
      node.maps.push_back(std::move(piece.target));
    }
  }
  if (node.operands.empty()) return whole;
  if (node.operands.size() > 1) return map(Op::Add, {whole, add(std::move(node))});
  return map(Op::Add, {whole, reduce(Kind::Sum, std::move(shape), {{this, node.operands[0]}, node.maps[0]})});
}

Value Graph::max(Shape shape, Piece piece) {
  if (piece.source->kind == Kind::Constant) return constant(piece.source->number, std::move(shape));
  piece.target = normalised(std::move(piece.target), piece.source.shape());
  if (auto index = inverse(piece, shape)) return view(piece.source, std::move(shape), std::move(*index));
  return reduce(Kind::Max, std::move(shape), std::move(piece));
}

Value Graph::lookup(Value source, IndexMap index, Value pick, uint32_t axis) {
  if (source->kind == Kind::Constant) return constant(source->number, pick.shape());
  return add({.kind = Kind::Lookup,
              .shape = pick.shape(),
              .operands = {source.id, pick.id},
              .maps = {normalised(std::move(index), pick.shape())},
              .axis = axis});
}

Value Graph::scatter(Shape shape, Piece piece, Value pick, uint32_t axis) {
  assert(piece.source.shape() == pick.shape());
  if (piece.source->is(0.0)) return constant(0, std::move(shape));
  return add({.kind = Kind::Scatter,
              .shape = std::move(shape),
              .operands = {piece.source.id, pick.id},
              .maps = {normalised(std::move(piece.target), pick.shape())},
              .axis = axis});
}

Value Graph::total(Value source) {
  return source->is(0.0) ? source : add({.kind = Kind::Total, .shape = source.shape(), .operands = {source.id}});
}

Value Graph::mark(Value source, const std::string& name) {
  const Value marked = add({.kind = Kind::Mark, .shape = source.shape(), .operands = {source.id}});
  set_name(marked.id, name);
  return marked;
}

Value Graph::derivative(Value u, Value x, uint32_t leading) {
  const Shape shape = join(u.shape(), {x.shape().begin() + leading, x.shape().end()});
  return add({.kind = Kind::Derivative, .shape = shape, .operands = {u.id, x.id}, .axis = leading});
}

Value Graph::link(Role role, Shape shape, Range range) {
  return add({.kind = Kind::Link, .shape = std::move(shape), .site = {role}, .range = range});
}

Value Graph::copy(const Node& model, std::span<const Value> operands) {
  switch (model.kind) {
    case Kind::Constant:
    case Kind::Table:
    case Kind::Iota:
    case Kind::Site: return add(model);
    case Kind::Map: return map(model.op, operands);
    case Kind::View: return view(operands[0], model.shape, model.maps[0]);
    case Kind::Sum: {
      std::vector<Piece> pieces;
      pieces.reserve(operands.size());
      for (size_t k = 0; k < operands.size(); ++k) pieces.push_back({operands[k], model.maps[k]});
      return sum(model.shape, std::move(pieces));
    }
    case Kind::Max: return max(model.shape, {operands[0], model.maps[0]});
    case Kind::Lookup: return lookup(operands[0], model.maps[0], operands[1], model.axis);
    case Kind::Scatter: return scatter(model.shape, {operands[0], model.maps[0]}, operands[1], model.axis);
    case Kind::Total: return total(operands[0]);
    case Kind::Mark: return add({.kind = Kind::Mark, .shape = model.shape, .operands = {operands[0].id}});
    case Kind::Derivative: return derivative(operands[0], operands[1], model.axis);
    case Kind::Link: return link(model.site.role, model.shape, model.range);
  }
  __builtin_unreachable();
}

const std::string& Graph::name(NodeId id) const {
  static const std::string none;
  return node(id).named ? names_.at(id) : none;
}

void Graph::set_name(NodeId id, const std::string& name) {
  if (!name.empty() && !std::exchange(own(id).named, true)) names_[id] = name;
}

}  // namespace netc
