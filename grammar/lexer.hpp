// Text to tokens. The lexer also decides which line ends end a statement.
#pragma once

#include <array>
#include <optional>

#include "grammar/diagnostic.hpp"

namespace netc {

inline constexpr std::array<std::string_view, 12> statement_keywords = {
    "const", "input", "weight", "output", "settle", "error", "node", "layer", "shared", "return", "import", "train"};

struct Token {
  enum class Kind : uint8_t {
    Name,  // with its dots, if it is a weight's: y.2.w
    Keyword,
    Symbol,
    Number,
    String,
    LineEnd,
    End,
    Invalid,  // see explain_invalid
  };
  Kind kind = Kind::End;
  Span span;
  std::string_view text;

  bool is(Kind other) const { return kind == other; }
  bool is(std::string_view spelling) const { return text == spelling; }
};

class Lexer {
 public:
  explicit Lexer(const SourceFile& file) : file_(&file), position_(text_start(file)) {}

  // Never throws: a fault in the text is an Invalid token.
  Token next();

 private:
  bool skip_blanks();
  bool line_end_counts(const Token& following);
  Token scan();
  Token::Kind scan_word();
  Token::Kind scan_number();
  Token::Kind scan_string();
  Token::Kind scan_symbol();
  char peek(size_t ahead = 0) const;
  void skip_while(bool (*wanted)(char));

  const SourceFile* file_;
  uint32_t position_;
  size_t open_brackets_ = 0;
  Token previous_;
  std::optional<Token> after_line_end_;
};

// What is wrong with an Invalid token.
Diagnostic explain_invalid(const Token& token);

// The fault of a file that is not UTF-8.
std::optional<Diagnostic> check_encoding(const SourceFile& file);

// The contents of a string literal, without its quotes and escapes.
std::string string_value(std::string_view literal);

}  // namespace netc
