// A temporary folder for a test's files, and a check of an error's words.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <initializer_list>
#include <string>
#include <string_view>

#include <doctest/doctest.h>

#include "grammar/error.hpp"

namespace netc {

class Scratch {
 public:
  Scratch() : folder_(std::filesystem::temp_directory_path() / "netc-test-XXXXXX") { REQUIRE(mkdtemp(folder_.data())); }
  Scratch(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  std::string path(std::string_view name) const { return fmt::format("{}/{}", folder_, name); }

  std::string write(std::string_view name, std::string_view contents) const {
    std::ofstream(path(name), std::ios::binary) << contents;
    return path(name);
  }

  int file_count() const { return std::distance(std::filesystem::directory_iterator(folder_), {}); }

 private:
  std::string folder_;
};

using Words = std::initializer_list<std::string_view>;

inline void check_words(const std::string& message, Words words) {
  for (const std::string_view word : words) {
    CHECK_MESSAGE(message.find(word) != message.npos, fmt::format("expected `{}` in: {}", word, message));
  }
}

template <class Action>
void check_fails(Action action, Words words) {
  std::string message = "no error";
  try {
    action();
  } catch (const Error& error) {
    message = error.what();
  }
  check_words(message, words);
}

}  // namespace netc
