// A predictor on NumPy's arrays. A call is shorter than a binding's usual conversions, so it uses plain buffers.
#pragma once

#include <nanobind/nanobind.h>

#include "netc/netc.hpp"

namespace netc::python {

namespace nb = nanobind;

class ArrayPredictor {
 public:
  ArrayPredictor(Predictor made, nb::handle model);

  nb::object run(nb::handle inputs, nb::handle out);
  nb::object state() const;
  void set_state(nb::handle elements);
  void refresh();

  Predictor predictor;

 private:
  nb::object model_, empty_, as_contiguous_, floats_, doubles_, output_count_;
};

}  // namespace netc::python
