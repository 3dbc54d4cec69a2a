#include "compiler/parameters.hpp"

namespace netc {

ParameterLayout::ParameterLayout(const Signature& signature, int lanes, const std::vector<bool>& frozen)
    : lanes(lanes) {
  const auto place = [&](Site site, const Shape& shape) {
    Layout& layout = sites[site] = Layout::of(join(shape, {1}), lanes);
    layout.region = Region::Parameters;
    layout.offset = std::exchange(size, size + layout.size);
  };
  for (uint32_t k = 0; k < signature.fields.size(); ++k) {
    if (!signature.fields[k].scaled) continue;
    place({Role::Mean, k}, signature.fields[k].shape);
    place({Role::Deviation, k}, signature.fields[k].shape);
  }
  for (uint32_t k = 0; k < signature.weights.size(); ++k) {
    if (!frozen.empty() && frozen[k]) {
      place({Role::Weight, k}, signature.weights[k].shape);
    } else {
      trained.push_back(k);
    }
  }
  weights_offset = size;
  for (const uint32_t k : trained) place({Role::Weight, k}, signature.weights[k].shape);
  weights_size = size - weights_offset;
  size += (most_shares + 1) * lanes;
}

Layout ParameterLayout::beside_weight(size_t index, Region region, int64_t k) const {
  Layout layout = weight(index);
  layout.region = region;
  layout.offset += k * size;
  return layout;
}

}  // namespace netc
