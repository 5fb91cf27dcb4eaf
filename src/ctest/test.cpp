#include "ctest/test.h"

#include "base/cmake_code.h"
#include "job/arguments.h"

namespace gpu_sharding {

bool Test::serves_fixture() const {
  const auto serves = [](const auto& property) {
    return property.first == "FIXTURES_SETUP" || property.first == "FIXTURES_CLEANUP";
  };
  return has_any(properties, serves) || (adopted && has_any(*adopted, serves));
}

void Test::add_to_list(const std::string& property, std::string_view item) {
  std::string& list = properties[property];
  list.append(list.empty() ? "" : ";").append(item);
}

Strings launcher_arguments(const Job& job) {
  Strings arguments = job_to_arguments(job);
  arguments.insert(arguments.begin(), "run");
  return arguments;
}

Test message_test(std::string name, Verdict verdict, std::string message, Strings labels) {
  Test test{std::move(name), {"say", verdict_name(verdict), std::move(message)}, std::move(labels)};
  if (verdict == Verdict::Skipped) test.properties["SKIP_RETURN_CODE"] = cat(kSkipExitCode);
  return test;
}

std::string test_script(const Test& test, const std::string& launcher) {
  const std::string name = cmake_argument(test.name);
  std::string script = "add_test(" + name;
  script += test.command.empty()
                ? cat(" ", cmake_argument(launcher), cmake_arguments(test.arguments))
                : cmake_arguments(test.command);
  script += cat(")\nset_tests_properties(", name, " PROPERTIES LABELS ",
                cmake_argument(join(test.labels, ";")), test.disabled ? " DISABLED TRUE" : "");
  const auto add = [&](const auto& properties) {
    for (const auto& [property, value] : properties)
      script += cat(" ", cmake_argument(property), " ", cmake_argument(value));
  };
  if (test.adopted) add(*test.adopted);
  add(test.properties);
  return script + ")\n";
}

}  // namespace gpu_sharding
