#include "system/windows/launch.hpp"

// This one needs windows.h.
#include <shellapi.h>

namespace mkldoctor::win32 {
namespace {

/// As the C runtime reads it back: backslashes count double only before a quote.
std::string in_quotes(std::string_view argument) {
  std::string text = "\"";
  size_t backslashes = 0;
  for (const char letter : argument) {
    if (letter == '"') text.append(backslashes + 1, '\\');
    backslashes = letter == '\\' ? backslashes + 1 : 0;
    text += letter;
  }
  return text.append(backslashes, '\\') + '"';
}

/// What follows "-- PROGRAM" on this process's own command line, if that is these arguments. Programs such as cmd read
/// quotes in ways of their own, so the user's spelling is the only safe one.
std::optional<std::string> as_typed(const Strings& arguments) {
  const std::wstring_view own_line = GetCommandLineW();
  const size_t dashes = own_line.find(L" -- ");
  if (dashes == std::wstring::npos) return std::nullopt;
  std::string rest(trim(narrow(own_line.substr(dashes + 4))));
  size_t end = 0;
  for (bool is_quoted = false; end < rest.size() && (is_quoted || (rest[end] != ' ' && rest[end] != '\t')); ++end)
    is_quoted ^= rest[end] == '"';
  rest.erase(0, end);
  int count = 0;
  wchar_t** pieces = CommandLineToArgvW(widen("program" + rest).c_str(), &count);
  Strings typed;
  for (int i = 1; pieces != nullptr && i < count; ++i) typed.push_back(narrow(pieces[i]));
  LocalFree(static_cast<void*>(pieces));
  return !typed.empty() && typed == arguments ? std::optional(rest) : std::nullopt;
}

/// cmd keeps the quotes around a switch or a batch file's argument, so there are none that are not needed. It finds a
/// batch file by the first word, in which it would take a forward slash for a switch.
std::string command_line(const ChildCommand& command) {
  const bool is_batch = ends_with_any(lower(command.program), {".bat", ".cmd"});
  const auto word = [&](const std::string& text) {
    return text.empty() || text.find_first_of(is_batch ? " \t\"&|<>^()" : " \t\"*?") != text.npos ? in_quotes(text)
                                                                                                  : text;
  };
  std::string arguments;
  for (const std::string& argument : command.arguments) arguments += " " + word(argument);
  return word(replace_all(command.program, "/", "\\")) + as_typed(command.arguments).value_or(arguments);
}

/// With each name as this process was given it: MSYS2's shell and make tell one case from another.
std::wstring environment_block(const Environment& variables) {
  std::map<std::string, std::string> spellings;
  for (const auto& [name, value] : own_variables()) spellings.emplace(upper(name), name);
  std::wstring block;
  for (const auto& [name, value] : variables)
    block += widen((spellings.contains(name) ? spellings.at(name) : name) + "=" + value) + L'\0';
  return block + L'\0';
}

}  // namespace

Result<Handle> launch(const ChildCommand& command, const StandardHandles& handles, DWORD flags) {
  std::wstring line = widen(command_line(command));
  std::wstring variables = environment_block(command.environment);

  for (HANDLE handle : handles) SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  STARTUPINFOW streams{.cb = sizeof streams,
                       .dwFlags = STARTF_USESTDHANDLES,
                       .hStdInput = handles[0],
                       .hStdOutput = handles[1],
                       .hStdError = handles[2]};
  // The child inherits this, and so fails in place of waiting in a dialog.
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
  const std::wstring directory = system_path(command.working_directory);
  PROCESS_INFORMATION child{};
  if (!CreateProcessW(system_path(command.program).c_str(), line.data(), nullptr, nullptr, TRUE,
                      flags | CREATE_UNICODE_ENVIRONMENT, variables.data(),
                      directory.empty() ? nullptr : directory.c_str(), &streams, &child)) {
    return std::unexpected(last_error());
  }
  CloseHandle(child.hThread);
  return own(child.hProcess);
}

Pipe::Pipe() {
  HANDLE reading = nullptr;
  HANDLE writing = nullptr;
  if (!CreatePipe(&reading, &writing, nullptr, DWORD{1} << 20)) throw Error("cannot make a pipe: " + last_error());
  inlet_ = own(writing);
  outlet_ = own(reading);
}

std::string Pipe::take() const {
  DWORD count = 0;
  if (!PeekNamedPipe(outlet_.get(), nullptr, 0, nullptr, &count, nullptr) || count == 0) return "";
  std::string bytes(count, '\0');
  bytes.resize(ReadFile(outlet_.get(), bytes.data(), count, &count, nullptr) ? count : 0);
  return bytes;
}

}  // namespace mkldoctor::win32
