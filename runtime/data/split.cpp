#include "runtime/data/split.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <random>
#include <unordered_set>

#include "runtime/data/matrix.hpp"
#include "runtime/data/spelling.hpp"

namespace netc::reading {
namespace {

// Not std::shuffle, whose result differs between standard libraries.
void shuffle(std::vector<uint32_t>& items, uint64_t seed) {
  std::mt19937_64 random(seed);
  for (size_t count = items.size(); count > 1; --count) std::swap(items[count - 1], items[random() % count]);
}

// Watches the labels of one field go by.
struct LabelWatch {
  int64_t offset, cells;
  bool is_target;
  std::unordered_set<double> seen;

  bool finds_new(int64_t first_row, int64_t end_row, const CellReader& cell_at) {
    const size_t before = seen.size();
    for (int64_t row = first_row; row < end_row; ++row) {
      for (int64_t slot = offset; slot < offset + cells; ++slot) {
        if (const double label = cell_at(row, slot); !std::isnan(label)) seen.insert(label);
      }
    }
    return seen.size() > before;
  }
};

std::vector<LabelWatch> label_watches(std::span<const Field> fields, const RowLayout& layout) {
  std::vector<LabelWatch> watches;
  for (size_t f = 0; f < fields.size(); ++f) {
    if (layout.offsets[f] && fields[f].classes > 0) {
      watches.push_back({*layout.offsets[f], size_of(fields[f].shape), fields[f].is_target});
    }
  }
  return watches;
}

class Splitter {
 public:
  Splitter(const DataRequest& request, const std::string& file, Dataset& data, const CellReader& cell_at)
      : request_(request),
        file_(file),
        data_(data),
        cell_at_(cell_at),
        watches_(label_watches(request.fields, data.layout)) {}

  void hold_out_items() {
    std::vector<uint32_t> candidates = data_.training;
    shuffle(candidates, request_.seed);
    for (LabelWatch& watch : watches_) {
      std::vector<uint32_t> spare;
      for (const uint32_t item : candidates) {
        const auto [first, end] = rows_of(data_, item);
        if (!watch.finds_new(first, end, cell_at_)) spare.push_back(item);
      }
      candidates = std::move(spare);
    }
    if (const auto stratum = std::ranges::find(watches_, true, &LabelWatch::is_target); stratum != watches_.end()) {
      std::map<double, std::vector<uint32_t>> by_label;
      for (const uint32_t item : candidates) {
        by_label[std::fmax(cell_at_(rows_of(data_, item).second - 1, stratum->offset), -1)].push_back(item);
      }
      for (auto next = candidates.begin(); const auto& [label, items] : by_label)
        next = std::ranges::copy(items, next).out;
    }
    const int64_t count = share_of(data_.training.size(), candidates.size(), request_.recurrent ? "sequence" : "row");
    // Even steps through items that are sorted by label take the same share of each.
    for (uint64_t i = 0; i < count; ++i) {
      data_.validation.push_back(candidates[(i * candidates.size() + candidates.size() / 2) / count]);
    }
    std::ranges::sort(data_.validation);
    std::erase_if(data_.training, [&](uint32_t item) { return std::ranges::binary_search(data_.validation, item); });
  }

  void hold_out_end() {
    int64_t spare = data_.rows;
    for (int64_t row = 0; row < data_.rows; ++row) {
      for (LabelWatch& watch : watches_) {
        if (watch.finds_new(row, row + 1, cell_at_)) spare = data_.rows - row - 1;
      }
    }
    const uint32_t steps = data_.rows, trained = steps - share_of(steps, spare, "step");
    data_.sequences = {{.steps = trained}, {.steps = steps, .warm_up = trained}};
    data_.validation = {1};
  }

 private:
  // How many of `total` go to validation, when only `spare` of them bring no new label.
  int64_t share_of(int64_t total, int64_t spare, std::string_view noun) {
    const int64_t wanted = std::max<int64_t>(std::llround(request_.validation * total), 1);
    const int64_t count = std::min({wanted, spare, total - 1});
    const std::string_view reason = spare < total - 1 ? "every label must stay in training" : "training needs the rest";
    if (count < 1) fail("{}: no {} of {} can be spared for validation, since {}", file_, noun, total, reason);
    if (count < wanted) {
      data_.report.warnings.push_back(
          fmt::format("{}: validation gets {} and not {}, since {}", file_, counted(count, noun), wanted, reason));
    }
    return count;
  }

  const DataRequest& request_;
  const std::string& file_;
  Dataset& data_;
  const CellReader& cell_at_;
  std::vector<LabelWatch> watches_;
};

}  // namespace

void split_rows(const DataRequest& request, const std::string& file, Dataset& data, const CellReader& cell_at) {
  const int64_t items = request.recurrent ? std::ssize(data.sequences) : data.rows;
  require_memory(4.0 * items, file);
  data.training.resize(items);
  std::iota(data.training.begin(), data.training.end(), 0);
  if (request.validation <= 0) return;

  Splitter splitter(request, file, data, cell_at);
  data.sequences.size() == 1 ? splitter.hold_out_end() : splitter.hold_out_items();
}

}  // namespace netc::reading
