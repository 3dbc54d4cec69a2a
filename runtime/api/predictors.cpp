// The C functions of predictors. Those that run in a host's inner loop neither throw nor switch modes here.
#include "runtime/api/arguments.hpp"
#include "runtime/api/handles.hpp"

using namespace netc;
using namespace netc::api;

struct netc_predictor : Predictor {  // NOLINT(readability-identifier-naming): C has named it
  netc_predictor(const LiveModel::Source& source, Settings made_with)
      : Predictor(source.code, source.setup), settings(std::move(made_with)) {}

  Settings settings;
};

namespace {

bool is_buffer(const void* elements, size_t count, int64_t wanted) {
  return count == wanted && (elements || count == 0);
}

[[gnu::cold]] netc_status refuse_buffer(const char* name, size_t count, int64_t wanted) {
  std::array<char, 128> text;
  const char* end = count == wanted ? fmt::format_to(text.data(), "error: `{}` is a null pointer", name)
                                    : fmt::format_to(text.data(), "error: the predictor's `{}` has size {}, not {}",
                                                     name, wanted, count);
  return refuse(NETC_MISUSED, {text.data(), end});
}

[[gnu::cold]] netc_status refuse_null() { return refuse_buffer("predictor", 1, 1); }

template <class Real>
netc_status run(netc_predictor* predictor, const Real* inputs, size_t input_count, Real* outputs, size_t output_count) {
  if (!predictor) return refuse_null();
  if (!is_buffer(inputs, input_count, predictor->inputs()))
    return refuse_buffer("inputs", input_count, predictor->inputs());
  if (!is_buffer(outputs, output_count, predictor->outputs()))
    return refuse_buffer("outputs", output_count, predictor->outputs());
  const char* fault = predictor->run(inputs, outputs);
  return fault ? refuse(NETC_FAILED, fault) : NETC_OK;
}

netc_status check_state(const netc_predictor* predictor, const double* state, size_t count) {
  if (!predictor) return refuse_null();
  const int64_t size = predictor->state_size();
  return is_buffer(state, count, size) ? NETC_OK : refuse_buffer("state", count, size);
}

}  // namespace

netc_status netc_predictor_create(netc_model* model, const netc_option* options, size_t count,
                                  netc_predictor** predictor) {
  return hand_out(predictor, [&] {
    const Turn live(model);
    const Settings settings = live->model().settings(read_options(options, count));
    return std::make_unique<netc_predictor>(live->predictor_source(settings), settings);
  });
}

void netc_predictor_free(netc_predictor* predictor) { delete predictor; }

netc_status netc_predictor_refresh(netc_predictor* predictor, netc_model* model) {
  return guarded([&](FloatMode&) {
    const Turn live(model);
    const auto [code, setup] = live->predictor_source(not_null(predictor, "predictor")->settings);
    if (code.get() != &predictor->code()) throw OverrideError("the predictor was made from another model");
    predictor->take_weights(setup);
  });
}

size_t netc_predictor_inputs(const netc_predictor* predictor) { return predictor ? predictor->inputs() : 0; }
size_t netc_predictor_outputs(const netc_predictor* predictor) { return predictor ? predictor->outputs() : 0; }
size_t netc_predictor_state_size(const netc_predictor* predictor) { return predictor ? predictor->state_size() : 0; }

netc_status netc_predictor_run(netc_predictor* predictor, const float* inputs, size_t input_count, float* outputs,
                               size_t output_count) {
  return run(predictor, inputs, input_count, outputs, output_count);
}

netc_status netc_predictor_run_f64(netc_predictor* predictor, const double* inputs, size_t input_count, double* outputs,
                                   size_t output_count) {
  return run(predictor, inputs, input_count, outputs, output_count);
}

netc_status netc_predictor_reset(netc_predictor* predictor) {
  if (!predictor) return refuse_null();
  predictor->reset();
  return NETC_OK;
}

netc_status netc_predictor_get_state(const netc_predictor* predictor, double* state, size_t count) {
  const netc_status status = check_state(predictor, state, count);
  if (status == NETC_OK) predictor->read_state(state);
  return status;
}

netc_status netc_predictor_set_state(netc_predictor* predictor, const double* state, size_t count) {
  const netc_status status = check_state(predictor, state, count);
  if (status == NETC_OK) predictor->write_state(state);
  return status;
}
