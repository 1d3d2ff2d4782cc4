#include "windows/executable.hpp"

namespace mkldoctor::test {
namespace {

class AwkwardMachine : public WindowsExecutable {
 protected:
  /// `program` is a shell word for the app.exe of build_on_mklml, wherever that is now.
  void expect_cure_and_undo(const std::string& program, const std::string& before = "") const {
    const Ran ran = under_wine(before + "\nprogram=" + program + R"(
      doctor check "$program" --output "$program.txt"; echo "check $?"
      doctor fix "$program" >&2; echo "fix $?"
      doctor selftest "$program" >&2; echo "selftest $?"
      doctor fix --undo >&2; echo "undo $?"
      doctor check "$program" >&2; echo "check $?")");
    EXPECT_EQ(ran.out, "check 1\nfix 0\nselftest 0\nundo 0\ncheck 1\n") << ran.err;
    EXPECT_THAT(sh("find . -name app.exe.txt -exec cat {} +"), HasSubstr("mklml-runtime-missing"));
  }
};

TEST_F(AwkwardMachine, SpacesAndOtherScripts) {
  build_on_mklml();
  sh("mkdir 'мой 模型 & (é)'; mv bin lib 'мой 模型 & (é)'");
  expect_cure_and_undo("'мой 模型 & (é)\\bin\\app.exe'");
  EXPECT_THAT(under_wine("doctor run -- 'мой 模型 & (é)\\bin\\app.exe'").err, HasSubstr("мой 模型 & (é)/lib"));
}

TEST_F(AwkwardMachine, APathOfMoreThan260Characters) {
  build_on_mklml();
  const std::string deep = std::string(150, 'a') + "/" + std::string(150, 'b');
  sh("mkdir -p " + deep + "; mv bin lib " + deep);
  expect_cure_and_undo(deep + "/bin/app.exe");
}

TEST_F(AwkwardMachine, ANetworkShare) {
  build_on_mklml();
  const std::string share = "own_prefix; mkdir -p $WINEPREFIX/dosdevices/unc/server; ln -s $PWD $_/share";
  expect_cure_and_undo(R"('\\server\share\bin\app.exe')", share);
}

TEST_F(AwkwardMachine, TheLongPrefixAndAnotherCase) {
  build_on_mklml();
  expect_cure_and_undo(R"('\\?\z:'"${PWD//\//\\}"'\BIN\app.exe')");
}

TEST_F(AwkwardMachine, ADllThatIsInUseStaysUntilItsProgramHasEnded) {
  build_on_mklml();
  write("hold.c", R"(
    #include <stdio.h>
    #include <windows.h>
    int main(void) {
      if (!LoadLibraryA("bin\\libiomp5md.dll")) return 1;
      fclose(fopen("held", "w"));
      for (int i = 0; i < 1200 && GetFileAttributesA("held") != INVALID_FILE_ATTRIBUTES; ++i) Sleep(100);
    })");
  const Ran ran = under_wine(R"(mingw hold.c -o hold.exe; doctor fix bin/app.exe > /dev/null
    wine hold.exe & for i in $(seq 600); do test -e held || sleep 0.1; done
    doctor fix --undo > /dev/null; echo $?; rm held; wait; doctor fix --undo > /dev/null; echo $?; ls -A bin)");
  EXPECT_EQ(ran.out, "2\n0\napp.exe\n");
  EXPECT_THAT(ran.err, HasSubstr("libiomp5md.dll: a running program is using it"));
}

TEST_F(AwkwardMachine, ADllThatWasExaminedIsReplacedAndRestored) {
  build_on_mklml();
  write("stale.c", "__declspec(dllexport) char filling[300000] = {1};");
  set_up("cp lib/mklml.dll bin; mingw -shared stale.c -o stale.dll; cp stale.dll bin/libiomp5md.dll");
  const Ran ran = under_wine(R"(export WINEPATH=Z:$PWD/lib
    doctor fix --yes bin/app.exe >&2; echo "fix $?"; cmp {bin,lib}/libiomp5md.dll
    doctor fix --undo >&2; echo "undo $?"; cmp bin/libiomp5md.dll stale.dll; ls -A bin)");
  EXPECT_EQ(ran.out, "fix 0\nundo 0\napp.exe\nlibiomp5md.dll\nmklml.dll\n") << ran.err;
}

// A snapshot keeps an ELF file of more than 64 KB mapped, and Wine, like Windows, will not replace a mapped file.
TEST_F(AwkwardMachine, SoIsALinuxLibraryThatWasMapped) {
  write("library.c", "char filling[300000] = {1};");
  write("my.log", "it went wrong\n");
  write("rules.json", R"({"format_version": 1, "rules": [{"id": "mine", "severity": "error", "title": "Mine",
    "explanation": "Mine.", "references": ["https://example.com/"],
    "matches": [{"log": "it went wrong", "message": "It went wrong."}],
    "remedies": [{"text": "Do it.", "action": "clear-execstack", "arguments": {"binary": "Z:)" +
                          path("libmklml_gnu.so") + R"("}}]}]})");
  sh("gcc -shared -nostdlib -z execstack library.c -o libmklml_gnu.so; cp libmklml_gnu.so original");
  const Ran ran = under_wine(R"(
    doctor fix --yes --patch-binaries --rules rules.json --log my.log libmklml_gnu.so >&2; echo "fix $?"
    cmp -s libmklml_gnu.so original || echo changed
    doctor fix --undo >&2; echo "undo $?"; cmp libmklml_gnu.so original)");
  EXPECT_EQ(ran.out, "fix 0\nchanged\nundo 0\n") << ran.err;
}

TEST_F(AwkwardMachine, AConsoleThatIsNotUtf8ShowsNamesAndKeepsItsCodePage) {
  REQUIRE_TOOLS("script");
  build_on_mklml();
  write(
      "say.c",
      "#include <stdio.h>\nint main(void) { return puts(\"Intel MKL FATAL ERROR: Cannot load mkl_def.2.dll.\"), 2; }");
  write("console.bat", "@chcp 437\r\n@%EXE% list\r\n@%EXE% run --output report -- say\r\n@chcp > after\r\n");
  const Ran ran = under_wine(R"(mv lib папка; mingw say.c -o say.exe
    EXE=Z:${EXE//\//\\} WINEPATH=Z:$PWD/папка script -qec 'stty cols 200 rows 50; wine cmd /c console.bat' /dev/null)");
  EXPECT_THAT(ran.out, HasSubstr("папка/mklml.dll"));
  EXPECT_THAT(read("after"), HasSubstr("437"));
  EXPECT_THAT(read("report"), HasSubstr("mkl_def.2.dll"));
}

TEST_F(AwkwardMachine, TheZipAndTheWheelStartWhateverIsOnPath) {
  build_on_mklml();
  set_up(R"(build=$(dirname "$EXE")/..; prefix=$(sed -n 's/^CMAKE_PREFIX_PATH:[A-Z]*=//p' "$build/CMakeCache.txt")
    python -B $SOURCE/packaging/pack.py package-static "$build" "$prefix" dist
    python -m zipfile --extract dist/*.zip unzipped
    python -m pip install --quiet --no-index --platform win_amd64 --only-binary :all: --target installed dist/*.whl
    mkdir junk; for name in libiomp5md zlib1 libwinpthread-1 libstdc++-6 bcrypt; do echo junk > junk/$name.dll; done)");
  EXPECT_THAT(sh("cat unzipped/*/share/licenses/mkldoctor/tcb-span/*"), HasSubstr("Boost Software License"));
  for (const std::string program : {"unzipped/*/bin/mkldoctor.exe", "installed/bin/mkldoctor.exe"}) {
    for (const std::string search_path : {"", "junk"}) {
      write("try.bat", "@set PATH=" + search_path + "\r\n@%1 selftest lib\\mklml.dll\r\n");
      const Ran ran = under_wine("program=$(echo " + program + R"(); wine cmd /c try.bat ${program//\//\\})");
      EXPECT_THAT(ran.out, HasSubstr("4 tests passed")) << program << ran.err;
    }
  }
}

}  // namespace
}  // namespace mkldoctor::test
