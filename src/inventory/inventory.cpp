#include "inventory/inventory.hpp"

#include <array>

#include "inventory/release.hpp"
#include "mkl/library_name.hpp"
#include "mkl/releases.hpp"
#include "util/path.hpp"

namespace mkldoctor {
namespace {

constexpr std::array library_layouts{"",
                                     "lib",
                                     "lib64",
                                     "lib/intel64",
                                     "lib/intel64_lin",
                                     "lib/intel64_win",
                                     "lib/ia32",
                                     "lib/x86_64-linux-gnu",
                                     "lib/aarch64-linux-gnu",
                                     "bin",
                                     "redist/intel64",
                                     "redist/ia32",
                                     "Library/bin",
                                     "../redist/intel64/mkl",
                                     "../redist/intel64_win/mkl"};

std::string root_of(const std::string& directory) {
  if (ends_with_any(directory, {"/redist/intel64/mkl", "/redist/intel64_win/mkl"}))
    return path::normal(directory + "/../../../mkl");
  std::string_view root = directory;
  for (const std::string_view layout : library_layouts) {
    const bool longer = directory.size() - layout.size() - 1 < root.size();
    if (!layout.empty() && layout != "Library/bin" && directory.ends_with("/" + std::string(layout)) && longer) {
      root = std::string_view(directory).substr(0, directory.size() - layout.size() - 1);
    }
  }
  return root.empty() ? "/" : std::string(root);
}

std::string include_directory_of(const FileSystem& files, const std::string& root, Product product) {
  Strings headers = {"mkl.h", "mkl_version.h", "mkl_cblas.h"};
  if (product == Product::onednn) headers = {"dnnl.h", "mkldnn.h", "oneapi/dnnl/dnnl.h"};
  if (is_openmp(product)) headers = {"omp.h"};
  for (const char* layout : {"include", "include/mkl", "include/mkldnn"}) {
    const std::string directory = path::join(root, layout);
    if (std::ranges::any_of(headers,
                            [&](const std::string& name) { return files.is_file(path::join(directory, name)); }))
      return directory;
  }
  return "";
}

/// Also for link-time files: mkl_core_dll.lib, libmkl_core.a.
Identity identity_of_file(const std::string& name) {
  const Identity identity = identity_by_name(replace_all(name, "_dll.lib", ".lib"));
  if (identity.product == Product::none) return {};
  return parse_library_name(name).is_shared || ends_with_any(lower(name), {".a", ".lib"}) ? identity : Identity();
}

/// The files of any of the products.
Strings names_in(const FileSystem& files, const std::string& directory) {
  Strings names;
  for (const DirectoryEntry& entry : files.list(directory)) {
    if (identity_of_file(entry.name).product != Product::none) names.push_back(entry.name);
  }
  return names;
}

Strings names_of(Product product, Strings names) {
  std::erase_if(names, [&](const std::string& name) { return identity_of_file(name).product != product; });
  return names;
}

// Full MKL is one install, known by the best of these that is there.
int mkl_rank(const std::string& name) {
  const Part part = identity_of_file(name).part;
  return (parse_library_name(name).is_shared ? 0 : 3) + (part == Part::rt ? 0 : 1) +
         (part == Part::rt || part == Part::core ? 0 : 9);
}

}  // namespace

Strings library_directories_under(const FileSystem& files, const std::string& root) {
  Strings directories;
  for (const char* layout : library_layouts) {
    if (files.is_directory(path::join(root, layout)))
      append_once(directories, files.real_path(path::join(root, layout)));
  }
  return directories;
}

std::vector<Install> Inventory::installs_in(const std::string& directory) {
  const std::string real = files_.real_path(directory);
  if (const std::scoped_lock lock(mutex_); installs_.contains(real)) return installs_[real];
  std::vector<Install> found = read_directory(real);
  const std::scoped_lock lock(mutex_);
  return installs_[real] = std::move(found);
}

std::vector<Install> Inventory::installs_under(const std::string& root) {
  std::vector<Install> found;
  for (const std::string& directory : library_directories_under(files_, root))
    append_all(found, installs_in(directory));
  const std::vector<Install> all = found;
  std::erase_if(found, [&](const Install& install) {
    return std::ranges::any_of(all, [&](const Install& other) { return install.is_link_directory_of(other); });
  });
  return found;
}

std::vector<Install> Inventory::read_directory(const std::string& directory) {
  const Strings listed = names_in(files_, directory);
  Strings names = listed;
  // Wheels hold no links, so libdnnl.so and libdnnl.so.3 are copies of the file with the longest name.
  std::ranges::stable_sort(names, {}, [](const std::string& name) {
    return std::pair(mkl_rank(name), identity_of_file(name).product == Product::onednn ? -std::ssize(name) : 0);
  });
  std::vector<Install> found;
  Strings known;  // one key for each install
  for (const std::string& name : names) {
    const std::string real = files_.real_path(path::join(directory, name));
    const Product named = identity_of_file(name).product;
    if (!files_.is_file(real) || (named == Product::mkl && mkl_rank(name) > 9)) continue;
    const bool is_shared = parse_library_name(name).is_shared;
    const SharedBinary binary = is_shared ? binaries_.find(real) : nullptr;
    const Product product = binary ? identify(*binary, real).product : named;
    const auto same_product = [&](const Install& other) { return other.product == product; };
    if (product == Product::none || (!binary && (is_openmp(product) || std::ranges::any_of(found, same_product))))
      continue;
    std::string key = real;
    if (product == Product::mklml) key = "mklml";
    if (product == Product::mkl) key = "mkl" + (binary ? parse_library_name(binary->soname).version : "");
    const auto is_the_same = [&](const Install& other) {
      return same_product(other) && files_.same_contents(other.path, real);
    };
    if (contains(known, key) || std::ranges::any_of(found, is_the_same)) continue;
    known.push_back(key);
    found.push_back(describe(directory, listed, name, product, binary.get()));
  }
  return found;
}

Install Inventory::describe(const std::string& directory, const Strings& listed, const std::string& name,
                            Product product, const Binary* binary) {
  const std::string real = files_.real_path(path::join(directory, name));
  Install install{.product = product,
                  .os = ends_with_any(lower(name), {".lib", ".dll"}) ? Os::windows : Os::gnu_linux,
                  .path = path::parent(real) == directory ? real : path::join(directory, name),
                  .root = root_of(directory),
                  .library_directory = directory,
                  .link_directory = directory,
                  .files = names_of(identity_of_file(name).product, listed),
                  .package = packages_.owner_of(real)};
  if (binary != nullptr) std::tie(install.os, install.arch) = std::pair(binary->os, binary->arch);
  append_once(install.files, path::file_name(install.path));
  install.include_directory = include_directory_of(files_, install.root, product);
  install.release = release_of(real, binary != nullptr ? identify(*binary, real) : identity_of_file(name));
  const auto is_import_library = [](const std::string& file) { return ends_with_any(lower(file), {".lib", ".dll.a"}); };
  if (install.os != Os::windows || std::ranges::any_of(install.files, is_import_library)) return install;
  for (const char* layout : {"lib/intel64", "lib/intel64_win", "lib"}) {
    const Strings names = names_of(identity_of_file(name).product, names_in(files_, path::join(install.root, layout)));
    if (std::ranges::none_of(names, is_import_library)) continue;
    install.link_directory = files_.real_path(path::join(install.root, layout));
    append_all(install.files, names);
    break;
  }
  return install;
}

std::string Inventory::release_of(const std::string& real_path, const Identity& identity) {
  if (const std::scoped_lock lock(mutex_); releases_.contains(real_path)) return releases_[real_path];
  std::string release = read_release(real_path, identity);
  const std::scoped_lock lock(mutex_);
  return releases_[real_path] = std::move(release);
}

std::string Inventory::read_release(const std::string& real_path, const Identity& identity) {
  const Product product = identity.product;
  const std::string name = path::file_name(real_path);
  if (product == Product::mkl) return read_mkl_release(real_path, identity);
  std::string release = release_from_package(product, packages_.owner_of(real_path));
  if (!release.empty() || is_openmp(product)) return release;
  release =
      release_from_headers(files_, product, include_directory_of(files_, root_of(path::parent(real_path)), product));
  if (product == Product::onednn) {
    // One directory may hold two generations and the headers of one.
    const std::string generation = identity.generation ? std::to_string(*identity.generation) : "";
    if (!release.empty() && (release.starts_with(generation) || identity.generation == 2)) return release;
    const SharedBinary binary = binaries_.find(real_path);
    if (std::string stated = binary ? release_from_dnnl_version(*binary) : ""; !stated.empty()) return stated;
    std::string in_name = parse_library_name(name).version;
    if (in_name.contains('.')) return in_name;
    return generation.empty() ? "" : generation + ".x";
  }
  const bool holds_date = parse_library_name(name).is_shared;
  return release.empty() && holds_date ? release_from_build_date(files_, product, real_path) : release;
}

// Files of two releases end up in one directory, so whatever is said of a file must agree with the number in its own
// name.
std::string Inventory::read_mkl_release(const std::string& real_path, const Identity& identity) {
  const std::string name = path::file_name(real_path);
  const std::string directory = path::parent(real_path);
  const SharedBinary binary = parse_library_name(name).is_shared ? binaries_.find(real_path) : nullptr;
  const std::string suffix =
      binary ? parse_library_name(binary->soname.empty() && binary->os != Os::gnu_linux ? name : binary->soname).version
             : "";
  const MklGeneration generation = mkl_generation(identity.variant, suffix);
  const auto fits = [&](const std::string& release) {
    const int year = release_year(release);
    return year != 0 && (!binary || generation.first_year == 0 ||
                         (year >= generation.first_year &&
                          (year <= generation.last_year || generation.last_year >= mkl_newest_year())));
  };
  if (std::string release = release_from_package(Product::mkl, packages_.owner_of(real_path)); fits(release))
    return release;
  if (identity.part != Part::core) {
    const std::string core =
        files_.real_path(path::join(directory, replace_all(name, "mkl_" + identity.variant, "mkl_core")));
    const bool has_own_core = core != real_path && path::parent(core) == directory && files_.is_file(core);
    if (std::string release = has_own_core ? release_of(core, identity_by_name("mkl_core")) : ""; fits(release))
      return release;
  }
  if (std::string release =
          release_from_headers(files_, Product::mkl, include_directory_of(files_, root_of(directory), Product::mkl));
      fits(release))
    return release;
  return binary && identity.part == Part::core ? release_from_build_date(files_, Product::mkl, real_path) : "";
}

}  // namespace mkldoctor
