// Reads data for a model, and evaluates and differentiates on it.
#include "runtime/data/allowance.hpp"
#include "runtime/model/model.hpp"
#include "runtime/run/gradient.hpp"

namespace netc {
namespace {

// A model whose inputs are all drawn runs on one row of nothing, or on one sequence of them.
Dataset no_data(const DataRequest& request, uint32_t steps) {
  return {.layout = {request.fields, std::vector<bool>(request.fields.size())},
          .precision = request.precision,
          .rows = 1,
          .codings = request.known,
          .sequences = std::vector(request.recurrent, Sequence{0, steps}),
          .training = {0},
          .report = {std::vector<std::string>(request.fields.size())}};
}

}  // namespace

// A host asks for the same in every call, and the walk through a large network would take longer than the call.
const std::set<Site>& Model::sites_read_by(const Query& query) const {
  for (const auto& [earlier, sites] : sites_read_) {
    if (earlier == query) return sites;
  }
  return sites_read_.emplace_back(query, sites_read(network_, query)).second;
}

DataRequest Model::request_for(const Settings& settings, const Query& query, Purpose purpose,
                               std::vector<Coding> known) const {
  const std::vector<Field>& fields = signature().fields;
  const bool training = purpose == Purpose::Training;
  DataRequest request = {
      settings.data,       fields,           std::vector(fields.size(), Need::Unused), training,
      *settings.precision, std::move(known), training ? settings.validation : 0,       settings.seed};
  request.arrays = settings.arrays;
  request.threads = settings.threads > 0 ? settings.threads : settings.arrays.empty() ? usable_cores() : 1;
  request.recurrent = network_.recurrent;
  request.sequence_column = settings.sequence;
  request.extra_steps = settings.extra_steps;
  const std::set<Site>& read = sites_read_by(query);
  for (uint32_t k = 0; k < fields.size(); ++k) {
    const Field& field = fields[k];
    Coding& coding = request.known[k];
    if (training) coding.columns = {}, coding.positions = {};  // new data are bound afresh
    const auto is_asked = [&](const Network::Output& output) {
      return output.field == k && std::ranges::count(query.values, output.node) > 0;
    };
    const bool shown = std::ranges::any_of(network_.outputs, is_asked);
    const bool lacks_figures = field.scaled && coding.mean.empty();
    const bool lacks_labels = field.classes > 0 && field.labels.empty() && coding.labels.empty() && !coding.numbered;

    if (field.drawn) {
      request.needs[k] = training || !read.contains({Role::Cells, k}) ? Need::Unused : Need::Optional;
    } else if (read.contains({Role::Cells, k}) ||
               (lacks_figures && (shown || read.contains({Role::Mean, k}) || read.contains({Role::Deviation, k})))) {
      request.needs[k] = Need::Needed;
    } else if (shown && (lacks_labels || purpose == Purpose::Evaluating)) {
      request.needs[k] = Need::Optional;
    }
  }
  return request;
}

Dataset Model::read_data(const Settings& settings, const Query& query, Purpose purpose,
                         const DataCallback& on_data) const {
  return read_data(settings, request_for(settings, query, purpose, codings_), on_data);
}

Dataset Model::read_data(const Settings& settings, const DataRequest& request, const DataCallback& on_data) const {
  if (settings.data.empty() && std::ranges::count(request.needs, Need::Needed) > 0) {
    fail("{}: error: the model needs data\n  hint: name a file after the model, or write `train {{ data = \"FILE\" }}`",
         printable(sources_.main.name));
  }
  Dataset data = settings.data.empty() ? no_data(request, settings.patterns.value_or(patterns_without_data))
                                       : load_dataset(request);
  if (on_data) on_data(data);
  return data;
}

Setup Model::set_up(const Settings& settings, Dataset data) const {
  return {network_, find_target(settings.cpu), settings.settling, weights(settings.seed), std::move(data)};
}

Evaluation Model::evaluate(const Settings& settings, const DataCallback& on_data) const {
  const Setup setup = set_up(settings, read_data(settings, evaluation_query(network_), Purpose::Evaluating, on_data));
  const Batch all = setup.all_patterns(settings.seed);
  if (all.size() == 0) fail("{}: error: no row has all the inputs", printable(settings.data));
  return EvaluationPass(setup, load_of(setup.data, all.size()), settings.threads)
      .evaluate(setup.data, all, EvaluationPass::Terms::All);
}

Gradient Model::gradient(const Settings& settings, const DataCallback& on_data) const {
  const Setup setup = set_up(settings, read_data(settings, {.goal = Query::Goal::Gradient}, Purpose::Other, on_data));
  const Batch all = setup.all_patterns(settings.seed);
  if (all.size() == 0) fail("{}: error: no row has all the inputs", printable(settings.data));
  GradientPass pass(setup,
                    {.mode = settings.mode, .batch = load_of(setup.data, all.size()), .threads = settings.threads});
  const FlushDenormals flush;
  const double error = pass.run(all);
  return {error, pass.gradient()};
}

}  // namespace netc
