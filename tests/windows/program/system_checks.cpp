// Checks the Windows side of src/system. It is cross-compiled and run under Wine, where no GoogleTest library is at
// hand. With arguments it plays the child of its own process checks.

#include <cstdio>
#include <iostream>
#include <thread>

#include "system/child_process.hpp"
#include "system/digest.hpp"
#include "system/file_control.hpp"
#include "system/file_system.hpp"
#include "system/file_writes.hpp"
#include "system/host.hpp"
#include "system/scratch_directory.hpp"
#include "system/terminal.hpp"
#include "system/watched_command.hpp"
#include "system/windows/win32.hpp"
#include "util/path.hpp"

#define CHECK(condition) check(condition, #condition, __LINE__)

namespace mkldoctor {
namespace {

using namespace std::chrono_literals;

int failures = 0;

void check(bool holds, const char* condition, int line) {
  if (holds) return;
  ++failures;
  std::cout << "line " << line << ": " << condition << "\n";
}

void check_host() {
  const Target host = host_target();
  CHECK(host.os == Os::windows);
  CHECK(host.variable("Mixed_Case") == "Grüße 日本");
  CHECK(host.working_directory.starts_with("Z:/") && host.working_directory.ends_with("/работа"));
  CHECK(helper_directory() == path::join(host.working_directory, "libexec/mkldoctor"));
  CHECK(host_file_system()->is_file(host.host_path(*host.variable("SystemRoot") + "\\System32\\kernel32.dll")));
  CHECK(lower(find_program("cmd")) == "c:/windows/system32/cmd.exe");
  CHECK(path::normal(host.host_path(R"(\\server\share\a\..\b)")) == "//server/share/b");
  CHECK(host.cpu.arch == Arch::x86_64 && host.cpu.features.contains("sse4_2"));
  CHECK(find_program("no-such-program").empty());
  CHECK(!is_terminal(Stream::output) && !enable_escape_codes(Stream::output) && terminal_width(Stream::output) == 0);
}

// Wine's registry lists none, so the check sees the key through a private stand-in for the whole hive.
void check_known_dlls() {
  const wchar_t* name = L"Software\\mkldoctor-check";
  HKEY hive = nullptr;
  RegCreateKeyExW(HKEY_CURRENT_USER, name, 0, nullptr, REG_OPTION_VOLATILE, KEY_ALL_ACCESS, nullptr, &hive, nullptr);
  HKEY key = nullptr;
  RegCreateKeyExW(hive, LR"(SYSTEM\CurrentControlSet\Control\Session Manager\KnownDLLs)", 0, nullptr,
                  REG_OPTION_VOLATILE, KEY_ALL_ACCESS, nullptr, &key, nullptr);
  RegSetKeyValueW(key, nullptr, L"DllDirectory", REG_SZ, L"C:\\x", sizeof L"C:\\x");
  RegSetKeyValueW(key, nullptr, L"sample", REG_SZ, L"Sample.DLL", sizeof L"Sample.DLL");
  RegOverridePredefKey(HKEY_LOCAL_MACHINE, hive);
  CHECK(host_target().known_dlls == Strings{"sample.dll"});
  RegOverridePredefKey(HKEY_LOCAL_MACHINE, nullptr);
  RegDeleteTreeW(HKEY_CURRENT_USER, name);
}

void check_files(const std::string& directory) {
  const SharedFileSystem files = host_file_system();
  const std::string large(200'000, 'x');
  make_directories(directory + "/sub");
  write_file(directory + "/日本.dll", "a\r\n\x1a");
  write_file(directory + "/empty", "");
  write_file(directory + "/large", large);
  CHECK((*files->open(directory + "/日本.dll"))->bytes() == "a\r\n\x1a");
  CHECK((*files->open(directory + "/empty"))->bytes().empty());
  const auto mapped = *files->open(directory + "/large");
  mapped->release_memory();
  CHECK(mapped->bytes() == large);
  CHECK(files->open(directory).error() == "it is a directory");
  CHECK(files->open("NUL").error() == "it is not a regular file");
  CHECK(files->open(directory + "/absent").error() == "File not found.");

  const std::vector<DirectoryEntry> entries = files->list(directory);
  CHECK(entries.size() == 4 && entries[2].kind == FileKind::directory && entries[3].name == "日本.dll");
  CHECK(files->status(directory + "/absent").kind == FileKind::missing);
  CHECK(files->status(directory + "/LARGE").size == large.size());
  CHECK(files->status(directory + "/LARGE").id == files->status(directory + "/large").id);
  CHECK(files->status(directory + "/empty").id != files->status(directory + "/large").id);
  CHECK(files->real_path(directory + "/sub/../large") == files->real_path(directory) + "/large");
  CHECK(!files->link_target(directory + "/large"));
  CHECK(files->is_file(host_target().working_directory + "/" + std::string(200, 'a') + "/./" + std::string(200, 'b')));

  copy_file(directory + "/日本.dll", directory + "/copy");
  rename_path(directory + "/copy", directory + "/empty");
  CHECK(files->status(directory + "/empty").size == 4);
  {
    write_file(directory + "/scanned", "");
    HANDLE held = CreateFileW(win32::system_path(directory + "/scanned").c_str(), GENERIC_READ, FILE_SHARE_READ,
                              nullptr, OPEN_EXISTING, 0, nullptr);
    const std::jthread scanner([held] {
      Sleep(200);
      CloseHandle(held);
    });
    rename_path(directory + "/scanned", directory + "/sub/scanned");
    CHECK(is_absent(directory + "/scanned"));
  }
  CHECK(may_write_in(directory) && !may_write_in(directory + "/absent"));
  CHECK(sha256("abc") == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");

  const std::string deep = directory + "/sub/" + std::string(200, 'c') + "/" + std::string(200, 'd');
  make_directories(deep);
  copy_file(directory + "/large", deep + "/copy");
  rename_path(deep + "/copy", deep + "/moved");
  CHECK(files->status(deep + "/moved").size == large.size());
  remove_tree(directory + "/sub");
  CHECK(is_absent(directory + "/sub"));
}

Result<ChildOutcome> run_self(const Strings& arguments, std::chrono::seconds limit = 5min) {
  const std::string here = host_target().working_directory;
  return run_child({here + "/bin/system_checks.exe", arguments, {{"ONLY", "ünique"}}, here + "/bin", limit});
}

void check_children(const std::string& directory) {
  const Strings awkward = {"echo", "", "two words", R"(a"b)", R"(c:\end\)", R"(\\")", "日本"};
  CHECK(run_self(awkward)->output == join(awkward, "|") + "|ünique|bin|clean");
  CHECK(run_self({"exit"})->describe() == "exited with status -1");
  CHECK(run_self({"crash"})->describe() == "crashed (exception 0xc0000005)");
  CHECK(run_self({"hang"}, 1s)->ending == Ending::timed_out);
  const std::string flood = run_self({"flood"})->output;
  CHECK(flood.size() == size_t{1} << 20 && flood.ends_with("end"));
  CHECK(run_child({.program = directory + "/absent.exe"}).error().starts_with("cannot start"));

  FileLock lock = lock_file(directory + "/lock", [] { CHECK(false); });
  CHECK(run_self({"lock", directory + "/lock"})->output == "must wait");
  lock.reset();
  CHECK(run_self({"lock", directory + "/lock"})->output == "locked");
}

void check_debugger() {
  std::string output;
  const auto watch = [&](const std::string& role) {
    const WatchedCommand command{
        {"bin/system_checks", role}, host_target().environment, role == "hang" ? 3s : 5min, true};
    return watch_command(command, [&](std::string_view lines) { output += lines; });
  };
  const CommandOutcome loading = watch("spawn");
  const std::string records = lower(replace_all(std::string(loading.trace->bytes()), {"\0", 1}, "\n"));
  CHECK(loading.termination.status == 3 && output == "child 126\n");
  CHECK(records.contains("/version.dll\n") && records.contains(" opened version.dll\n"));
  CHECK(records.contains(" loadlibrary 4096 absent.dll\n") && records.contains(" dlerror error 126"));
  CHECK(records.contains(" variable mkl_cbwr=avx2\n") && records.contains(" directory c:/windows\n"));
  output.clear();
  watch("spell");
  CHECK(output == "Mixed_Case\n");
  CHECK(watch("fault").termination.status == static_cast<int>(EXCEPTION_ACCESS_VIOLATION));
  const CommandOutcome hung = watch("hang");
  CHECK(hung.timed_out && hung.waiting.size() == 1);
}

int play_child(const Strings& arguments) {
  const std::string& role = arguments.front();
  if (role == "echo") {
    const Target host = host_target();
    std::cout << join(arguments, "|") << "|" << host.variable("ONLY").value_or("") << std::flush;
    std::cerr << "|" << path::file_name(host.working_directory)
              << (host.variable("Mixed_Case") ? "|inherited" : "|clean");
  }
  if (role == "crash") TerminateProcess(GetCurrentProcess(), EXCEPTION_ACCESS_VIOLATION);
  if (role == "fault") RaiseException(EXCEPTION_ACCESS_VIOLATION, EXCEPTION_NONCONTINUABLE, 0, nullptr);
  if (role == "spawn") {
    std::cout << "child " << run_self({"load"})->status;
    return 3;
  }
  if (role == "load") {
    SetEnvironmentVariableA("MKL_CBWR", "AVX2");
    AddDllDirectory(L"C:\\windows");
    LoadLibraryA("version");
    LoadLibraryExW(L"absent", nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
    return static_cast<int>(GetLastError());
  }
  if (role == "spell" && win32::own_variables().contains("Mixed_Case")) std::cout << "Mixed_Case";
  if (role == "hang") Sleep(INFINITE);
  if (role == "flood") std::cout << std::string(size_t{3} << 20, 'x') << "end";
  if (role == "lock") {
    lock_file(arguments[1], [] {
      std::cout << "must wait" << std::flush;
      std::exit(0);
    });
    std::cout << "locked";
  }
  return role == "exit" ? -1 : 0;
}

}  // namespace
}  // namespace mkldoctor

int wmain(int count, wchar_t** wide_arguments) {  // NOLINT(misc-use-internal-linkage): the entry point
  using namespace mkldoctor;
  Strings arguments;
  for (int i = 1; i < count; ++i) arguments.push_back(win32::narrow(wide_arguments[i]));
  if (!arguments.empty()) return play_child(arguments);

  check_host();
  check_known_dlls();
  check_debugger();
  std::string directory;
  {
    const ScratchDirectory scratch;
    directory = scratch.path();
    check_files(directory);
    check_children(directory);
  }
  CHECK(!host_file_system()->is_directory(directory));
  std::cout << failures << " failed";
  return failures;
}
