// The state of training as bytes, for a checkpoint or for another process.
// One function both writes and reads an object, so the two cannot disagree.
#pragma once

#include <cstring>
#include <span>
#include <string>
#include <vector>

#include "grammar/error.hpp"

namespace netc {

class Archive {
 public:
  Archive() = default;
  explicit Archive(std::string_view bytes) : reading_(true), unread_(bytes) {}

  bool reading() const { return reading_; }
  std::string take() { return std::move(written_); }

  template <class... Items>
  void operator()(Items&... items) {
    (transfer(items), ...);
  }

  // For elements whose number both sides know.
  template <class Elements>
  void fixed(Elements& elements) {
    transfer_bytes(std::as_writable_bytes(std::span(elements)));
  }

  static void require(bool sound) {
    if (!sound) fail("error: the checkpoint's state is damaged, or is of another version of netc");
  }

 private:
  template <class T>
  void transfer(T& item) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      transfer_bytes(std::as_writable_bytes(std::span(&item, 1)));
    } else {
      uint64_t size = item.size();
      transfer(size);
      require(!reading_ || size <= unread_.size());
      item.resize(size);
      if constexpr (std::is_trivially_copyable_v<typename T::value_type>) {
        fixed(item);
      } else {
        for (auto& element : item) transfer(element);
      }
    }
  }

  void transfer_bytes(std::span<std::byte> bytes) {
    if (bytes.empty()) return;
    if (!reading_) return void(written_.append(reinterpret_cast<const char*>(bytes.data()), bytes.size()));
    require(bytes.size() <= unread_.size());
    std::memcpy(bytes.data(), unread_.data(), bytes.size());
    unread_.remove_prefix(bytes.size());
  }

  bool reading_ = false;
  std::string written_;
  std::string_view unread_;
};

}  // namespace netc
