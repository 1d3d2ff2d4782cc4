#include "cli/check_output.hpp"

#include <CLI/CLI.hpp>

#include "cli/baseline.hpp"
#include "cli/options.hpp"
#include "diagnose/diagnose.hpp"
#include "inventory/read_machine.hpp"
#include "report/check_report.hpp"
#include "system/host.hpp"
#include "util/keep_until_exit.hpp"
#include "util/quoting.hpp"
#include "util/safe_text.hpp"

namespace mkldoctor {
namespace {

/// Empty for a live process, which only `check` takes, and where `command` takes no command.
std::string command_for_same_target(const std::string& command, const Request& request) {
  if (request.pid || request.log_only || (command == "selftest" && !request.command.empty())) return "";
  Strings subjects = request.paths;
  if (!request.bundle.empty() && command != "selftest") subjects.emplace_back("--bundle");
  if (!request.bundle.empty()) subjects.push_back(request.bundle);
  std::string line = "mkldoctor " + command;
  for (const std::string& word :
       request.command.empty() ? request.arguments_for(subjects) : request.arguments_for_command())
    line += " " + shell_quote(word, host_target().os);
  return line;
}

std::string render(const CheckReport& report, const OutputOptions& output) {
  if (output.format == "json") return check_json(report);
  if (output.format == "sarif") return check_sarif(report);
  if (output.format == "junit") return check_junit(report);
  if (output.format == "markdown") return check_markdown(report, host_target());
  return check_text(report, text_style(output));
}

void add_derivation(Finding& finding) {
  for (const std::string& line : finding.derivation)
    finding.evidence.push_back({(&line == finding.derivation.data() ? "fired: " : "folded in: ") + line});
}

}  // namespace

void add_report_options(CLI::App& command, CheckOptions& options) {
  add_output_options(command, options.output, {"text", "json", "sarif", "junit", "markdown"});
  command.add_option("--fail-on", options.fail_on, "The least severity that gives exit status 1. Default: error")
      ->transform(one_of({"error", "warning", "never"}));
  command.add_option("--baseline", options.baseline, "Fail only on findings that this earlier JSON report lacks")
      ->type_name("FILE");
  command.add_flag("--explain-matches", options.explain_matches, "Show which match fired, and what was folded into it");
}

Outcome report_on(const DiagnosisInput& input, const Baseline& baseline, const CheckOptions& options) {
  CheckReport report{.diagnosis = diagnose(input, keep_until_exit(gather(input))),
                     .request = input.request,
                     .selftest_command = command_for_same_target("selftest", options.request),
                     .fix_command = command_for_same_target("fix --dry-run", options.request),
                     .system_name = os_release_field("PRETTY_NAME", input.target, *input.files)};
  if (options.fail_on == "warning") report.fail_on = Severity::warning;
  if (options.fail_on == "never") report.fail_on.reset();
  if (!options.baseline.empty()) report.baselined = take_baselined(report.diagnosis, baseline);
  for (const LogScan& log : input.logs) {
    if (log.is_empty) report.empty_logs.push_back(log.name);
  }
  if (options.explain_matches) std::ranges::for_each(report.diagnosis.findings, add_derivation);
  Settings& settings = report.request.settings;
  settings.hidden_findings = hidden_by_settings(input, report.diagnosis.ignored, report.all_findings());
  if (settings.values.contains("baseline")) *settings.hidden_findings += report.baselined->size();
  write_report(options.output, render(report, options.output));
  if (report.has_failures()) return Outcome::findings;
  if (report.is_complete()) return Outcome::clean;
  const bool has_said_so = options.output.format == "text" && options.output.file.empty();
  if (!has_said_so)
    print_to(Stream::error, "mkldoctor: " + printable(incomplete_words(report.diagnosis.not_checked)) + "\n");
  return Outcome::incomplete;
}

}  // namespace mkldoctor
