#include "system/windows/debuggee.hpp"

#include <fmt/format.h>

#include <bit>

#include "util/path.hpp"

namespace mkldoctor::win32 {
namespace {

constexpr DWORD breakpoint_in_32_bit_code = 0x4000001f;

template <typename Pointer>
Address address_of(Pointer pointer) {
  return reinterpret_cast<Address>(pointer);
}

/// Closes the handle, which an event leaves to the debugger.
std::string path_of(HANDLE file) {
  const Handle owned = own(file);
  return portable_path(
      text_from([&](wchar_t* text, DWORD size) { return GetFinalPathNameByHandleW(file, text, size, 0); }));
}

/// Where it is, this process's copy of a system DLL tells where the functions are in the other's.
bool is_plain_x86_64(HANDLE process) {
  USHORT emulated = 0;
  USHORT native = 0;
  return IsWow64Process2(process, &emulated, &native) != 0 && emulated == IMAGE_FILE_MACHINE_UNKNOWN &&
         native == IMAGE_FILE_MACHINE_AMD64;
}

bool is_setting(const std::string& name) {
  return name == "PATH" || (starts_with_any(name, {"MKL", "OMP_", "KMP_", "GOMP_", "DNNL_", "ONEDNN_", "OPENBLAS_"}) &&
                            !name.starts_with("MKLDOCTOR"));
}

int usable_cpus(HANDLE process) {
  DWORD_PTR own_mask = 0;
  DWORD_PTR system_mask = 0;
  GetProcessAffinityMask(process, &own_mask, &system_mask);
  return std::popcount(own_mask);
}

}  // namespace

Debuggee::Debuggee(const DEBUG_EVENT& creation, std::string& trace)
    : trace_(trace), pid_(creation.dwProcessId), process_(creation.u.CreateProcessInfo.hProcess) {
  const CREATE_PROCESS_DEBUG_INFO& process = creation.u.CreateProcessInfo;
  modules_[address_of(process.lpBaseOfImage)] = program_ = path_of(process.hFile);
  add_thread(creation.dwThreadId, {.hThread = process.hThread, .lpThreadLocalBase = process.lpThreadLocalBase});
  record("created", program_);
}

void Debuggee::record(std::string_view kind, std::string_view value) {
  trace_ += fmt::format("{} {} {}", pid_, kind, value) + '\0';
}

void Debuggee::record_settings(Address thread_block) {
  Environment settings = memory_.variables(thread_block);
  std::erase_if(settings, [](const auto& variable) { return !is_setting(variable.first); });
  const std::string directory = memory_.working_directory(thread_block);
  if (settings == settings_ && directory == directory_) return;
  record("settings", directory_ = directory);
  for (const auto& [name, value] : settings) record("variable", name + "=" + value);
  if (!settings_) record("initial");
  settings_ = std::move(settings);
}

std::string Debuggee::module_at(Address address) const {
  const auto module = modules_.find(memory_.base_of(address));
  return module == modules_.end() ? "" : module->second;
}

DWORD Debuggee::take(const DEBUG_EVENT& event) {
  switch (event.dwDebugEventCode) {
    case CREATE_THREAD_DEBUG_EVENT: add_thread(event.dwThreadId, event.u.CreateThread); break;
    case EXIT_THREAD_DEBUG_EVENT:
      breakpoints_.finish_step(event.dwThreadId);
      for (const Call& call : threads_[event.dwThreadId].calls) breakpoints_.remove(call.returns_to);
      threads_.erase(event.dwThreadId);
      break;
    case LOAD_DLL_DEBUG_EVENT:
      // Before its loader has run, the pointers in a process's parameters may still be offsets.
      if (!settings_ && modules_.size() > 1) record_settings(threads_[event.dwThreadId].block);
      add_library(event.u.LoadDll);
      break;
    case UNLOAD_DLL_DEBUG_EVENT: remove_library(address_of(event.u.UnloadDll.lpBaseOfDll)); break;
    case EXCEPTION_DEBUG_EVENT: return take_exception(event.dwThreadId, event.u.Exception);
    case EXIT_PROCESS_DEBUG_EVENT:
      record("exited", std::to_string(static_cast<int>(event.u.ExitProcess.dwExitCode)));
      break;
    default: break;
  }
  return DBG_CONTINUE;
}

void Debuggee::add_thread(DWORD id, const CREATE_THREAD_DEBUG_INFO& thread) {
  const std::string library = module_at(address_of(thread.lpStartAddress));
  const bool is_pool =
      starts_with_any(lower(path::file_name(library)),
                      {"libiomp", "libomp", "vcomp", "tbb", "openblas", "libopenblas", "libscipy_openblas"});
  threads_[id] = {thread.hThread, address_of(thread.lpThreadLocalBase), is_pool ? library : ""};
  if (!is_pool) return;
  const auto count = std::ranges::count_if(threads_, [&](const auto& other) { return other.second.pool == library; });
  record("threads", fmt::format("{} {} {}", count, usable_cpus(process_), library));
}

void Debuggee::add_library(const LOAD_DLL_DEBUG_INFO& library) {
  static const std::multimap<std::string, std::pair<const char*, Hook>> functions = {
      {"kernelbase.dll", {"LoadLibraryExW", Hook::load_library}},
      {"kernelbase.dll", {"LoadLibraryExA", Hook::wrapper}},
      {"kernelbase.dll", {"LoadLibraryA", Hook::wrapper}},
      {"kernelbase.dll", {"LoadLibraryW", Hook::wrapper}},
      {"ntdll.dll", {"LdrAddDllDirectory", Hook::add_directory}},
      {"ntdll.dll", {"LdrSetDllDirectory", Hook::set_directory}},
      {"ntdll.dll", {"LdrSetDefaultDllDirectories", Hook::default_search}}};
  const Address base = address_of(library.lpBaseOfDll);
  const std::string file = modules_[base] = path_of(library.hFile);
  if (file.empty()) return;
  record("library", file);
  const std::string name = lower(path::file_name(file));
  for (auto [function, end] = functions.equal_range(name); function != end; ++function) {
    // A system DLL is at one address in every process, and another file of that name is not.
    HMODULE own_copy = GetModuleHandleA(name.c_str());
    const Address address = address_of(GetProcAddress(own_copy, function->second.first));
    if (address_of(own_copy) != base || address == 0 || !is_plain_x86_64(process_)) continue;
    if (hooks_.emplace(address, function->second.second).second) breakpoints_.add(address);
  }
}

// The loader takes back what it has mapped for a load that fails. A DLL that the program frees has been used.
void Debuggee::remove_library(Address base) {
  const auto module = modules_.extract(base);
  const auto is_loading = [](const auto& thread) { return !thread.second.calls.empty(); };
  if (module && (!has_started_ || std::ranges::any_of(threads_, is_loading))) record("unloaded", module.mapped());
}

DWORD Debuggee::take_exception(DWORD thread, const EXCEPTION_DEBUG_INFO& exception) {
  const DWORD code = exception.ExceptionRecord.ExceptionCode;
  const Address address = address_of(exception.ExceptionRecord.ExceptionAddress);
  if (code == EXCEPTION_BREAKPOINT && breakpoints_.is_ours(address)) {
    take_breakpoint(thread, address);
    return DBG_CONTINUE;
  }
  if (code == EXCEPTION_SINGLE_STEP && breakpoints_.finish_step(thread)) return DBG_CONTINUE;
  // The loader greets a debugger with a breakpoint once it has bound the program's imports.
  const bool is_greeting = (code == EXCEPTION_BREAKPOINT || code == breakpoint_in_32_bit_code) &&
                           lower(path::file_name(module_at(address))) == "ntdll.dll";
  if (is_greeting && (!has_started_ || code == breakpoint_in_32_bit_code)) {
    has_started_ = true;
    record("running");
    return DBG_CONTINUE;
  }
  // CloseHandle raises this one only under a debugger.
  if (code == EXCEPTION_INVALID_HANDLE && exception.dwFirstChance != 0) return DBG_CONTINUE;
  if (exception.dwFirstChance == 0) {
    record("crash", module_at(address));
    // As the system would, but with no chance of a dialog box.
    terminate(code);
  }
  return DBG_EXCEPTION_NOT_HANDLED;
}

void Debuggee::take_breakpoint(DWORD id, Address address) {
  Thread& thread = threads_[id];
  CONTEXT registers{};
  registers.ContextFlags = CONTEXT_CONTROL | CONTEXT_INTEGER;  // NOLINT(misc-redundant-expression): both name the CPU
  if (!GetThreadContext(thread.handle, &registers)) return;
  if (const auto hook = hooks_.find(address); hook != hooks_.end()) {
    enter(hook->second, thread, registers);
  } else if (!thread.calls.empty() && thread.calls.back().returns_to == address &&
             thread.calls.back().stack < registers.Rsp) {
    leave(thread, registers);
  }
  breakpoints_.pass(address, id, registers);
  SetThreadContext(thread.handle, &registers);
}

void Debuggee::enter(Hook hook, Thread& thread, const CONTEXT& registers) {
  constexpr DWORD as_data = DONT_RESOLVE_DLL_REFERENCES | LOAD_LIBRARY_AS_DATAFILE |
                            LOAD_LIBRARY_AS_DATAFILE_EXCLUSIVE | LOAD_LIBRARY_AS_IMAGE_RESOURCE;
  if (hook == Hook::add_directory || hook == Hook::set_directory) {
    return record(hook == Hook::add_directory ? "directory" : "setdirectory",
                  portable_path(memory_.counted_text(registers.Rcx)));
  }
  if (hook == Hook::default_search) return record("restricted");
  // The other three forms of LoadLibrary call LoadLibraryExW, and are not its real caller.
  const auto returns_to = memory_.read<Address>(registers.Rsp);
  std::string caller = module_at(returns_to);
  if (lower(path::file_name(caller)) == "kernelbase.dll") caller = thread.caller.value_or(caller);
  thread.caller = hook == Hook::wrapper ? std::optional(caller) : std::nullopt;
  const auto flags = static_cast<DWORD>(registers.R8);
  if (hook == Hook::wrapper || (flags & as_data) != 0) return;
  std::string name = portable_path(memory_.text(registers.Rcx));
  if (name.empty()) return;
  if (!path::file_name(name).contains('.')) name += ".dll";
  record_settings(thread.block);
  record("caller", caller == program_ ? "" : caller);
  record("loadlibrary", fmt::format("{} {}", flags, name));
  thread.calls.push_back({name, returns_to, registers.Rsp});
  breakpoints_.add(returns_to);
}

void Debuggee::leave(Thread& thread, const CONTEXT& registers) {
  const Call call = std::move(thread.calls.back());
  thread.calls.pop_back();
  breakpoints_.remove(call.returns_to);
  record(registers.Rax == 0 ? "failed" : "opened", call.name);
  if (registers.Rax != 0) return;
  const DWORD code = memory_.last_error_of(thread.block);
  record("dlerror", fmt::format("error {}: {}", code, error_text(code)));
}

WaitingProcess Debuggee::waiting_state() const {
  return {.pid = static_cast<int>(pid_), .program = program_, .threads = static_cast<int>(threads_.size())};
}

}  // namespace mkldoctor::win32
