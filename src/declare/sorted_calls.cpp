#include "declare/sorted_calls.h"

#include "base/number.h"
#include "base/suggest.h"
#include "declare/groups.h"
#include "declare/helpers.h"
#include "declare/options.h"
#include "declare/parameters.h"
#include "declare/signatures.h"

namespace gpu_sharding {
namespace {

class CallSorter {
 public:
  CallSorter(const Manifest& manifest, const Discovery& discovery)
      : manifest_(manifest), discovery_(discovery), defaults_(manifest.directories.size()) {}

  SortedCalls sort(std::optional<size_t> variants_of_directory) {
    for (const Declaration& declaration : manifest_.declarations) {
      errors_.attempt([&] { sorted_.all.push_back(read_arguments(declaration)); });
    }
    errors_.throw_if_any();
    if (variants_of_directory) keep_matrices_with_variants(*variants_of_directory);
    for (const Arguments& call : sorted_.all) errors_.attempt([&] { read_declaring_call(call); });
    errors_.throw_if_any();
    for (auto& entry : sorted_.matrices) find_defaults(entry.second);
    find_members();
    sorted_.adoptions = share_out_tests(sorted_.adopting_calls, manifest_);
    for (const Arguments& call : sorted_.all) errors_.attempt([&] { read_referring_call(call); });
    errors_.throw_if_any();
    for (auto& entry : sorted_.matrices) errors_.attempt([&] { list_harness_cases(entry.second); });
    errors_.throw_if_any();
    check_size();
    return std::move(sorted_);
  }

 private:
  void keep_matrices_with_variants(size_t directory) {
    Strings wanted = {""};
    for (const Arguments& call : sorted_.all) {
      if (call.command() == Command::Variants && call.declaration().directory == directory)
        wanted.push_back(matrix_of(call));
    }
    const Strings matrices(wanted.begin() + 1, wanted.end());
    for (const Arguments& call : sorted_.all) {
      if (call.command() != Command::Group) continue;
      try {
        members_of_group(call, matrices);
        wanted.push_back(matrix_of(call));
      } catch (const Error&) {
        continue;  // Its members may be other matrices.
      }
    }
    const auto is_other = [&](const Arguments& call) { return !has(wanted, matrix_of(call)); };
    erase_where(sorted_.all, is_other);
  }

  /// The first pass takes the calls that refer to no matrix, and those that declare one.
  void read_declaring_call(const Arguments& call) {
    switch (call.command()) {
      case Command::Define:
        sorted_.helper_calls.push_back(&call);
        return add_helper(sorted_.helpers, call);
      case Command::Install: return call.require_one_of({"DESTINATION"});
      case Command::Defaults:
        check_defaults(call);
        return defaults_[call.declaration().directory].push_back(&call);
      case Command::AddTest: call.require_one_of({"NAME"}); return add_matrix(call);
      case Command::Adopt: sorted_.adopting_calls.push_back(&call); return add_matrix(call);
      case Command::AddMatrix:
      case Command::AddHarnessTests: return add_matrix(call);
      default: return;
    }
  }

  void add_matrix(const Arguments& call) {
    const std::string name = matrix_of(call);
    if (name.empty()) throw Error(call.place(), "the name is empty");
    if (!sorted_.matrices.emplace(name, MatrixCalls{&call}).second) {
      throw Error(call.place(), cat("the name ", quote(name), " is repeated"),
                  "each matrix and test needs a name of its own in the whole build");
    }
  }

  void find_defaults(MatrixCalls& calls) const {
    std::vector<const Arguments*>& found = calls.defaults_and_own = {calls.own};
    for (std::optional<size_t> at = calls.own->declaration().directory; at;
         at = manifest_.directories[*at].parent) {
      found.insert(found.begin(), defaults_[*at].begin(), defaults_[*at].end());
    }
  }

  void find_members() {
    const Strings names = matrix_names();
    for (const Arguments& call : sorted_.all) {
      if (call.command() != Command::Group) continue;
      errors_.attempt([&] {
        const std::string name = matrix_of(call);
        const auto [group, is_new] = groups_.try_emplace(name);
        if (!is_new || sorted_.matrices.count(name) != 0) {
          throw Error(call.place(), cat("the name ", quote(name), " is repeated"),
                      "each group, matrix and test needs a name of its own in the whole build");
        }
        group->second = members_of_group(call, names);
        for (const std::string& member : group->second)
          sorted_.matrices.at(member).is_in_group = true;
      });
    }
    errors_.throw_if_any();
  }

  Strings matrix_names() const {
    Strings names;
    for (const auto& entry : sorted_.matrices) names.push_back(entry.first);
    return names;
  }

  /// The second pass gives each other call to the matrices that it names, and reads tables.
  void read_referring_call(const Arguments& call) {
    switch (call.command()) {
      case Command::Param: return add_parameter_call(calls_of_matrix(call), call);
      case Command::Variants: return calls_of_matrix(call).variants.push_back(&call);
      case Command::Set:
      case Command::Level:
      case Command::Mark:
      case Command::Invalid:
      case Command::Large:
      case Command::Xfail: return add_rule_call(call);
      default: return;
    }
  }

  void add_rule_call(const Arguments& call) {
    const auto group = groups_.find(matrix_of(call));
    if (group == groups_.end()) return calls_of_matrix(call).rules.push_back(&call);
    for (const std::string& member : group->second)
      sorted_.matrices.at(member).rules.push_back(&call);
  }

  void list_harness_cases(MatrixCalls& calls) const {
    if (calls.own->command() != Command::AddHarnessTests) return;
    std::vector<const Arguments*> for_all_cases;
    for (const Arguments* call : calls.with_options()) {
      if (call->has("EXPECT_EXIT")) {
        throw Error(call->place("EXPECT_EXIT"),
                    cat("a test framework judges the cases of ", matrix_of(*calls.own)),
                    "for a case that is to fail, use gpu_sharding_xfail() with STRICT");
      }
      if (!call->has("WHEN")) for_all_cases.push_back(call);
    }
    calls.add_source(*calls.own,
                     source_harness_cases(*calls.own, for_all_cases, manifest_, discovery_));
  }

  MatrixCalls& calls_of_matrix(const Arguments& call) {
    const std::string& name = call.positionals()[0];
    if (groups_.count(name) != 0)
      throw Error(call.place(), cat(name, " is a group"), "name one of its members");
    if (const auto found = sorted_.matrices.find(name); found != sorted_.matrices.end())
      return found->second;
    Strings known = matrix_names();
    for (const auto& entry : groups_) known.push_back(entry.first);
    if (has(manifest_.other_tests, name)) {
      throw Error(call.place(), cat(quote(name), " is a test of the project's own, and no matrix"),
                  cat("name the gpu_sharding_adopt() that takes it, with WHEN \"name == ",
                      Value::of_string(name).source(), "\""));
    }
    throw Error(call.place(), cat("unknown matrix ", quote(name)),
                suggest(name, known, "the matrices are"));
  }

  void add_parameter_call(MatrixCalls& calls, const Arguments& call) {
    check_parameter_call(call);
    if (calls.own->command() == Command::Adopt && !call.has("AS")) {
      throw Error(call.place(), "each adopted test is one case, so there can be no further axis",
                  "derive a parameter with AS, or declare a matrix");
    }
    calls.parameters.push_back(&call);
    if (call.has("FILE") || call.has("COMMAND")) {
      calls.add_source(call, source_parameters(call, manifest_, discovery_));
    } else {
      calls.rows += count_rows(call) - 1;
    }
  }

  /// Each row is made before anything is planned, and each gives a matrix at least one more case.
  void check_size() const {
    double total = 0;
    const MatrixCalls* largest = nullptr;
    for (const auto& [name, calls] : sorted_.matrices) {
      total += calls.rows + 1;
      if (largest == nullptr || calls.rows > largest->rows) largest = &calls;
    }
    if (total <= kMostCases) return;
    throw Error(
        largest->own->place(),
        cat("too many cases: the axes of this matrix have ", format_amount(largest->rows + 1),
            " rows",
            total > largest->rows + 1 ? cat(" and those of the build ", format_amount(total)) : "",
            ", and the limit is ", with_commas(kMostCases)),
        "use fewer values");
  }

  const Manifest& manifest_;
  const Discovery& discovery_;
  std::vector<std::vector<const Arguments*>> defaults_;  ///< They are by directory.
  std::map<std::string, Strings> groups_;                ///< Each name has its members.
  ErrorCollector errors_;
  SortedCalls sorted_;
};

}  // namespace

void MatrixCalls::add_source(const Arguments& call, SourcedAxis axis) {
  rows += std::max<double>(static_cast<double>(axis.table.rows()) - 1, 0);
  sourced.emplace(&call, std::move(axis));
}

std::vector<const Arguments*> MatrixCalls::with_options() const {
  std::vector<const Arguments*> all = defaults_and_own;
  std::copy_if(rules.begin(), rules.end(), std::back_inserter(all),
               [](const Arguments* call) { return call->command() == Command::Set; });
  return all;
}

std::string matrix_of(const Arguments& call) {
  if (call.has("NAME")) return call.all("NAME")[0];
  return call.command() == Command::Define || call.positionals().empty() ? ""
                                                                         : call.positionals()[0];
}

SortedCalls sort_calls(const Manifest& manifest, const Discovery& discovery,
                       std::optional<size_t> variants_of_directory) {
  return CallSorter(manifest, discovery).sort(variants_of_directory);
}

}  // namespace gpu_sharding
