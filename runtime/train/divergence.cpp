#include "runtime/train/divergence.hpp"

namespace netc {
namespace {

const char* kind_of(double number) { return std::isnan(number) ? "NaN" : "infinite"; }

}  // namespace

std::optional<std::string> unsound_weight(const Setup& setup) {
  for (const uint32_t k : setup.layout.trained) {
    double found = 0;
    setup.layout.weight(k).for_each_position([&](int64_t position) {
      if (!std::isfinite(setup.parameters.get(position))) found = setup.parameters.get(position);
    });
    if (found != 0)
      return fmt::format("the weight `{}` is {}", setup.context.network.signature.weights[k].name, kind_of(found));
  }
  return std::nullopt;
}

std::string unsound_value(const Setup& setup, Batch batch, bool training) {
  const Network& network = setup.context.network;
  const std::vector<NodeId> terms = network.term_nodes();
  const std::vector<NodeId> used = ancestors(network.graph, terms);
  Query query = {.training = training};
  std::vector<std::string> names;
  for (const auto& [name, node] : network.values) {
    if (!std::ranges::binary_search(used, node) || network.graph.node(node).rate == Rate::Constant) continue;
    query.values.push_back(node);
    names.push_back(fmt::format("the value `{}`", name));
  }
  for (const auto& [name, node] : network.terms) {
    query.values.push_back(node);
    names.push_back(name.empty() ? "the error" : fmt::format("the error of `{}`", name));
  }

  // In a sequence, what goes wrong at one step spoils earlier values of the next; so the earliest row counts.
  std::optional<std::pair<uint32_t, size_t>> first;
  std::string cause = "the error is not finite";
  const Program program = setup.compile(query, load_of(setup.data, 1), 1).program;
  Runner runner(program, setup.shared());
  Elements elements;
  const auto inspect = [&](int64_t place, uint32_t row) {
    for (size_t k = 0; k < names.size(); ++k) {
      const std::pair order(network.recurrent ? row : 0, k);
      if (first && order >= *first) return;
      elements.clear();
      runner.read(k, place, elements);
      const auto found = std::ranges::find_if_not(elements, [](double x) { return std::isfinite(x); });
      if (found == elements.end()) continue;
      first = order;
      cause = fmt::format("{} is {}", names[k], kind_of(*found));
    }
  };
  const FlushDenormals flush;
  runner.run(batch, [&] { runner.for_each_pattern(inspect); });
  return cause;
}

std::optional<Fault> find_fault(Setup& setup, const Settings& settings, Epochs& epochs, int64_t last_epoch) {
  Reals before(setup.data.precision, setup.layout.size, "the weights");
  while (epochs.place().epoch < last_epoch) {
    const Place place = epochs.place();
    Batch batch = epochs.patterns().part(place.item, settings.batch);
    if (settings.window != Settings::all) batch.window.last = place.step + settings.window;
    before.copy_from(setup.parameters);
    const std::optional<double> ended = epochs.advance(1);
    if (!std::isfinite(ended.value_or(epochs.place().error))) {
      setup.parameters.copy_from(before);
      return Fault{place.epoch + 1, unsound_value(setup, batch, true)};
    }
    if (auto cause = unsound_weight(setup)) return Fault{place.epoch + 1, std::move(*cause)};
  }
  return std::nullopt;
}

}  // namespace netc
