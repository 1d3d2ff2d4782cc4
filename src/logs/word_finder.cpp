#include "logs/word_finder.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "util/parallel.hpp"

namespace mkldoctor {
namespace {

constexpr size_t longest_word = 64;

char fold(char letter) { return static_cast<char>(letter | 0x20); }

/// Of the four bytes at `place`.
std::uint16_t hash_at(const char* place, std::uint32_t ignored_bits) {
  std::uint32_t bytes = 0;
  std::memcpy(&bytes, place, sizeof bytes);
  return static_cast<std::uint16_t>((bytes | ignored_bits) * 2654435761U >> 16);
}

/// Nearly all of the time for a log is spent here, so it is written out for each place and not as a loop.
template <size_t... places>
bool any_is_filed(const char* at, std::uint32_t ignored_bits, const std::uint8_t* is_filed,
                  std::index_sequence<places...> /*batch*/) {
  return (is_filed[hash_at(at + places, ignored_bits)] | ...) != 0;
}

size_t table_for(std::string_view word) { return word.size() < WordFinder::long_word ? 1 : 0; }

}  // namespace

WordFinder::Table::Table(size_t bytes, std::string_view sample) : width(bytes) {
  std::array<std::uint8_t, 4> ignored = {0xff, 0xff, 0xff, 0xff};
  std::fill_n(ignored.begin(), width, 0x20);
  ignored_bits = std::bit_cast<std::uint32_t>(ignored);
  for (size_t at = 0; at + sizeof ignored_bits <= sample.size(); ++at) {
    std::uint16_t& count = count_in_sample[hash_at(&sample[at], ignored_bits)];
    count += count < UINT16_MAX ? 1 : 0;
  }
}

std::uint16_t WordFinder::Table::hash(std::string_view text, size_t at) const {
  if (at + sizeof ignored_bits <= text.size()) return hash_at(&text[at], ignored_bits);
  std::array<char, sizeof ignored_bits> padded{};
  text.copy(padded.data(), padded.size(), at);
  return hash_at(padded.data(), ignored_bits);
}

std::pair<size_t, size_t> WordFinder::Table::rarest_bytes(std::string_view word) const {
  std::pair<size_t, size_t> rarest(SIZE_MAX, 0);
  for (size_t at = 0; rarest.first > 0 && at + width <= std::min(word.size(), longest_word); ++at)
    rarest = std::min(rarest, {count_in_sample[hash(word, at)], at});
  return rarest;
}

void WordFinder::Table::add_filed_places(std::string_view text, size_t from, size_t to,
                                         std::vector<size_t>& places) const {
  if (words.empty()) return;
  constexpr size_t batch = 8;
  const size_t readable = std::min(to, text.size() - std::min(text.size(), sizeof ignored_bits));
  const std::uint8_t* filed = is_filed.data();
  const std::uint32_t ignored = ignored_bits;
  size_t at = from;
  for (; at + batch <= readable; at += batch) {
    if (!any_is_filed(&text[at], ignored, filed, std::make_index_sequence<batch>())) [[likely]]
      continue;
    for (size_t place = at; place < at + batch; ++place) {
      if (filed[hash_at(&text[place], ignored)] != 0) places.push_back(place);
    }
  }
  for (; at < to; ++at) {
    if (filed[hash(text, at)] != 0) places.push_back(at);
  }
}

WordFinder::WordFinder(std::string_view sample) : tables_{Table(long_word, sample), Table(short_word, sample)} {}

size_t WordFinder::cost(std::string_view word) const {
  // Beyond the sample, a short word is the likelier to occur; and where the filed bytes do, so is the whole of it.
  const size_t shortness = 1 + (longest_word * 4 / word.size());
  return shortness * (1 + tables_.at(table_for(word)).rarest_bytes(word).first);
}

void WordFinder::add(std::string_view word, bool is_caseless, size_t owner) {
  Table& table = tables_.at(table_for(word));
  const size_t offset = table.rarest_bytes(word).second;
  const std::uint16_t hash = table.hash(word, offset);
  table.words[hash].push_back({word.substr(0, longest_word), is_caseless, offset, owner});
  table.is_filed[hash] = 1;
}

void WordFinder::remove_if(const std::function<bool(size_t owner)>& is_unwanted) {
  for (Table& table : tables_) {
    for (auto& [hash, words] : table.words) {
      std::erase_if(words, [&](const Word& word) { return is_unwanted(word.owner); });
      table.is_filed[hash] = words.empty() ? 0 : 1;
    }
    std::erase_if(table.words, [](const auto& filed) { return filed.second.empty(); });
  }
}

/// In order. A long text is shared among the cores.
std::vector<std::vector<size_t>> WordFinder::filed_places(std::string_view text, size_t from, size_t to) const {
  constexpr size_t worth_a_thread = size_t{256} << 10;
  const size_t length = to - std::min(from, to);
  const size_t share = length < worth_a_thread ? worth_a_thread : worth_a_thread / 8;
  std::vector<std::vector<size_t>> shares((length + share - 1) / share);
  in_parallel(shares.size(), [&](size_t i) {
    std::vector<size_t>& places = shares[i];
    for (const Table& table : tables_) {
      const std::ptrdiff_t earlier = std::ssize(places);
      table.add_filed_places(text, from + (i * share), std::min(from + ((i + 1) * share), to), places);
      std::ranges::inplace_merge(places, places.begin() + earlier);
    }
    places.erase(std::ranges::unique(places).begin(), places.end());
  });
  return shares;
}

void WordFinder::find(std::string_view text, size_t from, size_t to,
                      const std::function<void(size_t, size_t)>& found) const {
  const auto try_word = [&](const Word& word, size_t place) {
    if (place < from + word.offset || place >= to + word.offset) return;
    const size_t start = place - word.offset;
    if (word.is_caseless ? fold(text[start]) != fold(word.text[0]) : text[start] != word.text[0]) return;
    const std::string_view there = text.substr(start, word.text.size());
    if (word.is_caseless ? std::ranges::equal(there, word.text, {}, fold, fold) : there == word.text)
      found(start, word.owner);
  };
  for (const std::vector<size_t>& places : filed_places(text, from, std::min(to + longest_word, text.size()))) {
    for (const size_t place : places) {
      for (const Table& table : tables_) {
        const std::uint16_t hash = table.hash(text, place);
        if (table.is_filed[hash] == 0) continue;
        for (const Word& word : table.words.at(hash)) try_word(word, place);
      }
    }
  }
}

}  // namespace mkldoctor
