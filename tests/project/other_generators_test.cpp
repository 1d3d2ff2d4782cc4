// Trees with several configurations. The replies have the shape that CMake writes for Visual Studio and Xcode.

#include <nlohmann/json.hpp>

#include "project/build_tree.hpp"

namespace mkldoctor::test {
namespace {

using nlohmann::json;

/// One that is built from main.cpp.
json target_of(const std::string& artifact, const std::string& compile_flags, const Strings& libraries) {
  json target = json::parse(R"({"type": "EXECUTABLE", "paths": {"build": "."}, "sources": [{"path": "main.cpp"}],
    "compileGroups": [{"language": "CXX", "sourceIndexes": [0]}], "link": {"language": "CXX"}})");
  target["artifacts"][0]["path"] = artifact;
  target["compileGroups"][0]["compileCommandFragments"][0]["fragment"] = compile_flags;
  target["link"]["commandFragments"] = json::array();
  for (const std::string& library : libraries) target["link"]["commandFragments"].push_back({{"fragment", library}});
  return target;
}

class Replies : public BuildTree {
 public:
  /// `source` is the name that the project has on its own machine.
  void write_tree(const std::string& build, const std::string& source, const std::string& system) const {
    const bool is_windows = system == "Windows";
    write(build + "/CMakeCache.txt", "CMAKE_HOME_DIRECTORY:INTERNAL=" + source + "\nCMAKE_GENERATOR:INTERNAL=" +
                                         (is_windows ? "Visual Studio 17 2022\n" : "Xcode\n"));
    write(build + (is_windows ? "/app.sln" : "/app.xcodeproj/project.pbxproj"), "");
    write(build + "/CMakeFiles/3.28.3/CMakeSystem.cmake", "set(CMAKE_SYSTEM_NAME \"" + system + "\")\n");
    write(build + "/CMakeFiles/3.28.3/CMakeCXXCompiler.cmake",
          is_windows ? "set(CMAKE_CXX_COMPILER \"C:/Program Files/VC/cl.exe\")\nset(CMAKE_CXX_COMPILER_ID \"MSVC\")\n"
                     : "set(CMAKE_CXX_COMPILER \"/usr/bin/clang++\")\nset(CMAKE_CXX_COMPILER_ID \"AppleClang\")\n");
  }

  /// Each configuration has its own list of targets.
  void write_reply(const std::string& build, const std::vector<std::vector<json>>& configurations) const {
    const std::string reply = build + "/.cmake/api/v1/reply/";
    json model;
    int count = 0;
    for (const std::vector<json>& targets : configurations) {
      json entries = json::array();
      for (const json& target : targets) {
        const std::string name = "target-" + std::to_string(++count) + ".json";
        write(reply + name, target.dump());
        entries.push_back({{"jsonFile", name}});
      }
      model["configurations"].push_back({{"targets", entries}});
    }
    write(reply + "codemodel-v2.json", model.dump());
    write(reply + "index-1.json", R"({"objects": [{"kind": "codemodel", "jsonFile": "codemodel-v2.json"}]})");
  }
};

class VisualStudioTree : public Replies {
 public:
  void SetUp() override {
    REQUIRE_INSTALLS("mkl-2025-windows");
    sh(R"sh(mkl='c/Program Files (x86)/Intel/oneAPI/mkl/latest'
            mkdir -p c/Windows/System32 "$mkl"/{lib,include}
            cp "$INSTALLS"/mkl-2025-windows/Library/lib/mkl_{intel_*lp64,sequential,core}_dll.lib "$mkl/lib"
            cp "$INSTALLS"/mkl-2025-windows/Library/include/mkl{,_version}.h "$mkl/include")sh");
    write("c/app/main.cpp", "#include <mkl.h>\n");
    write_tree("c/app/build", "C:/app", "Windows");
  }

  [[nodiscard]] Report verdict() const { return check(arguments); }

  [[nodiscard]] static Strings libraries(const Strings& parts) {
    Strings fragments = {"/machine:x64 /INCREMENTAL:NO"};
    for (const std::string& layer : parts)
      fragments.push_back(R"("C:\Program Files (x86)\Intel\oneAPI\mkl\latest\lib\mkl_)" + layer + "_dll.lib\"");
    return fragments;
  }

  const std::string arguments = "--sysroot c --env INCLUDE=C:/VC --env LIB=C:/VC c/app/build";
  const std::string headers = R"(/EHsc "/IC:/Program Files (x86)/Intel/oneAPI/mkl/latest/include")";
  const Strings whole = libraries({"intel_lp64", "sequential", "core"});
};

TEST_F(VisualStudioTree, EveryConfigurationIsJudged) {
  const json debug = target_of("Debug/app.exe", headers, whole);
  write_reply("c/app/build", {{debug}, {target_of("Release/app.exe", headers, whole)}});
  EXPECT_EQ(verdict().status, 0);
  write_reply("c/app/build", {{debug}, {target_of("Release/app.exe", headers, libraries({"intel_lp64", "core"}))}});
  EXPECT_THAT(verdict().alarms(), ElementsAre("error[mkl-kernel-symbols-unresolved]"));
}

TEST_F(VisualStudioTree, ABareNameNeedsItsDirectory) {
  Strings fragments = {"mkl_intel_lp64_dll.lib", "mkl_sequential_dll.lib", "mkl_core_dll.lib"};
  write_reply("c/app/build", {{target_of("Debug/app.exe", headers, fragments)}});
  EXPECT_THAT(verdict().alarms(), ElementsAre("error[link-lib-not-found]"));
  fragments.emplace_back(R"(-LIBPATH:"C:\Program Files (x86)\Intel\oneAPI\mkl\latest\lib")");
  write_reply("c/app/build", {{target_of("Debug/app.exe", headers, fragments)}});
  EXPECT_EQ(verdict().status, 0);
}

TEST_F(VisualStudioTree, TheAdviceNamesPathsAsWindowsDoes) {
  write_reply("c/app/build", {{target_of("Debug/app.exe", "/EHsc", {"mkl_core_dll.lib"})}});
  const std::string text = run("mkldoctor check " + arguments).out;
  EXPECT_THAT(text, AllOf(HasSubstr("set \"LIB=C:"), HasSubstr("set \"INCLUDE=C:")));
}

TEST_F(VisualStudioTree, ACorrectedLinkIsGivenOnceAndAsFullPaths) {
  const Strings lacking = libraries({"intel_lp64", "core"});
  write_reply("c/app/build",
              {{target_of("Debug/app.exe", headers, lacking)}, {target_of("Release/app.exe", headers, lacking)}});
  EXPECT_THAT(run("mkldoctor check " + arguments).out,
              AllOf(HasSubstr("C:/Program Files (x86)/Intel/oneAPI/mkl/latest/lib/mkl_core_dll.lib"),
                    Not(HasSubstr("LIBPATH")), Not(HasSubstr("the same applies"))));
}

TEST_F(VisualStudioTree, AParallelRegionIsAUseOfOpenMP) {
  write("c/app/main.cpp", "int main() {\n#pragma omp parallel\n{}\n}\n");
  sh("rm -r 'c/Program Files (x86)'");
  write_reply("c/app/build", {{target_of("Debug/app.exe", "/EHsc", {})}});
  EXPECT_THAT(run("mkldoctor check " + arguments).out, HasSubstr("Nothing"));
  write_reply("c/app/build", {{target_of("Debug/app.exe", "/EHsc -openmp", {})}});
  EXPECT_THAT(run("mkldoctor check " + arguments).out, Not(HasSubstr("Nothing")));
}

TEST_F(VisualStudioTree, ACxxSourceGetsTheFlagsOfItsLanguage) {
  write_reply("c/app/build", {{target_of("Debug/app.exe", "/EHsc", whole)}});
  EXPECT_THAT(remedy_command(verdict(), "mkl-header-not-found"), HasSubstr("-DCMAKE_CXX_FLAGS="));
}

TEST_F(VisualStudioTree, TheSourcesOfAStaticLibraryCount) {
  json library = target_of("Debug/part.lib", headers + " /DMKL_ILP64", {});
  library.erase("link");
  library.update({{"type", "STATIC_LIBRARY"}, {"archive", json::object()}});
  library["sources"][0]["path"] = "part.cpp";
  write("c/app/part.cpp", "#include <mkl.h>\n");
  write("c/app/main.cpp", "int main() {}\n");
  Strings fragments = whole;
  fragments.emplace_back("Debug\\part.lib");
  write_reply("c/app/build", {{library, target_of("Debug/app.exe", "", fragments)}});
  EXPECT_THAT(verdict().alarms(), ElementsAre("error[ilp64-lp64-mismatch]"));
}

TEST_F(VisualStudioTree, TheTreeOfADownloadNeedsNoReply) {
  write_reply("c/app/build", {{target_of("Debug/app.exe", headers, whole)}});
  write_tree("c/app/build/_deps/part-subbuild", "C:/app/build/_deps/part-subbuild", "Windows");
  EXPECT_EQ(run("mkldoctor check " + arguments).status, 2);
  sh("rm c/app/build/_deps/part-subbuild/CMakeFiles/*/CMakeCXXCompiler.cmake");
  EXPECT_EQ(verdict().status, 0);
}

TEST_F(Replies, XcodeLinksForTheProcessorThatItCompilesFor) {
  REQUIRE_INSTALLS("mxnet-1.5-macos");
  sh("mkdir -p mac/{usr/lib,System/Library,app}; cp $(find $INSTALLS/mxnet-1.5-macos -name libiomp5.dylib) mac/app");
  write("mac/app/main.cpp", "int main() {}\n");
  write_tree("mac/app/build", "/app", "Darwin");
  const auto alarms_for = [&](const std::string& arch) {
    write_reply("mac/app/build", {{target_of("Debug/app", "-g '-std=c++20' -arch " + arch, {"/app/libiomp5.dylib"})}});
    return check("--sysroot mac mac/app/build").alarms();
  };
  EXPECT_THAT(alarms_for("x86_64"), IsEmpty());
  EXPECT_THAT(alarms_for("arm64"), ElementsAre("error[arch-or-format-mismatch]"));
}

using NinjaMultiConfig = BuildTree;

TEST_F(NinjaMultiConfig, EveryConfigurationIsJudgedUntilItIsDropped) {
  REQUIRE_TOOLS("cmake", "ninja", "gcc");
  make_stand_in_mkl("mkl");
  write("main.c", "double cblas_ddot();\nint main(void) { return cblas_ddot() > 1; }\n");
  write("CMakeLists.txt", cmake_preamble + R"(add_executable(app main.c)
target_link_directories(app PRIVATE $<$<CONFIG:Debug>:${CMAKE_SOURCE_DIR}/mkl/lib>)
target_link_libraries(app mkl_rt)
)");
  sh("cmake -B build -G 'Ninja Multi-Config' '-DCMAKE_CONFIGURATION_TYPES=Debug;Release'");
  expect_failure("cmake --build build --config Release", "mkl_rt");
  EXPECT_THAT(diagnose().alarms(), ElementsAre("error[link-lib-not-found]"));
  sh("cmake -B build -DCMAKE_CONFIGURATION_TYPES=Debug");
  expect_healthy("cmake --build build");
}

}  // namespace
}  // namespace mkldoctor::test
