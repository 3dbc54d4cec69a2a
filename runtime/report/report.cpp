#include "runtime/report/report.hpp"

#include "runtime/data/spelling.hpp"

namespace netc {
namespace {

using Row = std::vector<std::string>;

// Indented columns, of which those from `first_right` on are aligned to the right.
std::string tabulate(const std::vector<Row>& rows, size_t first_right = std::numeric_limits<size_t>::max()) {
  std::vector<size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    const auto starts_character = [](char byte) { return (byte & 0xc0) != 0x80; };
    for (size_t k = 0; k < row.size(); ++k)
      widths[k] = std::max<size_t>(widths[k], std::ranges::count_if(row[k], starts_character));
  }
  std::string text;
  for (const Row& row : rows) {
    for (size_t k = 0; k < row.size(); ++k)
      text += fmt::format(fmt::runtime(k < first_right ? "  {:{}}" : "  {:>{}}"), row[k], widths[k]);
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string figure(double number) { return fmt::format("{:.6g}", number); }
std::string time_text(double seconds) {
  return seconds < 0.99 ? fmt::format("{:.3g} ms", std::ceil(1e4 * seconds) / 10) : fmt::format("{:.1f} s", seconds);
}
std::string shaped(const std::string& name, const Shape& shape) {
  return shape.empty() ? name : name + to_string(shape);
}

std::vector<Row> figures(const Evaluation& evaluation) {
  std::vector<Row> rows = {{"patterns", std::to_string(evaluation.patterns)},
                           {"error per pattern", figure(evaluation.error)}};
  for (const auto& [name, error] : evaluation.terms) {
    if (evaluation.terms.size() > 1 || error != evaluation.error) rows.push_back({"  of which " + name, figure(error)});
  }
  for (const Evaluation::Fit& fit : evaluation.outputs) {
    if (fit.is_class) {
      rows.push_back({fit.name + ": accuracy", fmt::format("{:.2f}%", 100 * fit.accuracy)});
    } else {
      rows.push_back({fit.name + ": RMSE", figure(fit.rmse)});
      rows.push_back({fit.name + ": R²", std::isfinite(fit.r2) ? figure(fit.r2) : "-"});
    }
  }
  return rows;
}

std::string describe_size(const Dataset& data) {
  // The end of a single sequence is held out as a second one over the same rows.
  const auto sequences = std::ranges::count(data.sequences, 0, &Sequence::warm_up);
  return counted(data.rows, "row") + (sequences > 0 ? " in " + counted(sequences, "sequence") : "");
}

std::string confusion_table(const Evaluation::Fit& fit) {
  constexpr size_t most_classes = 30;
  if (!fit.is_class || fit.labels.size() > most_classes) return "";
  std::vector<Row> rows(fit.labels.size() + 1, Row(fit.labels.size() + 1, "."));
  rows[0][0] = "";
  for (size_t k = 0; k < fit.labels.size(); ++k) rows[0][k + 1] = rows[k + 1][0] = printable(fit.labels[k]);
  for (const auto& [classes, count] : fit.confusion)
    rows[classes.first + 1][classes.second + 1] = std::to_string(count);
  return fmt::format("\n{}, with a row for each true class and a column for each predicted one:\n{}", fit.name,
                     tabulate(rows, 1));
}

}  // namespace

std::string describe_binding(const Signature& signature, const Dataset& data) {
  std::vector<Row> rows;
  for (size_t k = 0; k < signature.fields.size(); ++k) {
    const Field& field = signature.fields[k];
    const std::string source =
        field.drawn && data.report.sources[k].empty() ? "drawn at random" : data.report.sources[k];
    if (!source.empty())
      rows.push_back({field.is_target ? "target" : "input", shaped(field.name, field.shape), "← " + source});
  }
  if (data.layout.width == 0) return tabulate(rows);
  const std::string held_out =
      data.validation.empty()
          ? ""
          : fmt::format(", {} held out for validation", counted(patterns_in(data, {data.validation, {0, {}}}), "row"));
  return fmt::format("{}{}\n{}", describe_size(data), held_out, tabulate(rows));
}

std::string describe_validation_file(const Dataset& data) { return describe_size(data) + " for validation\n"; }

std::string describe_training(const Training& training) {
  constexpr std::array endings = {"trained for", "reached `until` with", "ran out of `patience` after",
                                  "converged after", "stopped after"};
  std::string text = fmt::format("{} {} in {}, after {} of compiling\n", endings[static_cast<size_t>(training.stopped)],
                                 counted(training.epochs, "epoch"), time_text(training.train_seconds),
                                 time_text(training.compile_seconds));
  std::vector<Row> rows = figures(training.training);
  if (training.validation) {
    if (training.best_epoch > 0)
      text += fmt::format("kept the weights of epoch {}, the best on validation\n", training.best_epoch);
    for (const Row& held_out : figures(*training.validation)) {
      if (const auto row = std::ranges::find(rows, held_out[0], [](const Row& one) { return one[0]; });
          row != rows.end())
        row->push_back(held_out[1]);
    }
    rows.insert(rows.begin(), {"", "training", "validation"});
  }
  return text + tabulate(rows, 1);
}

std::string describe_standard_errors(const Model& model, const Weights& errors) {
  constexpr size_t most_rows = 40;
  if (errors.empty()) return "";
  const Weights values = model.weights(0);
  std::vector<Row> rows = {{"weight", "value", "standard error"}};
  for (size_t k = 0; k < errors.size(); ++k) {
    const Weight& weight = model.signature().weights[k];
    if (errors[k].empty()) continue;
    if (rows.size() + errors[k].size() > most_rows + 1) return "--json gives the standard error of each weight\n";
    size_t element = 0;
    for_each_point(weight.shape, [&](const Shape& index) {
      const double error = errors[k][element];
      rows.push_back({shaped(weight.name, index), fmt::format("{:.9g}", values[k][element++]),
                      std::isfinite(error) ? fmt::format("{:.4g}", error) : "not determined"});
    });
  }
  return "\n" + tabulate(rows, 1);
}

std::string describe_evaluation(const Evaluation& evaluation) {
  std::string text = tabulate(figures(evaluation), 1);
  for (const Evaluation::Fit& fit : evaluation.outputs) text += confusion_table(fit);
  return text;
}

std::string describe_shapes(const Network& network) {
  std::map<std::string, const char*> kinds;
  for (const Field& field : network.signature.fields) kinds[field.name] = field.is_target ? "output" : "input";
  std::vector<Row> values, weights;
  for (const auto& [name, node] : network.values)
    values.push_back({kinds.contains(name) ? kinds[name] : "", shaped(name, network.graph.node(node).shape)});
  int64_t total = 0;
  for (const Weight& weight : network.signature.weights) {
    weights.push_back({shaped(weight.name, weight.shape), std::to_string(size_of(weight.shape))});
    total += size_of(weight.shape);
  }
  return fmt::format("{}\n{}{}\n{}", counted(values.size(), "value"), tabulate(values), counted(total, "weight"),
                     tabulate(weights, 1));
}

std::string describe_checks(std::span<const SlopeCheck> checks) {
  if (checks.empty()) return "";
  constexpr std::array verdicts = {"agree", "DIFFER", "not finite"};
  std::vector<Row> rows = {{"", "reverse mode", "forward mode", "differences"}};
  for (const auto& [weight, reverse, forward, differences, verdict] : checks) {
    rows.push_back({weight, fmt::format("{:.9g}", reverse), fmt::format("{:.9g}", forward),
                    differences ? fmt::format("{:.9g}", *differences) : "-", verdicts[static_cast<size_t>(verdict)]});
  }
  return "the slope of the error along a random direction in each weight\n" + tabulate(rows, 1);
}

std::string describe_array(const std::string& name, const Shape& shape, const Elements& elements) {
  if (shape.empty()) return fmt::format("{} = {:.9g}\n", name, elements[0]);
  std::vector<Row> rows(elements.size() / std::max<int64_t>(shape.back(), 1));
  for (size_t k = 0; k < elements.size(); ++k) rows[k / shape.back()].push_back(fmt::format("{:.9g}", elements[k]));
  return fmt::format("{} =\n{}", shaped(name, shape), tabulate(rows, 0));
}

}  // namespace netc
