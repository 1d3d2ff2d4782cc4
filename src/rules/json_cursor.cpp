#include "rules/json_cursor.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <optional>

#include "rules/suggestion.hpp"
#include "util/error.hpp"

namespace mkldoctor {
namespace {

/// As in ".matches[0].log"; nothing when `wanted` is not within `value`.
std::optional<std::string> path_to(const nlohmann::json* wanted, const nlohmann::json& value, int depth = 0) {
  constexpr int deepest = 16;  // Deeper than the format goes; a malformed file may be nested without end
  if (&value == wanted) return "";
  if (!value.is_structured() || depth == deepest) return std::nullopt;
  for (const auto& item : value.items()) {
    if (const auto rest = path_to(wanted, item.value(), depth + 1))
      return (value.is_array() ? "[" + item.key() + "]" : "." + item.key()) + *rest;
  }
  return std::nullopt;
}

}  // namespace

void JsonCursor::fail(const std::string& problem) const {
  const std::string path = path_to(nearest_, *owner_->value).value_or("");
  throw Error(fmt::format("{}{}: {}", owner_->name, path.empty() ? "" : ", " + path.substr(1), problem));
}

JsonCursor JsonCursor::inner(const nlohmann::json* value) const {
  JsonCursor cursor = *this;
  cursor.value_ = value;
  if (value != nullptr) cursor.nearest_ = value;
  return cursor;
}

JsonCursor JsonCursor::operator[](std::string_view key) const {
  if (!value_) return *this;
  if (!value_->is_object()) fail(fmt::format("expected an object, found {}", value_->type_name()));
  const auto member = value_->find(key);
  return inner(member == value_->end() ? nullptr : &*member);
}

JsonCursor JsonCursor::required(std::string_view key) const {
  JsonCursor member = (*this)[key];
  if (!member) fail(fmt::format("\"{}\" is missing", key));
  return member;
}

void JsonCursor::allow_only(const Strings& keys) const {
  if (!value_->is_object()) fail(fmt::format("expected an object, found {}", value_->type_name()));
  for (const auto& [key, member] : value_->get_ref<const nlohmann::json::object_t&>()) {
    if (!contains(keys, key)) fail(fmt::format("unknown key \"{}\"{}", key, suggestion(key, keys)));
  }
}

bool JsonCursor::is_list() const { return value_ && value_->is_array(); }

bool JsonCursor::is_text() const { return value_ && value_->is_string(); }

std::string JsonCursor::text() const {
  if (!value_) return "";
  if (!value_->is_string()) fail(fmt::format("expected a string, found {}", value_->type_name()));
  return value_->get<std::string>();
}

size_t JsonCursor::count() const {
  if (!value_) return 0;
  if (!value_->is_number_unsigned()) fail("expected a whole number");
  return value_->get<size_t>();
}

bool JsonCursor::flag() const {
  if (value_ && !value_->is_boolean()) fail("expected true or false");
  return value_ && value_->get<bool>();
}

Severity JsonCursor::severity() const {
  for (const Severity severity : {Severity::note, Severity::warning, Severity::error}) {
    if (to_string(severity) == lower(text())) return severity;
  }
  fail(fmt::format(R"("{}" is no severity; use "error", "warning" or "note")", text()));
}

std::vector<JsonCursor> JsonCursor::items() const {
  std::vector<JsonCursor> items;
  if (!value_) return items;
  if (!value_->is_array()) fail(fmt::format("expected an array, found {}", value_->type_name()));
  items.reserve(value_->size());
  for (const nlohmann::json& item : *value_) items.push_back(inner(&item));
  return items;
}

std::vector<std::pair<std::string, JsonCursor>> JsonCursor::members() const {
  std::vector<std::pair<std::string, JsonCursor>> members;
  if (!value_) return members;
  if (!value_->is_object()) fail(fmt::format("expected an object, found {}", value_->type_name()));
  for (const auto& [key, member] : value_->get_ref<const nlohmann::json::object_t&>())
    members.emplace_back(key, inner(&member));
  return members;
}

}  // namespace mkldoctor
