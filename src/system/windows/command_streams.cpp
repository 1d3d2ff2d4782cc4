#include "system/windows/command_streams.hpp"

namespace mkldoctor::win32 {
namespace {

/// As after "2>&1". MinGW has no import library for the function.
bool is_same_stream(HANDLE one, HANDLE other) {
  const auto compare = reinterpret_cast<BOOL(WINAPI*)(HANDLE, HANDLE)>(
      reinterpret_cast<void (*)()>(GetProcAddress(GetModuleHandleW(L"kernelbase"), "CompareObjectHandles")));
  return one == other || (compare != nullptr && compare(one, other) != 0);
}

/// Up to the cursor's row, with wrapped lines joined.
std::string screen_text(HANDLE console) {
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (!GetConsoleScreenBufferInfo(console, &screen)) return "";
  std::wstring text;
  for (int row = 0; row < screen.dwCursorPosition.Y + (screen.dwCursorPosition.X > 0 ? 1 : 0); ++row) {
    std::wstring line(screen.dwSize.X, L' ');
    DWORD count = 0;
    ReadConsoleOutputCharacterW(console, line.data(), screen.dwSize.X, {0, static_cast<SHORT>(row)}, &count);
    line.resize(count);
    // A line may also have been wrapped just after a space.
    const size_t end = line.find_last_not_of(L' ') + 1;
    text += end + 1 >= line.size() ? line : line.substr(0, end) + L'\n';
  }
  return narrow(text);
}

/// The screen has scrolled by an unknown amount, so the place is found by the text that ended there.
std::string added_to(const std::string& before, const std::string& now) {
  if (now.starts_with(before)) return now.substr(before.size());
  const std::string mark = before.substr(before.size() - std::min<size_t>(before.size(), 200));
  const size_t at = now.rfind(mark);
  return at == std::string::npos ? now : now.substr(at + mark.size());
}

}  // namespace

CommandStreams::CommandStreams(bool keeps_standard_output_free, const Reader& read_output) : read_output_(read_output) {
  HANDLE error = GetStdHandle(STD_ERROR_HANDLE);
  HANDLE output = keeps_standard_output_free ? error : GetStdHandle(STD_OUTPUT_HANDLE);
  handles_ = {GetStdHandle(STD_INPUT_HANDLE), stand_in_for(output)};
  handles_[2] = is_same_stream(output, error) ? handles_[1] : stand_in_for(error);
  if (console_ != nullptr) screen_before_ = screen_text(console_);
}

HANDLE CommandStreams::stand_in_for(HANDLE destination) {
  if (DWORD mode = 0; GetConsoleMode(destination, &mode)) return console_ = destination;
  return channels_.emplace_back(destination).pipe.inlet();
}

bool CommandStreams::relay() {
  constexpr size_t longest_line = size_t{1} << 20;
  bool was_busy = false;
  for (auto& [destination, pipe, line] : channels_) {
    const std::string bytes = pipe.take();
    if (bytes.empty()) continue;
    was_busy = true;
    DWORD written = 0;
    const bool is_passed_on =
        WriteFile(destination, bytes.data(), static_cast<DWORD>(bytes.size()), &written, nullptr) != 0;
    // When the reader has gone, the command gets the error that it would have had.
    if (!is_passed_on && GetFileType(destination) == FILE_TYPE_PIPE) pipe.hang_up();
    line += bytes;
    if (line.size() > longest_line && !line.contains('\n')) line += '\n';
    const size_t whole = line.rfind('\n') + 1;
    if (whole > 0) read_output_(std::string_view(line).substr(0, whole));
    line.erase(0, whole);
  }
  return was_busy;
}

void CommandStreams::finish() {
  relay();
  for (const Channel& channel : channels_) {
    if (!channel.unfinished_line.empty()) read_output_(channel.unfinished_line + "\n");
  }
  if (console_ != nullptr) read_output_(added_to(screen_before_, screen_text(console_)));
}

}  // namespace mkldoctor::win32
