#pragma once

#include <deque>
#include <functional>
#include <string_view>
#include <vector>

#include "logs/required_text.hpp"
#include "logs/word_finder.hpp"

namespace mkldoctor {

/// Finds the lines of a text that may meet any of many requirements. It looks for the words of each that are rarest in
/// a sample of the text, and then for the others in the same line.
class Prefilter {
 public:
  struct Place {
    size_t offset = 0;
    size_t owner = 0;
  };

  struct Found {
    std::vector<Place> places;
    size_t stops = 0;  ///< As `WordFinder::find` counts them
  };

  /// The sample must last until the last requirement is added.
  explicit Prefilter(std::string_view sample) : finder_(sample) {}

  /// False when it can be met without any word that is long enough to look for.
  bool add(const RequiredText* required, size_t owner);
  void remove_if(const std::function<bool(size_t owner)>& is_unwanted);
  /// The words that start in [from, to), in order to within a word's length.
  [[nodiscard]] Found find(std::string_view text, size_t from, size_t to) const;

 private:
  /// One step from a requirement down to a word of it: `chosen` stood for all of the parts of `all`.
  struct Choice {
    const RequiredText* all;
    const RequiredText* chosen;
    const Choice* outer;
  };

  struct Trigger {
    size_t owner = 0;
    const Choice* choice = nullptr;

    /// Whether the line holds what else is required beside this word. `unmet` has what it is known to lack.
    [[nodiscard]] bool is_confirmed_by(const IndexedLine& line, std::vector<const RequiredText*>& unmet) const;
  };

  size_t cost(const RequiredText& required);
  void add_words(const RequiredText& required, size_t owner, const Choice* choice);

  WordFinder finder_;
  std::vector<size_t> costs_;  ///< By the number of a requirement; 0 until it is known
  std::deque<Choice> choices_;
  std::vector<Trigger> triggers_;
};

}  // namespace mkldoctor
