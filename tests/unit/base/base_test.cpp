#include "base/hash.h"
#include "base/json.h"
#include "base/number.h"
#include "base/suggest.h"
#include "support.h"

namespace gpu_sharding {
namespace {

TEST(Hash, MatchesThePublishedVectors) {
  EXPECT_EQ(hash_text(""), 0xcbf29ce484222325);
  EXPECT_EQ(hash_text("a"), 0xaf63dc4c8601ec8c);
  EXPECT_EQ(hash_text("bar", hash_text("foo")), 0x85944171f73967e8);
  EXPECT_EQ(scramble(0), 0xe220a8397b1dcdaf);
  EXPECT_EQ(scramble(1234567), 6457827717110365317U);
}

TEST(Number, IntegersAreReadWholeOrNotAtAll) {
  EXPECT_EQ(parse_integer("-9223372036854775808"), INT64_MIN);
  EXPECT_EQ(parse_integer("0x1F"), 31);
  for (const char* bad : {"", "-", "9223372036854775808", "1 ", "1.0", "0x", "--1", "+-1"}) {
    EXPECT_EQ(parse_integer(bad), std::nullopt) << bad;
  }
}

TEST(Number, FloatsAreWrittenAsPythonWritesThem) {
  EXPECT_EQ(format_float(0.1 + 0.2), "0.30000000000000004");
  EXPECT_EQ(format_float(100), "100.0");
  EXPECT_EQ(format_float(1e16), "1e+16");
  EXPECT_EQ(format_float(-0.00001), "-1e-05");
  EXPECT_EQ(with_commas(1234567), "1,234,567");
}

TEST(Suggest, OffersOnlyWhatIsClose) {
  EXPECT_EQ(suggest("dtpye", {"m", "dtype"}, "gemm has"),
            "did you mean 'dtype'? gemm has m, dtype");
  EXPECT_EQ(suggest("stages", {"m", "dtype"}, "gemm has"), "gemm has m, dtype");
}

TEST(Text, AShellLineQuotesWhatAShellWouldChange) {
  EXPECT_EQ(shell_line({"a=1,2", "", "it's $x"}), R"(a=1,2 '' 'it'\''s $x')");
}

TEST(Text, AShellLineGetsControlCharactersFromPrintf) {
  EXPECT_EQ(shell_line({"a\x1b[m\n"}), "'a'\"$(printf '\\033')\"'[m\n'");
}

TEST(Text, PrintableTextHasNoControlsButNewlinesAndTabs) {
  EXPECT_EQ(printable("a\x1b[2J\r\x7f\u009b\x9b"), R"(a\x1b[2J\x0d\x7f\u009b\x9b)");
  EXPECT_EQ(printable({"\0\xe2\x1b", 3}), "\\x00\xe2\\x1b");
  // The bytes of these characters include those of C1 controls.
  EXPECT_EQ(printable("\t\u011b\u20ac\U0001f600\u00a0\\\n"), "\t\u011b\u20ac\U0001f600\u00a0\\\n");
}

TEST(Json, RefusesARepeatedKeyInAnObjectOfAnySize) {
  for (const int others : {0, 3, 100'000}) {
    std::string text = R"([{"m": {"m": 1}, )";
    for (int key = 0; key < others; ++key) text += cat("\"k", key, "\": 0, ");
    EXPECT_EQ(Json::parse(text + R"("n": 2}])").array()[0].object().size(), others + 2);
    EXPECT_THAT(error_of([&] { Json::parse(text + R"("m": 2}])"); }), HasSubstr("\"m\" twice"));
  }
}

TEST(Json, KeepsRepeatedKeysInOrderIfAsked) {
  const std::string text = R"({"a": 1, "b": {}, "a": [[], 18]})";
  const Json json = Json::parse(text, Json::RepeatedKeys::Keep);
  EXPECT_EQ(json.dump(), text);
  EXPECT_EQ(json.at("a").integer(), 1);
}

TEST(Json, KeepsOrderAndEscapes) {
  const std::string text = R"({"b": [1, 2.5, null, true], "a": "é\"\n"})";
  EXPECT_EQ(Json::parse(text).dump(), text);
}

TEST(Json, SaysWhatWasExpected) {
  EXPECT_THAT(error_of([] { Json::parse("[1,"); }), HasSubstr("not valid JSON"));
  EXPECT_THAT(error_of([] { Json::parse("[1]").at("x"); }), HasSubstr("expected an object"));
  EXPECT_THAT(error_of([] { Json::parse(std::string(9999, '[') + std::string(9999, ']')); }),
              HasSubstr("nested more than 200"));
}

TEST(Ranges, SortAsTheStandardLibraryDoesAndKeepTies) {
  Random random(1);
  const auto by_tens = [](uint64_t a, uint64_t b) { return a / 10 < b / 10; };
  const auto is_odd = [](uint64_t number) { return number % 2 == 1; };
  for (size_t size = 0; size < 100; ++size) {
    std::vector<uint64_t> ours;
    while (ours.size() < size) ours.push_back(random.below(100));
    std::vector<uint64_t> theirs = ours;
    sort_by(ours, by_tens);
    std::stable_sort(theirs.begin(), theirs.end(), by_tens);
    EXPECT_EQ(ours, theirs);
    put_first(ours, is_odd);
    const auto even = std::stable_partition(theirs.begin(), theirs.end(), is_odd);
    EXPECT_EQ(ours, theirs);
    erase_where(ours, is_odd);
    EXPECT_EQ(ours, std::vector(even, theirs.end()));
  }
}

}  // namespace
}  // namespace gpu_sharding
