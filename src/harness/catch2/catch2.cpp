#include "harness/catch2/catch2.h"

#include "harness/catch2/arguments.h"
#include "harness/catch2/printed_listing.h"
#include "harness/catch2/report.h"
#include "harness/catch2/specs.h"
#include "os/descriptor.h"
#include "os/files.h"

namespace gpu_sharding {
namespace {

/// Removes the variables by which Bazel makes the program run other cases or write other files. A
/// case's own `ENVIRONMENT` can still set them.
void ignore_bazel(Process& process) {
  process.environment.insert(
      process.environment.begin(),
      {"BAZEL_TEST", "TEST_SHARD_INDEX", "TEST_TOTAL_SHARDS", "TEST_SHARD_STATUS_FILE",
       "TESTBRIDGE_TEST_ONLY", "XML_OUTPUT_FILE", "TEST_PREMATURE_EXIT_FILE"});
}

void add_catch2_words(Process& process, const Strings& words) {
  process.command.insert(process.command.end(), words.begin(), words.end());
}

std::string catch2_report_file(const std::string& scratch) {
  return scratch + "/report.xml";
}

/// Follows the report as it grows. The process's output tells nothing.
class Catch2Reader : public EventReader {
 public:
  Catch2Reader(const Batch& batch, std::string file) : report_(batch), file_(std::move(file)) {}

  Events read(std::string_view /*piece*/) override { return {}; }

  /// This stops at the size that it found, so that a program which writes without end cannot keep
  /// it from returning.
  void follow_report(const EventSink& take) override {
    const uint64_t size = os::file_size(file_);
    if (size <= followed_) return;
    uint64_t end = 0;
    os::read_in_pieces(file_, [&](std::string_view piece) {
      end += piece.size();
      if (end <= followed_ || followed_ >= size) return;
      piece.remove_prefix(piece.size() - (end - followed_));
      followed_ = end;
      for (const Event& event : report_.read(piece)) take(event);
    });
  }

  Events finish() override { return report_.finish(); }

 private:
  Catch2Report report_;
  std::string file_;
  uint64_t followed_ = 0;  ///< How much of the file has been read.
};

class Catch2 : public Harness {
 public:
  const Traits& traits() const override { return traits_; }

  void check_arguments(const Strings& arguments) const override {
    check_catch2_arguments(arguments);
  }

  /// Version 3 lists into the report. Version 2 prints instead, and exits with the number of cases.
  /// It is then asked again, with arguments that version 3 would refuse.
  Listing list(const Lister& lister, double timeout) const override {
    const os::TemporaryFolder scratch;
    const std::string file = catch2_report_file(scratch.path());
    const auto ask = [&](const Strings& words) {
      Lister asking = lister;
      asking.process.command =
          without_catch2_options(lister.process.command, {"-v", "--verbosity", "--use-colour"});
      ignore_bazel(asking.process);
      add_catch2_words(asking.process, words);
      // With a spec that matches every name, hidden cases are listed too.
      add_catch2_words(asking.process, {"--reporter=xml", "--out=" + file, "*"});
      return run_lister(asking, timeout, has_printed_catch2_listing);
    };
    const std::string& program = lister.process.command[0];
    const std::string output = ask(traits_.listing_arguments);
    Listing listing;
    if (os::file_size(file) > 0) {
      listing = catch2_listing(parse_catch2_xml_listing(os::read_file(file)), 3);
    } else if (has_printed_catch2_listing(output)) {
      listing =
          catch2_listing(parse_printed_catch2_listing(ask(printed_catch2_listing_arguments())), 2);
    } else {
      throw Error(cat(program, " exited with 0, but wrote no listing:\n", output.substr(0, 1000)),
                  "its main() must pass its arguments to Catch::Session, of Catch2 2.13 or newer");
    }
    if (listing.empty())
      throw Error(cat(program, " lists no test"), "check that its tests are linked in");
    return listing;
  }

  Strings arguments_for(const Batch& batch) const override { return catch2_specs(batch); }

  /// Catch2 refuses an option that comes twice, so those that the user has given are not added.
  Process command(Process process, const Batch& batch, const std::string& scratch) const override {
    Strings words = {"--reporter=xml", "--out=" + catch2_report_file(scratch)};
    const auto add_unless_given = [&](const Strings& names, const std::string& value) {
      if (!has_catch2_option(process.command, names)) words.push_back(names[0] + value);
    };
    add_unless_given({"--durations", "-d"}, "=yes");
    add_unless_given({"--order"}, "=decl");
    // Otherwise version 3 exits with 4 if every case skips. The report tells if none has run.
    if (Catch2Key::of(batch.at(0).id).version > 2)
      add_unless_given({"--allow-running-no-tests"}, "");
    ignore_bazel(process);
    add_catch2_words(process, words);
    add_catch2_words(process, arguments_for(batch));
    return process;
  }

  std::unique_ptr<EventReader> reader(const Batch& batch,
                                      const std::string& scratch) const override {
    return std::make_unique<Catch2Reader>(batch, catch2_report_file(scratch));
  }

 private:
  // Catch2 shards only if it has all three of Bazel's variables. Other programs may want the index
  // and the total, so a plain command loses only the third.
  const Traits traits_ = {"catch2",         "Catch2",
                          "add_catch2",     {"name", "tags"},
                          {"--list-tests"}, {"TEST_SHARD_STATUS_FILE"},
                          {"tags"},         true};
};

}  // namespace

const Harness& catch2_harness() {
  static const Catch2 harness;
  return harness;
}

}  // namespace gpu_sharding
