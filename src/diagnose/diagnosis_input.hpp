#pragma once

#include <future>
#include <memory>
#include <vector>

#include "rules/make_findings.hpp"
#include "system/file_system.hpp"
#include "target/request.hpp"
#include "target/target.hpp"
#include "trace/trace.hpp"

namespace mkldoctor {

/// All that a diagnosis starts from. To try a remedy, copy it, change the variables or the files, and diagnose again.
struct DiagnosisInput {
  Request request;  ///< With its paths made absolute
  Target target;
  Environment environment_without_settings;
  SharedFileSystem files;
  std::shared_future<RuleBook> rules;  ///< Loaded at their first use; none after `open_target`
  std::vector<LogScan> logs;           ///< Read once, since one may be standard input
  std::shared_ptr<const CommandRun> run;
  bool is_trial = false;  ///< The variables or the files have been changed, and nothing has run with them
};

/// Settles the target and its files. Throws Error for a path that cannot be opened.
DiagnosisInput open_target(const Request& request);

/// The same, and loads the rules and reads the logs.
DiagnosisInput open_input(const Request& request);

}  // namespace mkldoctor
