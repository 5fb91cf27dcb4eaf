#pragma once

#include "harness/harness.h"

namespace gpu_sharding {

/// A case as Catch2 lists it.
struct Catch2Entry {
  std::string name;
  std::string tags;  ///< Such as `[a][b]`.
  std::string file;
  std::string line;
  std::string class_name = {};  ///< Only version 3 lists the fixture.
};

/// Splits text such as `[a][b]` into tags without brackets.
Strings split_catch2_tags(std::string_view text);

/// Reads the XML that version 3 writes when it lists its cases. Throws if that is damaged.
std::vector<Catch2Entry> parse_catch2_xml_listing(std::string_view xml);

/// Returns the cases of a program of this major version. The result does not depend on the order of
/// the entries, which can be random.
Listing catch2_listing(std::vector<Catch2Entry> entries, int version);

}  // namespace gpu_sharding
