#include <set>
#include <stdexcept>

#include "base/regex.h"
#include "harness/catch2/printed_listing.h"
#include "harness/catch2/report.h"
#include "harness/catch2/specs.h"
#include "harness/gtest/reader.h"
#include "launch/process_log.h"
#include "os/files.h"
#include "targets.h"

namespace gpu_sharding::fuzz {
namespace {

/// Splits the input at its first NUL byte.
std::pair<std::string_view, std::string_view> two_parts(std::string_view input) {
  const size_t end = std::min(input.find('\0'), input.size());
  return {input.substr(0, end), input.substr(std::min(end + 1, input.size()))};
}

/// Returns all that a log knows once it has read the output in pieces of this size.
std::string account_of(std::string_view output, size_t piece_size, const std::string& folder) {
  Job job;
  job.fail_match = "^NaN";
  job.fail_expressions = {"a.*b"};
  const Batch batch = {{"a", "S.a"}, {"b", "S.b"}, {"c", "T.c"}};
  std::string account;
  ProcessLog log(job, batch, std::make_unique<GtestReader>(batch, folder), [&](size_t index) {
    account += cat("ended ", index, "\n");
    return index == 1;
  });
  for (size_t at = 0; at < output.size(); at += piece_size)
    log.add_output(output.substr(at, piece_size));
  log.finish();
  for (const BatchMember& member : batch) {
    if (const Outcome* outcome = log.outcome_of(member.id))
      account += verdict_name(outcome->verdict);
    if (const OutputDigest* own = log.output_of(member.id)) {
      account += cat(own->found.fail ? "fail" : "", own->found.fail_expression.value_or(""),
                     own->excerpt.value_or(""));
    }
    account += cat(log.is_running(member.id) ? "running" : "",
                   log.has_failed_group(member.id) ? "group" : "", "\n");
  }
  return account;
}

/// Returns all that a Catch2 report tells once it has been read in pieces of this size.
std::string story_of(std::string_view xml, size_t piece_size) {
  Catch2Report report({{"a", Catch2Key{3, "a"}.id()}});
  std::string story;
  const auto add = [&](const Events& events) {
    for (const Event& event : events) {
      const auto* reported = std::get_if<TextReported>(&event);
      story += reported != nullptr ? reported->text : cat("<", event.index(), ">");
    }
  };
  for (size_t at = 0; at < xml.size(); at += piece_size)
    add(report.read(xml.substr(at, piece_size)));
  add(report.finish());
  return story;
}

void check_catch2_listing(const Listing& listing) {
  std::set<std::string> ids;
  std::set<std::string> labels;
  for (const auto& [id, group, values, disabled, label] : listing) {
    if (!ids.insert(id).second || !labels.insert(label).second)
      throw std::logic_error("a case has an id and a label of its own");
    if (has(cat(id, group, label, join(values, ""), join(catch2_specs({{"", id}}), "")), '\0'))
      throw std::logic_error("a case has no NUL");
    if (Catch2Key::of(id).name != values[0]) throw std::logic_error("an id reads back");
  }
}

}  // namespace

void patterns(const std::string& input) {
  const auto [pattern, text] = two_parts(input);
  for (const auto dialect : {Regex::Dialect::Extended, Regex::Dialect::CTest}) {
    try {
      const Regex regex(pattern, dialect);
      RegexSearch search(regex);
      for (const char& c : text) search.add({&c, 1});
      if (search.found() != regex.search(text))
        throw std::logic_error("a search does not depend on its pieces");
    } catch (const Error&) {
      continue;
    }
  }
}

void googletest(const std::string& input) {
  static const os::TemporaryFolder folder;
  const auto [output, report] = two_parts(input);
  os::write_file(GtestFiles(folder.path()).report, report);
  // A case's output can be read only so far back, so only then do the pieces not matter.
  if (account_of(output, 7, folder.path()) != account_of(output, output.size(), folder.path()) &&
      output.size() <= kLongestLookBack) {
    throw std::logic_error("a log does not depend on its pieces");
  }
}

void catch2(const std::string& input) {
  if (story_of(input, 7) != story_of(input, input.size()))
    throw std::logic_error("a report does not depend on its pieces");
  for (const int version : {2, 3}) {
    std::vector<Catch2Entry> entries;
    try {
      entries =
          version == 2 ? parse_printed_catch2_listing(input) : parse_catch2_xml_listing(input);
    } catch (const Error&) {
      continue;
    }
    check_catch2_listing(catch2_listing(std::move(entries), version));
  }
}

}  // namespace gpu_sharding::fuzz
