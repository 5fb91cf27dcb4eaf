#include "keys/key_maker.h"

#include "base/path.h"
#include "keys/named_paths.h"
#include "os/spawn.h"

namespace gpu_sharding {

class KeyMaker::Builder {
 public:
  Builder(KeyMaker& maker, const Job& job, const VariableReader& variable)
      : maker_(maker), job_(job), recipe_(job.recording.value().key.value()), variable_(variable) {}

  Key build(const BatchMember& member, bool is_partial) {
    if (job_.variant && job_.variant->is_stale) throw Doubt{"its variant is stale"};
    for (const Process& process : job_.processes)
      is_partial ? add_words(process) : add_process(process);
    for (const std::string& input : recipe_.inputs) {
      const auto hash = maker_.contents_.of_path(command_for(input), true);
      if (!hash) throw Doubt{cat("its input ", input, " does not exist")};
      add(Key::Inputs, *hash);
    }
    add_text(Key::Arguments, job_.harness.value_or(""));
    add_text(Key::Arguments, member.id);
    add_text(Key::Options, job_.directory);
    add(Key::Options, recipe_.options);
    add(Key::Device, recipe_.device);
    add(Key::Driver, recipe_.driver);
    Key key{hash_text(member.test_name)};
    for (size_t part = 0; part < Key::kParts; ++part) {
      key.whole = scramble(key.whole ^ parts_[part]);
      key.parts[part] = static_cast<uint16_t>(parts_[part]);
    }
    return is_partial ? Key{key.whole, {}, true} : key;
  }

 private:
  void add(Key::Part part, uint64_t hash) { parts_[part] = scramble(parts_[part] ^ hash); }

  void add_text(Key::Part part, std::string_view text) {
    parts_[part] = hash_field(without_places(text, maker_.top_, maker_.source_), parts_[part]);
  }

  void add_words(const Process& process) {
    add_environment(process);
    for (const std::string& word : process.command) add_text(Key::Arguments, word);
  }

  void add_process(const Process& process) {
    add_environment(process);
    const Strings& words = process.command;
    started_.clear();
    const std::string own = add_started(Key::Program, words[recipe_.program_word]);
    for (const std::string& program : job_.recording->programs) {
      if (program != own && os::is_file(program)) add_program(Key::Program, program);
    }
    if (recipe_.program_word > 0) add_started(Key::Wrapper, words[0]);
    if (const auto& mpiexec = job_.mpiexec) {
      add_started(Key::Wrapper, mpiexec->program);
      for (const std::string& word : mpiexec->command(1)) add_word(Key::Wrapper, word);
    }
    for (size_t at = 0; at < words.size(); ++at)
      add_word(at < recipe_.program_word ? Key::Wrapper : Key::Arguments, words[at]);
    for (const auto& [name, value] : declared_) {
      // What is found by these two counts where it is named or loaded.
      if (value && name != "PATH" && name != "LD_LIBRARY_PATH") add_named_files(*value);
    }
  }

  void add_environment(const Process& process) {
    declared_.clear();
    for (const std::string& name : recipe_.variables) declared_[name] = variable_(name);
    for (const std::string& assignment : process.environment) {
      const size_t equals = assignment.find('=');
      if (equals != std::string::npos)
        declared_[assignment.substr(0, equals)] = assignment.substr(equals + 1);
    }
    changes_.clear();
    for (const auto& [name, value] : declared_) {
      changes_.push_back(value ? cat(name, "=", *value) : name);
      add_text(Key::Environment, changes_.back());
    }
  }

  os::Command command_for(const std::string& file) const {
    return {{file}, changes_, job_.directory};
  }

  /// Adds the program that this word starts, and returns its path.
  std::string add_started(Key::Part part, const std::string& word) {
    const auto file = starts_with(word, "/") ? word : os::program_file(command_for(word));
    if (!file) throw Doubt{cat("its program ", word, " is not found")};
    add_program(part, *file);
    started_.push_back(*file);
    return *file;
  }

  void add_program(Key::Part part, const std::string& file) {
    add(part, maker_.contents_.of_program(command_for(file)));
  }

  void add_word(Key::Part part, const std::string& word) {
    add_text(part, word);
    if (!has(started_, word)) add_named_files(word);
  }

  void add_named_files(const std::string& word) {
    // Another place of the tree may sort them otherwise, which a sum does not show.
    uint64_t sum = 0;
    for (const std::string& part : possible_paths(word)) {
      if (const auto hash = hash_of_named(part))
        sum += hash_field(without_places(part, maker_.top_, maker_.source_), *hash);
    }
    if (sum != 0) add(Key::Files, sum);
  }

  std::optional<uint64_t> hash_of_named(const std::string& part) {
    const std::string path = path_from(job_.directory, part);
    const auto holds_it = [&](const std::string& input) {
      return is_at_or_below(os::absolute_path(path), input);
    };
    if (has(started_, path)) return std::nullopt;
    const bool is_declared =
        has(job_.recording->programs, path) || has_any(recipe_.inputs, holds_it);
    if (const auto hash = maker_.contents_.of_path(command_for(path), is_declared)) return hash;
    // Only with INPUTS can the program be one that starts others by their names, such as `env`.
    if (recipe_.inputs.empty() || !is_letter(part[0]) || contains(part, "/")) return std::nullopt;
    const auto program = os::program_file(command_for(part));
    if (!program || has(started_, *program)) return std::nullopt;
    return maker_.contents_.of_path(command_for(*program), true);
  }

  KeyMaker& maker_;
  const Job& job_;
  const KeyRecipe& recipe_;
  const VariableReader& variable_;
  std::array<uint64_t, Key::kParts> parts_{};
  // These three are of the current process.
  std::map<std::string, std::optional<std::string>> declared_;
  Strings changes_;
  Strings started_;
};

std::string without_places(std::string_view text, const std::string& build,
                           const std::string& source) {
  if (source.empty() || !contains(text, "/")) return std::string(text);
  // One may lie within the other.
  if (build.size() >= source.size())
    return replace_all(replace_all(text, build, "\x1f"), source, "\x1e");
  return replace_all(replace_all(text, source, "\x1e"), build, "\x1f");
}

KeyMaker::KeyMaker(const std::string& folder, std::string source, std::string start)
    : contents_(folder, std::move(start)),
      top_(folder.substr(0, folder.rfind('/'))),
      source_(std::move(source)) {}

std::variant<Key, Doubt> KeyMaker::key_of(const Job& job, const BatchMember& member,
                                          const VariableReader& variable) {
  try {
    return Builder(*this, job, variable).build(member, false);
  } catch (const Doubt& doubt) {
    return doubt;
  }
}

std::optional<Key> KeyMaker::best_key_of(const Job& job, const BatchMember& member,
                                         const VariableReader& variable) {
  const auto& recipe = job.recording.value().key;
  if (!recipe) return std::nullopt;
  if (!recipe->is_partial) {
    const auto whole = key_of(job, member, variable);
    if (const Key* key = std::get_if<Key>(&whole)) return *key;
  }
  try {
    return Builder(*this, job, variable).build(member, true);
  } catch (const Doubt&) {
    return std::nullopt;
  }
}

}  // namespace gpu_sharding
