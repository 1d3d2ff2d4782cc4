#include <set>

#include "inventory/python_facts.hpp"
#include "mkl/library_name.hpp"
#include "process/build_process.hpp"
#include "process/directory_scan.hpp"
#include "process/library_uses.hpp"
#include "process/python.hpp"
#include "util/path.hpp"
#include "vfs/glob.hpp"
#include "vfs/text_file.hpp"

namespace mkldoctor {
namespace {

bool is_extension_module(const std::string& file, const Binary& binary) {
  const std::string name = split(path::file_name(file), ".").front();
  return binary.symbols->defines("PyInit_" + name) || binary.symbols->defines("init" + name) ||
         binary.symbols->defines("PyModExport_" + name);
}

// What such code does cannot be worked out, so the package's libraries are all taken to be on its search path.
bool loads_its_own_libraries(const std::string& package, const FileSystem& files) {
  const auto has_sign = [&](const DirectoryEntry& entry) {
    const std::string code =
        entry.name.ends_with(".py") ? read_text(files, path::join(package, entry.name)).value_or("") : "";
    return std::ranges::any_of(python_facts().signs_of_loading_by_hand,
                               [&](const std::string& sign) { return code.contains(sign); });
  };
  return contains(python_facts().load_by_hand_from_native_code, path::file_name(package)) ||
         std::ranges::any_of(files.list(package), has_sign);
}

Strings own_directories(const std::string& package, const FileSystem& files) {
  if (!loads_its_own_libraries(package, files)) return {};
  Strings directories;
  for (const std::string& file : scan_directory(package, {.kind = ScanKind::package}, files).binaries) {
    if (parse_library_name(file).is_shared) append_once(directories, path::parent(file));
  }
  for (const std::string& pattern : python_facts().library_directories_beside_packages) {
    for (const std::string& directory : glob(files, path::parent(package), pattern))
      directories.push_back(path::normal(directory));
  }
  return directories;
}

// Finding them means walking the whole package, which a load that finds all it needs is spared.
AddSearchDirectories own_search_directories(const std::string& package, const FileSystem& files) {
  return {[package, &files] { return own_directories(package, files); }};
}

struct EntryPoints {
  Strings modules;    ///< Extension modules; in a package that has none, the libraries that it opens through ctypes
  Strings leftovers;  ///< Beside extension modules, the libraries that no other needs
};

EntryPoints entry_points(const Strings& libraries, TargetCaches& caches) {
  Strings extensions;
  Strings others;
  std::set<std::string> needed;
  for (const std::string& file : libraries) {
    const SharedBinary binary = caches.binaries.find(file);
    if (!binary || binary->os != caches.target.os) continue;
    (is_extension_module(file, *binary) ? extensions : others).push_back(file);
    for (const Dependency& dependency : binary->dependencies) needed.insert(parse_library_name(dependency.name).stem);
  }
  std::erase_if(others, [&](const std::string& file) {
    return needed.contains(parse_library_name(file).stem) || is_mkl_or_openmp(file);
  });
  return extensions.empty() ? EntryPoints{others} : EntryPoints{extensions, others};
}

bool reaches_mkl_or_openmp(const LoadGraph& graph, const DlopenCall& opening) {
  const auto is_relevant = [&](ModuleIndex index) { return is_mkl_or_openmp(graph.modules[index]); };
  return std::ranges::any_of(opening.scope, [&](ModuleIndex index) {
    return is_relevant(index) || std::ranges::any_of(graph.modules[index].needs, is_relevant);
  });
}

}  // namespace

bool lacks_a_library(const LoadGraph& graph, const DlopenCall& opening) {
  const auto is_lacking = [&](ModuleIndex index) {
    return graph.modules[index].failed() && !graph.modules[index].optional;
  };
  return std::ranges::any_of(
      opening.scope, [&](ModuleIndex index) { return std::ranges::any_of(graph.modules[index].needs, is_lacking); });
}

std::optional<std::string> python_package_of(const std::string& file, const FileSystem& files) {
  if (const size_t site = file.rfind("-packages/"); site != std::string::npos)
    return file.substr(0, file.find('/', site + 10));
  if (file.contains("/lib-dynload/")) return std::nullopt;  // Python's own
  // An unpacked wheel, or the directory of pip install --target.
  constexpr int deepest = 5;
  std::string package = file;
  for (int depth = 0; depth < deepest; ++depth, package = path::parent(package)) {
    if (holds_pip_metadata(files, path::parent(package))) return package;
  }
  return std::nullopt;
}

void add_python_module(ProcessSpec& spec, const std::string& module, const FileSystem& files) {
  const bool is_whole_package = !spec.python->package.empty();
  const std::string package = is_whole_package ? spec.subject : python_package_of(module, files).value_or("");
  const auto add = [&](const std::string& file, DlopenMode visibility) {
    const auto opens_it = [&](const ProcessEvent& event) {
      return std::holds_alternative<OpenLibrary>(event) && std::get<OpenLibrary>(event).path == file;
    };
    if (std::ranges::none_of(spec.events, opens_it)) spec.events.emplace_back(OpenLibrary{file, visibility});
  };
  if (!package.empty() && !is_whole_package) spec.events.emplace_back(own_search_directories(package, files));
  // Packages use RTLD_GLOBAL so that MKL's layers see one another.
  for (const std::string& name : python_facts().opened_first_with_rtld_global) {
    if (!package.empty() && files.is_file(path::join(package, name)))
      add(path::join(package, name), DlopenMode::global);
  }
  const bool is_global =
      contains(python_facts().modules_imported_with_rtld_global, split(path::file_name(module), ".").front());
  add(module, is_global ? DlopenMode::global : DlopenMode::local);
}

PythonPackage read_python_package(const ProcessSpec& host, const std::string& package, const Strings& libraries,
                                  TargetCaches& caches) {
  const auto [modules, leftovers] = entry_points(libraries, caches);
  if (modules.empty()) return {};
  ProcessSpec spec = host;
  spec.subject = package;
  spec.python->package = path::file_name(package);
  spec.skip_unless_uses_mkl = true;
  for (const std::string& module : modules) add_python_module(spec, module, caches.files);
  const size_t imported = spec.events.size();
  for (const std::string& library : leftovers) add_python_module(spec, library, caches.files);

  const std::vector<OpenLibrary> opened = spec.opened();
  Process whole = load_process(spec, *loader_for(spec, caches), caches);
  const LoadGraph& graph = whole.graph;
  if (std::ranges::any_of(graph.modules, [](const Module& module) {
        return module.failed() || module.state == ModuleState::not_checked;
      })) {
    spec.events.insert(spec.events.begin(), own_search_directories(package, caches.files));
    whole = load_process(spec, *loader_for(spec, caches), caches);
  }
  // A module deep in the package that has nothing to do with these libraries may never be imported.
  std::erase_if(spec.events, [](const ProcessEvent& event) { return std::holds_alternative<OpenLibrary>(event); });
  ProcessSpec with_leftovers = spec;
  with_leftovers.in_use = false;
  bool involved = false;
  bool has_telling_leftover = false;
  for (size_t i = 0; i < opened.size(); ++i) {
    const bool reaches = reaches_mkl_or_openmp(graph, graph.dlopen_calls[i]);
    if (reaches) with_leftovers.events.emplace_back(opened[i]);
    if (i >= imported) {
      has_telling_leftover |= reaches && (!involved || lacks_a_library(graph, graph.dlopen_calls[i]));
    } else if (reaches || path::parent(opened[i].path) == package) {
      involved |= reaches;
      spec.events.emplace_back(opened[i]);
    }
  }

  PythonPackage result{.uses = library_uses(whole, caches)};
  if (involved) result.specs.push_back(std::move(spec));
  if (has_telling_leftover) result.specs.push_back(std::move(with_leftovers));
  if (result.specs.empty()) result.missing = missing_libraries(graph);
  return result;
}

}  // namespace mkldoctor
