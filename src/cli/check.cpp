#include <CLI/CLI.hpp>
#include <limits>

#include "cli/check_output.hpp"
#include "util/keep_until_exit.hpp"

namespace mkldoctor {
namespace {

Outcome run_check(const CheckOptions& options) {
  refuse_to_overwrite_input(options.output, options.request);
  const Baseline baseline = options.baseline.empty() ? Baseline{} : read_baseline(options.baseline);
  return report_on(keep_until_exit(open_input(options.request)), baseline, options);
}

}  // namespace

Action define_check(CLI::App& command) {
  const auto options = std::make_shared<CheckOptions>();
  Request& request = options->request;
  command.description("Diagnose programs, libraries, wheels, directories and logs");
  CLI::Option* paths =
      command.add_option("PATH", request.paths, "What to check. Default: this shell's environment and this directory")
          ->type_name("PATH");
  add_rule_options(command, request);
  CLI::Option* log_only =
      command.add_flag("--log-only", request.log_only, "Leave this machine out, for a log from elsewhere")
          ->needs("--log")
          ->excludes(paths);
  add_host_option(command, request);
  command.add_option("--pid", request.pid, "Check what a running Linux process has mapped")
      ->type_name("N")
      ->check(CLI::Range(1, std::numeric_limits<int>::max()))
      ->excludes(log_only);
  command
      .add_option("--bundle", request.bundle, "Check that a directory about to be shipped holds all that any CPU needs")
      ->type_name("DIR")
      ->excludes(log_only);
  add_target_options(command, request);
  add_report_options(command, *options);
  add_examples(command, {{"mkldoctor check ./train", "A program, and all that it will load"},
                         {"mkldoctor check \"$CONDA_PREFIX\"", "A conda or virtual environment"},
                         {"make 2>&1 | mkldoctor check --log -", "A build that fails"},
                         {"mkldoctor check --sysroot /mnt/c /mnt/c/app/train.exe", "A Windows program, from WSL"},
                         {"mkldoctor check --format markdown", "A block to paste into a bug report"}});
  return [options](const Settings& settings) {
    options->request.settings = settings;
    return run_check(*options);
  };
}

}  // namespace mkldoctor
