#include "ctest/lineup.h"

#include "base/number.h"
#include "ctest/hidden_cases.h"
#include "ctest/rerun.h"
#include "ctest/tests.h"
#include "declare/names.h"

namespace gpu_sharding {
namespace {

class LineupMaker {
 public:
  LineupMaker(Selection selection, const Manifest& manifest, const CTestRun& run, Filters& filters)
      : lineup_{std::move(selection)},
        selection_(lineup_.selection),
        plan_(*selection_.plan),
        manifest_(manifest),
        run_(run),
        invocation_(run.invocation),
        filters_(filters) {}

  Lineup for_rerun(const FailedLog& failed) {
    lineup_.reruns_cases = true;
    guards_ = guards_for(selection_, ~LevelSet{0});
    // CTest goes by numbers here, so no batch is cut to the filters.
    Filters none({}, {});
    make(none);
    const std::vector<bool> selected = failed.renumber(lineup_.tests, filters_);
    gather_own_cases(selected);
    return std::move(lineup_);
  }

  Lineup for_known_filters() {
    guards_ =
        guards_for(selection_, levels_asked_for(selection_, empty_levels(selection_), filters_));
    make(filters_);
    if (invocation_.only_lists && !invocation_.reruns_failed) return std::move(lineup_);
    const std::vector<bool> selected = selected_tests();
    gather_own_cases(selected);
    if (!invocation_.only_lists) {
      for (size_t at = 0; at < guards_.size(); ++at) weigh(guards_[at], selected[at]);
      doubt_unbuilt_programs();
    }
    const bool has_match = has(selected, true);
    const bool is_all_reused = !has_match && reuses_all();
    if (!has_match && !is_all_reused && !invocation_.only_lists) require_a_match();
    // With nothing to rerun, CTest would ignore its filters and run all that it is given.
    if (invocation_.reruns_failed) keep_only(selected);
    if (is_all_reused) {
      add_test_for_reused();
    } else if (!has_match && invocation_.no_tests == Invocation::NoTests::Error) {
      add_case_of_another_shard();
    }
    return std::move(lineup_);
  }

  Lineup for_unknown_filters() {
    lineup_.is_open = true;
    for (Guard& guard : guards_for(selection_, ~LevelSet{0})) {
      // The closing check fails the run if this is all that CTest selects.
      if (guard.kind == Guard::Kind::EmptyLevel) guard.verdict = Verdict::Skipped;
      if (guard.kind == Guard::Kind::CannotList) doubt(guard);
      for (Guard& decoy : decoys_for(guard, selection_)) guards_.push_back(std::move(decoy));
      guards_.push_back(std::move(guard));
    }
    if (plan_.settings.sharding.count > 1) {
      for (Guard& marker : level_markers(selection_)) guards_.push_back(std::move(marker));
    }
    make(filters_);
    gather_own_cases(std::vector<bool>(lineup_.tests.size(), true));
    return std::move(lineup_);
  }

 private:
  void make(Filters& filters) {
    lineup_.tests = make_tests(selection_, guards_, manifest_, run_, filters);
    lineup_.closes_by_test = (!run_.has_hook || invocation_.is_script) && !invocation_.only_lists &&
                             !plan_.matrices.empty();
    if (!lineup_.closes_by_test) return;
    // With the levels' labels, it runs even if a script's label selects no case.
    add_closing_test(lineup_.tests, filters_.are_known() ? Strings() : plan_.settings.levels);
  }

  /// Says of each test whether CTest will run it for its own sake.
  std::vector<bool> selected_tests() {
    const Tests& tests = lineup_.tests;
    StandIns stand_ins = stand_ins_for(tests);
    const auto is_idle = [&](size_t at) {
      return tests[at].disabled || tests[at].name == kClosingTest;
    };
    // Unless positions count, these would just be a further question.
    for (size_t at = 1; at < tests.size() && !filters_.read_positions(); ++at) {
      if (is_idle(at)) stand_ins[at] = stand_ins[at - 1];
    }
    std::vector<bool> selected = filters_.select(stand_ins);
    for (size_t at = 0; at < tests.size(); ++at) selected[at] = selected[at] && !is_idle(at);
    return selected;
  }

  void gather_own_cases(const std::vector<bool>& selected) {
    lineup_.own.resize(plan_.matrices.size());
    for (size_t at = 0; at < selected.size(); ++at) {
      if (!selected[at]) continue;
      for (const auto& [matrix, number] : lineup_.tests[at].members) {
        if (lineup_.reruns_cases || !plan_.skip_of(plan_.matrices[matrix].cases[number]))
          lineup_.own[matrix].push_back(number);
      }
    }
    for (size_t matrix = 0; matrix < lineup_.own.size(); ++matrix) {
      for (const SelectedCase& reused : selection_.matrices[matrix].reused)
        lineup_.own[matrix].push_back(reused.number);
    }
    for (auto& numbers : lineup_.own) std::sort(numbers.begin(), numbers.end());
  }

  void raise(const Guard& guard, bool fails_ctest) {
    lineup_.alarms.push_back(guard.message);
    if (fails_ctest && !lineup_.complaint) lineup_.complaint = guard.message;
  }

  /// The filters may want cases that could not be listed. An unbuilt program does not fail CTest,
  /// because it is usual to build one program and run only its tests.
  void doubt(const Guard& guard) {
    Guard doubted = guard;
    doubted.message = cat(trim(guard.message),
                          "\nThe filters may ask for some of them. To rule "
                          "that out, start -R with ^ and another matrix's name, or pass -E '^",
                          guard.matrix->label, "/'.");
    raise(doubted, !guard.matrix->listing_failure->is_unbuilt &&
                       !excuses_empty_run(plan_.settings, invocation_));
  }

  /// The test that stands for an unbuilt program has neither the names nor the labels of its tests,
  /// so a filter can want those and miss it. As in `doubt`, that does not fail CTest.
  void doubt_unbuilt_programs() {
    if (contains(join(invocation_.filter_arguments, " "), "NOT_BUILT")) return;
    for (const MatrixSelection& matrix : selection_.matrices) {
      if (!matrix.part->matrix->adopted) continue;
      std::set<CaseNumber> expected;
      for (const SelectedCase& selected : matrix.expected) expected.insert(selected.number);
      for_each_case(
          plan_, *matrix.part, [](const CasePlan&) { return true; },
          [&](const Case& current, const CasePlan&) {
            const auto target = current.adopted()->unbuilt_target();
            if (!target ||
                expected.count(current.number()) + run_.ignored_tests.count(current.test_name()) !=
                    0)
              return;
            lineup_.alarms.push_back(
                cat(*target,
                    " is not built, so its tests are not known.\nThe filters may ask for some of "
                    "them. To rule that out, pass -E _NOT_BUILT."));
          });
    }
  }

  void weigh(const Guard& guard, bool is_selected) {
    if (guard.verdict != Verdict::Failed) return;
    if (is_selected) return raise(guard, true);
    const Asked asked = is_asked_for(guard, selection_, filters_);
    if (asked == Asked::Perhaps) doubt(guard);
    if (asked != Asked::Yes) return;
    if (invocation_.no_tests != Invocation::NoTests::Ignore) throw Error(guard.message);
    raise(guard, false);
  }

  /// Returns a matrix of which the filters ask for a case in another shard, or null.
  const MatrixSelection* matrix_of_another_shard() const {
    for (const MatrixSelection& matrix : selection_.matrices) {
      if (plan_.settings.sharding.count > 1 && !matrix.expected.empty()) return &matrix;
    }
    return nullptr;
  }

  /// CTest itself would pass a run that selects nothing.
  void require_a_match() {
    if (excuses_empty_run(plan_.settings, invocation_) || matrix_of_another_shard() != nullptr ||
        filters_.select_another_test(stand_ins_for(lineup_.tests)))
      return;
    const Tally& tally = selection_.tally;
    throw Error(
        cat("no test that can run matches 'ctest ", shell_line(invocation_.filter_arguments), "'",
            lineup_.alarms.empty() ? "" : "\n" + lineup_.alarms[0]),
        cat("the levels are ", join(plan_.settings.levels, ", "), ", and of ",
            amount_of(tally.cases, "case"), " ", with_commas(tally.running), " can run",
            tally.skipped.empty() ? "" : cat(" (", tally.reasons(), ")"),
            ".\n    'gpu-sharding list' gives the reason for each. To accept an empty run, "
            "pass --no-tests=ignore"));
  }

  /// `--no-tests=error` must not fail a shard because the cases fell to the others. Only a test
  /// with the name of one of those is sure to be selected.
  void add_case_of_another_shard() {
    const MatrixSelection* matrix = matrix_of_another_shard();
    if (matrix == nullptr) return;
    const SelectedCase& selected = matrix->expected[0];
    const std::string name = Case(*matrix->part->set, plan_.machine, selected.number).test_name();
    Test test =
        message_test(name, Verdict::Skipped, "Another shard runs this case.", *selected.labels);
    if (matrix->part->matrix->adopted) test.adopted.emplace();
    put_first(std::move(test));
  }

  /// Says whether the filters ask for cases of this start, and all of those are reused.
  bool reuses_all() const {
    const auto is_asked_for = [](const SelectedCase& selected) {
      return selected.enabled && selected.passes_filters;
    };
    bool reuses_any = false;
    for (const MatrixSelection& matrix : selection_.matrices) {
      reuses_any = reuses_any || !matrix.reused.empty();
      for (const SelectedCase& selected : matrix.registered) {
        if (is_asked_for(selected) && !matrix.part->cases[selected.number].serves_fixture)
          return false;
      }
    }
    return reuses_any;
  }

  /// Without a test to select, CTest would say that it has found none.
  void add_test_for_reused() {
    size_t count = 0;
    const MatrixSelection* last = nullptr;
    for (const MatrixSelection& matrix : selection_.matrices) {
      count += matrix.reused.size();
      if (!matrix.reused.empty()) last = &matrix;
    }
    const SelectedCase& example = last->reused[0];
    const bool is_adopted = last->part->matrix->adopted.has_value();
    std::string name = cat(kOwnTestPrefix, "all_reused");
    if (!filters_.let_any_through({{name, example.labels, is_adopted}}))
      name = Case(*last->part->set, plan_.machine, example.number).test_name();
    put_first(reused_test(name, count, *example.labels, is_adopted));
  }

  /// Adds a test in place of any of its name, unless that is needed as a fixture.
  void put_first(Test test) {
    Tests& tests = lineup_.tests;
    const auto has_the_name = [&](const Test& other) { return other.name == test.name; };
    if (has_any(tests,
                [&](const Test& other) { return has_the_name(other) && other.serves_fixture(); }))
      return;
    erase_where(tests, has_the_name);
    tests.insert(tests.begin(), std::move(test));
  }

  void keep_only(const std::vector<bool>& selected) {
    Tests kept;
    for (size_t at = 0; at < selected.size(); ++at) {
      if (selected[at] || lineup_.tests[at].serves_fixture())
        kept.push_back(std::move(lineup_.tests[at]));
    }
    lineup_.tests = std::move(kept);
  }

  Lineup lineup_;
  const Selection& selection_;
  const Plan& plan_;
  const Manifest& manifest_;
  const CTestRun& run_;
  const Invocation& invocation_;
  Filters& filters_;
  std::vector<Guard> guards_;  ///< They are the first tests.
};

}  // namespace

bool excuses_empty_run(const Settings& settings, const Invocation& invocation) {
  return settings.if_empty == IfEmpty::Skip || invocation.no_tests == Invocation::NoTests::Ignore;
}

Lineup line_up(const Plan& plan, const Manifest& manifest, const CTestRun& run, Filters& filters) {
  if (const auto failed = FailedLog::find(run))
    return LineupMaker(select_for_rerun(plan, failed->names()), manifest, run, filters)
        .for_rerun(*failed);
  LineupMaker maker(select_cases(plan, filters), manifest, run, filters);
  return filters.are_known() ? maker.for_known_filters() : maker.for_unknown_filters();
}

}  // namespace gpu_sharding
