#include "grammar/error.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <vector>

#include <utf8proc.h>

namespace netc {
namespace {

bool needs_escape(utf8proc_int32_t code) {
  const bool barred_from_xml = code == 0xfffe || code == 0xffff;
  return barred_from_xml || utf8proc_category(code) == UTF8PROC_CATEGORY_CC ||
         utf8proc_category(code) == UTF8PROC_CATEGORY_CF;
}

// Appends at most `limit` characters, and says whether that was all of them.
bool append_printable(std::string& out, std::string_view text, size_t limit) {
  for (; !text.empty() && limit > 0; --limit) {
    utf8proc_int32_t code = 0;
    const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), text.size(), &code);
    if (length < 0) {
      out += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    } else if (needs_escape(code)) {
      out += code == '\n' ? "\\n" : code == '\t' ? "\\t" : fmt::format("\\u{{{:x}}}", code);
    } else {
      out += text.substr(0, length);
    }
    text.remove_prefix(std::max<utf8proc_ssize_t>(length, 1));
  }
  return text.empty();
}

// Edits that turn one name into the other. A swap of neighbours is one edit, and letter case is free.
size_t edit_distance(std::string_view a, std::string_view b) {
  const auto same = [&](size_t i, size_t j) {
    return std::tolower(static_cast<unsigned char>(a[i - 1])) == std::tolower(static_cast<unsigned char>(b[j - 1]));
  };
  std::vector<size_t> older(b.size() + 1), old(b.size() + 1), row(b.size() + 1);
  std::iota(old.begin(), old.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) row[j] = std::min(row[j], older[j - 2] + 1);
    }
    older.swap(old);
    old.swap(row);
  }
  return old.back();
}

}  // namespace

size_t character_start(std::string_view text, size_t offset) {
  for (int steps = 0; steps < 3 && offset > 0 && offset < text.size() && continues_character(text[offset]); ++steps) {
    --offset;
  }
  return std::min(offset, text.size());
}

std::string abridged(std::string_view message) {
  constexpr size_t longest = 1000, kept = 200;
  std::string out;
  while (!message.empty()) {
    const std::string_view line = message.substr(0, std::min(message.find('\n'), message.size() - 1) + 1);
    message.remove_prefix(line.size());
    if (line.size() <= longest) {
      out += line;
    } else {
      out += fmt::format("{}…{}", line.substr(0, character_start(line, kept)),
                         line.substr(character_start(line, line.size() - kept)));
    }
  }
  return out;
}

std::string printable(std::string_view text) {
  std::string out;
  append_printable(out, text, text.size());
  return out;
}

std::string quote(std::string_view text) {
  constexpr size_t longest = 60;
  std::string out = "\"";
  const bool whole = append_printable(out, text, longest);
  return out + (whole ? "\"" : "…\"");
}

std::optional<std::string> nearest_name(std::string_view name, std::span<const std::string> candidates) {
  constexpr size_t longest = 100;  // the search is quadratic in the length
  if (name.size() > longest) return std::nullopt;
  std::optional<std::string> nearest;
  size_t to_beat = (name.size() + 1) / 3 + 1;
  for (const std::string& candidate : candidates) {
    if (candidate.size() >= name.size() + to_beat || name.size() >= candidate.size() + to_beat) continue;
    if (const size_t distance = edit_distance(name, candidate); distance < to_beat) {
      nearest = candidate;
      to_beat = distance;
    }
  }
  return nearest;
}

}  // namespace netc
