#include "system/host.hpp"

#include "system/cpu.hpp"
#include "system/windows/win32.hpp"
#include "util/path.hpp"

namespace mkldoctor {
namespace {

using namespace win32;

Environment shell_variables() {
  Environment variables = with_upper_case_names(own_variables());
  // System32 is found through this variable, so it must be true even where a shell dropped or changed it.
  variables["SYSTEMROOT"] = narrow(text_from(GetSystemWindowsDirectoryW));
  return variables;
}

Strings known_dlls() {
  HKEY key = nullptr;
  if (RegOpenKeyExW(HKEY_LOCAL_MACHINE, LR"(SYSTEM\CurrentControlSet\Control\Session Manager\KnownDLLs)", 0,
                    KEY_QUERY_VALUE, &key) != ERROR_SUCCESS) {
    return {};
  }
  Strings names;
  LSTATUS status = ERROR_SUCCESS;
  for (DWORD index = 0; status == ERROR_SUCCESS || status == ERROR_MORE_DATA; ++index) {
    std::wstring label(MAX_PATH, L'\0');
    std::wstring value(MAX_PATH + 1, L'\0');
    DWORD label_length = MAX_PATH;
    DWORD value_bytes = MAX_PATH * sizeof(wchar_t);
    status = RegEnumValueW(key, index, label.data(), &label_length, nullptr, nullptr,
                           reinterpret_cast<BYTE*>(value.data()), &value_bytes);
    // Older systems name directories here too.
    const std::string name = lower(narrow(value.substr(0, value.find(L'\0'))));
    if (status == ERROR_SUCCESS && name.ends_with(".dll")) names.push_back(name);
  }
  RegCloseKey(key);
  return names;
}

}  // namespace

Target host_target() {
  return {.os = Os::windows,
          .cpu = host_cpu(),
          .environment = shell_variables(),
          .working_directory =
              portable_path(text_from([](wchar_t* text, DWORD size) { return GetCurrentDirectoryW(size, text); })),
          .known_dlls = known_dlls()};
}

std::string helper_directory() {
  std::string directory = path::parent(
      portable_path(text_from([](wchar_t* text, DWORD size) { return GetModuleFileNameW(nullptr, text, size); })));
  // pip and pipx keep only programs together, so the packages have the probe beside this one.
  if (open_file(path::join(directory, "mkldoctor-probe.exe"), FILE_READ_ATTRIBUTES)) return directory;
  return path::join(path::parent(directory), "libexec/mkldoctor");
}

}  // namespace mkldoctor
