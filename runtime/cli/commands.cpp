#include "runtime/cli/commands.hpp"

#include <filesystem>

#include <fmt/format.h>
#include <unistd.h>

#include "runtime/cli/progress.hpp"
#include "runtime/cli/signals.hpp"

namespace netc::cli {
namespace {

std::string default_saved_path(const Arguments& arguments) {
  return std::filesystem::path(arguments.model).filename().replace_extension(".safetensors").string();
}

Model open(const Arguments& arguments) {
  Model model = Model::load(arguments.model, arguments.defines);
  for (const std::string& warning : model.describe().texts("warnings")) note(warning + "\n");
  if (!arguments.weights.empty()) model.load_weights(arguments.weights, arguments.take);
  return model;
}

// Weights that --take leaves out must be trained ones too.
Model open_trained(const Arguments& arguments) {
  Model model = open(arguments);
  model.load_trained(default_saved_path(arguments));
  if (!arguments.take.empty()) model.load_weights(arguments.weights, arguments.take);
  return model;
}

Settings settings_of(const Arguments& arguments, void (*report)(std::string_view) = note) {
  return {.options = {arguments.options.begin(), arguments.options.end()},
          .on_text = [report](netc_channel channel, std::string_view text) {
            (channel == NETC_TABLE ? print : channel == NETC_REPORT ? report : note)(text);
            if (channel == NETC_WARNING) note("\n");
          }};
}

void print_result(const Arguments& arguments, const Result& result) {
  print(arguments.json ? result.json() : result.text());
  flush_results();
}

void print_table(const Model& model, const Arguments& arguments) {
  Settings settings = settings_of(arguments);
  settings.options.emplace_back("terminal", isatty(STDOUT_FILENO) != 0);
  model.call(netc_tabulate, {}, {}, settings);
}

Result train_in_view(Model& model, Settings settings) {
  ProgressDisplay display;
  std::optional<DeferredInterrupts> deferred;
  settings.on_progress = [&](const Progress& progress) {
    if (!deferred) deferred.emplace(model.handle());  // there is now something to lose
    display.update(progress);
    return true;
  };
  return model.train({}, settings);
}

}  // namespace

void train(const Arguments& arguments) {
  Model model = open(arguments);
  const auto named = arguments.options.find("save");
  const std::string path =
      named != arguments.options.end() && !named->second.empty() ? named->second : default_saved_path(arguments);
  Settings settings = settings_of(arguments);
  settings.options.emplace_back("save", path);
  const Terminal terminal;
  if (terminal.interactive)
    settings.options.insert(settings.options.end(), {{"chart", Terminal::width()}, {"colour", terminal.coloured}});

  settings.cluster = arguments.processes.hand_over();
  const Result result = train_in_view(model, std::move(settings));
  if (!arguments.processes.is_first()) return;
  if (result.texts("stopped")[0] == "cancelled") {
    const double epochs = result["epochs"][0];
    note(fmt::format("interrupted after {:.0f} epoch{}; saved {}.checkpoint\n", epochs, epochs == 1 ? "" : "s",
                     harmless(path)));
    note("  hint: repeat the command with --resume to go on\n");
    throw Interrupted();
  }
  if (terminal.interactive) note(result.texts("chart")[0]);
  print_result(arguments, result);
  note(fmt::format("saved {}\n", harmless(path)));
}

void predict(const Arguments& arguments) { print_table(open_trained(arguments), arguments); }

void evaluate(const Arguments& arguments) {
  print_result(arguments, open_trained(arguments).evaluate({}, settings_of(arguments)));
}

void gradient(const Arguments& arguments) {
  if (arguments.options.contains("wrt")) return print_table(open(arguments), arguments);
  print_result(arguments, open(arguments).gradient({}, settings_of(arguments)));
}

void check(const Arguments& arguments) {
  const Model model = open(arguments);
  if (!arguments.json) print_result(arguments, model.describe());
  const Result result = model.call(netc_check, {}, {}, settings_of(arguments, arguments.json ? note : print));
  print_result(arguments, result);
  if (const std::vector<std::string> faults = result.texts("faults"); !faults.empty())
    throw Error(NETC_FAILED, faults[0]);
}

void show(const Arguments& arguments) {
  const Model model = arguments.options.contains("stage") ? open(arguments) : open_trained(arguments);
  print_result(arguments, model.call(netc_show, {}, {}, settings_of(arguments)));
}

void build(const Arguments& arguments) {
  note(open_trained(arguments).call(netc_build, {}, {}, settings_of(arguments)).text());
}

}  // namespace netc::cli
