#include "logs/prefilter.hpp"

#include <algorithm>
#include <cstdint>

#include "logs/log_window.hpp"
#include "util/terminal_text.hpp"

namespace mkldoctor {
namespace {

constexpr size_t cannot_be_sought = SIZE_MAX / 2;

}  // namespace

bool Prefilter::Trigger::is_confirmed_by(const IndexedLine& line, std::vector<const RequiredText*>& unmet) const {
  for (const Choice* level = choice; level != nullptr; level = level->outer) {
    for (const RequiredText* part : level->all->parts) {
      if (part == level->chosen) continue;
      if (contains(unmet, part)) return false;
      if (part->is_met_by(line)) continue;
      unmet.push_back(part);
      return false;
    }
  }
  return true;
}

bool Prefilter::add(const RequiredText* required, size_t owner) {
  if (required == nullptr || cost(*required) == cannot_be_sought) return false;
  add_words(*required, owner, nullptr);
  return true;
}

size_t Prefilter::cost(const RequiredText& required) {
  if (required.number >= costs_.size()) costs_.resize(2 * (required.number + 1));
  if (costs_[required.number] != 0) return costs_[required.number];
  const bool is_any = required.kind == RequiredText::Kind::any;
  size_t total = is_any ? 0 : cannot_be_sought;
  if (required.word.size() >= WordFinder::shortest_word) total = finder_.cost(required.word);
  for (const RequiredText* part : required.parts)
    total = is_any ? std::min(total + cost(*part), cannot_be_sought) : std::min(total, cost(*part));
  return costs_[required.number] = total;
}

void Prefilter::add_words(const RequiredText& required, size_t owner, const Choice* choice) {
  if (required.kind == RequiredText::Kind::word) {
    finder_.add(required.word, required.is_caseless, triggers_.size());
    triggers_.push_back({owner, choice});
  } else if (required.kind == RequiredText::Kind::any) {
    for (const RequiredText* part : required.parts) add_words(*part, owner, choice);
  } else {
    const RequiredText* cheapest =
        std::ranges::min(required.parts, {}, [&](const RequiredText* part) { return cost(*part); });
    add_words(*cheapest, owner, &choices_.emplace_back(Choice{&required, cheapest, choice}));
  }
}

void Prefilter::remove_if(const std::function<bool(size_t owner)>& is_unwanted) {
  finder_.remove_if([&](size_t trigger) { return is_unwanted(triggers_[trigger].owner); });
}

Prefilter::Found Prefilter::find(std::string_view text, size_t from, size_t to) const {
  std::vector<Place> places;
  Span span;
  IndexedLine line;
  bool can_be_judged = false;
  std::vector<size_t> judged;
  std::vector<const RequiredText*> unmet;
  const size_t stops = finder_.find(text, from, to, [&](size_t at, size_t index) {
    if (at < span.begin || at >= span.end) {
      span = line_around(text, at);
      const std::string_view whole = text.substr(span.begin, span.end - span.begin);
      // Cleaning only takes from the ends of a printable line, so what that lacks now it will lack then.
      can_be_judged = whole.size() < LogWindow::reach && is_printable_ascii(whole);
      if (can_be_judged) line.assign(whole);
      judged.clear();
      unmet.clear();
    }
    if (contains(judged, index)) return;
    if (can_be_judged) judged.push_back(index);
    if (!can_be_judged || triggers_[index].is_confirmed_by(line, unmet)) places.push_back({at, triggers_[index].owner});
  });
  return {std::move(places), stops};
}

}  // namespace mkldoctor
