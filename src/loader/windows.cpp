// The Windows loader (Microsoft's "Dynamic-link library search order"). API sets and KnownDLLs come first. Then, for
// a desktop program: its own directory, System32, System, the Windows directory, the working directory, and PATH last.
// A DLL's own directory is searched only when the host, or the DLL's load configuration, asks for that.

#include <unordered_set>

#include "loader/loader.hpp"
#include "loader/system_libraries.hpp"
#include "util/path.hpp"

namespace mkldoctor {
namespace {

/// The LOAD_LIBRARY_SEARCH_* flags, and one more for what only the standard search includes.
enum SearchFlag : std::uint32_t {
  own_directory = 0x100,
  program_directory = 0x200,
  added_directories = 0x400,
  system32 = 0x800,
  default_directories = 0x1000,
  path_and_the_rest = 0x10000,
};

std::uint32_t places_of(DllSearch mode) {
  switch (mode) {
    case DllSearch::altered: return own_directory | added_directories | system32 | path_and_the_rest;
    case DllSearch::restricted: return own_directory | default_directories;
    case DllSearch::application: return default_directories;
    default: return default_directories | path_and_the_rest;
  }
}

std::string with_extension(const std::string& name) { return name.contains('.') ? name : name + ".dll"; }

/// "api-ms-win-core-file-l1-1-0.dll", but not "api-client.dll".
bool is_api_set(const std::string& name) {
  const Strings parts = split(lower(name), "-");
  if (parts.size() < 5 || (parts[0] != "api" && parts[0] != "ext")) return false;
  const std::string& level = parts[parts.size() - 3];
  return level.starts_with('l') && !version_numbers(level.substr(1)).empty() && !version_numbers(parts.back()).empty();
}

class WindowsLoader : public Loader {
 public:
  WindowsLoader(LoaderContext& context, Arch arch, SearchOverrides overrides)
      : Loader(context, Os::windows, arch, std::move(overrides)) {}

 private:
  void look(const std::string& written, Search& search) override {
    const std::string name = with_extension(written);
    if (is_api_set(name)) return search.settle(ModuleState::system, SearchStep::api_set);
    if (is_known_dll(name) || contains(target().known_dlls, lower(name))) {
      return search.settle(ModuleState::system, SearchStep::known_dlls);
    }
    const Module* requester = search.requester() ? &module(*search.requester()) : nullptr;
    // MKL's DLLs handle their delay imports themselves, and look beside themselves first.
    if (search.load_reason() == LoadReason::delay_load && lower(requester->name).starts_with("mkl_")) {
      const std::string directory = path::parent(requester->path);
      search.try_directories({path::join(path::parent(directory), "compiler"), directory}, name,
                             SearchStep::mkl_search);
    }
    if (search.is_late()) return try_late_places(name, search);
    const std::uint32_t own_choice =
        search.load_reason() == LoadReason::needed
            ? requester->binary->dependent_load_flags & (2 * default_directories - own_directory)
            : 0;
    const std::optional<ModuleIndex> opened = opened_with(search.load_reason(), search.requester());
    if (own_choice != 0) return try_places(own_choice, requester, name, search);
    if (opened && overrides().plug_in_search == DllSearch::conda_modified)
      return try_condas_places(module(*opened), name, search);
    if (opened) return try_places(places_of(overrides().plug_in_search), &module(*opened), name, search);
    const bool ignores_path =
        search.load_reason() == LoadReason::plug_in && (places_of(overrides().plug_in_search) & path_and_the_rest) == 0;
    try_places(places_of(ignores_path ? DllSearch::application : DllSearch::standard), nullptr, name, search);
  }

  // conda's Python calls AddDllDirectory, which serves a plain LoadLibrary only after SetDefaultDllDirectories. A
  // package's own code may have changed PATH instead.
  void try_late_places(const std::string& name, Search& search) {
    try_places(program_directory, nullptr, name, search);
    if (overrides().delay_imports_see_added_directories) try_package_directories(name, search);
    if (overrides().plug_in_search == DllSearch::conda_modified)
      search.try_directories(overrides().conda_directories, name, SearchStep::conda_directories);
    try_places(system32 | path_and_the_rest, nullptr, name, search);
  }

  void try_places(std::uint32_t places, const Module* owner, const std::string& name, Search& search) {
    if ((places & default_directories) != 0) places |= program_directory | added_directories | system32;
    if ((places & own_directory) != 0)
      search.try_directories({path::parent(owner->path)}, name, SearchStep::opened_dll_directory);
    // With no known program, it is taken to be beside the first DLL.
    if ((places & program_directory) != 0 && !loaded().modules.empty() && module(0).is_loaded()) {
      search.try_directories({path::parent(module(0).path)}, name, SearchStep::program_directory);
    }
    if ((places & added_directories) != 0) {
      try_package_directories(name, search);
      search.try_directories(overrides().conda_directories, name, SearchStep::conda_directories);
    }
    if ((places & system32) != 0) try_system32(name, search);
    if ((places & path_and_the_rest) == 0 || search.finished()) return;
    if (target().system_is_visible()) {
      search.try_directories({path::join(windows_directory(), "System"), windows_directory()}, name,
                             SearchStep::windows_directory);
    }
    if (!target().working_directory.empty())
      search.try_directories({target().working_directory}, name, SearchStep::working_directory);
    search.try_directories(path_directories_, name, SearchStep::path);
  }

  // conda's patch of Python turns all of these into added directories, which come before System32.
  void try_condas_places(const Module& owner, const std::string& name, Search& search) {
    try_places(own_directory | program_directory, &owner, name, search);
    if (target().system_is_visible())
      search.try_directories({windows_directory()}, name, SearchStep::windows_directory);
    if (!target().working_directory.empty())
      search.try_directories({target().working_directory}, name, SearchStep::working_directory);
    search.try_directories(overrides().conda_directories, name, SearchStep::conda_directories);
    search.try_directories(path_directories_, name, SearchStep::path);
    try_package_directories(name, search);
    try_system32(name, search);
  }

  void try_system32(const std::string& name, Search& search) {
    if (is_system_library(Os::windows, name)) return search.settle(ModuleState::system, SearchStep::system);
    if (!target().system_is_visible()) return;
    const std::string redirected = path::join(windows_directory(), "SysWOW64");
    const bool is_redirected = loaded().arch == Arch::x86 && context().files.is_directory(redirected);
    search.try_directories({is_redirected ? redirected : path::join(windows_directory(), "System32")}, name,
                           SearchStep::system32);
  }

  [[nodiscard]] std::string windows_directory() const {
    return target().host_path(target().variable("SystemRoot").value_or("C:\\Windows"));
  }

  /// The plug-in whose opening sets the rules for this request.
  [[nodiscard]] std::optional<ModuleIndex> opened_with(LoadReason load_reason,
                                                       std::optional<ModuleIndex> requester) const {
    if (load_reason != LoadReason::needed && load_reason != LoadReason::forwarder) return std::nullopt;
    const auto found = opened_with_.find(load_reason == LoadReason::needed ? *requester : importer_);
    return found == opened_with_.end() ? std::nullopt : std::optional(found->second);
  }

  [[nodiscard]] std::string key(const std::string& name) const override { return lower(with_extension(name)); }

  void admit(ModuleIndex index) override {
    const Module& admitted = module(index);
    add_name(path::file_name(admitted.path), index);
    const auto opened =
        admitted.load_reason == LoadReason::plug_in ? index : opened_with(admitted.load_reason, admitted.needed_by);
    if (opened) opened_with_[index] = *opened;
  }

  // Delay imports wait until all else is loaded, since a DLL that is there by then needs no search.
  std::vector<ModuleIndex> load_closure(const std::vector<ModuleIndex>& roots) override {
    std::vector<ModuleIndex> scope;
    std::unordered_set<ModuleIndex> seen;
    const auto enter = [&](ModuleIndex index) {
      if (!module(index).failed() && seen.insert(index).second) scope.push_back(index);
    };
    std::ranges::for_each(roots, enter);
    for (size_t linked = 0, called = 0; called < scope.size();) {
      const bool at_load = linked < scope.size();
      const ModuleIndex index = scope[at_load ? linked++ : called++];
      importer_ = index;
      const size_t known = module(index).needs.size();
      load_needs(index, at_load ? Needs::at_load : Needs::all);
      for (size_t i = known; i < module(index).needs.size(); ++i) follow_forwarders(i);
      if (at_load && contains(roots, index)) open_every_forwarder();
      std::ranges::for_each(module(index).needs, enter);
      std::ranges::for_each(forwarded_for_[index], enter);
    }
    return scope;
  }

  // An import that its DLL only forwards brings in a DLL that no import table shows.
  void follow_forwarders(size_t position) {
    const SharedBinary importer = module(importer_).binary;
    const Dependency& dependency = importer->dependencies[position];
    for (std::string symbol : dependency.symbols) {
      ModuleIndex library = module(importer_).needs[position];
      for (int step = 0; module(library).is_loaded() && !module(library).binary->forwarded_to.empty(); ++step) {
        // More steps than there are DLLs mean a loop.
        if (static_cast<size_t>(step) > loaded().modules.size()) break;
        const auto forwarder = module(library).binary->symbols->forwarder(symbol);
        if (!forwarder) break;
        library = open_forwarded(forwarder_library(*forwarder), library, dependency.linkage == Linkage::delayed);
        symbol = forwarder->substr(forwarder->rfind('.') + 1);
      }
    }
  }

  // Nothing shows which exports are used of a DLL that is opened at run time.
  void open_every_forwarder() {
    const SharedBinary binary = module(importer_).binary;
    if (!binary || binary->kind == BinaryKind::program) return;
    for (const std::string& name : binary->forwarded_to) open_forwarded(name, importer_, false);
  }

  ModuleIndex open_forwarded(const std::string& name, ModuleIndex forwarding, bool is_late) {
    const auto [known, is_new] = forwarded_.try_emplace({importer_, key(name), is_late});
    if (is_new) {
      known->second = request({.name = name,
                               .load_reason = LoadReason::forwarder,
                               .optional = is_late || module(importer_).optional,
                               .is_late = is_late,
                               .needed_by = forwarding},
                              {}, name);
      forwarded_for_[importer_].push_back(known->second);
    }
    return known->second;
  }

  Strings path_directories_ = target().directories("PATH");
  ModuleIndex importer_ = 0;  ///< The module whose imports are being bound
  std::unordered_map<ModuleIndex, ModuleIndex> opened_with_;
  std::map<std::tuple<ModuleIndex, std::string, bool>, ModuleIndex> forwarded_;  ///< Spares a search for each symbol
  std::unordered_map<ModuleIndex, std::vector<ModuleIndex>> forwarded_for_;
};

}  // namespace

std::unique_ptr<Loader> windows_loader(LoaderContext& context, Arch arch, SearchOverrides overrides) {
  return std::make_unique<WindowsLoader>(context, arch, std::move(overrides));
}

}  // namespace mkldoctor
