#include "shapes/editable_text.hpp"

#include <algorithm>
#include <utility>

#include "base/arithmetic.hpp"
#include "heuristics/parse_error.hpp"
#include "shapes/reader.hpp"
#include "shapes/record_format.hpp"

namespace mlgo::shapes {

using tables::Column;

EditableText::EditableText(std::string bytes, const std::string& name) {
  DecodedText decoded = heuristics::decode(bytes, name);
  was_converted_ = decoded.was_utf16 || decoded.had_lone_cr;
  // With no mark, a spreadsheet would take the result for its locale's encoding.
  text_ = was_converted_ ? std::string(kByteOrderMark) + decoded.text : std::move(bytes);
  line_end_ = text_.find("\r\n") == std::string::npos ? "\n" : "\r\n";

  tables::Source source(text_, name);
  tables::Reader reader(source, schema());
  std::size_t header = tables::kAbsent;
  const auto follow_header = [&] {
    if (std::exchange(header, reader.layout().start) != reader.layout().start) rows_.clear();
  };
  while (reader.next()) {
    follow_header();
    const tables::Row& row = reader.row();
    const Counted entry = read_entry(source, reader);
    rows_.try_emplace(call_of(entry), Place{row.start, row.end, entry.count});
    check_shape_count(rows_.size());
    widest_row_ = std::max(widest_row_, row.cells.size());
  }
  if (reader.is_blank()) return;
  follow_header();
  layout_ = reader.layout();
}

bool EditableText::is_ready() const {
  return !was_converted_ && layout_ && layout_->has(Column::B) && layout_->has(Column::Count);
}

Call EditableText::kept_of(const Call& call) const {
  if (!layout_) return call;
  const Traits& whole = call.second;
  Traits kept = layout_->has(Column::Options) ? whole : Traits{};
  kept.dtype = layout_->has(Column::Dtype) ? whole.dtype : std::nullopt;
  kept.rhs = layout_->has(Column::Rhs) ? whole.rhs : std::nullopt;
  kept.a_transposed = layout_->has(Column::Transpose) && whole.a_transposed;
  kept.b_transposed = layout_->has(Column::Transpose) && whole.b_transposed;
  return {call.first, kept};
}

const EditableText::Place* EditableText::find(const Call& call) const {
  const auto row = rows_.find(kept_of(call));
  return row == rows_.end() ? nullptr : &row->second;
}

tables::Span EditableText::count_cell(const Place& row) const {
  if (!layout_) return {};
  return tables::span_of_cell(text_, row.start, layout_->separator,
                              layout_->place_of(Column::Count));
}

std::string_view EditableText::append(const Call& call, std::uint64_t count) {
  if (!layout_) return {};
  check_shape_count(rows_.size() + 1);
  const std::size_t old_size = text_.size();
  text_ += missing_line_end();
  const std::size_t start = text_.size();
  text_ += line_of(*layout_, call, count);
  rows_.emplace(kept_of(call), Place{start, text_.size(), count});
  return std::string_view(text_).substr(old_size);
}

std::string EditableText::with(const Counts& counts) const {
  tables::Layout layout;
  std::vector<Edit> edits{completed_header(layout)};
  std::string added = layout_ ? missing_line_end() : "";
  Counts merged;
  for (const auto& [call, count] : counts) {
    std::uint64_t& sum = merged[kept_of(call)];
    sum = plus(sum, count);
  }
  for (const auto& [call, count] : merged) {
    const Place* row = find(call);
    if (!row) {
      added += line_of(layout, call, count);
      continue;
    }
    const tables::Span cell =
        tables::span_of_cell(text_, row->start, layout.separator, layout.place_of(Column::Count));
    edits.push_back({cell.offset, cell.size,
                     std::string(cell.missing_separators, layout.separator) +
                         std::to_string(plus(row->count, count))});
  }
  edits.push_back({text_.size(), 0, added});
  std::stable_sort(edits.begin(), edits.end(),
                   [](const Edit& left, const Edit& right) { return left.offset < right.offset; });

  std::string edited;
  std::size_t copied = 0;
  for (const Edit& edit : edits) {
    edited.append(text_, copied, edit.offset - copied) += edit.text;
    copied = edit.offset + edit.replaced;
  }
  return edited;
}

/// Adds the columns that are missing at the header's end, where older rows leave them blank: a
/// blank b or count is 1.
EditableText::Edit EditableText::completed_header(tables::Layout& layout) const {
  Edit edit{text_.size(), 0, layout_ ? "" : missing_line_end()};
  if (layout_) layout = *layout_;
  const bool is_new = !layout.has_header();
  if (is_new) {
    if (layout_) edit.offset = tables::first_cell_at(text_, layout.start);
    layout.width = 0;
    layout.places.fill(tables::kAbsent);
  } else {
    const tables::Span last =
        tables::span_of_cell(text_, layout.start, layout.separator, layout.width - 1);
    edit.offset = last.offset + last.size;
  }
  const auto add_column = [&](const std::string& name) {
    if (layout.width++ > 0) edit.text += layout.separator;
    edit.text += name;
  };
  for (std::size_t i = 0; i < (layout_ ? kPlainColumns : kRecordColumns.size()); ++i) {
    const Column column = kRecordColumns.at(i);
    if (layout.has(column)) continue;
    // With no header, what follows b in a row is a person's notes.
    while (is_new && column == Column::Count && layout.width < widest_row_) add_column("note");
    layout.place(column, layout.width);
    add_column(name_of(column));
  }
  if (is_new) edit.text += line_end_;
  return edit;
}

std::string EditableText::line_of(const tables::Layout& layout, const Call& call,
                                  std::uint64_t count) const {
  std::vector<std::string> cells(layout.width);
  const Counted entry = entry_of(call, count);
  for (const Column column : kRecordColumns) {
    if (layout.has(column)) cells[layout.place_of(column)] = cell_of(entry, column);
  }
  std::string line;
  for (const std::string& cell : cells) (line += cell) += layout.separator;
  line.pop_back();
  return line + line_end_;
}

std::string EditableText::missing_line_end() const {
  return text_.empty() || text_.back() == '\n' ? "" : line_end_;
}

}  // namespace mlgo::shapes
