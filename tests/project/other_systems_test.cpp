#include "project/build_tree.hpp"

namespace mkldoctor::test {
namespace {

std::string guarded_source(const std::string& macro) {
  return "// Reads a variable.\n#ifdef " + macro + R"(
#include <windows.h>
#endif
namespace mkldnn {
int mkldnn_getenv(char* value) {
#ifdef _WIN32
  return GetEnvironmentVariable("MKLDNN_VERBOSE", value, 8);
#endif
}
}
)";
}

class Win32Guard : public CMakeBuildTree {
 public:
  void SetUp() override {
    REQUIRE_TOOLS("cmake", "ninja", "x86_64-w64-mingw32-g++");
    write("include/mkldnn.h", "");
    write("src/common/utils.cpp", guarded_source("WIN32"));
    write("CMakeLists.txt",
          "cmake_minimum_required(VERSION 3.16)\nproject(mkldnn CXX)\nadd_library(mkldnn src/common/utils.cpp)\n");
  }

  static std::string cross_configure(const std::string& flags) {
    return configure(
        "-DCMAKE_SYSTEM_NAME=Windows -DCMAKE_CXX_COMPILER=x86_64-w64-mingw32-g++ '-DCMAKE_CXX_FLAGS=" + flags + "'");
  }
};

INSTANTIATE_TEST_SUITE_P(Generators, Win32Guard, cmake_generators);

TEST_P(Win32Guard, BreaksOnlyWhereNothingDefinesTheMacro) {
  EXPECT_THAT(diagnose().ids(), IsEmpty());
  EXPECT_THAT(diagnose("--target-os windows .").alarms(), ElementsAre("warning[win32-guard]"));

  sh(cross_configure("-std=c++11"));
  expect_failure("cmake --build build", "GetEnvironmentVariable");
  expect_one_finding_with_log("error[win32-guard]");
  EXPECT_THAT(diagnose().text("win32-guard"), HasSubstr("src/common/utils.cpp:2"));
  EXPECT_THAT(remedy_command(diagnose(), "win32-guard", "patch-win32-guard"), HasSubstr("mkldoctor fix"));

  for (const std::string flags : {"-std=gnu++11", "-std=c++11 -DWIN32"}) {
    sh(cross_configure(flags));
    EXPECT_THAT(diagnose().ids(), IsEmpty()) << flags;
  }
  write("src/common/utils.cpp", guarded_source("_WIN32"));
  sh(cross_configure("-std=c++11"));
  expect_healthy("cmake --build build");
}

using OtherSystems = BuildTree;

TEST_F(OtherSystems, MsvcHasWin32OnlyFromTheBuild) {
  write("include/mkldnn.h", "");
  write("src/common/utils.cpp", guarded_source("WIN32"));
  const auto alarms_with = [&](const std::string& flags) {
    write("compile_commands.json",
          R"([{"directory": ".", "command": "cl.exe /nologo )" + flags + R"( /c src/common/utils.cpp"}])");
    return diagnose("--target-os windows .").alarms();
  };
  EXPECT_THAT(alarms_with("/EHsc"), ElementsAre("error[win32-guard]"));
  EXPECT_THAT(alarms_with("/DWIN32 /D_WINDOWS"), IsEmpty());
  EXPECT_THAT(alarms_with("/D WIN32"), IsEmpty());
}

TEST_F(OtherSystems, AppleClangIsGivenFopenmp) {
  write("main.c", "int main(void) { return 0; }\n");
  const auto write_makefile = [&](const std::string& compiler, const std::string& flags) {
    write("Makefile", "CC = " + compiler + "\napp: main.c\n\t$(CC) $< -o $@ " + flags + "\n");
  };
  // Only Apple's own build of clang rejects the flag, so its message is given here.
  write("../build.log", "cc main.c -o app -fopenmp\nclang: error: unsupported option '-fopenmp'\n");
  for (const std::string compiler : {"cc", "gcc", "/usr/bin/clang"}) {
    write_makefile(compiler, "-fopenmp");
    expect_one_finding_with_log("error[apple-clang-no-openmp]", "--target-os macos .");
  }
  const std::string flags = remedy_command(diagnose("--target-os macos ."), "apple-clang-no-openmp", "compiler-flags");
  EXPECT_THAT(flags, HasSubstr("-Xpreprocessor -fopenmp"));
  EXPECT_THAT(diagnose().alarms(), IsEmpty());

  for (const std::string compiler : {"gcc-14", "/opt/homebrew/opt/llvm/bin/clang"}) {
    write_makefile(compiler, "-fopenmp");
    EXPECT_THAT(diagnose("--target-os macos .").alarms(), IsEmpty()) << compiler;
  }
  write_makefile("cc", flags);
  EXPECT_THAT(diagnose("--target-os macos .").alarms(), IsEmpty());
  write_makefile("cc", "-Xpreprocessor -fopenmp");
  EXPECT_THAT(diagnose("--target-os macos .").alarms(), ElementsAre("error[omp-symbols-unresolved]"));
}

TEST_F(OtherSystems, CMakeNamesAppleClang) {
  REQUIRE_TOOLS("cmake", "ninja", "clang");
  write("main.c", "int main(void) { return 0; }\n");
  write("CMakeLists.txt", cmake_preamble + "add_library(app main.c)\ntarget_compile_options(app PRIVATE ${FLAG})\n");
  // CMake knows Apple's clang by this macro.
  const std::string configure =
      "cmake -B build -G Ninja -DCMAKE_SYSTEM_NAME=Darwin -DCMAKE_C_COMPILER=clang "
      "-DCMAKE_C_COMPILER_TARGET=x86_64-apple-darwin -DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY "
      "-DCMAKE_INSTALL_NAME_TOOL=true -DCMAKE_C_FLAGS=-D__apple_build_version__=15000000 ";
  EXPECT_THAT(sh(configure + "-DFLAG=-fopenmp"), HasSubstr("AppleClang"));
  EXPECT_THAT(diagnose().alarms(), ElementsAre("error[apple-clang-no-openmp]"));
  sh(configure + "-DFLAG=-O2");
  EXPECT_THAT(diagnose().alarms(), IsEmpty());
  sh(configure + "-DOpenMP_C_FLAGS=NOTFOUND");
  EXPECT_THAT(diagnose().alarms(), ElementsAre("warning[apple-clang-no-openmp]"));
}

TEST_F(OtherSystems, MsvcSpellingsAreJudgedAsLldLinkJudgesThem) {
  REQUIRE_TOOLS("clang-cl", "lld-link");
  REQUIRE_INSTALLS("mkl-2025-windows");
  const std::string directory = install("mkl-2025-windows") + "/Library";
  write("main.c", "int _fltused;\ndouble dsecnd(void);\nint start(void) { dsecnd(); return 0; }\n");
  const auto write_makefile = [&](const std::string& libraries) {
    write("Makefile", "app.exe: main.obj\n\tlld-link /nodefaultlib /entry:start /subsystem:console /out:$@ $< " +
                          libraries + "\nmain.obj: main.c\n\tclang-cl /c /GS- /Fo$@ $<\n");
  };
  write_makefile("/LIBPATH:" + directory + " mkl_rt.lib");
  expect_failure("make", "mkl_rt.lib");
  expect_one_finding_with_log("error[link-lib-not-found]");
  write_makefile(remedy_command(diagnose(), "link-lib-not-found") + " mkl_rt.lib");
  expect_healthy("make && rm app.exe");

  const std::string search = "-libpath:" + directory + "/lib ";
  write_makefile(search + "-lmkl_rt");
  expect_failure("make", "dsecnd");
  EXPECT_THAT(diagnose().alarms(), ElementsAre("error[link-lib-not-found]"));
  write_makefile(search + remedy_command(diagnose(), "link-lib-not-found"));
  expect_healthy("make && rm app.exe");
  write_makefile(search + "-lmkl_rt mkl_rt.lib");
  expect_healthy("make && rm app.exe");

  write_makefile("/machine:x86 /LIBPATH:" + directory + "/lib mkl_rt.lib");
  EXPECT_THAT(diagnose().alarms(), ElementsAre("error[arch-or-format-mismatch]"));
  write("Makefile", "main.obj: main.c\n\tcl /c /openmp:llvm $<\n");
  EXPECT_THAT(diagnose().ids(), ElementsAre("libomp140-missing"));
}

TEST_F(OtherSystems, ARequirementHasNoReleaseForMacOs) {
  write("requirements.txt", "numpy\nmkl==2025.1.0\n");
  EXPECT_THAT(diagnose().alarms(), IsEmpty());
  EXPECT_THAT(diagnose("--target-os macos .").text("mkl-unavailable-platform"), HasSubstr("requirements.txt:2"));
  write("requirements.txt", "mkl==2025.1.0; sys_platform == 'linux'\nmkl<2024\nmkl-service==2.4\n");
  EXPECT_THAT(diagnose("--target-os macos .").alarms(), IsEmpty());
}

}  // namespace
}  // namespace mkldoctor::test
