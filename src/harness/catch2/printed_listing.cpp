#include "harness/catch2/printed_listing.h"

#include <map>

#include "base/number.h"

namespace gpu_sharding {
namespace {

constexpr size_t kNotInListing = std::string_view::npos;

/// Wrapping adds and drops white space, and adds a hyphen where it cuts a word.
bool survives_wrapping(char c) {
  return !is_space(c) && c != '-';
}

std::string without_wrapping(std::string_view text) {
  std::string kept;
  std::copy_if(text.begin(), text.end(), std::back_inserter(kept), survives_wrapping);
  return kept;
}

struct PrintedCaseList {
  std::string_view wrapped;  ///< The lines between its heading and its count.
  size_t count = 0;
  std::string_view rest;  ///< What follows it.
};

std::optional<PrintedCaseList> find_printed_case_list(std::string_view output) {
  constexpr std::string_view kHeading = "Matching test cases:\n";
  const size_t begin = output.find(kHeading);
  if (begin == kNotInListing) return std::nullopt;
  output.remove_prefix(begin + kHeading.size());
  // Only the line with the count is not indented.
  for (size_t at = 0, end = 0; (end = output.find('\n', at)) != kNotInListing; at = end + 1) {
    std::string_view line = output.substr(at, end - at);
    strip_suffix(line, "s");
    if (!strip_suffix(line, " matching test case") || !is_digits(line)) continue;
    return PrintedCaseList{output.substr(0, at),
                           static_cast<size_t>(parse_integer(line).value_or(0)),
                           output.substr(end + 1)};
  }
  return std::nullopt;
}

/// Takes the next name from the list of names, where it is followed by `\t@file:line\n`.
std::optional<Catch2Entry> take_printed_name(std::string_view& names) {
  for (size_t at = 0; (at = names.find("\t@", at)) != kNotInListing; ++at) {
    const size_t end = names.find('\n', at);
    if (end == kNotInListing) break;
    const size_t begin = names.rfind("\t@", end);
    const std::string_view place = names.substr(begin + 2, end - begin - 2);
    const size_t colon = place.rfind(':');
    if (colon == kNotInListing || !is_digits(place.substr(colon + 1))) continue;
    Catch2Entry entry{std::string(names.substr(0, begin)), "", std::string(place.substr(0, colon)),
                      std::string(place.substr(colon + 1))};
    names.remove_prefix(end + 1);
    return entry;
  }
  return std::nullopt;
}

/// Returns each tag that has a line of its own in the list of tags, by its text without wrapping.
std::map<std::string, std::string> unwrapped_tags(std::string_view list) {
  std::map<std::string, std::string> tags;
  for (const std::string& tag : split_catch2_tags(list)) {
    if (!contains(tag, "\n")) tags.emplace(without_wrapping(tag), tag);
  }
  return tags;
}

/// Returns the tags among the lines that follow a case's place. They are indented by six spaces,
/// and its description by four.
std::string printed_tags(std::string_view lines, const std::map<std::string, std::string>& known) {
  constexpr std::string_view kNewLine = "\n      ";
  std::string tags;
  const size_t begin = std::min(lines.find(cat(kNewLine, "[")), lines.size());
  for (const std::string& tag : split_catch2_tags(lines.substr(begin))) {
    const auto exact = contains(tag, "\n") ? known.find(without_wrapping(tag)) : known.end();
    tags += cat("[", exact != known.end() ? exact->second : replace_all(tag, kNewLine, " "), "]");
  }
  return tags;
}

/// Finds text in a list whose lines are wrapped, each time after the last find.
class WrappedListSearch {
 public:
  explicit WrappedListSearch(std::string_view list) : kept_(without_wrapping(list)) {
    for (size_t at = 0; at < list.size(); ++at) {
      if (survives_wrapping(list[at])) offsets_.push_back(at);
    }
  }

  /// Returns where the list has the entry's name and place.
  std::optional<Span> next(const Catch2Entry& entry) {
    const std::string wanted = without_wrapping(cat(entry.name, entry.file, ":", entry.line));
    const size_t at = kept_.find(wanted, searched_);
    if (at == kNotInListing) return std::nullopt;
    searched_ = at + wanted.size();
    return Span{offsets_[at], offsets_[searched_ - 1] + 1};
  }

 private:
  std::string kept_;
  std::vector<size_t> offsets_;  ///< Where each kept character is in the list.
  size_t searched_ = 0;
};

}  // namespace

bool has_printed_catch2_listing(std::string_view output) {
  return find_printed_case_list(output).has_value();
}

Strings printed_catch2_listing_arguments() {
  return {"--list-tests", "--list-test-names-only", "--list-tags", "--verbosity=high",
          "--use-colour=no"};
}

std::vector<Catch2Entry> parse_printed_catch2_listing(std::string_view output) {
  auto list = find_printed_case_list(output);
  if (!list || !strip_prefix(list->rest, "\n")) throw Error("Catch2's listing is cut short");
  std::vector<Catch2Entry> entries;
  std::vector<Span> spans;
  WrappedListSearch search(list->wrapped);
  while (entries.size() < list->count) {
    auto entry = take_printed_name(list->rest);
    auto span = entry ? search.next(*entry) : std::nullopt;
    // The list of names puts a name in quotes if it begins with `#`.
    if (entry && !span && starts_with(entry->name, "\"#")) {
      entry->name = entry->name.substr(1, entry->name.size() - 2);
      span = search.next(*entry);
    }
    if (!entry || !span) throw Error("Catch2's lists of cases and of their names do not agree");
    entries.push_back(std::move(*entry));
    spans.push_back(*span);
  }
  const auto known = unwrapped_tags(list->rest);
  for (size_t at = 0; at < entries.size(); ++at) {
    const size_t end = at + 1 < spans.size() ? spans[at + 1].begin : list->wrapped.size();
    entries[at].tags =
        printed_tags(list->wrapped.substr(spans[at].end, end - spans[at].end), known);
  }
  return entries;
}

}  // namespace gpu_sharding
