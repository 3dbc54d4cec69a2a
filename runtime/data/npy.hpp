// NumPy's format for one array: its header, and its elements as doubles.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/shape.hpp"

namespace netc {

constexpr std::string_view npy_magic = "\x93NUMPY";

// Fills the buffer, unless the stream ends first, and returns the count.
using ByteSource = std::function<size_t(std::span<char>)>;

class NpyArray {
 public:
  // Reads the header. `name` starts every message.
  NpyArray(ByteSource source, std::string name);

  const Shape& shape() const { return shape_; }
  // The `leading` axes count the patterns.
  int64_t patterns(size_t leading) const {
    return size_of({shape_.begin(), shape_.begin() + std::min(leading, shape_.size())});
  }
  Shape pattern_shape(size_t leading) const {
    return {shape_.begin() + std::min(leading, shape_.size()), shape_.end()};
  }
  bool is_column_major() const { return column_major_; }

  // The next elements, in the order in which they are stored.
  void read(std::span<double> elements);

  // Reading to the end also makes the source verify its checksum.
  void expect_end();

 private:
  void read_bytes(size_t count);

  ByteSource source_;
  std::string name_, type_;
  Shape shape_;
  bool column_major_ = false;
  std::vector<char> bytes_;
};

}  // namespace netc
