// CMake's file API describes each target, whatever the generator. The commands are put together again from that.

#include "project/build_plans.hpp"
#include "project/cmake_tree.hpp"
#include "project/json_file.hpp"
#include "util/path.hpp"
#include "vfs/glob.hpp"

namespace mkldoctor {
namespace {

using nlohmann::json;

json list_in(const json& object, const char* key) { return object.value(key, json::array()); }

/// The reply gives these to the compiler only, though the linker gets them too.
Strings architecture_flags(const Strings& compiler) {
  Strings flags;
  for (size_t i = 1; i < compiler.size(); ++i) {
    if (compiler[i - 1] == "-arch") append_all(flags, {"-arch", compiler[i]});
  }
  return flags;
}

class TargetReader {
 public:
  TargetReader(const CMakeTree& tree, const ProjectSources& sources, BuildPlan& plan)
      : tree_(tree), plan_(plan), facts_(read_cmake_facts(tree.directory, sources.files)) {}

  void read(const json& target, const std::string& file) {
    const std::string directory =
        path::normal(path::join(tree_.directory, target.at("paths").at("build").get<std::string>()));
    const auto add = [&](Strings words) {
      plan_.commands.push_back({.words = std::move(words), .directory = directory, .location = {file}});
    };
    Strings objects;
    Strings architectures;
    for (const json& group : list_in(target, "compileGroups")) {
      const Strings compiler = compile_words(group);
      architectures = architecture_flags(compiler);
      for (const size_t index : group.at("sourceIndexes")) {
        const std::string source =
            path::join(tree_.source_directory, target.at("sources").at(index).at("path").get<std::string>());
        objects.push_back(file + "." + std::to_string(index) + ".o");
        Strings command = compiler;
        append_all(command, {"-c", source, "-o", objects.back()});
        add(std::move(command));
      }
    }
    Strings artifacts;
    for (const json& artifact : list_in(target, "artifacts"))
      artifacts.push_back(path::join(tree_.directory, artifact.at("path").get<std::string>()));
    plan_.outputs.insert(artifacts.begin(), artifacts.end());
    if (artifacts.empty() || (!target.contains("link") && !target.contains("archive"))) return;
    Strings command = target.contains("link") ? linker_words(target, artifacts[0]) : Strings{"ar", "qc", artifacts[0]};
    append_all(command, objects);
    if (target.contains("link")) {
      append_all(command, architectures);
      add_fragments(list_in(target["link"], "commandFragments"), command);
    }
    add(std::move(command));
  }

 private:
  void add_fragments(const json& fragments, Strings& words) const {
    const Quoting quoting = system_of(facts_) == Os::windows ? Quoting::windows : Quoting::posix;
    for (const json& fragment : fragments) {
      for (const Command& part : split_commands(fragment.at("fragment").get<std::string>(), "", quoting))
        append_all(words, part.words);
    }
  }

  Strings compile_words(const json& group) {
    Strings words = {facts_["CMAKE_" + group.at("language").get<std::string>() + "_COMPILER"]};
    add_fragments(list_in(group, "compileCommandFragments"), words);
    for (const json& include : list_in(group, "includes"))
      words.push_back("-I" + include.at("path").get<std::string>());
    for (const json& macro : list_in(group, "defines")) words.push_back("-D" + macro.at("define").get<std::string>());
    return words;
  }

  Strings linker_words(const json& target, const std::string& output) {
    const std::string language = "CMAKE_" + target["link"].at("language").get<std::string>();
    const bool is_msvc =
        facts_[language + "_COMPILER_ID"] == "MSVC" || facts_[language + "_COMPILER_FRONTEND_VARIANT"] == "MSVC";
    Strings words = {is_msvc ? "link" : facts_[language + "_COMPILER"]};
    append_all(words, is_msvc ? Strings{"/out:" + output} : Strings{"-o", output});
    if (target.at("type") != "EXECUTABLE") words.emplace_back(is_msvc ? "/dll" : "-shared");
    return words;
  }

  const CMakeTree& tree_;
  BuildPlan& plan_;
  CMakeFacts facts_;
};

}  // namespace

bool plan_file_api(const CMakeTree& tree, const ProjectSources& sources, BuildPlan& plan) {
  const std::string replies = path::join(tree.directory, ".cmake/api/v1/reply");
  const auto named_by = [&](const json& entry) { return path::join(replies, entry.at("jsonFile").get<std::string>()); };
  const Strings indexes = glob(sources.files, replies, "index-*.json");
  if (indexes.empty()) return false;
  std::string model;
  read_json_file(sources.files, indexes.back(), [&](const json& index) {
    for (const json& object : index.at("objects")) {
      if (object.at("kind") == "codemodel") model = named_by(object);
    }
  });
  if (model.empty()) return false;
  TargetReader reader(tree, sources, plan);
  read_json_file(sources.files, model, [&](const json& codemodel) {
    for (const json& configuration : codemodel.at("configurations")) {
      for (const json& entry : configuration.at("targets")) {
        const std::string file = named_by(entry);
        read_json_file(sources.files, file, [&](const json& target) { reader.read(target, file); });
      }
    }
  });
  return true;
}

}  // namespace mkldoctor
