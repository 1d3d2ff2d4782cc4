#pragma once

#include <string>
#include <vector>

#include "util/strings.hpp"

namespace mkldoctor {

struct SettingsEntry {
  Strings section;
  std::string name;
  Strings values;
};

/// The entries of a .mkldoctor.toml, with those of a section after those above it. Throws Error.
std::vector<SettingsEntry> read_settings_file(const std::string& file);

}  // namespace mkldoctor
