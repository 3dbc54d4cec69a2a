// A live model's answers for a batch: reading the data, and naming the results.
#include "runtime/host/live_model.hpp"

namespace netc {
namespace {

bool can_be_seeded(const Field& field, Product product) {
  return product == Product::Forward ? !field.is_target && field.classes == 0
                                     : product == Product::Reverse && field.is_target;
}

// Moves the vectors that go with fields to the end, in the order of those fields, and lists these in the question.
std::span<const ArrayView> split_vectors(const Signature& signature, Views& vectors, Question& question) {
  const std::vector<Field>& fields = signature.fields;
  const auto field_of = [&](const ArrayView& vector) -> int64_t {
    const auto field = std::ranges::find(fields, vector.name, &Field::name);
    return field != fields.end() && can_be_seeded(*field, question.product) ? field - fields.begin() : -1;
  };
  std::ranges::stable_sort(vectors, {}, field_of);
  for (const ArrayView& vector : vectors) {
    if (field_of(vector) >= 0) question.seeded.push_back(field_of(vector));
  }
  const std::span<const ArrayView> rest = std::span(vectors).first(vectors.size() - question.seeded.size());
  if (question.product == Product::Reverse && !rest.empty()) {
    std::vector<std::string> outputs;
    for (const Field& field : fields) {
      if (field.is_target) outputs.push_back(field.name);
    }
    refuse_name("the model has no output named {}", rest[0].name, outputs);
  }
  return rest;
}

}  // namespace

std::vector<Tensor> LiveModel::answer(Product product, const Overrides& overrides, Views data, Views vectors,
                                      const DataCallback& on_data) {
  const Signature& signature = model_.signature();
  if (product < Product::Gradient && model_.network().outputs.empty()) fail("error: the model has no output");
  const Settings settings = this->settings(overrides, data);
  Question question = {product};
  const std::span<const ArrayView> of_weights = split_vectors(signature, vectors, question);
  Weights direction;
  if (product == Product::Forward || product == Product::Hessian) {
    for (const Weight& weight : signature.weights) direction.emplace_back(size_of(weight.shape));
    overwrite_weights(of_weights, signature.weights, direction);
  }
  vectors.erase(vectors.begin(), vectors.begin() + std::ssize(of_weights));

  const Dataset rows = read(settings, question, false, data, vectors);
  if (on_data) on_data(rows);
  if (product >= Product::Gradient && rows.training.empty()) fail("error: no row has all the inputs");
  const Batch all = {rows.training, {settings.seed, Random::Use::Evaluation}};
  return name_answers(product, pass_for(settings, question, rows).pass->run(rows, all, direction), rows, data);
}

Evaluation LiveModel::evaluate(const Settings& settings, const DataCallback& on_data) {
  const auto lacks_figures = [&](const Field& field) {
    return field.scaled && model_.codings()[&field - model_.signature().fields.data()].mean.empty();
  };
  // Figures that come from these very data are of no use to a later call.
  if (settings.arrays.empty() || std::ranges::any_of(model_.signature().fields, lacks_figures))
    return model().evaluate(settings, on_data);
  const DataRequest request =
      model_.request_for(settings, evaluation_query(model_.network()), Model::Purpose::Evaluating, model_.codings());
  const Dataset rows = model_.read_data(settings, request, on_data);
  if (rows.training.empty()) fail("error: no row has all the inputs");
  return pass_for(settings, std::nullopt, rows)
      .evaluation->evaluate(rows, {rows.training, {settings.seed, Random::Use::Evaluation}},
                            EvaluationPass::Terms::All);
}

// The vectors become more fields of the same rows.
Dataset LiveModel::read(const Settings& settings, const Question& question, bool training, Views& data,
                        Views& vectors) {
  const Network& network = model_.network();
  const bool has_targets = question.product >= Product::Gradient;
  if (!has_targets) require_figures(network, model_.codings());
  // The first step settles the codings of the outputs too, as training does.
  const Query query = training ? evaluation_query(network) : query_for(network, question.product);
  DataRequest request = model_.request_for(settings, query, Model::Purpose::Other, model_.codings());

  if (training) request.most_copied_bytes = INFINITY;  // the stepper takes the matrix

  std::vector<Field> fields;
  if (!vectors.empty()) {
    if (data.empty()) throw OverrideError("vectors for inputs or outputs need the data as arrays too");
    fields = network.signature.fields;
    for (size_t k = 0; k < vectors.size(); ++k) {
      const Field& field = network.signature.fields[question.seeded[k]];
      vectors[k].name = "the vector for " + field.name;
      fields.push_back({.name = vectors[k].name,
                        .shape = field.classes > 0 ? join(field.shape, {field.classes}) : field.shape,
                        .has_else = true});
    }
    unflatten(vectors, fields);
    data.insert(data.end(), vectors.begin(), vectors.end());
    request.arrays = data;
    request.fields = fields;
    request.needs.resize(fields.size(), Need::Needed);
    request.known.resize(fields.size());
  }
  Dataset rows = model_.read_data(settings, request, {});
  keep_codings(rows, has_targets);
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

std::vector<Tensor> LiveModel::name_answers(Product product, Pass::Answers answers, const Dataset& data,
                                            const Views& given) const {
  const Network& network = model_.network();
  const std::vector<Field>& fields = network.signature.fields;
  std::vector<Tensor> named;
  const auto add = [&](std::string name, const Shape& each) {
    named.push_back(in_given_order(std::move(name), each, std::move(answers.by_row[named.size()]), data, given));
  };
  int64_t inputs = 0, outputs = 0;
  for (const Network::Output& output : network.outputs) {
    const Field& field = fields[output.field];
    const Shape shape = output_shape(network, output);
    outputs += size_of(shape);
    if (product == Product::Outputs && field.scaled) {
      const Coding& coding = model_.codings()[output.field];
      for (size_t k = 0; double& element : answers.by_row[named.size()]) {
        element = coding.mean[k] + coding.deviation[k] * element;
        if (++k == coding.mean.size()) k = 0;
      }
    }
    if (product == Product::Outputs || product == Product::Forward) add(field.name, shape);
  }
  for (const Field& field : fields) {
    inputs += field.is_target ? 0 : size_of(field.shape);
    if (product == Product::Reverse && can_be_seeded(field, Product::Forward)) add(field.name, field.shape);
  }
  if (product == Product::Jacobian) add("jacobian", {outputs, inputs});
  if (product == Product::Gradient)
    named.push_back({"error", {}, {std::reduce(answers.by_row[0].begin(), answers.by_row[0].end())}});
  append_weights(network.signature.weights, std::move(answers.totals), named);
  return named;
}

}  // namespace netc
