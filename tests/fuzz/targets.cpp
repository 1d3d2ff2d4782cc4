#include "fuzz/targets.hpp"

#include "fuzz/memory_file_system.hpp"
#include "loader/loader.hpp"
#include "project/read_project.hpp"
#include "rules/make_findings.hpp"
#include "rules/rule_file.hpp"
#include "target/environment_file.hpp"
#include "vfs/text_file.hpp"

namespace mkldoctor::test {
namespace {

Target plain_target(Os os) {
  return {.os = os,
          .cpu = {.arch = Arch::x86_64, .features = {"ssse3", "sse4_2", "popcnt"}},
          .environment = {{"MKLROOT", "/mkl"}, {"PKG_CONFIG_PATH", "/work"}},
          .working_directory = "/work"};
}

void read_every_symbol(const SymbolTable& symbols) {
  constexpr size_t most_lookups = 200;
  Strings names = {"dgemm_"};
  for (const Import& import : symbols.imports()) names.emplace_back(import.name);
  for (const std::string_view name : symbols.eager_imports()) names.emplace_back(name);
  symbols.for_each_export([&](std::string_view name) { names.emplace_back(name); });
  names.resize(std::min(names.size(), most_lookups));
  for (const std::string& name : names) {
    std::ignore = symbols.defines(name, "V1");
    std::ignore = symbols.forwarder(name);
  }
}

// The names and RPATHs that were read go on to the loader, where the file may even need itself.
void binary(std::string_view bytes) {
  const MemoryFileSystem files({{"/work/a", std::string(bytes)}});
  BinaryStore binaries(files);
  for (const SharedBinary& slice : binaries.read("/work/a").value_or(std::vector<SharedBinary>())) {
    read_every_symbol(*slice->symbols);
    const Target target = plain_target(slice->os);
    LoaderContext context{target, files, binaries};
    try {
      Loader::create(context, slice->os, slice->arch, {})->start("/work/a");
    } catch (const Error&) {
      return;
    }
  }
}

void ld_so_cache(std::string_view bytes) {
  const MemoryFileSystem files({{"/etc/ld.so.cache", std::string(bytes)}, {"/ld.so", std::string(bytes)}});
  const Target target = plain_target(Os::gnu_linux);
  GlibcSystems(target, files).get(Arch::x86_64, "/ld.so");
}

void apply_rules(const RuleBook& rules, std::string_view text) {
  const Observations seen = {{.kind = "library-missing", .fields = {{"name", "libmkl_rt.so.2"}, {"path", "/a b"}}}};
  make_findings(rules, seen, {scan_log_text(rules, "log", text)}, {{"os", "linux"}}, {});
}

// Preparing every pattern would take nearly all the time, so the input's size picks a sixteenth of the rules.
void log(std::string_view bytes) {
  static const std::vector<RuleBook> books = [] {
    std::vector<RuleBook> shares(16, load_rules({}));
    for (size_t share = 0; share < shares.size(); ++share) {
      for (size_t i = 0; i < shares[share].rules.size(); ++i) {
        if (i % shares.size() != share) shares[share].rules[i].matches.clear();
      }
    }
    return shares;
  }();
  apply_rules(books[bytes.size() % books.size()], bytes);
}

void rule_file(std::string_view bytes) {
  std::optional<RuleBook> rules;
  try {
    rules = read_rule_files({{"rules.json", bytes}});
  } catch (const Error&) {
    return;
  }
  apply_rules(*rules, "solver: error 12 in libmkl_rt.so.2\nFATAL: cannot load /opt/a b.so\n");
}

void environment_file(std::string_view bytes) {
  try {
    parse_environment(decode_text(bytes), "env");
  } catch (const Error&) {
    return;
  }
}

// A line "@@ NAME" starts a file.
void project(std::string_view bytes) {
  std::map<std::string, std::string> tree = {{"/mkl/lib/libmkl_rt.so", ""}, {"/mkl/include/mkl.h", ""}};
  std::string name = "Makefile";
  for (const std::string& line : split(bytes, "\n")) {
    if (line.starts_with("@@ ")) {
      name = line.substr(3, 100);
    } else {
      tree["/work/" + name] += line + "\n";
    }
  }
  const MemoryFileSystem files(tree);
  BinaryStore binaries(files);
  std::vector<NotChecked> not_checked;
  const Target target = plain_target(configured_os("/work", files).value_or(Os::gnu_linux));
  read_project("/work", {target, files, binaries, {}, not_checked});
}

}  // namespace

const std::map<std::string, void (*)(std::string_view)>& fuzz_targets() {
  static const std::map<std::string, void (*)(std::string_view)> targets = {{"elf", binary},
                                                                            {"pe", binary},
                                                                            {"macho", binary},
                                                                            {"cache", ld_so_cache},
                                                                            {"log", log},
                                                                            {"rules", rule_file},
                                                                            {"environment", environment_file},
                                                                            {"project", project}};
  return targets;
}

}  // namespace mkldoctor::test
