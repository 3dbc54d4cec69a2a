// A live model's answers for a batch, and their names.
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
  if (vectors.size() > 1) std::ranges::stable_sort(vectors, {}, field_of);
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
  Errand errand = {Use::Answer, {product}};
  const std::span<const ArrayView> of_weights = split_vectors(signature, vectors, errand.question);
  Weights direction;
  if (product == Product::Forward || product == Product::Hessian) {
    for (const Weight& weight : signature.weights) direction.emplace_back(size_of(weight.shape));
    overwrite_weights(of_weights, signature.weights, direction);
  }
  for (size_t next = of_weights.size(); const size_t seeded : errand.question.seeded) {
    if (data.empty()) throw OverrideError("vectors for inputs or outputs need the data as arrays too");
    const Field field = field_of_vector(signature.fields[seeded]);
    data.push_back(std::move(vectors[next++]));
    data.back().name = field.name;
    unflatten(std::span(data).last(1), {&field, 1});
  }

  const std::shared_ptr<Reading> reading = read(errand, overrides, data, on_data);
  if (product >= Product::Gradient) reading->require_rows();
  return name_answers(product, pass_for(*reading).pass->run(reading->rows, reading->all(), direction), reading->rows,
                      data);
}

Evaluation LiveModel::evaluate(const Overrides& overrides, Views data, const DataCallback& on_data) {
  const auto lacks_figures = [&](const Field& field) {
    return field.scaled && model_.codings()[&field - model_.signature().fields.data()].mean.empty();
  };
  // Figures that come from these very data are of no use to a later call.
  if (data.empty() || std::ranges::any_of(model_.signature().fields, lacks_figures)) {
    const Settings settings = this->settings(overrides, data);
    return model().evaluate(settings, on_data);
  }
  const std::shared_ptr<Reading> reading = read({Use::Evaluation, {Product::Gradient}}, overrides, data, on_data);
  reading->require_rows();
  return pass_for(*reading).evaluation->evaluate(reading->rows, reading->all(), EvaluationPass::Terms::All);
}

std::vector<Tensor> LiveModel::name_answers(Product product, Pass::Answers answers, const Dataset& data,
                                            const Views& given) const {
  const Network& network = model_.network();
  const std::vector<Field>& fields = network.signature.fields;
  std::vector<Tensor> named;
  named.reserve(answers.by_row.size() + answers.totals.size());
  const auto add = [&](std::string name, const Shape& each) {
    named.push_back(in_given_order(std::move(name), each, std::move(answers.by_row[named.size()]), data, given));
  };
  int64_t inputs = 0, outputs = 0;
  for (const Network::Output& output : network.outputs) {
    const Field& field = fields[output.field];
    const Shape& shape = output_shape(network, output);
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
