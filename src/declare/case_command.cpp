#include "declare/case_command.h"

namespace gpu_sharding {

void add_programs(Matrix& matrix, const Arguments& call) {
  constexpr std::string_view kTargetFile = "$<TARGET_FILE:";
  const auto add = [&](const std::string& name) {
    if (!name.empty() && has_only_word_characters_or(name, ".:+-")) matrix.programs.push_back(name);
  };
  const Strings words = call.all("COMMAND");
  for (const std::string& word : words) {
    for (size_t at = 0; (at = word.find(kTargetFile, at)) != std::string::npos;) {
      at += kTargetFile.size();
      add(word.substr(at, word.find('>', at) - at));
    }
    if (&word == words.data() || contains(word, "/")) add(word.substr(word.rfind('/') + 1));
  }
}

void read_command(Matrix& matrix, const Arguments& arguments, const Context& context) {
  matrix.emulator = arguments.declaration().emulator;
  if (const auto target = arguments.one("TARGET")) {
    matrix.programs.push_back(*target);
    matrix.command.push_back(
        Template::literal(arguments.declaration().target_file.value_or(*target)));
    for (const std::string& word : arguments.all_evaluated("EXTRA_ARGS")) {
      matrix.command.push_back(read_rank_template(word, arguments.place("EXTRA_ARGS"), context));
    }
    return;
  }
  arguments.require_one_of({"COMMAND"});
  add_programs(matrix, arguments);
  const Place place = arguments.place("COMMAND");
  const Strings words = arguments.all_evaluated("COMMAND");
  if (arguments.all("COMMAND").front().empty()) throw Error(place, "the program's name is empty");
  for (const std::string& word : words) {
    matrix.command.push_back(read_rank_template(word, place, context));
  }
  if (const auto& file = arguments.declaration().target_file) {
    matrix.command.front() = Template::literal(*file);
  }
  matrix.expand_lists = arguments.has("COMMAND_EXPAND_LISTS");
}

}  // namespace gpu_sharding
