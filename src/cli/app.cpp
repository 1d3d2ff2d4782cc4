#include "cli/app.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include <cstdlib>
#include <exception>
#include <ranges>
#include "cli/generate.hpp"
#include "cli/options.hpp"
#include "cli/project_settings.hpp"
#include "rules/suggestion.hpp"
#include "system/file_system.hpp"
#include "system/terminal.hpp"
#include "system/watched_command.hpp"

namespace mkldoctor {
namespace {

int could_not_work = static_cast<int>(Outcome::incomplete);

using Actions = std::map<std::string, Action>;

constexpr const char* out_of_memory = "mkldoctor: out of memory; allow it more, or name less at a time\n";

[[noreturn]] void leave_if_out_of_memory() {
  try {
    if (const std::exception_ptr thrown = std::current_exception()) std::rethrow_exception(thrown);
  } catch (const std::bad_alloc&) {
    std::fputs(out_of_memory, stderr);
    std::_Exit(could_not_work);
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
  }
  std::abort();
}

Actions define_commands(CLI::App& app, const std::string& first_argument, const Strings& users_command) {
  app.set_help_flag("-h,--help", "Show this help");
  app.set_version_flag("--version", "mkldoctor " MKLDOCTOR_VERSION, "Show the version");
  app.formatter_fn([](const CLI::App* command, const std::string& /*name*/, CLI::AppFormatMode /*mode*/) {
    return help_text(usage_of(*command), text_style({}));
  });
  app.require_subcommand(1);
  add_examples(app, {{"mkldoctor run -- python train.py", "Why does this command fail, hang or run slowly?"},
                     {"mkldoctor check", "Is anything wrong in this shell, or with the project in this directory?"},
                     {"mkldoctor check ./train --log error.txt", "Why does this program fail?"},
                     {"mkldoctor fix --help", "A command's own options and examples"}});
  const std::vector<std::pair<std::string, std::function<Action(CLI::App&)>>> commands = {
      {"run", [&](CLI::App& command) { return define_run(command, users_command); }},
      {"check", define_check},
      {"fix", [&](CLI::App& command) { return define_fix(command, users_command); }},
      {"selftest", define_selftest},
      {"tree", define_tree},
      {"list", define_list},
      {"explain", define_explain},
      {"link-line", define_link_line},
      {"generate", define_generate}};
  // Defining options takes time, and only the help and `generate` describe more than one command.
  const bool needs_all = first_argument == "generate" || !contains(std::views::keys(commands), first_argument);
  Actions actions;
  for (const auto& [name, define] : commands) {
    if (!needs_all && name != first_argument) continue;
    CLI::App& command = *app.add_subcommand(name)->ignore_case();
    actions[name] = define(command);
    add_settings_options(command);
  }
  return actions;
}

std::string why_no_command(const CLI::App& app, const std::string& typed) {
  Strings names;
  for (const Usage& command : usage_of(app).commands) names.push_back(command.name);
  if (typed.starts_with('-')) return "a command must come before " + typed + ": one of " + join(names, ", ");
  const bool is_a_path = host_file_system()->status(typed).kind != FileKind::missing;
  return fmt::format("there is no command \"{}\"{}", typed,
                     is_a_path ? "; to check that path, put `check` before it" : suggestion(typed, names));
}

std::string why_unexpected(const CLI::App& command, const std::string& typed) {
  if (!typed.starts_with('-')) return fmt::format("{} does not expect \"{}\"", command.get_name(), typed);
  Strings names;
  for (const OptionUsage& option : usage_of(command).options) names.push_back(option.name);
  const std::string name = typed.substr(0, typed.find('='));
  return fmt::format("{} has no option {}{}", command.get_name(), name, suggestion(name, names));
}

void print_error(std::string_view message) {
  clear_progress();
  print_to(Stream::error, "mkldoctor: " + verbatim(message, 0));
}

void explain_bad_usage(const CLI::App& app, const CLI::ParseError& error) {
  const CLI::App* command = app.get_subcommands().empty() ? nullptr : app.get_subcommands().front();
  if (!app.remaining().empty()) {
    print_error(why_no_command(app, app.remaining().front()));
  } else if (command == nullptr) {
    fmt::print(stderr, "{}", help_text(usage_of(app), {.width = terminal_width(Stream::error)}));
    return;
  } else {
    print_error(command->remaining().empty() ? error.what() : why_unexpected(*command, command->remaining().front()));
  }
  fmt::print(stderr, "See `mkldoctor {}--help`.\n", command == nullptr ? "" : command->get_name() + " ");
}

/// Takes the user's command off the end, since CLI11 would read an argument such as "[a,b]" as a list.
Strings take_users_command(Strings& arguments) {
  const auto dashes = std::ranges::find(arguments, "--");
  if (dashes == arguments.end() || !contains(Strings{"run", "fix"}, lower(arguments.front()))) return {};
  Strings command(dashes + 1, arguments.end());
  arguments.erase(dashes, arguments.end());
  return command;
}

/// In the order that CLI11 wants, last first. `help fix` is read as `--help fix`.
Strings reversed(Strings arguments) {
  if (!arguments.empty() && arguments.front() == "help") arguments.front() = "--help";
  return {arguments.rbegin(), arguments.rend()};
}

}  // namespace

int run_command_line(int argc, char** argv) {
  CLI::App app("Diagnose and repair Intel MKL, MKLML, oneDNN and OpenMP installs", "mkldoctor");
  argv = app.ensure_utf8(argv);
  Strings arguments(argv + std::min(argc, 1), argv + argc);
  const std::string first_argument = arguments.empty() ? "" : lower(arguments.front());
  if (first_argument == "run") could_not_work = static_cast<int>(Outcome::run_failed);
  const Strings users_command = take_users_command(arguments);
  const Actions actions = define_commands(app, first_argument, users_command);
  Settings settings;
  // Freeing a large JSON value allocates, so running out of memory can happen where nothing can catch it.
  std::set_terminate(leave_if_out_of_memory);
  try {
    app.parse(reversed(arguments));
    CLI::App& command = *app.get_subcommands().front();
    settings = apply_project_settings(command);
    return static_cast<int>(actions.at(command.get_name())(settings));
  } catch (const CLI::Success& help_or_version) {
    return app.exit(help_or_version);
  } catch (const StartFailure& failure) {
    print_error(failure.what());
    if (could_not_work == static_cast<int>(Outcome::run_failed)) return failure.status;
  } catch (const CLI::ParseError& error) {
    explain_bad_usage(app, error);
  } catch (const std::bad_alloc&) {
    std::fputs(out_of_memory, stderr);
  } catch (const std::exception& error) {
    // A value that the user never typed would otherwise be a riddle.
    const std::string message = error.what();
    const auto is_quoted = [&](const std::string& value) { return message.contains(value); };
    const bool is_from_file = std::ranges::any_of(Strings{"ignore", "rules", "env"}, [&](const std::string& name) {
      return std::ranges::any_of(settings.values_of(name), is_quoted);
    });
    print_error(is_from_file ? message + " (set in " + settings.file + ")" : message);
  }
  return could_not_work;
}

}  // namespace mkldoctor
