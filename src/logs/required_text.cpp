#include "logs/required_text.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

namespace mkldoctor {
namespace {

constexpr size_t most_spellings = 16;

/// Each of `starts` followed by each of `ends`, unless that makes too many.
Strings product(Strings starts, const Strings& ends) {
  if (ends.size() == 1) {
    for (std::string& start : starts) start += ends.front();
    return starts;
  }
  Strings texts;
  if (starts.size() * ends.size() > most_spellings) return texts;
  for (const std::string& start : starts) {
    for (const std::string& end : ends) texts.push_back(start + end);
  }
  return texts;
}

bool is_one_of(char sign, std::string_view signs) { return signs.contains(sign); }

bool is_plain_letter(char letter) {
  static constexpr auto is_special = [] {
    std::array<bool, 256> table{};
    for (const char sign : std::string_view("\\[().^$|*+?{")) table.at(static_cast<unsigned char>(sign)) = true;
    return table;
  }();
  return !is_special[static_cast<unsigned char>(letter)];
}

size_t class_length(std::string_view text) {
  size_t at = text.starts_with("[^") ? 2 : 1;
  if (text.substr(at).starts_with(']')) ++at;
  while (at < text.size() && text[at] != ']') {
    const size_t named_end = text.substr(at).starts_with("[:") ? text.find(']', at) : std::string_view::npos;
    const bool is_named = named_end != std::string_view::npos && text[named_end - 1] == ':';
    at = is_named ? named_end + 1 : at + (text[at] == '\\' ? 2 : 1);
  }
  return at + 1;
}

/// Of the escape, class, group or run of letters that `text` starts with.
size_t atom_length(std::string_view text) {
  size_t at = 1;
  if (text[0] == '\\') at = text.starts_with("\\x") ? 4 : 2;
  if (text[0] == '[') at = class_length(text);
  if (text[0] == '(') {
    while (at < text.size() && text[at] != ')') at += atom_length(text.substr(at));
    ++at;
  }
  if (is_plain_letter(text[0])) {
    while (at < text.size() && is_plain_letter(text[at])) ++at;
    // A quantifier takes only the last letter.
    if (at > 1 && at < text.size() && is_one_of(text[at], "?*+{")) --at;
  }
  return std::min(at, text.size());
}

struct Repetition {
  bool may_be_absent = false;
  bool may_recur = false;
};

/// Takes a quantifier off the front. A brace that starts none is left, and is then not understood.
Repetition take_repetition(std::string_view& rest) {
  if (rest.empty() || !is_one_of(rest[0], "?*+{")) return {};
  const size_t last = rest[0] == '{' ? rest.find_first_not_of("0123456789,", 1) : 0;
  if (last != 0 && (last < 2 || last >= rest.size() || rest[last] != '}' || rest[1] == ',')) return {};
  const Repetition repetition{is_one_of(rest[0], "?*") || rest.starts_with("{0"), rest[0] != '?'};
  rest.remove_prefix(last + 1);
  if (rest.starts_with('?') || rest.starts_with('+')) rest.remove_prefix(1);
  return repetition;
}

/// Also makes some punctuation alike, which only lets more lines through.
void fold_in_place(std::string& text) {
  for (char& letter : text) letter |= 0x20;
}

LetterPairs letter_pairs(std::string_view text) {
  LetterPairs pairs{};
  for (size_t at = 1; at < text.size(); ++at) {
    const auto hash = static_cast<std::uint8_t>(((text[at - 1] | 0x20) * 29) + (text[at] | 0x20));
    pairs[hash / 64] |= std::uint64_t{1} << (hash % 64);
  }
  return pairs;
}

bool includes(const LetterPairs& all, const LetterPairs& some) {
  return ((some[0] & ~all[0]) | (some[1] & ~all[1]) | (some[2] & ~all[2]) | (some[3] & ~all[3])) == 0;
}

}  // namespace

void IndexedLine::assign(std::string_view line) {
  text = line;
  fold_in_place(folded.assign(line));
  pairs = letter_pairs(line);
}

bool RequiredText::is_met_by(const IndexedLine& line) const {
  if (kind == Kind::word) return (is_caseless ? std::string_view(line.folded) : line.text).contains(word);
  const bool is_any = kind == Kind::any;
  for (const RequiredText* part : parts) {
    if ((includes(line.pairs, part->pairs) && part->is_met_by(line)) == is_any) return is_any;
  }
  return !is_any;
}

const RequiredText* RequiredTextReader::read(std::string_view pattern) {
  understood_ = true;
  return alternatives(pattern, false).required;
}

const RequiredText* RequiredTextReader::all_of(std::vector<const RequiredText*> parts) {
  std::erase(parts, nullptr);
  return combine(RequiredText::Kind::all, std::move(parts));
}

const RequiredText* RequiredTextReader::combine(RequiredText::Kind kind, std::vector<const RequiredText*> parts) {
  if (parts.empty() || contains(parts, nullptr)) return nullptr;
  if (parts.size() == 1) return parts.front();
  std::ranges::sort(parts, {}, [](const RequiredText* part) { return std::pair(part->words, part->number); });
  RequiredText whole{.kind = kind, .pairs = parts.front()->pairs, .words = 0, .number = requirements_.size()};
  for (const RequiredText* part : parts) {
    for (size_t i = 0; i < whole.pairs.size(); ++i)
      kind == RequiredText::Kind::all ? whole.pairs[i] |= part->pairs[i] : whole.pairs[i] &= part->pairs[i];
    whole.words += part->words;
  }
  whole.parts = std::move(parts);
  return &requirements_.emplace_back(std::move(whole));
}

const RequiredText* RequiredTextReader::any_spelling(const Literals& run) {
  if (contains(run.spellings, "")) return nullptr;
  std::vector<const RequiredText*> parts;
  parts.reserve(run.spellings.size());
  for (const std::string& word : run.spellings) {
    RequiredText& part = requirements_.emplace_back(RequiredText{
        .is_caseless = run.is_caseless, .word = word, .pairs = letter_pairs(word), .number = requirements_.size()});
    if (part.is_caseless) fold_in_place(part.word);
    parts.push_back(&part);
  }
  return combine(RequiredText::Kind::any, std::move(parts));
}

RequiredTextReader::Literals RequiredTextReader::alternatives(std::string_view pattern, bool is_caseless) {
  auto& known = known_.at(is_caseless ? 1 : 0);
  if (const auto earlier = known.find(pattern); earlier != known.end()) return earlier->second;
  Literals all;
  std::vector<const RequiredText*> branches;
  bool all_are_spelt = true;
  for (std::string_view rest = pattern;; rest.remove_prefix(1)) {
    const Literals branch = sequence(rest, is_caseless);
    branches.push_back(branch.required);
    all_are_spelt = all_are_spelt && !branch.spellings.empty() && all.spellings.size() < most_spellings;
    if (all_are_spelt) append_all(all.spellings, branch.spellings);
    all.is_caseless = all.is_caseless || branch.is_caseless;
    if (rest.empty()) break;
  }
  if (!understood_) return {};
  if (!all_are_spelt) all.spellings.clear();
  all.required = combine(RequiredText::Kind::any, std::move(branches));
  return known[pattern] = std::move(all);
}

/// Up to the next bar. (?i) lasts beyond that, to the end of its group.
RequiredTextReader::Literals RequiredTextReader::sequence(std::string_view& rest, bool& is_caseless) {
  std::vector<const RequiredText*> required;
  Literals run{.spellings = {""}};  // Since the last part that could be anything
  bool run_is_all = true;
  bool run_says_more = false;  // Than what is required already
  const auto require_run = [&] {
    if (std::exchange(run_says_more, false)) required.push_back(any_spelling(run));
  };
  while (!rest.empty() && !rest.starts_with('|')) {
    const std::string_view written = rest.substr(0, atom_length(rest));
    rest.remove_prefix(written.size());
    is_caseless = is_caseless || written == "(?i)";
    Literals part = atom(written, is_caseless);
    const auto [may_be_absent, may_recur] = take_repetition(rest);
    if (may_be_absent && may_recur) part.spellings.clear();
    if (may_be_absent && !part.spellings.empty()) part.spellings.emplace_back();
    if (!may_be_absent && part.required != nullptr) required.push_back(part.required);

    if (part.spellings.size() != 1) require_run();
    const bool was_blank = run.spellings.size() == 1 && run.spellings.front().empty();
    run.spellings = product(std::move(run.spellings), part.spellings);
    run.is_caseless = run.is_caseless || part.is_caseless;
    run_says_more = !run.spellings.empty() && (!was_blank || part.required == nullptr);
    if (!run.spellings.empty() && !may_recur) continue;
    require_run();
    run_is_all = false;
    run = part.spellings.empty() ? Literals{.spellings = {""}} : std::move(part);
    run_says_more = run.required == nullptr;
  }
  require_run();
  return {run_is_all ? std::move(run.spellings) : Strings(), run.is_caseless, all_of(std::move(required))};
}

RequiredTextReader::Literals RequiredTextReader::atom(std::string_view written, bool is_caseless) {
  const auto is_alphanumeric = [](char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0; };
  if (is_plain_letter(written[0])) return {{std::string(written)}, is_caseless};
  if (written.size() == 2 && written[0] == '\\' && !is_alphanumeric(written[1])) return {{std::string(1, written[1])}};
  if (contains(std::array<std::string_view, 6>{"^", "$", "\\b", "\\B", "(?i)", "(?-i)"}, written)) return {{""}};
  if (written.starts_with('(') && written.ends_with(')'))
    return group(written.substr(1, written.size() - 2), is_caseless);
  if (written.starts_with('[') && written.size() > 2 && !written.contains("\\Q")) {
    constexpr size_t most_letters = 3;
    const std::string_view letters = written.substr(1, written.size() - 2);
    const auto is_itself = [&](char letter) { return is_alphanumeric(letter) || is_one_of(letter, "_ =:/'\""); };
    const std::string_view but_a_dash = letters.substr(letters.starts_with('-') ? 1 : 0);
    if (letters.size() > most_letters || !std::ranges::all_of(but_a_dash, is_itself)) return {};
    Literals each{.is_caseless = is_caseless};
    for (const char letter : letters) each.spellings.emplace_back(1, letter);
    return each;
  }
  const bool is_code = written.starts_with("\\x") && written.find_first_not_of("0123456789ABCDEFabcdef", 2) >= 4;
  const bool is_class = written.size() == 2 && written[0] == '\\' && is_one_of(written[1], "dDhsStwW");
  understood_ = understood_ && (written == "." || is_code || is_class);
  return {};
}

RequiredTextReader::Literals RequiredTextReader::group(std::string_view inside, bool is_caseless) {
  const auto after = [&](char sign) { return inside.substr(inside.find(sign) + 1); };
  if (starts_with_any(inside, {"?=", "?<="}))
    return {.spellings = {""}, .required = alternatives(after('='), is_caseless).required};
  if (starts_with_any(inside, {"?!", "?<!"})) {
    alternatives(after('!'), is_caseless);  // Only to see that it is understood
    return {{""}};
  }
  if (starts_with_any(inside, {"?:", "?i:", "?-i:"})) return alternatives(after(':'), is_caseless || inside[1] == 'i');
  if (starts_with_any(inside, {"?>", "?<", "?P<"}) && !inside.starts_with("?<*"))
    return alternatives(after('>'), is_caseless);
  if (!starts_with_any(inside, {"?", "*"})) return alternatives(inside, is_caseless);
  understood_ = false;
  return {};
}

}  // namespace mkldoctor
