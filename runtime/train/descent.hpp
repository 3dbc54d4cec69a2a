// The first-order methods: an epoch is a walk over the batches, with one update after each.
#pragma once

#include <memory>

#include "runtime/run/setup.hpp"
#include "runtime/train/settings.hpp"

namespace netc {

class Method {
 public:
  virtual ~Method() = default;

  // Changes the setup's weights. Returns E, with each pattern's part as it was just before its update.
  virtual double epoch(Batch patterns) = 0;
};

// Compiles the method for epochs of this many patterns.
std::unique_ptr<Method> make_descent(Setup& setup, const Settings& settings, int64_t patterns);

}  // namespace netc
