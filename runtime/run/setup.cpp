#include "runtime/run/setup.hpp"

#include "runtime/run/sharing.hpp"

namespace netc {

Setup::Setup(const Network& network, const Target& target, Patience patience, const Weights& weights, Dataset dataset,
             const std::vector<bool>& frozen, WeightOrder order)
    : data(std::move(dataset)),
      layout(network.signature, target.lanes(data.precision), frozen, order),
      parameters(data.precision, layout.size, "the weights"),
      context{network, target, data.precision, layout, data.layout, patience} {
  pack(weights, data.codings);
}

void Setup::pack(const Weights& weights, std::span<const Coding> codings) {
  for (const auto& [site, place] : layout.sites) {
    if (site.role == Role::Weight) {
      parameters.set(place, weights[site.index]);
      continue;
    }
    Elements figures = site.role == Role::Mean ? codings[site.index].mean : codings[site.index].deviation;
    figures.resize(size_of(place.shape), site.role == Role::Mean ? 0 : 1);  // for a field that has met no data
    parameters.set(place, figures);
  }
}

Weights Setup::unpack(const Reals& block) const {
  Weights weights;
  for (size_t k = 0; k < context.network.signature.weights.size(); ++k) weights.push_back(block.get(layout.weight(k)));
  return weights;
}

ProgramStore::Request Setup::request(const Query& query, Load batch, int threads) const {
  return {query,          batch,
          threads,        cluster.size(),
          context.target, context.precision,
          layout.trained, layout.by_columns,
          context.row,    context.patience};
}

SharedProgram Setup::compile(const Query& query, Load batch, int threads) const {
  return programs->answer(request(query, batch, threads),
                          [&] { return compile(job_for(context, query), batch, threads); });
}

SharedProgram Setup::compile(const Job& job, Load batch, int threads, double cycles_after) const {
  SharedSchedule shared = share_out(job, batch, threads, cluster, cycles_after);
  return {shared, programs->compile(std::move(shared.schedule))};
}

int64_t patterns_in(const Dataset& data, const Batch& batch) {
  if (data.sequences.empty()) return batch.size();
  int64_t steps = 0;
  for (const uint32_t item : batch.items) {
    const Sequence& sequence = data.sequences[item];
    steps += std::max<int64_t>(
        std::min<int64_t>(sequence.steps, batch.window.last) - std::max<int64_t>(sequence.warm_up, batch.window.first),
        0);
  }
  return steps;
}

// Sequences of uneven length are packed into fewer lanes.
Load load_of(const Dataset& data, int64_t items, int64_t window) {
  items = std::max<int64_t>(items, 1);
  if (data.sequences.empty()) return items;
  int64_t longest = 1;
  double total = 0;
  for (const Sequence& sequence : data.sequences) {
    longest = std::max(longest, std::min<int64_t>(sequence.steps, window));
    total += static_cast<double>(std::min<int64_t>(sequence.steps, window));
  }
  const double fullness = total / static_cast<double>(longest * std::ssize(data.sequences));
  return {std::max<int64_t>(std::ceil(fullness * static_cast<double>(items)), 1), longest};
}

}  // namespace netc
