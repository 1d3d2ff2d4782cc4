// Seen with LD_DEBUG on releases from 2019.5 to 2026.1, and under Wine on 2025.3: MKL tries the directory in which it
// was found (beside a link, not its target), then the program's directory, then the loader's own search.

#include "process/mkl_runtime.hpp"

#include <array>
#include <functional>
#include <ranges>

#include "mkl/library_name.hpp"
#include "mkl/releases.hpp"
#include "mkl/variables.hpp"
#include "process/mkl_kernel_choice.hpp"
#include "util/path.hpp"
#include "vfs/chunked_search.hpp"

namespace mkldoctor {
namespace {

/// Only the real library opens anything; one that merely has its name does not export `proof`.
std::optional<ModuleIndex> first_real(const LoadGraph& graph, Part part, std::string_view proof) {
  for (ModuleIndex index = 0; index < graph.modules.size(); ++index) {
    const Module& module = graph.modules[index];
    if (module.identity.part == part && module.binary->symbols->defines(proof)) return index;
  }
  return std::nullopt;
}

std::optional<ModuleIndex> real_core(const LoadGraph& graph) {
  return first_real(graph, Part::core, "mkl_serv_cpu_detect");
}

bool any_caller_imports(const LoadGraph& graph, const std::function<bool(std::string_view)>& is_wanted) {
  return std::ranges::any_of(graph.modules, [&](const Module& module) {
    const bool uses_mkl = std::ranges::any_of(
        module.needs, [&](ModuleIndex need) { return graph.modules[need].identity.product == Product::mkl; });
    return uses_mkl && module.identity.product != Product::mkl &&
           std::ranges::any_of(module.binary->symbols->imports(), is_wanted, &Import::name);
  });
}

// vdExp, vmsAdd, viRngUniform, vslNewStream
bool is_vector_math(std::string_view name) {
  if (name.starts_with("vsl")) return true;
  const size_t type = name.starts_with("vm") ? 2 : 1;
  return name.size() > type + 1 && name.starts_with('v') && std::string_view("sdczi").contains(name[type]) &&
         name[type + 1] >= 'A' && name[type + 1] <= 'Z';
}

class Opener {
 public:
  Opener(Loader& loader, ModuleIndex opener)
      : loader_(loader),
        opener_(opener),
        directory_(path::parent(self().path)),
        suffix_(mkl_suffix(self())),
        year_(mkl_year(self())) {}

  [[nodiscard]] int year() const { return year_; }
  [[nodiscard]] const std::string& suffix() const { return suffix_; }
  [[nodiscard]] std::string file_of(const std::string& part) const {
    return mkl_file_name(loader_.graph().os, part, suffix_);
  }

  ModuleIndex open_part(const std::string& part, DlopenMode visibility = DlopenMode::global) {
    return open(file_of(part), {}, visibility);
  }

  ModuleIndex open(const std::string& name, const Strings& further_directories, DlopenMode visibility) {
    Strings paths = {path::join(directory_, name)};
    if (loader_.graph().has_program())
      append_once(paths, path::join(path::parent(loader_.graph().modules[0].real_path), name));
    for (const std::string& directory : further_directories)
      paths.push_back(path::join(directory_, directory + "/" + name));
    return loader_.open(paths, name, opener_, LoadReason::opened_by_mkl, visibility);
  }

 private:
  [[nodiscard]] const Module& self() const { return loader_.graph().modules[opener_]; }

  Loader& loader_;
  ModuleIndex opener_;
  std::string directory_;
  std::string suffix_;
  int year_;
};

std::string threading_layer(Loader& loader, const Opener& rt, const Target& target, const SearchOverrides& overrides) {
  for (const char* layer : {"sequential", "tbb_thread", "gnu_thread", "intel_thread"}) {
    if (overrides.mapped.contains(rt.file_of(layer))) return layer;
  }
  std::string requested = requested_threading_layer(target);
  if (requested == "sequential" || requested == "tbb_thread" || (requested == "pgi_thread" && rt.year() < 2025))
    return requested;
  if (loader.graph().os != Os::gnu_linux) return "intel_thread";
  if (requested == "gnu_thread") return "gnu_thread";
  // From 2022 MKL looks for libgomp under its own name, even when told INTEL. A wheel's renamed copy escapes it.
  if (rt.year() >= 2022 && loader.find_loaded("libgomp.so.1")) return "gnu_thread";
  // A program that picks the layer in its own code is taken to pick the one that suits it.
  const bool has_gnu = contains(
      loader.graph().modules | std::views::transform([](const Module& module) { return module.identity.product; }),
      Product::gnu_openmp);
  const auto sets_layer = [](std::string_view name) { return lower(name).starts_with("mkl_set_threading_layer"); };
  return has_gnu && any_caller_imports(loader.graph(), sets_layer) ? "gnu_thread" : "intel_thread";
}

}  // namespace

void open_mkl_layers(Loader& loader, const Target& target, const SearchOverrides& overrides) {
  const auto index = first_real(loader.graph(), Part::rt, "MKL_Set_Threading_Layer");
  if (!index) return;
  const Os os = loader.graph().os;
  Opener rt(loader, *index);
  auto& modules = loader.graph().modules;
  if (!modules[rt.open_part("core")].is_loaded()) return;
  const std::string layer = threading_layer(loader, rt, target, overrides);
  // MKL goes on without the runtime, and fails only if nothing else supplies its symbols.
  if (os == Os::gnu_linux && ends_with_any(layer, {"intel_thread", "gnu_thread"})) {
    const std::string runtime = layer == "gnu_thread" && rt.year() >= 2021 ? "libgomp.so.1" : "libiomp5.so";
    Module& opened = modules[rt.open(runtime, {"../../../compiler/lib/intel64"}, DlopenMode::global)];
    if (opened.load_reason == LoadReason::opened_by_mkl) opened.optional = true;
  }
  rt.open_part(layer);
  if (os == Os::windows || loader.graph().arch != Arch::x86_64) return;
  for (const char* interface_layer : {"intel_lp64", "intel_ilp64", "gf_lp64", "gf_ilp64"}) {
    if (!overrides.mapped.contains(rt.file_of(interface_layer))) continue;
    rt.open_part(interface_layer);
    return;
  }
  const std::string convention = os == Os::gnu_linux && requested_interface(target).gnu ? "gf" : "intel";
  rt.open_part(convention + (requested_interface(target).ilp64 ? "_ilp64" : "_lp64"));
}

void open_mkl_kernels(Loader& loader, const Target& target) {
  const auto index = real_core(loader.graph());
  if (!index || loader.graph().arch != Arch::x86_64) return;
  Opener core(loader, *index);
  const DlopenMode visibility = core.year() >= 2023 ? DlopenMode::local : DlopenMode::global;
  auto& modules = loader.graph().modules;
  for (const std::string family : {"", "vml_"}) {
    const bool compatible = !family.empty() && reproducible_branch(target) == "COMPATIBLE";
    std::vector<ModuleIndex> tried;
    for (const std::string& set : kernels_tried(target, mkl_generation(core.suffix()))) {
      tried.push_back(core.open_part(family + (compatible ? "cmpt" : set), visibility));
      if (modules[tried.back()].is_loaded()) break;
    }
    const bool can_run =
        modules[tried.back()].is_loaded() || (!family.empty() && !any_caller_imports(loader.graph(), is_vector_math));
    for (const ModuleIndex kernel : tried) modules[kernel].optional = can_run;
  }
}

void open_mklml_named_in_strings(Loader& loader, const FileSystem& files, bool in_python) {
  const LoadGraph& graph = loader.graph();
  const auto is = [&](Product product) {
    return [product](const Module& module) {
      return identity_by_name(module.name).product == product || module.identity.product == product;
    };
  };
  if (std::ranges::any_of(graph.modules, is(Product::mklml)) || std::ranges::any_of(graph.modules, is(Product::mkl)))
    return;
  // Searching every extension module would take seconds; those that do this link oneDNN or Intel's runtime.
  if (in_python && std::ranges::none_of(graph.modules, is(Product::onednn)) &&
      std::ranges::none_of(graph.modules, is(Product::intel_openmp)))
    return;
  const std::string name =
      std::array{"libmklml_intel.so", "mklml.dll", "libmklml.dylib"}.at(static_cast<size_t>(graph.os));
  const std::string needle = '\0' + name + '\0';
  const auto opens_libraries = [](const Import& import) {
    return starts_with_any(import.name, {"dlopen", "LoadLibrary"});
  };
  for (ModuleIndex index = 0; index < graph.modules.size(); ++index) {
    const Module& module = graph.modules[index];
    const bool asked_about =
        module.load_reason == LoadReason::plug_in || (module.load_reason == LoadReason::program && !in_python);
    // oneDNN links MKLML when it uses it.
    if (!asked_about || !module.is_loaded() || module.identity.product == Product::onednn ||
        std::ranges::none_of(module.binary->symbols->imports(), opens_libraries))
      continue;
    const auto contents = files.open(module.path);
    if (!contents || !find_in_chunks(**contents, needle, [](size_t) { return true; })) continue;
    const ModuleIndex opened = loader.open({}, name, index, LoadReason::opened_by_name, DlopenMode::local);
    loader.graph().modules[opened].optional = true;
    return;
  }
}

bool may_choose_layers_in_code(const Process& process) {
  if (process.python || !process.graph.has_program()) return true;
  const auto sets_layer = [](std::string_view name) {
    return starts_with_any(lower(name), {"mkl_set_threading_layer", "mkl_set_interface_layer"});
  };
  return std::ranges::any_of(process.graph.modules, [&](const Module& module) {
    if (identity_by_name(module.name).part == Part::rt) return module.load_reason == LoadReason::opened_by_name;
    return module.is_loaded() && module.identity.product != Product::mkl &&
           std::ranges::any_of(module.binary->symbols->imports(), sets_layer, &Import::name);
  });
}

Strings unshipped_kernels(const Process& process, const FileSystem& files) {
  const auto index = real_core(process.graph);
  if (!index || process.graph.arch != Arch::x86_64) return {};
  const Module& core = process.module(*index);
  Strings names;
  for (const std::string family : {"", "vml_"}) {
    for (const std::string& set : mkl_generation(mkl_suffix(core)).kernels) {
      const std::string name = mkl_file_name(process.graph.os, family + set, mkl_suffix(core));
      const bool beside_program = files.is_file(path::join(path::parent(process.module(0).real_path), name));
      if (!beside_program && !files.is_file(path::join(path::parent(core.path), name))) names.push_back(name);
    }
  }
  return names;
}

}  // namespace mkldoctor
