#include "harness/gtest/gtest.h"

#include "harness/gtest/filter.h"
#include "harness/gtest/listing.h"
#include "harness/gtest/reader.h"
#include "os/files.h"

namespace gpu_sharding {
namespace {

/// Removes the variables that would make the program run other cases, or report them otherwise. A
/// case's own `ENVIRONMENT` can still set them.
void ignore_inherited_flags(Process& process) {
  process.environment.insert(
      process.environment.begin(),
      {"GTEST_TOTAL_SHARDS", "GTEST_SHARD_INDEX", "GTEST_FILTER", "GTEST_FLAGFILE",
       "GTEST_FAIL_FAST", "GTEST_BRIEF", "GTEST_REPEAT", "GTEST_COLOR", "TESTBRIDGE_TEST_ONLY",
       "TESTBRIDGE_TEST_RUNNER_FAIL_FAST"});
}

class GoogleTest : public Harness {
 public:
  const Traits& traits() const override { return traits_; }

  /// The cases come from the JSON listing, so that nothing that the program prints can pass for
  /// one.
  Listing list(const Lister& lister, double timeout) const override {
    const os::TemporaryFolder scratch;
    const GtestFiles files(scratch.path());
    const std::string& program = lister.process.command[0];
    Lister asking = lister;
    ignore_inherited_flags(asking.process);
    Strings& words = asking.process.command;
    words.insert(words.end(), traits_.listing_arguments.begin(), traits_.listing_arguments.end());
    words.push_back("--gtest_output=json:" + files.report);
    const std::string output = run_lister(asking, timeout);
    const auto text = os::read_file_if_readable(files.report);
    if (!text) {
      throw Error(cat(program, " exited with 0, but wrote no listing:\n", output.substr(0, 1000)),
                  "its main() must reach InitGoogleTest() and RUN_ALL_TESTS(), of GoogleTest 1.8.1 "
                  "or newer");
    }
    Listing listing = parse_gtest_listing(*text);
    if (listing.empty())
      throw Error(cat(program, " lists no test"), "check that its tests are linked in");
    return listing;
  }

  Strings arguments_for(const Batch& batch) const override {
    return {"--gtest_filter=" + gtest_filter(batch)};
  }

  /// The filter goes on the command line, because a build with Abseil has no `--gtest_flagfile`.
  /// One that is too long for that goes into a flag file, after a filter that matches nothing.
  Process command(Process process, const Batch& batch, const std::string& scratch) const override {
    constexpr size_t kLongestArgument = 100'000;  // Linux allows 128 KiB.
    const GtestFiles files(scratch);
    Strings words = arguments_for(batch);
    if (batch.size() > 1 && words[0].size() > kLongestArgument) {
      os::write_file(files.flags, words[0] + "\n");
      words = {"--gtest_filter=-*", "--gtest_flagfile=" + files.flags};
    }
    words.push_back("--gtest_output=json:" + files.report);
    process.command.insert(process.command.end(), words.begin(), words.end());
    // Before GoogleTest 1.11 the variable does nothing, whereas the flag would be an error.
    if (batch.size() > 1)
      process.environment.insert(process.environment.begin(), "GTEST_FAIL_FAST=1");
    ignore_inherited_flags(process);
    process.environment.push_back("TEST_PREMATURE_EXIT_FILE=" + files.unfinished);
    return process;
  }

  std::unique_ptr<EventReader> reader(const Batch& batch,
                                      const std::string& scratch) const override {
    return std::make_unique<GtestReader>(batch, scratch);
  }

 private:
  const Traits traits_ = {"gtest",
                          "GoogleTest",
                          "add_gtests",
                          {"suite", "name", "type_param", "value_param"},
                          {"--gtest_list_tests"},
                          {"GTEST_TOTAL_SHARDS", "GTEST_SHARD_INDEX"},
                          {},
                          false,
                          true};
};

}  // namespace

const Harness& gtest_harness() {
  static const GoogleTest harness;
  return harness;
}

}  // namespace gpu_sharding
