#pragma once

#include <memory>
#include <variant>

#include "harness/lister.h"
#include "job/batch.h"

namespace gpu_sharding {

/// A case, as its test program lists it.
struct ListedCase {
  CaseId id;
  std::string group;  ///< Cases of one group are alike, so a sample spreads over the groups first.
  Strings values;     ///< There is one for each of the harness's parameters.
  bool disabled = false;
  /// The test's name is made from this, or from the id if this is empty. No two cases share it.
  std::string label = {};
};
using Listing = std::vector<ListedCase>;

/// This character comes between the items of a listed value that is a tuple.
constexpr char kItemSeparator = '\x1f';

// The events of a test process. An offset counts bytes from the start of the process's output.

/// A reader may find that a case began this many bytes before the piece that it is given.
constexpr size_t kLongestLookBack = 1U << 16U;
/// An event with this offset comes after all the output so far.
constexpr size_t kLatestOffset = SIZE_MAX;

struct CaseBegan {
  CaseId id;
  size_t offset = 0;
};
struct CaseEnded {
  CaseId id;
  Outcome outcome;
  size_t offset = 0;
};
/// The set-up or tear-down that the case shares with its group has failed.
struct GroupFailed {
  CaseId id;
};
/// An assertion has failed, in the running case or outside any.
struct AssertionFailed {};
/// The framework has put this text into its report instead of printing it. It counts as output.
struct TextReported {
  std::string text;
  bool is_caption = false;  ///< We say it about a case, so no pattern is searched for in it.
};
/// The framework began to run cases, and the process ended before the framework did.
struct FrameworkCutShort {
  std::string hint_for_crash = {};  ///< This may explain it, if the process has crashed.
};
/// The framework has reached its end. This account of the cases that ran overrules the events
/// before it, which a case could have forged by printing.
struct FrameworkFinished {
  std::vector<CaseEnded> cases;
  /// The framework exits with one of these codes because a case has failed that was not asked for,
  /// but that no filter could leave out.
  std::vector<int> excused_exit_codes = {};
};
using Event = std::variant<CaseBegan, CaseEnded, GroupFailed, AssertionFailed, TextReported,
                           FrameworkCutShort, FrameworkFinished>;
using Events = std::vector<Event>;
using EventSink = std::function<void(const Event&)>;

/// Turns what one test process says into events.
class EventReader {
 public:
  virtual ~EventReader() = default;

  /// Takes the next piece of the process's output, which may end within a line.
  virtual Events read(std::string_view piece) = 0;
  /// Reads what has been added to the report, if the harness has the trait `speaks_in_report`.
  virtual void follow_report(const EventSink& /*take*/) {}
  /// Reads what the process left behind, once it has ended and its report has been followed.
  virtual Events finish() = 0;
};

/// A test framework: how to list a program's cases, run some of them, and read what happened. Each
/// framework has a folder here, and an entry in `registry.cpp`.
class Harness {
 public:
  /// What is the same for every program of the framework.
  struct Traits {
    std::string name;     ///< The launcher's command line has this word.
    std::string title;    ///< Messages call the framework so.
    std::string command;  ///< The command that declares its matrices, without `gpu_sharding_`.
    Strings parameters;
    Strings listing_arguments;  ///< With these, a program lists its cases and runs none.
    /// If a program inherits these variables, it runs only part of its cases, and passes.
    Strings sharding_variables;
    Strings tuple_parameters = {};  ///< These parameters are tuples of strings.
    /// Whether the framework writes its progress and its messages only to its report. Nothing then
    /// tells for sure which case of a batch has printed what.
    bool speaks_in_report = false;
    /// Whether a process of several cases usually skips all that follow any failure, and so can be
    /// left to reach its end.
    bool skips_after_failure = false;
  };

  virtual ~Harness() = default;

  virtual const Traits& traits() const = 0;

  /// Throws if a matrix's `EXTRA_ARGS` cannot go together with the harness's own arguments.
  virtual void check_arguments(const Strings& /*arguments*/) const {}

  /// Returns at least one case, each with an id of its own, or throws.
  virtual Listing list(const Lister& lister, double timeout) const = 0;

  /// Returns the arguments that a user would add to run only these cases.
  virtual Strings arguments_for(const Batch& batch) const = 0;

  /// Returns `process`, changed to run exactly the batch. `scratch` is an empty folder of its own.
  virtual Process command(Process process, const Batch& batch,
                          const std::string& scratch) const = 0;

  /// Returns a reader for the process that `command` made from the same batch and folder.
  virtual std::unique_ptr<EventReader> reader(const Batch& batch,
                                              const std::string& scratch) const = 0;
};

}  // namespace gpu_sharding
