// A network with its weights and a data set, in the form that generated code reads.
#pragma once

#include "runtime/data/dataset.hpp"
#include "runtime/run/cluster.hpp"
#include "runtime/run/programs.hpp"

namespace netc {

using Weights = std::vector<Elements>;  // in the signature's order

class Setup {
 public:
  // The last two are those of ParameterLayout.
  Setup(const Network& network, const Target& target, Patience patience, const Weights& weights, Dataset dataset,
        const std::vector<bool>& frozen = {}, WeightOrder order = WeightOrder::Rows);
  Setup(const Setup&) = delete;

  void pack(const Weights& weights, std::span<const Coding> codings);
  // The weights, or what lies like them in another block.
  Weights unpack(const Reals& block) const;
  Batch all_patterns(uint64_t seed) const { return {data.training, {seed, Random::Use::Evaluation}}; }
  Shared shared() const { return {.parameters = parameters.at(), .data = &data}; }

  ProgramStore::Request request(const Query& query, Load batch, int threads) const;
  // For batches of at most this load; see share_out().
  SharedProgram compile(const Query& query, Load batch, int threads) const;
  SharedProgram compile(const Job& job, Load batch, int threads, double cycles_after = 0) const;

  Dataset data;
  ParameterLayout layout;
  Reals parameters;
  Context context;
  Cluster cluster;
  std::shared_ptr<ProgramStore> programs = std::make_shared<ProgramStore>();
};

// The patterns that count in the batch's error: its rows, or the steps of its sequences.
int64_t patterns_in(const Dataset& data, const Batch& batch);

// What a batch of so many of the data's rows or sequences asks of the code, with windows of at most so many steps.
Load load_of(const Dataset& data, int64_t items, int64_t window = Window().last);

}  // namespace netc
