// Results as text for people to read.
#pragma once

#include "runtime/model/model.hpp"

namespace netc {

std::string describe_binding(const Signature& signature, const Dataset& data);
std::string describe_validation_file(const Dataset& data);
std::string describe_training(const Training& training);
std::string describe_standard_errors(const Model& model, const Weights& errors);
std::string describe_evaluation(const Evaluation& evaluation);
std::string describe_shapes(const Network& network);
std::string describe_checks(std::span<const SlopeCheck> checks);
std::string describe_array(const std::string& name, const Shape& shape, const Elements& elements);

}  // namespace netc
