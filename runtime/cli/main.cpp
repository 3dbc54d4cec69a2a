// The netc command: its flags and its exit status.
#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "runtime/cli/commands.hpp"
#include "runtime/cli/signals.hpp"
#include "runtime/cli/terminal.hpp"

namespace netc::cli {
namespace {

constexpr int done = 0, failed = 1, wrong_usage = 2;

Error misuse(const std::string& message) { return {NETC_MISUSED, "error: " + message}; }

enum class Data { None, Optional, Required };

// Those that matter outside training.
constexpr std::array general_settings = {"precision",        "mode",        "threads", "sequence", "seed",
                                         "settle_tolerance", "settle_limit"};

class CommandLine {
 public:
  explicit CommandLine(Processes& processes) : arguments_{processes} {
    app_.set_version_flag("--version", std::string("netc ") + netc_version());
    app_.require_subcommand(1);
    app_.footer(
        "Examples:\n"
        "  netc xor.net                              train, and save xor.safetensors\n"
        "  netc train model.net data.csv --epochs 50 --validation 0.2\n"
        "  netc predict model.safetensors new.csv\n"
        "  netc train --help                         list the settings");

    CLI::App* command = add("train", "Compile, train and save a model", train, Data::Optional);
    add_option(command, "-o", "save", "Where to save [the model's name, with .safetensors]")->type_name("FILE");
    add_option(command, "--history", "history", "Write the error of each epoch, as CSV")->type_name("FILE");
    add_option(command, "--plot", "plot", "Draw the error curve, as SVG")->type_name("FILE");
    add_flag(command, "resume", "Go on from the checkpoint of an interrupted run")
        ->excludes(add_flag(command, "force", "Start afresh, though there is a checkpoint"));
    add_option(command, "--checkpoint-every", "checkpoint_every", "The time between checkpoints [60]")
        ->option_text("SECONDS")
        ->check(CLI::Range(0.0, 1e9));
    add_json(command);

    command = add("predict", "Print the outputs for each row, as CSV", predict, Data::Required);
    add_list(command, "output", "Print this top-level value instead; may be repeated")->type_name("NAME");

    add_option(command, "--steps", "steps", "Run each sequence on for this many rows of empty cells")
        ->check(CLI::Range(int64_t{0}, int64_t{1} << 31));

    add_json(add("eval", "Print the error, and how well each output fits", evaluate, Data::Required));

    command = add("grad", "Print the error and its gradient, summed over all rows", gradient, Data::Required);
    add_option(command, "--wrt", "wrt", "Print, as CSV, each row's derivative by this input or value")
        ->type_name("NAME")
        ->excludes(add_json(command));

    add_json(add("check", "Print shapes and columns, and check the derivatives", check, Data::Optional));

    command = add("show", "Print a trained model's weights, or a stage of the compiler", show, Data::None);
    add_option(command, "--stage", "stage", "The stage to print")
        ->check(CLI::IsMember({"network", "error", "gradient", "loops", "llvm", "asm"}))
        ->excludes(add_json(command));
    add_flag(command, "dot", "Draw the network, error or gradient stage for Graphviz")->needs("--stage");

    command = add("build", "Write a trained model as an object file and a C header", build, Data::None);
    add_option(command, "-o", "save", "The object file; its name starts every symbol")->type_name("NAME.o")->required();
    add_option(command, "--target", "target", "x86-64, aarch64, cortex-m, cortex-m4 or a triple [this machine's]");
    command->get_option("--cpu")->group("Options")->description("The processor, or native [any of its architecture]");
    add_list(command, "with", "More functions")->delimiter(',')->check(CLI::IsMember({"jacobian", "gradient"}));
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
      const std::string message = harmless(problem.what());
      throw misuse(message == "--data is required" ? "DATA is required" : message);
    }
    if (command_ == train || arguments_.processes.is_first()) command_(arguments_);
    flush_results();
    return done;
  }

 private:
  CLI::App* add(const std::string& name, const std::string& summary, void (*run)(const Arguments&), Data data) {
    names_.push_back(name);
    CLI::App* command = app_.add_subcommand(name, summary)->callback([this, run] { command_ = run; });
    command->add_option("MODEL", arguments_.model, "A .net file, or a trained .safetensors file")->required();
    if (data != Data::None) {
      add_option(command, "DATA,--data", "data", "A text table, .npz or .npy file; - is standard input")
          ->required(data == Data::Required);
    }
    command
        ->add_option_function<std::vector<std::string>>(
            "-D", [this](const auto& defines) { define(defines); }, "Replace a top-level constant")
        ->type_name("NAME=VALUE")
        ->allow_extra_args(false);
    CLI::Option* weights =
        command->add_option("--weights", arguments_.weights, "Take the weights from this safetensors file")
            ->type_name("FILE");
    command->add_option("--take", arguments_.take, "Only those that match, such as \"code.*, !code.b\"")
        ->type_name("PATTERNS")
        ->needs(weights);
    command->footer(fmt::format("Examples:\n{}", examples_.at(name)));
    for (size_t k = 0; k < keys_.size(); ++k) {
      const std::string& key = keys_[k];
      if (key == "data") continue;
      std::string flag = "--" + key;
      std::ranges::replace(flag, '_', '-');
      add_option(command, flag, key, fmt::format("{}: {}", meanings_[k], values_[k]))
          ->type_name("VALUE")
          ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast)
          ->group(name == "train"                                 ? "Settings, which beat the model's train blocks"
                  : std::ranges::count(general_settings, key) > 0 ? "Settings"
                                                                  : "");
    }
    return command;
  }

  // These three hand a flag's value to the library, under a key.
  CLI::Option* add_option(CLI::App* command, const std::string& flag, const std::string& key, const std::string& help) {
    return command->add_option_function<std::string>(
        flag, [this, key](const std::string& value) { arguments_.options[key] = value; }, help);
  }
  CLI::Option* add_flag(CLI::App* command, const std::string& key, const std::string& help) {
    return command->add_flag_callback("--" + key, [this, key] { arguments_.options[key] = "true"; }, help);
  }
  CLI::Option* add_list(CLI::App* command, const std::string& key, const std::string& help) {
    const auto set = [this, key](const std::vector<std::string>& items) {
      arguments_.options[key] = fmt::to_string(fmt::join(items, ","));
    };
    return command->add_option_function<std::vector<std::string>>("--" + key, set, help)->allow_extra_args(false);
  }

  CLI::Option* add_json(CLI::App* command) {
    return command->add_flag("--json", arguments_.json, "Print one JSON object");
  }

  void define(const std::vector<std::string>& defines) {
    for (const std::string& define : defines) {
      const size_t equals = define.find('=');
      if (equals == std::string::npos) throw misuse(fmt::format("-D takes NAME=VALUE, not \"{}\"", harmless(define)));
      arguments_.defines.emplace_back(define.substr(0, equals), define.substr(equals + 1));
    }
  }

  void require_command(const std::string& word) const {
    if (word.starts_with('-') || std::ranges::count(names_, word) > 0) return;
    const auto near = std::ranges::find_if(names_, [&](const std::string& name) {
      return word.starts_with(name.substr(0, 2)) || std::ranges::is_permutation(word, name);
    });
    throw misuse(fmt::format("there is no command \"{:.60}\"{}", harmless(word),
                             near != names_.end() ? fmt::format("; did you mean `{}`?", *near) : ""));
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
  const Result settings_ = list_settings();
  const std::vector<std::string> keys_ = settings_.texts("keys"), values_ = settings_.texts("values"),
                                 meanings_ = settings_.texts("meanings");
  std::vector<std::string> names_;
  Arguments arguments_;
  void (*command_)(const Arguments&) = nullptr;
};

int run(Processes& processes, std::vector<std::string> arguments) {
  const auto report = [&](int status, const std::string& message) {
    note(processes.share_failure(message) + (status == wrong_usage ? "\nRun with --help for more.\n" : "\n"));
    return status;
  };
  try {
    processes.start();
    handle_signals();
    const int status = CommandLine(processes).run(std::move(arguments));
    processes.finish();
    return status;
  } catch (const ClosedPipe&) {
    return done;
  } catch (const Interrupted&) {
    return interrupted_status;
  } catch (const Error& problem) {
    return report(problem.status() == NETC_MISUSED ? wrong_usage : failed, problem.what());
  } catch (const std::bad_alloc&) {
    return report(failed, "error: out of memory");
  } catch (const std::exception& problem) {
    return report(failed, "error: " + harmless(problem.what()));
  }
}

}  // namespace
}  // namespace netc::cli

int main(int count, char** arguments) {
  netc::cli::Processes processes;
  return netc::cli::run(processes, {arguments + 1, arguments + count});
}
