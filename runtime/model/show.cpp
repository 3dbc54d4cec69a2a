// Looks into a model: its fixed values, and the stages of the compiler.
#include "compiler/draw/draw.hpp"
#include "compiler/graph/evaluate.hpp"
#include "compiler/graph/print.hpp"
#include "runtime/model/model.hpp"
#include "runtime/run/sharing.hpp"

namespace netc {

std::vector<std::pair<Network::Named, Elements>> Model::fixed_values(uint64_t seed) const {
  std::vector<std::pair<Network::Named, Elements>> found;
  Query query;
  for (const Network::Named& value : network_.values) {
    if (network_.graph.node(value.node).rate == Rate::Pattern) continue;
    found.emplace_back(value, Elements());
    query.values.push_back(value.node);
  }
  const ParameterLayout layout(signature(), 1);
  const Computation computation = error_graph({network_, {}, Precision::F64, layout}, query);
  const Weights current = weights(seed);
  const auto read = [&](Site site) {
    if (site.role == Role::Weight) return current[site.index];
    Elements figures = site.role == Role::Mean ? codings_[site.index].mean : codings_[site.index].deviation;
    figures.resize(size_of(signature().fields[site.index].shape), NAN);
    return figures;
  };
  std::vector<Elements> values = netc::evaluate(computation.graph, computation.roots, read);
  for (size_t k = 0; k < found.size(); ++k) found[k].second = std::move(values[k]);
  return found;
}

std::string Model::show(const Settings& settings, Stage stage) const {
  const Target target = find_target(settings.cpu);
  const ParameterLayout layout(signature(), target.lanes(*settings.precision), settings.frozen, weight_order(settings));
  std::vector<bool> in_data;
  for (const Field& field : signature().fields) in_data.push_back(!field.drawn);
  const Context context = {network_,         target, *settings.precision, layout, {signature().fields, in_data},
                           settings.settling};

  Query query = {.goal = settings.mode == Mode::Reverse ? Query::Goal::Gradient : Query::Goal::Tangent,
                 .training = true,
                 .rule = settings.rule()};
  if (stage == Stage::Network) {
    std::vector<NodeId> roots;
    roots.reserve(network_.values.size());
    for (const Network::Named& value : network_.values) roots.push_back(value.node);
    return to_string(rewrite(network_.graph, roots));
  }
  if (stage == Stage::Error) return to_string(rewrite(error_graph(context, query)));
  if (stage == Stage::Gradient) return to_string(rewrite(gradient_graph(context, query)));

  constexpr int64_t many_patterns = 1 << 20;
  if (is_on_line(network_, settings, settings.batch)) query.goal = Query::Goal::Step;
  const SharedSchedule shared =
      share_out(job_for(context, query),
                Load(std::min(settings.batch, many_patterns),
                     network_.recurrent ? std::optional(std::min(settings.window, many_patterns)) : std::nullopt),
                settings.threads);
  std::vector modules = {shared.schedule.module};
  if (query.goal != Query::Goal::Step && settings.follows_rule()) {
    for (const ParameterLayout& run : update_runs({&layout, 1}, shared, context.precision))
      modules.push_back(schedule(update_job(context, run, settings.rule(), shared), 1).module);
  }
  std::string text;
  for (const Module& module : modules) {
    text += text.empty() ? "" : "\n";
    text += stage == Stage::Loops  ? to_string(module)
            : stage == Stage::Llvm ? llvm_text(module)
                                   : assembly_text(module);
  }
  return text;
}

std::string Model::draw(Stage stage) const {
  switch (stage) {
    case Stage::Network: return netc::draw(network_, Drawing::Network);
    case Stage::Error: return netc::draw(network_, Drawing::Error);
    case Stage::Gradient: return netc::draw(network_, Drawing::Gradient);
    default: throw OverrideError("--dot draws only the stages network, error and gradient");
  }
}

}  // namespace netc
