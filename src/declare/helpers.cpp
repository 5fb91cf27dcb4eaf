#include "declare/helpers.h"

#include "declare/context.h"
#include "declare/signatures.h"
#include "expr/builtins.h"
#include "expr/parse.h"

namespace gpu_sharding {

void add_helper(Definitions& helpers, const Arguments& arguments) {
  arguments.require_one_of({"AS"});
  const std::string& name = arguments.positionals()[0];
  check_identifier(name, arguments.place());
  Definition helper{{}, parse_expression(arguments.all("AS")[0], arguments.place("AS"))};
  for (const std::string& argument : arguments.all("ARGS")) {
    check_identifier(argument, arguments.place("ARGS"));
    if (has(helper.arguments, argument)) {
      throw Error(arguments.place("ARGS"), cat("the argument ", quote(argument), " is repeated"));
    }
    helper.arguments.push_back(argument);
  }
  // The same definition may come again, as when several directories include one file.
  const Definition& kept = helpers.emplace(name, helper).first->second;
  if (kept.arguments != helper.arguments || kept.body.text != helper.body.text ||
      has_any(builtins(), [&](const Builtin& builtin) { return builtin.name == name; })) {
    throw Error(arguments.place(), cat(quote(name), " is already defined"), "choose another name");
  }
}

Expression declare_eval(const Manifest& manifest) {
  Definitions helpers;
  for (const Declaration& declaration : manifest.declarations) {
    const Arguments arguments = read_arguments(declaration);
    if (arguments.command() == Command::Define) add_helper(helpers, arguments);
    if (arguments.command() != Command::Eval) continue;
    const std::vector<Parameter> no_parameters;
    const Definitions no_derived;
    std::vector<Error> warnings;
    const Place place{declaration.call, arguments.positionals()[0]};
    return Scope("for parameters, it", no_parameters, no_derived, helpers, warnings)
        .resolve(parse_expression(arguments.positionals()[1], place));
  }
  throw Error("the manifest has no gpu_sharding_eval() call");
}

}  // namespace gpu_sharding
