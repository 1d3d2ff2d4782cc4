#include "process/build_process.hpp"

#include "mkl/library_name.hpp"
#include "process/bindings.hpp"
#include "process/library_uses.hpp"
#include "process/mkl_runtime.hpp"
#include "process/nearby_libraries.hpp"
#include "process/python.hpp"
#include "util/path.hpp"

namespace mkldoctor {
namespace {

void identify_modules(LoadGraph& graph, TargetCaches& caches) {
  for (Module& module : graph.modules) {
    if (!module.is_loaded() || module.identity.product != Product::none) continue;
    module.identity = identify(*module.binary, module.real_path);
    if (module.identity.product == Product::none) continue;
    module.release = caches.inventory.release_of(module.real_path, module.identity);
    module.package = caches.inventory.packages().owner_of(module.real_path);
  }
}

bool has_called_mkl(Loader& loader) {
  return std::ranges::count(loader.graph().dlopen_calls, LoadReason::opened_by_mkl, &DlopenCall::load_reason) > 0;
}

void call_mkl(const ProcessSpec& spec, const Target& target, Loader& loader, TargetCaches& caches) {
  if (has_called_mkl(loader)) return;
  identify_modules(loader.graph(), caches);
  open_mkl_layers(loader, target, spec.overrides);
  identify_modules(loader.graph(), caches);
  open_mkl_kernels(loader, target);
}

void open_library(const OpenLibrary& library, Loader& loader) {
  const std::vector<Module>& modules = loader.graph().modules;
  const auto caller =
      library.caller.empty() ? modules.end() : std::ranges::find(modules, library.caller, &Module::path);
  std::optional<ModuleIndex> requester = loader.graph().has_program() ? std::optional<ModuleIndex>(0) : std::nullopt;
  if (caller != modules.end()) requester = caller - modules.begin();
  if (library.search) loader.search_for_plug_ins(*library.search);
  loader.open(library.path.empty() ? Strings() : Strings{library.path}, library.name, requester, LoadReason::plug_in,
              library.visibility);
}

/// Gives the variables as MKL read them.
OwnVariables play(const ProcessSpec& spec, Loader& loader, TargetCaches& caches) {
  auto event = spec.events.begin();
  for (; event != spec.events.end() && std::holds_alternative<AddSearchDirectories>(*event); ++event)
    loader.add_package_directories(std::get<AddSearchDirectories>(*event).directories);
  spec.program.empty() ? loader.start_empty() : loader.start(spec.program);
  Target target = caches.target;
  OwnVariables variables = spec.variables;
  for (; event != spec.events.end(); ++event) {
    if (const auto* library = std::get_if<OpenLibrary>(&*event)) open_library(*library, loader);
    if (const auto* search = std::get_if<AddSearchDirectories>(&*event))
      loader.add_package_directories(search->directories);
    if (const auto* variable = std::get_if<SetVariable>(&*event); variable != nullptr && !has_called_mkl(loader)) {
      target.set_variable(variable->name, variable->value);
      variables.own[variable->name] = variable->value;
    }
    if (std::holds_alternative<FirstMklCall>(*event)) call_mkl(spec, target, loader, caches);
  }
  if (!spec.lists_all_calls) call_mkl(spec, target, loader, caches);
  return variables;
}

/// An environment's loose libraries are mostly plug-ins, of a runtime or a driver, whose hosts supply what they lack.
bool is_relevant_loose_library(const Process& process) {
  return std::ranges::any_of(process.graph.modules, [](const Module& module) {
    const Product product = module.is_loaded() ? module.identity.product : identity_by_name(module.name).product;
    if (module.failed() && is_generic_blas(module.name)) return true;
    return product != Product::none && (!is_openmp(product) || module.failed());
  });
}

/// A library that it fails to find is nearby and uses MKL, oneDNN or OpenMP, or its own code calls them.
bool would_use_mkl(const Process& process, TargetCaches& caches) {
  const auto calls_mkl = [](const Import& import) {
    return starts_with_any(import.name, {"mkl_", "MKL_", "cblas_", "LAPACKE_", "Dfti", "dnnl_", "mkldnn_"});
  };
  return std::ranges::any_of(process.nearby_copies, [&](const auto& missing) {
    const Module& module = process.module(missing.first);
    if (module.optional) return false;
    if (std::ranges::any_of(process.module(*module.needed_by).binary->symbols->imports(), calls_mkl)) return true;
    const ProcessSpec alone{.events = {OpenLibrary{missing.second.copy}}, .skip_unless_uses_mkl = true};
    return !missing.second.copy.empty() && load_process(alone, *loader_for(alone, caches), caches).uses_mkl_or_openmp();
  });
}

// Finding an owner can mean searching every package's list, so it is done only for files that a finding may name.
void name_owners(Process& process, TargetCaches& caches) {
  auto& modules = process.graph.modules;
  const auto name_owner = [&](ModuleIndex index) {
    if (modules[index].is_loaded())
      modules[index].package = caches.inventory.packages().owner_of(modules[index].real_path);
  };
  for (Module& module : modules) {
    if (module.failed() && module.needed_by) name_owner(*module.needed_by);
    if (module.state == ModuleState::rejected)
      module.package = caches.inventory.packages().owner_of(caches.files.real_path(module.candidates.back().path));
  }
  for (const Binding& binding : process.bindings) {
    if (!binding.provider || is_fork_symbol(binding.symbol)) name_owner(binding.user);
  }
}

}  // namespace

std::unique_ptr<Loader> loader_for(const ProcessSpec& spec, TargetCaches& caches) {
  const std::vector<OpenLibrary> opened = spec.opened();
  const std::string first = spec.program.empty() && !opened.empty() ? opened.front().path : spec.program;
  const SharedBinary binary = caches.binaries.find(first, caches.target.cpu.arch);
  return Loader::create(caches.loaders, caches.target.os, binary ? binary->arch : caches.target.cpu.arch,
                        spec.overrides);
}

Process load_process(const ProcessSpec& spec, Loader& loader, TargetCaches& caches) {
  const OwnVariables variables = play(spec, loader, caches);
  if (!spec.live && !spec.lists_all_calls && (spec.python || !spec.skip_unless_uses_mkl))
    open_mklml_named_in_strings(loader, caches.files, spec.python.has_value());
  identify_modules(loader.graph(), caches);

  Process process{.subject = spec.subject,
                  .graph = loader.graph(),
                  .in_use = spec.in_use,
                  .live = spec.live,
                  .ignores_path = spec.overrides.plug_in_search == DllSearch::restricted ||
                                  spec.overrides.plug_in_search == DllSearch::application,
                  .bundle = spec.bundle,
                  .python = spec.python,
                  .variables = variables,
                  .observed = spec.observed};
  assume_provided_by_dependencies(process.graph, spec.required_packages);
  if (process.graph.os == Os::gnu_linux) {
    const SharedBinary program = process.graph.has_program() ? process.module(0).binary : nullptr;
    const GlibcSystem& system = caches.loaders.glibc.get(process.graph.arch, program ? program->interpreter : "");
    process.glibc_version = system.version;
    process.on_musl = system.is_musl;
  }
  return process;
}

ExaminedProcess examine_process(const ProcessSpec& spec, const Strings& known_directories, TargetCaches& caches) {
  const std::unique_ptr<Loader> loader = loader_for(spec, caches);
  Process process = load_process(spec, *loader, caches);
  const bool involved = process.uses_mkl_or_openmp();
  find_nearby_copies(process, known_directories, caches);
  ExaminedProcess result;
  if (spec.observed) result.graph = process.graph;
  if (spec.observed || spec.lists_uses) process.uses = library_uses(process, caches);
  for (const Module& module : process.graph.modules) result.files.push_back(module.real_path);
  for (const auto& [index, found] : process.nearby_copies) {
    if (found.copy.empty() && may_hide_mkl(process.module(index)) && !spec.is_loose)
      result.missing.push_back(path::file_name(process.module(index).name));
    for (const std::string& file : found.files_to_copy) result.files.push_back(caches.files.real_path(file));
  }
  if (spec.is_loose && !is_relevant_loose_library(process)) return result;
  if (!involved && process.uses.empty() && spec.skip_unless_uses_mkl && !would_use_mkl(process, caches)) return result;
  if (involved) process.bindings = bind_symbols(process, caches.read->imports);
  find_shadowed_copies(process, *loader, caches);
  if (!process.bundle.empty()) process.unshipped_kernels = unshipped_kernels(process, caches.files);
  find_deleted_files(process, caches);
  name_owners(process, caches);
  result.process = std::move(process);
  return result;
}

}  // namespace mkldoctor
