#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

// These functions decide which cases are sampled and which shard they go to, so their results are
// part of the public interface. A test freezes them.
namespace gpu_sharding {

/// Returns the 64-bit FNV-1a hash of `text`. The two constants are FNV's published offset basis and
/// prime. Passing an earlier result as `state` hashes the concatenation.
constexpr uint64_t hash_text(std::string_view text, uint64_t state = 0xcbf29ce484222325) {
  for (const char c : text) state = (state ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return state;
}

/// Mixes the bits by one step of SplitMix64, a bijection in which every input bit affects every
/// output bit. The increment (2^64 over the golden ratio), the multipliers and the shifts are that
/// generator's own. FNV-1a mixes its last bytes poorly, so a hash that orders cases goes through
/// this.
constexpr uint64_t scramble(uint64_t bits) {
  bits += 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31U);
}

/// A counter-based generator: it scrambles consecutive integers. Unlike the standard library's
/// distributions, it gives the same numbers on every machine.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(scramble(seed)) {}

  uint64_t next() { return scramble(state_++); }
  /// Returns a number from 0 to `limit - 1`, by multiplying and shifting instead of dividing.
  /// `limit` must be below 2^32.
  size_t below(size_t limit) { return (next() >> 32U) * limit >> 32U; }

  template <class Items>
  void shuffle(Items& items) {
    for (size_t size = items.size(); size > 1; --size)
      std::swap(items[size - 1], items[below(size)]);
  }

 private:
  uint64_t state_;
};

/// Returns the low 40 bits of `hash` as ten hexadecimal digits, to tell names apart.
inline std::string short_hash(uint64_t hash) {
  std::string digits;
  for (; digits.size() < 10; hash /= 16) digits += "0123456789abcdef"[hash % 16];
  return digits;
}

}  // namespace gpu_sharding
