#include "process/python.hpp"
#include "util/path.hpp"
#include "vfs/glob.hpp"

namespace mkldoctor {
namespace {

// From python312.dll beside the interpreter, else from the package list.
int python_minor(const std::string& prefix, const TargetCaches& caches) {
  for (const char* directory : {"", "conda-meta"}) {
    for (const DirectoryEntry& entry : caches.files.list(path::join(prefix, directory))) {
      const std::string name = lower(entry.name);
      const size_t digits = name.starts_with("python-3.") ? 9 : 7;
      const auto numbers =
          starts_with_any(name, {"python-3.", "python3"}) ? version_numbers(name.substr(digits)) : std::vector<int>();
      if (!numbers.empty()) return numbers.front();
    }
  }
  // A virtual environment; those still in use are 3.8 or later.
  return caches.files.is_file(path::join(prefix, "pyvenv.cfg")) ? 8 : 0;
}

/// conda's builds of 3.8 and 3.9 undid Python's own rule until early 2022. Since then they add conda's directories to
/// it.
bool searches_path(const std::string& conda_prefix, int minor, const FileSystem& files) {
  for (const std::string& record : glob(files, conda_prefix, "conda-meta/python-3.*.json")) {
    const std::vector<int> version =
        version_numbers(path::file_name(record).substr(std::string_view("python-").size()));
    if (minor == 8 || minor == 9) return version < std::vector{3, minor, minor == 8 ? 13 : 10};
  }
  return minor < 8;
}

void add_windows_overrides(ProcessSpec& spec, const std::string& prefix, const TargetCaches& caches) {
  const int minor = python_minor(prefix, caches);
  const bool conda = !spec.python->conda_prefix.empty();
  const bool is_restricted = conda ? !searches_path(prefix, minor, caches.files) : minor >= 8;
  const bool is_modified = conda && caches.target.variable("CONDA_DLL_SEARCH_MODIFICATION_ENABLE").value_or("0") != "0";
  spec.overrides.plug_in_search = is_modified     ? DllSearch::conda_modified
                                  : is_restricted ? DllSearch::restricted
                                                  : DllSearch::altered;
  if (conda && (is_restricted || is_modified)) {
    for (const char* directory : {"", "Library/mingw-w64/bin", "Library/usr/bin", "Library/bin", "Scripts", "bin"}) {
      spec.overrides.conda_directories.push_back(path::join(prefix, directory));
    }
  }
  if (!spec.program.empty()) return;
  spec.overrides.provided = {"python27.dll", "vcruntime140.dll", "vcruntime140_1.dll"};
  // Free-threaded builds add a "t", and debug builds "_d".
  for (int each = 3; each < 40; ++each) {
    for (const char* ending : {".dll", "t.dll", "_d.dll", "t_d.dll"})
      spec.overrides.provided.push_back("python3" + (each == 3 ? "" : std::to_string(each)) + ending);
  }
  for (const char* name : {"libpypy3-c.dll", "libpypy3.9-c.dll", "libpypy3.10-c.dll", "libpypy3.11-c.dll"})
    spec.overrides.provided.emplace_back(name);
}

}  // namespace

ProcessSpec python_host(const std::string& prefix, const TargetCaches& caches) {
  ProcessSpec spec{
      .python = PythonHost{.conda_prefix = caches.files.is_directory(path::join(prefix, "conda-meta")) ? prefix : ""}};
  // A Windows virtual environment's Scripts\python.exe only starts the real one, so it is not among these.
  for (const char* name : {"python.exe", "bin/python", "bin/python3"}) {
    const std::string file = path::join(prefix, name);
    if (spec.program.empty() && caches.files.is_file(file) &&
        !caches.files.magic(file).value_or("#!").starts_with("#!"))
      spec.program = file;
  }
  if (caches.target.os == Os::windows) add_windows_overrides(spec, prefix, caches);
  return spec;
}

std::optional<std::string> python_prefix_of(const std::string& file, const FileSystem& files) {
  const std::string name = lower(path::file_name(file));
  if (name.starts_with("python") && name.find_first_not_of("pythonw0123456789.exe") == std::string::npos) {
    const std::string directory = path::parent(file);
    return ends_with_any(directory, {"/bin", "/Scripts"}) ? path::parent(directory) : directory;
  }
  for (std::string directory = path::parent(file); directory != path::parent(directory);
       directory = path::parent(directory)) {
    if (!ends_with_any(directory, {"/site-packages", "/dist-packages"})) continue;
    const std::string above = path::parent(path::parent(directory));
    return files.is_directory(path::join(above, "Lib/site-packages")) ? above : path::parent(above);
  }
  return std::nullopt;
}

}  // namespace mkldoctor
