#include "project/build_plans.hpp"
#include "project/build_tree.hpp"

namespace mkldoctor::test {
namespace {

class TargetCaches : public BuildTree {
 public:
  /// The commands that the reader expects of the scratch directory, one a line.
  [[nodiscard]] std::string planned(bool ninja = false) const {
    const SharedFileSystem files = host_file_system();
    const Target target{.working_directory = path()};
    BinaryStore binaries(*files);
    const std::vector<Install> installs;
    std::vector<NotChecked> not_checked;
    const ProjectSources sources{target, *files, binaries, installs, not_checked};
    BuildPlan plan;
    ninja ? plan_ninja(path(), sources, plan) : plan_make({.directory = path()}, sources, plan);
    std::string text;
    for (const Command& command : plan.commands) text += join(command.words, " ") + "\n";
    return text;
  }

  [[nodiscard]] std::string really_run(const std::string& lister) const {
    return sh(lister + " | sed '/^make /d; s/^ *//; s/  */ /g; s/ $//'");
  }

  void write_faulty_makefile(const std::string& name = "Makefile") const {
    write(name, "LIBS = -lm \\\n  -lmklml_gnu\napp: main.c\n\tgcc $< -o $@ $(LIBS)\n");
  }
};

TEST_F(TargetCaches, MakefilesAreReadAsMakeReadsThem) {
  REQUIRE_TOOLS("make");
  sh("mkdir src; touch main.c src/a.c src/b.c");
  write("config.mk", "BLAS ?= mkl # a comment\nLIBS_mkl = -lmkl_rt\n");
  write("sub/Makefile", "lib:\n\tcc -o $@ $(PASSED) $(GIVEN)\n");
  for (const char* makefile : {
           "A = $(B)\nC := $(B)\nB = 1\nB += 2\nD ?= 3\nD ?= 4\nall:\n\tcc $(A) -$(C) ${D}\n",
           "include config.mk\n-include none.mk\nall:\n\t@cc $(LIBS_$(strip $(BLAS)))\n",
           "X=b\nifeq ($(X),a)\nY=1\nelse ifneq '$(X)' 'b'\nY=2\nelse\n ifdef X\nY=3\n endif\nendif\nall: ; cc $Y\n",
           "S = $(wildcard src/*.c)\napp: $(S:.c=.o)\n\tcc $^ -o $@\n%.o: %.c\n\tcc -c $< -o $@ -I$(@D) $*\n",
           "LDLIBS = -lmkl_rt\nCFLAGS = -O2\nmain: main.o\n",
           "main: LDLIBS += -lmkl_rt\nmain: main.c\n",
           "app: main.o\n\tcc $^\n.c.o:\n\tcc -c $<\n",
           "O = src/a.o src/b.o\nall: $(O)\n$(O): src/%.o: src/%.c\n\tcc -c $< -o $@\n",
           "define rule\n$(1): main.c\n\tcc $$< -o $$@\nendef\nall: x y\n$(foreach n,x y,$(eval $(call rule,$n)))\n",
           "L = b a c\nall:\n\tcc $(addprefix -l,$(sort $(filter-out c,$L))) $(word 2,$L)\n",
           "L = b a c\nall:\n\tcc $(if $(findstring z,$L),1,2)\n",
           "all:\n\tcc $(notdir $(basename a/b.c)) $(dir a/b) $(patsubst %.c,%.o,x.c y) $(subst a,b,aa) $(or ,z)\n",
           "export PASSED = 1\nall:\n\t$(MAKE) -C sub GIVEN=2\n",
           "all: first\nfirst: main.c main.c | src\n\tcc $^\nunused:\n\tcc -lmklml\n",
           "vpath %.c src\napp: a.o\n\tcc $^ -o $@\n",
           "VPATH = none:src\napp: a.c b.c\n\tcc $^ -o $@\n",
       }) {
    write("Makefile", makefile);
    EXPECT_EQ(planned(), really_run("make -n --no-print-directory")) << makefile;
  }
}

TEST_F(TargetCaches, NinjaFilesAreReadAsNinjaReadsThem) {
  REQUIRE_TOOLS("ninja");
  write("rules.ninja", "rule cc\n  command = cc $flags ${extra} $in $\n    -o $out\n");
  write("build.ninja",
        "flags = -O2\nflags = $flags -g\ninclude rules.ninja\nbuild a.o: cc a.c | a.h\n  flags = $flags -c\n"
        "build app: cc a.o || a.h\n  extra = -lmkl_rt\n");
  EXPECT_EQ(planned(true), really_run("ninja -t commands app"));
}

TEST_F(TargetCaches, SavedFormsOfAMakefileGiveTheSameFinding) {
  write_faulty_makefile("../clean");
  for (const char* save : {"cat", "sed 's/$/\\r/'", "sed '1s/^/\\xef\\xbb\\xbf/'", "iconv -t UTF-16",
                           "sed '$a# caf\\xe9'", "head -c -1"}) {
    sh(std::string(save) + " < ../clean > Makefile");
    EXPECT_THAT(diagnose().text("mklml-vs-full-mkl"), HasSubstr("Makefile:4")) << save;
  }
}

TEST_F(TargetCaches, NothingIsRunAndWhatOnlyACommandKnowsIsNotChecked) {
  write("Makefile", "app: main.c\n\tgcc $< -o $@ $(shell touch ran) `touch ran` -lmkl_rt\n");
  const Report report = diagnose();
  EXPECT_THAT(report.ids(), IsEmpty());
  EXPECT_THAT(report.not_checked, HasSubstr("comes from a command"));
  EXPECT_EQ(sh("ls"), "Makefile\n");
}

TEST_F(TargetCaches, ALineUnderASwitchIsNotCheckedUntilTheSwitchIsGiven) {
  write("Makefile", "ifdef USE_MKL\nLIBS = -lmklml_gnu\nendif\napp: main.c\n\tgcc $< -o $@ $(LIBS)\n");
  EXPECT_THAT(diagnose().not_checked, HasSubstr("on line 2"));
  variables["USE_MKL"] = "1";
  const Report report = diagnose();
  EXPECT_THAT(report.alarms(), ElementsAre("error[mklml-vs-full-mkl]"));
  EXPECT_EQ(report.not_checked, "");
}

TEST_F(TargetCaches, AFileThatCannotBeReadIsNamedWithItsCause) {
  const std::vector<Strings> cases = {
      {"Makefile", "MKL = $(MKL)\nX := $(MKL)\n", "Makefile:2: a variable refers to itself"},
      {"Makefile", "ifndef MKLROOT\n$(error set MKLROOT)\nendif\n", "make would stop: set MKLROOT"},
      {"Makefile", "app: main.c\n    gcc main.c -lmkl_rt\n", "Makefile:2: make would stop: missing separator"},
      {"Makefile", "# mkl\ninclude Makefile\n", "more than 1,000"},
      {"compile_commands.json", "[{\"directory\": ", "no compilation database"},
      {"CMakeCache.txt", "<html>", "no CMake cache"},
  };
  for (const Strings& one : cases) {
    write(one[0], one[1]);
    const Ran ran = run("mkldoctor check .");
    EXPECT_THAT(ran.out, HasSubstr(one[2]));
    EXPECT_EQ(ran.status, 2);
    sh("rm " + one[0]);
  }
}

TEST_F(TargetCaches, OneFaultInManyTargetsIsOneFinding) {
  REQUIRE_INSTALLS("mkl-2025");
  variables["LIBRARY_PATH"] = install("mkl-2025") + "/lib";
  write("Makefile", "all: a b c\na b c: main.c\n\tgcc $< -o $@ -lmkl_intel_lp64 -lmkl_core -lm\n");
  EXPECT_THAT(diagnose().alarms(), ElementsAre("error[mkl-kernel-symbols-unresolved]"));
  EXPECT_THAT(diagnose().text("mkl-kernel-symbols-unresolved"), HasSubstr("the same applies to b, c"));
}

TEST_F(TargetCaches, AHomeDirectoryIsCrawledOnlyWhenNamed) {
  write_faulty_makefile("../home/projects/old/Makefile");
  write("../home/projects/old/libmkl_rt.so", "");
  write("../home/notes.txt", "");
  for (const char* command : {"cd; mkldoctor check", "cd /; mkldoctor check"})
    EXPECT_THAT(run(command).all(), testing::AllOf(Not(HasSubstr("projects/old")), HasSubstr("the top level of")))
        << command;
  EXPECT_THAT(check("~").ids(), Contains("mklml-vs-full-mkl"));
}

TEST_F(TargetCaches, ThisProjectsOwnTreeIsQuiet) {
  // The sample program of tests/portable lacks its MKLML on purpose.
  EXPECT_THAT(check("--ignore mklml-runtime-missing $SOURCE/src $SOURCE/CMakeLists.txt").ids(), IsEmpty());
}

}  // namespace
}  // namespace mkldoctor::test
