#include "declare/context.h"

#include "base/number.h"
#include "expr/lex.h"
#include "expr/parse.h"

namespace gpu_sharding {

std::optional<Expression> read_predicate(const Arguments& arguments, std::string_view keyword,
                                         Scope& scope) {
  const auto text = arguments.one(keyword);
  if (!text) return std::nullopt;
  return scope.resolve_condition(parse_expression(*text, arguments.place(keyword)));
}

std::optional<ArchList> read_archs(const Arguments& arguments) {
  if (!arguments.has("ARCH")) return std::nullopt;
  ArchList list{arguments.place("ARCH"), {}};
  for (const std::string& typed : split(join(arguments.all("ARCH"), ";") + ";", ';')) {
    if (!typed.empty()) list.archs.push_back(at_place(list.place, [&] { return Arch(typed); }));
  }
  if (list.archs.empty()) throw Error(list.place, "the list of architectures is empty");
  return list;
}

std::optional<std::string> read_regex(const Arguments& arguments, std::string_view keyword) {
  auto pattern = arguments.one(keyword);
  if (!pattern) return std::nullopt;
  const Place place = arguments.place(keyword);
  if (pattern->empty()) throw Error(place, "an empty regular expression matches any output");
  at_place(place, [&] { return Regex(*pattern); });
  return pattern;
}

Template read_template(std::string text, const Place& place, const Context& context,
                       const Strings& locals) {
  for (const std::string& root : {context.manifest.binary_dir, context.manifest.source_dir}) {
    if (root.find_first_of("{}") == std::string::npos) continue;
    text = replace_all(text, root, replace_all(replace_all(root, "{", "{{"), "}", "}}"));
  }
  Template result(text, place, context.scope, locals);
  const auto check_children = [&](const Node& node) {
    for (const Node& child : node.children) {
      if (child.name != "case.dir" &&
          !(child.kind == Node::Kind::Local && has(locals, child.name) &&
            (child.name == "port" || child.name == "pid")))
        continue;
      throw Error(place, cat("{", child.name, "} must stand alone in its braces"),
                  cat("the ", child.name == "case.dir" ? "folder" : child.name,
                      " is chosen only when the case starts"));
    }
    return false;
  };
  result.any_field(check_children);
  return result;
}

Template read_rank_template(const std::string& text, const Place& place, const Context& context) {
  return read_template(text, place, context, context.launch_names);
}

void refuse_case_folder(const Template& text, const Place& place) {
  if (!text.any_field([](const Node& node) { return node.name == "case.dir"; })) return;
  throw Error(place, "{case.dir} exists only while the case runs",
              "it is for the command, ENVIRONMENT, WORKING_DIRECTORY and ON_TIMEOUT");
}

int read_exit_code(const std::string& typed, const Place& place) {
  const auto code = parse_integer(typed);
  if (code && *code >= 1 && *code <= 255) return static_cast<int>(*code);
  throw Error(place, cat(quote(typed), " is not an exit code from 1 to 255"));
}

void check_identifier(const std::string& name, const Place& place) {
  if (is_reserved_word(name)) {
    throw Error(place, cat(quote(name), " is a word of the expression language"),
                cat("choose another name, such as ", quote(name + "_")));
  }
  if (!is_identifier(name)) {
    throw Error(place, cat(quote(name), " cannot be a name"),
                "use letters, digits and '_', and start with no digit");
  }
}

}  // namespace gpu_sharding
