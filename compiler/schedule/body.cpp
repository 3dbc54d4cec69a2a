#include "compiler/schedule/body.hpp"

#include <algorithm>

#include "compiler/loops/forwarding.hpp"
#include "compiler/loops/operations.hpp"

namespace netc {

void advance(Address& address, const Stretch& by, int64_t stride) {
  address.offset += by.offset * stride;
  if (by.counter && stride != 0) address.terms.emplace_back(*by.counter, by.step * stride);
}

// Every region but the caller's data has a vector to spare at its end, so a short load can take a whole one.
Vector load_at_least(Builder& builder, const Address& from, int count) {
  if (count == 1) return builder.broadcast(from);
  return builder.load(from, from.region == Region::Data ? count : builder.lanes());
}

std::vector<Point> Body::points(AxisSet axes) const {
  std::vector<size_t> slowest_first = kernel_.tiling.order;
  std::ranges::stable_sort(slowest_first, std::greater(), [&](size_t axis) { return kernel_.tiling.unroll[axis]; });
  std::vector<Point> points = {Point(stretches_.size())};
  for (const size_t axis : slowest_first) {
    if (!contains(axes, axis)) continue;
    const int step = axis == kernel_.tiling.lane_axis ? builder_.lanes() : 1;
    for (Point& point : std::exchange(points, {})) {
      for (; point[axis] < stretches_[axis].size; point[axis] += step) points.push_back(point);
    }
  }
  return points;
}

int Body::lanes_at(const Point& point) const {
  const std::optional<size_t> axis = kernel_.tiling.lane_axis;
  return axis ? std::min<int64_t>(builder_.lanes(), stretches_[*axis].size - point[*axis]) : 1;
}

Vectors Body::values(TermId id, std::span<const Point> points) {
  const Term& term = kernel_.terms[id];
  std::vector<Point> keys(points.begin(), points.end()), missing;
  for (Point& key : keys) {
    for (size_t axis = 0; axis < key.size(); ++axis) key[axis] *= contains(term.axes, axis);
    if (!known_.contains({id, key}) && std::ranges::find(missing, key) == missing.end()) missing.push_back(key);
  }
  if (!missing.empty()) {
    for (const TermId operand : term.operands) values(operand, missing);
    if (term.access.pick) values(*term.access.pick, missing);
    const Vectors computed = builder_.interleave(missing.size(), [&](size_t k) { return compute(term, missing[k]); });
    for (size_t k = 0; k < missing.size(); ++k) known_[{id, missing[k]}] = computed[k];
  }
  Vectors found;
  for (const Point& key : keys) found.push_back(known_[{id, key}]);
  return found;
}

Vector Body::compute(const Term& term, const Point& point) {
  Vectors operands;
  for (const TermId operand : term.operands) operands.push_back(value(operand, point));
  switch (term.kind) {
    case Term::Kind::Number: return builder_.real(term.number);
    case Term::Kind::Load: return read(term.access, point);
    case Term::Kind::Apply: return emit(term.op, operands);
    case Term::Kind::Fma: return fma(operands[0], operands[1], operands[2]);
    case Term::Kind::Index: {
      const Affine& index = term.access.index[0];
      const Vector first = builder_.add({.code = Code::Counter, .address = position(index, point, 0)});
      const int64_t step = kernel_.tiling.lane_axis ? index.strides[*kernel_.tiling.lane_axis] : 0;
      return step == 0 ? first : first + builder_.add(Code::LaneIndex, {}) * static_cast<double>(step);
    }
  }
  __builtin_unreachable();
}

Vector Body::inside(const Point& point, Vector x, Lanes other) {
  const int count = lanes_at(point);
  return count == builder_.lanes() ? x : select(builder_.add(Code::LaneIndex, {}) < count, x, other);
}

Address Body::position(const Affine& index, const Point& point, int64_t pattern_stride) const {
  Address at = {.offset = index.at(point)};
  advance(at, time_, pattern_stride);
  for (const size_t axis : kernel_.tiling.order) advance(at, stretches_[axis], index.strides[axis]);
  return at;
}

bool Body::picks_by_lane(const Access& access) const {
  return access.pick && kernel_.tiling.lane_axis &&
         contains(kernel_.terms[*access.pick].axes, *kernel_.tiling.lane_axis);
}

Address Body::address(const Access& access, const Point& point) {
  const Layout& layout = plan_.layout(access);
  std::vector<int64_t> strides = layout.strides;
  const int64_t row_stride = layout.region == Region::Data ? std::exchange(strides.back(), 0) : 0;
  Address at = position(flat_index(access.index, strides, point.size()), point,
                        plan_.buffers[access.buffer].per_pattern ? strides.back() : 0);
  at.region = layout.region;
  at.array = plan_.base(access.buffer);
  at.offset += layout.offset;
  if (layout.region == Region::Data) {
    Address row = position(access.index.back(), point, 1);
    row.region = Region::Rows;
    at.terms.insert(at.terms.begin(), {builder_.add({.code = Code::Row, .address = row}).id, row_stride});
  }
  if (access.shift) at.terms.insert(at.terms.begin(), {*access.shift, 1});  // arguments are a routine's first registers
  if (access.pick && !picks_by_lane(access)) {
    at.terms.emplace_back(builder_.add(Code::FirstLane, {value(*access.pick, point)}).id, plan_.pick_stride(access));
  }
  return at;
}

Vector Body::at_hand(const Address& from, int count, int64_t stride) {
  const bool waits = plan_.is_waited_for(kernel_) && kernel_.call.empty();
  return waits && (from.region == Region::Scratch || from.region == Region::Tape)
             ? just_stored(builder_, from, count, stride)
             : Vector();
}

Vector Body::load(const Address& from, int count) {
  const Vector known = at_hand(from, count, 1);
  return known ? known : load_at_least(builder_, from, count);
}

Vector Body::read(const Access& access, const Point& point) {
  const Address from = address(access, point);
  const std::optional<size_t> axis = kernel_.tiling.lane_axis;
  if (!axis || !plan_.gathers(kernel_, access, *axis)) {
    return load(from, axis && plan_.stride(access, *axis) == 1 ? lanes_at(point) : 1);
  }
  if (const Vector known = access.pick ? Vector() : at_hand(from, lanes_at(point), plan_.stride(access, *axis)))
    return known;
  const auto scaled = [&](Vector x, int64_t stride) {
    return emit(Code::MulWhole, {emit(Code::ToWhole, {x}), builder_.whole(stride)});
  };
  Vector offsets = scaled(builder_.add(Code::LaneIndex, {}), plan_.stride(access, *axis));
  if (picks_by_lane(access))
    offsets = emit(Code::AddWhole, {offsets, scaled(value(*access.pick, point), plan_.pick_stride(access))});
  return builder_.add({.code = Code::Gather, .operands = {offsets.id}, .count = lanes_at(point), .address = from});
}

Vector Body::combined(const Store& store, const Address& to, Vector x, int count) {
  const std::optional<size_t> pass = kernel_.tiling.pass_axis;
  if (!pass && store.fresh) return x;
  const Vector sum = emit(store.combine, Vectors{load(to, count), x});
  if (!store.fresh) return sum;
  Address round;
  advance(round, stretches_[*pass], 1);
  return select(equal(builder_.add({.code = Code::Counter, .address = round}), 0), x, sum);
}

void Body::store(const Store& store, const Address& to, Vector x, int count) {
  builder_.store(to, combined(store, to, x, count), count, !kernel_.tiling.lane_axis);
}

// A whole vector reaches the next load sooner than a part of one. The padding of weights and of what is laid out
// like them stays 0, so that update rules can run over it.
void Body::store(const Store& store, std::span<const Point> points, std::span<const Vector> values) {
  struct Write {
    Address to;
    Vector x;
    int count;
  };
  const bool padded = plan_.ends_in_padding(kernel_, store.access);
  // Stores are held back, since a load waits long for that of a short row just before it. Windows that overlap then add
  // up in registers.
  std::vector<Write> writes;
  const auto flush = [&] {
    for (const auto& [to, x, count] : std::exchange(writes, {}))
      builder_.store(to, x, count, !kernel_.tiling.lane_axis);
  };
  for (size_t k = 0; k < points.size(); ++k) {
    const Address to = address(store.access, points[k]);
    const int count = padded ? builder_.lanes() : lanes_at(points[k]);
    const Vector x = padded && to.region < Region::Scratch ? inside(points[k], values[k], 0) : values[k];
    const auto meets = [&](const Write& write) {
      return write.to.terms != to.terms ||
             (write.to.offset < to.offset + count && to.offset < write.to.offset + write.count);
    };
    const auto met = std::ranges::find_if(writes, meets);
    if (met != writes.end() && met->to == to && met->count == count && !store.fresh) {
      met->x = emit(store.combine, Vectors{met->x, x});
      continue;
    }
    if (met != writes.end()) flush();
    writes.push_back({to, combined(store, to, x, count), count});
  }
  flush();
}

}  // namespace netc
