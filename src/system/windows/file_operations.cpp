// MinGW's std::filesystem cannot reach a path of more than 260 characters, and makes no links.

#include "system/file_system.hpp"
#include "system/file_writes.hpp"
#include "system/windows/win32.hpp"
#include "util/error.hpp"
#include "util/path.hpp"

namespace mkldoctor {
namespace {

using namespace win32;

DWORD flags_of(const std::string& path) { return GetFileAttributesW(system_path(path).c_str()); }

/// Nobody may write to the file of a program that is running, or of a DLL that it has loaded.
bool is_in_use(const std::string& path) {
  return !open_file(path, GENERIC_WRITE) && GetLastError() == ERROR_SHARING_VIOLATION;
}

[[noreturn]] void fail(const std::string& verb, const std::string& path) {
  const std::string reason = last_error();
  throw Error("cannot " + verb + " " + path + ": " +
              (is_in_use(path) ? "a running program is using it; close that program and try again" : reason));
}

void set_read_only(const std::string& path, bool is_read_only) {
  const DWORD before = flags_of(path);
  const DWORD after = is_read_only ? before | FILE_ATTRIBUTE_READONLY : before & ~DWORD{FILE_ATTRIBUTE_READONLY};
  if (before == INVALID_FILE_ATTRIBUTES || before == after) return;
  if (!SetFileAttributesW(system_path(path).c_str(), after)) fail("write", path);
}

}  // namespace

std::filesystem::path native_path(std::string_view path) { return system_path(path); }

bool is_absent(const std::string& path) {
  return flags_of(path) == INVALID_FILE_ATTRIBUTES &&
         (GetLastError() == ERROR_FILE_NOT_FOUND || GetLastError() == ERROR_PATH_NOT_FOUND);
}

void copy_time_and_mode(const std::string& from, const std::string& to) {
  FILETIME written{};
  if (!GetFileTime(open_file(from, FILE_READ_ATTRIBUTES).get(), nullptr, nullptr, &written)) fail("read", from);
  if (!SetFileTime(open_file(to, FILE_WRITE_ATTRIBUTES).get(), nullptr, nullptr, &written)) fail("write", to);
  copy_permissions(from, to);
}

void copy_permissions(const std::string& from, const std::string& to) {
  set_read_only(to, (flags_of(from) & FILE_ATTRIBUTE_READONLY) != 0);
}

// A file's name, not its mode, makes it a program.
void make_executable(const std::string& /*path*/) {}

void make_link(const std::string& link, const std::string& target) {
  const bool is_directory = host_file_system()->is_directory(path::join(path::parent(link), target));
  const DWORD flags = SYMBOLIC_LINK_FLAG_ALLOW_UNPRIVILEGED_CREATE | (is_directory ? SYMBOLIC_LINK_FLAG_DIRECTORY : 0);
  // Wine reports success and makes nothing.
  if (CreateSymbolicLinkW(system_path(link).c_str(), system_path(target).c_str(), flags) == 0 || is_absent(link))
    fail("make the link", link);
}

void make_directories(const std::string& path) {
  const SharedFileSystem files = host_file_system();
  if (files->is_directory(path)) return;
  if (path::parent(path) != path) make_directories(path::parent(path));
  if (CreateDirectoryW(system_path(path).c_str(), nullptr)) return;
  if (GetLastError() != ERROR_ALREADY_EXISTS) fail("make the directory", path);
  if (!files->is_directory(path)) throw Error("cannot make the directory " + path + ": a file is in the way");
}

void rename_path(const std::string& from, const std::string& to) {
  if (is_in_use(to)) fail("write", to);
  set_read_only(to, false);
  // A virus scanner holds a new file open for a moment, and with it the directories above.
  for (int tries = 40; !MoveFileExW(system_path(from).c_str(), system_path(to).c_str(), MOVEFILE_REPLACE_EXISTING);
       Sleep(50)) {
    const bool may_be_held = GetLastError() == ERROR_SHARING_VIOLATION || GetLastError() == ERROR_ACCESS_DENIED;
    if (!may_be_held || --tries == 0) fail("write", to);
  }
}

void remove_tree(const std::string& path) {
  if (is_absent(path)) return;
  const DWORD flags = flags_of(path);
  const bool is_directory = flags != INVALID_FILE_ATTRIBUTES && (flags & FILE_ATTRIBUTE_DIRECTORY) != 0;
  // What a link or a junction leads to stays.
  if (is_directory && !host_file_system()->link_target(path)) {
    for (const DirectoryEntry& entry : host_file_system()->list(path)) remove_tree(path::join(path, entry.name));
  }
  set_read_only(path, false);
  if (!(is_directory ? RemoveDirectoryW : DeleteFileW)(system_path(path).c_str())) fail("remove", path);
}

}  // namespace mkldoctor
