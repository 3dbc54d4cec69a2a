// Results with a row for each pattern: predictions and backpropagated errors.
#include "runtime/model/model.hpp"
#include "runtime/run/pass.hpp"

namespace netc {
namespace {

// How one value fills its columns.
class ValueColumns {
 public:
  // `field` is that of an output, or of an input that is not a class; those are shown as the data have them.
  ValueColumns(std::string name, int64_t size, const Field* field, const Coding* coding)
      : name_(std::move(name)),
        size_(size),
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

  void fill(std::span<const double> by_row, int64_t row, Elements& cells) const {
    const std::span<const double> elements = by_row.subspan(row * size_, size_);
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
  int64_t size_, classes_, count_;
  bool scaled_;
  const Coding* coding_;
};

}  // namespace

// Takes the data a block at a time, and carries on what one block leaves for the next.
class Model::Tabulation {
 public:
  struct Shown {
    std::string name;
    NodeId node;
    std::optional<size_t> field;  // whose units or labels it is shown in
  };

  Tabulation(const Model& model, const Settings& settings, Query query, std::vector<Shown> shown, TableSink& sink)
      : model_(model),
        settings_(settings),
        query_(std::move(query)),
        shown_(std::move(shown)),
        sink_(sink),
        keys_(settings.seed, Random::Use::Evaluation) {}

  void run(const DataCallback& on_data) {
    const Network& network = model_.network_;
    const DataRequest request = model_.request_for(settings_, query_, Purpose::Other, model_.codings_);
    // A derivative needs the later steps, and a random number is keyed by its step's place in the whole.
    const bool needs_all =
        network.recurrent && (query_.goal != Query::Goal::Values || std::ranges::any_of(request.fields, &Field::drawn));
    if (needs_all || settings_.data.empty()) return take(model_.read_data(settings_, request, on_data));
    stream_dataset(request, [&](const Dataset& block) {
      if (on_data) on_data(block);
      take(block);
    });
  }

 private:
  void start(const Dataset& first) {
    setup_.emplace(model_.network_, find_target(settings_.cpu), settings_.settling, model_.weights(settings_.seed),
                   Dataset{.layout = first.layout, .precision = first.precision, .codings = first.codings});
    pass_ = std::make_unique<Pass>(*setup_, job_for(setup_->context, query_),
                                   load_of(first, std::ssize(first.training)), settings_.threads);
    std::vector<TableSink::Column> columns;
    for (const auto& [name, node, field] : shown_) {
      values_.emplace_back(name, size_of(model_.network_.graph.node(node).shape),
                           field ? &model_.signature().fields[*field] : nullptr,
                           field ? &setup_->data.codings[*field] : nullptr);
      values_.back().describe(first.precision, columns);
    }
    sink_.start(std::move(columns));
  }

  void take(const Dataset& block) {
    if (!pass_) start(block);
    const Pass::Answers answers = query_.goal == Query::Goal::Values && !block.sequences.empty()
                                      ? run_on(block)
                                      : pass_->run(block, {block.training, keys_});
    keys_ = keys_.from(block.training.size());
    Elements cells;
    for_each_file_row(block, [&](int64_t, std::optional<int64_t> row) {
      cells.clear();
      for (size_t k = 0; row && k < values_.size(); ++k) values_[k].fill(answers.by_row[k], *row, cells);
      sink_.row(cells);
    });
  }

  // Any sequence may go on in a later block.
  Pass::Answers run_on(const Dataset& block) {
    const int64_t size = pass_->state_size();
    const int64_t known = std::ranges::max(block.sequences, {}, &Sequence::id).id + 1;
    if (const size_t bytes = known * size * sizeof(double); bytes >= states_.size())
      states_.resize(bytes + bytes / 8, "the last state of each sequence");
    const auto kept = [&](int64_t k) { return states_.as<double>() + block.sequences[k].id * size; };
    Elements states(block.sequences.size() * size);
    for (size_t k = 0; k < block.sequences.size(); ++k) std::copy_n(kept(k), size, states.begin() + k * size);
    Pass::Answers answers = pass_->run(block, {block.training, keys_, {.states = states.data()}});
    for (size_t k = 0; k < block.sequences.size(); ++k) std::copy_n(states.begin() + k * size, size, kept(k));
    return answers;
  }

  const Model& model_;
  const Settings& settings_;
  Query query_;
  std::vector<Shown> shown_;
  TableSink& sink_;
  Random keys_;
  std::optional<Setup> setup_;
  std::unique_ptr<Pass> pass_;
  std::vector<ValueColumns> values_;
  Pages states_;  // by the sequence's number in the file
};

void Model::predict(const Settings& settings, std::span<const std::string> names, TableSink& sink,
                    const DataCallback& on_data) const {
  const std::vector<Field>& fields = signature().fields;
  std::vector<std::string> wanted(names.begin(), names.end());
  for (size_t k = 0; names.empty() && k < network_.outputs.size(); ++k)
    wanted.push_back(fields[network_.outputs[k].field].name);
  if (wanted.empty())
    fail("{}: error: the model has no output\n  hint: name a value with --output", printable(sources_.main.name));
  if (settings.extra_steps > 0 && !network_.recurrent)
    fail("{}: error: --steps is for recurrent models, and this one has no `prev`", printable(sources_.main.name));

  Query query;
  std::vector<Tabulation::Shown> shown;
  for (const std::string& name : wanted) {
    const auto output =
        std::ranges::find(network_.outputs, name, [&](const Network::Output& one) { return fields[one.field].name; });
    query.values.push_back(output != network_.outputs.end() ? output->node : find_value(name));
    const size_t field = std::ranges::find(fields, name, &Field::name) - fields.begin();
    const bool coded = field < fields.size() && (fields[field].is_target || fields[field].classes == 0);
    shown.push_back({name, query.values.back(), coded ? std::optional(field) : std::nullopt});
  }
  Tabulation(*this, settings, std::move(query), std::move(shown), sink).run(on_data);
}

void Model::backpropagate(const Settings& settings, const std::string& name, TableSink& sink,
                          const DataCallback& on_data) const {
  const Query query = {.goal = Query::Goal::Backpropagated, .variable = find_value(name), .mode = settings.mode};
  Tabulation(*this, settings, query, {{name, query.variable}}, sink).run(on_data);
}

}  // namespace netc
