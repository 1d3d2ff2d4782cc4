#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace mkldoctor {

/// A text with its wrapped lines joined. Each line that was joined to another leaves an empty one, to keep the numbers.
struct Unwrapped {
  std::string text;
  size_t first_line = 1;
  std::vector<size_t> starts;  ///< For each line from 0, the line on which its text now begins
  size_t joints = 0;
  bool is_sure = false;  ///< Several lines end at one column, or one at a usual terminal's last

  /// The number of the line that now holds this one's text.
  [[nodiscard]] size_t start_of(size_t line) const {
    return line < first_line || line - first_line >= starts.size() ? line : first_line + starts[line - first_line];
  }
};

/// A terminal cuts a line at its last column, and a mail before the word that would not fit. Neither leaves a mark, so
/// these are guesses: one for each way that would join something, the most trusted first.
std::vector<Unwrapped> unwrapped_readings(std::string_view text, size_t first_line);

}  // namespace mkldoctor
