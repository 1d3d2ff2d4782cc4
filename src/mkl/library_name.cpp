#include "mkl/library_name.hpp"

#include <algorithm>
#include <array>

#include "util/strings.hpp"

namespace mkldoctor {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_hex_digit(char letter) { return is_digit(letter) || (letter >= 'a' && letter <= 'f'); }

bool is_number(std::string_view text) { return !text.empty() && std::ranges::all_of(text, is_digit); }

// auditwheel and delvewheel rename libgomp.so.1 to libgomp-a34b3233.so.1; MinGW writes libgomp-1.dll.
std::string_view without_hashes(std::string_view stem) {
  for (size_t dash = stem.rfind('-'); dash != std::string_view::npos; dash = stem.rfind('-')) {
    if (!std::ranges::all_of(stem.substr(dash + 1), is_hex_digit)) break;
    stem = stem.substr(0, dash);
  }
  return stem;
}

std::string_view last_name(std::string_view path) {
  const auto is_slash = [](char letter) { return letter == '/' || letter == '\\'; };
  while (!path.empty() && is_slash(path.back())) path.remove_suffix(1);
  return {std::find_if(path.rbegin(), path.rend(), is_slash).base(), path.end()};
}

std::string stem_of(std::string_view name) {
  const std::string_view file = last_name(name);
  const std::string first_piece = lower(file.substr(0, file.find('.')));
  return std::string(without_hashes(std::string_view(first_piece).substr(first_piece.starts_with("lib") ? 3 : 0)));
}

/// From what follows "mkl_" in a file's name.
std::optional<Part> mkl_part(std::string_view name) {
  const std::string_view set = name.substr(name.starts_with("vml_") ? 4 : 0);
  if (name == "rt" || name == "core") return name == "rt" ? Part::rt : Part::core;
  if (contains(std::array{"sequential", "intel_thread", "gnu_thread", "tbb_thread", "pgi_thread"}, name))
    return Part::threading_layer;
  if (contains(std::array{"intel_lp64", "intel_ilp64", "gf_lp64", "gf_ilp64", "intel", "gf", "intel_c", "intel_s"},
               name))
    return Part::interface_layer;
  if (set == "def" || set == "cmpt" || starts_with_any(set, {"mc", "avx", "p4", "ia"})) return Part::kernel;
  if (starts_with_any(name, {"blacs", "scalapack", "cdft", "sycl", "blas95", "lapack95"})) return Part::add_on;
  return std::nullopt;
}

}  // namespace

LibraryName parse_library_name(std::string_view name) {
  const std::string_view file = last_name(name);
  const std::string endings = lower(file.substr(std::min(file.find('.'), file.size())));
  std::string_view rest = endings;
  const auto take_piece = [&] {
    const std::string_view piece = rest.substr(0, rest.find('.'));
    rest.remove_prefix(piece.size());
    return piece;
  };
  LibraryName parsed{.stem = stem_of(file)};
  while (!rest.empty()) {
    rest.remove_prefix(1);
    const std::string_view piece = take_piece();
    // delvewheel renames mkl_rt.2.dll to mkl_rt.2-a34b3233.dll.
    if (const std::string_view number = without_hashes(piece); is_number(number)) {
      parsed.version.append(parsed.version.empty() ? "" : ".").append(number);
    } else {
      parsed.is_shared = piece == "so" || piece == "dll" || piece == "dylib" || piece == "pyd";
    }
  }
  return parsed;
}

std::string name_for_linker(std::string_view file) {
  std::string name = lower(file.substr(file.find_last_of("/\\") + 1));
  name = name.substr(0, name.find('.'));
  if (name.starts_with("lib")) name.erase(0, 3);
  if (name.ends_with("_dll")) name.resize(name.size() - 4);
  return name;
}

Identity identity_by_name(std::string_view name) {
  const std::string stem = stem_of(name);
  if (stem == "mklml") return {Product::mklml};
  if (stem == "mklml_intel" || stem == "mklml_gnu") return {.product = Product::mklml, .variant = stem.substr(6)};
  if (stem == "mkldnn" || stem == "dnnl") return {Product::onednn};
  if (const auto part = stem.starts_with("mkl_") ? mkl_part(stem.substr(4)) : std::nullopt)
    return {Product::mkl, *part, stem.substr(4)};
  if (stem == "iomp5" || stem == "iomp5md") return {Product::intel_openmp};
  if (stem == "omp" || stem.starts_with("omp140")) return {Product::llvm_openmp};
  if (stem == "gomp") return {Product::gnu_openmp};
  if (stem.starts_with("vcomp") && is_number(stem.substr(5, 2))) return {Product::msvc_openmp};
  return {};
}

bool is_mkl_or_openmp(std::string_view name) {
  constexpr std::array intel_runtimes{"imf",      "svml",   "intlc", "irng",        "irc", "ifcore",
                                      "ifcoremt", "ifport", "mmd",   "svml_dispmd", "sycl"};
  return identity_by_name(name).product != Product::none || contains(intel_runtimes, stem_of(name));
}

bool is_generic_blas(std::string_view name) {
  return contains(std::array{"blas", "cblas", "lapack", "lapacke"}, stem_of(name));
}

bool is_behind_mkl_rt(const Identity& identity) {
  return identity.part == Part::core || is_kernel(identity) || is_threading_layer(identity) ||
         is_interface_layer(identity);
}

}  // namespace mkldoctor
