#pragma once

#include "harness/catch2/listing.h"

// Version 2 lists only on standard output. Its list of cases has the tags, but wraps all text at
// the console's width. Its lists of names and of tags spell them exactly. So all three are read.
namespace gpu_sharding {

/// Says whether the output has all of version 2's list of cases.
bool has_printed_catch2_listing(std::string_view output);

/// Returns the arguments with which version 2 prints the three lists.
Strings printed_catch2_listing_arguments();

/// Reads the three lists, whatever the program has printed before and after. Throws unless they
/// agree.
std::vector<Catch2Entry> parse_printed_catch2_listing(std::string_view output);

}  // namespace gpu_sharding
