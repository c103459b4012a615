/// @file
/// Cuts PTX text into tokens.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace kata::sim::ptx {

struct SyntaxError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Token {
  enum class Kind : std::uint8_t { end, word, directive, number, string, punctuation };
  Kind kind = Kind::end;
  std::string_view text;
};

class Lexer {
 public:
  explicit Lexer(std::string_view text) : text_(text) { advance(); }

  [[nodiscard]] const Token& peek() const { return next_; }
  [[nodiscard]] bool at(Token::Kind kind) const { return next_.kind == kind; }
  [[nodiscard]] bool at(std::string_view text) const { return next_.text == text; }

  /// Throws at the end of the text.
  std::string_view take();
  std::string_view take(Token::Kind kind);
  std::uint64_t take_integer();
  /// Without its quotes and escapes.
  std::string take_string();
  /// Takes the next token if it is `text`.
  bool accept(std::string_view text);
  void expect(std::string_view text);
  /// Takes tokens up to and including `text`.
  void skip_past(std::string_view text);
  /// The raw text from the next token up to the next `}`, which is taken too.
  std::string_view take_until_brace();

  [[noreturn]] void fail(const std::string& expected) const;

 private:
  void advance();
  void skip_blanks();

  std::string_view text_;
  std::size_t position_ = 0;
  Token next_;
};

}  // namespace kata::sim::ptx
