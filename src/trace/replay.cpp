#include "trace/replay.hpp"

#include <ranges>
#include <set>

#include <utility>
#include "inventory/identify.hpp"
#include "mkl/library_name.hpp"
#include "process/python.hpp"
#include "util/path.hpp"

namespace mkldoctor {
namespace {

/// Microsoft's C runtime, linked into any DLL, asks for these whenever it first needs one, even while exiting.
bool is_api_set_probe(const TracedOpen& open) {
  return open.search && starts_with_any(lower(open.name), {"api-ms-", "ext-ms-", "kernel32", "kernelbase"});
}

class Replayer {
 public:
  Replayer(const ProcessGroup& group, const CommandRun& run, TargetCaches& caches)
      : history_(*group.history), observed_(group.observed), run_(run), caches_(caches) {
    for (const std::string& library : history_.libraries) {
      const size_t position = static_cast<size_t>(&library - history_.libraries.data());
      positions_.emplace(path::file_name(library), position);
      if (const SharedBinary binary = is_windows_itself(library) ? nullptr : caches.binaries.find(library))
        positions_.emplace(binary->soname, position);
      loaded_stems_.insert(parse_library_name(library).stem);
    }
  }

  ProcessSpec spec() {
    // A virtual environment's interpreter is a link, and only its own path tells the environment.
    const bool has_link =
        !history_.launched_as.empty() && caches_.files.real_path(history_.launched_as) == history_.program;
    const std::string& program = has_link ? history_.launched_as : history_.program;
    ProcessSpec spec{.subject = program, .program = program, .skip_unless_uses_mkl = true};
    if (const auto prefix = python_prefix_of(program, caches_.files))
      spec.python = python_host(*prefix, caches_).python;
    spec.variables = {run_.trace.variables, history_.variables};
    spec.overrides.delay_imports_see_added_directories = history_.has_changed_default_search;
    // With no trace of its own, it is taken as `check` would take it.
    spec.lists_all_calls = observed_.has_started;
    bool has_called_mkl = false;
    for (const TracedOpen& open : history_.opens) {
      if (!open.added_directories.empty()) spec.events.emplace_back(fixed_search_directories(open.added_directories));
      if (open.variables && !has_called_mkl) set_variables(*open.variables, spec);
      if (is_windows_itself(open.caller) || is_api_set_probe(open)) continue;
      if (!is_mkl(open.caller)) {
        add_open(open, spec);
      } else if (!std::exchange(has_called_mkl, true)) {
        spec.events.emplace_back(FirstMklCall{});
      }
    }
    spec.observed = observed_;
    return spec;
  }

  /// False when the model has loaded just what the process did.
  bool correct(ProcessSpec& spec, const LoadGraph& graph) const {
    std::set<std::string> modelled;
    for (const Module& module : graph.modules) modelled.insert(module.real_path);
    bool differs = false;
    for (const std::string& library : history_.libraries) {
      const SharedBinary binary = is_windows_itself(library) ? nullptr : caches_.binaries.find(library);
      if (!binary || modelled.contains(caches_.files.real_path(library))) continue;
      differs = true;
      for (const std::string& name : {path::file_name(library), binary->soname})
        spec.overrides.mapped[binary->os == Os::windows ? lower(name) : name] = library;
      // glibc opens some by itself. One that is loaded by then is not loaded again.
      spec.events.emplace_back(OpenLibrary{library});
    }
    return differs;
  }

 private:
  /// The system's own DLLs load one another by rules of their own. People copy ours into System32 too.
  [[nodiscard]] bool is_windows_itself(const std::string& library) const {
    const Target& target = caches_.target;
    if (target.os != Os::windows || is_mkl_or_openmp(path::file_name(library))) return false;
    // Wine maps its own from outside the drive. The first of a process is ntdll.dll.
    const std::string first = history_.libraries.empty() ? "" : history_.libraries.front();
    return (first.ends_with("/ntdll.dll") && path::parent(library) == path::parent(first)) ||
           path::is_within(lower(library),
                           lower(target.host_path(target.variable("SystemRoot").value_or("C:/Windows"))));
  }

  [[nodiscard]] bool is_mkl(const std::string& library) const {
    const SharedBinary binary = library.empty() ? nullptr : caches_.binaries.find(library);
    return binary && identify(*binary, caches_.files.real_path(library)).product == Product::mkl;
  }

  void set_variables(const Environment& now, ProcessSpec& spec) const {
    Environment& own = spec.variables.own;
    // The loader has read its own variables at the start.
    std::erase_if(own, [](const auto& variable) { return !variable.first.starts_with("LD_"); });
    for (const auto& variable : now) {
      if (!variable.first.starts_with("LD_")) own.insert(variable);
    }
  }

  [[nodiscard]] bool has_failed(const TracedOpen& open) const {
    const size_t loaded_after =
        &open == &history_.opens.back() ? history_.libraries.size() : std::next(&open)->libraries_before;
    const auto found = positions_.find(path::file_name(open.name));
    return open.has_failed.value_or(found == positions_.end() || found->second >= loaded_after);
  }

  /// The error code names no DLL. So it is the last to fail, if nothing was loaded afterwards or the output names it.
  [[nodiscard]] bool is_last_failure_on_windows(const TracedOpen& open) const {
    bool has_gone_on = false;
    for (const TracedOpen& later : history_.opens | std::views::reverse) {
      if (is_windows_itself(later.caller) || is_api_set_probe(later)) continue;
      if (later.has_failed == true) {
        const std::string name = lower(path::file_name(open.name));
        return later.name == open.name &&
               (!has_gone_on || lower(run_.last_output).contains(name.substr(0, name.find('.'))));
      }
      has_gone_on = true;
    }
    return false;
  }

  /// Programs try libraries that they can do without, so a failure counts only where the process died of it.
  [[nodiscard]] bool is_fatal(const TracedOpen& open) const {
    if (!observed_.has_failed || loaded_stems_.contains(parse_library_name(open.name).stem)) return false;
    // MKLML and Intel's OpenMP look for profilers and allocators that they can do without.
    if (open.search && is_mkl_or_openmp(path::file_name(open.caller)) && !is_mkl_or_openmp(path::file_name(open.name)))
      return false;
    if (open.search) return is_last_failure_on_windows(open);
    if (!open.error.empty() && run_.last_output.contains(open.error)) return true;
    return &open == &history_.opens.back() &&
           std::ranges::any_of(split(open.name + " " + open.error, " :"),
                               [](const std::string& word) { return is_mkl_or_openmp(word); });
  }

  void add_open(const TracedOpen& open, ProcessSpec& spec) {
    const bool failed = has_failed(open);
    // A signal may have come before the result could be recorded.
    if (failed && !open.has_failed && open.error.empty() && &open == &history_.opens.back() &&
        observed_.termination.value_or(Termination()).signal != 0)
      return;
    if (failed && (open.only_if_loaded || !failed_names_.insert(open.name).second)) return;
    if (failed) observed_.failed_opens.push_back({open.name, open.error});
    if (failed && !is_fatal(open)) return;
    if (!failed && !opened_.emplace(open.name, open.is_global).second) return;
    if (failed && open.search) spec.overrides.plug_in_search = *open.search;
    const bool is_path = path::is_absolute(open.name);
    spec.events.emplace_back(OpenLibrary{.path = is_path ? open.name : "",
                                         .visibility = open.is_global ? DlopenMode::global : DlopenMode::local,
                                         .name = is_path ? "" : open.name,
                                         .caller = open.caller,
                                         .search = open.search});
  }

  const LoadHistory& history_;
  ObservedProcess observed_;
  const CommandRun& run_;
  TargetCaches& caches_;
  std::map<std::string, size_t> positions_;  ///< Of the libraries, by file name and by SONAME
  std::set<std::string> loaded_stems_;
  std::set<std::string> failed_names_;
  std::set<std::pair<std::string, bool>> opened_;
};

}  // namespace

ExaminedProcess replay(const ProcessGroup& group, const CommandRun& run, bool is_trial,
                       const Strings& known_directories, TargetCaches& caches) {
  Replayer replayer(group, run, caches);
  ProcessSpec spec = replayer.spec();
  if (is_trial) spec.observed->crashed_in = spec.observed->hung_in = "";
  Target target = spec.variables.applied_to(caches.target);
  target.working_directory = group.history->working_directory;
  TargetCaches own(target, caches);
  ExaminedProcess examined = examine_process(spec, known_directories, own);
  if (!is_trial && replayer.correct(spec, examined.graph)) return examine_process(spec, known_directories, own);
  return examined;
}

}  // namespace mkldoctor
