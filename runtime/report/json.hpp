// Results as one line of JSON. A number that is not finite is null.
#pragma once

#include "runtime/model/model.hpp"

namespace netc {

std::string to_json(const Signature& signature, const Training& training);
std::string to_json(const Evaluation& evaluation);
std::string to_json(double error, std::span<const Tensor> gradient);
std::string to_json(const Network& network, std::span<const SlopeCheck> checks);
std::string to_json(std::span<const Tensor> arrays);

}  // namespace netc
