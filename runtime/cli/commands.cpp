#include "runtime/cli/commands.hpp"

#include <filesystem>

#include "runtime/cli/csv_writer.hpp"
#include "runtime/cli/json.hpp"
#include "runtime/cli/report.hpp"
#include "runtime/cli/terminal.hpp"
#include "runtime/host/build.hpp"

namespace netc::cli {
namespace {

Model open_source(const Options& options) {
  Model model = Model::open(options.model, options.defines);
  for (const std::string& warning : model.network().warnings) note(warning + "\n");
  return model;
}

// Weights that --take leaves out must be trained ones too.
Model open_trained(const Options& options) {
  Model model = open_source(options);
  if (!model.has_weights() && !model.signature().weights.empty()) {
    const bool all_given = !options.weights.empty() &&
                           (options.take.empty() ||
                            std::ranges::count(select_weights(model.signature().weights, options.take), false) == 0);
    if (!all_given) model.load_trained(default_saved_path(options));
  }
  if (!options.weights.empty()) model.load_weights(options.weights, options.take);
  return model;
}

}  // namespace

std::string default_saved_path(const Options& options) {
  return std::filesystem::path(options.model).filename().replace_extension(".safetensors").string();
}

Model open(const Options& options) {
  Model model = open_source(options);
  if (!options.weights.empty()) model.load_weights(options.weights, options.take);
  return model;
}

void warn(const Dataset& data) {
  for (const std::string& warning : data.report.warnings) note(warning + "\n");
}

void predict(const Options& options) {
  const Model model = open_trained(options);
  CsvWriter table;
  Settings settings = model.settings(options.settings);
  settings.extra_steps = options.extra_steps;
  model.predict(settings, options.outputs, table, warn);
}

void evaluate(const Options& options) {
  const Model model = open_trained(options);
  const Evaluation result = model.evaluate(model.settings(options.settings), warn);
  print(options.json ? to_json(result) : describe_evaluation(result));
}

void gradient(const Options& options) {
  const Model model = open(options);
  const Settings settings = model.settings(options.settings);
  if (!options.variable.empty()) {
    CsvWriter table;
    return model.backpropagate(settings, options.variable, table, warn);
  }
  const Gradient result = model.gradient(settings, warn);
  if (options.json) return print(to_json(model.signature(), result));
  print(fmt::format("E = {}\n", result.error));
  for (size_t k = 0; k < result.by_weight.size(); ++k) {
    const Weight& weight = model.signature().weights[k];
    print(describe_array("∂E/∂" + weight.name, weight.shape, result.by_weight[k]));
  }
}

void check(const Options& options) {
  const Model model = open(options);
  const Settings settings = model.settings(options.settings);
  if (!model.signature().train_blocks.empty()) model.train_blocks(options.settings);  // finds what `train` would refuse
  if (!options.json) print(describe_shapes(model.network()));
  flush_results();
  const std::vector<SlopeCheck> checks = model.check(settings, [&](const Dataset& data) {
    (options.json ? note : print)(describe_binding(model.signature(), data));
    warn(data);
  });
  print(options.json ? to_json(model.network(), checks) : describe_checks(checks));
  flush_results();
  for (const SlopeCheck& check : checks) {
    if (check.verdict == SlopeCheck::Verdict::Differ) fail("error: the derivatives by `{}` do not agree", check.weight);
    if (check.verdict != SlopeCheck::Verdict::NotFinite) continue;
    if (!settings.data.empty())
      fail("error: the error, or its derivative by `{}`, is not finite on these data", check.weight);
    return note("warning: the error or its derivatives are not finite on made-up patterns; give DATA to check them\n");
  }
}

void show(const Options& options) {
  if (options.dot) return print(open(options).draw(*options.stage));
  const Model model = options.stage ? open(options) : open_trained(options);
  const Settings settings = model.settings(options.settings);
  if (options.stage) return print(model.show(settings, *options.stage));

  std::vector<Tensor> arrays;
  for (Elements& elements : model.weights(settings.seed)) {
    const Weight& weight = model.signature().weights[arrays.size()];
    arrays.push_back({weight.name, weight.shape, std::move(elements)});
  }
  for (auto& [value, elements] : model.fixed_values(settings.seed)) {
    arrays.push_back({value.name, model.network().graph.node(value.node).shape, std::move(elements)});
  }
  if (options.json) return print(to_json(arrays));
  for (const Tensor& array : arrays) print(describe_array(array.name, array.shape, array.elements));
}

void build(const Options& options) {
  const Model model = open_trained(options);
  const std::filesystem::path object = options.output_file;
  const std::string header = std::filesystem::path(object).replace_extension(".h").string();
  if (header == object) throw OverrideError("-o names the object file, such as model.o; the header goes beside it");
  for (const std::string& path : {object.string(), header}) check_output_path(path, model.files_read());
  const auto cpu = options.settings.find("cpu");
  const Built built = netc::build(
      model, model.settings(options.settings),
      {object.stem().string(), options.target, cpu == options.settings.end() ? "" : cpu->second,
       std::ranges::count(options.extras, "jacobian") > 0, std::ranges::count(options.extras, "gradient") > 0});
  write_file(object.string(), built.object);
  write_file(header, built.header);
  note(fmt::format("wrote {} and {}\n", printable(object.string()), printable(header)));
}

}  // namespace netc::cli
