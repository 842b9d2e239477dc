#include "shapes/table.hpp"

#include <algorithm>
#include <limits>

#include "mlgo/error.hpp"
#include "shapes/csv.hpp"

namespace mlgo::shapes {

void Table::add(const Counted& entry, std::vector<std::string> notes) {
  const auto known = position_of_.find(key_of(entry.shape));
  if (known != position_of_.end()) {
    std::uint64_t& count = entries_[known->second].count;
    count += std::min(entry.count, std::numeric_limits<std::uint64_t>::max() - count);
    return;
  }
  if (entries_.size() == kMaxShapes) {
    throw Error(ErrorCode::Unsupported, "more shapes than the limit of 1,000,000");
  }
  position_of_.emplace(key_of(entry.shape), entries_.size());
  entries_.push_back(entry);
  notes_.push_back(std::move(notes));
}

std::string Table::to_csv() const {
  std::size_t note_count = note_names_.size();
  for (const auto& notes : notes_) note_count = std::max(note_count, notes.size());

  std::string text = "m,n,k,b,count";
  const auto end_line = [&](const std::vector<std::string>& notes) {
    for (const std::string& note : notes) text += ',' + quoted_if_needed(note);
    text.append(note_count - notes.size(), ',') += '\n';
  };
  std::vector<std::string> names = note_names_;
  names.resize(note_count);
  // A reader drops empty cells at the end of a line, so every column needs a name.
  std::replace(names.begin(), names.end(), std::string(), std::string("note"));
  end_line(names);
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    for (const std::uint32_t size : key_of(entries_[i].shape)) text += std::to_string(size) + ',';
    text += std::to_string(entries_[i].count);
    end_line(notes_[i]);
  }
  return text;
}

}  // namespace mlgo::shapes
