#include "project/read_commands.hpp"

#include "mkl/library_name.hpp"
#include "project/cmake_tree.hpp"
#include "project/link_line.hpp"
#include "project/tree_files.hpp"
#include "project/unit_reader.hpp"
#include "util/path.hpp"

namespace mkldoctor {
namespace {

class CommandReader {
 public:
  CommandReader(BuildPlan& plan, const ProjectSources& sources, Project& project)
      : plan_(plan), sources_(sources), project_(project) {}

  void read(Command command) {
    const Location location = command.location;
    const bool has_libraries = links_our_library(command.words);
    note_archive(command);
    std::optional<Invocation> invocation = toolchains_.recognise(std::move(command));
    if (has_libraries && (!invocation || (invocation->links && invocation->output.empty()))) {
      append_once(
          sources_.not_checked,
          NotChecked{
              location.file,
              "a link line runs a compiler that is not known, or names no output; build, and check the program"});
    }
    if (!invocation) return;
    project_.os = invocation->toolchain.os;
    for (const std::string& source : invocation->sources) read_unit(*invocation, source);
    if (!invocation->links || invocation->output.empty()) return;
    const Link& link = links_.emplace_back(parse_link(*invocation, sources_.target));
    if (link.is_shared) context_.planned_sonames[link.output] = soname_of(link);
    context_.uses_mkl |= has_libraries;
    plan_.outputs.insert(link.output);
    invocation->arguments.clear();
    linkers_.push_back(std::move(*invocation));
  }

  /// Last, since a link may use what a later command makes.
  void resolve_links() {
    for (size_t i = 0; i < linkers_.size(); ++i) {
      attach_units(links_[i], linkers_[i].command.directory);
      resolve_link(links_[i], linkers_[i], context_);
      project_.links.push_back(std::move(links_[i]));
    }
  }

 private:
  void note_archive(const Command& command) {
    const Strings& given = command.words;
    if (given.empty()) return;
    const std::string program = replace_all(lower(path::file_name(path::with_slashes(given[0]))), ".exe", "");
    if (!contains(words("ar lib llvm-lib"), program) && !program.contains("-ar")) return;
    const auto archive =
        std::ranges::find_if(given, [](const std::string& word) { return ends_with_any(word, {".a", ".lib"}); });
    if (archive == given.end()) return;
    const std::string file = archive->substr(lower(*archive).starts_with("/out:") ? 5 : 0);
    Strings& members = members_[locate(sources_.target, command.directory, file)];
    for (auto word = archive + 1; word != given.end(); ++word)
      members.push_back(locate(sources_.target, command.directory, *word));
  }

  void read_unit(const Invocation& invocation, const std::string& source) {
    // CMake has Fortran preprocessed by one command, and compiled by the next.
    if (const auto earlier = units_by_output_.find(source); earlier != units_by_output_.end()) {
      units_by_output_.emplace(invocation.output, earlier->second);
      return;
    }
    units_by_output_.emplace(invocation.output, project_.units.size());
    project_.units.push_back(units_.read(invocation, source));
  }

  void attach_units(Link& link, const std::string& directory) const {
    Strings objects = std::exchange(link.objects, {});
    objects.push_back(link.output);
    for (const LinkInput& input : link.inputs) {
      const auto archive = members_.find(locate(sources_.target, directory, input.word));
      if (archive != members_.end()) append_all(objects, archive->second);
    }
    for (const std::string& object : objects) {
      for (auto [found, end] = units_by_output_.equal_range(object); found != end; ++found)
        link.units.push_back(found->second);
    }
    const auto is_unknown = [&](size_t index) { return !project_.units[index].fully_known; };
    link.units_fully_known = !link.units.empty() && std::ranges::none_of(link.units, is_unknown);
  }

  BuildPlan& plan_;
  const ProjectSources& sources_;
  Project& project_;
  Toolchains toolchains_{sources_,
                         project_.cmake ? read_cmake_facts(project_.cmake->directory, sources_.files) : CMakeFacts{}};
  TreeContext context_{sources_, project_, plan_.outputs};
  UnitReader units_{context_};
  std::multimap<std::string, size_t> units_by_output_;
  std::map<std::string, Strings> members_;  ///< Of the archives that the build makes
  std::vector<Invocation> linkers_;
  std::vector<Link> links_;
};

void summarise_links(const ProjectSources& sources, Project& project) {
  Strings others;
  bool links_mkl = false;
  for (const Link& link : project.links) {
    const bool is_relevant = link.uses(Product::mkl) || link.uses(Product::mklml) || link.uses(Product::onednn);
    links_mkl |= is_relevant;
    if (sources.files.is_file(link.output)) (is_relevant ? project.built_binaries : others).push_back(link.output);
    if (is_relevant && !link.fully_known) {
      append_once(sources.not_checked,
                  NotChecked{link.location.file,
                             "part of the link line of " + path::file_name(link.output) +
                                 " comes from a command, or from a file or directory that is not here",
                             Gap::unknowable});
    }
    for (const LinkInput& input : link.inputs) {
      if (link.uses(Product::mklml) && starts_with_any(input.name, {"mklml", "iomp5"}))
        append_once(project.mklml_libraries, input.name);
    }
  }
  if (links_mkl) append_all(project.built_binaries, others);
}

}  // namespace

/// A step that copies or deletes a library names it by its directory, and has no -l or /LIBPATH.
bool links_our_library(const Strings& command) {
  const auto is_link_option = [](const std::string& word) {
    return word == "-o" || starts_with_any(lower(word), {"/out:", "/libpath:", "-libpath:"});
  };
  const bool is_link = std::ranges::any_of(command, is_link_option);
  return !contains(words("echo printf"), command.empty() ? "" : command.front()) &&
         std::ranges::any_of(command, [&](const std::string& word) {
           if (word.starts_with("-l")) return starts_with_any(word, {"-lmkl", "-l:libmkl", "-ldnnl", "-liomp5"});
           return is_link && (ends_with_any(word, {".a", ".lib"}) || parse_library_name(word).is_shared) &&
                  is_mkl_or_openmp(word);
         });
}

void read_commands(BuildPlan& plan, const ProjectSources& sources, Project& project) {
  CommandReader reader(plan, sources, project);
  for (Command& command : plan.commands) reader.read(std::move(command));
  reader.resolve_links();
  summarise_links(sources, project);
  project.uses = chosen_libraries(project, sources);
  project.planned_processes = planned_processes(project, sources);
}

}  // namespace mkldoctor
