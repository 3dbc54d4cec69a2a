// The rules by which a gradient changes the weights. They are graphs too, so the whole training step is compiled.
#pragma once

#include <cstdint>
#include <vector>

namespace netc {

struct Value;

// Each takes the steps of its namesake in PyTorch: SGD, AdamW and Rprop.
struct UpdateRule {
  enum class Method { GradientDescent, Adam, Rprop };
  Method method = Method::Adam;
  double momentum = 0, decay = 0;

  // How many numbers the method remembers for each weight. They start at 0.
  int moments() const { return method != Method::GradientDescent ? 2 : momentum != 0 ? 1 : 0; }
  bool operator==(const UpdateRule&) const = default;
};

// The numbers that change from one update to the next.
enum class Knob : uint32_t {
  Scale,      // turns the sum over a batch into the gradient to follow
  Rate,       // for Adam, with the first moment's bias taken out
  Sharpness,  // takes the bias out of the root of Adam's second moment
  Shrink,     // what Adam's decay leaves of a weight
};
inline constexpr uint32_t knob_count = 4;

inline constexpr double adam_first_decay = 0.9, adam_second_decay = 0.999;

// The new weights, and then the new moments. A weight of 0 whose gradient is always 0 stays 0, as padding must.
std::vector<Value> update(const UpdateRule& rule, Value weights, Value gradient, const std::vector<Value>& moments);

}  // namespace netc
