// Turns the labels of a class into its indices.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "compiler/signature.hpp"
#include "runtime/data/coding.hpp"

namespace netc {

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
  void use(uint32_t serial) { spellings_[serial].used = true; }

  // Fixes the labels, and returns the index for each serial number.
  std::vector<double> resolve();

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
  [[noreturn]] void fail_on(const Spelling& spelling, std::string_view problem) const;

  const Field& field_;
  Locator locate_;
  bool numbered_;
  std::vector<std::string> labels_;
  std::vector<Spelling> spellings_;
  std::deque<std::string> texts_;  // what the keys below point into
  std::unordered_map<std::string_view, uint32_t> by_text_;
  std::unordered_map<double, uint32_t> by_number_;
};

}  // namespace netc
