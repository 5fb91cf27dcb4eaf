#include "project/discovery.h"

#include "discover/tables.h"
#include "harness/listing_cache.h"

namespace gpu_sharding {

Discovery discover_files() {
  return {read_table_file};
}

Discovery discover_everything(const std::string& folder, double timeout) {
  return {read_table_file,
          [=](const Lister& lister, const Strings& names) {
            return read_printed_rows(lister, names, timeout);
          },
          [=](const Harness& harness, const Lister& lister) {
            return cached_listing(harness, lister, folder, timeout);
          }};
}

}  // namespace gpu_sharding
