#include "runtime/data/binding.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "grammar/error.hpp"
#include "runtime/data/spelling.hpp"

namespace netc::reading {
namespace {

using Indices = std::vector<int64_t>;

class Binder {
 public:
  Binder(const DataRequest& request, const Columns& file) : request_(request), file_(file), found_(fields().size()) {
    binding_.codings = request.known;
    binding_.codings.resize(fields().size());
    for (const std::string& name : file.names) {
      by_key_[fold(name)].push_back(keys_.size());
      keys_.push_back(fold(name));
    }
    for (const Field& field : fields()) {
      field_names_.insert(field.name);
      by_stem_.try_emplace(fold(field.name));
    }
    for (int64_t column = 0; column < std::ssize(keys_); ++column) {
      for (const std::string& stem : stems_of(keys_[column])) {
        if (const auto entry = by_stem_.find(stem); entry != by_stem_.end()) entry->second.push_back(column);
      }
    }
  }

  Binding bind() {
    binding_.sequence_column = find_sequence_column();
    if (!file_.names.empty() || !bind_as_in_training()) {
      for (size_t f = 0; f < fields().size(); ++f) found_[f] = find_field(f);
      if (file_.have_positions() && first_unmet()) bind_in_order();
    }
    if (const std::optional<size_t> f = first_unmet()) fail_unmet(*f);
    for (size_t f = 0; f < fields().size(); ++f) {
      if (request_.training && !found_[f].empty()) check_for_training(f);
      if (request_.needs[f] == Need::Unused) found_[f].clear();
      if (!found_[f].empty()) remember(f);
      binding_.report.sources.push_back(file_.describe(found_[f]));
    }
    binding_.columns = std::move(found_);
    return std::move(binding_);
  }

 private:
  std::span<const Field> fields() const { return request_.fields; }
  int64_t cells_of(size_t f) const { return size_of(fields()[f].shape); }
  const Coding& coding(size_t f) const { return binding_.codings[f]; }
  bool knows_names(size_t f) const { return !file_.names.empty() && !coding(f).columns.empty(); }

  int64_t cells_in(const Indices& columns) const {
    if (!file_.are_arrays()) return std::ssize(columns);
    int64_t cells = 0;
    for (const int64_t column : columns) cells += file_.array_cells[column];
    return cells;
  }

  template <class... Arguments>
  void warn(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    binding_.report.warnings.push_back(
        abridged(file_.file + ": " + fmt::format(format, std::forward<Arguments>(arguments)...)));
  }

  // Letter case counts only where it tells two columns, or two fields, apart.
  Indices columns_named(const std::string& name) const {
    const auto entry = by_key_.find(fold(name));
    if (entry == by_key_.end()) return {};
    Indices exact, loose;
    for (const int64_t column : entry->second) {
      if (compose(file_.names[column]) == compose(name)) exact.push_back(column);
      if (!field_names_.contains(file_.names[column]) || !field_names_.contains(name)) loose.push_back(column);
    }
    return exact.empty() ? loose : exact;
  }

  void check_unique(size_t f, int64_t one, int64_t other) const {
    if (one == other || request_.needs[f] == Need::Unused) return;
    fail("{}: columns {} and {} are named {} and {}, so either could be `{}`; rename one", file_.file, one + 1,
         other + 1, quote(file_.names[one]), quote(file_.names[other]), fields()[f].name);
  }

  std::optional<int64_t> find_column(size_t f, const Column& column) const {
    if (const auto* number = std::get_if<int64_t>(&column)) {
      const bool usable = *number >= 1 && *number <= file_.count && file_.have_positions() && !knows_names(f);
      return usable ? std::optional(*number - 1) : std::nullopt;
    }
    const Indices columns = columns_named(std::get<std::string>(column));
    if (columns.empty()) return std::nullopt;
    check_unique(f, columns.front(), columns.back());
    return columns.front();
  }

  // By name, or else by number from 1.
  std::optional<int64_t> find_sequence_column() const {
    const std::string& name = request_.sequence_column;
    if (name.empty() || file_.has_sequence_axis) return std::nullopt;
    const Indices columns = columns_named(name);
    if (columns.size() > 1)
      fail("{}: there are several sequence columns named {}; rename one", file_.file, quote(name));
    if (!columns.empty()) return columns[0];
    const uint64_t number = number_after("", name).value_or(0);
    if (number >= 1 && number <= file_.count && file_.have_positions()) return number - 1;
    if (!request_.recurrent && !request_.training) return std::nullopt;
    fail("{}: no {} {}, which tells the model's sequences apart\n  the file has {}", file_.file, file_.noun(),
         quote(name), file_.describe_all());
  }

  // Empty unless the file has them all.
  Indices find_runs(size_t f, std::span<const ColumnRun> runs) const {
    Indices columns;
    for (const ColumnRun& run : runs) {
      const std::optional<int64_t> first = find_column(f, run.first),
                                   last = find_column(f, run.last.value_or(run.first));
      if (!first || !last) return {};
      if (*last < *first && request_.needs[f] != Need::Unused) {
        fail("{}: `{}` takes the columns from {} to {}, but the file has them in the other order", file_.file,
             fields()[f].name, file_.describe(*first), file_.describe(*last));
      }
      for (int64_t column = *first; column <= *last; ++column) columns.push_back(column);
    }
    return columns;
  }

  Indices find_numbered(size_t f) const {
    const std::string& name = fields()[f].name;
    const std::string stem = fold(name);
    for (const bool exact : {true, false}) {
      std::multimap<uint64_t, int64_t> numbered;
      for (const int64_t column : by_stem_.at(stem)) {
        const auto number = exact ? number_after(name, file_.names[column]) : number_after(stem, keys_[column]);
        if (number && !field_names_.contains(file_.names[column])) numbered.emplace(*number, column);
      }
      Indices columns;
      for (const auto& [number, column] : numbered) {
        check_unique(f, numbered.lower_bound(number)->second, column);
        columns.push_back(column);
      }
      if (cells_in(columns) == cells_of(f)) return columns;
    }
    return {};
  }

  // By the names from training, by `from`, or by the field's own name.
  Indices find_field(size_t f) const {
    const Field& field = fields()[f];
    std::vector<ColumnRun> saved;
    for (const std::string& name : coding(f).columns) saved.push_back({name});
    if (Indices columns = find_runs(f, saved); cells_in(columns) == cells_of(f)) return columns;

    Indices columns = find_runs(f, field.from);
    // A table's `from` means nothing to an archive, and a model trained on one knows the field's own name.
    const bool by_name = field.from.empty() || (columns.empty() && (file_.are_arrays() || knows_names(f)));
    if (by_name) columns = find_runs(f, std::vector<ColumnRun>{{field.name}});
    if (cells_in(columns) == cells_of(f)) return columns;
    if (by_name && !field.shape.empty()) {
      if (Indices numbered = find_numbered(f); !numbered.empty()) return numbered;
    }
    if (!columns.empty() && (!by_name || !file_.have_positions()) && request_.needs[f] != Need::Unused) {
      fail("{}: `{}` has shape {}, so it needs {} per pattern, but there are {} in {}", file_.file, field.name,
           to_string(field.shape), counted(cells_of(f), "cell"), cells_in(columns), file_.describe(columns));
    }
    return {};
  }

  // A file without a header that is laid out as the training file was, with or without its targets.
  bool bind_as_in_training() {
    int64_t width = 0;
    std::set<int64_t> inputs, only_targets;
    for (size_t f = 0; f < fields().size(); ++f) {
      const Indices& positions = coding(f).positions;
      const auto inside = [&](int64_t position) { return position >= 0 && position < coding(f).table_width; };
      if (positions.empty() && request_.needs[f] != Need::Needed) continue;
      if (positions.size() != cells_of(f) || !std::ranges::all_of(positions, inside)) return false;
      if (width != 0 && width != coding(f).table_width) return false;
      width = coding(f).table_width;
      (fields()[f].is_target ? only_targets : inputs).insert(positions.begin(), positions.end());
    }
    for (const int64_t position : inputs) only_targets.erase(position);
    if (file_.count != width && file_.count != width - std::ssize(only_targets)) return false;

    const Indices gone = file_.count == width ? Indices() : Indices(only_targets.begin(), only_targets.end());
    if (std::optional<int64_t>& column = binding_.sequence_column) {
      *column -= std::ranges::lower_bound(gone, *column) - gone.begin();
    }
    for (size_t f = 0; f < fields().size(); ++f) {
      for (const int64_t position : coding(f).positions) {
        if (std::ranges::binary_search(gone, position)) continue;
        found_[f].push_back(position - (std::ranges::lower_bound(gone, position) - gone.begin()));
      }
      if (found_[f].size() != cells_of(f)) found_[f].clear();
    }
    if (std::ranges::any_of(binding_.codings, [](const Coding& coding) { return !coding.columns.empty(); })) {
      warn("there is no header, so the columns are taken to be in the order of the training file");
    }
    return true;
  }

  // Those that no field has taken. In a header, a column with no name is a data frame's index.
  Indices spare_columns() const {
    std::vector<bool> taken(file_.count);
    if (binding_.sequence_column) taken[*binding_.sequence_column] = true;
    for (const Indices& columns : found_) {
      for (const int64_t column : columns) taken[column] = true;
    }
    Indices spare;
    for (int64_t column = 0; column < file_.count; ++column) {
      if (!taken[column] && (file_.names.empty() || !file_.names[column].empty())) spare.push_back(column);
    }
    return spare;
  }

  // Gives the columns that are left to the fields that are left. The file may also hold what this run does not read:
  // the other inputs, and then the other targets.
  void bind_in_order() {
    const Indices spare = spare_columns();
    for (int extras = 0; extras <= (request_.training ? 1 : 2); ++extras) {
      std::vector<size_t> takers;
      int64_t cells = 0;
      for (size_t f = 0; f < fields().size(); ++f) {
        const Field& field = fields()[f];
        if (!found_[f].empty() || !field.from.empty() || knows_names(f)) continue;
        if (request_.needs[f] != Need::Needed && (field.drawn || extras <= field.is_target)) continue;
        takers.push_back(f);
        cells += cells_of(f);
      }
      if (cells != std::ssize(spare)) continue;
      std::ranges::sort(takers, {}, [&](size_t f) { return std::pair(fields()[f].is_target, f); });
      for (auto next = spare.begin(); const size_t f : takers) {
        found_[f].assign(next, next + cells_of(f));
        next += cells_of(f);
        if (file_.names.empty() || request_.needs[f] == Need::Unused) continue;
        warn("no column is named like `{}`, so it takes {} by position", fields()[f].name, file_.describe(found_[f]));
      }
      return;
    }
  }

  std::optional<size_t> first_unmet() const {
    for (size_t f = 0; f < fields().size(); ++f) {
      if (request_.needs[f] == Need::Needed && found_[f].empty()) return f;
    }
    return std::nullopt;
  }

  // The field with its shape, and the columns that it asks for.
  std::string describe_need(size_t f) const {
    const Field& field = fields()[f];
    std::string need = field.name + (field.shape.empty() ? "" : to_string(field.shape));
    const auto spell = [](const Column& column) {
      const auto* name = std::get_if<std::string>(&column);
      return name ? quote(*name) : std::to_string(std::get<int64_t>(column));
    };
    if (const std::vector<std::string>& saved = coding(f).columns; knows_names(f) && saved != std::vector{field.name}) {
      return need + " from " + list_of(saved.size(), 5, [&](size_t i) { return quote(saved[i]); });
    }
    if (field.from.empty()) return need;
    return need + " from " + list_of(field.from.size(), 5, [&](size_t i) {
             return spell(field.from[i].first) + (field.from[i].last ? " .. " + spell(*field.from[i].last) : "");
           });
  }

  [[noreturn]] void fail_unmet(size_t unmet) const {
    std::vector<size_t> needed;
    int64_t cells = 0;
    for (size_t f = 0; f < fields().size(); ++f) {
      if (request_.needs[f] != Need::Needed) continue;
      needed.push_back(f);
      cells += cells_of(f);
    }
    const Field& field = fields()[unmet];
    const auto* from = field.from.empty() ? &field.name : std::get_if<std::string>(&field.from[0].first);
    std::vector<std::string> spare;
    for (const int64_t column : file_.names.empty() ? Indices() : spare_columns()) spare.push_back(file_.names[column]);
    const auto similar = from && columns_named(*from).empty() ? nearest_name(*from, spare) : std::nullopt;
    fail("{}: no {} for `{}`\n  the model needs {} per pattern: {}\n  the file has {}{}", file_.file, file_.noun(),
         describe_need(unmet), counted(cells, "cell"),
         list_of(needed.size(), 30, [&](size_t i) { return describe_need(needed[i]); }), file_.describe_all(),
         similar ? fmt::format("\n  hint: did you mean `from {}`?", quote(*similar)) : "");
  }

  void check_for_training(size_t f) {
    const Field& field = fields()[f];
    if (field.drawn) {
      fail("{}: `{}` is drawn at random in training, so it would ignore {}; rename one of them, or remove the `~`",
           file_.file, field.name, file_.describe(found_[f]));
    }
    if (field.is_target && request_.needs[f] == Need::Unused) {
      warn("the error never reads `target({})`, so training ignores {}", field.name, file_.describe(found_[f]));
    }
  }

  void remember(size_t f) {
    Coding& coding = binding_.codings[f];
    if (coding.positions.empty() && file_.have_positions()) {
      coding.positions = found_[f];
      coding.table_width = file_.count;
    }
    const auto has_own_name = [&](int64_t column) {
      const std::string& name = file_.names[column];
      return !name.empty() && compose(name) && columns_named(name).size() == 1;
    };
    if (!coding.columns.empty() || file_.names.empty() || !std::ranges::all_of(found_[f], has_own_name)) return;
    for (const int64_t column : found_[f]) coding.columns.push_back(*compose(file_.names[column]));
  }

  const DataRequest& request_;
  const Columns& file_;
  std::vector<std::string> keys_;  // the folded name of each column
  std::unordered_map<std::string, Indices> by_key_;
  std::unordered_map<std::string, Indices> by_stem_;  // by a field's folded name: the columns that add a number to it
  std::unordered_set<std::string> field_names_;
  std::vector<Indices> found_;  // by field, also for those that are not read
  Binding binding_;
};

}  // namespace

Binding bind_columns(const DataRequest& request, const Columns& columns) { return Binder(request, columns).bind(); }

}  // namespace netc::reading
