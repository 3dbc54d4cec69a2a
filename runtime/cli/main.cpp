// The netc command: its flags and its exit status.
#include <CLI/CLI.hpp>

#include "runtime/cli/commands.hpp"
#include "runtime/cli/signals.hpp"
#include "runtime/cli/terminal.hpp"

namespace netc::cli {
namespace {

constexpr int done = 0, failed = 1, wrong_usage = 2;

enum class Data { None, Optional, Required };

// Those that matter outside training.
constexpr std::array general_settings = {"precision",        "mode",        "threads", "sequence", "seed",
                                         "settle_tolerance", "settle_limit"};

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "netc " NETC_VERSION);
    app_.require_subcommand(1);
    app_.footer(
        "Examples:\n"
        "  netc xor.net                              train, and save xor.safetensors\n"
        "  netc train model.net data.csv --epochs 50 --validation 0.2\n"
        "  netc predict model.safetensors new.csv\n"
        "  netc train --help                         list the settings");

    CLI::App* command = add("train", "Compile, train and save a model", train, Data::Optional);
    command->add_option("-o", options_.output_file, "Where to save [the model's name, with .safetensors]")
        ->type_name("FILE");
    command->add_option("--history", options_.history_file, "Write the error of each epoch, as CSV")->type_name("FILE");
    command->add_option("--plot", options_.plot_file, "Draw the error curve, as SVG")->type_name("FILE");
    command->add_flag("--resume", options_.resume, "Go on from the checkpoint of an interrupted run")
        ->excludes(command->add_flag("--force", options_.force, "Start afresh, though there is a checkpoint"));
    command->add_option("--checkpoint-every", options_.checkpoint_seconds, "The time between checkpoints [60]")
        ->option_text("SECONDS")
        ->check(CLI::Range(0.0, 1e9));
    add_json(command);

    command = add("predict", "Print the outputs for each row, as CSV", predict, Data::Required);
    command->add_option("--output", options_.outputs, "Print this top-level value instead; may be repeated")
        ->type_name("NAME")
        ->allow_extra_args(false);

    command->add_option("--steps", options_.extra_steps, "Run each sequence on for this many rows of empty cells")
        ->check(CLI::Range(int64_t{0}, int64_t{1} << 31));

    add_json(add("eval", "Print the error, and how well each output fits", evaluate, Data::Required));

    command = add("grad", "Print the error and its gradient, summed over all rows", gradient, Data::Required);
    command->add_option("--wrt", options_.variable, "Print, as CSV, each row's derivative by this input or value")
        ->type_name("NAME")
        ->excludes(add_json(command));

    add_json(add("check", "Print shapes and columns, and check the derivatives", check, Data::Optional));

    command = add("show", "Print a trained model's weights, or a stage of the compiler", show, Data::None);
    const std::map<std::string, Stage> stages = {{"network", Stage::Network},   {"error", Stage::Error},
                                                 {"gradient", Stage::Gradient}, {"loops", Stage::Loops},
                                                 {"llvm", Stage::Llvm},         {"asm", Stage::Assembly}};
    command
        ->add_option_function<std::string>(
            "--stage", [=, this](const std::string& name) { options_.stage = stages.at(name); }, "The stage to print")
        ->check(CLI::IsMember(stages))
        ->excludes(add_json(command));
    command->add_flag("--dot", options_.dot, "Draw the network, error or gradient stage for Graphviz")
        ->needs("--stage");

    command = add("build", "Write a trained model as an object file and a C header", build, Data::None);
    command->add_option("-o", options_.output_file, "The object file; its name starts every symbol")
        ->type_name("NAME.o")
        ->required();
    command->add_option("--target", options_.target,
                        "x86-64, aarch64, cortex-m, cortex-m4 or a triple [this machine's]");
    command->get_option("--cpu")->group("Options")->description("The processor, or native [any of its architecture]");
    command->add_option("--with", options_.extras, "More functions")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(CLI::IsMember({"jacobian", "gradient"}));
  }

  int run(std::vector<std::string> arguments) {
    if (!arguments.empty() && arguments[0].ends_with(".net")) arguments.insert(arguments.begin(), "train");
    if (arguments.empty()) {
      note(app_.help());
      return wrong_usage;
    }
    try {
      require_command(arguments[0]);
      std::ranges::reverse(arguments);
      app_.parse(arguments);
    } catch (const CLI::Success& request) {
      return app_.exit(request);
    } catch (const CLI::ParseError& problem) {
      const std::string message = printable(problem.what());
      throw OverrideError(message == "--data is required" ? "DATA is required" : message);
    }
    command_(options_);
    flush_results();
    return done;
  }

 private:
  CLI::App* add(const std::string& name, const std::string& summary, void (*run)(const Options&), Data data) {
    names_.push_back(name);
    CLI::App* command = app_.add_subcommand(name, summary)->callback([this, run] { command_ = run; });
    const auto setter = [this](const std::string& key) {
      return [this, key](const std::string& value) { options_.settings[key] = value; };
    };
    command->add_option("MODEL", options_.model, "A .net file, or a trained .safetensors file")->required();
    if (data != Data::None) {
      command
          ->add_option_function<std::string>("DATA,--data", setter("data"),
                                             "A text table, .npz or .npy file; - is standard input")
          ->required(data == Data::Required);
    }
    command
        ->add_option_function<std::vector<std::string>>(
            "-D", [this](const auto& defines) { define(defines); }, "Replace a top-level constant")
        ->type_name("NAME=VALUE")
        ->allow_extra_args(false);
    CLI::Option* weights =
        command->add_option("--weights", options_.weights, "Take the weights from this safetensors file")
            ->type_name("FILE");
    command->add_option("--take", options_.take, "Only those that match, such as \"code.*, !code.b\"")
        ->type_name("PATTERNS")
        ->needs(weights);
    command->footer(fmt::format("Examples:\n{}", examples_.at(name)));
    for (const auto& [key, values, meaning] : setting_help()) {
      if (key == "data") continue;
      std::string flag = "--" + key;
      std::ranges::replace(flag, '_', '-');
      command->add_option_function<std::string>(flag, setter(key), fmt::format("{}: {}", meaning, values))
          ->type_name("VALUE")
          ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast)
          ->group(name == "train"                                 ? "Settings, which beat the model's train blocks"
                  : std::ranges::count(general_settings, key) > 0 ? "Settings"
                                                                  : "");
    }
    return command;
  }

  CLI::Option* add_json(CLI::App* command) {
    return command->add_flag("--json", options_.json, "Print one JSON object");
  }

  void define(const std::vector<std::string>& defines) {
    for (const std::string& define : defines) {
      const size_t equals = define.find('=');
      if (equals == std::string::npos) throw OverrideError(fmt::format("-D takes NAME=VALUE, not {}", quote(define)));
      options_.defines[define.substr(0, equals)] = define.substr(equals + 1);
    }
  }

  void require_command(const std::string& word) const {
    if (word.starts_with('-') || std::ranges::count(names_, word) > 0) return;
    const auto near = nearest_name(word, names_);
    throw OverrideError(
        fmt::format("there is no command {}{}", quote(word), near ? fmt::format("; did you mean `{}`?", *near) : ""));
  }

  const std::map<std::string, std::string> examples_ = {
      {"train",
       "  netc train model.net data.csv --epochs 50 --validation 0.2 --plot curve.svg\n"
       "  netc train fit.net data.csv --method lm\n"
       "  netc train model.net --weights old.safetensors --take \"code.*\" --freeze \"code.*\""},
      {"predict",
       "  netc predict model.safetensors new.csv >predictions.csv\n"
       "  netc predict forecast.safetensors past.csv --steps 24"},
      {"eval", "  netc eval model.safetensors test.csv --json"},
      {"grad", "  netc grad model.net data.csv\n  netc grad model.safetensors data.csv --wrt hidden"},
      {"check", "  netc check model.net data.csv"},
      {"build", "  netc build model.safetensors -o model.o --with jacobian"},
      {"show",
       "  netc show model.safetensors\n  netc show model.net --stage gradient --dot | dot -Tsvg >gradient.svg"}};
  CLI::App app_{"netc compiles, trains and runs network functions.", "netc"};
  std::vector<std::string> names_;
  Options options_;
  void (*command_)(const Options&) = nullptr;
};

int report(int status, const char* before, const char* message, const char* after = "") {
  std::fprintf(stderr, "%s%s%s\n", before, message, after);
  return status;
}

}  // namespace
}  // namespace netc::cli

int main(int count, char** arguments) {
  using namespace netc::cli;
  handle_signals();
  try {
    return CommandLine().run({arguments + 1, arguments + count});
  } catch (const ClosedPipe&) {
    return done;
  } catch (const Interrupted&) {
    return interrupted_status;
  } catch (const netc::OverrideError& problem) {
    return report(wrong_usage, "error: ", problem.what(), "\nRun with --help for more.");
  } catch (const netc::Error& problem) {
    return report(failed, "", problem.what());
  } catch (const std::bad_alloc&) {
    return report(failed, "error: ", "out of memory");
  } catch (const std::exception& problem) {
    return report(failed, "error: ", problem.what());
  }
}
