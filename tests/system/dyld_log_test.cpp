// The lines follow the format strings in dyld's source. None was captured on a Mac.

#include "trace/dyld_log.hpp"

#include <gmock/gmock.h>

#include <array>

namespace mkldoctor::test {
namespace {

class DyldLog : public testing::Test {
 protected:
  DyldLog() {
    for (const char* program : {"/env/bin/python3.12", "/work/child", "/bin/sh"})
      add_file(program, BinaryKind::program);
    files_["/env/bin/python"] = files_["/env/bin/python3.12"];
    add_file("/env/lib/my module.so", BinaryKind::library, {{"@rpath/libmkl_rt.2.dylib"}, {"@rpath/libz.1.dylib"}});
    add_file("/env/lib/libz.1.3.dylib", BinaryKind::library, {}, "@rpath/libz.1.dylib");
    for (const char* library : {"/env/lib/libmkl_rt.2.dylib", "/env/lib/libmkl_core.2.dylib", "/work/libomp.dylib"})
      add_file(library, BinaryKind::library);
  }

  /// "@" stands for a UUID.
  Trace trace_of(const std::string& log, const std::string& program = "/env/bin/python") {
    const auto binary_at = [&](const std::string& file) { return files_[file]; };
    return read_dyld_log(replace_all(log, "@", "<4C4C4474-5555-3144-A1B2-0F3C5D6E7A8B>"),
                         {program, "/work", binary_at});
  }

  /// "PID PROGRAM|LIBRARY|..." for each.
  static Strings outline(const Trace& trace) {
    Strings lines;
    for (const TracedProcess& process : trace.processes) {
      Strings images = {process.history->program};
      append_all(images, process.history->libraries);
      lines.push_back(std::to_string(process.pid) + " " + join(images, "|"));
    }
    return lines;
  }

 private:
  void add_file(const std::string& file, BinaryKind kind, const std::vector<Dependency>& dependencies = {},
                const std::string& soname = "") {
    files_[file] =
        std::make_shared<Binary>(Binary{.os = Os::macos, .kind = kind, .soname = soname, .dependencies = dependencies});
  }

  std::map<std::string, SharedBinary> files_;
};

TEST_F(DyldLog, GivesEachProcessItsOwnLibraries) {
  const Trace trace = trace_of(
      "dyld[7]: @ /env/bin/python3.12\n"
      "dyld[7]: @ /usr/lib/libSystem.B.dylib\n"
      "dyld[7]: move loaded to delayed: libcmph.dylib\n"
      "dyld[8]: @ /work/deleted\n"
      "dyld[8]: <no uuid> /work/libomp.dylib\n"
      "dyld[7]: @ /env/lib/my module.so\n"
      "dyld[7]: @ /env/lib/libmk");
  EXPECT_EQ(outline(trace), (Strings{"7 /env/bin/python3.12|/usr/lib/libSystem.B.dylib|/env/lib/my module.so",
                                     "8 /work/deleted|/work/libomp.dylib"}));
  EXPECT_EQ(trace.processes.at(0).history->launched_as, "/env/bin/python");
  EXPECT_FALSE(trace.is_mixed_up);
}

TEST_F(DyldLog, ExecStartsAnotherProgram) {
  EXPECT_EQ(
      outline(trace_of("dyld[7]: @ /env/bin/python3.12\ndyld[7]: @ /work/child\ndyld[7]: @ /work/libomp.dylib\n")),
      (Strings{"7 /env/bin/python3.12", "7 /work/child|/work/libomp.dylib"}));
}

TEST_F(DyldLog, ALibraryThatNothingLinksWasOpened) {
  const Trace trace = trace_of(
      "dyld[7]: @ /env/bin/python3.12\n"
      "dyld[7]: @ /usr/lib/libSystem.B.dylib\n"
      "dyld[7]: @ /env/lib/my module.so\n"
      "dyld[7]: @ /env/lib/libmkl_rt.2.dylib\n"
      "dyld[7]: @ /env/lib/libz.1.3.dylib\n"
      "dyld[7]: @ /env/lib/libmkl_core.2.dylib\n");
  Strings opened;
  for (const TracedOpen& open : trace.processes.at(0).history->opens) opened.push_back(open.name);
  EXPECT_EQ(opened, (Strings{"/env/lib/my module.so", "/env/lib/libmkl_core.2.dylib"}));
}

TEST_F(DyldLog, ALineOfEitherOfTwoProcessesGoesToNeither) {
  const Trace trace = trace_of(
      "dyld[7]: @ /env/bin/python3.12\n"
      "dyld[8]: @ /work/child\n"
      "dyld[7]: dyld[8]: @ /work/libomp.dylib\n"
      "@ /env/lib/libmkl_rt.2.dylib\n"
      "dyld[8]: @ /env/lib/libz.1.3.dylib\n");
  EXPECT_EQ(outline(trace), (Strings{"7 /env/bin/python3.12", "8 /work/child|/env/lib/libz.1.3.dylib"}));
  EXPECT_TRUE(trace.is_mixed_up);
}

TEST_F(DyldLog, NoOrderOfTwoProcessesPiecesGivesOneTheOthersLibrary) {
  const auto pieces = [](int pid, const std::string& image) {
    const std::string rest = "<4C4C4474-5555-3144-A1B2-0F3C5D6E7A8B> " + image + "\n";
    return Strings{"dyld[" + std::to_string(pid) + "]: ", rest.substr(0, 32), rest.substr(32)};
  };
  const std::array writes = {pieces(7, "/env/lib/libz.1.3.dylib"), pieces(8, "/work/libomp.dylib")};
  std::array turns = {0, 0, 0, 1, 1, 1};
  do {
    std::string log = "dyld[7]: @ /env/bin/python3.12\ndyld[8]: @ /work/child\n";
    std::array<size_t, 2> done{};
    for (const int writer : turns) log += writes.at(writer).at(done.at(writer)++);
    const Trace trace = trace_of(log);
    const Strings whole = {"7 /env/bin/python3.12|/env/lib/libz.1.3.dylib", "8 /work/child|/work/libomp.dylib"};
    EXPECT_EQ(outline(trace), trace.is_mixed_up ? (Strings{"7 /env/bin/python3.12", "8 /work/child"}) : whole) << log;
    EXPECT_EQ(trace.is_mixed_up, turns[0] != turns[1] || turns[1] != turns[2]) << log;
  } while (std::ranges::next_permutation(turns).found);
}

TEST_F(DyldLog, ALostExecGivesNothingToTheProgramBefore) {
  EXPECT_EQ(outline(trace_of("dyld[7]: @ /env/bin/python3.12\n"
                             "dyld[7]: dyld[8]: @ /work/child\n"
                             "@ /work/child\n"
                             "dyld[8]: @ /usr/lib/libSystem.B.dylib\n"
                             "dyld[7]: @ /work/libomp.dylib\n")),
            Strings{"7 /env/bin/python3.12"});
}

TEST_F(DyldLog, ReadsTheLinesOfMacOS11) {
  const std::string log =
      "dyld: loaded: @ /env/bin/python3.12\n"
      "dyld: loaded: ./libomp.dylib\n"
      "dyld: unloaded: @ /usr/lib/libgone.dylib\n"
      "dyld: load /env/lib/libz.1.3.dylib\n"
      "dyld: @ /env/lib/libz.1.3.dylib\n"
      "dyld: /usr/lib/libSystem.B.dylib\n";
  EXPECT_EQ(outline(trace_of(log)),
            Strings{"-1 /env/bin/python3.12|/work/libomp.dylib|/env/lib/libz.1.3.dylib|/usr/lib/libSystem.B.dylib"});
  EXPECT_FALSE(trace_of(log).is_mixed_up);
  EXPECT_TRUE(trace_of(log + "dyld: loaded: @ /work/child\n").is_mixed_up);
}

TEST_F(DyldLog, KeepsWhyTheOldLoaderGaveUp) {
  const std::string complaint =
      "dyld: Library not loaded: @rpath/libmklml.dylib\n  Referenced from: /work/child\n  Reason: image not found\n";
  EXPECT_EQ(dyld_complaints("dyld: loaded: /work/child\ndyld: unloaded: /work/libomp.dylib\n" + complaint), complaint);
  EXPECT_EQ(dyld_complaints("dyld[7]: <no uuid> /work/child\n"), "");
}

TEST_F(DyldLog, AProgramThatWroteNothingIsRestricted) {
  const Trace trace = trace_of("", "/bin/sh");
  ASSERT_EQ(outline(trace), Strings{"0 /bin/sh"});
  EXPECT_EQ(trace.processes[0].obstacle, Obstacle::restricted);
  EXPECT_FALSE(trace.processes[0].has_started);
  EXPECT_EQ(outline(trace_of("dyld[8]: @ /work/child\n", "/bin/sh")), (Strings{"0 /bin/sh", "8 /work/child"}));
}

TEST_F(DyldLog, AScriptHasOnlyItsInterpretersProcess) {
  EXPECT_EQ(outline(trace_of("", "/work/train.sh")), Strings());
  EXPECT_EQ(outline(trace_of("dyld[7]: @ /env/bin/python3.12\n", "/work/train.py")), Strings{"7 /env/bin/python3.12"});
}

}  // namespace
}  // namespace mkldoctor::test
