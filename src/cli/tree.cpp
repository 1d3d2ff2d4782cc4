#include <CLI/CLI.hpp>

#include "cli/options.hpp"
#include "diagnose/load_graph_for.hpp"
#include "report/settings_report.hpp"
#include "report/tree_report.hpp"
#include "util/keep_until_exit.hpp"
#include "util/safe_text.hpp"

namespace mkldoctor {
namespace {

struct TreeOptions {
  Request request;
  OutputOptions output;
  bool verbose = false;
};

std::string render(const LoadGraph& graph, const Target& target, const TreeOptions& options) {
  if (options.output.format == "json") return tree_json(graph, target, options.request.settings);
  const std::string settings = settings_words(options.request.settings);
  if (options.output.format == "dot")
    return (settings.empty() ? "" : "// " + printable(settings) + "\n") + tree_dot(graph);
  return settings_text(options.request.settings, text_style(options.output)) +
         tree_text(graph, options.verbose ? TreeDetail::every_place : TreeDetail::brief, text_style(options.output));
}

Outcome run_tree(const TreeOptions& options) {
  if (options.request.paths.size() > 1 && options.request.loaded_by.empty()) {
    throw Error("tree shows one process: give one BINARY, or name the program that opens them with --loaded-by");
  }
  refuse_to_overwrite_input(options.output, options.request);
  const DiagnosisInput input = open_target(options.request);
  const LoadGraph* graph = &keep_until_exit(load_graph_for(input));
  write_report(options.output, render(*graph, input.target, options));
  return std::ranges::any_of(graph->modules, stops_the_process) ? Outcome::findings : Outcome::clean;
}

}  // namespace

Action define_tree(CLI::App& command) {
  const auto options = std::make_shared<TreeOptions>();
  command.description("Show what a binary will load, and the reason for each choice");
  command
      .add_option("BINARY", options->request.paths, "A program or a library; with --loaded-by, any number of plug-ins")
      ->type_name("BINARY")
      ->required();
  command.add_flag("--verbose", options->verbose, "Show every place tried, and all that each library needs");
  add_host_option(command, options->request);
  add_target_options(command, options->request);
  add_output_options(command, options->output, {"text", "json", "dot"});
  add_examples(command, {{"mkldoctor tree ./train", "What it loads, with what MKL opens at run time"},
                         {"mkldoctor tree ./train --env LD_LIBRARY_PATH=/opt/mkl/lib", "What a variable would change"},
                         {"mkldoctor tree mkldnn.dll --loaded-by python.exe", "A plug-in in its host"},
                         {"mkldoctor tree ./train --format dot | dot -Tsvg > train.svg", "As a picture"}});
  return [options](const Settings& settings) {
    options->request.settings = settings;
    return run_tree(*options);
  };
}

}  // namespace mkldoctor
