#include "logs/word_finder.hpp"

#include <gtest/gtest.h>

#include <set>
#include <string>

namespace mkldoctor::test {
namespace {

using Places = std::multiset<std::pair<size_t, size_t>>;

TEST(WordFinder, FindsEachWordOnceAtEveryPlaceAndWithinEveryRange) {
  const std::vector<std::string> words = {"mkl", "iomp", "dnnl_", "libgomp.so.1"};
  for (size_t owner = 0; owner < words.size(); ++owner) {
    const std::string& word = words[owner];
    // Longer than the block that is hashed at once.
    constexpr size_t length = 600;
    const std::string sample(length, 'x');
    WordFinder finder(sample);
    for (size_t i = 0; i < words.size(); ++i) finder.add(words[i], false, i);
    for (size_t at = 0; at + word.size() <= length; ++at) {
      const std::string text = std::string(length, static_cast<char>(at)).replace(at, word.size(), word);
      const auto found_in = [&](size_t from, size_t to) {
        Places places;
        finder.find(text, from, to, [&](size_t start, size_t whose) { places.emplace(start, whose); });
        return places;
      };
      for (const auto& [from, to] : {std::pair(size_t{0}, length), {at, at + 1}, {at / 2, length}})
        ASSERT_EQ(found_in(from, to), (Places{{at, owner}})) << word << " at " << at << " from " << from;
      ASSERT_EQ(found_in(0, at), Places()) << word << " at " << at;
      ASSERT_EQ(found_in(at + 1, length), Places()) << word << " at " << at;
    }
  }
}

}  // namespace
}  // namespace mkldoctor::test
