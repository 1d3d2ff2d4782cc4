#include "process/process.hpp"

#include <array>

#include "loader/system_libraries.hpp"
#include "mkl/library_name.hpp"
#include "mkl/releases.hpp"
#include "util/path.hpp"

namespace mkldoctor {

std::string to_string(Role role) {
  return std::array{"blas", "lapack", "onednn", "openmp", "threading"}.at(static_cast<size_t>(role));
}

std::vector<ModuleIndex> Process::modules_of(Product product) const {
  std::vector<ModuleIndex> found;
  for (ModuleIndex index = 0; index < graph.modules.size(); ++index) {
    if (module(index).is_loaded() && module(index).identity.product == product) found.push_back(index);
  }
  return found;
}

std::optional<ModuleIndex> Process::mkl_part(std::string_view variant) const {
  for (const ModuleIndex index : modules_of(Product::mkl)) {
    if (module(index).identity.variant == variant) return index;
  }
  return std::nullopt;
}

bool Process::uses_mkl_or_openmp() const {
  return std::ranges::any_of(graph.modules, [](const Module& each) { return is_mkl_or_openmp(each); });
}

bool is_mkl_or_openmp(const Module& module) {
  if (module.is_loaded()) return module.identity.product != Product::none;
  // The file that would have told is the one that is missing.
  const auto led_to_mkl = [](const Candidate& candidate) {
    return candidate.verdict == Verdict::dangling_link && is_mkl_or_openmp(candidate.detail);
  };
  return is_mkl_or_openmp(module.name) || (module.failed() && is_generic_blas(module.name)) ||
         std::ranges::any_of(module.candidates, led_to_mkl);
}

Strings absent_versions(const Dependency& dependency, const Module& provider) {
  if (!provider.is_loaded() || provider.binary->defined_versions.empty()) return {};
  Strings absent = dependency.versions;
  std::erase_if(absent, [&](const std::string& version) {
    return contains(provider.binary->defined_versions, version) || version == provider.binary->soname;
  });
  return absent;
}

std::string mkl_suffix(const Module& module) {
  return parse_library_name(module.binary->soname.empty() && module.binary->os != Os::gnu_linux ? module.real_path
                                                                                                : module.binary->soname)
      .version;
}

int mkl_year(const Module& module) {
  constexpr int not_yet_known = 9999;
  const int year = module.release.empty() ? mkl_generation(module.identity.variant, mkl_suffix(module)).last_year
                                          : release_year(module.release);
  return year == 0 ? not_yet_known : year;
}

bool registers_in_shared_memory(const Module& runtime) { return runtime.binary->symbols->imports_name("shm_open"); }

bool is_fork_symbol(std::string_view symbol) {
  return symbol == "__kmpc_fork_call" || symbol.starts_with("GOMP_parallel");
}

bool is_openmp_symbol(std::string_view symbol) {
  return starts_with_any(symbol, {"omp_", "GOMP_", "__kmpc_", "kmp_", "kmpc_", "ompc_"});
}

bool may_hide_mkl(const Module& module) {
  const bool is_microsofts_runtime = starts_with_any(lower(module.name), {"vcruntime", "msvcr", "msvcp"}) &&
                                     !redistributable_of(Os::windows, module.name).empty();
  return module.failed() && !module.optional && !is_microsofts_runtime;
}

Strings missing_libraries(const LoadGraph& graph) {
  Strings names;
  for (const Module& module : graph.modules) {
    if (may_hide_mkl(module)) names.push_back(path::file_name(module.name));
  }
  return names;
}

}  // namespace mkldoctor
