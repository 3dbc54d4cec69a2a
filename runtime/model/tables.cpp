// Results with a row for each pattern: predictions and backpropagated errors.
#include "runtime/model/model.hpp"

namespace netc {
namespace {

// How one value fills its columns.
class Columns {
 public:
  // `field` is that of an output, or of an input that is not a class; those are shown as the data have them.
  Columns(std::string name, int64_t size, const Field* field, const Coding* coding)
      : name_(std::move(name)),
        classes_(field ? field->classes : 0),
        count_(size / std::max<int64_t>(classes_, 1)),
        scaled_(field && field->scaled),
        coding_(coding) {}

  void describe(Precision precision, std::vector<TableSink::Column>& columns) const {
    for (int64_t k = 0; k < count_; ++k) {
      columns.push_back({count_ == 1 ? name_ : fmt::format("{}_{}", name_, k), classes_ > 0 ? coding_ : nullptr,
                         scaled_ ? Precision::F64 : precision});
    }
    for (int64_t k = 0; count_ == 1 && k < classes_; ++k)
      columns.push_back({name_ + "_" + coding_->label(k), nullptr, precision});
  }

  void fill(std::span<const double> elements, Elements& cells) const {
    for (int64_t k = 0; k < count_; ++k) {
      if (classes_ == 0) {
        cells.push_back(scaled_ ? coding_->mean[k] + coding_->deviation[k] * elements[k] : elements[k]);
        continue;
      }
      const auto scores = elements.subspan(k * classes_, classes_);
      cells.push_back(std::isnan(scores[0]) ? scores[0]
                                            : static_cast<double>(std::ranges::max_element(scores) - scores.begin()));
    }
    if (count_ == 1 && classes_ > 0) cells.insert(cells.end(), elements.begin(), elements.end());
  }

 private:
  std::string name_;
  int64_t classes_, count_;
  bool scaled_;
  const Coding* coding_;
};

void tabulate(const Setup& setup, const Query& query, uint64_t seed, std::span<const Columns> values, TableSink& sink) {
  const Dataset& data = setup.data;
  const Batch all = setup.all_patterns(seed);
  const Program program(schedule(job_for(setup.context, query), load_of(data, all.size())));
  Runner runner(program, setup.shared());
  std::vector<TableSink::Column> columns;
  for (const Columns& value : values) value.describe(data.precision, columns);
  const size_t width = columns.size();

  require_memory(static_cast<double>(data.rows) * static_cast<double>(width * sizeof(double)), "the results");
  Elements table(data.rows * width), elements, cells;
  {
    const FlushDenormals flush;
    runner.run(all, [&] {
      runner.for_each_pattern([&](int64_t place, uint32_t row) {
        cells.clear();
        for (size_t k = 0; k < values.size(); ++k) {
          elements.clear();
          runner.read(k, place, elements);
          values[k].fill(elements, cells);
        }
        std::ranges::copy(cells, &table[row * width]);
      });
    });
  }

  sink.start(std::move(columns));
  auto left_out = data.left_out.begin();
  for (uint32_t file_row = 0, k = 0; file_row < data.rows + data.left_out.size(); ++file_row) {
    if (left_out != data.left_out.end() && *left_out == file_row) {
      sink.row({});
      ++left_out;
    } else {
      sink.row({&table[(data.file_order.empty() ? k : data.file_order[k]) * width], width});
      ++k;
    }
  }
}

}  // namespace

void Model::predict(const Settings& settings, std::span<const std::string> names, TableSink& sink,
                    const DataCallback& on_data) const {
  const std::vector<Field>& fields = signature().fields;
  std::vector<std::string> shown(names.begin(), names.end());
  for (size_t k = 0; names.empty() && k < network_.outputs.size(); ++k)
    shown.push_back(fields[network_.outputs[k].field].name);
  if (shown.empty())
    fail("{}: error: the model has no output\n  hint: name a value with --output", printable(sources_.main.name));

  if (settings.extra_steps > 0 && !network_.recurrent) {
    fail("{}: error: --steps is for recurrent models, and this one has no `prev`", printable(sources_.main.name));
  }

  Query query;
  for (const std::string& name : shown) {
    const auto output =
        std::ranges::find(network_.outputs, name, [&](const Network::Output& one) { return fields[one.field].name; });
    query.values.push_back(output != network_.outputs.end() ? output->node : find_value(name));
  }
  const Setup setup = set_up(settings, read_data(settings, query, Purpose::Other, on_data));

  std::vector<Columns> values;
  for (size_t k = 0; k < shown.size(); ++k) {
    const size_t field = std::ranges::find(fields, shown[k], &Field::name) - fields.begin();
    const bool coded = field < fields.size() && (fields[field].is_target || fields[field].classes == 0);
    values.emplace_back(shown[k], size_of(network_.graph.node(query.values[k]).shape), coded ? &fields[field] : nullptr,
                        coded ? &setup.data.codings[field] : nullptr);
  }
  tabulate(setup, query, settings.seed, values, sink);
}

void Model::backpropagate(const Settings& settings, const std::string& name, TableSink& sink,
                          const DataCallback& on_data) const {
  const Query query = {.goal = Query::Goal::Backpropagated, .variable = find_value(name), .mode = settings.mode};
  const Columns value(name, size_of(network_.graph.node(query.variable).shape), nullptr, nullptr);
  tabulate(set_up(settings, read_data(settings, query, Purpose::Other, on_data)), query, settings.seed, {&value, 1},
           sink);
}

}  // namespace netc
