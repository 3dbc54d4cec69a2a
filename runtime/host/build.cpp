#include "runtime/host/build.hpp"

#include "runtime/host/c_header.hpp"
#include "runtime/host/predictor.hpp"

namespace netc {
namespace {

std::string bytes_in(const Reals& block, int64_t size, Precision precision) {
  return {static_cast<const char*>(block.at()), static_cast<size_t>(size * bytes_of(precision))};
}

// The loop IR knows a machine only by the width of its vectors, so this one can do the other's preparation.
std::string prepared_tape(const PatternPlan& plan, const Setup& setup) {
  Module module = plan.module;
  module.entries.resize(static_cast<size_t>(Phase::Prepare) + 1);
  module.target = find_target();
  module.target.vector_bytes = plan.module.target.vector_bytes;
  const Reals tape(module.precision, plan.tape_size, "the prepared values"),
      scratch(module.precision, plan.scratch_size, "the network's values");
  prepare_pattern(plan, MachineCode(module).entry(static_cast<size_t>(Phase::Prepare)), setup.data.codings,
                  setup.parameters.at(), tape.at(), scratch.at());
  return bytes_in(tape, plan.tape_size, module.precision);
}

}  // namespace

Built build(const Model& model, const Settings& settings, const BuildOptions& options) {
  const Network& network = model.network();
  const Precision precision = *settings.precision;
  const Target target = pattern_target(network, find_cross_target(options.system, options.cpu, precision), precision);
  const Setup setup(network, target, settings.settling, model.weights(settings.seed),
                    no_patterns(network, precision, model.codings()));

  CHeader header(options.name, network, setup.data.codings);
  std::vector<Export> exports;
  for (const Answer answer : {Answer::Outputs, Answer::Jacobian, Answer::Gradient}) {
    if ((answer == Answer::Jacobian && !options.jacobian) || (answer == Answer::Gradient && !options.gradient))
      continue;
    PatternPlan plan = plan_pattern(setup.context, answer);
    if (answer == Answer::Outputs && network.recurrent) header.add_state(precision, plan.state_size);
    Export& exported = exports.emplace_back(Export{.tape = prepared_tape(plan, setup)});
    exported.module = std::move(plan.module);
    exported.module.entries[static_cast<size_t>(Phase::Prepare)].routines.clear();
    exported.border = std::move(plan.border);
    exported.scratch_bytes = plan.scratch_size * bytes_of(precision);
    exported.has_state = network.recurrent;
    exported.returns_status = network.settles || exported.scratch_bytes > most_scratch_on_stack;
    exported.border.functions = header.add_functions(answer, precision, exported);
  }
  const ParameterLayout& layout = setup.layout;
  const int64_t used = layout.weights_offset + layout.weights_size + layout.lanes;
  return {object_file(target, exports, bytes_in(setup.parameters, used, precision)), header.text()};
}

}  // namespace netc
