#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <utility>
#include <vector>

namespace mkldoctor {

/// Finds any of thousands of words in one pass. Each word is filed under a hash of the four of its bytes that are
/// rarest in a sample of the text, so nearly every place costs one look into a table. For a caseless word, it may also
/// report a place where only punctuation differs.
class WordFinder {
 public:
  static constexpr size_t shortest_word = 3;

  /// The sample must last until the last word is added.
  explicit WordFinder(std::string_view sample);

  /// Grows with how often the word would stop the search.
  [[nodiscard]] size_t cost(std::string_view word) const;

  /// The word must outlive the finder.
  void add(std::string_view word, bool is_caseless, size_t owner);
  void remove_if(const std::function<bool(size_t owner)>& is_unwanted);

  /// Calls `found`, which must not change the finder, with the start and the owner of each word that starts in
  /// [from, to) of `text`. The calls are in order to within a word's length. Gives the number of places that took
  /// more than the one look.
  size_t find(std::string_view text, size_t from, size_t to, const std::function<void(size_t, size_t)>& found) const;

 private:
  struct Word {
    std::string_view text;
    bool is_caseless = false;
    size_t offset = 0;  ///< Of the filed bytes
    size_t owner = 0;
    std::uint16_t hash = 0;
    std::uint32_t next = 0;  ///< Another with that hash, counted from 1
  };

  struct Seen {
    std::uint32_t count = 0;
    std::uint32_t last = 0;
  };

  /// What it would cost in the sample to file the word under the bytes at `offset`, with `next` after a short word.
  [[nodiscard]] size_t stops(std::string_view word, size_t offset, char next) const;
  /// The least such cost, and its offset.
  [[nodiscard]] std::pair<size_t, size_t> rarest_bytes(std::string_view word) const;
  void file(Word word);

  static constexpr size_t hashes = size_t{1} << 16;
  std::string_view sample_;
  std::vector<Seen> in_sample_ = std::vector<Seen>(hashes);
  std::vector<std::uint8_t> is_filed_ = std::vector<std::uint8_t>(hashes);      ///< Small enough for the cache
  std::vector<std::uint32_t> first_word_ = std::vector<std::uint32_t>(hashes);  ///< As `Word::next`
  std::vector<Word> words_;
};

}  // namespace mkldoctor
