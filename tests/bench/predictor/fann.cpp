// FANN, which has only the dense models.
#include "tests/bench/predictor/peers.hpp"

#ifdef WITH_FANN
#include <floatfann.h>
#endif

namespace netc::bench {

Peer with_fann([[maybe_unused]] const Case& model) {
#ifdef WITH_FANN
  if (model.kind != "dense") return {};
  const std::shared_ptr<fann> network(fann_create_standard(4, inputs, model.units, model.units, 1), fann_destroy);
  fann_set_activation_function_hidden(network.get(), FANN_SIGMOID_SYMMETRIC);
  fann_set_activation_function_output(network.get(), FANN_LINEAR);
  fann_set_activation_steepness_hidden(network.get(), 1);
  fann_set_activation_steepness_output(network.get(), 1);
  float* next = network->weights;
  for (const std::string layer : {"g", "h", "y"}) {
    const auto w = model.weights[layer + ".w"], b = model.weights[layer + ".b"];
    for (size_t unit = 0; unit < b.size(); ++unit) {
      for (size_t k = unit; k < w.size(); k += b.size()) *next++ = static_cast<float>(w[k]);
      *next++ = static_cast<float>(b[unit]);
    }
  }
  return [network](const float* x) { return *fann_run(network.get(), const_cast<float*>(x)); };
#else
  return {};
#endif
}

}  // namespace netc::bench
