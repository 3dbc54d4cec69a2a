// The innermost body of a kernel: its terms, loads and stores at the points of one register tile.
#pragma once

#include "compiler/loops/builder.hpp"
#include "compiler/schedule/plan.hpp"

namespace netc {

// The stretch of one loop that a body covers: `size` points from offset + step · counter.
struct Stretch {
  std::optional<Register> counter;
  int64_t step = 0, offset = 0, size = 1;
};

// Moves the address on by the stretch's start, in steps of `stride`.
void advance(Address& address, const Stretch& by, int64_t stride);

// So many neighbouring elements. A single one is in every lane.
Vector load_at_least(Builder& builder, const Address& from, int count);

using Point = std::vector<int64_t>;  // from the start of each stretch; on the lane axis, that of the first lane

class Body {
 public:
  // `time` is where, among the patterns of a tile, the step of a time loop starts.
  Body(Builder& builder, const Plan& plan, const Kernel& kernel, std::vector<Stretch> stretches, Stretch time)
      : builder_(builder), plan_(plan), kernel_(kernel), stretches_(std::move(stretches)), time_(time) {}

  // The points that differ along these loops. The most unrolled loop changes slowest, so that few operands are held.
  std::vector<Point> points(AxisSet axes) const;
  int lanes_at(const Point& point) const;

  // Each is computed once for all the points that it does not tell apart.
  Vectors values(TermId id, std::span<const Point> points);
  Vector value(TermId id, const Point& point) { return values(id, {&point, 1})[0]; }

  // `x` in the lanes that lie inside the loop, and `other` in the rest.
  Vector inside(const Point& point, Vector x, Lanes other);

  Address address(const Access& access, const Point& point);
  Vector load(const Address& from, int count);
  void store(const Store& store, const Address& to, Vector x, int count);
  void store(const Store& store, std::span<const Point> points, std::span<const Vector> values);

 private:
  Address position(const Affine& index, const Point& point, int64_t pattern_stride) const;
  Vector compute(const Term& term, const Point& point);
  Vector at_hand(const Address& from, int count, int64_t stride);
  Vector combined(const Store& store, const Address& to, Vector x, int count);  // with what is there
  Vector read(const Access& access, const Point& point);
  bool picks_by_lane(const Access& access) const;

  Builder& builder_;
  const Plan& plan_;
  const Kernel& kernel_;
  std::vector<Stretch> stretches_;
  Stretch time_;
  std::map<std::pair<TermId, Point>, Vector> known_;
};

// The whole of a kernel: its loops around its bodies.
void write_loops(Builder& builder, const Plan& plan, const Kernel& kernel, Stretch time);

}  // namespace netc
