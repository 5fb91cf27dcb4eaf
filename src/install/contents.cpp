#include "install/contents.h"

#include "base/number.h"
#include "base/path.h"
#include "declare/command.h"
#include "os/files.h"
#include "plan/jobs.h"

namespace gpu_sharding {
namespace {

constexpr std::string_view kFilesHint = "add it to FILES of gpu_sharding_install()";

/// Says whether a link to `text` stays within the folder that is being copied. `from` is the link's
/// own folder, relative to that one.
bool stays_inside(const std::string& from, const std::string& text) {
  int depth = 0;
  for (const std::string& step : split(cat(from, "/", text), '/')) {
    if (step == ".." && --depth < 0) return false;
    if (step != ".." && step != "." && !step.empty()) ++depth;
  }
  return !starts_with(text, "/");
}

/// Adds the links below `folder` that would break if they were copied as links. `within` are the
/// real paths of the folders that led here; a link back to one would be followed for ever.
void add_outward_links(std::set<std::string>& links, const std::string& folder, Strings within) {
  within.push_back(os::real_path(folder));
  for (const std::string& path : os::files_below(folder)) {
    const auto text = os::link_text(path);
    if (!text) continue;
    const std::string target = os::real_path(path);
    const auto is_circle = [&](const std::string& real) { return is_at_or_below(real, target); };
    if (target.empty() || stays_inside(os::parent_path(path).substr(folder.size()), *text) ||
        has_any(within, is_circle))
      continue;
    links.insert(path);
    if (os::is_folder(path)) add_outward_links(links, path, within);
  }
}

/// Warns of each required fixture that no matrix provides. Plain tests are not installed, so CTest
/// would run the cases without their set-up.
void warn_of_lost_fixtures(std::vector<Error>& warnings, const Plan& plan) {
  std::set<std::string> known;
  std::map<std::string, Place> required;
  for (const MatrixPlan& part : plan.matrices) {
    for_each_case(
        plan, part, [](const CasePlan&) { return true; },
        [&](const Case& current, const CasePlan&) {
          for (const char* property : {"FIXTURES_SETUP", "FIXTURES_CLEANUP"}) {
            for (const std::string& name : current.listed(property)) known.insert(name);
          }
          for (const std::string& name : current.listed("FIXTURES_REQUIRED"))
            required.emplace(name, part.matrix->place);
        });
  }
  for (const auto& [name, place] : required) {
    if (known.count(name) != 0) continue;
    warnings.emplace_back(place, cat("no installed test sets up the fixture ", quote(name)),
                          "adopt its test, or declare it with gpu_sharding_add_test()");
  }
}

class ContentsGatherer {
 public:
  ContentsGatherer(const Manifest& manifest, const Relocation& relocation)
      : manifest_(manifest), relocation_(relocation) {}

  TreeContents gather(const Plan& plan, const Strings& extras) {
    contents_.files.insert(extras.begin(), extras.end());
    for (const std::string& path : extras) add_outward_links(contents_.links, path, {});
    warn_of_lost_fixtures(contents_.warnings, plan);
    for (const Directory& directory : manifest_.directories)
      contents_.folders.insert(directory.binary_dir);
    for (const Declaration& declaration : manifest_.declarations) add_declaration(declaration);
    for (const MatrixPlan& part : plan.matrices) {
      for_each_case(
          plan, part, [](const CasePlan& planned) { return !planned.barred; },
          [&](const Case& current, const CasePlan&) { add_case(plan, current); });
    }
    for (const auto& [path, place] : mentioned_)
      errors_.attempt([&, &at = place, &text = path] { check(text, at); });
    for (const auto& [typed, place] : relative_) {
      const std::string path = os::absolute_path(typed);
      if (is_installed(path) || !os::is_file(path)) continue;
      contents_.warnings.emplace_back(place,
                                      cat("a case may read ", path, ", which is not installed"),
                                      cat("if it does, ", kFilesHint));
    }
    if (!unbuilt_variants_.empty()) {
      contents_.warnings.emplace_back(
          cat(count_of(unbuilt_variants_.size(), "variant is", "variants are"),
              " not built, such as ", *unbuilt_variants_.begin()),
          "their cases will fail if they are run");
    }
    errors_.throw_if_any();
    return std::move(contents_);
  }

 private:
  void add_declaration(const Declaration& declaration) {
    const Call& call = *declaration.call;
    const Command command = command_of(declaration);
    if (command == Command::Install || command == Command::Variants || call.arguments.empty())
      return;
    const Place place{declaration.call, call.arguments[call.arguments[0] == "NAME" ? 1 : 0]};
    if (declaration.target_file) add_program(*declaration.target_file, place);
    if (const auto table = table_argument(declaration)) {
      contents_.files.insert(table_path(manifest_, declaration, *table));
      return;
    }
    for (size_t at = 0; at < call.arguments.size(); ++at) {
      const std::string& text = declaration.value_of(at);
      if (command == Command::Adopt && at > 0 && call.arguments[at - 1] == "DIRECTORY") continue;
      const bool is_program = contains(call.arguments[at], "$<TARGET_FILE:") ||
                              (at > 0 && call.arguments[at - 1] == "COMMAND");
      for (const std::string& path : relocation_.paths_in(text)) {
        if (contains(relocation_.place_of(path), "{")) continue;  // Each case has its own.
        is_program ? add_program(path, place) : mention(path, place);
      }
    }
  }

  void add_case(const Plan& plan, const Case& current) {
    const Place& place = current.matrix().place;
    if (const ProjectTest* test = current.adopted()) {
      add_files_of(*test, place);
    } else {
      for (const Cell* cell : current.bindings().cells) refuse_path_as_value(cell->text, place);
    }
    Job job;
    try {
      job = make_job(plan, manifest_, current);
      for (const std::string& path : inputs_of(current)) add_input(path, place);
    } catch (const UnknownFact&) {
      return;
    }
    if (job.variant && !os::is_file(job.variant->file)) {
      if (!job.variant->file.empty()) unbuilt_variants_.insert(job.variant->target);
      return;
    }
    if (job.variant) add_program(job.variant->file, place);
    if (relocation_.is_in_build(job.directory)) contents_.folders.insert(job.directory);
    if (relocation_.is_in_project(job.directory)) mention(job.directory, place);
    working_directories_.insert(job.directory);
    if (job.mpiexec) add_program(job.mpiexec->program, place);
    for (const Process& process : job.processes) add_process(process, job.directory, place);
    if (!job.on_timeout.empty()) add_process({job.on_timeout, {}}, job.directory, place);
  }

  /// Nobody has listed the files that an adopted test needs, so all that it names go with it.
  void add_files_of(const ProjectTest& test, const Place& place) {
    for (const std::string& file : test.targets) add_program(file, place);
    const std::string directory = test.property("WORKING_DIRECTORY").value_or(test.folder);
    for (const Strings& words :
         {test.command, test.listed("ENVIRONMENT"), test.listed("ENVIRONMENT_MODIFICATION"),
          test.listed("REQUIRED_FILES")}) {
      for (const std::string& word : words) {
        Strings paths = relocation_.paths_in(word);
        for (const std::string& path : paths) mention(path, place);
        paths.push_back(word.substr(word.find('=') + 1));
        for (const std::string& typed : paths) {
          const std::string path = normal_path(typed, directory);
          if (relocation_.is_in_project(path) && os::is_file(path)) contents_.files.insert(path);
        }
      }
    }
  }

  void add_process(const Process& process, const std::string& directory, const Place& place) {
    if (contains(process.command.at(0), "/"))
      add_program(path_from(directory, process.command[0]), place);
    for (const Strings* words : {&process.command, &process.environment}) {
      for (const std::string& word : *words) {
        for (const std::string& path : relocation_.paths_in(word)) mention(path, place);
        const std::string value = word.substr(word.find('=') + 1);
        if (!starts_with(value, "/") && !is_digits(value) && relative_.size() < kMostLookedAt)
          relative_.try_emplace(path_from(directory, value), place);
      }
    }
  }

  /// Throws if a parameter's value holds a path of the project. The case's name, and with it its
  /// sample and its shard, would change with the tree's place.
  void refuse_path_as_value(const std::string& value, const Place& place) const {
    if (relocation_.paths_in(value).empty()) return;
    throw Error(place,
                cat("the value ", quote(value), " points back into the source or build tree"),
                "put the folder in the command, and only the file's name in the parameter");
  }

  void add_input(const std::string& path, const Place& place) {
    if (!inputs_.insert(path).second) return;
    errors_.attempt([&] {
      require_installable(path, manifest_, place);
      contents_.files.insert(path);
      add_outward_links(contents_.links, path, {});
    });
  }

  void add_program(const std::string& typed, const Place& place) {
    if (!programs_.insert(typed).second) return;
    const std::string path = os::absolute_path(typed);
    if (!relocation_.is_in_project(path)) {
      contents_.needed_elsewhere.insert(path);
      return;
    }
    contents_.files.insert(path);
    errors_.attempt([&] {
      if (!os::is_file(path)) throw Error(place, cat(path, " does not exist"), "build it first");
    });
  }

  void mention(const std::string& path, const Place& place) { mentioned_.try_emplace(path, place); }

  /// Says whether the path is installed, by itself or with a folder above it.
  bool is_installed(std::string path) const {
    for (; path.size() > 1; path = os::parent_path(path)) {
      if (contents_.files.count(path) != 0) return true;
    }
    return false;
  }

  /// Checks a path of the project that a case mentions. It throws if the path would be left behind,
  /// but only warns of a folder or a missing file in the build tree, which the cases may write.
  void check(const std::string& typed, const Place& place) {
    const std::string path = os::absolute_path(typed);
    if (is_installed(path)) return;
    const auto next = contents_.files.lower_bound(path + "/");
    const bool holds_contents = next != contents_.files.end() && is_at_or_below(*next, path);
    const bool is_folder = os::is_folder(path);
    if (is_folder && manifest_.find_directory(path)) return;
    if (is_folder && holds_contents) return check_whole(path, place);
    const bool in_build = relocation_.is_in_build(path);
    const std::string what =
        cat(working_directories_.count(typed) != 0 ? "its WORKING_DIRECTORY" : "it",
            " points back into the ", in_build ? "build" : "source", " tree, at ", path);
    if (!in_build || os::is_file(path)) {
      throw Error(place, what,
                  cat(kFilesHint, "; if the cases write it, give them a relative path"));
    }
    contents_.folders.insert(is_folder ? path : os::parent_path(path));
    contents_.warnings.emplace_back(
        place, cat(what, is_folder ? ", which is installed empty" : ", which does not exist"),
        cat("if the cases read it, ", kFilesHint));
  }

  /// Warns if only a part of the folder is installed.
  void check_whole(const std::string& folder, const Place& place) {
    if (os::is_file(folder + "/CMakeLists.txt")) return;  // It has sources, and not only data.
    for (const std::string& path : os::files_below(folder)) {
      if (is_installed(path)) continue;
      contents_.warnings.emplace_back(place, cat(folder, " is installed in part, without ", path),
                                      cat("if the cases read all of it, ", kFilesHint));
      return;
    }
  }

  static constexpr size_t kMostLookedAt = 10'000;

  const Manifest& manifest_;
  const Relocation& relocation_;
  TreeContents contents_;
  ErrorCollector errors_;
  std::set<std::string> programs_;
  std::set<std::string> inputs_;
  std::set<std::string> unbuilt_variants_;
  std::set<std::string> working_directories_;
  std::map<std::string, Place> mentioned_;
  std::map<std::string, Place> relative_;  ///< Arguments that may be names of files.
};

}  // namespace

TreeContents gather_contents(const Plan& plan, const Manifest& manifest,
                             const Relocation& relocation, const Strings& extras) {
  return ContentsGatherer(manifest, relocation).gather(plan, extras);
}

void require_installable(const std::string& path, const Manifest& manifest, const Place& place) {
  if (!os::is_file(path) && !os::is_folder(path)) throw Error(place, cat(path, " does not exist"));
  if (is_at_or_below(manifest.binary_dir, path)) {
    throw Error(place, cat(path, " holds the whole build"),
                "name the files and folders that the cases read");
  }
}

std::optional<size_t> table_argument(const Declaration& declaration) {
  if (command_of(declaration) != Command::Param) return std::nullopt;
  const Call& call = *declaration.call;
  for (size_t at = 0; at + 1 < call.arguments.size(); ++at) {
    if (call.arguments[at] == "VALUES" || call.arguments[at] == "COMMAND") break;
    if (call.arguments[at] == "FILE") return at + 1;
  }
  return std::nullopt;
}

std::string table_path(const Manifest& manifest, const Declaration& declaration, size_t argument) {
  return os::absolute_path(declaration.call->arguments[argument],
                           manifest.directories[declaration.directory].source_dir);
}

}  // namespace gpu_sharding
