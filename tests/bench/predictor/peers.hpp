// The other ways of running the models that write_models.py makes.
#pragma once

#include "netc/netc.hpp"

namespace netc::bench {

inline constexpr int inputs = 8;

struct Case {
  std::string kind;  // dense, gru or lstm
  int units;
  std::string stem;  // of its files
  Result weights;
};

// From one pattern's inputs to its one output. It is empty if the peer cannot run the case.
using Peer = std::function<float(const float*)>;

Peer with_eigen(const Case& model);
Peer with_lazy_eigen(const Case& model);
Peer with_fann(const Case& model);
Peer with_onnx_runtime(const Case& model);

void print_batch_calls();

}  // namespace netc::bench
