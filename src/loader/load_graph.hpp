#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "binary/binary.hpp"
#include "loader/search_step.hpp"
#include "mkl/install.hpp"

namespace mkldoctor {

enum class Verdict {
  chosen,
  absent,
  dangling_link,
  denied,
  link_loop,
  wrong_platform,  ///< Another architecture, or another system's format
  unusable,        ///< Damaged, or no library
};

/// One place where a loader looked.
struct Candidate {
  std::string path;
  Via via;
  Verdict verdict = Verdict::absent;
  std::string detail;  ///< The platform that it is for, or what is wrong with it
  std::optional<DefectKind> defect;
};

enum class ModuleState {
  loaded,
  system,       ///< Part of the OS, and present whether or not it can be seen
  not_checked,  ///< A redistributable or a system-wide package, on a target whose system cannot be read
  missing,
  rejected,  ///< A bad candidate ended the search
};

/// Why a module came into the process.
enum class LoadReason { program, preload, needed, plug_in, delay_load, forwarder, opened_by_mkl, opened_by_name };

using ModuleIndex = size_t;

struct Module {
  std::string name;  ///< As first asked for
  std::string path;  ///< As found, links kept; empty unless loaded
  std::string real_path;
  ModuleState state = ModuleState::missing;
  LoadReason load_reason = LoadReason::needed;
  bool optional = false;                 ///< The process runs without it
  bool is_late = false;                  ///< Sought at a delay import's first call: its DLL, or where that forwards
  std::optional<ModuleIndex> needed_by;  ///< The first to ask
  Via found_via;
  std::vector<Candidate> candidates;
  std::vector<ModuleIndex> needs;  ///< One for each of the binary's dependencies, in their order
  std::shared_ptr<const Binary> binary;
  std::optional<size_t> opening;  ///< The run-time opening that brought it in; none at start-up

  // Filled in by process/.
  Identity identity;
  std::string release;
  Package package;

  [[nodiscard]] bool is_loaded() const { return state == ModuleState::loaded; }
  [[nodiscard]] bool failed() const { return state == ModuleState::missing || state == ModuleState::rejected; }
};

enum class DlopenMode { local, global };

/// One dlopen or LoadLibrary call.
struct DlopenCall {
  ModuleIndex module = 0;
  LoadReason load_reason = LoadReason::plug_in;
  DlopenMode visibility = DlopenMode::local;
  std::vector<ModuleIndex> scope;  ///< The module and all that it needs, in search order
  size_t globals_before = 0;       ///< How much of the global scope existed at the time
};

/// What one process holds, in load order.
struct LoadGraph {
  Os os = Os::gnu_linux;
  Arch arch = Arch::unknown;
  std::vector<Module> modules;            ///< The program comes first, if there is one
  std::vector<ModuleIndex> global_scope;  ///< In the order in which symbols are searched for
  std::vector<DlopenCall> dlopen_calls;

  [[nodiscard]] bool has_program() const { return !modules.empty() && modules[0].load_reason == LoadReason::program; }
};

}  // namespace mkldoctor
