#include "runtime/run/evaluation.hpp"

#include "compiler/products.hpp"
#include "runtime/run/archive.hpp"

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

  void transfer(Archive& archive) {
    std::vector<std::array<int64_t, 3>> counts;
    counts.reserve(confusion_.size());
    for (const auto& [classes, count] : confusion_) counts.push_back({classes.first, classes.second, count});
    archive(spreads_, counts);
    for (const auto& [truth, guess, count] : counts) confusion_[{truth, guess}] = count;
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

  void merge(const Tally& other) {
    std::ranges::transform(terms, other.terms, terms.begin(), std::plus());
    for (auto& [k, comparison] : outputs) comparison.merge(other.outputs.at(k));
  }

  void transfer(Archive& archive) {
    archive.fixed(terms);
    for (auto& [k, comparison] : outputs) comparison.transfer(archive);
  }
};

Query evaluation_query(const Network& network) {
  Query query = outputs_query(network);
  std::ranges::copy(network.term_nodes(), std::back_inserter(query.values));
  return query;
}

EvaluationPass::EvaluationPass(const Setup& setup, Load batch, int threads)
    : EvaluationPass(setup, setup.compile(evaluation_query(setup.context.network), batch, threads)) {}

EvaluationPass::EvaluationPass(const Setup& setup, SharedProgram scheduled)
    : setup_(setup), program_(std::move(scheduled.program)), team_(scheduled.shares) {
  for (int share = 0; share < scheduled.shares; ++share) runners_.emplace_back(program_, setup.shared());
}

double EvaluationPass::error(const Dataset& data, Batch batch, Terms terms) {
  return run(data, batch, terms, false).error;
}
Evaluation EvaluationPass::evaluate(const Dataset& data, Batch batch, Terms terms) {
  return run(data, batch, terms, true);
}

EvaluationPass::Tally EvaluationPass::tally_share(Runner& runner, const Dataset& data, Batch batch, Tally tally) const {
  const Network& network = setup_.context.network;
  Elements values;
  runner.use(data);
  runner.run(batch, [&] {
    for (size_t k = 0; k < tally.terms.size(); ++k) tally.terms[k] += runner.sum(network.outputs.size() + k);
    for (auto& entry : tally.outputs) {
      const size_t k = entry.first, field = network.outputs[k].field;
      const int64_t offset = *data.layout.offsets[field], cells = size_of(network.signature.fields[field].shape);
      runner.for_each_pattern([&](int64_t place, uint32_t) {
        values.clear();
        runner.read(k, place, values);
        for (int64_t element = 0; element < cells; ++element) {
          const double target = runner.cell(place, offset + element);
          if (!std::isnan(target)) entry.second.add(element, values, target);
        }
      });
    }
  });
  return tally;
}

EvaluationPass::Tally EvaluationPass::tally(const Dataset& data, Batch batch, const Tally& empty) {
  const Cluster& cluster = setup_.cluster;
  std::vector<Tally> tallies(team_.shares());
  cluster.sum_of([&] {
    const FlushDenormals flush;
    team_.run([&](int share) {
      tallies[share] = tally_share(runners_[share], data, cluster.share(batch).share(share, team_.shares()), empty);
    });
    return 0;
  });
  Tally total = empty;
  for (const Tally& one : tallies) total.merge(one);
  if (cluster.alone()) return total;

  Archive own;
  std::exchange(total, empty).transfer(own);
  for (const std::string& bytes : cluster.gather(own.take())) {
    Archive theirs(bytes);
    Tally one = empty;
    one.transfer(theirs);
    total.merge(one);
  }
  return total;
}

Evaluation EvaluationPass::run(const Dataset& data, Batch batch, Terms terms, bool with_outputs) {
  const Network& network = setup_.context.network;
  Tally empty = {std::vector<double>(network.terms.size())};
  for (size_t k = 0; with_outputs && k < network.outputs.size(); ++k) {
    const size_t field = network.outputs[k].field;
    if (data.layout.offsets[field])
      empty.outputs.emplace(k, Comparison(network.signature.fields[field], data.codings[field]));
  }
  const Tally total = tally(data, batch, empty);

  Evaluation result = {.patterns = patterns_in(data, batch)};
  for (size_t k = 0; k < network.terms.size(); ++k) {
    const auto& [name, node] = network.terms[k];
    if (terms == Terms::OfData && network.graph.node(node).rate < Rate::Pattern) continue;
    const double error = total.terms[k] / static_cast<double>(result.patterns);
    result.error += error;
    if (!name.empty()) result.terms.push_back({name, error});
  }
  for (const auto& [k, comparison] : total.outputs) {
    if (Evaluation::Fit fit = comparison.fit(); fit.cells > 0) result.outputs.push_back(std::move(fit));
  }
  return result;
}

}  // namespace netc
