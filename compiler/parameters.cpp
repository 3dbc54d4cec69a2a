#include "compiler/parameters.hpp"

#include <algorithm>

namespace netc {

namespace {

// Short rows leave vectors partly empty, in the gradient and in every update.
bool lies_by_columns(const Signature& signature, const Shape& shape, int lanes) {
  if (shape.size() != 2) return false;
  const auto fill = [&](int64_t count) {
    return static_cast<double>(count) / static_cast<double>(round_up(count, lanes));
  };
  const auto picks_rows = [&](const Field& field) { return !field.is_target && field.classes == shape[0]; };
  return shape[1] > 1 && fill(shape[0]) > 1.1 * fill(shape[1]) && std::ranges::none_of(signature.fields, picks_rows);
}

}  // namespace

ParameterLayout::ParameterLayout(const Signature& signature, int lanes, const std::vector<bool>& frozen,
                                 WeightOrder order)
    : lanes(lanes) {
  const auto place = [&](Site site, const Shape& shape, std::optional<size_t> innermost = std::nullopt) {
    Layout& layout = sites[site] = Layout::of(join(shape, {1}), lanes, innermost);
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
  for (const uint32_t k : trained) {
    const Shape& shape = signature.weights[k].shape;
    const bool turned = order == WeightOrder::Fullest && lies_by_columns(signature, shape, lanes);
    if (turned) by_columns.push_back(k);
    place({Role::Weight, k}, shape, turned ? std::optional<size_t>(0) : std::nullopt);
  }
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
