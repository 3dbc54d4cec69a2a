// How a live model reads the settings and arrays of a call, or finds that it has read the like.
#include <ranges>

#include "runtime/host/live_model.hpp"

namespace netc {

bool same_but_for_rate(const Overrides& one, const Overrides& other) {
  const auto rest = std::views::filter([](const auto& option) { return option.first != "rate"; });
  return std::ranges::equal(one | rest, other | rest);
}

std::shared_ptr<LiveModel::Reading> LiveModel::read(const Errand& errand, const Overrides& overrides, Views& arrays,
                                                    const DataCallback& on_data) {
  constexpr size_t most_readings = 8, most_bytes = 1 << 20;
  leave_threads_behind();
  const auto like = std::ranges::find_if(readings_, [&](const auto& kept) {
    return kept->version == readings_version_ && kept->errand == errand && kept->refill->fits(arrays) &&
           same_but_for_rate(kept->overrides, overrides);
  });
  if (like != readings_.end() && (*like)->refill->run(arrays, (*like)->rows)) {
    if (Reading& kept = **like; kept.overrides != overrides) {
      kept.settings = model_.settings(overrides);
      kept.overrides = overrides;
    }
    return *like;
  }

  const bool is_new = like == readings_.end() && !arrays.empty();  // a file may change
  Views forms = is_new ? arrays : Views();
  auto made = std::make_shared<Reading>(Reading{errand, overrides, readings_version_, settings(overrides, arrays)});
  made->rows = load(errand, made->settings);
  made->settings.arrays = {};  // they last only for this call
  if (on_data) on_data(made->rows);
  if (is_new && made->rows.matrix.size() <= most_bytes)
    made->refill = Refill::of(made->rows, model_.signature().fields, std::move(forms));
  if (made->refill) {
    if (readings_.size() == most_readings) readings_.pop_back();
    readings_.push_front(made);
  }
  return made;
}

Dataset LiveModel::load(const Errand& errand, const Settings& settings) {
  const Network& network = model_.network();
  const bool has_targets = errand.question.product >= Product::Gradient, evaluates = errand.use == Use::Evaluation;
  if (!has_targets) require_figures(network, model_.codings());
  // The first step settles the codings of the outputs too, as training does.
  const Query query =
      errand.use == Use::Answer ? query_for(network, errand.question.product) : evaluation_query(network);
  DataRequest request = model_.request_for(
      settings, query, evaluates ? Model::Purpose::Evaluating : Model::Purpose::Other, model_.codings());
  if (errand.use == Use::Step) request.most_copied_bytes = INFINITY;  // the stepper takes the matrix

  // The vectors become more fields of the same rows.
  std::vector<Field> fields;
  if (const std::vector<size_t>& seeded = errand.question.seeded; !seeded.empty()) {
    fields = network.signature.fields;
    for (const size_t k : seeded) fields.push_back(field_of_vector(network.signature.fields[k]));
    request.fields = fields;
    request.needs.resize(fields.size(), Need::Needed);
    request.known.resize(fields.size());
  }
  Dataset rows = model_.read_data(settings, request, {});
  if (!evaluates) keep_codings(rows, has_targets);
  return rows;
}

// Weights that come from a gradient mean something only with the labels and figures that it was found with.
void LiveModel::keep_codings(const Dataset& data, bool has_targets) {
  const auto is_known = [](const Coding& coding) {
    return coding.numbered || !coding.labels.empty() || !coding.mean.empty();
  };
  for (size_t k = 0; k < model_.codings().size(); ++k) {
    const Coding& learnt = data.codings[k];
    if (is_known(model_.codings()[k]) || !is_known(learnt)) continue;
    const Field& field = model_.signature().fields[k];
    if (field.scaled && data.rows < 2) {
      fail(
          "error: `{}` is scaled, and one pattern cannot give its figures\n  hint: train the model on a sample of "
          "the data first, if only for 0 epochs",
          field.name);
    }
    if (has_targets) {
      change().set_coding(
          k,
          {.numbered = learnt.numbered, .labels = learnt.labels, .mean = learnt.mean, .deviation = learnt.deviation});
    } else if (!learnt.numbered && field.labels.empty()) {
      fail("error: the model has no labels for `{}` yet\n  hint: train it first, or give the classes' indices",
           field.name);
    }
  }
}

}  // namespace netc
