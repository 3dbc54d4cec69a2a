// Where a model's weights and scaling figures lie in Region::Parameters. All of a model's programs agree on it.
#pragma once

#include <map>

#include "compiler/graph/graph.hpp"
#include "compiler/schedule/layout.hpp"
#include "compiler/signature.hpp"

namespace netc {

enum class WeightOrder {
  Rows,
  Fullest,  // a matrix lies column by column if that fills its vectors better
};

struct ParameterLayout {
  // `frozen` is by weight, or empty. Frozen weights lie with the figures, where no update or gradient reaches.
  ParameterLayout(const Signature& signature, int lanes, const std::vector<bool>& frozen = {},
                  WeightOrder order = WeightOrder::Rows);

  const Layout& weight(size_t index) const { return sites.at({Role::Weight, static_cast<uint32_t>(index)}); }
  // The same place in the k-th array of a region that is laid out like the weights.
  Layout beside_weight(size_t index, Region region, int64_t k = 0) const;

  // An update is split into at most this many equal runs of whole vectors, which may reach past the last weight.
  static constexpr int64_t most_shares = 256;
  int64_t share_length(int64_t shares) const { return round_up(divide_up(weights_size, shares), lanes); }

  std::map<Site, Layout> sites;
  int lanes;
  std::vector<uint32_t> trained;                 // the weights that are not frozen
  std::vector<uint32_t> by_columns;              // those of them whose first axis is contiguous
  int64_t weights_offset = 0, weights_size = 0;  // those come last, in one run whose padding is 0
  int64_t size = 0;
};

}  // namespace netc
