#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shapes/shape.hpp"
#include "tables/layout.hpp"

namespace mlgo::shapes {

using Counts = std::map<Call, std::uint64_t>;

/// The text of a shapes file, to which counts are added with as little change as can be. Titles,
/// comments, notes, the separator and the order of rows and columns all stay as a person left them.
class EditableText {
 public:
  /// A row under the last header.
  struct Place {
    std::size_t start = 0;
    std::size_t end = 0;
    std::uint64_t count = 0;
  };

  /// Throws a ParseError if it is no shapes file. UTF-16 and lone carriage returns are converted.
  EditableText(std::string bytes, const std::string& name);

  const std::string& text() const { return text_; }

  /// Whether the text is the file's own bytes, and its header has the columns b and count. Only
  /// then can the file be changed in place.
  bool is_ready() const;
  /// What the file's columns can hold of a call. A file that has a table gets no column for traits.
  Call kept_of(const Call& call) const;
  const Place* find(const Call& call) const;
  tables::Span count_cell(const Place& row) const;
  /// Adds a row to a text that is ready and lacks the call, and returns what was appended.
  std::string_view append(const Call& call, std::uint64_t count);

  /// The whole text with these added. It is ready.
  std::string with(const Counts& counts) const;

 private:
  struct Edit {
    std::size_t offset;
    std::size_t replaced;
    std::string text;
  };

  Edit completed_header(tables::Layout& layout) const;
  std::string line_of(const tables::Layout& layout, const Call& call, std::uint64_t count) const;
  std::string missing_line_end() const;

  std::string text_;
  bool was_converted_ = false;
  std::string line_end_;
  std::optional<tables::Layout> layout_;
  std::size_t widest_row_ = 0;
  std::map<Call, Place> rows_;
};

}  // namespace mlgo::shapes
