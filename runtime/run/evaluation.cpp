#include "runtime/run/evaluation.hpp"

namespace netc {
namespace {

// One output against its target.
class Comparison {
 public:
  Comparison(const Field& field, const Coding& coding) : field_(&field), coding_(&coding) {}

  void add(int64_t element, std::span<const double> outputs, double target) {
    if (field_->classes > 0) {
      const auto scores = outputs.subspan(element * field_->classes, field_->classes);
      ++confusion_[{static_cast<int64_t>(target), std::ranges::max_element(scores) - scores.begin()}];
      return;
    }
    spreads_.resize(outputs.size());
    spreads_[element].merge({1, target, 0, std::pow(outputs[element] - target, 2)});
  }

  void merge(const Comparison& other) {
    for (const auto& [classes, count] : other.confusion_) confusion_[classes] += count;
    spreads_.resize(std::max(spreads_.size(), other.spreads_.size()));
    for (size_t k = 0; k < other.spreads_.size(); ++k) spreads_[k].merge(other.spreads_[k]);
  }

  Evaluation::Fit fit() const {
    Evaluation::Fit fit = {.name = field_->name, .is_class = field_->classes > 0, .confusion = confusion_};
    double right = 0, missed = 0, varied = 0;
    for (const auto& [classes, count] : confusion_) {
      fit.cells += count;
      right += classes.first == classes.second ? static_cast<double>(count) : 0;
    }
    for (size_t k = 0; k < spreads_.size(); ++k) {
      const double unit = field_->scaled ? std::pow(coding_->deviation[k], 2) : 1;
      fit.cells += static_cast<int64_t>(spreads_[k].count);
      missed += unit * spreads_[k].missed;
      varied += unit * spreads_[k].varied;
    }
    for (int64_t k = 0; k < field_->classes; ++k) fit.labels.push_back(coding_->label(k));
    fit.accuracy = right / static_cast<double>(fit.cells);
    fit.rmse = std::sqrt(missed / static_cast<double>(fit.cells));
    fit.r2 = 1 - missed / varied;
    return fit;
  }

 private:
  // Sums of squares about the mean and about the output, which merge without cancellation.
  struct Spread {
    double count = 0, mean = 0, varied = 0, missed = 0;

    void merge(const Spread& other) {
      if (other.count == 0) return;
      const double gap = other.mean - mean, weight = other.count / (count + other.count);
      *this = {count + other.count, mean + gap * weight, varied + other.varied + gap * gap * count * weight,
               missed + other.missed};
    }
  };

  const Field* field_;
  const Coding* coding_;
  std::vector<Spread> spreads_;  // by element
  std::map<std::pair<int64_t, int64_t>, int64_t> confusion_;
};

}  // namespace

struct EvaluationPass::Tally {
  std::vector<double> terms;
  std::map<size_t, Comparison> outputs;
};

Query evaluation_query(const Network& network) {
  Query query;
  for (const Network::Output& output : network.outputs) query.values.push_back(output.node);
  for (const Network::Term& term : network.terms) query.values.push_back(term.node);
  return query;
}

EvaluationPass::EvaluationPass(const Setup& setup, Load batch, int threads)
    : EvaluationPass(setup,
                     share_out(job_for(setup.context, evaluation_query(setup.context.network)), batch, threads)) {}

EvaluationPass::EvaluationPass(const Setup& setup, SharedProgram scheduled)
    : setup_(setup), program_(std::move(scheduled.schedule)), team_(scheduled.shares) {
  for (int share = 0; share < scheduled.shares; ++share) runners_.emplace_back(program_, setup.shared());
}

double EvaluationPass::error(const Dataset& data, Batch batch, Terms terms) {
  return run(data, batch, terms, false).error;
}
Evaluation EvaluationPass::evaluate(const Dataset& data, Batch batch, Terms terms) {
  return run(data, batch, terms, true);
}

Evaluation EvaluationPass::run(const Dataset& data, Batch batch, Terms terms, bool with_outputs) {
  const Network& network = setup_.context.network;
  const size_t outputs = network.outputs.size();
  Tally total = {std::vector<double>(network.terms.size())};
  for (size_t k = 0; with_outputs && k < outputs; ++k) {
    const size_t field = network.outputs[k].field;
    if (data.layout.offsets[field])
      total.outputs.emplace(k, Comparison(network.signature.fields[field], data.codings[field]));
  }

  std::vector<Tally> tallies(team_.shares(), total);
  const FlushDenormals flush;
  team_.run([&](int share) {
    Runner& runner = runners_[share];
    const Batch part = batch.share(share, team_.shares());
    Tally tally = total;
    Elements values;
    runner.use(data);
    runner.run(part, [&] {
      for (size_t k = 0; k < tally.terms.size(); ++k) tally.terms[k] += runner.sum(outputs + k);
      for (auto& entry : tally.outputs) {
        const size_t k = entry.first;
        const size_t field = network.outputs[k].field;
        runner.for_each_pattern([&](int64_t place, uint32_t row) {
          values.clear();
          runner.read(k, place, values);
          for (int64_t element = 0; element < size_of(network.signature.fields[field].shape); ++element) {
            const double target = cell(data, row, field, element);
            if (!std::isnan(target)) entry.second.add(element, values, target);
          }
        });
      }
    });
    tallies[share] = std::move(tally);
  });

  Evaluation result = {.patterns = patterns_in(data, batch)};
  for (size_t k = 0; k < network.terms.size(); ++k) {
    const auto& [name, node] = network.terms[k];
    if (terms == Terms::OfData && network.graph.node(node).rate < Rate::Pattern) continue;
    double error = 0;
    for (const Tally& tally : tallies) error += tally.terms[k] / static_cast<double>(result.patterns);
    result.error += error;
    if (!name.empty()) result.terms.push_back({name, error});
  }
  for (auto& [k, comparison] : total.outputs) {
    for (const Tally& tally : tallies) comparison.merge(tally.outputs.at(k));
    if (Evaluation::Fit fit = comparison.fit(); fit.cells > 0) result.outputs.push_back(std::move(fit));
  }
  return result;
}

}  // namespace netc
