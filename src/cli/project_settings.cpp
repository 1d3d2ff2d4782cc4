#include "cli/project_settings.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <ranges>

#include "cli/settings_file.hpp"
#include "system/file_system.hpp"
#include "util/path.hpp"

namespace mkldoctor {
namespace {

constexpr const char* default_file = ".mkldoctor.toml";

struct Setting {
  std::string name;
  Strings commands;
  FileKind names = FileKind::missing;  ///< What the value is a path to, if anything
};

// The file may come from a stranger's repository. `fix` writes and `selftest` loads libraries, so it may steer neither:
// a variable or a sysroot would choose the code that they run, and a rule's remedy the files that they change.
const Strings readers = {"check", "tree", "list"};
const std::vector<Setting> allowed_settings = {
    {"ignore", {"check", "run", "fix", "selftest"}},
    {"fail-on", {"check", "run"}},
    {"format", {"check", "run"}},
    {"baseline", {"check", "run"}, FileKind::regular},
    {"rules", {"check", "run", "explain"}, FileKind::regular},
    {"env", readers},
    {"target-os", readers},
    {"sysroot", readers, FileKind::directory},
    {"loaded-by", readers, FileKind::regular},
};

CLI::Option* option_for(const Setting& setting, CLI::App& command) {
  return contains(setting.commands, command.get_name()) ? command.get_option_no_throw("--" + setting.name) : nullptr;
}

const Setting& setting_for(const SettingsEntry& entry) {
  const auto setting = std::ranges::find(allowed_settings, replace_all(lower(entry.name), "_", "-"), &Setting::name);
  if (setting == allowed_settings.end()) {
    Strings names;
    for (const Setting& allowed : allowed_settings) names.push_back(allowed.name);
    throw Error(fmt::format("`{}` cannot be set here. This file takes only NAME = VALUE lines for {}", entry.name,
                            join(names, ", ")));
  }
  if (!entry.section.empty() && !contains(setting->commands, join(entry.section, "."))) {
    throw Error(fmt::format("`{}` cannot be set under [{}]; it applies to {}", entry.name, join(entry.section, "."),
                            join(setting->commands, ", ")));
  }
  return *setting;
}

Strings values_of(const SettingsEntry& entry, const Setting& setting, const std::string& file) {
  Strings values = entry.values;
  std::erase(values, "");
  if (setting.names == FileKind::missing) return values;
  for (std::string& value : values) {
    value = path::join(path::parent(file), value);
    if (host_file_system()->status(value).kind != setting.names) {
      throw Error(fmt::format("`{}` names {}, and there is no such {}", entry.name, value,
                              setting.names == FileKind::directory ? "directory" : "file"));
    }
  }
  return values;
}

bool is_list(const CLI::Option& option) { return option.get_items_expected_max() > 1; }

bool is_settled(const CLI::Option& option, const CLI::App& command) {
  return (!is_list(option) && option.count() > 0) || (option.get_name() == "--format" && command.count("--json") > 0);
}

Settings apply_file(const std::string& file, CLI::App& command) {
  Settings applied{.file = file};
  const std::vector<SettingsEntry> entries = read_settings_file(file);
  // Backwards, so that a command's own section wins over the lines above it.
  for (const SettingsEntry& entry : std::views::reverse(entries)) {
    const Setting& setting = setting_for(entry);
    CLI::Option* option = option_for(setting, command);
    const bool is_for_another = !entry.section.empty() && entry.section.front() != command.get_name();
    if (option == nullptr || is_for_another || is_settled(*option, command)) continue;
    Strings values = values_of(entry, setting, file);
    if (!is_list(*option) && values.size() != 1) throw Error("`" + entry.name + "` takes exactly one value");
    Strings& recorded = applied.values[setting.name];
    recorded.insert(recorded.begin(), values.begin(), values.end());
    append_all(values, option->results());
    option->clear();
    option->add_result(values);
    option->run_callback();
  }
  return applied;
}

}  // namespace

void add_settings_options(CLI::App& command) {
  if (std::ranges::none_of(allowed_settings, [&](const Setting& setting) { return option_for(setting, command); }))
    return;
  CLI::Option* file =
      command.add_option("--config", "The project's settings. Default: .mkldoctor.toml in this directory");
  file->type_name("FILE");
  command.add_flag("--no-config", "Read no settings file")->excludes(file);
}

Settings apply_project_settings(CLI::App& command) {
  const CLI::Option* named = command.get_option_no_throw("--config");
  if (named == nullptr || command.count("--no-config") > 0) return {};
  const std::string file = named->empty() ? default_file : named->results().front();
  if (named->empty() && host_file_system()->status(file).kind == FileKind::missing) return {};
  try {
    return apply_file(file, command);
  } catch (const std::exception& error) {
    throw Error(file + ": " + error.what());
  }
}

}  // namespace mkldoctor
