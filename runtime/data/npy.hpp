// NumPy's format for one array: its header, and its elements as doubles.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "runtime/data/array_source.hpp"
#include "runtime/data/memory.hpp"

namespace netc::reading {

constexpr std::string_view npy_magic = "\x93NUMPY";

// Fills the buffer, unless the stream ends first, and returns the count.
using ByteSource = std::function<size_t(std::span<char>)>;

class NpyArray : public ArraySource {
 public:
  // Reads the header. `name` starts every message.
  NpyArray(ByteSource source, std::string name, size_t leading = 1);
  NpyArray(const NpyArray&) = delete;

  const Shape& shape() const { return view_.shape; }

  // Says that the source's bytes also lie in this part of a file.
  void place(std::shared_ptr<const MappedFile> file, std::string_view bytes);

  void read(std::span<double> elements) override;
  std::shared_ptr<const Resident> resident() override;

  // Reading to the end also makes the source verify its checksum.
  void expect_end() override;

 private:
  void find_type();
  bool is_swapped() const;
  void read_whole();
  std::string_view read_bytes(size_t count);
  const char* read_elements(size_t count);

  ByteSource source_;
  std::string name_, type_;
  size_t leading_;
  ArrayView view_;
  bool column_major_ = false;
  Decoder decoder_ = nullptr;
  Pages bytes_;
  size_t header_bytes_ = 0;
  std::shared_ptr<const MappedFile> file_;
  std::string_view placed_;          // the elements, in that file
  std::optional<ViewSource> whole_;  // of a column-major array, whose first pattern ends near the end of the file
};

}  // namespace netc::reading
