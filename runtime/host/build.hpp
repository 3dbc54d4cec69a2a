// A trained model as an object file and a C header, which need only libc and libm.
#pragma once

#include "runtime/model/model.hpp"

namespace netc {

struct BuildOptions {
  std::string name;         // starts every symbol, once it has been made a C identifier
  std::string system, cpu;  // as find_cross_target takes them
  bool jacobian = false, gradient = false;
};

struct Built {
  std::string object, header;
};

Built build(const Model& model, const Settings& settings, const BuildOptions& options);

}  // namespace netc
