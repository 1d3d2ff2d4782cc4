#include "rules/rule_book.hpp"

#include <fmt/format.h>

#include <list>
#include <set>

#include "rules/rule_file.hpp"
#include "rules/suggestion.hpp"
#include "util/embedded_data.hpp"
#include "vfs/text_file.hpp"

namespace mkldoctor {
namespace {

bool is_met(const Pattern& condition, const Field& field) {
  if (field.values.empty()) return condition.matches("");
  return std::ranges::any_of(field.values, [&](const std::string& value) { return condition.matches(value); });
}

}  // namespace

bool Conditions::hold_for(const Fields& fields) const {
  const auto holds = [&](const auto& condition) {
    const auto& [name, pattern] = condition;
    return is_met(pattern, fields.contains(name) ? fields.at(name) : Field());
  };
  return std::ranges::all_of(when, holds) && std::ranges::none_of(unless, holds);
}

bool Conditions::may_hold_for(const Fields& some_fields) const {
  return std::ranges::all_of(some_fields, [&](const auto& field) {
    const auto& [name, value] = field;
    return (!when.contains(name) || is_met(when.at(name), value)) &&
           (!unless.contains(name) || !is_met(unless.at(name), value));
  });
}

const Rule* RuleBook::find(std::string_view id) const {
  const auto rule = std::ranges::find(rules, id, &Rule::id);
  return rule == rules.end() ? nullptr : &*rule;
}

RuleBook load_rules(const Strings& user_files, bool with_examples) {
  std::vector<RuleFile> files = {
      {.name = "known_issues.json", .text = embedded_data().at("known_issues.json"), .built_in = !with_examples}};
  std::list<std::string> texts;
  for (const std::string& path : user_files)
    files.push_back({.name = path, .text = texts.emplace_back(read_user_text(path, "rule file", 4))});
  return read_rule_files(files);
}

RuleBook built_in_rules_for(const Observations& observations) {
  std::set<std::string> kinds;
  for (const Observation& observation : observations) kinds.insert(fmt::format(R"("{}")", observation.kind));
  // The build takes out the line ends, and a quote within a string is escaped, so this can only lie between two rules.
  constexpr std::string_view between_rules = R"(},{"id":)";
  constexpr std::string_view opening = R"("rules": [)";
  constexpr std::string_view closing = "]}";
  std::string_view rest = embedded_data().at("known_issues.json");
  const std::string_view head = rest.substr(0, rest.find(opening) + opening.size());
  rest = rest.substr(head.size(), rest.rfind(closing) - head.size());
  Strings wanted;
  while (!rest.empty()) {
    const std::string_view rule = rest.substr(0, std::min(rest.find(between_rules), rest.size() - 1) + 1);
    if (std::ranges::any_of(kinds, [&](const std::string& kind) { return rule.contains(kind); }))
      wanted.emplace_back(rule);
    rest.remove_prefix(std::min(rule.size() + 1, rest.size()));
  }
  if (wanted.empty()) return {};
  const std::string text = fmt::format("{}{}{}", head, join(wanted, ","), closing);
  return read_rule_files({{.name = "known_issues.json", .text = text, .built_in = true}});
}

const Rule& known_rule(const RuleBook& rules, const std::string& id) {
  if (const Rule* rule = rules.find(id)) return *rule;
  Strings known;
  for (const Rule& rule : rules.rules) {
    if (lower(rule.id) == lower(id)) return rule;
    known.push_back(rule.id);
  }
  throw Error(fmt::format("there is no rule \"{}\"{} (`mkldoctor explain` lists them)", id, suggestion(id, known)));
}

}  // namespace mkldoctor
