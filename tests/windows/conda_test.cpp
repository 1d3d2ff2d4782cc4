// conda's Python adds Library\bin with AddDllDirectory, which serves the imports of a module and no delay import.

#include "windows/executable.hpp"

namespace mkldoctor::test {
namespace {

/// As conda-forge lays it out: MKL delay-loads the libiomp5md.dll beside it, which only forwards to libomp.dll.
void make_conda_environment(const Sandbox& sandbox) {
  sandbox.write("../python.c", R"c(
    #include <stdio.h>
    #include <windows.h>
    int wmain(int count, wchar_t** words) {
      wchar_t path[MAX_PATH];
      GetFullPathNameW(L"env\\Library\\bin", MAX_PATH, path, NULL);
      if (count > 1 && *words[1] == L's') SetDllDirectoryW(path);
      AddDllDirectory(path);
      GetFullPathNameW(L"env\\Lib\\site-packages\\numpy\\core.pyd", MAX_PATH, path, NULL);
      return GetProcAddress(LoadLibraryExW(path, NULL, 0x1100), "PyInit_core")();
    })c");
  sandbox.write("../mkl.c", R"c(
    #include <windows.h>
    int omp_in_parallel(void);
    __declspec(dllexport) int compute(void) {
      LoadLibraryA("env\\Library\\bin\\libiomp5md.dll");
      return omp_in_parallel();
    })c");
  sandbox.write("../forward.def", "EXPORTS\nomp_in_parallel = libomp.omp_in_parallel\n");
  sandbox.write("env/conda-meta/python-3.13.1-h1_0.json", "{}");
  // GNU ld writes no table of delay imports.
  sandbox.sh(R"(bin=env/Library/bin; mkdir -p $bin env/Lib/site-packages/numpy; cc=x86_64-w64-mingw32-gcc
    $cc -municode ../python.c -o env/python.exe
    echo 'int omp_in_parallel(void) { return 0; }' > ../omp.c
    $cc -shared ../omp.c -o $bin/libomp.dll; $cc -shared ../omp.c -o ../libiomp5md.dll
    $cc -shared ../forward.def -o $bin/libiomp5md.dll
    $cc -c ../mkl.c -o ../mkl.o
    $TOOLCHAIN/bin/clang --no-default-config --target=x86_64-w64-mingw32 -fuse-ld=lld -shared -L$(dirname $($cc -print-libgcc-file-name)) \
      ../mkl.o ../libiomp5md.dll -Wl,--delayload=libiomp5md.dll -o $bin/mkl_rt.2.dll
    echo 'int compute(void); int PyInit_core(void) { return compute(); }' |
      $cc -shared $bin/mkl_rt.2.dll -xc - -o env/Lib/site-packages/numpy/core.pyd)");
}

class CondaOnWindows : public Sandbox {
 protected:
  void SetUp() override {
    REQUIRE_TOOLS("wine", "x86_64-w64-mingw32-gcc", "i686-w64-mingw32-gcc");
    REQUIRE_INSTALLS("wine");
    make_conda_environment(*this);
  }

  [[nodiscard]] Ran python(const std::string& variables = "") const {
    return run(variables + " WINEDLLOVERRIDES=winedbg.exe= wine env/python.exe");
  }
};

TEST_F(CondaOnWindows, AForwardedOpenMpRuntimeNeedsActivation) {
  EXPECT_THAT(python().err, HasSubstr("0xc06d007f"));
  const Report report = check("env");
  EXPECT_THAT(report.alarms(), ElementsAre("error[conda-not-activated]"));
  const std::string text = report.text("conda-not-activated");
  EXPECT_THAT(text, HasSubstr("libiomp5md.dll only forwards its functions to libomp.dll"));
  EXPECT_THAT(text, HasSubstr("directory on PATH"));
  EXPECT_THAT(text, Not(HasSubstr("add_dll_directory")));

  EXPECT_EQ(python("WINEPATH=Z:$PWD/env/Library/bin").status, 0);
  EXPECT_THAT(check("--env PATH=Z:$PWD/env/Library/bin env").alarms(), IsEmpty());
}

TEST_F(CondaOnWindows, IntelsOwnRuntimeNeedsNone) {
  sh("mv env/Library/bin/{libomp,libiomp5md}.dll");
  EXPECT_EQ(python().status, 0);
  EXPECT_THAT(check("env").alarms(), IsEmpty());
}

TEST_F(CondaOnWindows, NorDoesARuntimeThatAModuleImports) {
  sh(R"(echo 'int compute(void), omp_in_parallel(void); int PyInit_core(void) { return compute() + omp_in_parallel(); }' |
    x86_64-w64-mingw32-gcc -shared env/Library/bin/{mkl_rt.2,libomp}.dll -xc - -o env/Lib/site-packages/numpy/core.pyd)");
  EXPECT_EQ(python().status, 0);
  EXPECT_THAT(check("env").alarms(), IsEmpty());
}

// setuptools has one for each processor.
TEST_F(CondaOnWindows, ALauncherThatLacksOnlyTheCRuntimeHidesNothing) {
  const auto not_checked_with = [&](const std::string& dll) {
    sh("dll=../" + dll + R"(; mkdir -p env/Lib/site-packages/setuptools c/Windows/System32
      echo 'int f(void) { return 0; }' | i686-w64-mingw32-gcc -shared -xc - -o $dll
      echo 'int f(void); int main(void) { return f(); }' |
        i686-w64-mingw32-gcc $dll -xc - -o env/Lib/site-packages/setuptools/cli-32.exe)");
    return check("--sysroot c env").not_checked;
  };
  EXPECT_THAT(not_checked_with("VCRUNTIME140.dll"), Not(HasSubstr("cli-32.exe")));
  EXPECT_THAT(not_checked_with("solver.dll"), HasSubstr("cli-32.exe"));
}

using CondaUnderRun = WindowsExecutable;

TEST_F(CondaUnderRun, NamesTheDllBehindAFailedDelayImport) {
  make_conda_environment(*this);
  const Ran ran = under_wine("doctor run -- env/python");
  EXPECT_THAT(alarms_in(ran.err), ElementsAre("error[conda-not-activated]")) << ran.err;
  EXPECT_THAT(ran.err, HasSubstr("libomp.dll"));
  write("paste.bat", "@" + under_wine("doctor run -- env/python 2>&1 | grep -o 'set \"PATH.*'").out + "@env\\python\n");
  EXPECT_EQ(under_wine("wine cmd /c paste.bat").status, 0) << read("paste.bat");

  const Ran cured = under_wine("WINEPATH=Z:$PWD/env/Library/bin doctor run -- env/python");
  EXPECT_EQ(cured.status, 0) << cured.err;
  EXPECT_THAT(alarms_in(cured.err), IsEmpty()) << cured.err;

  // SetDllDirectory serves every later load on Windows. Wine does not search it for a forwarded export.
  const Ran with_directory = under_wine("doctor run -- env/python set");
  EXPECT_THAT(under_wine("WINEDLLOVERRIDES=winedbg.exe= wine env/python.exe set").err, HasSubstr("0xc06d007f"));
  EXPECT_THAT(alarms_in(with_directory.err), IsEmpty()) << with_directory.err;
}

}  // namespace
}  // namespace mkldoctor::test
