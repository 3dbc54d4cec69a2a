#include "compiler/likelihood.hpp"
#include "runtime/train/methods.hpp"

namespace netc {

WeightVector::WeightVector(const ParameterLayout& layout) : layout_(layout) {
  for (const uint32_t k : layout.trained)
    layout.weight(k).for_each_position([&](int64_t position) { positions_.push_back(position); });
}

void WeightVector::get(const Reals& block, Elements& elements, int arrays) const {
  elements.resize(positions_.size());
  for (size_t k = 0; k < positions_.size(); ++k) elements[k] = block.get(positions_[k]);
  for (int array = 1; array < arrays; ++array) {
    for (size_t k = 0; k < positions_.size(); ++k) elements[k] += block.get(array * layout_.size + positions_[k]);
  }
}

void WeightVector::set(Reals& block, std::span<const double> elements) const {
  for (size_t k = 0; k < positions_.size(); ++k) block.set(positions_[k], elements[k]);
}

// Without padding, the bytes mean the same on a machine with other vectors.
void WeightVector::transfer(Archive& archive, Reals& block, int arrays) const {
  Elements elements(positions_.size());
  for (int64_t start = 0; start < arrays * layout_.size; start += layout_.size) {
    for (size_t k = 0; k < positions_.size(); ++k) elements[k] = block.get(start + positions_[k]);
    archive.fixed(elements);
    for (size_t k = 0; archive.reading() && k < positions_.size(); ++k) block.set(start + positions_[k], elements[k]);
  }
}

Weights WeightVector::split(const Signature& signature, std::span<const double> elements) const {
  Weights weights(signature.weights.size());
  for (const uint32_t k : layout_.trained) {
    weights[k].assign(elements.begin(), elements.begin() + size_of(signature.weights[k].shape));
    elements = elements.subspan(weights[k].size());
  }
  return weights;
}

void Iterative::advance(Batch patterns, Place& place, int64_t /*updates*/) {
  vector.get(setup.parameters, weights_);
  try {
    place.error = iterate(patterns, weights_);
  } catch (...) {
    vector.set(setup.parameters, weights_);
    throw;
  }
  vector.set(setup.parameters, weights_);
  place.item = patterns.size();
  place.patterns = patterns_in(setup.data, patterns);
}

void Iterative::require_finite_slopes(std::span<const double> slopes) const {
  const auto is_finite = [](double x) { return std::isfinite(x); };
  if (std::ranges::all_of(slopes, is_finite)) return;
  const Signature& signature = setup.context.network.signature;
  const Weights by_weight = vector.split(signature, slopes);
  for (size_t k = 0; k < by_weight.size(); ++k) {
    if (!std::ranges::all_of(by_weight[k], is_finite))
      throw Breakdown(fmt::format("the derivative by the weight `{}` is not finite", signature.weights[k].name));
  }
}

void require_suited(const Network& network, const Settings& settings) {
  const Signature& signature = network.signature;
  const ParameterLayout layout(signature, 1, settings.frozen);
  if (signature.weights.empty()) fail("error: the model has no weights to train");
  if (layout.trained.empty()) fail("error: `freeze` leaves no weight to train");
  if (settings.window != Settings::all && !network.recurrent)
    fail("error: `window` is for recurrent models, and this one has no `prev`");
  if (settings.patience && !settings.validates())
    fail("error: `patience` needs `validation`\n  hint: name a file, or hold out a fraction such as 0.2");
  if (settings.method == MethodKind::BaumWelch) require_likelihood(network, layout.trained);
  if (settings.method == MethodKind::Marquardt)
    require_squares(
        {network, {}, Precision::F64, layout, {signature.fields, std::vector(signature.fields.size(), true)}});
}

std::unique_ptr<Method> make_method(Setup& setup, const Settings& settings, int64_t items, const CancelFlag* cancel) {
  switch (settings.method) {
    case MethodKind::Lbfgs: return make_lbfgs(setup, settings, items, cancel);
    case MethodKind::Marquardt: return make_marquardt(setup, settings, items, cancel);
    case MethodKind::BaumWelch: return make_baum_welch(setup, settings, items);
    default: return make_descent(setup, settings, items);
  }
}

}  // namespace netc
