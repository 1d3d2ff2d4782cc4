#pragma once

#include <vector>

#include "inventory/machine.hpp"
#include "mkl/install.hpp"
#include "process/process.hpp"
#include "project/project.hpp"
#include "target/target.hpp"
#include "trace/replay.hpp"
#include "util/observation.hpp"

namespace mkldoctor {

/// All that was read from the target. Checks see this and nothing else.
struct Snapshot {
  Target target;
  Machine machine;
  std::vector<Install> installs;
  std::vector<Process> processes;
  std::vector<Project> projects;
  std::vector<LibraryUse> uses;  ///< Of Python packages
  std::shared_ptr<const CommandRun> run;
  std::vector<NotChecked> not_checked;
  bool working_directory_is_project = false;
  std::shared_ptr<const void>
      open_files;  ///< Closing each takes time, which a command that ends with the snapshot saves
};

}  // namespace mkldoctor
