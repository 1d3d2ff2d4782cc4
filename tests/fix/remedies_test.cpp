#include "fix/remedies.hpp"

namespace mkldoctor::test {
namespace {

TEST_F(Remedies, AHealthyProgramNeedsNothing) {
  build_app();
  EXPECT_EQ(sh("LD_LIBRARY_PATH=lib mkldoctor fix bin/app"), "Nothing to fix.\n");
}

TEST_F(Remedies, PrintEnvMendsTheShellAndWritesNothing) {
  REQUIRE_INSTALLS("mkl-2025");
  build_on_mkl("gcc", "-o app -L$INSTALLS/mkl-2025/lib -lmkl_rt");
  const std::string before = listing(". ~");
  const std::string root = "export MKLROOT=$INSTALLS/mkl-2025\n";
  EXPECT_EQ(run(root + "./app").status, 127);
  EXPECT_EQ(sh(root + "eval \"$(mkldoctor fix --print-env app)\"; ./app"), "right");
  EXPECT_EQ(listing(". ~"), before);
}

TEST_F(Remedies, WrongResultsAreCuredByTheThreadingLayerOrByPuttingOneRuntimeFirst) {
  REQUIRE_INSTALLS("mkl-2019", "mkl-2025");
  // conda's own libgomp is LLVM's runtime under another name, so GCC's is named.
  sh("mkdir gnu; ln -s $(gcc -print-file-name=libgomp.so.1) gnu");
  const std::string threads = "export OMP_NUM_THREADS=2 MKL_DYNAMIC=false\n";
  for (const auto& [mkl, libraries, variable] :
       {std::tuple("mkl-2019", "-lmkl_rt", "MKL_THREADING_LAYER"),
        {"mkl-2025", "-lmkl_intel_lp64 -lmkl_intel_thread -lmkl_core -lomp -lm", "LD_PRELOAD"}}) {
    build_on_mkl("lib=" + install(mkl) + "/lib; gcc",
                 std::string("-o app -fopenmp -Wl,--no-as-needed,--disable-new-dtags,-rpath,$PWD/gnu:$lib ") +
                     "gnu/libgomp.so.1 -L$lib " + libraries);
    EXPECT_EQ(sh(threads + "./app"), "wrong");
    const std::string activate = fixed(threads + "mkldoctor fix app", "set-variable");
    EXPECT_EQ(sh(threads + activate + "test -v " + variable + "; ./app"), "right");
    sh("mkldoctor fix --undo");
  }
}

TEST_F(Remedies, AStrayVariableIsUnset) {
  REQUIRE_INSTALLS("mkl-2025");
  write("lu.c", R"(
    #include <stdio.h>
    void dgetrf_(long*, long*, double*, long*, int*, long*);
    int main(void) {
      double a[] = {1, 4, 7, 2, 5, 8, 3, 6, 10};
      long n = 3, info = 0;
      int pivots[6] = {0};
      dgetrf_(&n, &n, a, &n, pivots, &info);
      printf("%d %d %d", pivots[0], pivots[1], pivots[2]);
    })");
  sh("gcc lu.c -o app -L$INSTALLS/mkl-2025/lib -lmkl_rt -Wl,-rpath,$INSTALLS/mkl-2025/lib");
  const std::string stray = "export MKL_INTERFACE_LAYER=ILP64\n";
  EXPECT_EQ(sh(stray + "./app"), "3 0 3");
  EXPECT_EQ(sh(stray + fixed(stray + "mkldoctor fix app", "unset-variable") + "./app"), "3 3 3");
}

TEST_F(Remedies, AnEmptyEntryIsTakenOffTheSearchPath) {
  build_app();
  sh("echo 'int answer(void) { return 7; }' | gcc -shared -fPIC -xc - -o libmklml_gnu.so.3");
  const std::string path = "export LD_LIBRARY_PATH=:$PWD/lib\n";
  EXPECT_EQ(run(path + "bin/app").status, 7);
  EXPECT_EQ(run(path + fixed(path + "mkldoctor fix bin/app", "remove-path") + "bin/app").status, 42);
}

TEST_F(Remedies, AGoodCopyIsMovedAheadOfADamagedOne) {
  build_app();
  write("bad/libmklml_gnu.so.3", "");
  const std::string path = "export LD_LIBRARY_PATH=$PWD/bad:$PWD/lib\n";
  EXPECT_EQ(run(path + "bin/app").status, 127);
  EXPECT_EQ(run(path + fixed(path + "mkldoctor fix bin/app", "prepend-path") + "bin/app").status, 42);
}

TEST_F(Remedies, AProgramThatLacksItsKernelsGetsThoseAndNoOtherLayer) {
  REQUIRE_INSTALLS("mkl-2025");
  sh("mkdir app; cp $INSTALLS/mkl-2025/lib/libmkl_{intel_lp64,sequential,core}.so.2 app");
  build_on_mkl("gcc",
               "-o app/app -Wl,--no-as-needed app/libmkl_{intel_lp64,sequential,core}.so.2 -lm -Wl,-rpath,'$ORIGIN'");
  EXPECT_THAT(run("app/app").out, HasSubstr("Cannot load"));
  EXPECT_EQ(fixed("MKLROOT=$INSTALLS/mkl-2025 mkldoctor fix app/app", "copy-libraries"), ":\n");
  EXPECT_EQ(sh("app/app"), "right");
  EXPECT_THAT(sh("ls app"), testing::AllOf(HasSubstr("avx512"), HasSubstr("vml_def"), Not(HasSubstr("thread")),
                                           Not(HasSubstr("ilp64"))));
}

TEST_F(Remedies, WhatMklOpensAtRunTimeIsCopiedToo) {
  REQUIRE_INSTALLS("mkl-2025");
  sh("mkdir app; cp $INSTALLS/mkl-2025/lib/libmkl_rt.so.2 app");
  build_on_mkl("gcc", "-o app/app app/libmkl_rt.so.2 -Wl,-rpath,'$ORIGIN'");
  const std::string before = listing("app");
  EXPECT_THAT(run("app/app").out, HasSubstr("Cannot load"));
  EXPECT_EQ(fixed("MKLROOT=$INSTALLS/mkl-2025 mkldoctor fix app/app", "copy-libraries"), ":\n");
  EXPECT_EQ(sh("app/app"), "right");
  EXPECT_THAT(sh("ls app"), testing::AllOf(HasSubstr("avx512"), HasSubstr("vml_def"), Not(HasSubstr("tbb")),
                                           Not(HasSubstr("gnu_thread")), Not(HasSubstr("ilp64"))));
  sh("mkldoctor fix --undo");
  EXPECT_EQ(listing("app"), before);
}

TEST_F(Remedies, ABundleGetsTheLayersThatItOpensWithoutThisShellsVariables) {
  REQUIRE_INSTALLS("mkl-2025");
  for (const std::string variable : {"", "MKL_THREADING_LAYER=SEQUENTIAL"}) {
    sh("rm -rf app; mkdir app");
    build_on_mkl("gcc", "-o app/app $INSTALLS/mkl-2025/lib/libmkl_rt.so.2 -Wl,-rpath,'$ORIGIN'");
    EXPECT_THAT(sh(variable + " MKLROOT=$INSTALLS/mkl-2025 mkldoctor fix --yes --bundle app"), HasSubstr("Cured"));
    EXPECT_EQ(sh("app/app"), "right");
  }
}

TEST_F(Remedies, AProgramThatChoosesItsLayerInCodeGetsEveryLayer) {
  REQUIRE_INSTALLS("mkl-2025");
  sh("mkdir app; cp $INSTALLS/mkl-2025/lib/libmkl_rt.so.2 app");
  write("choose.c",
        "int MKL_Set_Threading_Layer(int);\n"
        "__attribute__((constructor)) static void choose_sequential(void) { MKL_Set_Threading_Layer(1); }\n");
  build_on_mkl("gcc", "choose.c -o app/app app/libmkl_rt.so.2 -Wl,-rpath,'$ORIGIN'");
  EXPECT_THAT(run("app/app").out, HasSubstr("Cannot load"));
  EXPECT_EQ(fixed("MKLROOT=$INSTALLS/mkl-2025 mkldoctor fix app/app", "copy-libraries"), ":\n");
  EXPECT_EQ(sh("app/app"), "right");
}

TEST_F(Remedies, ABundleGetsWhatItBorrowedAndNeverAVariable) {
  build_app();
  EXPECT_THAT(run("MKLROOT=$PWD mkldoctor fix --bundle bin").out,
              HasSubstr("--bundle cannot use a fix that sets environment variables"));
  sh("gcc main.c lib/* -o bin/app -Wl,-rpath,'$ORIGIN':$PWD/lib");
  const std::string elsewhere = "mv lib away; bin/app; status=$?; mv away lib; exit $status";
  EXPECT_EQ(run(elsewhere).status, 127);
  EXPECT_EQ(fixed("mkldoctor fix --bundle bin", "copy-libraries"), ":\n");
  EXPECT_EQ(run(elsewhere).status, 42);
}

TEST_F(Remedies, DllsGoBesideAWindowsProgram) {
  REQUIRE_TOOLS("wine", "x86_64-w64-mingw32-gcc");
  REQUIRE_INSTALLS("mxnet-1.5-windows", "wine");
  sh("mkdir bin lib; cp $(find $INSTALLS/mxnet-1.5-windows/unpacked -name mklml.dll -o -name libiomp5md.dll) lib");
  build_on_mkl("x86_64-w64-mingw32-gcc", "-o bin/app.exe lib/mklml.dll");
  EXPECT_NE(run("wine bin/app.exe").status, 0);
  EXPECT_EQ(fixed("mkldoctor fix bin/app.exe", "copy-libraries"), ":\n");
  EXPECT_EQ(sh("wine bin/app.exe"), "right");
}

TEST_F(Remedies, ADanglingLinkIsMendedWithAYes) {
  REQUIRE_INSTALLS("onednn-2");
  write("main.c", "int* dnnl_version(void); int main(void) { return 40 + *dnnl_version(); }");
  sh("mkdir bin lib; cp $INSTALLS/onednn-2/lib/libdnnl.so.2.3 lib; gcc main.c lib/* -o bin/app\n"
     "ln -s libdnnl.so.2.1 lib/libdnnl.so.2");
  const std::string environment = "export LD_LIBRARY_PATH=$PWD/lib\n";
  EXPECT_EQ(run(environment + "mkldoctor fix bin/app").status, 2);
  EXPECT_EQ(run(environment + "bin/app").status, 127);
  EXPECT_EQ(run(environment + fixed(environment + "mkldoctor fix --yes bin/app", "link-name") + "bin/app").status, 42);
  EXPECT_EQ(sh("mkldoctor fix --undo > /dev/null; readlink lib/libdnnl.so.2"), "libdnnl.so.2.1\n");
}

TEST_F(Remedies, ARemedyThatWouldBreakAProgramIsNotOffered) {
  build_app();
  const std::string options =
      with_remedy("remove-path", R"({"name": "LD_LIBRARY_PATH", "folder": ")" + path("lib") + "\"}");
  sh("mkdir -p ../far/away; mv bin/app ../far/away");
  const Ran ran = run("LD_LIBRARY_PATH=$PWD/lib mkldoctor fix --json ../far/away/app" + options);
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(query(ran.out, "r['plan'], r['declined'][0]['reason']"),
              testing::StartsWith("[] it would lead to error["));
}

TEST_F(Remedies, AFixThatMakesTheNumbersWrongIsRolledBack) {
  pack_stand_in();
  sh("mkdir good bad; cp ../stand-in/*/lib/* good; sed 's/sum +=/sum -=/' ../stand_in.c > bad.c\n"
     "gcc -shared -fPIC bad.c -o bad/libmklml_gnu.so\n"
     "echo 'int main(void) {}' | gcc -xc - -o app -Wl,--no-as-needed,-rpath,$PWD/good -Lgood -lmklml_gnu");
  const std::string before = listing(".");
  const Ran ran = run("mkldoctor fix app --yes --json" +
                      with_remedy("copy-libraries", R"({"files": ")" + path("bad/libmklml_gnu.so") + R"(", "into": ")" +
                                                        path("good") + "\"}"));
  EXPECT_EQ(ran.status, 1);
  EXPECT_EQ(query(ran.out, "r['status'], r['rollback_reason']"),
            "rolled-back the self-test fails in a way that it did not before");
  EXPECT_EQ(listing("."), before);
}

}  // namespace
}  // namespace mkldoctor::test
