#include "util/terminal_text.hpp"

#include <simdutf.h>

#include <algorithm>
#include <array>

#include "util/pattern.hpp"

namespace mkldoctor {
namespace {

/// The first bytes of everything that `append_plain` changes.
constexpr std::array<char, 4> lead_bytes = {'\x1b', '\0', '\xE2', '\xC2'};
constexpr size_t longest_code = 512;

struct Change {
  size_t length = 1;  ///< npos when the text ends before the code does
  std::string_view replacement;
};

Change escape_sequence(std::string_view text) {
  const auto ending = [&](size_t last) { return Change{last < text.size() ? last + 1 : std::string_view::npos}; };
  if (text.size() < 2) return ending(1);
  if (text[1] == '(') return ending(2);
  if (text[1] == '[') {
    size_t last = 2;
    while (last < text.size() && text[last] >= '0' && text[last] <= '?') ++last;
    return last < text.size() && text[last] < '@' ? Change{last} : ending(last);
  }
  if (text[1] == ']') {  // A window title or a hyperlink
    const size_t last = text.find_first_of("\a\x1b\n", 2);
    return last < text.size() ? Change{last} : ending(last);
  }
  return {text[1] == '\\' ? size_t{2} : size_t{1}};
}

Change change_at(std::string_view text) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 6> spellings = {
      {{"\u2018", "'"}, {"\u2019", "'"}, {"\u201C", "\""}, {"\u201D", "\""}, {"\u00A0", " "}, {"\u200B", ""}}};
  if (text[0] == '\0') return {std::min(text.find_first_not_of('\0'), text.size())};
  if (text[0] == '\x1b') return escape_sequence(text);
  for (const auto& [odd, plain] : spellings) {
    if (text.starts_with(odd)) return {odd.size(), plain};
    if (odd.starts_with(text)) return {std::string_view::npos};
  }
  return {1, text.substr(0, 1)};
}

void make_printable(std::string& text) {
  for (size_t at = 0; at < text.size();) {
    const simdutf::result checked = simdutf::validate_utf8_with_errors(text.data() + at, text.size() - at);
    at += checked.count;
    if (checked.error != simdutf::SUCCESS) text[at] = '?';
  }
  std::ranges::replace(text, '\t', ' ');
  // C0 and C1 controls, the marks that reorder text, and a byte-order mark where two logs were joined.
  static const Pattern control(
      R"([\x00-\x1f\x7f]+|\xc2[\x80-\x9f]|\xe2\x80[\xaa-\xae]|\xe2\x81[\xa6-\xa9]|\xef\xbb\xbf)");
  for (auto code = control.find(text); code; code = control.find(text, code->begin)) {
    text.erase(code->begin, code->end - code->begin);
  }
}

}  // namespace

std::string_view append_plain(std::string& text, std::string_view piece) {
  std::array<size_t, lead_bytes.size()> next{};
  std::ranges::transform(lead_bytes, next.begin(), [&](char lead) { return piece.find(lead); });
  size_t done = 0;
  for (size_t at = std::ranges::min(next); at < piece.size(); at = std::ranges::min(next)) {
    text += piece.substr(done, at - done);
    Change change = change_at(piece.substr(at, longest_code));
    if (change.length == std::string_view::npos) {
      if (piece.size() - at < longest_code) return piece.substr(at);
      change = {};
    }
    text += change.replacement;
    done = at + change.length;
    for (size_t i = 0; i < next.size(); ++i) {
      if (next[i] < done) next[i] = piece.find(lead_bytes[i], done);
    }
  }
  text += piece.substr(done);
  return {};
}

bool is_printable_ascii(std::string_view text) {
  // No early exit, so that the compiler can take many letters at a time.
  unsigned char others = 0;
  for (const unsigned char letter : text) others |= letter < ' ' || letter > '~' ? 1 : 0;
  return others == 0;
}

std::string clean_line(std::string_view line) {
  static const Pattern prefixes(R"((?x) ^(?: \ * (?:
      # A date and time, perhaps after a job's name, or before GitLab's stream number
      (?:[\w()./,-]+\ ){0,12}? \[? \d{4}-\d\d-\d\d[T\ ]\d\d:\d\d:\d\d[.,\d]* (?:Z|[+-]\d\d:?\d\d)? \]?:? (?:\ \d\d[OE]\+?)?
    | [\[(]? \d\d:\d\d:\d\d[.\d]* [\])]? (?:[WEi\ ]:)?      # Jenkins, Bazel, TeamCity
    | [A-Z][a-z]{2}\ +\d+\ \d\d:\d\d:\d\d (?:\ \S+\ (?:[^ :]+\[\d+\]|kernel):)?  # CircleCI, syslog
    | \#\d+\ \d+\.\d+ | \d+\.\d{1,3}(?=\ |$)              # Docker
    | [\w.-]+[-_]\d+\ +\|                                 # Compose
    | \d+:(?=\ |$) | \[\d+,\d+\]<std(?:out|err)>:         # Slurm, CTest, Open MPI
    | \d*> | [\w.]+-[\w.-]+> | │                          # MSBuild, Nix, a quotation
    | \#\#\[\w+\] | \[(?:build|cmake|rank\d+|Step\ \d+/\d+|INFO|ERROR|WARNING)\]:?
    | remote: | npm\ (?:ERR!|error) | ^E(?:\ \ |$)        # git, npm, pytest
  ) \ ? ){1,6})");
  std::string text(line);
  if (!is_printable_ascii(text)) make_printable(text);
  if (const auto prefix = prefixes.find(text)) text.erase(0, prefix->end);
  text.erase(text.find_last_not_of(' ') + 1);
  return text;
}

}  // namespace mkldoctor
