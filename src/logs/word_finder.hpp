#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace mkldoctor {

/// Finds any of thousands of words in one pass. Each word is filed under a hash of the four of its bytes that are
/// rarest in a sample of the text, so nearly every place costs one look into a table. Words of three bytes take a pass
/// of their own. For a caseless word, it may also report a place where only punctuation differs.
class WordFinder {
 public:
  static constexpr size_t long_word = 4;
  static constexpr size_t short_word = 3;

  explicit WordFinder(std::string_view sample);

  /// Grows with how often the word would stop the search. No word may be shorter than `short_word`.
  [[nodiscard]] size_t cost(std::string_view word) const;

  /// The word must outlive the finder.
  void add(std::string_view word, bool is_caseless, size_t owner);
  void remove_if(const std::function<bool(size_t owner)>& is_unwanted);

  /// Calls `found`, which must not change the finder, with the start and the owner of each word that starts in
  /// [from, to) of `text`. The calls are in order to within a word's length.
  void find(std::string_view text, size_t from, size_t to, const std::function<void(size_t, size_t)>& found) const;

 private:
  struct Word {
    std::string_view text;
    bool is_caseless = false;
    size_t offset = 0;  ///< Of the filed bytes
    size_t owner = 0;
  };

  /// The words that are filed under `width` bytes.
  struct Table {
    Table(size_t bytes, std::string_view sample);

    [[nodiscard]] std::uint16_t hash(std::string_view text, size_t at) const;
    /// How often the word's rarest bytes are in the sample, and where they start in the word.
    [[nodiscard]] std::pair<size_t, size_t> rarest_bytes(std::string_view word) const;
    void add_filed_places(std::string_view text, size_t from, size_t to, std::vector<size_t>& places) const;

    static constexpr size_t hashes = size_t{1} << 16;
    size_t width;
    std::uint32_t ignored_bits = 0;  ///< Of four bytes: letter case, and a byte that is not filed
    std::vector<std::uint16_t> count_in_sample = std::vector<std::uint16_t>(hashes);
    std::vector<std::uint8_t> is_filed = std::vector<std::uint8_t>(hashes);
    std::unordered_map<std::uint16_t, std::vector<Word>> words;
  };

  [[nodiscard]] std::vector<std::vector<size_t>> filed_places(std::string_view text, size_t from, size_t to) const;

  std::array<Table, 2> tables_;  ///< For long words, and for short ones
};

}  // namespace mkldoctor
