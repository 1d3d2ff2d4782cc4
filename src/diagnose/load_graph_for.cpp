#include "diagnose/load_graph_for.hpp"

#include "process/build_process.hpp"
#include "process/read_ahead.hpp"
#include "python/environment.hpp"
#include "snapshot/classify_inputs.hpp"
#include "util/path.hpp"
#include "vfs/views.hpp"

namespace mkldoctor {
namespace {

void require_loadable(const std::string& file, TargetCaches& caches) {
  const std::string complaint = file + " is not a program or a shared library: ";
  if (caches.files.is_directory(file)) throw Error(complaint + "give a directory or a wheel to `mkldoctor check`");
  const BinaryFile read = caches.binaries.read(file);
  if (!read) throw Error(complaint + read.error().detail);
  if (read->front()->kind == BinaryKind::object) throw Error(complaint + "it is an object file");
}

/// RPATHs leave "lib/../../lib" behind. What ".." undoes may be a link, so the disk is asked.
std::string tidy_directory(const std::string& directory, const FileSystem& files) {
  const size_t climb = directory.rfind("/../");
  if (climb == std::string::npos) return path::normal(directory);
  return path::normal(files.real_path(directory.substr(0, climb + 3)) + directory.substr(climb + 3));
}

void tidy_paths(LoadGraph& graph, const FileSystem& files) {
  std::map<std::string, std::string> tidied;
  const auto tidy = [&](std::string& file) {
    if (!file.contains('/')) return;
    const auto [directory, is_new] = tidied.try_emplace(file.substr(0, file.rfind('/') + 1));
    if (is_new) directory->second = tidy_directory(directory->first, files);
    file = path::join(directory->second, file.substr(directory->first.size()));
  };
  for (Module& module : graph.modules) {
    tidy(module.path);
    for (Candidate& candidate : module.candidates) tidy(candidate.path);
  }
}

}  // namespace

LoadGraph load_graph_for(const DiagnosisInput& input) {
  const Request& request = input.request;
  const SharedFileSystem cached = caching_file_system(*input.files);
  TargetCaches caches(input.target, *cached);
  if (!request.loaded_by.empty()) require_loadable(request.loaded_by, caches);
  const bool is_python = !request.imports.empty() || is_python_script(request.paths.front(), caches.files);
  for (const std::string& file : is_python ? Strings() : request.paths) require_loadable(file, caches);
  const ReadAhead ahead(is_python ? Strings() : request.paths, caches);
  const ProcessSpec spec = request.loaded_by.empty() && !is_python ? spec_for_binary(request.paths.front(), caches)
                                                                   : classify_inputs(request, caches).specs.front();
  LoadGraph graph = load_process(spec, *loader_for(spec, caches), caches).graph;
  tidy_paths(graph, caches.files);
  return graph;
}

}  // namespace mkldoctor
