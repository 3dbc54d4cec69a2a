#include "tests/generated/trial.hpp"

#include "compiler/elaborate/elaborate.hpp"
#include "runtime/run/runner.hpp"
#include "runtime/run/team.hpp"

namespace netc {
namespace {

double around_zero(Random& random, double radius) { return static_cast<float>(radius * (2 * random.uniform() - 1)); }

Dataset dataset_of(const Trial& trial, Precision precision) {
  Dataset data = {.layout = trial.layout,
                  .precision = precision,
                  .rows = std::ssize(trial.rows),
                  .codings = trial.codings,
                  .sequences = trial.sequences,
                  .training = std::vector<uint32_t>(trial.items())};
  std::iota(data.training.begin(), data.training.end(), 0);
  data.matrix.resize(std::max<int64_t>(data.rows * data.layout.width, 1) * bytes_of(precision), "the patterns");
  const auto copy_to = [&](auto* cell) {
    for (const Elements& row : trial.rows) cell = std::ranges::copy(row, cell).out;
  };
  precision == Precision::F32 ? copy_to(data.matrix.as<float>()) : copy_to(data.matrix.as<double>());
  return data;
}

// Puts each pattern's results at the place of its row.
void collect(Runner& runner, size_t rows, std::vector<Elements>& values) {
  Elements elements;
  runner.for_each_pattern([&](int64_t place, uint32_t row) {
    for (size_t k = 0; k < values.size(); ++k) {
      elements.clear();
      runner.read(k, place, elements);
      values[k].resize(rows * elements.size(), NAN);
      std::ranges::copy(elements, &values[k][row * elements.size()]);
    }
  });
}

}  // namespace

std::string to_string(const Build& build) {
  const std::string machine = fmt::format("{}, f{}, a crew of {}{}", build.cpu, 8 * bytes_of(build.precision),
                                          build.crew.threads, build.order == WeightOrder::Rows ? ", by rows" : "");
  if (!build.tile) return machine + ", the scheduler's tile";
  const Tile& tile = *build.tile;
  return fmt::format("{}, lanes are {}, {} wide, {} steps{}", machine,
                     tile.lanes == LanesAre::Units ? "units" : "patterns", tile.width(), tile.steps,
                     tile.whole_batch ? ", the whole batch" : "");
}

const std::vector<std::string>& cpus() {
  static const std::vector<std::string> found = [] {
    std::vector<std::string> names = {"native"};
    for (const char* name : {"x86-64-v3", "x86-64-v2"}) {
      try {
        if (find_target(name).vector_bytes < find_target().vector_bytes) names.emplace_back(name);
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch): this machine cannot run it
      }
    }
    return names;
  }();
  return found;
}

Trial::Trial(std::string text) : source(std::move(text)) {
  Sources sources = {.main = {"test.net", source}};
  network = elaborate(sources);
  std::vector<bool> present;
  present.reserve(network.signature.fields.size());
  for (const Field& field : network.signature.fields) present.push_back(!field.drawn);
  layout = {network.signature.fields, present};
  codings.resize(present.size());
}

NodeId Trial::node(std::string_view name) const {
  const auto found = std::ranges::find(network.values, name, &Network::Named::name);
  if (found == network.values.end()) fail("the model has no value {}", name);
  return found->node;
}

void Trial::draw_weights(Random& random) {
  for (const Weight& weight : network.signature.weights) {
    const int64_t size = size_of(weight.shape), fan_in = weight.shape.empty() ? 1 : size / weight.shape.back();
    std::ranges::generate(weights.emplace_back(size), [&] { return around_zero(random, 1 / std::sqrt(fan_in)); });
  }
  for (size_t k = 0; k < codings.size(); ++k) {
    const Field& field = network.signature.fields[k];
    for (int64_t left = field.scaled ? size_of(field.shape) : 0; left > 0; --left) {
      codings[k].mean.push_back(around_zero(random, 1));
      codings[k].deviation.push_back(static_cast<float>(0.5 + random.uniform()));
    }
  }
}

void Trial::draw_rows(Random& random, int64_t count) {
  for (; count > 0; --count) {
    Elements& row = rows.emplace_back();
    for (const Field& field : network.signature.fields) {
      const bool may_be_empty = field.has_else || (field.is_target && !field.gapless);
      const int64_t size = field.drawn ? 0 : size_of(field.shape);
      for (int64_t k = 0; k < size; ++k) {
        row.push_back(field.classes > 0 ? static_cast<double>(random.bits() % field.classes) : around_zero(random, 1));
        if (may_be_empty && random.bits() % (4 * size) == 0) row.back() = NAN;
      }
    }
  }
}

void Trial::end_sequence() {
  const uint32_t first = sequences.empty() ? 0 : sequences.back().first + sequences.back().steps;
  if (network.recurrent) sequences.push_back({first, static_cast<uint32_t>(rows.size() - first)});
}

std::unique_ptr<Setup> Trial::set_up(const Build& build) const {
  return std::make_unique<Setup>(network, find_target(build.cpu), patience, weights, dataset_of(*this, build.precision),
                                 std::vector<bool>(), build.order);
}

Schedule Trial::scheduled(const Setup& setup, const Query& query, const Build& build) const {
  const Job job = job_for(setup.context, query);
  return build.tile ? schedule(job, *build.tile, build.crew)
                    : Scheduler(job).schedule(load_of(setup.data, items(), window.value_or(Window().last)), build.crew);
}

Results Trial::run(const Query& query, const Build& build, const Weights& direction) const {
  const std::unique_ptr<Setup> setup = set_up(build);
  const Program program = setup->programs->compile(scheduled(*setup, query, build));
  Reals gradient(build.precision, setup->layout.size, "the gradient"),
      tangent(build.precision, setup->layout.size, "the tangent");
  for (size_t k = 0; k < direction.size(); ++k) tangent.set(setup->layout.weight(k), direction[k]);
  Team crew(build.crew.threads);
  crew.start_round();
  Runner runner(program, {setup->parameters.at(), gradient.at(), tangent.at(), &setup->data, &crew});

  Results results;
  results.values.resize(program.schedule.results.size() - (query.goal == Query::Goal::Gradient ? weights.size() : 0));
  for (const Elements& weight : weights) results.gradient.emplace_back(weight.size());
  const auto run_once = [&](Batch batch) {
    runner.run(batch, [&] { collect(runner, rows.size(), results.values); });
    const Weights part = setup->unpack(gradient);
    for (size_t k = 0; k < part.size(); ++k)
      std::ranges::transform(part[k], results.gradient[k], results.gradient[k].begin(), std::plus());
  };

  Batch batch = setup->all_patterns(0);
  if (!window) {
    runner.run(batch.part(0, 1), [] {});  // a batch must not depend on what the one before left behind
    run_once(batch);
    return results;
  }
  Elements states(sequences.size() * runner.state_size());
  for (batch.window = {0, *window, states.data()}; patterns_in(setup->data, batch) > 0;) {
    run_once(batch);
    batch.window.first = std::exchange(batch.window.last, batch.window.last + *window);
  }
  return results;
}

std::vector<Weights> Trial::step(const UpdateRule& rule, const Build& build) const {
  const std::unique_ptr<Setup> setup = set_up(build);
  const Job job = job_for(setup->context, {.goal = Query::Goal::Step, .training = true, .rule = rule});
  const Program program = setup->programs->compile(Scheduler(job).schedule(1, build.crew));
  const Reals moments(build.precision, rule.moments() * setup->layout.size, "the moments");
  Team crew(build.crew.threads);
  crew.start_round();
  Runner runner(program, {setup->parameters.at(), nullptr, moments.at(), &setup->data, &crew});
  for (const Knob knob : {Knob::Scale, Knob::Rate, Knob::Sharpness}) runner.set(knob, 1);
  runner.run(setup->all_patterns(0).part(0, 1), [] {});

  std::vector<Weights> after = {setup->unpack(setup->parameters)};
  for (int j = 0; j < rule.moments(); ++j) {
    Weights& moment = after.emplace_back();
    for (size_t k = 0; k < weights.size(); ++k)
      moment.push_back(moments.get(setup->layout.beside_weight(k, Region::State, j)));
  }
  return after;
}

double dot(const Weights& a, const Weights& b) {
  double sum = 0;
  for (size_t k = 0; k < a.size(); ++k) sum = std::inner_product(a[k].begin(), a[k].end(), b[k].begin(), sum);
  return sum;
}

}  // namespace netc
