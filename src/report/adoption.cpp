#include "report/adoption.h"

#include "base/number.h"
#include "report/wording.h"

namespace gpu_sharding {
namespace {

Strings misleading_labels(const Suite& suite, const Strings& levels) {
  std::map<std::string, std::set<const ProjectTest*>> tests_by_label;
  for (const Matrix& matrix : suite.matrices) {
    for (const ProjectTest* test : matrix.adopted.value_or(std::vector<const ProjectTest*>())) {
      for (const std::string& label : test->listed("LABELS")) tests_by_label[label].insert(test);
    }
  }
  Strings lines;
  for (const auto& [label, tests] : tests_by_label) {
    for (const std::string& level : levels) {
      if (!contains(label, level)) continue;
      lines.push_back(printable(cat(
          "the label ", quote(label), " of ", count_of(tests.size(), "adopted test"), " contains ",
          level, ", so 'ctest -L ", level, "' selects ", tests.size() == 1 ? "it" : "them",
          " whatever the level's rules say; GPU_SHARDING_LEVEL=", level,
          " goes by the rules alone")));
    }
  }
  return shortened(lines, 4);
}

Strings broken_dependencies(const Suite& suite, const ProjectTests& tests) {
  std::map<std::string_view, bool> is_adopted;
  for (const ProjectTest& test : tests) is_adopted[test.name] = false;
  for (const Matrix& matrix : suite.matrices) {
    for (const ProjectTest* test : matrix.adopted.value_or(std::vector<const ProjectTest*>()))
      is_adopted[test->name] = true;
  }
  Strings lines;
  for (const ProjectTest& test : tests) {
    for (const std::string& name : test.listed("DEPENDS")) {
      const auto other = is_adopted.find(name);
      if (other == is_adopted.end() || other->second == is_adopted[test.name]) continue;
      lines.push_back(printable(
          cat(test.name, " DEPENDS on ", name, ", but ", other->second ? test.name : name,
              " is not adopted, so a level or a shard may part them; adopt both or neither")));
    }
  }
  return shortened(lines, 4);
}

std::optional<std::string> plain_tests_line(const Suite& suite, const Manifest& manifest) {
  if (suite.matrices.empty()) return std::nullopt;
  const bool may_be_more = !manifest.tests && manifest.has_test_scripts;
  if (suite.plain_tests == 0) {
    if (!may_be_more || suite.adopts()) return std::nullopt;
    return "discovered tests have no level or shard; gpu_sharding_adopt() gives them both";
  }
  return cat(count_of(suite.plain_tests, "plain test has", "plain tests have"),
             " no level or shard", may_be_more ? ", and ctest may discover more" : "",
             "; gpu_sharding_adopt() gives them both");
}

}  // namespace

Strings adoption_summary(const Suite& suite, const Manifest& manifest) {
  Strings lines;
  if (suite.adopts()) {
    lines.push_back(cat(count_of(suite.adopted_tests, "test is", "tests are"), " adopted",
                        manifest.has_test_scripts ? ", and ctest may discover more" : "",
                        "; 'gpu-sharding list' shows their levels"));
  }
  if (const auto line = plain_tests_line(suite, manifest)) lines.push_back(*line);
  return lines;
}

Strings adoption_notices(const Suite& suite, const Manifest& manifest, const Strings& levels) {
  Strings lines = misleading_labels(suite, levels);
  if (manifest.tests && suite.plain_tests > 0) {
    for (std::string& line : broken_dependencies(suite, *manifest.tests))
      lines.push_back(std::move(line));
  }
  const auto line = plain_tests_line(suite, manifest);
  if (line && manifest.tests && (suite.adopts() || manifest.has_test_scripts))
    lines.push_back(*line);
  return lines;
}

}  // namespace gpu_sharding
