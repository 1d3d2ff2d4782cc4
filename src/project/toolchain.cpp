#include "project/toolchain.hpp"

#include "inventory/read_machine.hpp"
#include "project/build_plans.hpp"
#include "project/tree_files.hpp"
#include "util/path.hpp"
#include "vfs/glob.hpp"
#include "vfs/text_file.hpp"

namespace mkldoctor {
namespace {

const Strings c_drivers = words("cc gcc clang icc icx cl clang-cl icl icx-cl mpicc mpiicc mpiicx");
const Strings cxx_drivers = words("c++ g++ clang++ icpc icpx dpcpp mpicxx mpic++ mpiicpc mpiicpx");
const Strings fortran_drivers = words("gfortran f77 f95 ifort ifx mpif77 mpif90 mpifort mpiifort mpiifx");
const Strings linkers = words("link lld-link xilink ld");

/// "gcc" for /usr/bin/x86_64-w64-mingw32-gcc-12-posix.exe; empty for any other program.
std::string driver_name(const std::string& program) {
  const std::string name = replace_all(lower(program.substr(program.find_last_of("/\\") + 1)), ".exe", "");
  for (const char* pair : {"clang-cl", "icx-cl", "lld-link"}) {
    if (name.starts_with(pair)) return pair;
  }
  Strings parts = split(name, "-");
  while (!parts.empty() && (!version_numbers(parts.back()).empty() || contains(words("posix win32"), parts.back())))
    parts.pop_back();
  for (const Strings* known : {&c_drivers, &cxx_drivers, &fortran_drivers, &linkers}) {
    if (!parts.empty() && contains(*known, parts.back())) return parts.back();
  }
  return "";
}

void apply_triple(const std::string& triple, Toolchain& toolchain) {
  if (triple.contains("mingw") || triple.contains("-windows")) toolchain.os = Os::windows;
  if (triple.contains("-apple")) toolchain.os = Os::macos;
  if (triple.contains("-linux")) toolchain.os = Os::gnu_linux;
  if (starts_with_any(triple, {"x86_64", "x64"})) toolchain.arch = Arch::x86_64;
  if (starts_with_any(triple, {"i686", "i386"}) || triple == "x86") toolchain.arch = Arch::x86;
  if (starts_with_any(triple, {"aarch64", "arm64"})) toolchain.arch = Arch::aarch64;
}

std::string find_program(const std::string& program, const std::string& directory, const ProjectSources& sources) {
  Strings candidates = {locate(sources.target, directory, program)};
  if (program.find_first_of("/\\") == std::string::npos) {
    candidates = sources.target.directories("PATH");
    for (std::string& candidate : candidates) candidate = path::join(candidate, program);
  }
  const auto found = std::ranges::find_if(candidates, [&](const auto& file) { return sources.files.is_file(file); });
  return found == candidates.end() ? "" : sources.files.real_path(*found);
}

Compiler compiler_of(const std::string& name, const Toolchain& toolchain, const Target& target) {
  if (starts_with_any(name, {"ic", "if", "mpii", "dpcpp", "xilink"})) return Compiler::intel;
  if (name == "cl" || name.ends_with("link")) return Compiler::msvc;
  // On a Mac, cc and gcc are Apple's clang too. Homebrew's compilers have a version in their names, or a directory of
  // their own.
  const bool is_seen = !toolchain.path.empty() && target.system_is_visible();
  const std::string place = is_seen ? target.target_path(toolchain.path) : toolchain.program;
  const bool is_own = place == name || place == "/usr/bin/" + name || place.contains("/Developer/");
  const bool path_has_llvm =
      name.starts_with("clang") && place == name && target.variable("PATH").value_or("").contains("llvm");
  if (target.os == Os::macos && toolchain.language != Language::fortran && is_own && !path_has_llvm)
    return Compiler::apple_clang;
  return name.starts_with("clang") || path::file_name(toolchain.path).starts_with("clang") ? Compiler::clang
                                                                                           : Compiler::gcc;
}

void add_default_directories(Invocation& invocation, const ProjectSources& sources) {
  const Toolchain& toolchain = invocation.toolchain;
  const std::string prefix = path::parent(path::parent(toolchain.path));
  const bool is_native = toolchain.os == sources.target.os;
  if (!toolchain.path.empty()) {
    const bool is_system = sources.target.target_path(prefix) == "/usr";
    const std::string own = !is_native ? "*-mingw32/" : is_system ? "local/" : "";
    invocation.include_directories = glob(sources.files, prefix, own + "include");
    invocation.link_directories = glob(sources.files, prefix, own + "lib");
    if (toolchain.compiler != Compiler::gcc)
      append_all(invocation.include_directories, glob(sources.files, prefix, "lib/clang/*/include"));
  }
  if (toolchain.os == Os::windows || !is_native || !sources.target.system_is_visible()) return;
  const std::string root = sources.target.host_path("/");
  const std::string triplet = toolchain.arch == Arch::aarch64 ? "aarch64-linux-gnu" : "x86_64-linux-gnu";
  append_all(invocation.include_directories,
             glob(sources.files, root, "usr/local/include usr/include/" + triplet + " usr/include"));
  append_all(
      invocation.link_directories,
      glob(sources.files, root, "usr/lib/" + triplet + " usr/lib64 lib64 usr/lib lib usr/local/lib64 usr/local/lib"));
  // Debian and Ubuntu patch this into their GCC.
  invocation.defaults_to_as_needed =
      toolchain.compiler == Compiler::gcc && path::is_within(toolchain.path, path::join(root, "usr/bin")) &&
      std::ranges::any_of(read_distribution(sources.target, sources.files),
                          [](const std::string& name) { return name == "debian" || name == "ubuntu"; });
}

Strings with_response_files(const Command& command, size_t first, const ProjectSources& sources) {
  Strings arguments;
  for (size_t i = first; i < command.words.size(); ++i) {
    const std::string& word = command.words[i];
    if (!word.starts_with('@') || starts_with_any(word, {"@rpath", "@loader_path", "@executable_path"})) {
      arguments.push_back(word);
      continue;
    }
    const auto text = read_text(sources.files, locate(sources.target, command.directory, word.substr(1)));
    // CMake writes the list of a C++ file's modules only while it builds.
    if (!text && !word.ends_with(".modmap")) arguments.emplace_back(1, unknown_mark);
    for (const Command& part : split_commands(text.value_or(""), command.directory, quoting_of(text.value_or("")))) {
      append_all(arguments, part.words);
    }
  }
  return arguments;
}

void read_arguments(Invocation& invocation, const Target& target) {
  const Strings& arguments = invocation.arguments;
  const auto place = [&](std::string_view file) { return locate(target, invocation.command.directory, file); };
  invocation.links = true;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string& word = arguments[i];
    const std::string small = lower(word);
    const std::string next = i + 1 < arguments.size() ? arguments[i + 1] : "";
    const bool msvc = invocation.toolchain.msvc_spelling && starts_with_any(word, {"/", "-"});
    if (contains(words("-c /c -E -S -M -MM -fsyntax-only"), word)) invocation.links = false;
    if (word == "-o") invocation.output = place(next);
    if (msvc && small.substr(1).starts_with("out:")) invocation.output = place(word.substr(5));
    if (msvc && starts_with_any(word.substr(1), {"Fo", "Fe"}))
      invocation.output = place(word.substr(word.contains("Fe:") ? 4 : 3));
    if (msvc && small.substr(1).starts_with("machine:")) apply_triple(small.substr(9), invocation.toolchain);
    if (word == "-m32") invocation.toolchain.arch = Arch::x86;
    if (word == "-target" || word == "-arch") apply_triple(next, invocation.toolchain);
    if (word.starts_with("--target=")) apply_triple(word.substr(9), invocation.toolchain);
    const bool is_source =
        ends_with_any(small, {".c", ".cc", ".cpp", ".cxx", ".f", ".for", ".f90", ".f95", ".f03", ".f08"});
    if (is_source && !word.starts_with('-') && !has_unknown(word)) invocation.sources.push_back(place(word));
  }
  if (invocation.links && invocation.output.empty() && !invocation.sources.empty()) invocation.output = place("a.out");
  if (invocation.output.empty() && invocation.sources.size() == 1) {
    const std::string name = path::file_name(invocation.sources[0]);
    invocation.output = place(name.substr(0, name.rfind('.')) + ".o");
  }
}

}  // namespace

bool hides_a_search(const std::string& argument) {
  if (!has_unknown(argument)) return false;
  if (argument.starts_with('-'))
    return starts_with_any(argument, {"-I", "-L", "-l", "-i", "-Wl,"}) && !argument.contains("rpath");
  return !ends_with_any(lower(argument), {".o", ".obj", ".d", ".c", ".cc", ".cpp", ".f90"});
}

std::optional<Invocation> Toolchains::recognise(Command command) {
  // The compiler may stand behind ccache, libtool, assignments, or CMake's "-E vs_link_exe ... --".
  Strings& given = command.words;
  const bool is_wrapped = contains(given, "vs_link_exe") || contains(given, "vs_link_dll");
  auto program = is_wrapped ? std::ranges::find(given, "--") : given.begin();
  const auto is_prefix = [](const std::string& word) {
    return word.starts_with("--") || word.contains('=') ||
           ends_with_any(word, {"ccache", "distcc", "libtool", "env", "xcrun"});
  };
  while (program != given.end() && is_prefix(*program)) ++program;
  if (program == given.end() || driver_name(*program).empty()) return std::nullopt;
  Invocation invocation = describe(*program, command.directory);
  invocation.arguments = with_response_files(command, program - given.begin() + 1, sources_);
  given.clear();
  invocation.command = std::move(command);
  read_arguments(invocation, sources_.target);
  // cl has one name for both languages.
  const auto is_cxx = [](const std::string& source) { return ends_with_any(lower(source), {".cc", ".cpp", ".cxx"}); };
  if (invocation.toolchain.msvc_spelling && std::ranges::any_of(invocation.sources, is_cxx))
    invocation.toolchain.language = Language::cxx;
  return invocation;
}

const Invocation& Toolchains::describe(const std::string& program, const std::string& directory) {
  if (described_.contains(program)) return described_.at(program);
  Invocation& invocation = described_[program];
  const Target& target = sources_.target;
  const std::string name = driver_name(program);
  Toolchain& toolchain = invocation.toolchain;
  toolchain = {
      .program = program, .path = find_program(program, directory, sources_), .os = target.os, .arch = target.cpu.arch};
  if (contains(cxx_drivers, name)) toolchain.language = Language::cxx;
  if (contains(fortran_drivers, name)) toolchain.language = Language::fortran;
  toolchain.compiler = compiler_of(name, toolchain, target);
  toolchain.msvc_spelling =
      ends_with_any(name, {"cl", "link"}) || (target.os == Os::windows && toolchain.compiler == Compiler::intel);
  toolchain.os = toolchain.msvc_spelling ? Os::windows : system_of(facts_).value_or(target.os);
  apply_triple(path::file_name(program), toolchain);
  invocation.is_linker = contains(linkers, name);
  apply_cmake_facts(invocation);
  add_default_directories(invocation, sources_);
  return invocation;
}

void Toolchains::apply_cmake_facts(Invocation& invocation) {
  static const std::map<std::string, Compiler> compilers = {
      {"GNU", Compiler::gcc}, {"Clang", Compiler::clang}, {"AppleClang", Compiler::apple_clang}};
  Toolchain& toolchain = invocation.toolchain;
  for (const std::string language : {"C", "CXX", "Fortran"}) {
    const auto fact = [&](const std::string& name) { return facts_["CMAKE_" + language + "_" + name]; };
    if (fact("COMPILER") != toolchain.program) continue;
    if (compilers.contains(fact("COMPILER_ID"))) toolchain.compiler = compilers.at(fact("COMPILER_ID"));
    toolchain.version = fact("COMPILER_VERSION");
  }
}

}  // namespace mkldoctor
