#include "support/sandbox.hpp"

namespace mkldoctor::test {
namespace {

const std::string fault = "/usr/bin/ld: cannot find -liomp5";
const std::string alarm = "error[iomp5-not-found-build]";

class AwkwardLog : public Sandbox {
 protected:
  [[nodiscard]] Report check_log(const std::string& log, const std::string& options = "") const {
    write("build.log", log);
    return check("--log-only --log build.log " + options);
  }
};

TEST_F(AwkwardLog, AnEmptyOneIsNoPass) {
  const Report report = check_log("");
  EXPECT_THAT(report.ids(), IsEmpty());
  EXPECT_THAT(report.not_checked, HasSubstr("it is empty"));
  EXPECT_EQ(report.status, 0);
}

TEST_F(AwkwardLog, ComesFromStandardInput) {
  write("build.log", "make\n" + fault + "\n");
  const Ran ran = run("gzip < build.log | mkldoctor check --log-only --log -");
  EXPECT_THAT(ran.out, HasSubstr("<stdin>:2"));
  EXPECT_EQ(ran.status, 1);
}

TEST_F(AwkwardLog, APipeMayDivideAMarkOrACharacterOfUtf16) {
  write("build.log", "make: Entering directory\nld: file not found: /\U00020BB7/libmkl_core.a\n");
  const Ran ran = run(R"sh((printf '\xff\xfe'; iconv -f UTF-8 -t UTF-16LE build.log) | od -An -v -tx1 | xargs -n1 |
      while read -r byte; do printf "\x$byte"; sleep 0.002; done | mkldoctor check --log-only --log -)sh");
  EXPECT_THAT(ran.out, HasSubstr("/\U00020BB7/libmkl_core.a"));
}

TEST_F(AwkwardLog, OneThatCannotBeReadIsNamedWithTheReason) {
  sh("mkdir directory; seq 100000 | gzip > whole.gz; head -c 50000 whole.gz > cut.gz; cp /bin/true program");
  for (const auto& [name, reason] : {std::pair{"absent.log", "No such file"},
                                     {"folder", "directory"},
                                     {"cut.gz", "truncated"},
                                     {"program", "not text"}}) {
    const Ran ran = run(std::string("mkldoctor check --log-only --log ") + name);
    EXPECT_EQ(ran.status, 2) << name;
    EXPECT_THAT(ran.err, testing::AllOf(HasSubstr(name), HasSubstr(reason)));
  }
}

TEST_F(AwkwardLog, AFaultInALineOfManyMegabytesIsFoundAndQuotedShort) {
  const std::string filler(size_t{6} << 20, 'x');
  const Report report = check_log("make\n" + filler + " " + fault + " " + filler + "\n");
  EXPECT_THAT(report.alarms(), ElementsAre(alarm));
  EXPECT_THAT(report.json, testing::AllOf(HasSubstr("cannot find -liomp5"), HasSubstr("\"line\": 2")));
  EXPECT_LT(report.json.size(), 10'000);
}

TEST_F(AwkwardLog, AHugeLineOfWordsThatTheRulesSeekHidesNothingAfterIt) {
  std::string line;
  while (line.size() < size_t{1} << 20) line += "error: cannot find libmkl_core.a dnnl::memory undefined ordinal ";
  const Report report = check_log(line + "\n" + fault + "\n");
  EXPECT_THAT(report.alarms(), Contains(alarm));
}

TEST_F(AwkwardLog, IsNotHeldInMemory) {
  if (is_sanitized()) GTEST_SKIP() << "AddressSanitizer cannot start under a memory limit";
  const Ran ran = run("yes '[ 12%] Building CXX object src/a.o' | head -n 3000000 | cat - <(echo '" + fault +
                      "') | (ulimit -d 60000; mkldoctor check --log-only --log -)");
  EXPECT_THAT(ran.all(), HasSubstr("<stdin>:3000001"));
}

TEST_F(AwkwardLog, ASlowPatternIsListedAsNotCheckedAndTheOthersStillRun) {
  write("slow.json", R"({"format_version": 1, "rules": [
    {"id": "slow", "severity": "error", "title": "Slow", "matches": [{"log": "^(\\w+\\s?)*\\d$"}]}]})");
  const Report report = check_log("make all\n" + std::string(60, 'a') + "!1\n" + fault + "\n", "--rules slow.json");
  EXPECT_THAT(report.alarms(), ElementsAre(alarm));
  EXPECT_THAT(report.not_checked, testing::AllOf(HasSubstr("build.log:2"), HasSubstr("rule slow is too slow")));
}

TEST_F(AwkwardLog, ARepeatedGroupMatchesALongLine) {
  write("long.json", R"({"format_version": 1, "rules": [
    {"id": "long", "severity": "error", "title": "Long", "matches": [{"log": "^start(a|b)*end$"}]}]})");
  EXPECT_THAT(check_log("start" + std::string(3000, 'b') + "end\n", "--rules long.json").alarms(),
              ElementsAre("error[long]"));
}

TEST_F(AwkwardLog, AnEmptyPathIsNotStandardInput) {
  const Ran ran = run("mkldoctor check --log-only --log ''");
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.err, HasSubstr("an empty path"));
}

TEST_F(AwkwardLog, ControlCodesReachNoReport) {
  // They clear the screen, set the title, ring, move back, and reverse the text; \x9b is the one-byte ESC [.
  write("build.log",
        "OMP: Error #15: Initializing \x1b[2Jlib\x1b]0;title\aomp\a\b.so\xc2\x9b\x9b\xe2\x80\xae, "
        "but found libiomp5.so\x1bP\x7f already initialized.\n");
  for (const char* format : {"text", "json", "sarif", "junit", "markdown"}) {
    const std::string out = run(std::string("mkldoctor check --log-only --log build.log --format ") + format).out;
    EXPECT_THAT(out, HasSubstr("libomp.so")) << format;
    EXPECT_EQ(out.find_first_of("\x1b\a\b\x7f\x9b\xae"), std::string::npos) << format;
  }
}

TEST_F(AwkwardLog, ACapturedPathStaysOneWordOfARemedy) {
  const Report report = check_log("ImportError: /env/a;b$(c)/libgomp.so.1: cannot allocate memory in static TLS block");
  EXPECT_THAT(report.text("static-tls-exhausted"), HasSubstr("export LD_PRELOAD='/env/a;b$(c)/libgomp.so.1'"));
}

TEST_F(AwkwardLog, ASecretOnAQuotedLineIsHidden) {
  const Report report = check_log("API_TOKEN=made-up-value make: " + fault + "\n");
  EXPECT_THAT(report.json, testing::AllOf(HasSubstr("cannot find -liomp5"), Not(HasSubstr("made-up-value"))));
}

}  // namespace
}  // namespace mkldoctor::test
