// The train command, and the files that it writes.
#include <filesystem>

#include "runtime/cli/chart.hpp"
#include "runtime/cli/commands.hpp"
#include "runtime/cli/json.hpp"
#include "runtime/cli/progress.hpp"
#include "runtime/cli/report.hpp"
#include "runtime/cli/signals.hpp"

namespace netc::cli {
namespace {

namespace fs = std::filesystem;

// The same for all names of a file, even one that does not exist yet.
fs::path real_path(fs::path path) {
  while (fs::is_symlink(path)) path = path.parent_path() / fs::read_symlink(path);
  return fs::weakly_canonical(fs::absolute(path));
}

void check_outputs(std::vector<std::string> outputs, const Model& model, std::span<const Settings> blocks) {
  std::vector<std::string> inputs = model.files_read();
  for (const Settings& block : blocks) inputs.insert(inputs.end(), {block.data, block.validation_file});
  std::erase(outputs, "");
  std::set<fs::path> seen;
  for (const std::string& path : outputs) {
    check_output_path(path, inputs);
    if (!seen.insert(real_path(path)).second)
      fail("{}: error: this run would write two of its files there", printable(path));
  }
}

void check_checkpoint(const Options& options, const std::string& checkpoint) {
  const bool exists = fs::exists(checkpoint);
  if (options.resume && !exists) fail("{}: error: there is no such checkpoint to resume", printable(checkpoint));
  if (exists && !options.resume && !options.force) {
    fail(
        "{}: error: an earlier run left this checkpoint\n  hint: go on from it with --resume, or start afresh with "
        "--force",
        printable(checkpoint));
  }
}

Training train_in_view(Model& model, std::vector<Settings> blocks, const Options& options,
                       const std::string& checkpoint) {
  ProgressDisplay display;
  const auto show_data = [&](const Dataset& data) {
    note(describe_binding(model.signature(), data));
    warn(data);
  };
  const auto show_validation_data = [](const Dataset& data) {
    note(describe_validation_file(data));
    warn(data);
  };
  const auto show_progress = [&](const Progress& progress) {
    defer_interrupts();  // there is now something to lose
    display.update(progress);
    return true;
  };
  return model.train(std::move(blocks), {show_data, show_validation_data, show_progress, &stop_request(), checkpoint,
                                         options.checkpoint_seconds, options.resume});
}

}  // namespace

void train(const Options& options) {
  Model model = open(options);
  std::vector<Settings> blocks = model.train_blocks(options.settings);
  const std::string path = options.output_file.empty() ? default_saved_path(options) : options.output_file;
  const std::string checkpoint = path + ".checkpoint";
  check_outputs({path, checkpoint, options.history_file, options.plot_file}, model, blocks);
  check_checkpoint(options, checkpoint);

  const Training result = train_in_view(model, std::move(blocks), options, checkpoint);
  if (result.stopped == Stop::Cancelled) {
    note(fmt::format("interrupted after {}; saved {}\n  hint: repeat the command with --resume to go on\n",
                     counted(result.epochs, "epoch"), printable(checkpoint)));
    throw Interrupted();
  }
  defer_interrupts();
  model.save(path);
  fs::remove(checkpoint);
  if (!options.history_file.empty()) write_file(options.history_file, history_csv(result.curve));
  if (!options.plot_file.empty())
    write_file(options.plot_file, svg_chart(result.curve, fs::path(path).stem().string()));

  if (const Terminal terminal; terminal.interactive) note(terminal_chart(result.curve, terminal, Terminal::width()));
  print(options.json ? to_json(model.signature(), result)
                     : describe_training(result) + describe_standard_errors(model, result.standard_errors));
  flush_results();
  note(fmt::format("saved {}\n", printable(path)));
}

}  // namespace netc::cli
