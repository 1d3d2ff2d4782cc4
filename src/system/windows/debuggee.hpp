#pragma once

#include <optional>
#include <vector>

#include "system/watched_command.hpp"
#include "system/windows/breakpoints.hpp"

namespace mkldoctor::win32 {

/// One process under the debugging API. Turns its events into the records that src/trace/read_trace.cpp lists.
///
/// The API reports each DLL that is mapped, but not one that was asked for in vain. Breakpoints in LoadLibrary and in
/// the calls that steer its search show those.
class Debuggee {
 public:
  /// From the event of its creation.
  Debuggee(const DEBUG_EVENT& creation, std::string& trace);

  /// Gives the status for ContinueDebugEvent.
  DWORD take(const DEBUG_EVENT& event);

  void terminate(DWORD status) const { TerminateProcess(process_, status); }
  /// It may be detached once no thread is in the middle of passing a breakpoint.
  Breakpoints& breakpoints() { return breakpoints_; }
  [[nodiscard]] WaitingProcess waiting_state() const;

 private:
  enum class Hook { load_library, wrapper, add_directory, set_directory, default_search };
  /// Of LoadLibraryExW.
  struct Call {
    std::string name;
    Address returns_to;
    Address stack;
  };
  struct Thread {
    HANDLE handle = nullptr;
    Address block = 0;                  ///< Its TEB
    std::string pool;                   ///< The library that started it, if that is a threading runtime
    std::optional<std::string> caller;  ///< Of a wrapper that has yet to reach LoadLibraryExW
    std::vector<Call> calls;            ///< A DllMain may load more
  };

  void record(std::string_view kind, std::string_view value = "");
  void record_settings(Address thread_block);
  [[nodiscard]] std::string module_at(Address address) const;
  void add_thread(DWORD id, const CREATE_THREAD_DEBUG_INFO& thread);
  void add_library(const LOAD_DLL_DEBUG_INFO& library);
  void remove_library(Address base);
  DWORD take_exception(DWORD thread, const EXCEPTION_DEBUG_INFO& exception);
  void take_breakpoint(DWORD id, Address address);
  void enter(Hook hook, Thread& thread, const CONTEXT& registers);
  void leave(Thread& thread, const CONTEXT& registers);

  std::string& trace_;
  DWORD pid_;
  HANDLE process_;
  ProcessMemory memory_{process_};
  Breakpoints breakpoints_{memory_};
  std::string program_;
  std::map<DWORD, Thread> threads_;
  std::map<Address, std::string> modules_;
  std::map<Address, Hook> hooks_;
  std::optional<Environment> settings_;  ///< As last recorded
  std::string directory_;
  bool has_started_ = false;
};

}  // namespace mkldoctor::win32
