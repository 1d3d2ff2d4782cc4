#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "rules/finding.hpp"
#include "util/strings.hpp"

namespace mkldoctor {

/// A value of a JSON file together with its place, so that every complaint about it can say where it is.
/// A member that is absent reads as empty.
class JsonCursor {
 public:
  JsonCursor(const nlohmann::json* value, std::string owner)
      : value_(value), nearest_(value), owner_(std::make_shared<Owner>(Owner{value, std::move(owner)})) {}

  /// Throws Error.
  [[noreturn]] void fail(const std::string& problem) const;

  explicit operator bool() const { return value_ != nullptr; }
  [[nodiscard]] JsonCursor operator[](std::string_view key) const;
  [[nodiscard]] JsonCursor required(std::string_view key) const;
  void allow_only(const Strings& keys) const;
  /// The same value, with places counted from it and called `owner`.
  [[nodiscard]] JsonCursor called(std::string owner) const { return {value_, std::move(owner)}; }

  [[nodiscard]] bool is_list() const;
  [[nodiscard]] bool is_text() const;
  /// A string, or each of a list of them.
  [[nodiscard]] std::vector<JsonCursor> one_or_more() const { return is_list() ? items() : std::vector{*this}; }
  [[nodiscard]] std::string text() const;
  [[nodiscard]] size_t count() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] Severity severity() const;
  [[nodiscard]] std::vector<JsonCursor> items() const;
  [[nodiscard]] std::vector<std::pair<std::string, JsonCursor>> members() const;

 private:
  struct Owner {
    const nlohmann::json* value;
    std::string name;
  };

  [[nodiscard]] JsonCursor inner(const nlohmann::json* value) const;

  const nlohmann::json* value_;
  const nlohmann::json* nearest_;  ///< The value, or what lacks it. Its path is worked out only for a complaint
  std::shared_ptr<const Owner> owner_;
};

}  // namespace mkldoctor
