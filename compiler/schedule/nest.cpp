// Writes the loops of one kernel in the loop IR.
#include <algorithm>

#include "compiler/loops/operations.hpp"
#include "compiler/loops/shuffles.hpp"
#include "compiler/schedule/body.hpp"

namespace netc {
namespace {

class LoopNest {
 public:
  LoopNest(Builder& builder, const Plan& plan, const Kernel& kernel, Stretch time)
      : builder_(builder),
        plan_(plan),
        kernel_(kernel),
        tiling_(kernel.tiling),
        stretches_(kernel.extents.size()),
        time_(time) {}

  void write() {
    if (tiling_.alternating != 0) turn_ = time_.counter ? *time_.counter : next_turn();
    const size_t parallel = kernel_.extents.size() - std::popcount(kernel_.reduced_in_registers());
    loops(0, parallel, {}, [&](const Vectors&) {
      if (kernel_.source_axis) {
        copy_across();
      } else if (kernel_.reduced == 0) {
        map();
      } else {
        reduce(parallel);
      }
      return Vectors();
    });
  }

 private:
  using Inner = std::function<Vectors(Vectors)>;

  Body body() { return {builder_, plan_, kernel_, stretches_, time_}; }

  Register next_turn() {
    const Vector turn = select(equal(builder_.broadcast(*plan_.turn), 0), 1, 0);
    builder_.store(*plan_.turn, turn, 1);
    return builder_.add(Code::FirstLane, {turn}).id;
  }

  Register turned(Register counter, int64_t count) {
    return builder_.add({.code = Code::Mirror, .operands = {counter, turn_}, .count = count}).id;
  }

  // The loops at levels first … last − 1 around `inner`: whole tiles, and then what is left over.
  Vectors loops(size_t first, size_t last, Vectors carried, const Inner& inner) {
    if (first == last) return inner(std::move(carried));
    const size_t axis = tiling_.order[first];
    const int64_t extent = kernel_.extents[axis],
                  step = tiling_.unroll[axis] * (axis == tiling_.lane_axis ? builder_.lanes() : 1);
    const auto over = [&](Stretch stretch, Vectors values) {
      stretches_[axis] = stretch;
      return loops(first + 1, last, std::move(values), inner);
    };
    int64_t done = 0;
    if (extent / step > 1 && !tiling_.straight) {
      carried = builder_.loop(extent / step, carried, [&](Register counter, Vectors values) {
        if (contains(tiling_.alternating, axis)) counter = turned(counter, extent / step);
        if (contains(tiling_.backwards, axis))
          return over({counter, -step, (extent / step - 1) * step, step}, std::move(values));
        return over({counter, step, 0, step}, std::move(values));
      });
      done = extent / step * step;
    }
    for (; done < extent; done += step)
      carried = over({.offset = done, .size = std::min(step, extent - done)}, std::move(carried));
    stretches_[axis] = {};
    return carried;
  }

  // Large weights and gradients have often just been written by another core, from which a line takes as long to come
  // as a few hundred products. A map asks for what lies further on, and a product for what the next block needs.
  void prefetch(Body& block, std::span<const Point> points, int64_t products) {
    const int64_t element = bytes_of(plan_.precision), line = line_bytes / element, large = (32 << 10) / element,
                  ahead = 16 * line;
    kernel_.for_each_load([&](const Access& load) {
      const Layout& layout = plan_.layout(load);
      if (layout.region > Region::State || layout.size < large || load.pick || tiling_.backwards != 0) return;
      std::map<int64_t, Address> lines;
      for (const Point& point : points) {
        const Address at = block.address(load, point);
        lines.emplace(at.offset / line, at);
      }
      if (kernel_.reduced != 0 && (products < 6 * std::ssize(lines) || plan_.stride(load, tiling_.order.back()) < line))
        return;
      const bool written = std::ranges::count(kernel_.stores, load, &Store::access) > 0;
      for (auto& [number, at] : lines) {
        at.offset += kernel_.reduced != 0 ? std::ssize(lines) * line : ahead;
        builder_.add({.code = Code::Prefetch, .count = written, .address = at});
      }
    });
  }

  void copy_across() {
    Body block = body();
    const size_t from = *kernel_.source_axis, to = *tiling_.lane_axis;
    const auto count = static_cast<int>(stretches_[from].size);
    Vectors rows;
    for (Point point(stretches_.size()); point[to] < stretches_[to].size; ++point[to]) {
      rows.push_back(block.load(block.address(kernel_.terms[0].access, point), count));
    }
    Point point(stretches_.size());
    for (const Vector column : transpose(rows, count)) {
      block.store(kernel_.stores[0], {&point, 1}, {&column, 1});
      ++point[from];
    }
  }

  void map() {
    Body block = body();
    const std::vector<Point> points = block.points(~AxisSet{0});
    prefetch(block, points, 0);
    std::vector<Vectors> values;
    values.reserve(kernel_.stores.size());
    for (const Store& store : kernel_.stores) values.push_back(block.values(store.value, points));
    for (size_t s = 0; s < values.size(); ++s) block.store(kernel_.stores[s], points, values[s]);
  }

  static double neutral(const Store& store) {
    return store.combine == Op::Add ? 0 : -std::numeric_limits<double>::infinity();
  }
  bool folds() const { return tiling_.lane_axis && contains(kernel_.reduced, *tiling_.lane_axis); }

  // The accumulators are in the order chain, store, point.
  void reduce(size_t first_reduced) {
    const std::vector<Point> points = body().points(~kernel_.reduced);
    const size_t results = kernel_.stores.size() * points.size();
    const auto store_of = [&](size_t k) -> const Store& { return kernel_.stores[k % results / points.size()]; };
    Vectors sums;
    for (size_t k = 0; k < results * tiling_.chains; ++k) sums.push_back(builder_.real(neutral(store_of(k))));
    sums = loops(first_reduced, kernel_.extents.size(), sums,
                 [&](Vectors carried) { return accumulate(points, std::move(carried)); });
    for (size_t half = sums.size() / 2; sums.size() > results; sums.resize(half), half /= 2) {
      for (size_t k = 0; k < half; ++k) sums[k] = emit(store_of(k).combine, Vectors{sums[k], sums[half + k]});
    }

    if (folds()) return fold_and_store(points, sums);
    Body block = body();
    for (size_t k = 0; k < results; k += points.size())
      block.store(store_of(k), points, std::span(sums).subspan(k, points.size()));
  }

  Vectors accumulate(std::span<const Point> points, Vectors sums) {
    Body block = body();
    auto sum = sums.begin();
    for (const Point& along : block.points(kernel_.reduced)) {
      std::vector<Point> here(points.begin(), points.end());
      for (Point& point : here) std::ranges::transform(point, along, point.begin(), std::plus());
      prefetch(block, here, std::ssize(here));
      if (kernel_.renewed) block.store(kernel_.renewal(), here, block.values(*kernel_.renewed, here));
      const auto keep = [&](Vector next, Vector old) { return folds() ? block.inside(along, next, old) : next; };
      for (const Store& store : kernel_.stores) {
        const std::vector<TermId> products = kernel_.products(store);
        for (const TermId product : products) {
          const Term& term = kernel_.terms[product];
          for (size_t k = 0; k < here.size(); ++k) {
            const Vector a = block.value(term.operands[0], here[k]), b = block.value(term.operands[1], here[k]);
            sum[k] = keep(term.op == Op::Scale ? add_scaled(a, b, sum[k]) : fma(a, b, sum[k]), sum[k]);
          }
        }
        for (size_t k = 0; k < here.size() && products.empty(); ++k) {
          sum[k] = keep(emit(store.combine, Vectors{sum[k], block.value(store.value, here[k])}), sum[k]);
        }
        sum += here.size();
      }
    }
    return sums;
  }

  // Reduces across lanes, a vector's worth of results at a time, and stores those that lie side by side together.
  void fold_and_store(std::span<const Point> points, const Vectors& sums) {
    struct Result {
      const Store* store;
      Address to;
      Vector sum;
    };
    Body block = body();
    std::vector<Result> results;
    for (const Store& store : kernel_.stores) {
      const size_t first = results.size();
      for (const Point& point : points)
        results.push_back({&store, block.address(store.access, point), sums[results.size()]});
      std::ranges::stable_sort(std::span(results).subspan(first), {},
                               [](const Result& result) { return result.to.offset; });
    }
    const auto follows = [](const Result& a, const Result& b) {
      return a.store->fresh == b.store->fresh && a.to.region == b.to.region && a.to.terms == b.to.terms &&
             a.to.offset + 1 == b.to.offset;
    };
    for (std::span<const Result> left = results; !left.empty();) {
      const Op combine = left[0].store->combine;
      Vectors rows;
      while (rows.size() < std::min<size_t>(left.size(), builder_.lanes()) &&
             left[rows.size()].store->combine == combine) {
        rows.push_back(left[rows.size()].sum);
      }
      const Vector folded = fold(rows, kernel_.extents[*tiling_.lane_axis],
                                 [&](Vector a, Vector b) { return emit(combine, Vectors{a, b}); });
      for (int first = 0, end = 1; first < rows.size(); first = end++) {
        while (end < rows.size() && follows(left[end - 1], left[end])) ++end;
        block.store(*left[first].store, left[first].to, lanes_from(folded, first), end - first);
      }
      left = left.subspan(rows.size());
    }
  }

  Builder& builder_;
  const Plan& plan_;
  const Kernel& kernel_;
  const Tiling& tiling_;
  std::vector<Stretch> stretches_;
  Stretch time_;
  Register turn_ = 0;
};

}  // namespace

void write_loops(Builder& builder, const Plan& plan, const Kernel& kernel, Stretch time) {
  LoopNest(builder, plan, kernel, time).write();
}

}  // namespace netc
