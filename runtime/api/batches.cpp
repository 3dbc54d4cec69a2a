// The C functions that run a model over data and leave its weights alone.
#include "runtime/api/call.hpp"
#include "runtime/report/csv_writer.hpp"
#include "runtime/report/json.hpp"
#include "runtime/report/report.hpp"

namespace netc::api {
namespace {

template <Product product>
Outcome ask(Call& call) {
  return std::make_unique<netc_result>(call.live->answer(product, call.options, std::move(call.data.views),
                                                         std::move(call.vectors.views), call.warner()));
}

std::string gradient_text(const netc_result& result) {
  std::string text = fmt::format("E = {}\n", result.tensors[0].elements[0]);
  for (const auto& [name, shape, elements] : std::span(result.tensors).subspan(1))
    text += describe_array("∂E/∂" + name, shape, elements);
  return text;
}

// A file is read once, so its code is made to measure and not kept.
Outcome gradient(Call& call) {
  Outcome outcome;
  if (call.data.views.empty() || (call.options.contains("mode") && call.settings().mode == Mode::Forward)) {
    const Model& model = call.live->model();
    Gradient found = model.gradient(call.settings(), call.warner());
    outcome = std::make_unique<netc_result>();
    outcome->add("error", found.error);
    append_weights(model.signature().weights, std::move(found.by_weight), outcome->tensors);
  } else {
    outcome = ask<Product::Gradient>(call);
  }
  outcome->text = gradient_text;
  outcome->json = [](const netc_result& result) {
    return to_json(result.tensors[0].elements[0], std::span(result.tensors).subspan(1));
  };
  return outcome;
}

Outcome evaluate(Call& call) {
  const Evaluation evaluation = call.live->evaluate(call.options, std::move(call.data.views), call.warner());
  auto outcome = std::make_unique<netc_result>();
  add_figures(evaluation, *outcome);
  outcome->text = [evaluation](const netc_result&) { return describe_evaluation(evaluation); };
  outcome->json = [evaluation](const netc_result&) { return to_json(evaluation); };
  return outcome;
}

Outcome tabulate(Call& call) {
  const std::vector<std::string> names = call.take_list("output");
  const std::string variable = call.take("wrt");
  const double steps = call.take_number("steps", 0x1p31).value_or(0);
  CsvWriter table([&](std::string_view text) { call.say(NETC_TABLE, text); }, call.take_flag("terminal"));
  Settings settings = call.settings();
  settings.extra_steps = static_cast<int64_t>(steps);
  if (variable.empty()) {
    call.live->model().predict(settings, names, table, call.warner());
  } else {
    call.live->model().backpropagate(settings, variable, table, call.warner());
  }
  table.finish();
  return std::make_unique<netc_result>();
}

Outcome check(Call& call) {
  const Model& model = call.live->model();
  const Settings settings = call.settings();
  if (!model.signature().train_blocks.empty()) model.train_blocks(call.options);  // finds what training would refuse
  const std::vector<SlopeCheck> checks = model.check(settings, call.reporter());

  std::vector<std::string> faults;
  for (const SlopeCheck& one : checks) {
    if (one.verdict == SlopeCheck::Verdict::Differ)
      faults.push_back(fmt::format("error: the derivatives by `{}` do not agree", one.weight));
    if (one.verdict != SlopeCheck::Verdict::NotFinite) continue;
    if (settings.data.empty()) {
      call.say(NETC_WARNING,
               "warning: the error or its derivatives are not finite on made-up patterns; give DATA to check them");
      break;
    }
    faults.push_back(
        fmt::format("error: the error, or its derivative by `{}`, is not finite on these data", one.weight));
  }
  auto outcome = std::make_unique<netc_result>();
  outcome->add("faults", std::move(faults));
  outcome->text = describe_checks(checks);
  outcome->json = to_json(model.network(), checks);
  return outcome;
}

}  // namespace
}  // namespace netc::api

using namespace netc::api;
using netc::Product;

netc_status netc_predict(netc_model* model, const netc_call* call, netc_result** result) {
  return answer(model, call, result, ask<Product::Outputs>);
}
netc_status netc_jacobian(netc_model* model, const netc_call* call, netc_result** result) {
  return answer(model, call, result, ask<Product::Jacobian>);
}
netc_status netc_jvp(netc_model* model, const netc_call* call, netc_result** result) {
  return answer(model, call, result, ask<Product::Forward>, Vectors::Taken);
}
netc_status netc_vjp(netc_model* model, const netc_call* call, netc_result** result) {
  return answer(model, call, result, ask<Product::Reverse>, Vectors::Taken);
}
netc_status netc_hvp(netc_model* model, const netc_call* call, netc_result** result) {
  return answer(model, call, result, ask<Product::Hessian>, Vectors::Taken);
}
netc_status netc_gradient(netc_model* model, const netc_call* call, netc_result** result) {
  return answer(model, call, result, gradient);
}
netc_status netc_evaluate(netc_model* model, const netc_call* call, netc_result** result) {
  return answer(model, call, result, evaluate);
}
netc_status netc_tabulate(netc_model* model, const netc_call* call, netc_result** result) {
  return answer(model, call, result, tabulate);
}
netc_status netc_check(netc_model* model, const netc_call* call, netc_result** result) {
  return answer(model, call, result, check);
}
