#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>

#include "loader/search.hpp"
#include "target/target.hpp"

namespace mkldoctor {

/// Where Windows looks for the imports of a DLL that is opened by its path.
enum class DllSearch {
  standard,        ///< Plain LoadLibrary: the program's directory, the system, the working directory, PATH
  altered,         ///< The same with the DLL's directory in place of the program's: Python up to 3.7
  restricted,      ///< The DLL's directory, the program's, added directories and System32: Python from 3.8
  application,     ///< The same without the DLL's directory: after SetDefaultDllDirectories
  conda_modified,  ///< CONDA_DLL_SEARCH_MODIFICATION_ENABLE: the DLL's directory, conda's and PATH, then System32
};

/// What the host does beyond the loader's own rules.
struct SearchOverrides {
  DllSearch plug_in_search = DllSearch::standard;
  Strings conda_directories;  ///< conda's Python adds these before System32
  /// False where a trace shows that they came from AddDllDirectory alone, which plain LoadLibrary ignores.
  bool delay_imports_see_added_directories = true;

  Strings provided;                           ///< Names that an unknown host supplies, such as python312.dll
  std::map<std::string, std::string> mapped;  ///< In a live process: the file behind each name
};

/// Builds one process's load graph. A subclass gives its system's search order.
class Loader {
 public:
  static std::unique_ptr<Loader> create(LoaderContext& context, Os os, Arch arch, SearchOverrides overrides);
  virtual ~Loader() = default;

  /// Loads a program with all that it needs at start-up.
  void start(const std::string& program);
  /// Starts with no program, as ldd does for a library.
  void start_empty();
  /// dlopen or LoadLibrary: takes the first of `paths` on this machine that loads, else searches for `name`, if any.
  ModuleIndex open(const Strings& paths, const std::string& name, std::optional<ModuleIndex> requester,
                   LoadReason load_reason, DlopenMode visibility);

  /// What a package's own code makes reachable from now on. `directories` is called only if a search gets that far.
  void add_package_directories(std::function<Strings()> directories) {
    unlisted_package_directories_.push_back(std::move(directories));
  }

  void search_for_plug_ins(DllSearch mode) { overrides_.plug_in_search = mode; }

  [[nodiscard]] std::optional<ModuleIndex> find_loaded(const std::string& name) const;
  /// Every usable file on the module's search path, the winner included.
  std::vector<Candidate> all_copies(ModuleIndex index);

  [[nodiscard]] LoadGraph& graph() { return graph_; }

 protected:
  Loader(LoaderContext& context, Os os, Arch arch, SearchOverrides overrides)
      : context_(context), overrides_(std::move(overrides)), graph_{.os = os, .arch = arch} {}

  virtual void look(const std::string& name, Search& search) = 0;
  /// The name that the loader goes by for one of a module's dependencies.
  virtual std::string needed_name(const Dependency& dependency, ModuleIndex /*user*/) { return dependency.name; }
  /// What is compared to tell that a library is already loaded; empty when the name never matches by itself.
  [[nodiscard]] virtual std::string key(const std::string& name) const { return name; }
  [[nodiscard]] virtual Strings preloads() const { return {}; }
  /// A module has just been loaded: the moment to note its other names.
  virtual void admit(ModuleIndex index) = 0;
  /// Loads all that `roots` need, and returns them with it in the order of symbol search.
  virtual std::vector<ModuleIndex> load_closure(const std::vector<ModuleIndex>& roots);

  enum class Needs { at_load, all };
  /// Goes on from where an earlier call stopped. Delay imports come last in a binary's list.
  void load_needs(ModuleIndex index, Needs which = Needs::all);
  ModuleIndex request(Module wanted, const Strings& paths, const std::string& name);
  void add_name(const std::string& name, ModuleIndex index);
  void try_package_directories(const std::string& name, Search& search);

  [[nodiscard]] const Target& target() const { return context_.target; }
  [[nodiscard]] LoaderContext& context() const { return context_; }
  [[nodiscard]] const SearchOverrides& overrides() const { return overrides_; }
  [[nodiscard]] const Module& module(ModuleIndex index) const { return graph_.modules[index]; }
  [[nodiscard]] const LoadGraph& loaded() const { return graph_; }

 private:
  void search_for(Module& wanted, const Strings& paths, const std::string& name);
  ModuleIndex keep(Module found);
  void require(ModuleIndex index);

  LoaderContext& context_;
  SearchOverrides overrides_;
  LoadGraph graph_;
  std::vector<std::function<Strings()>> unlisted_package_directories_;
  Strings package_directories_;
  std::optional<size_t> current_dlopen_call_;
  std::unordered_map<std::string, ModuleIndex> by_name_;
  std::map<std::pair<std::string, SearchStep>, ModuleIndex> failed_by_name_;
  std::map<FileId, ModuleIndex> by_file_;
  std::unordered_map<std::string, ModuleIndex> unmet_delay_imports_;
  size_t places_tried_ = 0;
};

std::unique_ptr<Loader> glibc_loader(LoaderContext& context, Arch arch, SearchOverrides overrides);
std::unique_ptr<Loader> windows_loader(LoaderContext& context, Arch arch, SearchOverrides overrides);
std::unique_ptr<Loader> dyld_loader(LoaderContext& context, Arch arch, SearchOverrides overrides);

}  // namespace mkldoctor
