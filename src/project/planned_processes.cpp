#include <set>

#include "process/bindings.hpp"
#include "process/build_process.hpp"
#include "project/link_line.hpp"
#include "project/planned_files.hpp"
#include "project/read_commands.hpp"
#include "util/path.hpp"

namespace mkldoctor {
namespace {

/// All that is known of code before it is compiled: its calls into an OpenMP runtime.
class PlannedSymbols : public SymbolTable {
 public:
  explicit PlannedSymbols(std::vector<Import> imports) : imports_(std::move(imports)) {}
  [[nodiscard]] bool defines(std::string_view /*name*/, std::string_view /*version*/) const override { return false; }
  [[nodiscard]] std::vector<Import> imports() const override { return imports_; }
  void for_each_export(const std::function<void(std::string_view)>& /*visit*/) const override {}

 private:
  std::vector<Import> imports_;
};

std::vector<Import> openmp_imports(const Project& project, const Link& link) {
  const LinkInput* layer = link.input("mkl_intel_thread");
  if (layer != nullptr && layer->is_static) return {{.name = "__kmpc_fork_call"}, {.name = "omp_get_thread_num"}};
  for (const size_t index : link.units) {
    const TranslationUnit& unit = project.units[index];
    if (unit.starts_openmp_threads)
      return {{.name = unit.toolchain.compiler == Compiler::gcc ? "GOMP_parallel" : "__kmpc_fork_call"}};
  }
  return {};
}

using LinksByOutput = std::map<std::string, const Link*>;

/// Under --as-needed a runtime stays only if something before it calls one. One of the tree's own libraries is taken to
/// go if an earlier one links it, since CMake lists those for every target above.
Strings needed_sonames(const Link& link, bool calls_openmp, const LinksByOutput& links) {
  Strings sonames;
  std::set<std::string> linked_by_others;
  bool has_intel_layer = false;
  for (const LinkInput& input : link.shared_libraries) {
    const bool is_runtime = is_openmp(input.product);
    const bool is_used =
        is_runtime ? calls_openmp || has_intel_layer : !input.made_by_build || !linked_by_others.contains(input.path);
    if (is_used || !input.as_needed) append_once(sonames, input.soname);
    has_intel_layer =
        input.name == "mkl_intel_thread" || (has_intel_layer && (!is_runtime || input.product == Product::gnu_openmp));
    calls_openmp = input.name == "mkl_gnu_thread" || (calls_openmp && !is_runtime);
    if (!links.contains(input.path)) continue;
    for (const LinkInput& below : links.at(input.path)->shared_libraries) linked_by_others.insert(below.path);
  }
  return sonames;
}

Binary planned_binary(const Project& project, const Link& link, const LinksByOutput& links, const Target& target) {
  const std::vector<Import> imports = openmp_imports(project, link);
  Binary binary{.arch = link.toolchain.arch,
                .kind = link.is_shared ? BinaryKind::library : BinaryKind::program,
                .soname = soname_of(link),
                .symbols = std::make_shared<PlannedSymbols>(imports),
                .loads_as_library = link.is_shared};
  for (const std::string& soname : needed_sonames(link, !imports.empty(), links))
    binary.dependencies.push_back({.name = soname});
  for (const std::string& directory : link.rpath) binary.rpath.push_back(target.target_path(directory));
  if (!contains(link.flags, "-disable-new-dtags")) binary.runpath = std::exchange(binary.rpath, {});
  return binary;
}

/// Equal for programs that load alike.
Strings load_key(const Binary& binary) {
  Strings key = binary.runpath.value_or(binary.rpath);
  for (const Dependency& dependency : binary.dependencies) key.push_back(dependency.name);
  for (const Import& import : binary.symbols->imports()) key.emplace_back(import.name);
  return key;
}

}  // namespace

std::vector<Process> planned_processes(const Project& project, const ProjectSources& sources) {
  if (project.os != Os::gnu_linux || sources.target.os != Os::gnu_linux) return {};
  LinksByOutput links;
  std::set<std::string> linked;
  Strings directories;
  for (const Link& link : project.links) {
    if (!link.shared_libraries.empty() || link.is_shared) links[link.output] = &link;
    for (const LinkInput& input : link.shared_libraries) {
      if (linked.insert(input.path).second && !input.path.empty()) append_once(directories, path::parent(input.path));
    }
  }
  if (linked.empty()) return {};

  PlannedFiles files(sources.files);
  TargetCaches caches(sources.target, files);
  std::vector<ProcessSpec> specs;
  std::set<Strings> keys;
  for (const auto& [output, link] : links) {
    const auto binary = std::make_shared<Binary>(planned_binary(project, *link, links, sources.target));
    caches.binaries.assume(files.add(output, path::file_name(binary->soname.empty() ? output : binary->soname)),
                           binary);
    if (linked.contains(output) || !keys.insert(load_key(*binary)).second) continue;
    // Whether it will find its libraries depends on where it is installed and run, so here it does.
    ProcessSpec& spec =
        specs.emplace_back(ProcessSpec{.subject = output, .events = {fixed_search_directories(directories)}});
    if (link->is_shared) {
      spec.events.emplace_back(OpenLibrary{output, DlopenMode::global});
    } else {
      spec.program = output;
    }
  }
  std::vector<Process> processes;
  for (const ProcessSpec& spec : specs) {
    Process& process = processes.emplace_back(load_process(spec, *loader_for(spec, caches), caches));
    process.bindings = bind_symbols(process, caches.read->imports);
  }
  return processes;
}

}  // namespace mkldoctor
