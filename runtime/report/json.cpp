#include "runtime/report/json.hpp"

#include <nlohmann/json.hpp>

namespace netc {
namespace {

using Json = nlohmann::ordered_json;

std::string line(const Json& json) { return json.dump(-1, ' ', true, Json::error_handler_t::replace) + "\n"; }

// For a name that is known to be new. operator[] would search all the others first.
void append_member(Json& object, const std::string& name, Json value) {
  object.get_ref<Json::object_t&>().emplace_back(name, std::move(value));
}

Json nested(std::span<const int64_t> shape, std::span<const double> elements) {
  if (shape.empty()) return elements[0];
  Json list = Json::array();
  const size_t each = elements.size() / std::max<int64_t>(shape[0], 1);
  for (int64_t k = 0; k < shape[0]; ++k) list.push_back(nested(shape.subspan(1), elements.subspan(k * each, each)));
  return list;
}

Json by_name(const Signature& signature, const Weights& arrays) {
  Json json = Json::object();
  for (size_t k = 0; k < arrays.size(); ++k) {
    if (!arrays[k].empty())
      append_member(json, signature.weights[k].name, nested(signature.weights[k].shape, arrays[k]));
  }
  return json;
}

Json by_name(std::span<const Tensor> arrays) {
  Json json = Json::object();
  for (const Tensor& array : arrays) append_member(json, array.name, nested(array.shape, array.elements));
  return json;
}

Json json_figures(const Evaluation& evaluation) {
  Json terms = Json::object(), outputs = Json::object();
  for (const auto& [name, error] : evaluation.terms) terms[name] = error;
  for (const Evaluation::Fit& fit : evaluation.outputs) {
    append_member(outputs, fit.name,
                  fit.is_class ? Json{{"accuracy", fit.accuracy}} : Json{{"rmse", fit.rmse}, {"r2", fit.r2}});
  }
  return {{"error", evaluation.error}, {"patterns", evaluation.patterns}, {"terms", terms}, {"outputs", outputs}};
}

}  // namespace

std::string to_json(const Signature& signature, const Training& training) {
  Json json = training.stopped == Stop::Cancelled ? Json::object() : json_figures(training.training);
  json.update({{"epochs", training.epochs},
               {"stopped", name_of(training.stopped)},
               {"compile_seconds", training.compile_seconds},
               {"train_seconds", training.train_seconds}});
  if (training.validation)
    json.update({{"validation", json_figures(*training.validation)}, {"best_epoch", training.best_epoch}});
  if (!training.standard_errors.empty()) json["standard_errors"] = by_name(signature, training.standard_errors);
  return line(json);
}

std::string to_json(const Evaluation& evaluation) { return line(json_figures(evaluation)); }

std::string to_json(double error, std::span<const Tensor> gradient) {
  return line({{"error", error}, {"gradient", by_name(gradient)}});
}

std::string to_json(const Network& network, std::span<const SlopeCheck> checks) {
  nlohmann::json values = nlohmann::json::object();  // which finds a key without a search
  Json weights = Json::object();
  for (const auto& [name, node] : network.values) values[name] = network.graph.node(node).shape;
  for (size_t k = 0; k < checks.size(); ++k) {
    const SlopeCheck& check = checks[k];
    weights[check.weight] = {{"shape", network.signature.weights[k].shape},
                             {"reverse", check.reverse},
                             {"forward", check.forward},
                             {"differences", check.differences.value_or(NAN)},
                             {"agree", check.verdict == SlopeCheck::Verdict::Agree}};
  }
  return line({{"values", values}, {"weights", weights}});
}

std::string to_json(std::span<const Tensor> arrays) { return line(by_name(arrays)); }

}  // namespace netc
