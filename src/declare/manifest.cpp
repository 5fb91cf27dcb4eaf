#include "declare/manifest.h"

#include <unordered_map>

#include "base/hash.h"
#include "base/number.h"
#include "base/path.h"

namespace gpu_sharding {
namespace {

constexpr std::string_view kManifestHeader = "gpu-sharding manifest 1\n";

[[noreturn]] void refuse_manifest() {
  throw Error("the manifest is damaged, or was written by another release",
              "run cmake again to write it anew");
}

size_t to_index(std::string_view digits, size_t limit) {
  const auto number = is_digits(digits) ? parse_integer(digits) : std::nullopt;
  if (!number || static_cast<size_t>(*number) >= limit) refuse_manifest();
  return static_cast<size_t>(*number);
}

/// Reads one record, in which each field is `<size>:<bytes> ` and a newline follows the last.
Strings take_record(std::string_view& rest) {
  Strings fields;
  while (!strip_prefix(rest, "\n")) {
    const size_t colon = rest.find(':');
    if (colon == std::string_view::npos) refuse_manifest();
    const size_t size = to_index(rest.substr(0, colon), rest.size() - colon);
    fields.emplace_back(rest.substr(colon + 1, size));
    rest.remove_prefix(colon + 1 + size);
    if (!strip_prefix(rest, " ")) refuse_manifest();
  }
  return fields;
}

std::string record_text(const Strings& fields) {
  std::string text;
  for (const std::string& field : fields) text += cat(field.size(), ":", field, " ");
  return text + "\n";
}

void set_value(Declaration& target, std::string_view key, const std::string& text) {
  if (strip_prefix(key, "variant ")) {
    target.variant_files.emplace(key, text);
  } else if (key == "stale") {
    target.stale_variants.insert(text);
  } else if (key == "emulator") {
    target.emulator = split(text, ';');
  } else if (key != "target") {
    target.evaluated[to_index(key, target.call->arguments.size())] = text;
  } else if (!text.empty()) {
    target.target_file = text;
  }
}

std::string declaration_text(const Declaration& declaration) {
  const Call& call = *declaration.call;
  Strings fields = {"call", call.command, call.file, cat(declaration.directory)};
  fields.insert(fields.end(), call.arguments.begin(), call.arguments.end());
  std::string text = record_text(fields);
  if (const auto& mpiexec = declaration.mpiexec) {
    text += record_text({"mpiexec", mpiexec->program, mpiexec->count_flag,
                         join(mpiexec->preflags, ";"), join(mpiexec->postflags, ";")});
  }
  if (declaration.target_file) text += record_text({"value", "target", *declaration.target_file});
  for (const auto& [argument, value] : declaration.evaluated)
    text += record_text({"value", cat(argument), value});
  for (const auto& [target, file] : declaration.variant_files)
    text += record_text({"value", "variant " + target, file});
  for (const std::string& target : declaration.stale_variants)
    text += record_text({"value", "stale", target});
  return text;
}

std::string test_text(const ProjectTest& test) {
  const auto with_kind = [](const char* kind, Strings fields) {
    fields.insert(fields.begin(), kind);
    return record_text(fields);
  };
  std::string text =
      record_text({"test", test.name, test.folder, cat(test.directory.value_or(0)), test.place}) +
      with_kind("test-command", test.command) + with_kind("test-targets", test.targets);
  for (const auto& [key, value] : test.properties)
    text += record_text({"test-property", key, value});
  return text;
}

class ManifestReader {
 public:
  Manifest read(std::string_view rest, const std::string& top) {
    const bool installed = contains(rest.substr(0, 200), kTreeToken);
    if (!strip_prefix(rest, kManifestHeader)) refuse_manifest();
    // The closing record tells a whole file from one that was cut at a line's end.
    for (Strings record; (record = take_record(rest)) != Strings{"end"};) {
      for (size_t i = 0; installed && i < record.size(); ++i)
        record[i] = replace_all(record[i], kTreeToken, top);
      add(std::move(record));
    }
    const auto lacks_command = [](const ProjectTest& test) { return test.command.empty(); };
    if (has_any(tests_, lacks_command)) refuse_manifest();
    if (installed) manifest_.tests = std::make_shared<const ProjectTests>(std::move(tests_));
    return std::move(manifest_);
  }

 private:
  void add(Strings record) {
    const auto is = [&](std::string_view kind, size_t fields) {
      return record.size() > fields && record[0] == kind;
    };
    if (is("call", 3)) {
      add_call(std::move(record));
    } else if (is("project", 4)) {
      manifest_.source_dir = record[1];
      manifest_.binary_dir = record[2];
      manifest_.multi_config = record[3] == "1";
      manifest_.configurations = split(record[4], ';');
    } else if (is("setting", 2)) {
      manifest_.settings[record[1]] = record[2];
    } else if (is("directory", 3)) {
      Directory directory{record[1], std::nullopt, record[3]};
      if (!record[2].empty()) directory.parent = to_index(record[2], manifest_.directories.size());
      manifest_.directories.push_back(directory);
    } else if (is("mpiexec", 4) && !manifest_.declarations.empty()) {
      const auto flags = [](const std::string& list) {
        return split(replace_all(list, " ", ";"), ';');
      };
      manifest_.declarations.back().mpiexec = {record[1], record[2].empty() ? "-n" : record[2],
                                               flags(record[3]), flags(record[4])};
    } else if (is("value", 2) && !manifest_.declarations.empty()) {
      set_value(manifest_.declarations.back(), record[1], record[2]);
    } else if (is("generated", 1)) {
      manifest_.generated_files.push_back(record[1]);
    } else if (is("built", 2)) {
      manifest_.targets_by_file.emplace(record[1], record[2]);
    } else if (is("others", 2)) {
      add_others(std::move(record));
    } else if (is("untested", 1)) {
      manifest_.directories[to_index(record[1], manifest_.directories.size())].has_testing = false;
    } else if (is("ctest", 1)) {
      manifest_.ctest = record[1];
    } else if (is("emulator", 1) && !manifest_.declarations.empty()) {
      manifest_.declarations.back().emulator = split(record[1], ';');
    } else {
      add_about_test(record);
    }
  }

  void add_about_test(const Strings& record) {
    const auto is = [&](std::string_view kind, size_t fields) {
      return record.size() > fields && record[0] == kind && (kind == "test" || !tests_.empty());
    };
    if (is("test", 4)) {
      tests_.push_back(
          {record[1], {}, record[2], to_index(record[3], manifest_.directories.size())});
      tests_.back().place = record[4];
    } else if (is("test-command", 1)) {
      tests_.back().command.assign(record.begin() + 1, record.end());
    } else if (is("test-targets", 0)) {
      tests_.back().targets.assign(record.begin() + 1, record.end());
    } else if (is("test-property", 2)) {
      tests_.back().properties.emplace_back(record[1], record[2]);
    } else {
      refuse_manifest();
    }
  }

  void add_others(Strings record) {
    record.resize(5);
    const Strings names = split(record[1], ';');
    manifest_.other_tests.insert(manifest_.other_tests.end(), names.begin(), names.end());
    for (std::string& label : split(record[2], ';')) manifest_.directory_labels.push_back(label);
    const bool has_scripts = !record[4].empty();
    manifest_.has_test_scripts = manifest_.has_test_scripts || has_scripts;
    if (record[3].empty()) return;
    Directory& directory = manifest_.directories[to_index(record[3], manifest_.directories.size())];
    directory.tests = names;
    directory.has_test_scripts = has_scripts;
  }

  void add_call(Strings record) {
    Declaration declaration;
    declaration.directory = to_index(record[3], manifest_.directories.size());
    record[3].clear();
    const size_t twins = seen_[hash_text(join(record, "\n"))]++;
    std::string_view shown_file = record[2];
    strip_prefix(shown_file, manifest_.source_dir + "/");
    Call call{record[1], record[2], std::string(shown_file), {}, twins};
    call.arguments.assign(std::make_move_iterator(record.begin() + 4),
                          std::make_move_iterator(record.end()));
    declaration.call = std::make_shared<const Call>(std::move(call));
    manifest_.declarations.push_back(std::move(declaration));
  }

  Manifest manifest_;
  ProjectTests tests_;
  std::unordered_map<uint64_t, size_t> seen_;
};

}  // namespace

bool Manifest::is_within(size_t directory, size_t ancestor) const {
  for (std::optional<size_t> at = directory; at; at = directories[*at].parent) {
    if (*at == ancestor) return true;
  }
  return false;
}

std::string Manifest::place_of(size_t directory) const {
  const Directory& own = directories[directory];
  const bool is_fetched =
      !is_at_or_below(source_dir, binary_dir) && is_at_or_below(own.source_dir, binary_dir);
  const bool is_source = is_at_or_below(own.source_dir, source_dir) && !is_fetched;
  std::string_view path = is_source ? own.source_dir : own.binary_dir;
  strip_prefix(path, is_source ? source_dir : binary_dir);
  strip_prefix(path, "/");
  return path.empty() ? "." : std::string(path);
}

std::optional<size_t> Manifest::find_directory(const std::string& path) const {
  for (size_t number = 0; number < directories.size(); ++number) {
    if (directories[number].binary_dir == path) return number;
  }
  return std::nullopt;
}

Manifest parse_manifest(std::string_view text, const std::string& top) {
  return ManifestReader().read(text, top);
}

std::string manifest_to_text(const Manifest& manifest) {
  std::string text(kManifestHeader);
  text += record_text({"project", manifest.source_dir, manifest.binary_dir,
                       manifest.multi_config ? "1" : "0", join(manifest.configurations, ";")});
  for (const auto& [name, value] : manifest.settings) text += record_text({"setting", name, value});
  for (const Directory& directory : manifest.directories) {
    text += record_text({"directory", directory.binary_dir,
                         directory.parent ? cat(*directory.parent) : "", directory.source_dir});
  }
  for (const Declaration& declaration : manifest.declarations)
    text += declaration_text(declaration);
  for (const auto& [file, target] : manifest.targets_by_file)
    text += record_text({"built", file, target});
  for (size_t at = 0; manifest.tests && at < manifest.tests->size(); ++at)
    text += test_text((*manifest.tests)[at]);
  return text + record_text({"end"});
}

void add_generated(Manifest& manifest, std::string_view text) {
  if (!strip_suffix(text, "\x1e")) refuse_manifest();
  for (const std::string& entry : split(text, '\x1e')) {
    const Strings fields = split(entry, '\x1f');
    if (fields.size() != 3) refuse_manifest();
    if (std::string_view target = fields[1]; strip_prefix(target, "file ")) {
      manifest.targets_by_file.emplace(fields[2], target);
      continue;
    }
    set_value(manifest.declarations[to_index(fields[0], manifest.declarations.size())], fields[1],
              fields[2]);
  }
}

}  // namespace gpu_sharding
