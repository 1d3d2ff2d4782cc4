#include <map>

#include "project/build_plans.hpp"
#include "project/tree_files.hpp"
#include "util/path.hpp"
#include "vfs/glob.hpp"
#include "vfs/text_file.hpp"

namespace mkldoctor {
namespace {

using Bindings = std::map<std::string, std::string, std::less<>>;

constexpr size_t command_limit = size_t{16} << 20;
constexpr int nesting_limit = 20;

/// A rule, or a build statement, with the indented bindings that follow it.
struct Block {
  std::string keyword;
  std::string rest;
  Bindings bindings;
  Location location;
};

class NinjaReader {
 public:
  NinjaReader(const std::string& directory, const ProjectSources& sources, BuildPlan& plan)
      : directory_(directory), sources_(sources), plan_(plan) {}

  void read(const std::string& file) {
    constexpr size_t most_files = 100'000;
    constexpr int deepest_include = 100;
    if (read_.size() == most_files) throw Error("it is past the limit of 100,000 included files");
    if (include_depth_ == deepest_include) throw Error("its includes are past the limit of 100 inside one another");
    if (!read_.insert(file).second) return;
    const Result<std::string> text = read_text(sources_.files, file);
    if (!text) return sources_.not_checked.push_back({file, text.error()});
    Block block;
    std::string line;
    size_t number = 0;
    for (const std::string& piece : split(*text + "\n.", "\n")) {
      ++number;
      line += line.empty() ? piece : trim(piece);
      if (line.ends_with('$') && !line.ends_with("$$")) {
        line.pop_back();
        continue;
      }
      take(std::exchange(line, {}), {file, number}, block);
    }
  }

 private:
  void take(const std::string& line, const Location& location, Block& block) {
    if (trim(line).empty() || trim(line).starts_with('#')) return;
    const size_t equals = line.find('=');
    const std::string name(trim(line.substr(0, equals)));
    const std::string value(equals == std::string::npos ? "" : trim(line.substr(equals + 1)));
    if (line.starts_with(' ')) {
      block.bindings[name] = block.keyword == "rule" ? value : settled(value);
      return;
    }
    if (block.keyword == "rule") rules_[block.rest] = block.bindings;
    if (block.keyword == "build") add_edge(block);
    const std::string keyword = line.substr(0, line.find(' '));
    block = {keyword, std::string(trim(line.substr(keyword.size()))), {}, location};
    if (keyword == "include" || keyword == "subninja") {
      ++include_depth_;
      read(path::normal(path::join(directory_, expand(block.rest, {}))));
      --include_depth_;
    }
    if (keyword == name) globals_[name] = settled(value);
  }

  /// Outside a rule, a value is expanded where it is bound. It is kept escaped, to come through later expansion.
  std::string settled(const std::string& value) { return replace_all(expand(value, {}), "$", "$$"); }

  /// The first of `scopes` that binds a name gives its value.
  std::string expand(std::string_view text, const std::vector<const Bindings*>& scopes, int depth = 0) {
    std::string result;
    for (size_t dollar = 0; (dollar = text.find('$')) < text.size() && dollar + 1 < text.size();) {
      result += text.substr(0, dollar);
      text.remove_prefix(dollar + 1);
      const bool braced = text.starts_with('{');
      const size_t length = braced ? text.find('}') : text.find_first_of(" $:/.\"'&;,=@\\");
      const std::string_view name = braced ? text.substr(1, length - 1) : text.substr(0, length);
      if (name.empty()) result += text[0];
      text.remove_prefix(std::min(text.size(), name.size() + (braced ? 2 : name.empty() ? 1 : 0)));
      const auto owner = std::ranges::find_if(scopes, [&](const Bindings* scope) { return scope->contains(name); });
      const Bindings& scope = owner == scopes.end() ? globals_ : **owner;
      if (const auto found = scope.find(name); found != scope.end()) {
        if (depth == nesting_limit || ++lookups_ > command_limit || result.size() > command_limit)
          throw Error("its variables expand without end");
        result += expand(found->second, scopes, depth + 1);
      }
    }
    return result + std::string(text);
  }

  /// Up to the first "|", after which paths are only dependencies. They stay escaped, and are quoted.
  static Strings explicit_paths(const std::string& text) {
    Strings paths = words(replace_all(text.substr(0, text.find('|')), "$ ", "\x02"));
    for (std::string& one : paths) one = '"' + replace_all(one, "\x02", "$ ") + '"';
    return paths;
  }

  void add_edge(Block& edge) {
    const size_t colon = replace_all(edge.rest, "$:", "__").find(':');
    const Strings outputs = explicit_paths(edge.rest.substr(0, colon));
    Strings inputs = explicit_paths(edge.rest.substr(colon + 1));
    if (inputs.empty()) return;
    const auto rule = rules_.find(replace_all(inputs[0], "\"", ""));
    if (rule == rules_.end()) return;
    inputs.erase(inputs.begin());
    for (const std::string& output : outputs) {
      plan_.outputs.insert(locate(sources_.target, directory_, replace_all(expand(output, {}), "\"", "")));
    }
    edge.bindings["in"] = edge.bindings["in_newline"] = join(inputs, " ");
    edge.bindings["out"] = join(outputs, " ");
    const std::vector<const Bindings*> scopes = {&edge.bindings, &rule->second};
    const std::string line = replace_all(expand("$command", scopes), "@" + expand("$rspfile", scopes) + " ",
                                         expand("$rspfile_content ", scopes));
    for (Command& command : split_commands(line, directory_, quoting_of(line))) {
      command.location = edge.location;
      plan_.commands.push_back(std::move(command));
    }
  }

  const std::string& directory_;
  const ProjectSources& sources_;
  BuildPlan& plan_;
  Bindings globals_;
  std::map<std::string, Bindings> rules_;
  std::set<std::string> read_;
  size_t lookups_ = 0;
  int include_depth_ = 0;
};

}  // namespace

void plan_ninja(const std::string& directory, const ProjectSources& sources, BuildPlan& plan) {
  const std::string file = path::join(directory, "build.ninja");
  try {
    NinjaReader reader(directory, sources, plan);
    reader.read(file);
    // With Ninja Multi-Config, that was one configuration. The file of one that has been dropped stays, but is no
    // output.
    for (const std::string& other : glob(sources.files, directory, "CMakeFiles/impl-*.ninja")) {
      if (plan.outputs.contains(path::normal(other))) reader.read(path::normal(other));
    }
  } catch (const Error& error) {
    sources.not_checked.push_back({file, error.what()});
  }
}

}  // namespace mkldoctor
