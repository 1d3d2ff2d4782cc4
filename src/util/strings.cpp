#include "util/strings.hpp"

#include <cctype>
#include <charconv>

namespace mkldoctor {
namespace {

constexpr std::string_view white_space = " \t\r\n";

std::string shift_letters(std::string_view text, char from, char to) {
  std::string result(text);
  for (char& letter : result) {
    if (letter >= from && letter < from + 26) letter = static_cast<char>(letter - from + to);
  }
  return result;
}

}  // namespace

Strings split(std::string_view text, std::string_view separators) {
  Strings pieces;
  if (text.empty()) return pieces;
  for (size_t start = 0;;) {
    const size_t end = separators.size() == 1 ? text.find(separators[0], start) : text.find_first_of(separators, start);
    pieces.emplace_back(text.substr(start, end - start));
    if (end == std::string_view::npos) return pieces;
    start = end + 1;
  }
}

Strings words(std::string_view text) {
  Strings pieces = split(text, white_space);
  std::erase(pieces, "");
  return pieces;
}

std::string join(const Strings& pieces, std::string_view separator) {
  std::string text;
  for (size_t i = 0; i < pieces.size(); ++i) {
    if (i > 0) text += separator;
    text += pieces[i];
  }
  return text;
}

std::string_view trim(std::string_view text) {
  const size_t first = text.find_first_not_of(white_space);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(white_space) - first + 1);
}

std::string lower(std::string_view text) { return shift_letters(text, 'A', 'a'); }
std::string upper(std::string_view text) { return shift_letters(text, 'a', 'A'); }

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

// These look at one letter first, which mostly spares a call.
bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) {
    return prefix.empty() || (text.starts_with(prefix.front()) && text.starts_with(prefix));
  });
}

bool ends_with_any(std::string_view text, std::initializer_list<std::string_view> suffixes) {
  return std::ranges::any_of(suffixes, [&](std::string_view suffix) {
    return suffix.empty() || (text.ends_with(suffix.back()) && text.ends_with(suffix));
  });
}

std::vector<int> version_numbers(std::string_view version) {
  std::vector<int> numbers;
  for (const std::string& piece : split(version, ".")) {
    int number = 0;
    const auto [end, error] = std::from_chars(piece.data(), piece.data() + piece.size(), number);
    if (error != std::errc{}) break;
    numbers.push_back(number);
    if (end != piece.data() + piece.size()) break;
  }
  return numbers;
}

std::string join_first(Strings pieces, size_t most) {
  if (pieces.size() <= most) return join(pieces, ", ");
  const std::string rest = " and " + std::to_string(pieces.size() - most) + " more";
  pieces.resize(most);
  return join(pieces, ", ") + rest;
}

bool is_name_letter(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

}  // namespace mkldoctor
