#pragma once

#include <string>

// Each feeds any bytes to one of our parsers. A refusal is fine. Anything else that is thrown, and
// a broken round trip, is a finding.
namespace gpu_sharding::fuzz {

void expressions(const std::string& input);
void values(const std::string& input);
void architectures(const std::string& input);
void tables(const std::string& input);
void manifests(const std::string& input);
void listings(const std::string& input);
void results(const std::string& input);
/// The input is a pattern, a NUL byte, and a text to search.
void patterns(const std::string& input);
/// The input is what a program printed, a NUL byte, and its report.
void googletest(const std::string& input);
/// The input is a report, or a listing of either version.
void catch2(const std::string& input);

}  // namespace gpu_sharding::fuzz
