#include "job/job_list.h"

#include "base/error.h"
#include "job/arguments.h"

namespace gpu_sharding {

// A NUL ends each field. A field is `+` and an argument, or is empty for the model's argument at
// that position. The field `.` ends an entry, and the first entry is the model.
void append_list_entry(std::string& entries, const Strings& arguments, const Strings& model) {
  for (size_t at = 0; at < arguments.size(); ++at) {
    if (at >= model.size() || arguments[at] != model[at]) entries.append("+").append(arguments[at]);
    entries += '\0';
  }
  entries.append(".", 2);
}

std::string job_list_to_text(const Strings& model, std::string_view entries) {
  std::string text;
  append_list_entry(text, model, {});
  return text.append(entries).append("end");
}

std::vector<Job> job_list_from_text(std::string_view text) {
  std::vector<Job> jobs;
  Strings model;
  Strings arguments;
  for (size_t end = 0; (end = text.find('\0')) != std::string_view::npos;
       text.remove_prefix(end + 1)) {
    std::string_view field = text.substr(0, end);
    if (strip_prefix(field, "+")) {
      arguments.emplace_back(field);
    } else if (field.empty() && arguments.size() < model.size()) {
      arguments.push_back(model[arguments.size()]);
    } else if (field != ".") {
      break;
    } else if (model.empty()) {
      model.swap(arguments);
    } else {
      jobs.push_back(job_from_arguments(arguments));
      arguments.clear();
    }
  }
  if (text != "end" || jobs.empty() || !arguments.empty()) throw Error("a batch's file is damaged");
  return jobs;
}

}  // namespace gpu_sharding
