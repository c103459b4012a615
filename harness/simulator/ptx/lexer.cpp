#include "simulator/ptx/lexer.hpp"

#include <algorithm>
#include <charconv>

namespace kata::sim::ptx {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_octal(char c) { return c >= '0' && c <= '7'; }
bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' || c == '%';
}

}  // namespace

void Lexer::skip_blanks() {
  while (position_ < text_.size()) {
    const std::string_view rest = text_.substr(position_);
    if (static_cast<unsigned char>(rest[0]) <= ' ') {
      ++position_;
    } else if (rest.starts_with("//")) {
      position_ += std::min(rest.find('\n'), rest.size());
    } else if (rest.starts_with("/*")) {
      position_ += std::min(rest.find("*/", 2), rest.size() - 2) + 2;
    } else {
      return;
    }
  }
}

void Lexer::advance() {
  using enum Token::Kind;
  skip_blanks();
  const std::string_view rest = text_.substr(position_);
  if (rest.empty()) {
    next_ = {end, rest};
    return;
  }
  const char first = rest[0];
  const Token::Kind kind = first == '"'       ? string
                           : first == '.'     ? directive
                           : is_digit(first)  ? number
                           : is_letter(first) ? word
                                              : punctuation;
  std::size_t length = 1;
  if (kind == string) {
    while (length < rest.size() && rest[length] != '"') length += rest[length] == '\\' ? 2 : 1;
    length = std::min(length + 1, rest.size());
  } else if (kind != punctuation) {
    while (length < rest.size()) {
      const char c = rest[length];
      if (is_letter(c) || is_digit(c) || (c == '.' && kind != directive))
        ++length;
      else if (c == ':' && rest.substr(length).starts_with("::"))
        length += 2;
      else
        break;
    }
  }
  next_ = {kind, rest.substr(0, length)};
  position_ += length;
}

std::string_view Lexer::take() {
  if (at(Token::Kind::end)) fail("more text");
  const std::string_view text = next_.text;
  advance();
  return text;
}

std::string_view Lexer::take(Token::Kind kind) {
  if (!at(kind)) fail("another kind of token");
  return take();
}

std::uint64_t Lexer::take_integer() {
  std::string_view digits = next_.text;
  if (!at(Token::Kind::number)) fail("an integer");
  if (digits.ends_with('U')) digits.remove_suffix(1);
  int base = digits.starts_with('0') ? 8 : 10;
  if (digits.size() > 2 && base == 8 && !is_digit(digits[1])) {
    base = (digits[1] | ' ') == 'x' ? 16 : 2;
    digits.remove_prefix(2);
  }
  std::uint64_t value = 0;
  const auto [last, error] = std::from_chars(digits.begin(), digits.end(), value, base);
  if (error != std::errc() || last != digits.end()) fail("an integer");
  advance();
  return value;
}

std::string Lexer::take_string() {
  const std::string_view quoted = take(Token::Kind::string);
  std::string text;
  for (std::size_t i = 1; i + 1 < quoted.size(); ++i) {
    if (quoted[i] != '\\') {
      text += quoted[i];
    } else if (i + 4 < quoted.size() && std::all_of(&quoted[i + 1], &quoted[i + 4], is_octal)) {
      text += static_cast<char>((quoted[i + 1] & 7) << 6 | (quoted[i + 2] & 7) << 3 |
                                (quoted[i + 3] & 7));
      i += 3;
    } else {
      text += quoted[++i];
    }
  }
  return text;
}

bool Lexer::accept(std::string_view text) {
  if (!at(text)) return false;
  advance();
  return true;
}

void Lexer::expect(std::string_view text) {
  if (!accept(text)) fail("`" + std::string(text) + "`");
}

void Lexer::skip_past(std::string_view text) {
  while (take() != text) {
  }
}

std::string_view Lexer::take_until_brace() {
  const std::size_t begin = next_.text.data() - text_.data();
  const std::size_t brace = text_.find('}', begin);
  if (brace == std::string_view::npos) fail("`}`");
  position_ = brace + 1;
  advance();
  return text_.substr(begin, brace - begin);
}

void Lexer::fail(const std::string& expected) const {
  throw SyntaxError("expected " + expected + " at `" + std::string(next_.text.substr(0, 60)) + "`");
}

}  // namespace kata::sim::ptx
