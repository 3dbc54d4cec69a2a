#include "grammar/diagnostic.hpp"

#include <algorithm>

#include "grammar/limits.hpp"

namespace netc {
namespace {

size_t count_characters(std::string_view text) {
  return text.size() - std::ranges::count_if(text, continues_character);
}

std::string on_one_line(std::string_view text) {
  std::string line(text);
  std::ranges::replace_if(line, [](char c) { return c == '\t' || c == '\r' || c == '\n'; }, ' ');
  return printable(line);
}

// The part of a line that is shown: all of a short one, and of a long one the surroundings of a place.
class Excerpt {
 public:
  explicit Excerpt(Span place) : line_(line_of(place)), shown_(line_) {
    constexpr size_t longest = 120;
    const std::string_view text = line_.text();
    if (text.size() <= longest) return;
    const size_t first = std::max<size_t>(place.begin - line_.begin, longest / 2) - longest / 2;
    shown_.begin = line_.begin + character_start(text, first);
    shown_.end = line_.begin + character_start(text, first + longest);
  }

  bool holds(Span span) const {
    return span.file == shown_.file && span.begin >= shown_.begin && span.begin <= shown_.end;
  }
  std::string text() const { return up_to(shown_.end) + (shown_.end < line_.end ? "…" : ""); }
  size_t column(uint32_t offset) const { return count_characters(up_to(std::min(offset, shown_.end))); }

 private:
  std::string up_to(uint32_t end) const {
    return (shown_.begin > line_.begin ? "…" : "") + on_one_line(Span{shown_.file, shown_.begin, end}.text());
  }

  Span line_;
  Span shown_;
};

}  // namespace

Diagnostic&& Diagnostic::label(Span span, std::string text) {
  (Excerpt(fault_.span).holds(span) ? labels_ : notes_).push_back({span, std::move(text)});
  return std::move(*this);
}

Diagnostic&& Diagnostic::note(Span span, std::string text) {
  notes_.push_back({span, std::move(text)});
  return std::move(*this);
}

Diagnostic&& Diagnostic::hint(std::string text) {
  hint_ = std::move(text);
  return std::move(*this);
}

std::string Diagnostic::show(std::string_view severity, const Remark& main, std::vector<Remark> labels) {
  const Excerpt excerpt(main.span);
  std::string marks;
  const auto underline = [&](Span span, char mark) {
    const size_t first = excerpt.column(span.begin);
    const size_t end = std::max(excerpt.column(span.end), first + 1);
    marks.resize(std::max(marks.size(), end), ' ');
    std::fill(marks.begin() + first, marks.begin() + end, mark);
  };
  for (const Remark& label : labels) underline(label.span, '-');
  underline(main.span, '^');

  const std::string number = std::to_string(line_number(main.span));
  const std::string margin = fmt::format("\n  {:{}} | ", "", number.size());
  // The rightmost label follows its marks, if they end the line. The others hang below.
  std::ranges::sort(labels, std::greater(), [](const Remark& label) { return label.span.begin; });
  for (const Remark& label : labels) {
    const bool beside = &label == labels.data() && label.span.end >= main.span.end;
    marks += (beside ? " " : margin + std::string(excerpt.column(label.span.begin), ' ')) + label.text;
  }
  const Span before = {main.span.file, line_of(main.span).begin, main.span.begin};
  return fmt::format("{}:{}:{}: {}: {}\n  {} | {}{}{}", printable(main.span.file->name), number,
                     count_characters(before.text()) + 1, severity, main.text, number, excerpt.text(), margin, marks);
}

std::string Diagnostic::render(std::string_view severity) const {
  std::string text = show(severity, fault_, labels_);
  if (!hint_.empty()) text += "\n  hint: " + hint_;
  for (const Remark& note : notes_) text += "\n" + show("note", note, {});
  return text;
}

void Faults::add(Diagnostic fault) {
  const auto same = [&](const Diagnostic& known) {
    return known.span() == fault.span() && known.message() == fault.message();
  };
  if (std::ranges::any_of(faults_, same)) return;
  if (faults_.size() == limits::reported_faults) fail("{}\nstopping after {} errors", render(), faults_.size());
  faults_.push_back(std::move(fault));
}

void Faults::raise() const {
  if (!empty()) throw Error(render());
}

std::string Faults::render() const {
  std::vector<std::string> texts(faults_.size());
  std::ranges::transform(faults_, texts.begin(), [](const Diagnostic& fault) { return fault.render(); });
  return fmt::format("{}", fmt::join(texts, "\n"));
}

std::string code(std::string_view text) {
  constexpr size_t longest = 60;
  const size_t length = character_start(text, longest);
  return fmt::format("`{}{}`", on_one_line(text.substr(0, length)), length < text.size() ? "…" : "");
}

std::string did_you_mean(std::string_view name, std::span<const std::string> candidates) {
  const auto nearest = nearest_name(name, candidates);
  return nearest ? fmt::format("did you mean {}?", code(*nearest)) : "";
}

}  // namespace netc
