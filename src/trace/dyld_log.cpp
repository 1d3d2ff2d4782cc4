// The lines of DYLD_PRINT_LIBRARIES, by the source of dyld. A program is its process's first line.
//   dyld[PID]: <UUID> PATH       macOS 12 on: Loader::logLoad. "<no uuid>" stands for a missing one
//   dyld: loaded: <UUID> PATH    up to macOS 11: addImage in dyld2.cpp. There may be no UUID
//   dyld: <UUID> PATH            the same releases with a launch closure: dyld3/AllImages.cpp. There may be no UUID
// "dyld[PID]: " is a write of its own (RuntimeState::vlog), and the rest goes out 32 bytes at a time (libplatform's
// _simple_vdprintf). So another process's pieces can come anywhere in a line.
// dyld asks for the process id once, so a forked child writes under its parent's until it calls exec.

#include "trace/dyld_log.hpp"

#include <charconv>
#include <set>

#include "util/path.hpp"

namespace mkldoctor {
namespace {

constexpr std::string_view old_dyld_prefix = "dyld: ";

bool skip_prefix(std::string_view& text, std::string_view prefix) {
  const bool has_it = text.starts_with(prefix);
  if (has_it) text.remove_prefix(prefix.size());
  return has_it;
}

std::optional<int> take_dyld_pid(std::string_view& line) {
  std::string_view rest = line;
  int pid = 0;
  if (!skip_prefix(rest, "dyld[")) return std::nullopt;
  rest.remove_prefix(
      static_cast<size_t>(std::from_chars(rest.data(), rest.data() + rest.size(), pid).ptr - rest.data()));
  if (!skip_prefix(rest, "]: ")) return std::nullopt;
  line = rest;
  return pid;
}

/// Empty where the text does not begin with a UUID.
std::string_view after_uuid(std::string_view text) {
  const size_t end = text.find("> ");
  return text.starts_with('<') && end != std::string_view::npos ? text.substr(end + 2) : "";
}

/// Empty for any other line.
std::string_view image_in_old_line(std::string_view line) {
  if (!skip_prefix(line, old_dyld_prefix)) return "";
  const bool is_load = skip_prefix(line, "loaded: ");
  if (const std::string_view image = after_uuid(line); !image.empty()) return image;
  return is_load || line.starts_with('/') ? line : "";
}

/// A last line with no end is left out: its process may have been killed in the middle of a path.
void for_each_whole_line(std::string_view text, const std::function<void(std::string_view)>& visit) {
  for (size_t end = 0; (end = text.find('\n')) != std::string_view::npos; text.remove_prefix(end + 1))
    visit(text.substr(0, end));
}

class DyldLogReader {
 public:
  explicit DyldLogReader(const DyldLaunch& launch) : launch_(launch) {}

  void take(std::string_view line) {
    if (const std::string_view image = image_in_old_line(line); !image.empty()) return add_image(no_pid, image);
    const std::string text = take_prefixes(line);
    if (lines_due_ == 0) return;
    const std::string_view image = after_uuid(text);
    if (writers_.size() > 1) {
      lose_line(image);
    } else if (!image.empty()) {
      add_image(writers_.front(), image);
    }
    if (--lines_due_ == 0) writers_.clear();
  }

  Trace finish() {
    const SharedBinary program = launch_.binary_at(launch_.program);
    if (!program) return std::move(trace_);
    std::vector<TracedProcess>& processes = trace_.processes;
    if (!processes.empty() && launch_.binary_at(processes.front().history->program) == program) {
      processes.front().history->launched_as = launch_.program;
    } else {
      processes.insert(
          processes.begin(),
          {.history = history_of(launch_.program), .obstacle = Obstacle::restricted, .has_started = false});
    }
    return std::move(trace_);
  }

 private:
  static constexpr int no_pid = -1;

  /// The program that runs under one process id.
  struct Running {
    std::shared_ptr<LoadHistory> history;  ///< Null while that is not known
    std::set<std::string> needed;          ///< The file names that its images link
  };

  /// Gives the rest of the line.
  std::string take_prefixes(std::string_view line) {
    std::string rest;
    while (!line.empty()) {
      if (const std::optional<int> pid = take_dyld_pid(line)) {
        writers_.push_back(*pid);
        ++lines_due_;
      } else {
        rest += line.front();
        line.remove_prefix(1);
      }
    }
    return rest;
  }

  [[nodiscard]] std::shared_ptr<LoadHistory> history_of(const std::string& program) const {
    return std::make_shared<LoadHistory>(LoadHistory{program, launch_.working_directory});
  }

  void add_image(int pid, std::string_view written) {
    const std::string image = path::normal(path::join(launch_.working_directory, written));
    const SharedBinary binary = launch_.binary_at(image);
    // A program may have been deleted since. One under a known id was started by exec.
    const bool is_program = binary ? binary->kind == BinaryKind::program : !running_.contains(pid);
    Running& running = running_[pid];
    if (is_program) {
      trace_.is_mixed_up |= pid == no_pid && !trace_.processes.empty();
      running = {history_of(image)};
      const int id = pid == no_pid ? no_pid - static_cast<int>(trace_.processes.size()) : pid;
      trace_.processes.push_back({.pid = id, .history = running.history});
    } else if (running.history) {
      add_library(running, image, binary);
    }
    if (!binary) return;
    for (const Dependency& dependency : binary->dependencies) running.needed.insert(path::file_name(dependency.name));
  }

  /// One that no earlier image links was opened with dlopen. The shared cache's have no file to examine.
  static void add_library(Running& running, const std::string& image, const SharedBinary& binary) {
    LoadHistory& history = *running.history;
    if (contains(history.libraries, image)) return;
    if (binary && !running.needed.contains(path::file_name(image)) &&
        !running.needed.contains(path::file_name(binary->soname))) {
      // dlopen's default on macOS is RTLD_GLOBAL.
      history.opens.push_back(
          {.name = image, .is_global = true, .has_failed = false, .libraries_before = history.libraries.size()});
    }
    history.libraries.push_back(image);
  }

  /// A library that is given to the wrong process would make a false finding, so it is given to none. If the
  /// line may have named a program, neither are those that follow.
  void lose_line(std::string_view image) {
    trace_.is_mixed_up = true;
    const SharedBinary binary = launch_.binary_at(std::string(image));
    const bool is_library = binary ? binary->kind != BinaryKind::program
                                   : starts_with_any(image, {"/usr/lib/", "/System/"}) && !image.contains('>');
    for (const int pid : writers_) {
      Running& running = running_[pid];
      if (!is_library) running = {};
    }
  }

  const DyldLaunch& launch_;
  Trace trace_{.is_from_dyld = true};
  std::map<int, Running> running_;
  std::vector<int> writers_;  ///< Of the lines that are due
  size_t lines_due_ = 0;      ///< Their prefixes have come
};

}  // namespace

Trace read_dyld_log(std::string_view log, const DyldLaunch& launch) {
  DyldLogReader reader(launch);
  for_each_whole_line(log, [&](std::string_view line) { reader.take(line); });
  return reader.finish();
}

std::string dyld_complaints(std::string_view log) {
  std::string complaints;
  if (!log.starts_with(old_dyld_prefix)) return complaints;
  for_each_whole_line(log, [&](std::string_view line) {
    if (image_in_old_line(line).empty() && !starts_with_any(line, {"dyld: load ", "dyld: unloaded"}))
      complaints.append(line).push_back('\n');
  });
  return complaints;
}

}  // namespace mkldoctor
