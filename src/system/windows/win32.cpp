#include "system/windows/win32.hpp"

#include "util/path.hpp"
#include "util/strings.hpp"

namespace mkldoctor::win32 {
namespace {

constexpr std::wstring_view long_prefix = LR"(\\?\)";
constexpr std::wstring_view long_share_prefix = LR"(\\?\UNC\)";

}  // namespace

std::wstring widen(std::string_view utf8) {
  std::wstring wide(utf8.size(), L'\0');
  const auto size = static_cast<int>(utf8.size());
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size goes with it
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, utf8.data(), size, wide.data(), size));
  return wide;
}

std::string narrow(std::wstring_view utf16) {
  std::string text(utf16.size() * 3, '\0');
  const auto size = static_cast<int>(utf16.size());
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size goes with it
  text.resize(WideCharToMultiByte(CP_UTF8, 0, utf16.data(), size, text.data(), size * 3, nullptr, nullptr));
  return text;
}

std::wstring system_path(std::string_view path) {
  constexpr size_t longest_directory = MAX_PATH - 12;
  std::wstring wide = widen(replace_all(std::string(path), "/", "\\"));
  if (wide.size() < longest_directory || wide.starts_with(long_prefix)) return wide;
  // The long form is taken literally, so "." and ".." must go first.
  const std::wstring full =
      text_from([&](wchar_t* text, DWORD size) { return GetFullPathNameW(wide.c_str(), size, text, nullptr); });
  return full.starts_with(LR"(\\)") ? std::wstring(long_share_prefix) + full.substr(2)
                                    : std::wstring(long_prefix) + full;
}

std::string portable_path(std::wstring_view path) {
  if (path.starts_with(long_share_prefix)) return "//" + portable_path(path.substr(long_share_prefix.size()));
  if (path.starts_with(long_prefix)) path.remove_prefix(long_prefix.size());
  return path::with_slashes(narrow(path));
}

std::string error_text(DWORD code) {
  const std::wstring message = text_from([code](wchar_t* text, DWORD size) {
    return FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr, code, 0, text, size / 2,
                          nullptr);
  });
  return message.empty() ? "error " + std::to_string(code) : std::string(trim(narrow(message)));
}

Variables variables_in(const wchar_t* block) {
  Variables variables;
  for (const wchar_t* entry = block; entry != nullptr && *entry != L'\0'; entry += wcslen(entry) + 1) {
    const std::string text = narrow(entry);
    // A name that starts with "=" is the shell's note of a drive's current directory.
    const size_t equals = text.find('=');
    if (equals != 0 && equals != std::string::npos) variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return variables;
}

Variables own_variables() {
  const std::unique_ptr<wchar_t, decltype(&FreeEnvironmentStringsW)> block(GetEnvironmentStringsW(),
                                                                           &FreeEnvironmentStringsW);
  return variables_in(block.get());
}

Variables with_upper_case_names(const Variables& variables) {
  Variables renamed;
  for (const auto& [name, value] : variables) renamed.emplace(upper(name), value);
  return renamed;
}

Handle own(HANDLE handle) { return {handle == INVALID_HANDLE_VALUE ? nullptr : handle, &CloseHandle}; }

Handle open_file(std::string_view path, DWORD access, DWORD disposition, DWORD flags) {
  return own(CreateFileW(system_path(path).c_str(), access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                         nullptr, disposition, flags | FILE_FLAG_BACKUP_SEMANTICS, nullptr));
}

}  // namespace mkldoctor::win32
