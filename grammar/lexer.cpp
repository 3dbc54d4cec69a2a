#include "grammar/lexer.hpp"

#include <algorithm>
#include <utility>

#include <utf8proc.h>

namespace netc {
namespace {

using Words = std::initializer_list<std::string_view>;
using enum Token::Kind;

bool is_among(std::string_view word, Words words) { return std::ranges::find(words, word) != words.end(); }

bool starts_statement(std::string_view word) {
  return std::ranges::find(statement_keywords, word) != statement_keywords.end();
}

bool is_reserved(std::string_view word) {
  return starts_statement(word) || is_among(word, {"if", "then", "else", "for", "and", "or", "not", "from"});
}

bool wants_more(const Token& token) {
  if (token.is(Symbol)) return !is_among(token.text, {")", "]", "{", "}", ";", ":"});
  return is_among(token.text, {"and", "or", "not", "then", "else"});
}

// These ignore the locale, which <cctype> does not.
bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool is_word_part(char c) { return is_letter(c) || is_digit(c); }
bool is_line_end(char c) { return c == '\n' || c == '\r'; }
bool is_beyond_ascii(char c) { return (c & 0x80) != 0; }

// The first character, and its length in bytes: negative if it is not UTF-8.
std::pair<utf8proc_int32_t, utf8proc_ssize_t> decode(std::string_view text) {
  utf8proc_int32_t character = 0;
  const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), text.size(), &character);
  return {character, length};
}

// What people write out of habit, or a word processor writes for them.
std::string hint_for_stray(std::string_view text) {
  const auto starts = [&](Words starts) {
    return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
  };
  if (starts({"**"})) return "a power is written `x^2`";
  if (starts({"&", "|", "!"})) return "the logical operators are `and`, `or` and `not`";
  if (starts({"'", "“", "”", "„", "‘", "’"})) return "strings are written in straight double quotes";
  if (starts({"−", "–", "—"})) return "the minus sign is `-`";
  if (starts({"×", "·"})) return "multiplication is written `*`";
  if (starts({"\\"})) return "a statement goes on to the next line after an operator, or inside brackets";
  if (utf8proc_category(decode(text).first) == UTF8PROC_CATEGORY_ZS) return "replace it with an ordinary space";
  return is_beyond_ascii(text[0]) ? "outside strings and comments, a model is written in ASCII" : "";
}

}  // namespace

Token Lexer::next() {
  Token token;
  if (after_line_end_) {
    token = *std::exchange(after_line_end_, std::nullopt);
  } else {
    const bool new_line = skip_blanks();
    token = scan();
    if (new_line && line_end_counts(token)) {
      after_line_end_ = token;
      return {LineEnd, {file_, previous_.span.end, previous_.span.end}};
    }
  }
  if (token.is("(") || token.is("[")) ++open_brackets_;
  if ((token.is(")") || token.is("]")) && open_brackets_ > 0) --open_brackets_;
  return previous_ = token;
}

// Skips spaces and comments, and says whether a line ended among them.
bool Lexer::skip_blanks() {
  bool new_line = false;
  while (true) {
    if (peek() == '#') skip_while([](char c) { return !is_line_end(c); });
    if (peek() != ' ' && peek() != '\t' && !is_line_end(peek())) return new_line;
    new_line |= is_line_end(peek());
    ++position_;
  }
}

bool Lexer::line_end_counts(const Token& following) {
  // No expression can go on here, so a bracket left open spoils only its own statement.
  if (following.is(End) || starts_statement(following.text)) {
    open_brackets_ = 0;
    return true;
  }
  return open_brackets_ == 0 && !wants_more(previous_) && !following.is("then") && !following.is("else");
}

Token Lexer::scan() {
  const uint32_t begin = position_;
  const Token::Kind kind = position_ == file_->text.size()                            ? End
                           : is_letter(peek())                                        ? scan_word()
                           : is_digit(peek()) || (peek() == '.' && is_digit(peek(1))) ? scan_number()
                           : peek() == '"'                                            ? scan_string()
                                                                                      : scan_symbol();
  const Span span = {file_, begin, position_};
  return {kind == Name && is_reserved(span.text()) ? Keyword : kind, span, span.text()};
}

Token::Kind Lexer::scan_word() {
  skip_while(is_word_part);
  while (peek() == '.' && is_word_part(peek(1))) {
    ++position_;
    skip_while(is_word_part);
  }
  return Name;
}

Token::Kind Lexer::scan_number() {
  const auto at_point = [&] { return peek() == '.' && peek(1) != '.'; };  // 2..4 is a run
  skip_while(is_digit);
  if (at_point()) ++position_;
  skip_while(is_digit);
  if (peek() == 'e' || peek() == 'E') {
    const size_t digits = peek(1) == '+' || peek(1) == '-' ? 2 : 1;
    if (is_digit(peek(digits))) position_ += digits;
    skip_while(is_digit);
  }
  if (!is_word_part(peek()) && !at_point()) return Number;
  skip_while([](char c) { return is_word_part(c) || c == '.'; });
  return Invalid;
}

Token::Kind Lexer::scan_string() {
  bool valid = true;
  for (++position_; peek() != '"'; ++position_) {
    if (position_ == file_->text.size() || is_line_end(peek())) return Invalid;
    if (peek() != '\\') continue;
    const bool escape = peek(1) == '"' || peek(1) == '\\';
    position_ += escape;
    valid &= escape;
  }
  ++position_;
  return valid ? String : Invalid;
}

Token::Kind Lexer::scan_symbol() {
  const std::string_view rest = std::string_view(file_->text).substr(position_);
  if (is_among(rest.substr(0, 2), {"<=", ">=", "==", "!=", "//", "..", "**"})) {
    position_ += 2;
    return rest.starts_with("**") ? Invalid : Symbol;
  }
  position_ += std::max<utf8proc_ssize_t>(decode(rest).second, 1);
  return std::string_view("()[]{},;:=~+-*/%@^<>").find(rest[0]) == rest.npos ? Invalid : Symbol;
}

char Lexer::peek(size_t ahead) const {
  return position_ + ahead < file_->text.size() ? file_->text[position_ + ahead] : '\0';
}

void Lexer::skip_while(bool (*wanted)(char)) {
  while (position_ < file_->text.size() && wanted(peek())) ++position_;
}

Diagnostic explain_invalid(const Token& token) {
  const std::string_view text = token.text;
  if (is_digit(text[0]) || (text[0] == '.' && text.size() > 1)) {
    return Diagnostic(token.span, "{} is not a number", code(text))
        .hint("numbers look like 2, 0.5 or 1e-3; a product needs its `*`");
  }
  if (text[0] == '"') {
    const bool closed = text.size() > 1 && text.ends_with('"') && !text.ends_with("\\\"");
    if (!closed) return {token.span, "this string is never closed"};
    return Diagnostic(token.span, R"(the only escapes in a string are \" and \\)")
        .hint(R"(write a path with `/` or `\\`)");
  }
  const std::string number = is_beyond_ascii(text[0]) ? fmt::format(" (U+{:04X})", decode(text).first) : "";
  return Diagnostic(token.span, "unexpected {}{}", code(text), number).hint(hint_for_stray(text));
}

std::optional<Diagnostic> check_encoding(const SourceFile& file) {
  const std::string_view text = file.text;
  for (uint32_t i = 0; i < text.size();) {
    const auto [character, length] = decode(text.substr(i));
    if (length < 0 || character == 0) {  // UTF-16 is full of zeros
      return Diagnostic({&file, i, i + 1}, "this file is not UTF-8 text").hint("save it with the encoding UTF-8");
    }
    i += length;
  }
  return std::nullopt;
}

std::string string_value(std::string_view literal) {
  std::string value;
  for (size_t i = 1; i + 1 < literal.size(); ++i) {
    if (literal[i] == '\\') ++i;
    value += literal[i];
  }
  return value;
}

}  // namespace netc
