#include "report/logged_faults.hpp"

namespace mkldoctor::test {
namespace {

class Settings : public LoggedFaults {
 public:
  void configure(const std::string& text) const { write(".mkldoctor.toml", text); }

  [[nodiscard]] Strings ids(const std::string& options = "") const {
    return check("--rules rules.json --log build.log --log-only " + options).ids();
  }

  [[nodiscard]] std::string refusal(const std::string& text) const {
    configure(text);
    const Ran ran = run_check();
    EXPECT_EQ(ran.status, 2) << text;
    EXPECT_THAT(ran.err, HasSubstr(".mkldoctor.toml"));
    return ran.err;
  }
};

TEST_F(Settings, CommandLineWinsAndListsAddUp) {
  configure("ignore = [\"broken\"]\nfail-on = \"warning\"\nformat = \"junit\"\n");
  EXPECT_THAT(ids(), ElementsAre("shaky", "odd"));
  EXPECT_THAT(ids("--ignore odd"), ElementsAre("shaky"));
  EXPECT_THAT(ids("--no-config"), ElementsAre("broken", "shaky", "odd"));
  EXPECT_THAT(run_check().out, HasSubstr("<testsuites>"));
  EXPECT_EQ(run_check().status, 1);
  EXPECT_EQ(run_check("--fail-on error").status, 0);
}

TEST_F(Settings, SectionIsForOneCommandAndWins) {
  configure("fail-on = 'error'\n[check]\nfail-on = 'never'\n[fix]\nignore = 'odd'\n");
  EXPECT_EQ(run_check().status, 0);
  EXPECT_THAT(ids(), Contains("odd"));
}

TEST_F(Settings, PathsStartAtTheFile) {
  sh("mkdir 'c#i'; mv rules.json 'c#i/my #rules.json'");
  write("c#i/doctor.toml", "rules = [\"my #rules.json\"] # ours\n");
  EXPECT_THAT(check("--config 'c#i/doctor.toml' --log build.log --log-only").ids(), Contains("broken"));
}

TEST_F(Settings, AreReadAsPeopleWriteThem) {
  for (const char* text : {"ignore = [\n  \"broken\", # it's known, see [1]\n  # \"shaky\",\n  'odd',\n]\n",
                           "\xef\xbb\xbfignore = [\"broken\", \"odd\"]\r\n", "\tignore=[broken,odd]",
                           "ignore = \"broken\"\nignore = \"odd\"\n",
                           "rules = []\nfail_on = \"never\"\n\"ignore\" = [ \"broken\" , \"odd\" , ]\n"}) {
    configure(text);
    EXPECT_THAT(ids(), ElementsAre("shaky")) << text;
  }
  sh("echo 'ignore = [\"broken\", \"odd\"]' | iconv -t UTF-16 >.mkldoctor.toml");
  EXPECT_THAT(ids(), ElementsAre("shaky"));
}

TEST_F(Settings, AreReadInEveryFormOfToml) {
  for (const char* text :
       {"check = { ignore = ['broken', 'odd'] }\n", "[ check ]\nignore = ['broken', 'odd']\n",
        "check.ignore = [\"\"\"broken\"\"\", \"\\u006fdd\"]\n", "[default]\nignore = ['broken', 'odd']\n",
        "[[check]]\nignore = 'broken'\n[[check]]\nignore = 'odd'\n"}) {
    configure(text);
    EXPECT_THAT(ids(), ElementsAre("shaky")) << text;
  }
  EXPECT_THAT(refusal("fail-on = 3"), HasSubstr("3 not in {error,warning,never}"));
}

TEST_F(Settings, CannotDownloadRunWriteOrQuoteFiles) {
  for (const std::string name : {"output", "download-mklml", "mirror", "archive", "prefix", "yes", "patch-binaries",
                                 "undo", "log", "env-file", "config"}) {
    EXPECT_THAT(refusal(name + " = \"victim\""), HasSubstr("`" + name + "` cannot be set here"));
    EXPECT_THAT(refusal("[fix]\n" + name + " = \"victim\""), HasSubstr("`" + name + "` cannot be set here"));
  }
  EXPECT_THAT(refusal("[selftest]\nenv = \"LD_PRELOAD=./evil.so\""), HasSubstr("`env` cannot be set under [selftest]"));
  EXPECT_NE(run("test -e victim").status, 0);
}

TEST_F(Settings, SteerOnlyTheCommandsThatMerelyRead) {
  configure("env = [\"not an assignment\"]\n");
  for (const std::string command : {"check", "list", "tree /bin/sh"}) {
    EXPECT_THAT(run("mkldoctor " + command).err, HasSubstr("(set in .mkldoctor.toml)")) << command;
  }
  for (const std::string command : {"selftest", "fix --dry-run"}) {
    EXPECT_THAT(run("mkldoctor " + command).all(), Not(HasSubstr("not an assignment"))) << command;
  }
}

TEST_F(Settings, MistakesAreNamed) {
  EXPECT_THAT(refusal("fail-on = \"sometimes\""), HasSubstr("sometimes not in {error,warning,never}"));
  EXPECT_THAT(refusal("fail-on = \"never\"\nfail-on = \"error\""), HasSubstr("exactly one value"));
  EXPECT_THAT(refusal("fail-on = \"\""), HasSubstr("exactly one value"));
  EXPECT_THAT(refusal("ignore = [\"brokn\"]"), HasSubstr("did you mean \"broken\""));
  EXPECT_THAT(refusal("baseline = \"absent.json\""), HasSubstr("absent.json, and there is no such file"));
  EXPECT_THAT(refusal("ignore: [broken]"), HasSubstr("NAME = VALUE"));
  EXPECT_THAT(refusal("[chek]\nignore = \"odd\""), HasSubstr("under [chek]"));
  EXPECT_THAT(refusal(std::string("i\0g\0", 4)), HasSubstr("not UTF-8"));
  EXPECT_THAT(refusal(std::string(70000, '#')), HasSubstr("limit of 64 KB"));
  EXPECT_THAT(run_check("--config absent.toml").err, HasSubstr("absent.toml: "));
}

TEST_F(Settings, PipeDoesNotBlock) {
  sh("mkfifo .mkldoctor.toml");
  EXPECT_EQ(run_check().status, 2);
}

}  // namespace
}  // namespace mkldoctor::test
