#include "support/sandbox.hpp"

namespace mkldoctor::test {
namespace {

using testing::AllOf;

constexpr const char* gomp_missing =
    "./app: error while loading shared libraries: libgomp.so.1: "
    "cannot open shared object file: No such file or directory\n";

class RuleFiles : public Sandbox {
 protected:
  /// The example of docs/rules.md, so that the page cannot go stale.
  RuleFiles() {
    sh(R"(sed -n '/^```json$/,/^```$/p' "$SOURCE/docs/rules.md" | grep -v '^```' > site.json)");
    write("job.log", "Lmod has detected the following error: The following module(s) are unknown: \"mkl/2019\"\n");
  }

  void write_rules(const std::string& entries) const {
    write("own.json", R"({"format_version": 1, "rules": [)" + entries + "]}");
  }

  /// The complaint about own.json.
  [[nodiscard]] std::string refusal() const {
    const Ran ran = run("mkldoctor check --log-only --log job.log --rules own.json");
    EXPECT_EQ(ran.status, 2) << ran.all();
    EXPECT_EQ(ran.out, "");
    EXPECT_THAT(ran.err, HasSubstr("own.json"));
    return ran.err;
  }

  [[nodiscard]] std::string refusal_of_match(const std::string& match) const {
    write_rules(R"({"id": "own", "severity": "error", "title": "Own", "matches": [)" + match + "]}");
    return refusal();
  }
};

TEST_F(RuleFiles, AUsersRuleFiresAndIsExplained) {
  EXPECT_THAT(check("--log-only --log job.log").ids(), Not(Contains("site-mkl-module")));
  const Report report = check("--log-only --log job.log --rules site.json");
  EXPECT_THAT(report.alarms(), ElementsAre("error[site-mkl-module]"));
  EXPECT_THAT(report.text("site-mkl-module"), AllOf(HasSubstr("mkl/2019 is"), HasSubstr("module load mkl/2025")));
  EXPECT_THAT(sh("mkldoctor explain site-mkl-module --rules site.json"), HasSubstr("module load mkl/2025"));
  EXPECT_EQ(run(R"("$TOOLCHAIN/bin/python" "$SOURCE/tests/report/validate_json.py" rules < site.json)").all(), "");
}

TEST_F(RuleFiles, AUserAddsARemedyToABuiltInRule) {
  write("job.log", gomp_missing);
  EXPECT_THAT(check("--log-only --log job.log --rules site.json").text("libgomp-missing"),
              AllOf(HasSubstr("libgomp1"), HasSubstr("module load gcc")));
}

TEST_F(RuleFiles, AreReadAsPeopleSaveOrPasteThem) {
  const std::string expected = check("--log-only --log job.log --rules site.json").json;
  for (const std::string save :
       {R"(printf '\xef\xbb\xbf'; sed 's/$/\r/')", R"(printf '\xff\xfe'; sed 's/$/\r/' | iconv -f UTF-8 -t UTF-16LE)",
        "gzip", "sed 's/^/> /'", R"(sed 's/"title"/“title”/')", R"(sed 's/^  /\xc2\xa0 /; s/"id"/\x1b[34m&\x1b[0m/')",
        "echo '```json'; cat; echo '```'", "echo '// Our cluster'; cat"}) {
    sh("(" + save + ") < site.json > saved.json");
    EXPECT_EQ(check("--log-only --log job.log --rules saved.json").json, expected) << save;
  }
}

TEST_F(RuleFiles, BrokenJsonIsRefusedWithItsLine) {
  EXPECT_THAT(refusal(), HasSubstr("No such file"));
  write("own.json", "{\n  \"format_version\": 1,\n  \"rules\": [,]\n}");
  EXPECT_THAT(refusal(), HasSubstr("line 3, column 13"));
  write("own.json", "[]");
  EXPECT_THAT(refusal(), HasSubstr("expected an object, found array"));
  write("own.json", R"({"format_version": 2, "rules": []})");
  EXPECT_THAT(refusal(), HasSubstr("format_version: this mkldoctor reads format version 1"));
}

TEST_F(RuleFiles, ABrokenRuleIsRefusedWithItsPlace) {
  write_rules(R"({"id": "own", "severity": "fatal", "title": "Own", "matches": []})");
  EXPECT_THAT(refusal(), HasSubstr(R"(rule "own", severity: "fatal" is no severity)"));
  write_rules(R"({"severity": "error"})");
  EXPECT_THAT(refusal(), HasSubstr(R"(rules[0]: "id" is missing)"));
  write_rules(R"({"id": "libgomp-missing", "severity": "error", "title": "Own", "matches": []})");
  EXPECT_THAT(refusal(), HasSubstr(R"(write "extends")"));
  write_rules(R"({"extends": "libgomp-mising"})");
  EXPECT_THAT(refusal(), HasSubstr("libgomp-missing"));
}

TEST_F(RuleFiles, ABrokenMatchIsRefusedWithItsPlace) {
  EXPECT_THAT(refusal_of_match(R"({"log": "a(b"})"), HasSubstr("matches[0].log: missing closing parenthesis"));
  EXPECT_THAT(refusal_of_match(R"({"log": "a", "mesage": "b"})"), AllOf(HasSubstr("mesage"), HasSubstr("message")));
  EXPECT_THAT(refusal_of_match(R"({"log": "a", "near": "b"})"), HasSubstr("matches[0].near: expected an array"));
  EXPECT_THAT(refusal_of_match(R"({"log": "a", "message": "{name}"})"), HasSubstr(R"(has no field "name")"));
  EXPECT_THAT(refusal_of_match(R"({"log": "a", "message": "{a b}"})"), HasSubstr(R"("{a b}" is not {field})"));
  EXPECT_THAT(refusal_of_match(R"({"message": "a"})"), HasSubstr(R"(needs "log" or "observation")"));
  EXPECT_THAT(refusal_of_match(R"({"observation": "win32-gaurd"})"), HasSubstr("win32-guard"));
}

using Ignore = Sandbox;

TEST_F(Ignore, SilencesARuleWithItsSymptomsAndNoOther) {
  write("build.log", "ld: cannot find -lmklml_gnu\nld: cannot find -liomp5\n");
  const Report ignored = check("--log-only --log build.log --ignore mklml-vs-full-mkl");
  EXPECT_THAT(ignored.ids(), IsEmpty());
  EXPECT_EQ(ignored.status, 0);
  EXPECT_THAT(check("--log-only --log build.log --ignore libgomp-missing").ids(), ElementsAre("mklml-vs-full-mkl"));
}

TEST_F(Ignore, AMisspeltRuleIsRefusedWithASuggestion) {
  for (const std::string command : {"check --ignore", "explain"}) {
    const Ran ran = run("mkldoctor " + command + " omp-duplicate-runtimes");
    EXPECT_EQ(ran.status, 2);
    EXPECT_THAT(ran.err, HasSubstr("did you mean \"omp-duplicate-runtime\""));
  }
}

using Explain = Sandbox;

TEST_F(Explain, ListsTheRulesAndGivesOneInFull) {
  EXPECT_THAT(sh("mkldoctor explain"), testing::ContainsRegex("omp-duplicate-runtime +error +Two OpenMP runtimes"));
  EXPECT_THAT(sh("mkldoctor explain omp-duplicate-runtime"),
              AllOf(HasSubstr("fix:"), HasSubstr("avoid: KMP_DUPLICATE_LIB_OK"), HasSubstr("see:   https://")));
}

}  // namespace
}  // namespace mkldoctor::test
