// Checks a model's derivatives by three routes.
#include "runtime/model/model.hpp"
#include "runtime/run/gradient.hpp"

namespace netc {
namespace {

constexpr int64_t patterns_checked = 16;

// Cells between 0 and 1 are inside the domain of most formulas.
Dataset made_up_data(const Network& network, std::vector<Coding> codings, Random random) {
  const std::vector<Field>& fields = network.signature.fields;
  Dataset data = {.layout = {fields, std::vector(fields.size(), true)},
                  .precision = Precision::F64,
                  .rows = patterns_checked,
                  .codings = std::move(codings)};
  data.matrix.resize(data.rows * data.layout.width * sizeof(double), "the patterns");
  auto* cell = data.matrix.as<double>();
  for (uint32_t row = 0; row < data.rows; ++row) {
    data.training.push_back(row);
    for (const Field& field : fields) {
      for (int64_t k = 0; k < size_of(field.shape); ++k) {
        *cell++ = field.classes > 0 ? static_cast<double>(random.bits() % field.classes)
                                    : std::lerp(0.1, 0.9, random.uniform());
      }
    }
  }
  if (network.recurrent) {
    data.sequences = {{0, patterns_checked}};
    data.training = {0};
  }
  return data;
}

bool overrides_derivatives(const Network& network) {
  const auto overrides = [&](NodeId id) {
    return network.graph.node(id).is(Op::Stop) || network.graph.node(id).is(Op::Stated);
  };
  const std::vector<NodeId> terms = network.term_nodes();
  return std::ranges::any_of(ancestors(network.graph, terms), overrides);
}

// E and its slope along a direction, by forward mode, at any step along it.
class Line {
 public:
  Line(Setup& setup, Batch batch)
      : setup_(setup),
        batch_(batch),
        program_(
            setup.compile(Query{.goal = Query::Goal::Tangent}, load_of(setup.data, batch.size(), patterns_checked), 1)
                .program),
        tangent_(Precision::F64, setup.layout.size, "the tangent"),
        runner_(program_, {setup.parameters.at(), nullptr, tangent_.at(), &setup.data}) {}

  struct Point {
    double error = 0, slope = 0;
  };

  Point at(size_t weight, const Elements& direction, double step) {
    const Layout& place = setup_.layout.weight(weight);
    const Elements start = setup_.parameters.get(place);
    Elements moved = start;
    for (size_t k = 0; k < moved.size(); ++k) moved[k] += step * direction[k];
    setup_.parameters.set(place, moved);
    tangent_.set(place, direction);
    Point point;
    runner_.run(batch_, [&] { point = {point.error + runner_.sum(0), point.slope + runner_.sum(1)}; });
    setup_.parameters.set(place, start);
    tangent_.set(place, Elements(start.size()));
    return point;
  }

 private:
  Setup& setup_;
  Batch batch_;
  Program program_;
  Reals tangent_;
  Runner runner_;
};

// Central differences at a few step sizes, of which the nearest counts. They are compared with the mean of the slopes
// at the step's two ends, which holds at a kink too.
bool differences_agree(Line& line, size_t weight, const Elements& direction, SlopeCheck& check) {
  for (const double step : {1e-5, 1e-7, 1e-9, 1e-3}) {
    const Line::Point before = line.at(weight, direction, -step), after = line.at(weight, direction, step);
    const double found = (after.error - before.error) / (2 * step);
    const double allowed =
        1e-5 * (std::abs(before.slope) + std::abs(after.slope)) + 1e-14 * std::abs(after.error) / step;
    const bool agrees = std::abs(found - (before.slope + after.slope) / 2) <= allowed;
    if (agrees || !check.differences) check.differences = found;
    if (agrees) return true;
  }
  return false;
}

}  // namespace

std::vector<SlopeCheck> Model::check(Settings settings, const DataCallback& on_data) const {
  settings.precision = Precision::F64;
  settings.settling.tolerance = std::min(settings.settling.tolerance.value_or(1), 1e-14);  // or differences are noise
  Random random(settings.seed, Random::Use::Evaluation);
  Setup setup = set_up(settings, settings.data.empty()
                                     ? made_up_data(network_, codings_, random)
                                     : read_data(settings, {.goal = Query::Goal::Gradient}, Purpose::Other, on_data));
  Batch batch = setup.all_patterns(settings.seed).part(0, patterns_checked);
  batch.window.last = patterns_checked;
  if (batch.size() == 0) fail("{}: error: no row has all the inputs", printable(settings.data));
  GradientPass reverse(setup, {.batch = load_of(setup.data, batch.size(), patterns_checked), .threads = 1});
  reverse.run(batch);
  Line line(setup, batch);

  const bool smooth = !overrides_derivatives(network_);
  std::vector<SlopeCheck> checks;
  for (const Elements& gradient : reverse.gradient()) {
    const size_t weight = checks.size();
    SlopeCheck& check = checks.emplace_back(signature().weights[weight].name);
    Elements direction;
    double size = 0;
    for (const double slope : gradient) {
      check.reverse += slope * direction.emplace_back(random.normal());
      size += std::abs(slope * direction.back());
    }
    const Line::Point here = line.at(weight, direction, 0);
    check.forward = here.slope;
    if (!std::isfinite(here.error + check.reverse + check.forward)) {
      check.verdict = SlopeCheck::Verdict::NotFinite;
    } else if (std::abs(check.reverse - check.forward) > 1e-9 * size + 1e-12 * std::abs(here.error) ||
               (smooth && !differences_agree(line, weight, direction, check))) {
      check.verdict = SlopeCheck::Verdict::Differ;
    }
  }
  return checks;
}

}  // namespace netc
