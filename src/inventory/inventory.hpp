#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "binary/binary_store.hpp"
#include "inventory/identify.hpp"
#include "inventory/packages.hpp"
#include "mkl/install.hpp"

namespace mkldoctor {

/// The directories below an install's root, or a prefix, in which its libraries may be. Only those that exist.
Strings library_directories_under(const FileSystem& files, const std::string& root);

/// Finds and describes installs, and remembers what it has read. May be used from several threads.
class Inventory {
 public:
  Inventory(const FileSystem& files, BinaryStore& binaries) : files_(files), binaries_(binaries), packages_(files) {}

  /// Those whose libraries are directly in `directory`.
  std::vector<Install> installs_in(const std::string& directory);
  /// Those in any of the usual layouts below `root`.
  std::vector<Install> installs_under(const std::string& root);

  /// From its package, else its headers, else its name or its contents. Empty when none of them tells.
  std::string release_of(const std::string& real_path, const Identity& identity);

  Packages& packages() { return packages_; }

 private:
  std::vector<Install> read_directory(const std::string& directory);
  Install describe(const std::string& directory, const Strings& listed, const std::string& name, Product product,
                   const Binary* binary);
  std::string read_release(const std::string& real_path, const Identity& identity);
  std::string read_mkl_release(const std::string& real_path, const Identity& identity);

  const FileSystem& files_;
  BinaryStore& binaries_;
  Packages packages_;
  std::mutex mutex_;
  std::map<std::string, std::vector<Install>> installs_;
  std::map<std::string, std::string> releases_;
};

}  // namespace mkldoctor
