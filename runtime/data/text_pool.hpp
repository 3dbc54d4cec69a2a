// Numbers distinct texts in the order in which they first come.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>

namespace netc::reading {

class TextPool {
 public:
  TextPool() = default;
  TextPool(TextPool&&) noexcept(false) = default;  // as a deque's is
  TextPool& operator=(TextPool&&) noexcept = default;

  uint32_t number_of(std::string_view text) {
    if (const auto entry = numbers_.find(text); entry != numbers_.end()) return entry->second;
    const uint32_t number = texts_.size();
    return numbers_[texts_.emplace_back(text)] = number;
  }

  const std::string& operator[](size_t number) const { return texts_[number]; }

 private:
  std::deque<std::string> texts_;  // what the keys point into
  std::unordered_map<std::string_view, uint32_t> numbers_;
};

}  // namespace netc::reading
