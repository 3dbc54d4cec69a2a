// The C functions that train a model, and the files that a run writes.
#include <filesystem>
#include <list>

#include "runtime/api/call.hpp"
#include "runtime/report/chart.hpp"
#include "runtime/report/json.hpp"
#include "runtime/report/report.hpp"

namespace netc::api {
namespace {

namespace fs = std::filesystem;

// The same for all names of a file, even one that does not exist yet.
fs::path real_path(fs::path path) {
  while (fs::is_symlink(path)) path = path.parent_path() / fs::read_symlink(path);
  return fs::weakly_canonical(fs::absolute(path));
}

std::list<OutputClaim> claim_outputs(std::vector<std::string> outputs, const Model& model,
                                     std::span<const Settings> blocks) {
  std::vector<std::string> inputs = model.files_read();
  for (const Settings& block : blocks) inputs.insert(inputs.end(), {block.data, block.validation_file});
  std::erase(outputs, "");
  std::set<fs::path> seen;
  std::list<OutputClaim> claims;
  for (const std::string& path : outputs) {
    check_output_path(path, inputs);
    if (!seen.insert(real_path(path)).second)
      fail("{}: error: this run would write two of its files there", printable(path));
    claims.emplace_back(path);
  }
  return claims;
}

void check_checkpoint(const std::string& checkpoint, bool resume, bool force) {
  if (resume && checkpoint.empty()) throw OverrideError("`resume` needs `save`, beside which the checkpoint lies");
  const bool exists = fs::exists(checkpoint);
  if (resume && !exists) fail("{}: error: there is no such checkpoint to resume", printable(checkpoint));
  if (exists && !resume && !force) {
    fail(
        "{}: error: an earlier run left this checkpoint\n  hint: go on from it with --resume, or start afresh with "
        "--force",
        printable(checkpoint));
  }
}

Outcome outcome_of(const Model& model, const Training& training) {
  auto outcome = std::make_unique<netc_result>();
  if (training.stopped != Stop::Cancelled) add_figures(training.training, *outcome);
  outcome->add("epochs", static_cast<double>(training.epochs));
  outcome->add("stopped", {std::string(name_of(training.stopped))});
  Tensor& curve = outcome->tensors.emplace_back(Tensor{"curve", {std::ssize(training.curve.points()), 3}});
  for (const auto& [epoch, error, validation_error] : training.curve.points())
    curve.elements.insert(curve.elements.end(), {static_cast<double>(epoch), error, validation_error});
  const size_t figures = outcome->tensors.size();
  append_weights(model.signature().weights, training.standard_errors, outcome->tensors);
  for (Tensor& errors : std::span(outcome->tensors).subspan(figures)) errors.name += ".standard_error";
  outcome->text = describe_training(training) + describe_standard_errors(model, training.standard_errors);
  outcome->json = to_json(model.signature(), training);
  return outcome;
}

Training run_blocks(Call& call, std::vector<Settings> blocks, Supervision supervision) {
  supervision.on_data = call.reporter();
  supervision.on_validation_data = call.warner(describe_validation_file);
  supervision.on_progress = [&](const Progress& progress) { return call.show(progress); };
  supervision.cancel = &call.cancel;
  supervision.cluster = call.cluster;
  // A callback may have had code prepared with the old weights.
  const auto end = [](Call* ended) { ended->live->change(), ended->cancel = false; };
  const std::unique_ptr<Call, decltype(end)> until_return(&call);
  return call.live->change().train(std::move(blocks), supervision);
}

Outcome train(Call& call) {
  const std::string path = call.take("save"), history = call.take("history"), plot = call.take("plot");
  Supervision supervision = {.checkpoint = path.empty() ? "" : path + ".checkpoint",
                             .resume = call.take_flag("resume")};
  supervision.checkpoint_seconds = call.take_number("checkpoint_every", 1e9).value_or(supervision.checkpoint_seconds);
  const bool force = call.take_flag("force"), coloured = call.take_flag("colour");
  const std::optional<double> width = call.take_number("chart", 1e6);

  const Model& model = call.live.alone().model();
  std::vector<Settings> blocks = model.train_blocks(call.options);
  for (Settings& block : blocks) call.live->use(call.data.views, block);
  std::list<OutputClaim> claims;
  if (call.cluster.is_first()) {
    claims = claim_outputs({path, supervision.checkpoint, history, plot}, model, blocks);
    check_checkpoint(supervision.checkpoint, supervision.resume, force);
  }
  call.cluster.wait_for_all();  // no process reads its data before that is known

  const Training training = run_blocks(call, std::move(blocks), supervision);
  Outcome outcome = outcome_of(model, training);
  if (training.stopped == Stop::Cancelled || !call.cluster.is_first()) return outcome;
  if (!path.empty()) {
    model.save(path);
    fs::remove(supervision.checkpoint);
  }
  if (!history.empty()) write_file(history, history_csv(training.curve));
  if (!plot.empty()) write_file(plot, svg_chart(training.curve, fs::path(path).stem().string()));
  if (width) outcome->add("chart", {terminal_chart(training.curve, coloured, static_cast<int>(*width))});
  return outcome;
}

Outcome step(Call& call) {
  const bool carry = call.take_flag("carry");
  auto outcome = std::make_unique<netc_result>();
  outcome->add("error", call.live.alone().step(call.options, carry, std::move(call.data.views)));
  return outcome;
}

}  // namespace
}  // namespace netc::api

netc_status netc_train(netc_model* model, const netc_call* call, netc_result** result) {
  return netc::api::answer(model, call, result, netc::api::train);
}
netc_status netc_step(netc_model* model, const netc_call* call, netc_result** result) {
  return netc::api::answer(model, call, result, netc::api::step);
}
