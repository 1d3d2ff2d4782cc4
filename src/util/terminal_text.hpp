#pragma once

#include <string>
#include <string_view>

namespace mkldoctor {

/// Appends `piece` to `text` without what could split a word: colour codes and NULs go, curly quotes become straight
/// and a no-break space a space. Returns an unfinished code at the end, to be put before the next piece.
std::string_view append_plain(std::string& text, std::string_view piece);

/// One line as its program wrote it, indentation included: without control codes, and without the time stamps, job
/// names and quotation marks that others put before it. Valid UTF-8.
std::string clean_line(std::string_view line);

bool is_printable_ascii(std::string_view text);

}  // namespace mkldoctor
