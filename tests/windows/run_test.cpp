#include "windows/executable.hpp"

namespace mkldoctor::test {
namespace {

class WindowsRun : public WindowsExecutable {
 protected:
  /// net/net.dll needs lib/mklml.dll.
  void build_plug_in() const {
    build_on_mklml();
    set_up(R"(mkdir net; mingw -shared $SOURCE/tests/remedies/sources/gemm.c lib/mklml.dll -o net/net.dll
              mingw -municode $SOURCE/tests/windows/program/loads.c -o loads.exe)");
  }
};

TEST_F(WindowsRun, NamesTheDllBehindAFailedStartInAChildProcess) {
  build_on_mklml();
  write("train.bat", "@bin\\app.exe\r\n@exit /b 7\r\n");
  const Ran ran = under_wine("doctor run -- train");
  EXPECT_EQ(ran.status, 7);
  EXPECT_THAT(alarms_in(ran.err), ElementsAre("error[mklml-runtime-missing]")) << ran.err;
  EXPECT_THAT(ran.err, HasSubstr("app.exe, which exited with status 0xC0000135"));

  const Ran cured = under_wine("WINEPATH=Z:$PWD/lib doctor run -- bin/app");
  EXPECT_EQ(cured.status, 0) << cured.err;
  EXPECT_EQ(cured.out, "right numbers\r\n");
  EXPECT_THAT(cured.err, HasSubstr("lib/mklml.dll"));
}

TEST_F(WindowsRun, NamesTheDependencyBehindError126ByTheSearchThatWasAskedFor) {
  build_plug_in();
  const std::string plug_in = " Z:$PWD/net/net.dll";
  const Ran plain = under_wine("doctor run -- loads 0" + plug_in);
  EXPECT_THAT(plain.out, HasSubstr("[WinError 126]"));
  EXPECT_THAT(alarms_in(plain.err), ElementsAre("error[mklml-runtime-missing]")) << plain.err;
  EXPECT_THAT(plain.err, HasSubstr("net.dll -> mklml.dll"));
  EXPECT_EQ(under_wine("WINEPATH=Z:$PWD/lib doctor run -- loads 0" + plug_in).status, 0);

  const Ran restricted = under_wine("WINEPATH=Z:$PWD/lib doctor run -- loads 0x1100" + plug_in);
  EXPECT_THAT(restricted.err, HasSubstr("is on PATH, which this process does not search"));
  const Ran added = under_wine("doctor run -- loads 0x1100" + plug_in + " Z:$PWD/lib");
  EXPECT_EQ(added.status, 0) << added.err;
  EXPECT_THAT(added.err, HasSubstr("No problems found"));
}

TEST_F(WindowsRun, SeesADllThatWasAskedForByNameAndNeverMapped) {
  build_plug_in();
  const Ran ran = under_wine("doctor run -- loads 0 mklml");
  EXPECT_THAT(alarms_in(ran.err), ElementsAre("error[mklml-runtime-missing]")) << ran.err;
  // A program that does without it is healthy.
  write("tries.c", "#include <windows.h>\nint main(void) { return LoadLibraryA(\"mklml.dll\") != 0; }");
  const Ran tried = under_wine("mingw tries.c -o tries.exe; doctor run -- tries");
  EXPECT_EQ(tried.status, 0) << tried.err;
}

TEST_F(WindowsRun, WhatMklmlOnlyLooksForIsNotWhyAProgramFailed) {
  build_on_mklml();
  write("fails.c", "int run(void);\nint main(void) { return run() + 3; }");
  set_up("mingw fails.c $SOURCE/tests/remedies/sources/gemm.c lib/mklml.dll -o lib/fails.exe");
  const Ran ran = under_wine("doctor run -- lib/fails");
  EXPECT_EQ(ran.status, 3) << ran.err;
  EXPECT_THAT(alarms_in(ran.err), IsEmpty()) << ran.err;
}

TEST_F(WindowsRun, NamesADllForAnotherProcessorAndAMissingExport) {
  REQUIRE_TOOLS("i686-w64-mingw32-gcc");
  build_on_mklml();
  write("other.c", "void other(void) {}");
  const Ran narrow = under_wine("i686-w64-mingw32-gcc -shared other.c -o bin/mklml.dll; doctor run -- bin/app");
  EXPECT_THAT(alarms_in(narrow.err), ElementsAre("error[arch-or-format-mismatch]")) << narrow.err;
  EXPECT_THAT(under_wine("WINEPATH=Z:$PWD/lib doctor check bin/app.exe").out,
              AllOf(HasSubstr("program's directory before PATH"), Not(HasSubstr("Remove the directory"))));
  const Ran old = under_wine("mingw -shared other.c -o bin/mklml.dll; WINEPATH=Z:$PWD/lib doctor run -- bin/app");
  EXPECT_THAT(alarms_in(old.err), ElementsAre("error[win-dll-shadowing]")) << old.err;
  EXPECT_THAT(old.err, HasSubstr("not defined: cblas_dgemm"));
}

TEST_F(WindowsRun, FollowsMklToItsLayersAndCountsItsThreads) {
  set_up("mingw $GEMM $MKL/mkl_rt.2.dll -o app.exe");
  const std::string variables = "WINEPATH=Z:$MKL MKL_DYNAMIC=false MKL_NUM_THREADS=3 ";
  const Ran ran = under_wine(variables + "doctor run -- app");
  EXPECT_EQ(ran.status, 0) << ran.err;
  EXPECT_THAT(ran.err, HasSubstr("threading intel_thread, kernels"));
  EXPECT_THAT(ran.err, HasSubstr("3 in libomp.dll"));
  write("set.bat", "@set MKL_THREADING_LAYER=sequential\r\n@app\r\n");
  EXPECT_THAT(under_wine(variables + "doctor run -- set.bat").err, HasSubstr("threading sequential"));
}

TEST_F(WindowsRun, ThreadsThatLoadAtOneTimeAreNotDisturbed) {
  write("busy.c", R"(
    #include <windows.h>
    static DWORD WINAPI load(void* failures) {
      for (int i = 0; i < 100; ++i) *(int*)failures += !LoadLibraryA("kernel32") + !!LoadLibraryW(L"absent");
      return 0;
    }
    int main(void) {
      int failures[4] = {0};
      HANDLE threads[4];
      for (int i = 0; i < 4; ++i) threads[i] = CreateThread(0, 0, load, failures + i, 0, 0);
      WaitForMultipleObjects(4, threads, TRUE, INFINITE);
      return failures[0] + failures[1] + failures[2] + failures[3];
    })");
  const Ran ran = under_wine("mingw busy.c -o busy.exe; doctor run -- busy");
  EXPECT_EQ(ran.status, 0) << ran.err;
}

TEST_F(WindowsRun, ABatchFileGetsItsArgumentsAsTypedWhicheverSlashNamesIt) {
  write("my tools/say.bat", "@echo %1 %2\r\n");
  const Ran ran = under_wine("doctor run -- 'my tools/say' 'one two' three");
  EXPECT_EQ(ran.out, "\"one two\" three\r\n") << ran.err;
}

TEST_F(WindowsRun, ACommandWhoseReaderHasGoneCannotWrite) {
  write("yes.c", "#include <stdio.h>\nint main(void) { while (puts(\"y\") >= 0 && fflush(stdout) == 0) {} return 9; }");
  const Ran ran = under_wine("mingw yes.c -o yes.exe; doctor run --timeout 60 -- yes | head -1; exit ${PIPESTATUS[0]}");
  EXPECT_EQ(ran.status, 9) << ran.err;
}

TEST_F(WindowsRun, ADaemonOutlivesTheCommandAndTheTimeLimitEndsIt) {
  write("daemon.c", R"(
    #include <process.h>
    #include <stdio.h>
    #include <windows.h>
    int main(int count, char** words) {
      if (count == 2) return _spawnl(*words[1] == 'w' ? _P_WAIT : _P_NOWAIT, "daemon.exe", "daemon", "a", "b", NULL) < 0;
      Sleep(4000);
      return !LoadLibraryA("version.dll") || !fopen("lived", "w");
    })");
  set_up("mingw daemon.c -o daemon.exe");
  const Ran ended = under_wine("doctor run --timeout 1 -- daemon wait");
  EXPECT_EQ(ended.status, 124);
  EXPECT_THAT(ended.err, HasSubstr("2 x "));
  EXPECT_EQ(run("sleep 5; test -e lived").status, 1);
  EXPECT_EQ(under_wine("doctor run -- daemon leave").status, 0);
  EXPECT_EQ(run("for i in $(seq 60); do test -e lived && exit; sleep 1; done; false").status, 0);
  EXPECT_EQ(under_wine("doctor run -- absent").status, 127);
}

}  // namespace
}  // namespace mkldoctor::test
