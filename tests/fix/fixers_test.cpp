#include "fixers/fixers.hpp"

#include "fix/fix_sandbox.hpp"
#include "fix/overlay.hpp"

namespace mkldoctor::test {
namespace {

/// Calls fixers as a rule's remedy would.
class Fixers : public FixSandbox {
 protected:
  [[nodiscard]] Result<Step> step(const std::string& action, const Fields& arguments) {
    snapshot.target.working_directory = path();
    return plan_step({.action = action, .arguments = arguments}, snapshot, *host_file_system(),
                     {.patch_binaries = true});
  }

  [[nodiscard]] std::string refusal(const std::string& action, const Fields& arguments) {
    const Result<Step> result = step(action, arguments);
    return result ? "" : result.error();
  }

  /// Writes the one file that the step changes, and gives its bytes.
  std::string carry_out(const std::string& action, const Fields& arguments) {
    const Result<Step> result = step(action, arguments);
    if (!result) throw std::runtime_error(result.error());
    write(result->files.at(0).path.substr(path().size() + 1), result->files[0].bytes);
    return result->files[0].bytes;
  }

  Snapshot snapshot;
};

TEST_F(Fixers, ALinkNeverPassesOneReleaseOffAsAnother) {
  sh("gcc -shared -xc /dev/null -Wl,-soname,libmkl_rt.so.3 -o libmkl_rt.so.3.1");
  const auto link = [&](const std::string& name) {
    return Fields{{"link", path(name)}, {"target", path("libmkl_rt.so.3.1")}};
  };
  EXPECT_EQ(step("link-name", link("libmkl_rt.so")).value().files.at(0).source, "libmkl_rt.so.3.1");
  EXPECT_EQ(refusal("link-name", link("libmkl_rt.so.3")), "");
  EXPECT_THAT(refusal("link-name", link("libmkl_rt.so.2")), HasSubstr("would pass one release off as another"));
  // A program built on MKL 2019 asks for the bare name.
  snapshot.processes = {{.graph = {.modules = {{.name = "libmkl_rt.so"}}}}};
  EXPECT_THAT(refusal("link-name", link("libmkl_rt.so")), HasSubstr("would pass one release off as another"));
}

TEST_F(Fixers, TwoNamesOfOneRuntimeAreCopiedAsOneFile) {
  sh("mkdir from to; echo runtime > from/libomp.so; ln -s libomp.so from/libiomp5.so");
  const Strings files = {path("from/libiomp5.so"), path("from/libomp.so")};
  const auto overlay = overlay_file_system(
      host_file_system(), step("copy-libraries", {{"files", files}, {"into", path("to")}}).value().files,
      Os::gnu_linux);
  EXPECT_EQ(overlay->status(path("to/libomp.so")).id, overlay->status(path("to/libiomp5.so")).id);
  EXPECT_NE(overlay->status(path("to/libomp.so")).id, overlay->status(files[1]).id);
  EXPECT_EQ(overlay->open(path("to/libomp.so")).value()->bytes(), "runtime\n");
  EXPECT_EQ(overlay->list(path("to")).size(), 2);
  EXPECT_EQ(sh("ls to"), "");
}

TEST_F(Fixers, AnOverlayMendsAChainOfLinksAndSurvivesALoop) {
  sh("echo library > real; ln -s middle first; ln -s there here");
  const auto overlay = overlay_file_system(
      host_file_system(),
      {{FileChange::Kind::link, path("middle"), "real"}, {FileChange::Kind::link, path("there"), "here"}},
      Os::gnu_linux);
  EXPECT_EQ(overlay->real_path(path("first")), path("real"));
  EXPECT_FALSE(overlay->is_file(path("here")));
  EXPECT_FALSE(overlay->open(path("there")).has_value());
}

TEST_F(Fixers, SystemDirectoriesAreNeverChanged) {
  sh("mkdir -p root/usr/lib root/opt drive/Windows/System32; ln -s root/usr/lib shortcut; touch libmkl_rt.so");
  const auto copy_into = [&](const std::string& directory) {
    return refusal("copy-libraries", {{"files", path("libmkl_rt.so")}, {"into", path(directory)}});
  };
  snapshot.target.sysroot = path("root");
  EXPECT_THAT(copy_into("root/usr/lib"), HasSubstr("is a system directory"));
  EXPECT_THAT(copy_into("shortcut"), HasSubstr("is a system directory"));
  EXPECT_EQ(copy_into("root/opt"), "");
  snapshot.target = {.os = Os::windows, .sysroot = path("drive"), .is_this_machine = false};
  EXPECT_THAT(copy_into("drive/Windows/System32"), HasSubstr("is a system directory"));
}

TEST_F(Fixers, TheWin32PatchAppliesAndKeepsTheFileAsItWasSaved) {
  REQUIRE_TOOLS("patch");
  for (const std::string end : {"\n", "\r\n"}) {
    const auto source = [&](const std::string& macro) {
      return replace_all("\xEF\xBB\xBF// caf\xE9\n#ifdef " + macro + "\n#endif\n" + std::string(9, '\n') +
                             "// WIN32\n#if defined(" + macro + ") || _WIN32 || WIN32_LEAN_AND_MEAN\n#endif",
                         "\n", end);
    };
    write("my src/utils.cpp", source("WIN32"));
    const Step patch =
        step("patch-win32-guard", {{"file", path("my src/utils.cpp")}, {"lines", Strings{"2", "14"}}}).value();
    EXPECT_EQ(patch.files.at(0).bytes, source("_WIN32"));
    write("change.patch", patch.patch);
    sh("patch --binary --fuzz 0 -p1 < change.patch");
    EXPECT_EQ(read("my src/utils.cpp"), source("_WIN32"));
  }
  EXPECT_THAT(refusal("patch-win32-guard", {{"file", path("my src/utils.cpp")}, {"lines", Strings{"2", "99"}}}),
              HasSubstr("has no WIN32 on line 2, 99"));
}

TEST_F(Fixers, ARunPathIsAddedOrPutFirstAndTheProgramRuns) {
  write("main.c", "int answer(void); int main(void) { return answer(); }");
  sh("mkdir bin lib; echo 'int answer(void) { return 42; }' | gcc -shared -fPIC -xc - -o lib/libmkl_rt.so");
  for (const auto& [flags, expected] : {std::pair("-no-pie", "rpath: [$ORIGIN/../lib]"),
                                        {"-Wl,--enable-new-dtags,-rpath,/old", "runpath: [$ORIGIN/../lib:/old]"},
                                        {"-Wl,--disable-new-dtags,-rpath,/old", "rpath: [$ORIGIN/../lib:/old]"}}) {
    sh(std::string("gcc main.c -o bin/app -Llib -lmkl_rt ") + flags);
    EXPECT_EQ(run("bin/app").status, 127);
    carry_out("set-run-path", {{"binary", path("bin/app")}, {"folder", path("lib")}});
    EXPECT_EQ(run("bin/app").status, 42) << flags;
    EXPECT_THAT(sh("readelf -d bin/app"), HasSubstr(expected));
  }
  sh("truncate -s 5000 bin/app");
  EXPECT_THAT(refusal("set-run-path", {{"binary", path("bin/app")}, {"folder", path("lib")}}),
              HasSubstr("(truncated)"));
}

TEST_F(Fixers, TheExecutableStackGoesWhetherFlaggedOrImplied) {
  write("open.c", R"(
    #include <dlfcn.h>
    #include <stdlib.h>
    int main(void) { return dlopen("./libdnnl.so", RTLD_NOW) ? system("grep -q 'rwx.*stack' /proc/$PPID/maps") == 0 : 2; })");
  sh("gcc open.c -o open -ldl; echo > empty.s; as empty.s -o empty.o");
  const std::string flagged = "gcc -shared -xc /dev/null -z execstack -o libdnnl.so";
  // As in MXNet's library, which has no section table.
  const std::string stripped = flagged + "; head -c 4 /dev/zero | dd of=libdnnl.so bs=1 seek=60 conv=notrunc" +
                               "; head -c 8 /dev/zero | dd of=libdnnl.so bs=1 seek=40 conv=notrunc";
  for (const std::string& link : Strings{flagged, stripped, "ld -shared empty.o -o libdnnl.so"}) {
    sh(link);
    const std::string before = read("libdnnl.so");
    EXPECT_NE(run("./open").status, 0) << link;
    const std::string after = carry_out("clear-execstack", {{"binary", path("libdnnl.so")}});
    EXPECT_EQ(run("./open").status, 0) << link;
    EXPECT_EQ(after.size() == before.size(), link.starts_with("gcc"));
  }
}

}  // namespace
}  // namespace mkldoctor::test
