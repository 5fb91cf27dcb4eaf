#include "plan/apply_rules.h"
#include "plan/space/classes.h"
#include "plan/space/translator.h"
#include "planned.h"
#include "support.h"

// The diagrams must say of every case what the interpreter and the rules say of it alone.
namespace gpu_sharding {
namespace {

class RandomRules {
 public:
  explicit RandomRules(uint64_t seed) : random_(seed) {}

  std::string one_of(const Strings& choices) { return choices[random_.below(choices.size())]; }

  /// Replaces each `N` by a number and each `B` by a condition. Some fail for some cases.
  std::string expand(const std::string& form, int depth, bool may_fail) {
    Strings numbers = {"a", "b", "c", "d", "1", "2", "t[0]", "e", "len(s)", "twice(b)"};
    Strings conditions = {"a < b", "c == 1", "s == 'x'", "d in (0, 2)", "device.cc == 90", "b"};
    if (depth > 0) {
      numbers = {"(N + N - N)",
                 "N * N",
                 "-N",
                 "(N if B else N)",
                 "min(N, N, N)",
                 "max((N, N))",
                 "(N or N)",
                 "(N and N)",
                 "twice(N)",
                 "len([x for x in (N, N, N) if x > 1])",
                 "(N, N)[B and 1 or 0]",
                 "[x + a for x in t][1]",
                 "N"};
      conditions = {"N < N",           "N <= N < N",  "(B and B)", "(B or B or B)",
                    "(not B)",         "N in (N, N)", "any(B, B)", "all([x != N for x in (N, N)])",
                    "matches(s, 'x')", "B",           "is_pow2(N)"};
    }
    if (depth > 0 && may_fail)
      numbers.insert(numbers.end(),
                     {"N // N", "t[N]", "min([x for x in (N, N) if B])", "device.sm_count"});
    std::string text;
    for (const char c : form) {
      const std::string part = c == 'N'   ? one_of(numbers)
                               : c == 'B' ? one_of(conditions)
                                          : std::string(1, c);
      text += depth > 0 && (c == 'N' || c == 'B') ? expand(part, depth - 1, may_fail) : part;
    }
    return text;
  }

 private:
  Random random_;
};

Suite suite_with(const Strings& rules, const Settings& settings) {
  Strings calls = {"add_matrix|m|COMMAND|x",  "define|twice|ARGS|x|AS|x + x",
                   "param|m|a|VALUES|0..2",   "param|m|b|s|VALUES|0|x|1|yy|3|x",
                   "param|m|c|VALUES|0|1",    "param|m|t|VALUES|(1,2)|(2,0)",
                   "param|m|d|VALUES|0..2",   "param|m|one|VALUES|1",
                   "param|m|e|AS|a * d + one"};
  calls.insert(calls.end(), rules.begin(), rules.end());
  return declare_suite(manifest_of(calls), settings, {});
}

Machine mixed_machine() {
  Profile profile;
  for (const auto& [arch, memory] : {std::pair("80", 2), {"80", 2}, {"90", 5}}) {
    Device& device = profile.devices.emplace_back();
    device.arch = arch;
    device.memory = memory;
    device.id = cat(profile.devices.size());
  }
  return make_machine(profile, {});
}

TEST(Translator, GivesEachCaseTheInterpretersValueOrError) {
  const Machine machine = mixed_machine();
  for (uint64_t seed = 0; seed < 300; ++seed) {
    const std::string text = RandomRules(seed).expand(seed % 2 == 0 ? "N" : "B or B", 2, true);
    const Suite suite = suite_with({"invalid|m|WHEN|" + text}, {});
    const Matrix& matrix = suite.matrices[0];
    const Expression& expression = matrix.invalid[0].condition.when.value();
    Space space(matrix);
    Translator translator(space, machine, 0);
    const Diagram values = translator.values(expression, Diagrams::kYes);
    const Diagram truth = translator.truth(expression, Diagrams::kYes);
    const auto set = every_combination(matrix);
    for (CaseNumber number = 0; number < set->size(); ++number) {
      const Case current(*set, machine, number);
      const Diagram leaf = space.leaf_at(values, current.rows());
      const Diagram holds = space.leaf_at(truth, current.rows());
      try {
        const Value value = current.evaluate(expression);
        ASSERT_GE(leaf, Translator::kFirstValue) << text;
        ASSERT_EQ(translator.value_of(leaf).source(), value.source()) << text;
        ASSERT_EQ(holds, value.truthy() ? Diagrams::kYes : Diagrams::kNo) << text;
      } catch (const Error& error) {
        const bool is_unknown = dynamic_cast<const UnknownFact*>(&error) != nullptr;
        ASSERT_EQ(leaf, is_unknown ? Translator::kUnknown : Translator::kFails)
            << text << current.name();
        ASSERT_EQ(holds, leaf) << text;
      }
    }
  }
}

TEST(Census, HasTheKindThatTheRulesGiveEachCase) {
  const Strings forms = {"invalid|m|WHEN|B and B",
                         "large|m|WHEN|B and B",
                         "mark|m|WHEN|B and B|SKIP|no",
                         "mark|m|WHEN|B|ARCH|90",
                         "mark|m|WHEN|B|ARCH|80",
                         "mark|m|PARAM|a|VALUES|1|ARCH|100",
                         "mark|m|WHEN|B|EXCLUDE|L0|L1",
                         "mark|m|WHEN|B|INCLUDE|L0",
                         "set|m|GPUS|abs(N) % 4",
                         "set|m|WHEN|B|GPUS|0",
                         "set|m|WHEN|B|ARCH|90",
                         "set|m|MEMORY|abs(N)",
                         "set|m|WHEN|B|PROPERTIES|FIXTURES_SETUP|f"};
  for (uint64_t seed = 0; seed < 300; ++seed) {
    RandomRules random(seed);
    Strings rules = {"level|m|L0|COUNT|3|FILTER|" + random.expand("B", 1, false),
                     "level|m|L1|RATIO|0.5"};
    for (int count = 0; count < 5; ++count) {
      Strings words = split(random.one_of(forms), '|');
      for (std::string& word : words)
        word = word == upper(word) && word != "B" ? word : random.expand(word, 1, false);
      rules.push_back(join(words, "|"));
    }
    for (const char* mark : {"a|VALUES|0|1", "b|VALUES|1", "c|VALUES|0", "t|VALUES|(1,2)",
                             "d|VALUES|0..2", "one|VALUES|1"})
      rules.push_back(cat("mark|m|PARAM|", mark, "|INCLUDE|L1"));
    const Settings settings =
        parse_settings({{"LARGE", random.one_of({"only", "include", "exclude"})}});
    const Suite suite = suite_with(rules, settings);
    const Machine machine =
        seed % 3 == 0 ? while_configuring(make_machine({}, {})) : mixed_machine();
    const MatrixPlan walked = apply_rules(every_combination(suite.matrices[0]), machine, settings);
    Census census(suite.matrices[0], machine, settings);
    double total = 0;
    for (const Unlisted& kind : census.kinds()) {
      const auto is_of_kind = [&](const CasePlan& planned) { return kind.speaks_for(planned); };
      total += kind.count;
      census.space().paths(census.set(is_of_kind)).for_each([&](const Assignment& path) {
        ASSERT_TRUE(
            is_of_kind(walked.cases[walked.set->find(census.space().rows_of(path)).value()]))
            << seed << "\n"
            << join(rules, "\n");
      });
    }
    ASSERT_EQ(total, walked.cases.size());
  }
}

TEST(Census, CountsRulesWithManyValuesAmongTheCasesThatOtherRulesLeave) {
  Strings calls = {"add_matrix|m|COMMAND|x",
                   "invalid|m|WHEN|(p0 * p1 + p2 * 41) * (p3 * 7 + p4) * p5 % 1009 > 500",
                   "invalid|m|WHEN|(p0 * p5 + p1 * 43) * (p2 * 5 + p3) * p4 % 1013 > 500"};
  for (int axis = 0; axis < 6; ++axis) calls.push_back(cat("param|m|p", axis, "|VALUES|1..100"));
  for (int axis = 0; axis < 4; ++axis)
    calls.push_back(cat("invalid|m|WHEN|p", axis, " != p", axis + 2));
  double valid = 0;
  for (int64_t x = 1; x <= 100; ++x) {
    for (int64_t y = 1; y <= 100; ++y)
      valid += (x * y + x * 41) * (y * 7 + x) * y % 1009 <= 500 &&
                       (x * y + y * 43) * (x * 5 + y) * x % 1013 <= 500
                   ? 1
                   : 0;
  }
  const Suite suite = declare_suite(manifest_of(calls), {}, {});
  EXPECT_EQ(Census(suite.matrices[0], mixed_machine(), {}).count([](const CasePlan& own) {
    return !own.barred;
  }),
            valid);
}

TEST(Memory, SparesTheSearchAndChangesNoPlan) {
  std::map<uint64_t, Memory::Words> kept;
  size_t writes = 0;
  Memory memory;
  memory.recall = [&](uint64_t key) {
    return kept.count(key) != 0 ? std::optional(kept[key]) : std::nullopt;
  };
  memory.remember = [&](uint64_t key, const Memory::Words& words) {
    kept[key] = words;
    ++writes;
  };
  const auto fingerprint = [](const std::string& rule, const SettingTexts& texts,
                              const Memory& own) {
    Strings calls = {"add_matrix|m|COMMAND|x", "invalid|m|WHEN|" + rule, "level|m|L0|STRENGTH|1",
                     "level|m|L1|COUNT|9|SAMPLER|random", "level|m|L2|RATIO|0"};
    for (int axis = 0; axis < 20; ++axis) calls.push_back(cat("param|m|p", axis, "|VALUES|1..3"));
    return Planned(manifest_of(calls), texts, {}, own).plan.fingerprint;
  };
  std::set<std::string> plans;
  for (const auto& [rule, texts] : std::vector<std::pair<std::string, SettingTexts>>{
           {"p0 == 1", {}},
           {"p0 == 2", {}},
           {"p0 == 1", {{"SEED", "1"}}},
           {"p0 == 1", {{"ROUND", "1"}}},
           {"p1 == device.cc // 30", {}},
           {"p1 == device.cc // 30", {{"TARGET_CC", "80"}}}}) {
    const std::string fresh = *plans.insert(fingerprint(rule, texts, {})).first;
    EXPECT_EQ(fingerprint(rule, texts, memory), fresh);
    writes = 0;
    EXPECT_EQ(fingerprint(rule, texts, memory), fresh);
    EXPECT_EQ(writes, 0U);
  }
  EXPECT_EQ(plans.size(), 6U);
}

}  // namespace
}  // namespace gpu_sharding
