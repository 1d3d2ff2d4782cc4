#include "loader/loader.hpp"

#include <list>
#include <unordered_set>
#include <utility>

#include "loader/system_libraries.hpp"
#include "util/path.hpp"

namespace mkldoctor {
namespace {

constexpr size_t most_modules = 50'000;
constexpr size_t most_places_tried = 1'000'000;

bool may_be_absent(Linkage linkage) {
  return linkage == Linkage::weak || linkage == Linkage::auxiliary || linkage == Linkage::delayed;
}

}  // namespace

std::unique_ptr<Loader> Loader::create(LoaderContext& context, Os os, Arch arch, SearchOverrides overrides) {
  if (os == Os::windows) return windows_loader(context, arch, std::move(overrides));
  if (os == Os::macos) return dyld_loader(context, arch, std::move(overrides));
  return glibc_loader(context, arch, std::move(overrides));
}

void Loader::start(const std::string& program) {
  request({.name = path::file_name(program), .load_reason = LoadReason::program}, {program}, "");
  start_empty();
}

void Loader::start_empty() {
  std::vector<ModuleIndex> roots;
  const std::optional<ModuleIndex> program = graph_.has_program() ? std::optional<ModuleIndex>(0) : std::nullopt;
  if (program) roots.push_back(*program);
  for (const std::string& name : preloads()) {
    // ld.so only warns of a preload that fails; dyld stops.
    const bool optional = graph_.os == Os::gnu_linux;
    append_once(roots,
                request({.name = name, .load_reason = LoadReason::preload, .optional = optional, .needed_by = program},
                        {}, name));
  }
  graph_.global_scope = load_closure(roots);
}

ModuleIndex Loader::open(const Strings& paths, const std::string& name, std::optional<ModuleIndex> requester,
                         LoadReason load_reason, DlopenMode visibility) {
  current_dlopen_call_ = graph_.dlopen_calls.size();
  graph_.dlopen_calls.push_back(
      {.load_reason = load_reason, .visibility = visibility, .globals_before = graph_.global_scope.size()});
  const std::string label = name.empty() ? path::file_name(paths.front()) : name;
  const ModuleIndex index = request({.name = label, .load_reason = load_reason, .needed_by = requester}, paths, name);
  graph_.dlopen_calls.back().module = index;
  graph_.dlopen_calls.back().scope = load_closure({index});
  if (visibility == DlopenMode::global) {
    const std::unordered_set<ModuleIndex> global(graph_.global_scope.begin(), graph_.global_scope.end());
    for (const ModuleIndex member : graph_.dlopen_calls.back().scope) {
      if (!global.contains(member)) graph_.global_scope.push_back(member);
    }
  }
  return index;
}

std::optional<ModuleIndex> Loader::find_loaded(const std::string& name) const {
  const auto found = by_name_.find(key(name));
  return found == by_name_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<Candidate> Loader::all_copies(ModuleIndex index) {
  const Module& winner = module(index);
  Module probe{
      .name = winner.name, .load_reason = winner.load_reason, .is_late = winner.is_late, .needed_by = winner.needed_by};
  Search search(context_, graph_, probe, Search::Extent::everywhere);
  current_dlopen_call_ = winner.opening;
  look(winner.name, search);
  std::erase_if(probe.candidates, [](const Candidate& candidate) { return candidate.verdict != Verdict::chosen; });
  return probe.candidates;
}

// Breadth-first. A filter's target moves before the filter, and has its own needs loaded next.
std::vector<ModuleIndex> Loader::load_closure(const std::vector<ModuleIndex>& roots) {
  std::list<ModuleIndex> order;
  std::unordered_map<ModuleIndex, std::list<ModuleIndex>::iterator> places;
  std::unordered_set<ModuleIndex> done;
  const auto enter = [&](ModuleIndex index) {
    if (!places.contains(index)) places[index] = order.insert(order.end(), index);
  };
  std::ranges::for_each(roots, enter);
  for (auto next = order.begin(); next != order.end();) {
    const auto current = next++;
    const ModuleIndex index = *current;
    if (!done.insert(index).second) continue;
    load_needs(index);
    next = current;
    for (size_t i = 0; i < module(index).needs.size(); ++i) {
      const ModuleIndex need = module(index).needs[i];
      const Linkage linkage = module(index).binary->dependencies[i].linkage;
      enter(need);
      const bool filters = linkage == Linkage::filter || linkage == Linkage::auxiliary;
      if (!filters || done.contains(need) || places[need] == next) continue;
      order.splice(current, order, places[need]);
      if (next == current) next = places[need];
    }
  }
  order.remove_if([&](ModuleIndex index) { return module(index).failed(); });
  return {order.begin(), order.end()};
}

void Loader::load_needs(ModuleIndex index, Needs which) {
  const SharedBinary binary = module(index).binary;
  for (size_t i = module(index).needs.size(); binary && i < binary->dependencies.size(); ++i) {
    const Dependency& dependency = binary->dependencies[i];
    const bool delayed = dependency.linkage == Linkage::delayed;
    if (delayed && which == Needs::at_load) return;
    const ModuleIndex need =
        request({.name = dependency.name,
                 .load_reason = delayed ? LoadReason::delay_load : LoadReason::needed,
                 .optional = may_be_absent(dependency.linkage) || (graph_.os == Os::windows && module(index).optional),
                 .is_late = delayed,
                 .needed_by = index},
                {}, needed_name(dependency, index));
    graph_.modules[index].needs.push_back(need);
  }
}

ModuleIndex Loader::request(Module wanted, const Strings& paths, const std::string& name) {
  const bool optional = wanted.optional;
  std::optional<ModuleIndex> index = paths.empty() ? find_loaded(name) : std::nullopt;
  if (!index) {
    wanted.opening = current_dlopen_call_;
    search_for(wanted, paths, name);
    places_tried_ += wanted.candidates.size();
    if (places_tried_ > most_places_tried) throw Error("the process is past the limit of 1,000,000 places to search");
    // A name stands for the module only if the loader searched by it. dyld goes by install names alone.
    const bool by_name =
        !name.empty() && !contains(paths, wanted.path) && (graph_.os != Os::macos || !wanted.is_loaded());
    if (!wanted.is_loaded() && !paths.empty() && !name.empty()) index = find_loaded(name);
    if (!index) index = keep(std::move(wanted));
    if (by_name && !module(*index).failed()) add_name(name, *index);
  }
  if (!optional) require(*index);
  return *index;
}

// What was first met as a delay import's need may turn out to be needed at once.
void Loader::require(ModuleIndex index) {
  for (std::vector<ModuleIndex> pending = {index}; !pending.empty();) {
    Module& required = graph_.modules[pending.back()];
    pending.pop_back();
    if (!std::exchange(required.optional, false)) continue;
    for (size_t i = 0; i < required.needs.size(); ++i) {
      if (!may_be_absent(required.binary->dependencies[i].linkage)) pending.push_back(required.needs[i]);
    }
  }
}

void Loader::search_for(Module& wanted, const Strings& paths, const std::string& name) {
  const auto new_search = [&] { return Search(context_, graph_, wanted, Search::Extent::to_the_first); };
  // Each path is a call of its own, so a bad file there does not stop the next.
  for (const std::string& path : paths) {
    if (!wanted.is_loaded())
      new_search().try_file(
          path, wanted.load_reason == LoadReason::opened_by_mkl ? SearchStep::mkl_search : SearchStep::own_path);
  }
  if (wanted.is_loaded() || name.empty() || find_loaded(name)) return;
  Search search = new_search();
  if (const auto live = overrides_.mapped.find(graph_.os == Os::windows ? key(name) : name);
      live != overrides_.mapped.end())
    search.try_file(live->second, SearchStep::live_process);
  look(name, search);
  if (graph_.os != Os::windows) try_package_directories(path::file_name(name), search);
  if (is_system_library(graph_.os, name)) search.settle(ModuleState::system, SearchStep::system);
  if (contains(overrides_.provided, lower(name))) search.settle(ModuleState::system, SearchStep::host);
  if (!target().system_is_visible() && !redistributable_of(graph_.os, name).empty()) {
    search.settle(ModuleState::not_checked, {SearchStep::redistributable, redistributable_of(graph_.os, name)});
  }
}

void Loader::try_package_directories(const std::string& name, Search& search) {
  if (search.finished()) return;
  for (const auto& directories : std::exchange(unlisted_package_directories_, {}))
    append_all(package_directories_, directories());
  search.try_directories(package_directories_, name, SearchStep::package_code);
}

ModuleIndex Loader::keep(Module found) {
  ModuleIndex index = graph_.modules.size();
  if (index == most_modules) throw Error("the process is past the limit of 50,000 libraries");
  if (found.failed()) {
    const std::string name = graph_.os == Os::windows ? key(found.name) : found.name;
    const auto [earlier, is_new] = failed_by_name_.try_emplace({name, found.found_via.step}, index);
    if (!is_new) return earlier->second;
    if (found.is_late) unmet_delay_imports_.emplace(name, index);
  } else if (found.is_loaded()) {
    const FileId file = context_.files.status(found.path).id;
    if (const auto earlier = by_file_.find(file); earlier != by_file_.end()) return earlier->second;
    // A delay import is searched for at its first call, and takes whatever has been loaded under its name by then.
    const auto unmet = unmet_delay_imports_.extract(key(path::file_name(found.path)));
    if (unmet && module(unmet.mapped()).optional) index = unmet.mapped();
    by_file_.emplace(file, index);
    found.real_path = context_.files.real_path(found.path);
  }
  graph_.modules.resize(std::max(graph_.modules.size(), index + 1));
  graph_.modules[index] = std::move(found);
  if (module(index).is_loaded()) admit(index);
  return index;
}

void Loader::add_name(const std::string& name, ModuleIndex index) {
  if (const std::string known_as = key(name); !known_as.empty()) by_name_.emplace(known_as, index);
}

}  // namespace mkldoctor
