// The two output streams: results go to standard output, and all else to standard error.
#pragma once

#include <string>
#include <string_view>

namespace netc::cli {

// Thrown when the reader of the results has gone, as `head` does. That is no fault.
struct ClosedPipe {};

void print(std::string_view results);
void flush_results();

// It never fails: a run must not be lost because nobody is watching.
void note(std::string_view text);

// An argument without the bytes that could drive a terminal.
std::string harmless(std::string_view argument);

// Of standard error.
struct Terminal {
  Terminal();
  static int width();

  enum class Ink { Training = 36, Faint = 2 };
  std::string paint(Ink ink, std::string_view text) const;

  bool interactive, coloured;
};

}  // namespace netc::cli
