#include "ctest/test.h"

#include "base/cmake_code.h"

namespace gpu_sharding {

Test message_test(std::string name, Verdict verdict, std::string message, Strings labels) {
  Test test{std::move(name), {"say", verdict_name(verdict), std::move(message)}, std::move(labels)};
  if (verdict == Verdict::Skipped) test.properties["SKIP_RETURN_CODE"] = cat(kSkipExitCode);
  return test;
}

std::string test_script(const Test& test, const std::string& launcher) {
  const std::string name = cmake_argument(test.name);
  std::string script = cat("add_test(", name, " ", cmake_argument(launcher));
  for (const std::string& argument : test.arguments) script += " " + cmake_argument(argument);
  script += cat(")\nset_tests_properties(", name, " PROPERTIES LABELS ",
                cmake_argument(join(test.labels, ";")), test.disabled ? " DISABLED TRUE" : "");
  for (const auto& [property, value] : test.properties) {
    script += cat(" ", cmake_argument(property), " ", cmake_argument(value));
  }
  return script + ")\n";
}

}  // namespace gpu_sharding
