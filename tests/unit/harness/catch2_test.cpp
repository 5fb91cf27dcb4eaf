#include "harness/catch2/arguments.h"
#include "harness/catch2/printed_listing.h"
#include "harness/catch2/report.h"
#include "harness/catch2/specs.h"
#include "os/files.h"
#include "support.h"
#include "targets.h"

namespace gpu_sharding {
namespace {

/// Returns a word for each event of a report about the cases `a` and `b`, read byte by byte.
Strings events_of(std::string_view xml, std::string* told = nullptr) {
  Catch2Report report({{"", Catch2Key{3, "a"}.id()}, {"", Catch2Key{3, "b"}.id()}});
  Strings words;
  const auto add = [&](const Event& event) {
    if (const auto* text = std::get_if<TextReported>(&event); text != nullptr && told != nullptr)
      *told += text->text;
    if (const auto* ended = std::get_if<CaseEnded>(&event))
      words.push_back(verdict_name(ended->outcome.verdict));
    if (std::holds_alternative<FrameworkCutShort>(event)) words.emplace_back("cut");
    if (const auto* finished = std::get_if<FrameworkFinished>(&event)) {
      words.emplace_back("end");
      for (const int code : finished->excused_exit_codes) words.push_back(cat(code));
    }
  };
  for (const char& c : xml) {
    for (const Event& event : report.read({&c, 1})) add(event);
  }
  for (const Event& event : report.finish()) add(event);
  return words;
}

std::string report_with(std::string_view cases) {
  return cat("<?xml version=\"1.0\"?>\n<Catch2TestRun filters=\"a > b\">", cases,
             R"(<OverallResults failures="3"/></Catch2TestRun>)");
}

constexpr std::string_view kTwoCases = R"(
  <TestCase name="a"><Section name="s &amp; t">
    <Expression success="false" type="CHECK" filename="f.cpp" line="7">
      <Original>
        x &lt; 1
      </Original><Expanded> 2 &lt; 1 </Expanded>
    </Expression><OverallResults failures="1"/></Section>
    <OverallResult success="false"/>
  </TestCase>
  <TestCase name="b"><!-- a comment --><OverallResult success="true" skips="0"><StdOut>
one

&lt;/TestCase> &amp;lt;
  </StdOut></OverallResult></TestCase>)";

TEST(Catch2Report, TellsVerdictsAndMessagesHoweverItIsCutIntoPieces) {
  std::string told;
  EXPECT_THAT(events_of(report_with(kTwoCases), &told), ElementsAre("failed", "passed", "end"));
  EXPECT_EQ(told,
            "Case: a\nIn the section s & t:\nf.cpp:7: FAILED: CHECK( x < 1 )\n"
            "  with expansion: 2 < 1\nCase failed: a\n"
            "Case: b\none\n\n</TestCase> &lt;\nCase passed: b\n");
}

TEST(Catch2Report, IsNotFinishedIfItIsCutShortOrDamaged) {
  const std::string whole = report_with(kTwoCases);
  for (size_t size = 0; size < whole.size(); ++size)
    EXPECT_FALSE(has(events_of(whole.substr(0, size)), "end")) << size;
  EXPECT_THAT(events_of(report_with("<a></b>")), ElementsAre("cut"));
  EXPECT_THAT(events_of(report_with("") + "<Catch>"), ElementsAre("cut"));
  EXPECT_THAT(events_of(report_with(R"(<TestCase name="a"></TestCase>)")), ElementsAre("cut"));
}

TEST(Catch2Report, LeavesACaseRunningThatASignalHasEnded) {
  EXPECT_THAT(events_of(report_with(R"(<TestCase name="a"><FatalErrorCondition/>
                                       <OverallResult success="false"/></TestCase>)")),
              ElementsAre("cut"));
}

TEST(Catch2Report, ExcusesAnExitCodeOnlyForACaseThatNoSpecCouldLeaveOut) {
  const auto failing = [](std::string_view name) {
    return events_of(report_with(
        cat("<TestCase name=\"", name, R"("><OverallResult success="false"/></TestCase>)")));
  };
  EXPECT_THAT(failing("A"), ElementsAre("failed", "end", "3", "42"));
  EXPECT_THAT(failing("z"), ElementsAre("failed", "end"));
}

/// Returns the label and the specs of each case.
Strings selections_of(const std::vector<Catch2Entry>& entries) {
  Strings lines;
  for (const ListedCase& listed : catch2_listing(entries, 3))
    lines.push_back(cat(listed.label, " ", join(catch2_specs({{"", listed.id}}), " ")));
  return lines;
}

TEST(Catch2Listing, NarrowsASpecThatWouldSelectOtherCasesInAnyOrderOfEntries) {
  std::vector<Catch2Entry> entries = {
      {"a*", "", "f", "1"}, {"ab", "", "f", "2"}, {"c", "", "f", "3"}, {"c", "[x]", "f", "4"}};
  const auto by_line = [](const auto& a, const auto& b) { return a.line < b.line; };
  do {
    EXPECT_THAT(selections_of(entries),
                ElementsAre(R"(a* "a**")", R"(ab "ab")", R"(c "c"~[x])", R"(c/x "c"[x])"));
  } while (std::next_permutation(entries.begin(), entries.end(), by_line));
  EXPECT_THAT(selections_of({{"a*", "", "f", "1"}, {"a*b", "", "f", "2"}}),
              ElementsAre(R"(a* "a**"~"a*b")", R"(a*b "a*b")"));
}

TEST(Catch2Listing, RefusesXmlThatIsCutShortOrIsAReport) {
  EXPECT_THAT(error_of([] { parse_catch2_xml_listing("<MatchingTests><TestCase/>"); }),
              HasSubstr("cut short"));
  EXPECT_THAT(error_of([] { parse_catch2_xml_listing(report_with("")); }), HasSubstr("no listing"));
}

constexpr std::string_view kPrinted =
    "noise Matching test cases:\n"
    "  a long na-\n    me\n    f.cpp:1\n    [not] a tag\n      [x][needs a,\n      gpu][y]\n"
    "  #b\n    f.cpp:2\n    (NO DESCRIPTION)\n"
    "2 matching test cases\n\n"
    "a long name\t@f.cpp:1\n\"#b\"\t@f.cpp:2\n"
    "Tags for matching test cases:\n   1  [needs a,gpu]\n   1  [x]\n   1  [y]\n3 tags\n\nnoise";

TEST(PrintedCatch2Listing, SpellsNamesAndTagsAsIfTheyWereNotWrapped) {
  Strings cases;
  for (const Catch2Entry& entry : parse_printed_catch2_listing(kPrinted))
    cases.push_back(cat(entry.name, "|", entry.tags, "|", entry.line));
  EXPECT_THAT(cases, ElementsAre("a long name|[x][needs a,gpu][y]|1", "#b||2"));
}

TEST(PrintedCatch2Listing, IsRefusedUnlessItHasEveryName) {
  for (size_t size = 0; size < kPrinted.find("Tags for"); ++size)
    EXPECT_THROW(parse_printed_catch2_listing(kPrinted.substr(0, size)), Error) << size;
}

TEST(Catch2Arguments, MayHaveCommasInTheValuesOfOptions) {
  const auto complaint = [](const Strings& words) {
    return error_of([&] { check_catch2_arguments(words); });
  };
  EXPECT_EQ(complaint({"--sizes", "1,2", "--tile=8,8", "a\\,b", "{max(m, n)}"}), "no error");
  EXPECT_THAT(complaint({"-s", "a,b"}), HasSubstr("without a comma"));
  EXPECT_THAT(complaint({"--out:file"}), HasSubstr("replace the report"));
}

TEST(Catch2Parsers, CopeWithTheFuzzersFirstInputsAndFindings) {
  const Strings inputs = os::entries_by_age(FUZZ_INPUTS "/catch2");
  EXPECT_FALSE(inputs.empty());
  for (const std::string& path : inputs) EXPECT_NO_THROW(fuzz::catch2(os::read_file(path))) << path;
}

}  // namespace
}  // namespace gpu_sharding
