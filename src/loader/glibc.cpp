// glibc's ld.so (elf/dl-load.c). For a name without a slash it tries, in this order:
//   the RPATH of the requester, of those that loaded it, and of the program, unless the requester has a RUNPATH;
//   LD_LIBRARY_PATH; the requester's own RUNPATH; ld.so.cache; the default directories.

#include <set>

#include "loader/loader.hpp"
#include "util/path.hpp"
#include "vfs/text_file.hpp"

namespace mkldoctor {
namespace {

constexpr size_t longest_path = 4096;

/// The length of "$NAME" or "${NAME}" at the start of `text`, or 0.
size_t token_length(std::string_view text, std::string_view name) {
  if (text.starts_with("${"))
    return text.substr(2).starts_with(name) && text.substr(2 + name.size()).starts_with('}') ? name.size() + 3 : 0;
  if (!text.starts_with('$') || !text.substr(1).starts_with(name)) return 0;
  const char next = text.size() > name.size() + 1 ? text[name.size() + 1] : '/';
  return is_name_letter(next) ? 0 : name.size() + 1;
}

class GlibcLoader : public Loader {
 public:
  GlibcLoader(LoaderContext& context, Arch arch, SearchOverrides overrides)
      : Loader(context, Os::gnu_linux, arch, std::move(overrides)) {}

 private:
  struct Directory {
    std::string path;
    bool from_empty_entry = false;
    bool stops_at_a_loop = false;  ///< It exists, or is relative and so taken to exist
    bool ends_list = false;        ///< A relative entry that runs into a file, before glibc 2.39
    Strings subdirectories;        ///< Those of the system's that exist

    bool operator==(const Directory&) const = default;
  };
  using Directories = std::vector<Directory>;

  void look(const std::string& name, Search& search) override {
    const std::optional<ModuleIndex> requester = search.requester();
    if (name.contains('/')) {
      if (const auto expanded = expand(name, requester))
        search.try_file(host_path(name, *expanded), SearchStep::own_path);
      return;
    }
    // It answers to its soname, whatever its file is called.
    const bool is_loader =
        name == path::file_name(system().interpreter) || starts_with_any(name, {"ld-linux", "ld64.so"});
    if (is_loader && target().system_is_visible()) {
      search.try_file(target().host_path(system().interpreter), SearchStep::interpreter);
    }
    const Binary* binary = requester ? module(*requester).binary.get() : nullptr;
    if (binary == nullptr || !binary->runpath) try_inherited_rpaths(name, search);
    if (!secure_) try_list(library_path(), name, SearchStep::ld_library_path, search);
    if (binary != nullptr && binary->runpath) try_list(rpaths_[*requester], name, SearchStep::runpath, search);
    if (target().system_is_visible()) try_system(name, binary != nullptr && binary->skips_default_directories, search);
    // musl answers to all of glibc's names itself.
    if (system().is_musl && name.starts_with("libc.")) search.settle(ModuleState::system, SearchStep::musl);
  }

  // DT_NEEDED has its tokens replaced even when it holds no slash. $ORIGIN is left to `look`, which knows its root.
  std::string needed_name(const Dependency& dependency, ModuleIndex user) override {
    return dependency.name.contains("ORIGIN") ? dependency.name : *expand(dependency.name, user);
  }

  void try_inherited_rpaths(const std::string& name, Search& search) {
    bool program_done = !loaded().has_program();
    const auto requester = search.requester();
    for (auto carrier = requester ? rpath_carrier(*requester) : std::nullopt; carrier && !search.finished();) {
      try_list(rpaths_[*carrier], name, SearchStep::rpath, search);
      program_done = program_done || *carrier == 0;
      const auto parent = loaded_by(*carrier);
      carrier = parent ? rpath_carrier(*parent) : std::nullopt;
    }
    if (!program_done && rpath_carrier(0)) try_list(rpaths_[0], name, SearchStep::rpath, search);
  }

  void try_system(const std::string& name, bool skips_defaults, Search& search) {
    const auto cached = system().cache.find(name);
    if (cached != system().cache.end() && !(skips_defaults && in_default_directory(cached->second))) {
      search.try_file(target().host_path(cached->second), SearchStep::ld_cache);
    }
    if (skips_defaults || search.finished()) return;
    if (!default_directories_) default_directories_ = directories_of(system().default_directories, std::nullopt);
    try_list(*default_directories_, name, SearchStep::default_directories, search);
  }

  static void try_list(const Directories& directories, const std::string& name, SearchStep via, Search& search) {
    const SearchStep empty_entry = via == SearchStep::rpath     ? SearchStep::empty_rpath_entry
                                   : via == SearchStep::runpath ? SearchStep::empty_runpath_entry
                                                                : SearchStep::empty_ld_library_path_entry;
    for (const Directory& directory : directories) {
      if (search.finished()) return;
      search.try_directories(directory.subdirectories, name, via);
      const Verdict verdict =
          search.try_file(path::join(directory.path, name), directory.from_empty_entry ? empty_entry : via);
      if (directory.ends_list || (verdict == Verdict::link_loop && directory.stops_at_a_loop)) return;
    }
  }

  bool in_default_directory(std::string_view file) {
    return std::ranges::any_of(system().default_directories,
                               [&](const std::string& directory) { return path::is_within(file, directory); });
  }

  const Directories& library_path() {
    if (!library_path_) library_path_ = directories_of(target().entries("LD_LIBRARY_PATH"), first_module());
    return *library_path_;
  }

  Directories directories_of(const Strings& entries, std::optional<ModuleIndex> carrier) {
    Directories directories;
    std::set<std::string> seen;
    for (const std::string& entry : entries) {
      const auto expanded = expand(entry, carrier);
      if (!expanded || !seen.insert(path::join(*expanded, "")).second) continue;
      directories.push_back(examine(path::join(host_path(entry, *expanded), ""), !path::is_absolute(*expanded)));
      directories.back().from_empty_entry = entry.empty();
    }
    return directories;
  }

  // An environment's libraries all have the same RPATH, so each directory is looked at once.
  const Directory& examine(const std::string& place, bool relative) {
    if (const auto known = examined_.find({place, relative}); known != examined_.end()) return known->second;
    const FileSystem& files = context().files;
    const bool exists = files.is_directory(place);
    Directory directory{.path = place, .stops_at_a_loop = exists || relative};
    std::string_view absent;  // Neighbours in the list mostly begin alike
    for (const std::string_view name : system().subdirectories) {
      const std::string_view top = name.substr(0, name.find('/'));
      if (!exists || top == absent) continue;
      if (!files.is_directory(path::join(place, top))) {
        absent = top;
      } else if (files.is_directory(path::join(place, name))) {
        directory.subdirectories.push_back(path::join(place, name));
      }
    }
    directory.ends_list =
        relative && system().is_before(39) && (files.is_file(place) || files.is_file(path::parent(place)));
    return examined_[{place, relative}] = std::move(directory);
  }

  /// Replaces the tokens. Gives nothing for an $ORIGIN that a privileged program may not use.
  std::optional<std::string> expand(std::string_view text, std::optional<ModuleIndex> carrier) {
    std::string result;
    bool has_origin = false;
    while (!text.empty() && result.size() < longest_path) {
      size_t length = token_length(text, "ORIGIN");
      if (length != 0) {
        if (secure_ && (!result.empty() || (length < text.size() && text[length] != '/'))) return std::nullopt;
        result += result.empty() ? origin(carrier) : target().target_path(origin(carrier));
        has_origin = true;
      } else if (length = token_length(text, "LIB"); length != 0) {
        result += system().lib_token;
      } else if (length = token_length(text, "PLATFORM"); length != 0) {
        result += system().platform_token;
      } else {
        length = std::min(text.find('$', 1), text.size());
        result += text.substr(0, length);
      }
      text.remove_prefix(length);
    }
    // Anyone could link to the program from a directory of their own.
    const bool untrusted = secure_ && has_origin && carrier == 0 && !in_default_directory(target().target_path(result));
    return untrusted ? std::nullopt : std::optional(result);
  }

  /// An origin is this machine's path already.
  [[nodiscard]] std::string host_path(std::string_view written, const std::string& expanded) const {
    return token_length(written, "ORIGIN") != 0 ? expanded : target().host_path(expanded);
  }

  // A program's origin is its real directory; a library's is the directory that it was found in, links and all.
  [[nodiscard]] std::string origin(std::optional<ModuleIndex> index) const {
    if (!index) return target().working_directory;
    const Module& carrier = module(*index);
    return path::parent(carrier.load_reason == LoadReason::program ? carrier.real_path : carrier.path);
  }

  [[nodiscard]] std::optional<ModuleIndex> first_module() const {
    return loaded().modules.empty() ? std::nullopt : std::optional<ModuleIndex>(0);
  }

  // dlopen forgets its caller, so only the program's RPATH reaches the needs of an opened library.
  [[nodiscard]] std::optional<ModuleIndex> loaded_by(ModuleIndex index) const {
    const Module& child = module(index);
    return child.load_reason == LoadReason::needed || child.load_reason == LoadReason::preload ? child.needed_by
                                                                                               : std::nullopt;
  }

  // A name with a token means something else to each requester.
  [[nodiscard]] std::string key(const std::string& name) const override { return name.contains('$') ? "" : name; }

  [[nodiscard]] Strings preloads() const override {
    std::string names = secure_ ? "" : target().variable("LD_PRELOAD").value_or("");
    if (const std::string file = target().host_path("/etc/ld.so.preload");
        target().system_is_visible() && context().files.is_file(file)) {
      for (const std::string& line : split(read_text(context().files, file).value_or(""), "\n"))
        names += " " + line.substr(0, line.find('#'));
    }
    return words(replace_all(names, ":", " "));
  }

  void admit(ModuleIndex index) override {
    const Module& admitted = module(index);
    add_name(admitted.binary->soname, index);
    if (admitted.load_reason == LoadReason::program) secure_ = context().files.status(admitted.path).privileged;
    rpaths_.resize(index + 1);
    rpath_carriers_.resize(index + 1);
    rpaths_[index] = directories_of(admitted.binary->runpath.value_or(admitted.binary->rpath), index);
    const auto parent = loaded_by(index);
    const auto above = parent ? rpath_carrier(*parent) : std::nullopt;
    // A list that repeats the one above adds nothing, and would make the time for a long chain quadratic.
    const bool adds = !admitted.binary->rpath.empty() && (!above || rpaths_[*above] != rpaths_[index]);
    rpath_carriers_[index] = adds ? index : above;
  }

  /// The nearest module with an RPATH, among this one and those that loaded it.
  [[nodiscard]] std::optional<ModuleIndex> rpath_carrier(ModuleIndex index) const {
    return index < rpath_carriers_.size() ? rpath_carriers_[index] : std::nullopt;
  }

  const GlibcSystem& system() {
    if (system_ == nullptr) {
      const bool known = loaded().has_program() && module(0).binary;
      system_ = &context().glibc.get(loaded().arch, known ? module(0).binary->interpreter : "");
    }
    return *system_;
  }

  const GlibcSystem* system_ = nullptr;
  bool secure_ = false;
  std::map<std::pair<std::string, bool>, Directory> examined_;
  std::optional<Directories> library_path_;
  std::optional<Directories> default_directories_;
  std::vector<Directories> rpaths_;  ///< For each module: its RUNPATH, or else its RPATH
  std::vector<std::optional<ModuleIndex>> rpath_carriers_;
};

}  // namespace

std::unique_ptr<Loader> glibc_loader(LoaderContext& context, Arch arch, SearchOverrides overrides) {
  return std::make_unique<GlibcLoader>(context, arch, std::move(overrides));
}

}  // namespace mkldoctor
