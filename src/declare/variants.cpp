#include "declare/variants.h"

#include "declare/parameters.h"

namespace gpu_sharding {

void add_variants(Matrix& matrix, const Arguments& arguments, const Context& context) {
  arguments.require_one_of({"PARAMS"});
  arguments.require_one_of({"SOURCES"});
  if (matrix.variants)
    throw Error(arguments.place(), cat(matrix.name, " already has variants"),
                "name all their parameters in one call");
  if (matrix.is_listed_late) {
    throw Error(arguments.place(),
                cat("the cases of ", matrix.name, " are not known until ctest starts"),
                "targets are made while configuring, so give its parameters VALUES or a FILE");
  }
  const auto is_variant = [](const Node& node) {
    return node.kind == Node::Kind::Local && node.name == "variant";
  };
  if (!has_any(matrix.command, [&](const Template& word) { return word.any_field(is_variant); })) {
    throw Error(arguments.place(), cat("the command of ", matrix.name, " does not run a variant"),
                "write {variant} as its program");
  }
  const auto read = [&](std::string_view keyword, const Strings& texts) {
    std::vector<Template> templates;
    const Place place = arguments.place(keyword);
    for (const std::string& text : texts) {
      if (!templates.emplace_back(text, place, context.scope).any_field(is_case_value)) continue;
      throw Error(place,
                  "a variant is built for several cases, so it cannot have one case's values",
                  "pass {case.name}, {case.seed} or {case.dir} in the COMMAND");
    }
    return templates;
  };
  Strings fields;
  Strings definitions = arguments.all("DEFINITIONS");
  for (const std::string& name : arguments.all("PARAMS")) {
    require_parameter(matrix, name, arguments.place("PARAMS"));
    fields.push_back(cat("{", name, "}"));
    if (!arguments.has("DEFINITIONS")) definitions.push_back(cat(upper(name), "=", fields.back()));
  }
  const Declaration& declaration = arguments.declaration();
  if (matrix.command.front().any_field(is_variant)) matrix.emulator = declaration.emulator;
  matrix.variants =
      Variants{arguments.place(),
               static_cast<size_t>(&declaration - context.manifest.declarations.data()),
               read("PARAMS", fields),
               read("SOURCES", arguments.all("SOURCES")),
               read("DEFINITIONS", definitions),
               read("LINK_LIBRARIES", arguments.all("LINK_LIBRARIES")),
               declaration.variant_files,
               declaration.stale_variants};
}

}  // namespace gpu_sharding
