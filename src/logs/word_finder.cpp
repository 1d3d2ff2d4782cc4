#include "logs/word_finder.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

namespace mkldoctor {
namespace {

constexpr size_t longest_word = 64;

char fold(char letter) { return static_cast<char>(letter | 0x20); }

bool equals_caseless(std::string_view text, std::string_view word) {
  return std::ranges::equal(text, word, {}, fold, fold);
}

/// Only five bits of the last byte are hashed, so that a word of three bytes can be filed with any byte after it.
constexpr size_t hashed_bytes = 4;
constexpr char kinds_of_last_byte = 32;

std::uint16_t pair_at(const char* place, std::array<std::uint8_t, 2> ignored_bits) {
  std::uint16_t bytes = 0;
  std::memcpy(&bytes, place, sizeof bytes);
  return bytes | std::bit_cast<std::uint16_t>(ignored_bits);
}

/// In steps of 16 bits, which the compiler can take for many places at a time.
std::uint16_t hash_at(const char* place) {
  return static_cast<std::uint16_t>(pair_at(place, {0x20, 0x20}) + (pair_at(place + 2, {0x20, 0xe0}) * 40503U));
}

/// `next` follows the end of the text.
std::uint16_t hash_at(std::string_view text, size_t at, char next = '\0') {
  if (at + hashed_bytes <= text.size()) return hash_at(&text[at]);
  std::array<char, hashed_bytes> padded{0, 0, 0, next};
  text.copy(padded.data(), padded.size(), at);
  return hash_at(padded.data());
}

char hashes_of(std::string_view word) { return word.size() < hashed_bytes ? kinds_of_last_byte : 1; }

constexpr size_t block = 256;

using BlockHashes = std::array<std::uint16_t, block / 2>;

/// Of every second place of a block.
void hash_block(const char* __restrict start, BlockHashes& hashes) {
  for (size_t i = 0; i < hashes.size(); ++i) hashes[i] = hash_at(start + (2 * i));
}

}  // namespace

WordFinder::WordFinder(std::string_view sample) : sample_(sample) {
  for (std::uint32_t at = 0; at + hashed_bytes <= sample.size(); ++at) {
    Seen& seen = in_sample_[hash_at(&sample[at])];
    seen = {seen.count + 1, at};
  }
}

size_t WordFinder::stops(std::string_view word, size_t offset, char next) const {
  // Where only the hash is the same, the search goes on at once.
  constexpr size_t weight_of_the_word = 16;
  const auto [count, last] = in_sample_[hash_at(word, offset, next)];
  const bool is_the_word =
      count > 0 && last >= offset && equals_caseless(sample_.substr(last - offset, word.size()), word);
  return count * (is_the_word ? weight_of_the_word : 1);
}

std::pair<size_t, size_t> WordFinder::rarest_bytes(std::string_view word) const {
  std::pair<size_t, size_t> rarest(0, 0);
  for (char next = 0; next < hashes_of(word); ++next) rarest.first += stops(word, 0, next);
  for (size_t at = 1; rarest.first > 0 && at + hashed_bytes <= std::min(word.size(), longest_word); ++at)
    rarest = std::min(rarest, {stops(word, at, 0), at});
  return rarest;
}

size_t WordFinder::cost(std::string_view word) const {
  // Beyond the sample, a short word is the likelier to occur.
  return 1 + (longest_word * 4 / word.size()) + (2 * rarest_bytes(word).first);
}

void WordFinder::add(std::string_view word, bool is_caseless, size_t owner) {
  const size_t offset = rarest_bytes(word).second;
  for (char next = 0; next < hashes_of(word); ++next)
    file({word.substr(0, longest_word), is_caseless, offset, owner, hash_at(word, offset, next)});
}

void WordFinder::file(Word word) {
  word.next = std::exchange(first_word_[word.hash], static_cast<std::uint32_t>(words_.size() + 1));
  is_filed_[word.hash] = 1;
  words_.push_back(word);
}

void WordFinder::remove_if(const std::function<bool(size_t owner)>& is_unwanted) {
  for (const Word& word : words_) first_word_[word.hash] = is_filed_[word.hash] = 0;
  for (const Word& word : std::exchange(words_, {})) {
    if (!is_unwanted(word.owner)) file(word);
  }
}

size_t WordFinder::find(std::string_view text, size_t from, size_t to,
                        const std::function<void(size_t, size_t)>& found) const {
  size_t stops = 0;
  const auto try_place = [&](size_t place, std::uint16_t hash) {
    ++stops;
    for (std::uint32_t number = first_word_[hash]; number != 0; number = words_[number - 1].next) {
      const Word& word = words_[number - 1];
      const size_t start = place - word.offset;
      if (place < from + word.offset || start >= to || fold(text[start]) != fold(word.text[0])) continue;
      const std::string_view there = text.substr(start, word.text.size());
      if (word.is_caseless ? equals_caseless(there, word.text) : there == word.text) found(start, word.owner);
    }
  };
  const size_t end = std::min(to + longest_word, text.size());
  const std::uint8_t* is_filed = is_filed_.data();
  BlockHashes even{};
  BlockHashes odd{};
  size_t at = from;
  for (; at + block + hashed_bytes <= end; at += block) {
    hash_block(&text[at], even);
    hash_block(&text[at + 1], odd);
    const auto is_either_filed = [&](size_t i) { return is_filed[even[i]] | is_filed[odd[i]]; };
    for (size_t first = 0; first < even.size(); first += 4) {
      // Nearly all of the time for a log is spent here, so it is written out and not a loop.
      if ((is_either_filed(first) | is_either_filed(first + 1) | is_either_filed(first + 2) |
           is_either_filed(first + 3)) == 0) [[likely]]
        continue;
      for (size_t i = first; i < first + 4; ++i) {
        if (is_filed[even[i]] != 0) try_place(at + (2 * i), even[i]);
        if (is_filed[odd[i]] != 0) try_place(at + (2 * i) + 1, odd[i]);
      }
    }
  }
  for (; at < end; ++at) try_place(at, hash_at(text, at));
  return stops;
}

}  // namespace mkldoctor
