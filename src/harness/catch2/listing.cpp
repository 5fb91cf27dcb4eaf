#include "harness/catch2/listing.h"

#include <set>
#include <tuple>

#include "harness/catch2/specs.h"
#include "harness/catch2/xml.h"

namespace gpu_sharding {
namespace {

class Catch2XmlListing : public XmlHandler {
 public:
  void open(const Path& path) override {
    if (path[0].name != "MatchingTests") throw Error("Catch2 has written no listing");
    if (path.size() == 2) entries.emplace_back();
  }

  void text(const Path& path, std::string_view piece) override {
    if (path.size() < 3) return;
    const std::string& field = path.back().name;
    Catch2Entry& entry = entries.back();
    if (field == "Name") entry.name += piece;
    if (field == "Tags") entry.tags += piece;
    if (field == "File") entry.file += piece;
    if (field == "Line") entry.line += piece;
    if (field == "ClassName") entry.class_name += piece;
  }

  void close(const Path& /*path*/) override {}

  std::vector<Catch2Entry> entries;
};

/// Puts the entries into the report's spelling and into order. Those that no report tells apart
/// become one case.
void normalise_catch2_entries(std::vector<Catch2Entry>& entries) {
  for (Catch2Entry& entry : entries) {
    entry.file.erase(0, entry.file.rfind('/') + 1);
    for (std::string* text : {&entry.name, &entry.tags, &entry.file, &entry.class_name})
      *text = catch2_name(*text);
  }
  const auto reported = [](const Catch2Entry& e) {
    return std::tie(e.name, e.tags, e.file, e.line);
  };
  sort_by(entries, [&](const Catch2Entry& a, const Catch2Entry& b) {
    return reported(a) == reported(b) ? a.class_name < b.class_name : reported(a) < reported(b);
  });
  const auto is_same = [&](const auto& a, const auto& b) { return reported(a) == reported(b); };
  entries.erase(std::unique(entries.begin(), entries.end(), is_same), entries.end());
}

/// Version 2 gives a hidden case the tag `!hide` beside `.`, and sorts tags in its own way.
Strings catch2_tags_of(const Catch2Entry& entry) {
  Strings tags = split_catch2_tags(entry.tags);
  tags.erase(std::remove(tags.begin(), tags.end(), "!hide"), tags.end());
  std::sort(tags.begin(), tags.end());
  return tags;
}

/// `rivals` are the other entries that the entry's name selects.
Catch2Key catch2_key_of(const Catch2Entry& entry, const std::vector<const Catch2Entry*>& rivals,
                        int version) {
  Catch2Key key{version, entry.name};
  // Version 2 lists tags in wrapped lines, so their text may differ from that in its report.
  if (version > 2) key.tags = entry.tags;
  std::set<std::string> narrowings;
  for (const Catch2Entry* rival : rivals) {
    narrowings.insert(
        catch2_narrowing(entry.name, catch2_tags_of(entry), rival->name, catch2_tags_of(*rival)));
    if (rival->name == entry.name && (!key.tags || rival->tags == entry.tags))
      key.place = catch2_place(entry.file, entry.line);
  }
  for (const std::string& narrowing : narrowings) key.narrowing += narrowing;
  return key;
}

/// A label is the name, and as much more as it takes to be unique. A place comes last, because it
/// changes when the file is edited.
void label_catch2_cases(Listing& listing, const std::vector<Catch2Entry>& entries) {
  for (int round = 0; round < 3; ++round) {
    std::map<std::string, size_t> uses;
    for (const ListedCase& listed : listing) ++uses[listed.label];
    for (size_t at = 0; at < listing.size(); ++at) {
      if (uses[listing[at].label] == 1) continue;
      const Catch2Entry& entry = entries[at];
      const Strings additions = {join(catch2_tags_of(entry), ","), entry.class_name,
                                 catch2_place(entry.file, entry.line)};
      const std::string& addition = additions[static_cast<size_t>(round)];
      if (!addition.empty()) listing[at].label += "/" + addition;
    }
  }
  std::set<std::string> taken;
  for (ListedCase& listed : listing) {
    while (!taken.insert(listed.label).second) listed.label += "_";
  }
}

}  // namespace

Strings split_catch2_tags(std::string_view text) {
  Strings tags;
  for (const std::string& part : split(text, ']')) {
    const size_t open = part.find('[');
    if (open != std::string::npos) tags.push_back(part.substr(open + 1));
  }
  return tags;
}

std::vector<Catch2Entry> parse_catch2_xml_listing(std::string_view xml) {
  Catch2XmlListing listing;
  XmlScanner scanner;
  scanner.read(xml, listing);
  if (!scanner.is_whole()) throw Error("Catch2's listing is damaged or cut short");
  return std::move(listing.entries);
}

Listing catch2_listing(std::vector<Catch2Entry> entries, int version) {
  normalise_catch2_entries(entries);
  std::multimap<std::string, const Catch2Entry*> by_lower_name;
  for (const Catch2Entry& entry : entries) by_lower_name.emplace(lower(entry.name), &entry);
  Listing listing;
  std::set<CaseId> ids;
  std::vector<Catch2Entry> listed;
  for (const Catch2Entry& entry : entries) {
    auto [other, end] = by_lower_name.equal_range(lower(entry.name));
    if (starts_with(entry.name, "*") || ends_with(entry.name, "*"))
      std::tie(other, end) = std::pair(by_lower_name.begin(), by_lower_name.end());
    std::vector<const Catch2Entry*> rivals;
    for (; other != end; ++other) {
      if (other->second != &entry && catch2_name_selects(entry.name, other->first))
        rivals.push_back(other->second);
    }
    CaseId id = catch2_key_of(entry, rivals, version).id();
    if (!ids.insert(id).second) continue;
    const Strings tags = catch2_tags_of(entry);
    const std::string items = join(tags, {&kItemSeparator, 1});
    listing.push_back({std::move(id),
                       cat(entry.file, "/", items),
                       {entry.name, items},
                       has(tags, "."),
                       entry.name.empty() ? " " : entry.name});
    listed.push_back(entry);
  }
  label_catch2_cases(listing, listed);
  return listing;
}

}  // namespace gpu_sharding
