#pragma once

#ifndef NOMINMAX
#define NOMINMAX
#endif
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <map>
#include <memory>
#include <string>
#include <string_view>

/// What the files of this directory share.
namespace mkldoctor::win32 {

std::wstring widen(std::string_view utf8);
std::string narrow(std::wstring_view utf16);

/// With backslashes, and in the form that lifts the limit of 260 characters where that is needed.
std::wstring system_path(std::string_view path);
/// The reverse: UTF-8 with forward slashes.
std::string portable_path(std::wstring_view path);

/// The system's words for an error code.
std::string error_text(DWORD code);
inline std::string last_error() { return error_text(GetLastError()); }

/// Null when the call that made it failed.
using Handle = std::unique_ptr<void, decltype(&CloseHandle)>;
Handle own(HANDLE handle);

/// Opens a file or a directory, and keeps nobody else from using, renaming or deleting it.
Handle open_file(std::string_view path, DWORD access, DWORD disposition = OPEN_EXISTING, DWORD flags = 0);

using Variables = std::map<std::string, std::string>;
/// Those of an environment block, by their names as they are written.
Variables variables_in(const wchar_t* block);
Variables own_variables();
Variables with_upper_case_names(const Variables& variables);

/// The text that `fill(buffer, size)` gives, for the calls that return its length. Empty on failure.
template <typename Fill>
std::wstring text_from(const Fill& fill) {
  constexpr DWORD longest_path = 32768;
  std::wstring text(longest_path, L'\0');
  const DWORD length = fill(text.data(), longest_path);
  return text.substr(0, length < longest_path ? length : 0);
}

}  // namespace mkldoctor::win32
