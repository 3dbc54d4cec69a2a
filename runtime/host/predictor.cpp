#include "runtime/host/predictor.hpp"

#include "compiler/products.hpp"

namespace netc {
namespace {

PatternPlan predictor_plan(const Context& context) {
  PatternPlan plan = plan_pattern(context, Answer::Outputs);
  plan.border.functions = {{"floats", Precision::F32}, {"doubles", Precision::F64}};
  return plan;
}

}  // namespace

void require_figures(const Network& network, std::span<const Coding> codings) {
  std::optional<std::set<Site>> read;
  for (uint32_t k = 0; k < codings.size(); ++k) {
    const Field& field = network.signature.fields[k];
    const size_t size = size_of(field.shape);
    if (!field.scaled || (codings[k].mean.size() == size && codings[k].deviation.size() == size)) continue;
    if (!read) read = sites_read(network, outputs_query(network));
    if (field.is_target || read->contains({Role::Cells, k}) || read->contains({Role::Mean, k}) ||
        read->contains({Role::Deviation, k})) {
      fail(
          "error: `{}` is scaled, but the model has no figures for it yet\n  hint: train it on a sample of the data "
          "first, if only for 0 epochs",
          field.name);
    }
  }
}

Dataset no_patterns(const Network& network, Precision precision, std::vector<Coding> codings) {
  require_figures(network, codings);
  return {.layout = pattern_row(network.signature), .precision = precision, .codings = std::move(codings)};
}

void prepare_pattern(const PatternPlan& plan, Function prepare, std::span<const Coding> codings, void* parameters,
                     void* tape, void* scratch) {
  const FlushDenormals flush;
  for (const auto& [field, inwards, shifts, factors, count] : plan.scalings) {
    const Coding& coding = codings[field];
    const bool scaled = std::ssize(coding.mean) == count && std::ssize(coding.deviation) == count;
    for (int64_t k = 0; k < count; ++k) {
      static_cast<double*>(tape)[shifts + k] = scaled ? coding.mean[k] : 0;
      static_cast<double*>(tape)[factors + k] = !scaled ? 1 : inwards ? 1 / coding.deviation[k] : coding.deviation[k];
    }
  }
  prepare({parameters, nullptr, nullptr, scratch, tape});
}

PredictorCode::PredictorCode(const Context& context) : plan(predictor_plan(context)), code(plan.module, &plan.border) {
  functions = {reinterpret_cast<Pointer<float>>(code.address_of("floats")),
               reinterpret_cast<Pointer<double>>(code.address_of("doubles"))};
  plan.module = {.precision = context.precision};
}

Predictor::Predictor(std::shared_ptr<const PredictorCode> code, const Setup& setup)
    : functions_(code->functions),
      inputs_(code->plan.border.inputs[0].count),
      outputs_(code->plan.border.outputs[0].count),
      code_(std::move(code)) {
  // One block, so that no two regions start at the same place in a page and confuse the processor's loads.
  const PatternPlan& plan = code_->plan;
  const auto after = [&](int64_t start, int64_t size) { return round_up(start + size, setup.layout.lanes); };
  const int64_t scratch = after(0, plan.state_size), tape = after(scratch, plan.scratch_size),
                parameters = after(tape, plan.tape_size);
  memory_ = {setup.data.precision, parameters + setup.layout.size, "the predictor"};
  state_ = memory_.at();
  scratch_ = memory_.at(scratch);
  tape_ = memory_.at(tape);
  parameters_ = memory_.at(parameters);
  std::memset(state_, 0, parameters * bytes_of(setup.data.precision));  // the first call then meets no new page
  take_weights(setup);
}

void Predictor::take_weights(const Setup& setup) {
  const int64_t used = setup.layout.weights_offset + setup.layout.weights_size;
  std::memcpy(parameters_, setup.parameters.at(), used * bytes_of(setup.data.precision));
  prepare_pattern(code_->plan, code_->code.entry(static_cast<size_t>(Phase::Prepare)), setup.data.codings, parameters_,
                  tape_, scratch_);
}

int64_t Predictor::state_size() const {
  int64_t size = 0;
  for (const Layout& layout : code_->plan.state) size += size_of(layout.shape);
  return size;
}

void Predictor::reset() { std::memset(state_, 0, code_->plan.state_size * bytes_of(code_->plan.module.precision)); }

void Predictor::read_state(double* elements) const {
  for (const Layout& layout : code_->plan.state)
    layout.for_each_position([&](int64_t position) { *elements++ = memory_.get(position); });
}

void Predictor::write_state(const double* elements) {
  for (const Layout& layout : code_->plan.state)
    layout.for_each_position([&](int64_t position) { memory_.set(position, *elements++); });
}

}  // namespace netc
