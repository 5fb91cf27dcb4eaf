#include "os/big_files.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "base/hash.h"
#include "base/unicode.h"
#include "os/descriptor.h"
#include "os/files.h"

namespace gpu_sharding::os {

void for_each_line(const std::string& path, const std::function<bool(std::string_view)>& take) {
  constexpr size_t kLongestLine = size_t{256} << 20U;
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  const auto next_piece = [&] {
    auto piece = file.is_open() ? file.read_some() : std::nullopt;
    if (!piece) throw system_error(cat("cannot read ", path));
    return std::move(*piece);
  };
  std::string piece = next_piece();
  // A file that an editor has saved with a byte-order mark is decoded whole.
  const bool is_marked = !piece.empty() && static_cast<unsigned char>(piece[0]) >= 0xef;
  if (is_marked) piece = decode_by_byte_order_mark(read_file(path));
  std::string line;
  for (; !piece.empty(); piece = is_marked ? "" : next_piece()) {
    std::string_view rest = piece;
    for (size_t end = 0; (end = rest.find('\n')) != std::string_view::npos; line.clear()) {
      if (!take(line.append(rest.substr(0, end)))) return;
      rest.remove_prefix(end + 1);
    }
    line += rest;
    if (line.size() > kLongestLine) throw Error("a line is longer than the limit of 256 MiB");
  }
  if (!line.empty()) take(line);
}

// A program can have gigabytes, so it is hashed a word at a time, in four chains that the processor
// runs side by side. Each step is a bijection, so a change of one word always changes its chain.
std::optional<uint64_t> content_hash(const std::string& path, const std::vector<ByteRange>& gaps) {
  using Words = std::array<uint64_t, 4>;
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  Words chains{};
  uint64_t size = 0;
  std::string rest;
  auto gap = gaps.begin();
  for (uint64_t offset = 0;;) {
    for (; gap != gaps.end() && gap->begin <= offset; ++gap) {
      offset = std::max(offset, gap->end);
      if (lseek(file.get(), static_cast<off_t>(offset), SEEK_SET) < 0) return std::nullopt;
    }
    auto piece = file.is_open() ? file.read_some() : std::nullopt;
    if (!piece) return std::nullopt;
    if (piece->empty()) break;
    if (gap != gaps.end()) piece->resize(std::min<uint64_t>(piece->size(), gap->begin - offset));
    offset += piece->size();
    size += piece->size();
    rest += *piece;
    size_t at = 0;
    for (Words words; at + sizeof words <= rest.size(); at += sizeof words) {
      std::memcpy(words.data(), &rest[at], sizeof words);
      for (size_t i = 0; i < words.size(); ++i) chains[i] = scramble(chains[i] ^ words[i]);
    }
    rest.erase(0, at);
  }
  uint64_t hash = scramble(hash_text(rest) ^ size);
  for (const uint64_t chain : chains) hash = scramble(hash ^ chain);
  return hash;
}

}  // namespace gpu_sharding::os
