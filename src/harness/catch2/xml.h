#pragma once

#include <map>

#include "base/text.h"

namespace gpu_sharding {

struct XmlElement {
  std::string name;
  std::map<std::string, std::string> attributes = {};

  /// Returns empty text for an absent attribute, because Catch2 leaves out the empty ones.
  std::string attribute(const std::string& key) const;
};

/// Takes what an `XmlScanner` finds. `path` holds the open elements, the innermost one last.
class XmlHandler {
 public:
  using Path = std::vector<XmlElement>;

  virtual ~XmlHandler() = default;
  virtual void open(const Path& path) = 0;
  /// An element's text may come in any number of pieces.
  virtual void text(const Path& path, std::string_view piece) = 0;
  virtual void close(const Path& path) = 0;
};

/// Reads as much of XML as Catch2 writes, piece by piece. A report holds what the cases printed, so
/// no text is kept. After a mistake in the document, the rest is ignored.
class XmlScanner {
 public:
  void read(std::string_view piece, XmlHandler& handler);
  /// Says whether the outermost element has been closed, with no mistake before or after.
  bool is_whole() const { return has_closed_root_ && !is_malformed_; }

 private:
  size_t read_text(std::string_view piece, XmlHandler& handler);
  size_t read_markup(std::string_view piece, XmlHandler& handler);
  void end_tag(std::string_view tag, XmlHandler& handler);
  void close_element(XmlHandler& handler);

  XmlHandler::Path path_;
  std::string markup_;  ///< What has come of a tag or an entity whose end has not.
  bool is_in_quotes_ = false;
  bool has_closed_root_ = false;
  bool is_malformed_ = false;
};

}  // namespace gpu_sharding
