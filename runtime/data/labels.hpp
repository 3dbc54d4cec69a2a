// Turns the labels of a class into its indices.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "compiler/signature.hpp"
#include "runtime/data/coding.hpp"
#include "runtime/data/text_pool.hpp"

namespace netc::reading {

// A cell of a file. `row` is a line of text, or a pattern of an array.
struct Place {
  int64_t row, column;
};

// The start of a message about a cell.
using Locator = std::function<std::string(Place)>;

// The labels of one class, which several fields may share. Their order is known only after the last row, so each
// spelling first gets a serial number.
class LabelSet {
 public:
  // The labels are those of `known`, or else are learnt.
  LabelSet(const Field& field, const Coding& known, Locator locate);
  LabelSet(const LabelSet&) = delete;

  bool declares(std::string_view label) const;

  uint32_t serial_of(std::string_view text, Place place);
  uint32_t serial_of(double number, Place place);  // from an array, where it may also be an index

  // Notes that a row which is kept has this label.
  void use(uint32_t serial) {
    if (!std::exchange(spellings_[serial].used, true)) newly_used_.push_back(serial);
  }

  bool is_fixed() const { return numbered_ || !labels_.empty(); }

  // Fixes the labels, and returns the index for each serial number in use.
  const std::vector<double>& resolve();

  // After that, the index for each number in use.
  std::unordered_map<double, double> indices_of_numbers() const;

  void copy_labels_to(Coding& coding) const;

 private:
  struct Spelling {
    std::string text;
    std::optional<double> number;
    Place first_seen;
    bool from_array = false, used = false;
  };

  uint32_t add(Spelling spelling);
  bool is_index(const Spelling& spelling) const;
  void learn();
  double index_of(const Spelling& spelling) const;
  [[noreturn]] void fail_on(const Spelling& spelling, std::string_view problem) const;

  const Field& field_;
  Locator locate_;
  bool numbered_;
  std::vector<std::string> labels_;
  std::vector<Spelling> spellings_;
  TextPool texts_;
  std::vector<uint32_t> serial_by_text_;
  std::unordered_map<double, uint32_t> serial_by_number_;

  std::vector<uint32_t> newly_used_;  // since the last resolve()
  std::vector<double> indices_;       // by serial number
  std::unordered_map<std::string, size_t> index_by_text_;
  std::unordered_map<double, size_t> index_by_number_;
};

}  // namespace netc::reading
