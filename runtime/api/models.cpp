// The C functions that make, describe and save models, and read and write their weights.
#include "compiler/products.hpp"
#include "runtime/api/arguments.hpp"
#include "runtime/api/handles.hpp"
#include "runtime/report/report.hpp"

using namespace netc;
using namespace netc::api;

namespace {

Outcome description_of(const Model& model) {
  const Network& network = model.network();
  const std::vector<Field>& fields = network.signature.fields;
  auto outcome = std::make_unique<netc_result>();
  std::vector<std::string> inputs, outputs;
  for (size_t k = 0; k < fields.size(); ++k) {
    const Field& field = fields[k];
    const Shape shape = field.is_target ? output_shape(network, network.outputs[outputs.size()]) : field.shape;
    (field.is_target ? outputs : inputs).push_back(field.name);
    outcome->tensors.push_back({field.name + ".shape", {std::ssize(shape)}, {shape.begin(), shape.end()}});
    if (field.classes > 0) outcome->add(field.name + ".labels", labels_of(fields, model.codings(), k));
  }
  outcome->add("inputs", std::move(inputs));
  outcome->add("outputs", std::move(outputs));
  outcome->add("warnings", network.warnings);
  outcome->text = describe_shapes(network);
  return outcome;
}

}  // namespace

netc_status netc_compile(const char* source, const netc_option* defines, size_t count, netc_model** model) {
  return hand_out(model, [&] {
    return std::make_unique<netc_model>(
        Model::compile({.main = {"<source>", not_null(source, "source")}, .defines = read_options(defines, count)}));
  });
}

netc_status netc_load(const char* path, const netc_option* defines, size_t count, netc_model** model) {
  return hand_out(model, [&] {
    return std::make_unique<netc_model>(Model::open(not_null(path, "path"), read_options(defines, count)));
  });
}

netc_status netc_parse(const void* bytes, size_t size, netc_model** model) {
  return hand_out(model, [&] {
    const std::string name = "<bytes>";
    const std::string_view contents(static_cast<const char*>(not_null(bytes, "bytes")), size);
    return std::make_unique<netc_model>(Model::restore(parse_model(contents, name), name));
  });
}

void netc_model_free(netc_model* model) { delete model; }

netc_status netc_save(netc_model* model, const char* path) {
  return guarded([&](FloatMode&) { Turn(model)->model().save(not_null(path, "path")); });
}

netc_status netc_serialise(netc_model* model, netc_result** result) {
  return hand_out(result, [&] {
    auto outcome = std::make_unique<netc_result>();
    outcome->text = serialise_model(Turn(model)->model().to_saved());
    return outcome;
  });
}

netc_status netc_describe(netc_model* model, netc_result** result) {
  return hand_out(result, [&] { return sealed(description_of(Turn(model)->model())); });
}

netc_status netc_get_weights(netc_model* model, netc_result** result) {
  return hand_out(result, [&] {
    const Turn live(model);
    auto outcome = std::make_unique<netc_result>();
    append_weights(live->model().signature().weights, live->weights(live->model().settings().seed), outcome->tensors);
    return sealed(std::move(outcome));
  });
}

netc_status netc_set_weights(netc_model* model, const netc_array* weights, size_t count) {
  return guarded([&](FloatMode&) { Turn(model).alone().set_weights(GivenArrays(weights, count).views); });
}

netc_status netc_load_weights(netc_model* model, const char* path, const char* take) {
  return guarded(
      [&](FloatMode&) { Turn(model).alone().change().load_weights(not_null(path, "path"), take ? take : ""); });
}

netc_status netc_load_trained(netc_model* model, const char* path) {
  return guarded([&](FloatMode&) {
    const Turn live(model);
    const std::string file = not_null(path, "path");
    if (!live->model().has_weights() && !live->model().signature().weights.empty())
      live.alone().change().load_trained(file);
  });
}

void netc_cancel(netc_model* model) {
  if (model) model->cancel = true;
}

netc_status netc_list_settings(netc_result** result) {
  return hand_out(result, [] {
    auto outcome = std::make_unique<netc_result>();
    for (const auto& [name, part] : {std::pair("keys", &SettingHelp::key), std::pair("values", &SettingHelp::values),
                                     std::pair("meanings", &SettingHelp::meaning)}) {
      std::vector<std::string> texts;
      for (const SettingHelp& help : setting_help()) texts.push_back(help.*part);
      outcome->add(name, std::move(texts));
    }
    return sealed(std::move(outcome));
  });
}
