#include "compiler/schedule/plan.hpp"

#include <algorithm>

#include "compiler/loops/operations.hpp"

namespace netc {
namespace {

AxisSet axes_of(const Affine& index) {
  AxisSet axes = 0;
  for (size_t axis = 0; axis < index.strides.size(); ++axis) axes |= AxisSet{index.strides[axis] != 0} << axis;
  return axes;
}

}  // namespace

AxisSet Kernel::axes_of(const Access& access) const {
  AxisSet axes = access.pick ? terms[*access.pick].axes : 0;
  for (const Affine& index : access.index) axes |= netc::axes_of(index);
  return axes;
}

TermId Kernel::add(Term term) {
  term.axes = axes_of(term.access);
  for (const TermId operand : term.operands) term.axes |= terms[operand].axes;
  const auto id = static_cast<TermId>(std::ranges::find(terms, term) - terms.begin());
  if (id == terms.size()) terms.push_back(std::move(term));
  return id;
}

std::vector<TermId> Kernel::loads_of(BufferId buffer) const {
  std::vector<TermId> loads;
  for (TermId id = 0; id < terms.size(); ++id) {
    if (terms[id].kind == Term::Kind::Load && terms[id].access.buffer == buffer) loads.push_back(id);
  }
  return loads;
}

int Kernel::cost() const {
  int total = 0;
  for (const Term& term : terms)
    total += term.kind == Term::Kind::Apply ? cost_of(term.op) : term.kind != Term::Kind::Number;
  return total;
}

std::vector<TermId> Kernel::products(const Store& store) const {
  if (reduced == 0 || store.combine != Op::Add) return {};
  std::vector<TermId> products = {store.value};
  while (terms[products.back()].kind == Term::Kind::Fma) products.push_back(terms[products.back()].operands[2]);
  const Term& last = terms[products.back()];
  return last.kind == Term::Kind::Apply && (last.op == Op::Mul || last.op == Op::Scale) ? products
                                                                                        : std::vector<TermId>();
}

int64_t Plan::parameter_bytes() const {
  int64_t size = 0;
  for (const Buffer& buffer : buffers) size += buffer.layout.region == Region::Parameters ? buffer.layout.size : 0;
  return size * bytes_of(precision);
}

BufferId Plan::add(Buffer buffer) {
  buffers.push_back(std::move(buffer));
  return buffers.size() - 1;
}

double Plan::rounds(const Kernel& kernel) const {
  constexpr double usual_to_settle = 20;
  double count = 1;
  for (LoopId id = kernel.loop; id != 0; id = loops[id].parent) {
    count *= loops[id].kind == Loop::Kind::Settling ? usual_to_settle : static_cast<double>(tile.steps);
  }
  return count;
}

int64_t Plan::stride(const Access& access, size_t axis) const {
  int64_t total = 0;
  for (size_t k = 0; k < access.index.size(); ++k) total += access.index[k].strides[axis] * layout(access).strides[k];
  return total;
}

int64_t Plan::pick_stride(const Access& access) const {
  return std::inner_product(access.pick_steps.begin(), access.pick_steps.end(), layout(access).strides.begin(),
                            int64_t{0});
}

int64_t Plan::offset(const Access& access) const {
  int64_t total = layout(access).offset;
  for (size_t k = 0; k < access.index.size(); ++k) total += access.index[k].offset * layout(access).strides[k];
  return total;
}

bool Plan::ends_in_padding(const Kernel& kernel, const Access& store) const {
  const std::optional<size_t> axis = kernel.tiling.lane_axis, padded = layout(store).padded_axis;
  return axis && padded && store.index[*padded] == Affine::along(*axis, kernel.extents.size()) &&
         kernel.extents[*axis] == layout(store).shape[*padded];
}

bool Plan::has_short_rows(const Kernel& kernel, const Access& access, std::optional<size_t> axis) const {
  return axis && kernel.extents[*axis] % lanes() != 0 && !layout(access).padded_axis;
}

bool Plan::gathers(const Kernel& kernel, const Access& load, size_t axis) const {
  const int64_t step = stride(load, axis);
  return (step != 0 && step != 1) || (load.pick && contains(kernel.terms[*load.pick].axes, axis));
}

Kernel Plan::transposition(Phase phase, BufferId from, size_t from_axis, BufferId to, size_t to_axis) const {
  const Shape& shape = buffers[from].layout.shape;
  const IndexMap index = identity_map(shape.size());
  Kernel kernel = {.phase = phase, .extents = shape, .source_axis = from_axis};
  kernel.stores = {{{to, index}, kernel.add({.kind = Term::Kind::Load, .access = {from, index}})}};

  Tiling& tiling = kernel.tiling;
  tiling.lane_axis = to_axis;
  tiling.unroll.assign(shape.size(), 1);
  tiling.unroll[from_axis] = lanes();
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (axis != to_axis && axis != from_axis) tiling.order.push_back(axis);
  }
  tiling.order.insert(tiling.order.end(), {to_axis, from_axis});
  // A square block takes log₂ lanes shuffles for each vector, and a flat one about half as many as a square one.
  const int64_t blocks = divide_up(shape[to_axis], lanes()) * divide_up(shape[from_axis], lanes());
  const int64_t vectors = std::min<int64_t>(shape[to_axis], lanes()) + std::min<int64_t>(shape[from_axis], lanes());
  const int64_t planes = size_of(shape) / (shape[to_axis] * shape[from_axis]);
  tiling.cycles = 1.25 * vectors * blocks * planes;
  return kernel;
}

}  // namespace netc
