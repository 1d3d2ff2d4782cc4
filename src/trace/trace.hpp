#pragma once

#include "loader/loader.hpp"
#include "process/observed.hpp"

namespace mkldoctor {

struct TracedOpen {
  std::string name;    ///< As given; a relative path is made absolute
  std::string caller;  ///< Empty for the program itself
  bool is_global = false;
  bool only_if_loaded = false;           ///< RTLD_NOLOAD
  std::optional<Environment> variables;  ///< Where they differ from those at the call before
  std::optional<bool> has_failed;        ///< None where the tracer did not see the result
  std::string error;
  size_t libraries_before = 0;      ///< How many the process had loaded by then
  std::optional<DllSearch> search;  ///< Only on Windows, as is the next
  Strings added_directories;        ///< Since the call before

  auto operator<=>(const TracedOpen&) const = default;
};

/// What one program did with libraries. A forked child shares its parent's until either adds to it.
struct LoadHistory {
  std::string program;
  std::string working_directory;
  Environment variables;  ///< At its start
  Strings libraries;      ///< As the loader names them, in its order
  std::vector<TracedOpen> opens;
  std::string launched_as;  ///< The program before its links are resolved, if a traced process started it
  bool has_changed_default_search = false;  ///< It called SetDllDirectory or SetDefaultDllDirectories

  auto operator<=>(const LoadHistory&) const = default;
};

/// One program in one process: exec starts another.
struct TracedProcess {
  int pid = 0;
  std::shared_ptr<LoadHistory> history;
  Obstacle obstacle = Obstacle::none;
  bool has_started = true;
  bool is_fork = false;
  std::vector<ThreadPool> pools;
  Strings pools_before_fork;
  std::optional<Termination> termination;
  bool has_returned = false;  ///< It called exit or exec
  std::string crashed_in;
  Strings arguments;         ///< Only of a compiler
  Environment search_paths;  ///< Its LIBRARY_PATH, CPATH and the like
  size_t pools_start = 0;    ///< These two are positions in the trace
  size_t end = SIZE_MAX;
};

struct Trace {
  Environment variables;  ///< The command's own
  std::vector<TracedProcess> processes;
  bool is_cut_short = false;
  Strings confined;           ///< Programs that went where the trace cannot be reached
  bool is_from_dyld = false;  ///< It has only programs and their libraries
  bool is_mixed_up = false;   ///< Some of dyld's lines could be from any of several processes
};

/// Passes over a record that makes no sense, since a process may be killed as it writes.
Trace read_trace(std::string_view records);

/// One run of the user's command.
struct CommandRun {
  WatchedCommand command;
  CommandOutcome outcome;
  Trace trace;
  std::string last_output;
};

}  // namespace mkldoctor
