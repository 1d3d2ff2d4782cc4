#include "process/bindings.hpp"

#include <array>
#include <span>
#include <unordered_set>

#include <set>
#include "mkl/library_name.hpp"

namespace mkldoctor {
namespace {

bool is_mkl_symbol(std::string_view name) {
  const bool fortran = name.ends_with('_') && name.size() <= 16 && std::string_view("sdczhi").contains(name.front());
  return fortran || starts_with_any(name, {"mkl_", "MKL_", "cblas_", "LAPACKE_", "Dfti"}) ||
         (name.starts_with("dnn") && ends_with_any(name, {"_F32", "_F64"}));
}

bool is_watched(std::string_view name) {
  return is_mkl_symbol(name) || is_openmp_symbol(name) || starts_with_any(name, {"dnnl_", "mkldnn_", "iJIT_"});
}

/// Those that checks want to see even when they bind.
bool always_record(std::string_view name) {
  static constexpr auto telling =
      std::to_array<std::string_view>({"omp_get_thread_num", "omp_get_num_threads", "mkl_serv_cpu_detect",
                                       "mkl_blas_dgemm", "zdotc_", "zdotu_", "cdotc_", "cdotu_"});
  return is_fork_symbol(name) || contains(telling, name);
}

ImportCache::User as_user(const Module& module) { return {module.binary, module.identity.product == Product::mkl}; }

class Binder {
 public:
  Binder(const Process& process, ImportCache& cache) : process_(process), graph_(process.graph), cache_(cache) {}

  /// So that two threads with the same libraries share the work.
  void prepare_imports_of(ModuleIndex user) {
    scope_.clear();
    if (cache_.claim(as_user(process_.module(user)))) open_imports_of(user);
  }

  void bind_imports_of(ModuleIndex user) {
    const size_t first = bindings_.size();
    scope_.clear();
    const std::shared_ptr<const OpenImports> open = open_imports_of(user);
    for (const Import& import : open->imports)
      import.library.empty() ? bind_in_scope(user, import) : bind_to_named_library(user, import);
    mark_eager(process_.module(user), first);
  }

  std::vector<Binding> take() { return std::move(bindings_); }

 private:
  /// Python binds all of a module's symbols as it opens it.
  [[nodiscard]] bool is_imported_by_python(const Module& module) const {
    return process_.python && module.opening && graph_.dlopen_calls[*module.opening].load_reason == LoadReason::plug_in;
  }

  /// Of most watched names, it only matters that one of our libraries has them.
  std::shared_ptr<const OpenImports> open_imports_of(ModuleIndex user) {
    const Module& module = process_.module(user);
    const bool is_mkl = module.identity.product == Product::mkl;
    const auto is_in_scope = [&](const SharedBinary& provider) { return contains(our_scope_of(user), provider); };
    if (auto known = cache_.find(as_user(module)); known && std::ranges::all_of(known->providers, is_in_scope))
      return known;

    OpenImports open;
    const auto is_settled = [&](const Import& import) {
      if (!is_watched(import.name) && !(is_mkl && import.name.contains("tbb"))) return true;
      if (always_record(import.name)) return false;
      std::vector<SharedBinary>& ours = our_scope_of(user);
      const auto provider = std::ranges::find_if(
          ours, [&](const SharedBinary& library) { return library->symbols->defines(import.name, import.version); });
      if (provider == ours.end()) return false;
      if (!contains(open.providers, *provider)) open.providers.push_back(*provider);
      std::iter_swap(ours.begin(), provider);  // It is the likeliest to have the next one too
      return true;
    };
    for (const Import& import : module.binary->symbols->imports()) {
      if (!import.library.empty() || !is_settled(import)) open.imports.push_back(import);
    }
    return cache_.keep(as_user(module), std::move(open));
  }

  std::vector<SharedBinary>& our_scope_of(ModuleIndex user) {
    if (scope_.empty()) enter_scope_of(user);
    return our_scope_;
  }

  void bind_in_scope(ModuleIndex user, const Import& import) {
    if (scope_.empty()) enter_scope_of(user);
    const auto defines_it = [&](ModuleIndex index) {
      return process_.module(index).is_loaded() &&
             process_.module(index).binary->symbols->defines(import.name, import.version);
    };
    const auto provider = std::ranges::find_if(scope_, defines_it);
    if (provider != scope_.end()) {
      if (always_record(import.name)) bindings_.push_back({user, std::string(import.name), *provider});
    } else if (!import.weak) {
      bindings_.push_back({.user = user,
                           .symbol = std::string(import.name),
                           .out_of_scope = std::ranges::any_of(mkl_modules_, defines_it)});
    }
  }

  // The global scope as it was when the module was bound, then the scope of each opening that includes it.
  void enter_scope_of(ModuleIndex user) {
    const Module& module = process_.module(user);
    const size_t globals = is_imported_by_python(module) ? graph_.dlopen_calls[*module.opening].globals_before
                                                         : graph_.global_scope.size();
    scope_.assign(graph_.global_scope.begin(), graph_.global_scope.begin() + static_cast<std::ptrdiff_t>(globals));
    // From 2023 a kernel's symbols resolve in the core's scope too.
    const bool borrows =
        is_kernel(module.identity) && module.load_reason == LoadReason::opened_by_mkl && mkl_year(module) >= 2023;
    for (const DlopenCall& opening : graph_.dlopen_calls) {
      if (!module.opening) break;
      if (process_.live || contains(opening.scope, user) || (borrows && contains(opening.scope, *module.needed_by)))
        append_all(scope_, opening.scope);
    }
    std::unordered_set<ModuleIndex> seen;
    std::erase_if(scope_, [&](ModuleIndex index) { return !seen.insert(index).second; });
    our_scope_.clear();
    for (const ModuleIndex index : scope_) {
      const Module& library = process_.module(index);
      if (library.is_loaded() && library.identity.product != Product::none) our_scope_.push_back(library.binary);
    }
  }

  void bind_to_named_library(ModuleIndex user, const Import& import) {
    const Module& module = process_.module(user);
    const auto& dependencies = module.binary->dependencies;
    const auto position = std::ranges::find(dependencies, import.library, &Dependency::name) - dependencies.begin();
    const ModuleIndex library = module.needs.at(static_cast<size_t>(position));
    if (process_.module(library).identity.product == Product::none) return;
    const std::optional<ModuleIndex> provider = follow(library, std::string(import.name), 0);
    const bool first_use =
        is_openmp(process_.module(library).identity.product) &&
        (bindings_.empty() || bindings_.back().user != user || bindings_.back().searched_in != library);
    if (provider ? first_use || always_record(import.name) : !import.weak) {
      bindings_.push_back({.user = user,
                           .symbol = std::string(import.name),
                           .provider = provider,
                           .searched_in = library,
                           .eager = true});
    }
  }

  /// Through PE forwarders and Mach-O re-exports. A library that cannot be seen is assumed to define the symbol.
  [[nodiscard]] std::optional<ModuleIndex> follow(ModuleIndex library, const std::string& name, int depth) {
    constexpr int longest_chain = 16;
    const Module& module = process_.module(library);
    if (depth == 0) followed_.clear();
    if (!module.is_loaded() || depth == longest_chain) return library;
    if (!followed_.emplace(library, name).second) return std::nullopt;
    if (const auto forwarder = module.binary->symbols->forwarder(name)) {
      const std::string target = lower(forwarder_library(*forwarder));
      const auto next =
          std::ranges::find_if(graph_.modules, [&](const Module& other) { return lower(other.name) == target; });
      if (next == graph_.modules.end()) return library;
      return follow(static_cast<ModuleIndex>(next - graph_.modules.begin()),
                    forwarder->substr(forwarder->rfind('.') + 1), depth + 1);
    }
    if (module.binary->symbols->defines(name)) return library;
    for (size_t i = 0; i < module.needs.size(); ++i) {
      if (module.binary->dependencies[i].linkage != Linkage::reexport) continue;
      if (const auto provider = follow(module.needs[i], name, depth + 1)) return provider;
    }
    return std::nullopt;
  }

  void mark_eager(const Module& module, size_t first) {
    const auto fresh = std::span(bindings_).subspan(first);
    if (graph_.os != Os::gnu_linux ||
        std::ranges::all_of(fresh, [](const Binding& binding) { return binding.provider.has_value(); }))
      return;
    const std::vector<std::string_view> names = module.binary->symbols->eager_imports();
    const std::unordered_set<std::string_view> eager(names.begin(), names.end());
    for (Binding& binding : fresh) binding.eager = is_imported_by_python(module) || eager.contains(binding.symbol);
  }

  const Process& process_;
  const LoadGraph& graph_;
  ImportCache& cache_;
  std::vector<ModuleIndex> mkl_modules_ = process_.modules_of(Product::mkl);
  std::vector<ModuleIndex> scope_;
  std::vector<SharedBinary> our_scope_;
  std::vector<Binding> bindings_;
  std::set<std::pair<ModuleIndex, std::string>> followed_;  ///< For the present import, since libraries may form a loop
};

}  // namespace

std::vector<Binding> bind_symbols(const Process& process, ImportCache& cache) {
  Binder binder(process, cache);
  for (const auto step : {&Binder::prepare_imports_of, &Binder::bind_imports_of}) {
    for (ModuleIndex index = 0; index < process.graph.modules.size(); ++index) {
      if (process.module(index).is_loaded()) (binder.*step)(index);
    }
  }
  return binder.take();
}

}  // namespace mkldoctor
