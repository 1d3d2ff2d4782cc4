#include "system/unpack.hpp"

#include "fix/fix_sandbox.hpp"
#include "util/error.hpp"

namespace mkldoctor::test {
namespace {

class Unpack : public FixSandbox {
 protected:
  /// `entries` are Python calls of add(name, kind, link).
  void pack(const std::string& entries) const {
    write("pack.py", R"(
import io, tarfile
from tarfile import FIFOTYPE, LNKTYPE, REGTYPE, SYMTYPE
tar = tarfile.open("a.tgz", "w:gz")
def add(name, kind=REGTYPE, link=""):
    entry = tarfile.TarInfo(name)
    entry.type, entry.linkname, entry.size = kind, link, 4 * (kind == REGTYPE)
    tar.addfile(entry, io.BytesIO(b"data"))
)" + entries + "\ntar.close()");
    sh("python3 pack.py");
  }

  [[nodiscard]] std::string failure(const std::string& file = "a.tgz", const UnpackLimits& limits = {}) const {
    sh("rm -rf prefix");
    try {
      unpack(path(file), path("prefix/new"), limits);
      return "";
    } catch (const Error& error) {
      return error.what();
    }
  }
};

TEST_F(Unpack, KeepsLinksThatStayInside) {
  pack(
      "add('./top/lib/a'); add('top/lib/b', SYMTYPE, 'a'); add('top/bin/c', SYMTYPE, '../lib/b');"
      "add('top/lib/d', LNKTYPE, './top/lib/a')");
  EXPECT_EQ(failure(), "");
  EXPECT_EQ(sh("cd prefix/new/top; cat bin/c lib/d; readlink bin/c"), "datadata../lib/b\n");
}

TEST_F(Unpack, RefusesWhatWouldLandOutside) {
  write("kept", "mine");
  for (const std::string& entries :
       Strings{"add('../../escaped')", "add('top/../../../escaped')", "add('" + path("escaped") + "')",
               R"(add('..\\..\\escaped'))", "add('top/out', SYMTYPE, '" + path() + "'); add('top/out/escaped')",
               "add('top/out', SYMTYPE, '../../..'); add('top/out/escaped')",
               "add('top/lib/up', SYMTYPE, '..'); add('top/lib/out', SYMTYPE, 'up/..')",
               "add('top/out', LNKTYPE, '../../kept'); add('top/out')"}) {
    pack(entries);
    EXPECT_THAT(failure(), HasSubstr("outside the prefix")) << entries;
    EXPECT_EQ(sh("find . -name escaped; cat kept"), "mine");
  }
}

TEST_F(Unpack, RefusesASpecialFile) {
  pack("add('top/pipe', FIFOTYPE)");
  EXPECT_THAT(failure(), HasSubstr("top/pipe is no file, directory or link"));
}

TEST_F(Unpack, RefusesAnArchivePastALimit) {
  pack("add('a'); add('b'); add('c', LNKTYPE, 'a')");
  EXPECT_EQ(failure("a.tgz", {.bytes = 12, .entries = 3}), "");
  EXPECT_THAT(failure("a.tgz", {.bytes = 11}), HasSubstr("more than the limit"));
  EXPECT_THAT(failure("a.tgz", {.entries = 2}), HasSubstr("more than 2 entries"));
  sh("truncate -s 3G hole; tar cSf large.tar hole");
  EXPECT_THAT(failure("large.tar"), HasSubstr("more than the limit of 2048 MiB"));
}

TEST_F(Unpack, ReadsAZipWithNamesOutsideAsciiAndNoticesOneCutShort) {
  sh("mkdir top; echo text > top/lizenz-ü.txt; LC_ALL=C.UTF-8 python3 -m zipfile -c a.zip top");
  EXPECT_EQ(failure("a.zip"), "");
  EXPECT_EQ(read("prefix/new/top/lizenz-ü.txt"), "text\n");
  sh("truncate -s -30 a.zip");
  EXPECT_THAT(failure("a.zip"), HasSubstr("it is damaged"));
}

TEST_F(Unpack, RefusesAZipThatNeedsAPassphrase) {
  for (const std::string cipher : {"zipcrypt", "aes256"}) {
    sh("echo text > a; " + toolchain_directory() +
       "/bin/bsdtar -acf a.zip --passphrase secret --options zip:encryption=" + cipher + " a");
    const Ran ran =
        run("mkldoctor fix --download-mklml --prefix p --archive a.zip --sha256 $(sha256sum a.zip | cut -c1-64)");
    EXPECT_EQ(ran.status, 2) << cipher;
    EXPECT_THAT(ran.err, HasSubstr("Passphrase required")) << cipher;
  }
}

TEST_F(Unpack, ARefusedArchiveLeavesNothingBehind) {
  const std::string command =
      "mkldoctor fix --download-mklml --prefix deep/prefix --archive a.tgz --sha256 $(sha256sum a.tgz | cut -c1-64)";
  for (const auto& [entries, message] : {std::pair("add('top/lib/a'); add('../../b')", "outside the prefix"),
                                         {"add('top/lib/libmklml_intel.so')", "no sound MKLML library for linux"}}) {
    pack(entries);
    const Ran ran = run(command);
    EXPECT_EQ(ran.status, 2);
    EXPECT_THAT(ran.err, HasSubstr(message));
    EXPECT_EQ(sh("ls -A"), "a.tgz\npack.py\n");
  }
}

}  // namespace
}  // namespace mkldoctor::test
