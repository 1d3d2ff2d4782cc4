#include "logs/prefilter.hpp"

#include <algorithm>
#include <cstdint>

namespace mkldoctor {
namespace {

constexpr size_t cannot_be_sought = SIZE_MAX / 2;

}  // namespace

bool Prefilter::Trigger::is_confirmed_by(std::string_view line, const LetterPairs& its_pairs) const {
  for (const Choice* step = choice; step != nullptr; step = step->outer) {
    const auto is_met = [&](const RequiredText* part) {
      return part == step->chosen || part->is_met_by(line, its_pairs);
    };
    if (!std::ranges::all_of(step->all->parts, is_met)) return false;
  }
  return true;
}

bool Prefilter::add(const RequiredText* required, size_t owner) {
  if (required == nullptr) return false;
  // Short words take a pass of their own, so they are tried only where the long ones are common.
  constexpr size_t common = 4000;
  Costs& costs = cost(*required, by_long_words_) < common ? by_long_words_ : by_all_words_;
  if (cost(*required, costs) == cannot_be_sought) return false;
  add_words(*required, costs, owner, nullptr);
  return true;
}

size_t Prefilter::cost(const RequiredText& required, Costs& costs) const {
  std::vector<size_t>& known = costs.by_number;
  if (required.number >= known.size()) known.resize(2 * (required.number + 1));
  if (known[required.number] != 0) return known[required.number];
  const bool is_any = required.kind == RequiredText::Kind::any;
  size_t total = is_any ? 0 : cannot_be_sought;
  if (required.word.size() >= costs.shortest_word) total = finder_.cost(required.word);
  for (const RequiredText* part : required.parts) {
    const size_t of_part = cost(*part, costs);
    total = is_any ? std::min(total + of_part, cannot_be_sought) : std::min(total, of_part);
  }
  return known[required.number] = total;
}

void Prefilter::add_words(const RequiredText& required, Costs& costs, size_t owner, const Choice* choice) {
  if (required.kind == RequiredText::Kind::word) {
    finder_.add(required.word, required.is_caseless, triggers_.size());
    triggers_.push_back({owner, choice});
  } else if (required.kind == RequiredText::Kind::any) {
    for (const RequiredText* part : required.parts) add_words(*part, costs, owner, choice);
  } else {
    const RequiredText* cheapest =
        std::ranges::min(required.parts, {}, [&](const RequiredText* part) { return cost(*part, costs); });
    add_words(*cheapest, costs, owner, &choices_.emplace_back(Choice{&required, cheapest, choice}));
  }
}

void Prefilter::remove_if(const std::function<bool(size_t owner)>& is_unwanted) {
  finder_.remove_if([&](size_t trigger) { return is_unwanted(triggers_[trigger].owner); });
}

void Prefilter::find(std::string_view text, size_t from, size_t to,
                     const std::function<void(size_t, Trigger&)>& found) {
  finder_.find(text, from, to, [&](size_t at, size_t trigger) { found(at, triggers_[trigger]); });
}

void Prefilter::forget_judged() {
  for (Trigger& trigger : triggers_) trigger.judged_to = 0;
}

}  // namespace mkldoctor
