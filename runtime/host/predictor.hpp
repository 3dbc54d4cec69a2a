// Runs the code for one pattern, on memory of its own.
#pragma once

#include <memory>

#include "compiler/pattern.hpp"
#include "runtime/run/setup.hpp"

namespace netc {

// Fails if a scaled field that the outputs need lacks its figures.
void require_figures(const Network& network, std::span<const Coding> codings);

// The data set for a Setup whose context is that of one pattern.
Dataset no_patterns(const Network& network, Precision precision, std::vector<Coding> codings);

// Fills Region::Tape with all that depends only on the weights and the scaling figures.
void prepare_pattern(const PatternPlan& plan, Function prepare, std::span<const Coding> codings, void* parameters,
                     void* tape, void* scratch);

// It never changes, so any number of predictors may share it.
struct PredictorCode {
  explicit PredictorCode(const Context& context);

  template <class Real>
  using Pointer = int (*)(const Real* inputs, Real* outputs, void* parameters, void* tape, void* scratch, void* state);

  PatternPlan plan;
  MachineCode code;
  std::tuple<Pointer<float>, Pointer<double>> functions;
};

class Predictor {
 public:
  // Copies the setup's weights and figures. Its context is the one that the code was made for.
  Predictor(std::shared_ptr<const PredictorCode> code, const Setup& setup);

  const PredictorCode& code() const { return *code_; }
  int64_t inputs() const { return inputs_; }
  int64_t outputs() const { return outputs_; }

  // Returns null, or the message of a fault.
  template <class Real>
  const char* run(const Real* inputs, Real* outputs) {
    const int fault =
        std::get<PredictorCode::Pointer<Real>>(functions_)(inputs, outputs, parameters_, tape_, scratch_, state_);
    return fault == 0 ? nullptr : code_->plan.faults[fault - 1].c_str();
  }

  // Leaves the state as it is.
  void take_weights(const Setup& setup);

  int64_t state_size() const;
  void reset();
  void read_state(double* elements) const;
  void write_state(const double* elements);

 private:
  decltype(PredictorCode::functions) functions_;
  int64_t inputs_, outputs_;
  void *parameters_, *tape_, *scratch_, *state_;
  std::shared_ptr<const PredictorCode> code_;
  Reals memory_;  // the state first
};

}  // namespace netc
