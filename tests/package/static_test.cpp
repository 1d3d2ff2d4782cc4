// The packer of the builds for Windows and macOS, given tiny programs that are installed as the real ones are.

#include "support/sandbox.hpp"

namespace mkldoctor::test {
namespace {

class StaticPackage : public Sandbox {
 protected:
  void SetUp() override {
    REQUIRE_TOOLS("cmake", "python", "x86_64-w64-mingw32-gcc", "x86_64-w64-mingw32-objdump");
    write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.25)
      project(tiny VERSION 1.2.3 LANGUAGES NONE)
      install(DIRECTORY tree/ DESTINATION . USE_SOURCE_PERMISSIONS))");
    write("main.c", "int f(void); int main(void) { return f(); }");
    write("f.c", "int f(void) { return 0; }");
    // As vcpkg lays them out.
    sh(R"(mkdir -p tree/bin tree/libexec/mkldoctor
      names=$(cd $SOURCE/packaging; python -Bc 'from static_licences import *; print(*LINKED, *INSIDE_LIBARCHIVE, *INSIDE_LIEF)')
      for name in $names openssl; do mkdir -p prefix/share/$name; echo "terms of $name" > prefix/share/$name/copyright; done
      cmake -B build -DCMAKE_OBJDUMP=$(command -v x86_64-w64-mingw32-objdump))");
  }

  void build_for_macos(const std::string& target, const std::string& library) const {
    sh("cc=$TOOLCHAIN'/bin/clang --no-default-config -fuse-ld=lld -nostdlib --target=" + target +
       "'; library=" + library + R"(
      $cc -shared f.c -Wl,-install_name,$library -o f.dylib
      $cc main.c f.dylib -Wl,-undefined,dynamic_lookup -o tree/bin/mkldoctor
      cp tree/bin/mkldoctor tree/libexec/mkldoctor/mkldoctor-probe)");
  }

  [[nodiscard]] Ran pack() const {
    return run("rm -rf dist; python -B $SOURCE/packaging/pack.py package-static build prefix dist");
  }
};

TEST_F(StaticPackage, ForMacOsIsNamedAfterItsProgramAndNeedsOnlyTheSystem) {
  build_for_macos("arm64-apple-macos11.0", "/usr/lib/libSystem.B.dylib");
  EXPECT_EQ(pack().out,
            "dist/mkldoctor-1.2.3-macos-arm64.tar.gz\ndist/mkldoctor-1.2.3-py3-none-macosx_11_0_arm64.whl\n");
  sh(R"(tar -xf dist/*.tar.gz; test -x mkldoctor-*/libexec/mkldoctor/mkldoctor-probe
    python -m pip install --quiet --no-index --platform macosx_11_0_arm64 --only-binary :all: --target got dist/*.whl
    test -x got/bin/mkldoctor -a -x got/libexec/mkldoctor/mkldoctor-probe)");
  EXPECT_EQ(read("got/share/licenses/mkldoctor/openssl/copyright"), "terms of openssl\n");

  build_for_macos("x86_64-apple-macos13.3", "/usr/lib/libSystem.B.dylib");
  EXPECT_THAT(pack().out, HasSubstr("macosx_14_0_x86_64.whl"));
  build_for_macos("arm64-apple-macos11.0", "/opt/homebrew/lib/libzstd.1.dylib");
  EXPECT_THAT(pack().err, HasSubstr("needs /opt/homebrew/lib/libzstd.1.dylib, which is not part of macOS"));
}

TEST_F(StaticPackage, ForWindowsHasEveryNoticeAndNeedsOnlyTheSystem) {
  sh("x86_64-w64-mingw32-gcc main.c f.c -o tree/bin/mkldoctor.exe; cp $_ tree/libexec/mkldoctor/mkldoctor-probe.exe");
  const Ran packed = pack();
  ASSERT_EQ(packed.status, 0) << packed.err;
  const std::string members = sh("python -m zipfile --list dist/mkldoctor-1.2.3-windows-x86_64.zip");
  for (const char* member : {"bin/mkldoctor-probe.exe", "/tcb-span/copyright", "/winpthreads/"})
    EXPECT_THAT(members, HasSubstr(member));

  sh("rm -r prefix/share/tcb-span");
  EXPECT_THAT(pack().err, HasSubstr("holds code of tcb-span"));
  sh("x86_64-w64-mingw32-gcc -shared f.c -o zlib1.dll; x86_64-w64-mingw32-gcc main.c zlib1.dll -o "
     "tree/bin/mkldoctor.exe");
  EXPECT_THAT(pack().err, HasSubstr("needs zlib1.dll, which is not part of Windows"));
}

}  // namespace
}  // namespace mkldoctor::test
