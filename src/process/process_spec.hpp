#pragma once

#include <optional>
#include <string>
#include <vector>

#include <variant>
#include "inventory/inventory.hpp"
#include "loader/loader.hpp"
#include "process/import_cache.hpp"
#include "process/library_index.hpp"
#include "process/process.hpp"

namespace mkldoctor {

/// The readers that every process of one target shares.
struct TargetCaches {
  TargetCaches(const Target& the_target, const FileSystem& the_files)
      : target(the_target), files(the_files), read(std::make_shared<FilesRead>(the_files)) {}
  /// For the same files under other variables.
  TargetCaches(const Target& the_target, const TargetCaches& other)
      : target(the_target), files(other.files), read(other.read) {}

  struct FilesRead {
    explicit FilesRead(const FileSystem& files) : binaries(files), inventory(files, binaries), libraries(files) {}
    BinaryStore binaries;
    Inventory inventory;
    LibraryIndex libraries;
    ImportCache imports;
  };

  const Target& target;
  const FileSystem& files;
  std::shared_ptr<FilesRead> read;
  BinaryStore& binaries = read->binaries;
  Inventory& inventory = read->inventory;
  LibraryIndex& libraries = read->libraries;
  LoaderContext loaders{target, files, binaries};
};

struct OpenLibrary {
  std::string path;
  DlopenMode visibility = DlopenMode::local;
  std::string name;                 ///< In place of a path: for the loader to search
  std::string caller;               ///< The library whose RPATH that search uses; empty for the program
  std::optional<DllSearch> search;  ///< Where a trace shows it. It holds for later calls too
};

/// Makes directories reachable for what is opened afterwards. They are worked out only if a search needs them.
struct AddSearchDirectories {
  std::function<Strings()> directories;
};

inline AddSearchDirectories fixed_search_directories(const Strings& directories) {
  return {[directories] { return directories; }};
}

/// Only MKL sees it: a loader has read its own variables at start-up.
struct SetVariable {
  std::string name;
  std::string value;
};

/// MKL picks and opens its layers and kernels, by what is loaded and set at this moment. With no such event, it does
/// so after the last.
struct FirstMklCall {};

using ProcessEvent = std::variant<OpenLibrary, AddSearchDirectories, SetVariable, FirstMklCall>;

/// How one process comes about.
struct ProcessSpec {
  std::string subject;
  std::string program;               ///< Empty for a library by itself, and for a host that is not known
  std::vector<ProcessEvent> events;  ///< In order. Search directories at the front serve the program's own start too
  SearchOverrides overrides;
  std::optional<PythonHost> python;
  bool in_use = true;
  bool live = false;
  bool lists_all_calls = false;  ///< Nothing is opened that the events do not have, so MKL may never be called
  bool lists_uses = false;       ///< The report says which library serves each of its packages
  OwnVariables variables;
  std::optional<ObservedProcess> observed;
  bool skip_unless_uses_mkl = false;  ///< Found by a scan: of no interest unless it uses these libraries
  bool is_loose = false;              ///< A library of an environment, which no program there is known to load
  std::string bundle;
  Strings required_packages;  ///< A wheel's, which may supply what it lacks

  [[nodiscard]] std::vector<OpenLibrary> opened() const {
    std::vector<OpenLibrary> libraries;
    for (const ProcessEvent& event : events) {
      if (const auto* library = std::get_if<OpenLibrary>(&event)) libraries.push_back(*library);
    }
    return libraries;
  }
};

}  // namespace mkldoctor
