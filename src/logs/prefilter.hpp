#pragma once

#include <deque>
#include <functional>
#include <string_view>
#include <vector>

#include "logs/required_text.hpp"
#include "logs/word_finder.hpp"

namespace mkldoctor {

/// Finds the places in a text where any of many requirements may be met, by the words of each that are rarest in a
/// sample of the text.
class Prefilter {
 public:
  /// One step from a requirement down to a word of it: `chosen` stood for all of the parts of `all`.
  struct Choice {
    const RequiredText* all;
    const RequiredText* chosen;
    const Choice* outer;
  };

  struct Trigger {
    size_t owner = 0;
    const Choice* choice = nullptr;
    size_t judged_to = 0;  ///< For the caller, so that a line full of one word is judged once

    /// Whether the line holds what else is required beside this word.
    [[nodiscard]] bool is_confirmed_by(std::string_view line, const LetterPairs& its_pairs) const;
  };

  explicit Prefilter(std::string_view sample) : finder_(sample) {}

  /// False when it can be met without any word that is long enough to look for.
  bool add(const RequiredText* required, size_t owner);
  void remove_if(const std::function<bool(size_t owner)>& is_unwanted);
  /// As `WordFinder::find`.
  void find(std::string_view text, size_t from, size_t to, const std::function<void(size_t, Trigger&)>& found);
  void forget_judged();

 private:
  /// What it takes to look for requirements by words of at least some length.
  struct Costs {
    size_t shortest_word = 0;
    std::vector<size_t> by_number;  ///< 0 until it is known
  };

  size_t cost(const RequiredText& required, Costs& costs) const;
  void add_words(const RequiredText& required, Costs& costs, size_t owner, const Choice* choice);

  WordFinder finder_;
  Costs by_long_words_{WordFinder::long_word};
  Costs by_all_words_{WordFinder::short_word};
  std::deque<Choice> choices_;
  std::vector<Trigger> triggers_;
};

}  // namespace mkldoctor
