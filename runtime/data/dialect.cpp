#include "runtime/data/dialect.hpp"

#include <algorithm>
#include <map>

#include "runtime/data/records.hpp"

namespace netc::reading {
namespace {

constexpr size_t sample_rows = 1000;

enum class Content { Empty, Missing, Number, Text };

Content content_of(const Cell& cell) {
  if (cell.raw.empty()) return Content::Empty;
  if (cell.is_plain_number() || cell.number()) return Content::Number;
  return is_missing_number(cell.raw) ? Content::Missing : Content::Text;
}

size_t count_of(const Record& record, Content content) { return std::ranges::count(record.cells, content, content_of); }

// The first records of a file, as one separator splits them.
class Sample {
 public:
  Sample(std::string_view lines, char separator, const NameTest& is_wanted)
      : separator_(separator), is_wanted_(&is_wanted) {
    Scanner scanner(lines, separator);
    for (Record record; rows_.size() < sample_rows && scanner.next(record);) {
      const bool one_empty_cell = record.cells.size() == 1 && record.cells[0].kind == Cell::Quoted;
      if (record.comment) comments_.push_back(record);
      if (record.extent() > 0 || one_empty_cell) rows_.push_back(record);
    }
    measure();
  }

  // Higher for a separator that gives even rows, numbers, and names that the model wants.
  double score() const {
    double even = 0, numbers = 0, filled = 0;
    bool named = false;
    for (const Record& row : rows_) {
      if (!fits(row)) continue;
      if (++even <= 3 && wanted_names(row) > 0) named = true;
      numbers += count_of(row, Content::Number);
      filled += row.cells.size() - count_of(row, Content::Empty);
    }

    const double split = padded_width_ > 1 ? 0.6 : 0;  // every text is one even column
    return even / std::max<size_t>(rows_.size(), 1) + numbers / std::max(filled, 1.0) + named + split;
  }

  Dialect dialect() const {
    Dialect dialect{.separator = separator_, .padded_width = padded_width_};
    if (rows_.empty()) return dialect;

    const auto first_data = std::ranges::find_if(rows_, [&](const Record& row) { return is_surely_data(row); });
    const size_t last_candidate = std::min<size_t>(first_data - rows_.begin(), rows_.size() - 1);
    // Where there are only words, a title may look like a row.
    const size_t leeway = numeric_columns_.empty() ? 3 : 0;
    const std::optional<size_t> header = find_header(std::min(last_candidate + leeway, rows_.size() - 1));
    size_t top = header.value_or(0);
    while (!header && top < last_candidate && is_title(rows_[top])) ++top;

    for (size_t i = 0; i < top; ++i) {
      if (!rows_[i].cells[0].raw.starts_with('#')) dialect.titles.push_back(rows_[i].line);
    }
    dialect.first_line = rows_[top].line + header.has_value();
    dialect.names = header ? names_in(rows_[top]) : names_in_comment_above(rows_[top].line);
    dialect.doubtful_first_row = dialect.names.empty() && could_be_header(top);
    if (header && !fits(rows_[top])) {
      dialect.width = dialect.padded_width = dialect.names.size();
      return dialect;
    }
    dialect.width = std::max<size_t>(dialect.names.size(), 1);
    for (size_t i = top; i < rows_.size(); ++i) {
      if (fits(rows_[i])) dialect.width = std::max(dialect.width, rows_[i].extent());
    }
    if (!dialect.names.empty()) dialect.names.resize(dialect.width);
    return dialect;
  }

  std::optional<FannSizes> fann_sizes(bool whole_file) const {
    const auto is_size = [](const Cell& cell) {
      return cell.kind == Cell::Whole && cell.value >= 1 && cell.value < 1e15;
    };
    if (rows_.size() < 3 || rows_[0].cells.size() != 3 || !std::ranges::all_of(rows_[0].cells, is_size)) return {};
    const auto size = [&](size_t i) { return static_cast<int64_t>(rows_[0].cells[i].value); };
    const FannSizes sizes{size(0), size(1), size(2)};
    if (rows_[1].cells.size() != sizes.inputs || rows_[2].cells.size() != sizes.outputs) return {};
    if (sizes.inputs != 3 || sizes.outputs != 3) return sizes;
    // Only the count of lines tells this from a table of three columns.
    const size_t promised = 2 * sizes.patterns + 1;
    const bool all_seen = whole_file && rows_.size() < sample_rows;
    return rows_.size() == promised || (!all_seen && rows_.size() < promised) ? std::optional(sizes) : std::nullopt;
  }

  int64_t first_line() const { return rows_.front().line; }

 private:
  // Finds the usual count of cells, and the columns that hold numbers. Rows of numbers outvote lines of prose.
  void measure() {
    std::map<size_t, double> votes;
    double most = 0;
    for (const Record& row : rows_) {
      const double total = votes[row.cells.size()] += 0.1 + 1.0 * count_of(row, Content::Number) / row.cells.size();
      if (total < most) continue;
      most = total;
      padded_width_ = row.cells.size();
    }
    // The later half of the rows has no title or header in it.
    std::vector<int> balance(padded_width_);
    std::vector<const Record*> even;
    for (const Record& row : rows_) {
      if (row.cells.size() == padded_width_) even.push_back(&row);
    }
    for (const Record* row : std::span(even).subspan(even.size() / 2)) {
      width_ = std::max(width_, row->extent());
      for (size_t i = 0; i < padded_width_; ++i) {
        const Content content = content_of(row->cells[i]);
        balance[i] += content == Content::Number ? 2 : content == Content::Text ? -1 : 0;
      }
    }
    for (size_t i = 0; i < padded_width_; ++i) {
      if (balance[i] > 0) numeric_columns_.push_back(i);
    }
  }

  // Whether the row has the table's cells, give or take a trailing separator.
  bool fits(const Record& row) const { return row.cells.size() >= width_ && row.extent() <= padded_width_; }

  size_t in_numeric_columns(const Record& row, Content content) const {
    return std::ranges::count(numeric_columns_, content, [&](size_t i) { return content_of(row.cells[i]); });
  }

  bool is_sparse(const Record& row) const { return 2 * (row.cells.size() - count_of(row, Content::Empty)) <= width_; }

  bool is_surely_data(const Record& row) const {
    if (!fits(row)) return false;
    if (numeric_columns_.empty()) return !is_sparse(row);
    return 2 * in_numeric_columns(row, Content::Number) > numeric_columns_.size();
  }

  // Of a line above a table without a header. A faulty first row must not pass for one.
  bool is_title(const Record& row) const {
    if (count_of(row, Content::Text) == 0) return false;
    if (!fits(row)) return 2 * count_of(row, Content::Number) <= row.cells.size() || separator_ == ' ';
    return is_sparse(row) && content_of(row.cells[0]) == Content::Text &&
           in_numeric_columns(row, Content::Missing) == 0;
  }

  std::string name_in(const Cell& cell) const {
    const std::string text = cell.text();
    const std::string_view name = trim(text);
    const bool commented = name.starts_with('#') && !(*is_wanted_)(name) && (*is_wanted_)(name.substr(1));
    return std::string(name.substr(commented));
  }

  std::vector<std::string> names_in(const Record& row) const {
    std::vector<std::string> names;
    for (const Cell& cell : std::span(row.cells).first(row.extent())) names.push_back(name_in(cell));
    return names;
  }

  bool is_wanted(const Cell& cell) const { return (*is_wanted_)(name_in(cell)); }

  size_t wanted_names(const Record& row) const {
    return std::ranges::count_if(row.cells, [&](const Cell& cell) { return is_wanted(cell); });
  }

  bool recurs(size_t index, size_t column) const {
    return std::any_of(rows_.begin() + index + 1, rows_.end(), [&](const Record& later) {
      return column < later.cells.size() && later.cells[column].raw == rows_[index].cells[column].raw;
    });
  }

  // Words that never recur in a table of words, or the 0, 1, 2 … that pandas writes when columns have no names.
  bool could_be_header(size_t index) const {
    const std::vector<Cell>& cells = rows_[index].cells;
    bool unique = numeric_columns_.empty() && rows_.size() > index + 1, counting = cells.size() >= 3;
    for (size_t i = 0; i < cells.size(); ++i) {
      unique = unique && !recurs(index, i);
      counting = counting && cells[i].raw == std::to_string(i);
    }
    return unique || counting;
  }

  // The wanted names in a row that cannot be labels or numbers, such as the y in a column of y and n.
  size_t sure_names(size_t index) const {
    const Record& row = rows_[index];
    size_t over_numbers = 0, others = 0;
    for (size_t i = 0; i < std::min(row.cells.size(), padded_width_); ++i) {
      if (!is_wanted(row.cells[i])) continue;

      if (!row.cells[i].number() && std::ranges::binary_search(numeric_columns_, i)) {
        ++over_numbers;
      } else {
        others += !recurs(index, i);
      }
    }
    const bool convincing = over_numbers > 0 || others > 1 || count_of(row, Content::Number) == 0;
    return convincing ? over_numbers + others : 0;
  }

  // The row with the most wanted names, or else the last with only words above the numbers.
  std::optional<size_t> find_header(size_t last_candidate) const {
    std::optional<size_t> header;
    std::pair<bool, size_t> best;
    for (size_t i = 0; i <= last_candidate; ++i) {
      const Record& row = rows_[i];
      const size_t names = sure_names(i);
      const bool words = fits(row) && !is_sparse(row) && in_numeric_columns(row, Content::Text) > 0 &&
                         in_numeric_columns(row, Content::Number) == 0;
      const bool named = fits(row) ? names > 0 : names > 1 && 2 * names > row.cells.size();
      if (const std::pair rank(fits(row), names); (words || named) && rank >= best) {
        best = rank;
        header = i;
      }
    }
    return header;
  }

  // NumPy writes the header as a comment, and with spaces unless it is told otherwise.
  std::vector<std::string> names_in_comment_above(int64_t line) const {
    for (const Record& comment : comments_) {
      if (comment.line > line) break;
      const std::string text = std::string(*comment.comment) + '\n';
      for (const char separator : {separator_, ' ', ','}) {
        Record row;
        if (Scanner(text, separator).next(row) && fits(row) && wanted_names(row) > 0) return names_in(row);
      }
    }
    return {};
  }

  char separator_;
  const NameTest* is_wanted_;
  std::vector<Record> rows_, comments_;
  size_t width_ = 0, padded_width_ = 0;
  std::vector<size_t> numeric_columns_;
};

}  // namespace

Dialect detect_dialect(std::string_view lines, bool all, const NameTest& is_wanted) {
  const Sample spaced(lines, ' ', is_wanted);
  if (const std::optional<FannSizes> sizes = spaced.fann_sizes(all)) {
    const size_t width = sizes->inputs + sizes->outputs;
    return {
        .separator = ' ', .width = width, .padded_width = width, .first_line = spaced.first_line() + 1, .fann = sizes};
  }
  Dialect best;
  double best_score = -1;
  // A tie goes to the separator that is less likely to be part of a cell.
  for (const char separator : {'\t', ';', ',', ' '}) {
    const Sample sample(lines, separator, is_wanted);
    if (const double score = sample.score(); score > best_score) {
      best_score = score;
      best = sample.dialect();
    }
  }
  return best;
}

}  // namespace netc::reading
