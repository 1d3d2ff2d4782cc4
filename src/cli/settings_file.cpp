#include "cli/settings_file.hpp"

// These checks use FLT_RADIX, which libc++ leaves undefined once the <math.h> of macOS has been included.
#define TOML_DISABLE_ENVIRONMENT_CHECKS
#include <toml++/toml.h>

#include <CLI/CLI.hpp>
#include <sstream>

#include "vfs/text_file.hpp"

namespace mkldoctor {
namespace {

using SettingsEntries = std::vector<SettingsEntry>;

/// Every setting is text, so a number or a date is read as it is written.
std::string text_of(const toml::node& value) {
  if (const auto* text = value.as_string()) return text->get();
  std::ostringstream written;
  value.visit([&](const auto& typed) { written << typed; });
  return written.str();
}

void add_entries(const toml::node& value, const Strings& keys, SettingsEntries& entries) {
  if (const toml::table* table = value.as_table()) {
    for (const auto& [key, member] : *table) {
      Strings inner = keys;
      if (!member.is_table() || lower(key.str()) != "default") inner.emplace_back(key.str());
      add_entries(member, inner, entries);
    }
  } else if (value.is_array_of_tables()) {
    for (const toml::node& item : *value.as_array()) add_entries(item, keys, entries);
  } else {
    Strings& values = entries.emplace_back(Strings(keys.begin(), keys.end() - 1), keys.back()).values;
    if (!value.is_array()) return values.push_back(text_of(value));
    for (const toml::node& item : *value.as_array()) values.push_back(text_of(item));
  }
}

/// CLI11 takes a comment inside a list for an element, and that is where people say why they ignore a rule.
std::string without_comments(const std::string& text) {
  std::string result;
  for (const std::string& line : split(text, "\n")) {
    char quote = 0;
    size_t end = 0;
    for (; end < line.size() && (quote != 0 || line[end] != '#'); ++end) {
      if (quote == '"' && line[end] == '\\') {
        ++end;
      } else if (line[end] == quote) {
        quote = 0;
      } else if (quote == 0 && (line[end] == '"' || line[end] == '\'')) {
        quote = line[end];
      }
    }
    result += line.substr(0, end) + "\n";
  }
  return result;
}

/// Users have stored files that are not TOML: values without quotes, and one name on several lines.
SettingsEntries migrate_loose_form(const std::string& text) {
  std::istringstream stream(without_comments(text));
  SettingsEntries entries;
  for (CLI::ConfigItem& item : CLI::ConfigTOML().from_config(stream)) {
    std::erase(item.inputs, "%%");  // CLI11's mark between two lists of one name
    const bool opens_or_closes_a_section = item.name == "++" || item.name == "--";
    if (!opens_or_closes_a_section) entries.push_back({item.parents, item.name, item.inputs});
  }
  return entries;
}

}  // namespace

std::vector<SettingsEntry> read_settings_file(const std::string& file) {
  constexpr size_t size_limit = size_t{64} << 10;
  const SharedFileSystem files = host_file_system();
  if (files->status(file).size > size_limit) throw Error("it is larger than the limit of 64 KB");
  const Result<std::string> text = read_text(*files, file);
  if (!text) throw Error(text.error());
  if (text->contains('\0')) throw Error("it is not UTF-8 text, nor UTF-16 with a byte-order mark");
  try {
    SettingsEntries entries;
    add_entries(toml::parse(*text), {}, entries);
    std::ranges::stable_partition(entries, [](const SettingsEntry& entry) { return entry.section.empty(); });
    return entries;
  } catch (const toml::parse_error&) {
    return migrate_loose_form(*text);
  }
}

}  // namespace mkldoctor
