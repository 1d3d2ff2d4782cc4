#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "logs/log_query.hpp"

namespace mkldoctor {

/// A line, or as much of a very long one as is around a place in it. Offsets count from the start of the log.
struct Span {
  size_t begin = 0;
  size_t end = 0;
};

/// The line that holds `at`, as far as `LogWindow::reach` on each side.
Span line_around(std::string_view text, size_t at);

/// A message of CMake with its wrapped lines joined by spaces.
struct JoinedMessage {
  std::string text;
  std::vector<std::pair<size_t, size_t>> line_starts;  ///< Offset in `text`, and line number
  size_t end = 0;                                      ///< In the log

  [[nodiscard]] size_t line_number(size_t offset) const;
};

/// The part of a log that is in memory, seen as lines. A lone carriage return, as progress bars write, ends a line
/// without counting as one, unless the log has no other line ends.
class LogWindow {
 public:
  /// How much of a long line is looked at on each side of a place.
  static constexpr size_t reach = 4096;

  explicit LogWindow(size_t first_line = 1) : counted_lines_(first_line - 1) {}

  void append(std::string_view piece);
  /// A copy without the text before `offset`, with room to grow as long.
  [[nodiscard]] LogWindow rest_from(size_t offset);

  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] size_t begin() const { return begin_; }
  [[nodiscard]] size_t end() const { return begin_ + text_.size(); }

  [[nodiscard]] Span span_at(size_t offset) const;
  [[nodiscard]] std::string_view text_of(Span span) const {
    return text().substr(span.begin - begin_, span.end - span.begin);
  }
  [[nodiscard]] size_t line_number(size_t offset);
  /// The line itself, and then its neighbours up to `lines` away, nearest first.
  [[nodiscard]] std::vector<LogLine> around(Span span, size_t lines);
  /// The message that begins on that line, if one does.
  [[nodiscard]] std::optional<JoinedMessage> cmake_message(Span header);

 private:
  [[nodiscard]] std::optional<Span> next(Span span) const;
  [[nodiscard]] std::optional<Span> previous(Span span) const;
  [[nodiscard]] LogLine line(Span span);

  std::string text_;
  std::string unfinished_code_;
  size_t begin_ = 0;
  char line_end_ = '\0';  ///< Until one is seen
  size_t counted_to_ = 0;
  size_t counted_lines_ = 0;
};

}  // namespace mkldoctor
