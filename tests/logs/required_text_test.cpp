#include "logs/required_text.hpp"

#include "logs/prefilter.hpp"
#include "support/dice.hpp"
#include "support/sandbox.hpp"
#include "util/pattern.hpp"

namespace mkldoctor::test {
namespace {

/// Whether a line would be handed to the pattern.
bool passes(std::string_view pattern, std::string_view line) {
  RequiredTextReader reader;
  Prefilter prefilter(line);
  const RequiredText* required = reader.read(pattern);
  if (prefilter.add(required, 0)) return !prefilter.find(line, 0, line.size()).places.empty();
  IndexedLine indexed;
  indexed.assign(line);
  return required == nullptr || required->is_met_by(indexed);
}

TEST(RequiredText, TurnsAwayALineThatLacksAWord) {
  EXPECT_FALSE(passes(R"(^cannot find -l(?<name>\w+))", "cannot find it"));
  EXPECT_FALSE(passes(R"(libmkl\.so|mkl_rt\.dll)", "libmkl.dll mkl_rt.so"));
  EXPECT_FALSE(passes(R"(\S+\.so: No such file|\S+\.h' not found)", "a.h: No such file"));
  EXPECT_FALSE(passes("intel[-_]mkl", "/opt/intel/mkl"));
  EXPECT_FALSE(passes("FATAL ERROR", "fatal error"));
  EXPECT_FALSE(passes("(?=.*mkl)undefined", "undefined"));
}

TEST(RequiredText, AsksNothingOfWhatMayBeAbsent) {
  EXPECT_TRUE(passes("(?:a very long optional lead )?short", "short"));
  EXPECT_TRUE(passes("abcd(?! a very long text that must be absent)", "abcd"));
  EXPECT_TRUE(passes("abcde*", "abcd"));
  EXPECT_TRUE(passes("first(?i)second|third", "THIRD"));
}

TEST(RequiredText, IsNoneWhereAMatchNeedHoldNoWordOrTheSyntaxIsUnknown) {
  for (const char* pattern : {R"(long word|\d+)", "(?:long word)*", "(?x) long word", R"(\Qlong|word\E)",
                              "(long word)(?1)", "long word{,2}", R"(long \x{77}ord)", "(?s)long word"}) {
    EXPECT_EQ(RequiredTextReader().read(pattern), nullptr) << pattern;
  }
}

/// A pattern, and a text that it is likely to match.
struct Sample {
  std::string pattern;
  std::string text;
};

Sample random_sample(Dice& dice, int depth) {
  static const std::vector<Sample> atoms = {
      {"mkl", "mkl"},        {"error", "error"}, {"a", "a"},     {"\\.", "."},  {"[ab]", "b"},
      {"[^]a]", "z"},        {"\\d", "7"},       {".", "|"},     {"\\b", ""},   {"(?i)", ""},
      {"[[:alpha:](]", "("}, {"\\x41", "A"},     {"Lib", "LIB"}, {"\\|", "|"},  {"[|)]", ")"},
      {"(?!zzzz)", ""},      {"(?-i)", ""},      {"}", "}"},     {"[-_]", "-"}, {"[a-c]", "b"}};
  static const Strings openings = {"(", "(?:", "(?i:", "(?-i:", "(?>", "(?<name>", "(?="};
  static const std::vector<std::pair<std::string, size_t>> quantifiers = {
      {"?", 0}, {"?", 1}, {"*", 0}, {"*?", 2}, {"+", 1}, {"+", 3}, {"{2}", 2}, {"{0,2}", 0}, {"{1,}+", 2}};
  Sample all;
  for (size_t count = 1 + dice.below(4); count > 0; --count) {
    Sample part = atoms[dice.below(atoms.size())];
    if (depth < 3 && dice.below(3) == 0) {
      const Sample first = random_sample(dice, depth + 1);
      const Sample second = dice.below(2) == 0 ? random_sample(dice, depth + 1) : Sample{};
      part = {openings[dice.below(openings.size())] + first.pattern + (second.pattern.empty() ? "" : "|") +
                  second.pattern + ")",
              second.pattern.empty() || dice.below(2) == 0 ? first.text : second.text};
    }
    const auto [quantifier, times] =
        dice.below(4) == 0 ? quantifiers[dice.below(quantifiers.size())] : std::pair<std::string, size_t>("", 1);
    all.pattern += part.pattern + quantifier;
    // After a run of letters, a quantifier takes only the last.
    const size_t fixed =
        part.pattern.size() == part.text.size() && !part.pattern.contains('(') ? part.text.size() - 1 : 0;
    all.text += part.text.substr(0, fixed);
    for (size_t i = 0; i < times; ++i) all.text += part.text.substr(fixed);
  }
  return all;
}

TEST(RequiredText, IsMetByEveryLineThatPcre2Matches) {
  Dice dice(1);
  size_t matches = 0;
  for (int round = 0; round < 8000; ++round) {
    const auto [source, text] = random_sample(dice, 0);
    if (const Pattern pattern(source); !pattern.fault().empty() || !pattern.matches(text)) continue;
    ++matches;
    ASSERT_TRUE(passes(source, text)) << source << " on " << text;
  }
  EXPECT_GT(matches, 3000);
}

}  // namespace
}  // namespace mkldoctor::test
