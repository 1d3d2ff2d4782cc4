#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "util/strings.hpp"

namespace mkldoctor {

/// Which pairs of letters a text holds, hashed. Most words are ruled out of a line by these alone.
using LetterPairs = std::array<std::uint64_t, 4>;

/// A line, with what makes it quick to ask for many words.
struct IndexedLine {
  void assign(std::string_view line);

  std::string_view text;
  std::string folded;
  LetterPairs pairs{};
};

/// Text that every match of a pattern holds: a word, or all or any of several requirements.
struct RequiredText {
  enum class Kind : std::uint8_t { word, all, any };

  Kind kind = Kind::word;
  bool is_caseless = false;
  std::string word;                        ///< Folded, if caseless
  std::vector<const RequiredText*> parts;  ///< Those with the fewest words first
  LetterPairs pairs{};                     ///< Every text that meets it has these
  size_t words = 1;
  size_t number = 0;  ///< Counts from 0 within its reader

  [[nodiscard]] bool is_met_by(const IndexedLine& line) const;
};

/// Reads PCRE2 patterns, and owns what they require. Null stands for no requirement.
class RequiredTextReader {
 public:
  /// Null also for syntax that is not understood here. The pattern must outlive the reader.
  const RequiredText* read(std::string_view pattern);
  const RequiredText* all_of(std::vector<const RequiredText*> parts);

 private:
  /// What is known of the text that a part of a pattern matches.
  struct Literals {
    Strings spellings;  ///< It is one of these, unless there is none
    bool is_caseless = false;
    const RequiredText* required = nullptr;
  };

  Literals alternatives(std::string_view pattern, bool is_caseless);
  Literals sequence(std::string_view& rest, bool& is_caseless);
  Literals atom(std::string_view written, bool is_caseless);
  Literals group(std::string_view inside, bool is_caseless);
  const RequiredText* any_spelling(const Literals& run);
  const RequiredText* combine(RequiredText::Kind kind, std::vector<const RequiredText*> parts);

  std::deque<RequiredText> requirements_;
  /// By whether case is ignored. Rules share long terms, which are read once.
  std::array<std::unordered_map<std::string_view, Literals>, 2> known_;
  bool understood_ = true;
};

}  // namespace mkldoctor
