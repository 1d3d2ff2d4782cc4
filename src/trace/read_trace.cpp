// The records of src/tracer, each "PID KIND VALUE":
//   settings DIRECTORY, variable NAME=VALUE, more TEXT    for the next launch, start or dlopen
//   launch ID OBSTACLE PROGRAM, spawned ID PID            before exec or posix_spawn, and if that returns
//   start ID PARENT PROGRAM, forking, fork PARENT
//   library PATH, caller PATH, dlopen MODE NAME, opened NAME, failed NAME, dlerror TEXT, overflow
//   threads COUNT CPUS LIBRARY
//   argument TEXT, continued TEXT, search NAME=VALUE      of a compiler
//   leaving CALL, stayed                                  around a call that may hide the trace from the process
//   crash LIBRARY, exit, ended PID STATUS                 the last from its parent; PID is 0 for system()
// Those of src/system/windows/debuggee.cpp, which writes some of the above too:
//   created PROGRAM, initial                              the last says that the settings are those of its start
//   running, exited STATUS                                its imports have been bound; it has ended
//   directory PATH, setdirectory PATH, restricted         AddDllDirectory, SetDllDirectory, SetDefaultDllDirectories
//   loadlibrary FLAGS NAME, unloaded PATH                 the last for a DLL whose load failed

#include <algorithm>
#include <charconv>
#include <unordered_map>

#include <utility>
#include "trace/trace.hpp"
#include "util/path.hpp"

namespace mkldoctor {
namespace {

std::string_view take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find(' '));
  text.remove_prefix(std::min(text.size(), word.size() + 1));
  return word;
}

int take_number(std::string_view& text) {
  const std::string_view word = take_word(text);
  int number = 0;
  std::from_chars(word.data(), word.data() + word.size(), number);
  return number;
}

Obstacle obstacle_named(std::string_view word) {
  using enum Obstacle;
  static const std::map<std::string_view, Obstacle> obstacles = {
      {"static", static_link},  {"setuid", setuid},        {"musl", musl}, {"32-bit", narrow}, {"foreign", foreign},
      {"sanitized", sanitized}, {"unreadable", unreadable}};
  return obstacles.contains(word) ? obstacles.at(word) : none;
}

/// From Linux's wait status.
Termination termination_of(int status) {
  const int signal = status & 0x7f;
  return {signal == 0 ? status >> 8 & 0xff : 128 + signal, signal};
}

/// From the flags of LoadLibraryEx.
DllSearch search_of(int flags, bool is_restricted_by_default) {
  constexpr int altered_search_path = 0x8;
  constexpr int search_dll_load_directory = 0x100;
  constexpr int any_search_flag = 0x1f00;
  if ((flags & search_dll_load_directory) != 0) return DllSearch::restricted;
  if ((flags & any_search_flag) != 0) return DllSearch::application;
  if ((flags & altered_search_path) != 0) return is_restricted_by_default ? DllSearch::restricted : DllSearch::altered;
  return is_restricted_by_default ? DllSearch::application : DllSearch::standard;
}

class TraceReader {
 public:
  void take(std::string_view record) {
    ++position_;
    const int pid = take_number(record);
    const std::string_view kind = take_word(record);
    Writer& writer = writers_[pid];
    if (kind == "settings" || kind == "variable" || kind == "more") return take_setting(writer, kind, record);
    if (kind == "launch") return launch(pid, writer, record);
    if (kind == "spawned") return spawned(writer, record);
    if (kind == "start") return start(pid, writer, record);
    if (kind == "created") return create(pid, writer, record);
    if (kind == "fork") return fork(pid, writer, take_number(record));
    if (kind == "ended") return ended(writer, record);
    if (kind == "leaving") return leave(writer, record);
    if (kind == "stayed" && writer.leaving) confined_.erase(*std::exchange(writer.leaving, {}));
    if (!writer.process) return;
    take_event(writer, trace_.processes[*writer.process], kind, record);
    take_windows_event(writer, trace_.processes[*writer.process], kind, record);
  }

  Trace finish() {
    for (const auto& [position, program] : confined_) append_once(trace_.confined, program);
    std::erase_if(trace_.processes, [](const TracedProcess& process) { return !process.history; });
    return std::move(trace_);
  }

 private:
  /// What is known under one process id.
  struct Writer {
    std::optional<size_t> process;
    std::optional<size_t> launch;  ///< Of a program that has not been seen to start
    std::optional<Environment> variables;
    std::string last_variable;
    std::string directory;
    std::string caller;
    std::optional<TracedProcess> at_fork;
    std::optional<size_t> leaving;  ///< Its key in `confined_`
    int shell = 0;                  ///< The latest that system() started
    Strings added_directories;
    bool is_search_restricted = false;
  };

  static void take_setting(Writer& writer, std::string_view kind, std::string_view value) {
    if (kind == "settings") {
      writer.directory = value;
      writer.variables.emplace();
    } else if (writer.variables && kind == "more") {
      (*writer.variables)[writer.last_variable] += value;
    } else if (writer.variables && value.contains('=')) {
      writer.last_variable = value.substr(0, value.find('='));
      (*writer.variables)[writer.last_variable] = value.substr(value.find('=') + 1);
    }
  }

  static std::string absolute(const Writer& writer, std::string_view name) {
    return name.contains('/') && !starts_with_any(name, {"/", "$"}) ? path::normal(path::join(writer.directory, name))
                                                                    : std::string(name);
  }

  size_t add_process(int pid, Writer& writer, std::string_view program) {
    LoadHistory history{replace_all(path::join(writer.directory, program), "/./", "/"), writer.directory,
                        std::exchange(writer.variables, {}).value_or(Environment())};
    if (trace_.processes.empty()) trace_.variables = history.variables;
    trace_.processes.push_back({.pid = pid, .history = std::make_shared<LoadHistory>(std::move(history))});
    return trace_.processes.size() - 1;
  }

  void launch(int pid, Writer& writer, std::string_view value) {
    const std::string id(take_word(value));
    const Obstacle obstacle = obstacle_named(take_word(value));
    writer.launch = launches_[id] = add_process(pid, writer, value);
    trace_.processes.back().obstacle = obstacle;
    trace_.processes.back().has_started = false;
  }

  void spawned(Writer& writer, std::string_view value) {
    const auto launch = launches_.find(std::string(take_word(value)));
    const int child = take_number(value);
    writer.launch.reset();
    if (launch == launches_.end()) return;
    TracedProcess& process = trace_.processes[launch->second];
    process.pid = child;
    if (child < 0) process.history.reset();
    if (process.history) writers_[child].launch = launch->second;
  }

  void replace_program(Writer& writer) {
    if (!writer.process) return;
    TracedProcess& old = trace_.processes[*std::exchange(writer.process, {})];
    old.has_returned = true;
    old.end = std::min(old.end, position_);
    // It forked only to start another program.
    if (old.is_fork && old.pools.empty() && old.history.use_count() > 1) old.history.reset();
  }

  void start(int pid, Writer& writer, std::string_view value) {
    const std::string id(take_word(value));
    const int parent = take_number(value);
    if (id == "-") writers_[parent].shell = pid;
    std::string launched_as;
    if (const auto launch = launches_.extract(id);
        launch && trace_.processes[launch.mapped()].obstacle == Obstacle::none) {
      if (const auto history = std::exchange(trace_.processes[launch.mapped()].history, nullptr))
        launched_as = history->program;
    }
    replace_program(writer);
    writer.launch.reset();
    writer.process = add_process(pid, writer, value);
    trace_.processes.back().history->launched_as = launched_as;
  }

  void create(int pid, Writer& writer, std::string_view program) {
    writer = {};  // Windows soon uses a process id again
    writer.process = add_process(pid, writer, program);
    trace_.processes.back().has_started = false;
  }

  void fork(int pid, Writer& writer, int parent) {
    writer = {.directory = writers_[parent].directory};
    const std::optional<TracedProcess>& original = writers_[parent].at_fork;
    if (!original) return;
    TracedProcess child{
        .pid = pid, .history = original->history, .is_fork = true, .pools_before_fork = original->pools_before_fork};
    for (const ThreadPool& pool : original->pools) append_once(child.pools_before_fork, pool.library);
    writer.process = trace_.processes.size();
    trace_.processes.push_back(std::move(child));
  }

  void ended(const Writer& parent, std::string_view value) {
    const int pid = take_number(value);
    Writer& child = writers_[pid == 0 ? parent.shell : pid];
    if (child.launch) replace_program(child);
    const std::optional<size_t> index = child.launch ? child.launch : child.process;
    child.launch = child.process = std::nullopt;
    if (!index) return;
    TracedProcess& process = trace_.processes[*index];
    process.termination = termination_of(take_number(value));
    process.end = std::min(process.end, position_);
  }

  void leave(Writer& writer, std::string_view call) {
    confined_[position_] = writer.process ? trace_.processes[*writer.process].history->program : "a child process";
    // A sandbox is cloned by a raw system call, and changes its root by another.
    if (writer.process || call != "mount") writer.leaving = position_;
  }

  static LoadHistory& own_history(TracedProcess& process) {
    if (process.history.use_count() > 1) process.history = std::make_shared<LoadHistory>(*process.history);
    return *process.history;
  }

  static void add_open(Writer& writer, LoadHistory& history, std::string_view value) {
    constexpr int rtld_global = 0x100;
    constexpr int rtld_noload = 4;
    const int mode = take_number(value);
    history.opens.push_back({.name = absolute(writer, value),
                             .caller = absolute(writer, writer.caller),
                             .is_global = (mode & rtld_global) != 0,
                             .only_if_loaded = (mode & rtld_noload) != 0,
                             .variables = std::exchange(writer.variables, {}),
                             .libraries_before = history.libraries.size()});
  }

  void add_pool(const Writer& writer, TracedProcess& process, std::string_view value) const {
    ThreadPool pool{.threads = take_number(value) + 1, .cpus = take_number(value)};
    pool.library = absolute(writer, value);
    if (process.pools_start == 0) process.pools_start = position_;
    const auto known = std::ranges::find(process.pools, pool.library, &ThreadPool::library);
    if (known == process.pools.end()) return process.pools.push_back(pool);
    known->threads = std::max(known->threads, pool.threads);
    known->cpus = std::max(known->cpus, pool.cpus);
  }

  void take_event(Writer& writer, TracedProcess& process, std::string_view kind, std::string_view value) {
    if (kind == "library") {
      // One that was found through an empty entry of a search path has a bare name.
      const std::string library =
          path::is_absolute(value) ? std::string(value) : path::normal(path::join(writer.directory, value));
      if (!contains(process.history->libraries, library)) own_history(process).libraries.push_back(library);
    }
    if (kind == "caller") writer.caller = value;
    if (kind == "dlopen") add_open(writer, own_history(process), value);
    if (kind == "opened" || kind == "failed") {
      // A constructor may have opened others in between.
      auto& opens = own_history(process).opens;
      const auto open = std::find_if(opens.rbegin(), opens.rend(),
                                     [&](const TracedOpen& one) { return one.name == absolute(writer, value); });
      if (open != opens.rend()) open->has_failed = kind == "failed";
      // Windows reports a DLL as it maps it, before it has looked for the imports.
      Strings& libraries = process.history->libraries;
      if (open != opens.rend() && open->search && kind == "failed")
        libraries.resize(std::min(libraries.size(), open->libraries_before));
    }
    if (kind == "dlerror") {
      auto& opens = own_history(process).opens;
      const auto open =
          std::find_if(opens.rbegin(), opens.rend(), [](const TracedOpen& one) { return one.has_failed != false; });
      if (open != opens.rend()) open->error = value;
    }
    if (kind == "argument") process.arguments.emplace_back(value);
    if (kind == "continued" && !process.arguments.empty()) process.arguments.back() += value;
    if (kind == "search" && value.contains('='))
      process.search_paths[std::string(value.substr(0, value.find('=')))] = value.substr(value.find('=') + 1);
    if (kind == "threads") add_pool(writer, process, value);
    if (kind == "forking") writer.at_fork = process;
    if (kind == "crash") process.crashed_in = absolute(writer, value);
    if (kind == "exit") std::tie(process.has_returned, process.end) = std::pair(true, position_);
    trace_.is_cut_short |= kind == "overflow";
  }

  void take_windows_event(Writer& writer, TracedProcess& process, std::string_view kind, std::string_view value) {
    LoadHistory& history = *process.history;
    if (kind == "initial") {
      history.working_directory = writer.directory;
      history.variables = std::exchange(writer.variables, {}).value_or(Environment());
      if (writer.process == 0) trace_.variables = history.variables;
    }
    if (kind == "running") process.has_started = true;
    if (kind.ends_with("directory") && !value.empty()) writer.added_directories.emplace_back(value);
    if ((kind == "setdirectory" && !value.empty()) || kind == "restricted") history.has_changed_default_search = true;
    if (kind == "restricted") writer.is_search_restricted = true;
    if (kind == "unloaded") std::erase(history.libraries, value);
    if (kind == "loadlibrary") {
      const int flags = take_number(value);
      add_open(writer, history, "0 " + std::string(value));
      history.opens.back().search = search_of(flags, writer.is_search_restricted);
      history.opens.back().added_directories = std::exchange(writer.added_directories, {});
    }
    if (kind == "exited")
      std::tie(process.termination, process.end) = std::pair(Termination{take_number(value)}, position_);
  }

  Trace trace_;
  std::unordered_map<int, Writer> writers_;
  std::unordered_map<std::string, size_t> launches_;
  std::map<size_t, std::string> confined_;
  size_t position_ = 0;
};

}  // namespace

Trace read_trace(std::string_view records) {
  constexpr size_t largest_trace = size_t{1} << 30;  // The tracer stops there
  const bool is_full = records.size() >= largest_trace;
  TraceReader reader;
  for (size_t end = 0; (end = records.find('\0')) != std::string_view::npos; records.remove_prefix(end + 1))
    reader.take(records.substr(0, end));
  Trace trace = reader.finish();
  trace.is_cut_short |= is_full || trace.processes.empty();
  return trace;
}

}  // namespace mkldoctor
