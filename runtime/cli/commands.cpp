#include "runtime/cli/commands.hpp"

#include <filesystem>

#include "runtime/cli/csv_writer.hpp"
#include "runtime/cli/json.hpp"
#include "runtime/cli/progress.hpp"
#include "runtime/cli/report.hpp"
#include "runtime/host/build.hpp"

namespace netc::cli {
namespace {

std::string default_saved_path(const Options& options) {
  return std::filesystem::path(options.model).filename().replace_extension(".safetensors").string();
}

Model open(const Options& options) {
  Model model = Model::open(options.model, options.defines);
  for (const std::string& warning : model.network().warnings) fmt::print(stderr, "{}\n", warning);
  if (!options.weights.empty()) model.load_weights(options.weights);
  return model;
}

Model open_trained(const Options& options) {
  Model model = open(options);
  if (!model.has_weights() && !model.signature().weights.empty()) model.load_trained(default_saved_path(options));
  return model;
}

void warn(const Dataset& data) {
  for (const std::string& warning : data.report.warnings) fmt::print(stderr, "{}\n", warning);
}

DataCallback describe(const Model& model, std::FILE* out) {
  return [&model, out](const Dataset& data) {
    fmt::print(out, "{}", describe_binding(model.signature(), data));
    warn(data);
  };
}

}  // namespace

void train(const Options& options) {
  Model model = open(options);
  const Settings settings = model.settings(options.settings);
  const std::string path = options.output_file.empty() ? default_saved_path(options) : options.output_file;
  std::vector<std::string> inputs = model.files_read();
  if (!settings.data.empty()) inputs.push_back(settings.data);
  check_output_path(path, inputs);

  Training result;
  {
    ProgressDisplay display;
    result =
        model.train(settings, describe(model, stderr), [&](const Progress& progress) { display.update(progress); });
  }
  model.save(path);
  fmt::print("{}", options.json ? to_json(result) : describe_training(result));
  std::fflush(stdout);
  fmt::print(stderr, "saved {}\n", printable(path));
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
  fmt::print("{}", options.json ? to_json(result) : describe_evaluation(result));
}

void gradient(const Options& options) {
  const Model model = open(options);
  const Settings settings = model.settings(options.settings);
  if (!options.variable.empty()) {
    CsvWriter table;
    return model.backpropagate(settings, options.variable, table, warn);
  }
  const Gradient result = model.gradient(settings, warn);
  if (options.json) return fmt::print("{}", to_json(model.signature(), result));
  fmt::print("E = {}\n", result.error);
  for (size_t k = 0; k < result.by_weight.size(); ++k) {
    const Weight& weight = model.signature().weights[k];
    fmt::print("{}", describe_array("∂E/∂" + weight.name, weight.shape, result.by_weight[k]));
  }
}

void check(const Options& options) {
  const Model model = open(options);
  const Settings settings = model.settings(options.settings);
  if (!options.json) fmt::print("{}", describe_shapes(model.network()));
  std::fflush(stdout);
  const std::vector<SlopeCheck> checks = model.check(settings, describe(model, options.json ? stderr : stdout));
  fmt::print("{}", options.json ? to_json(model.network(), checks) : describe_checks(checks));
  std::fflush(stdout);
  for (const SlopeCheck& check : checks) {
    if (check.verdict == SlopeCheck::Verdict::Differ) fail("error: the derivatives by `{}` do not agree", check.weight);
    if (check.verdict != SlopeCheck::Verdict::NotFinite) continue;
    if (!settings.data.empty())
      fail("error: the error, or its derivative by `{}`, is not finite on these data", check.weight);
    return fmt::print(
        stderr, "warning: the error or its derivatives are not finite on made-up patterns; give DATA to check them\n");
  }
}

void show(const Options& options) {
  if (options.dot) return fmt::print("{}", open(options).draw(*options.stage));
  const Model model = options.stage ? open(options) : open_trained(options);
  const Settings settings = model.settings(options.settings);
  if (options.stage) return fmt::print("{}", model.show(settings, *options.stage));

  std::vector<Tensor> arrays;
  for (Elements& elements : model.weights(settings.seed)) {
    const Weight& weight = model.signature().weights[arrays.size()];
    arrays.push_back({weight.name, weight.shape, std::move(elements)});
  }
  for (auto& [value, elements] : model.fixed_values(settings.seed)) {
    arrays.push_back({value.name, model.network().graph.node(value.node).shape, std::move(elements)});
  }
  if (options.json) return fmt::print("{}", to_json(arrays));
  for (const Tensor& array : arrays) fmt::print("{}", describe_array(array.name, array.shape, array.elements));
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
  fmt::print(stderr, "wrote {} and {}\n", printable(object.string()), printable(header));
}

}  // namespace netc::cli
