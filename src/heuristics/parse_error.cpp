#include "heuristics/parse_error.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace mlgo {
namespace {

bool starts_character(char byte) { return (byte & 0xC0) != 0x80; }

std::size_t count_characters(std::string_view text) {
  return static_cast<std::size_t>(std::count_if(text.begin(), text.end(), starts_character));
}

std::string shown_in_excerpt(std::string_view part) {
  std::string text(part);
  std::replace(text.begin(), text.end(), '\t', ' ');
  return printable(text);
}

// A whole file may be one line.
std::string excerpt_of(std::string_view before, std::string_view after) {
  constexpr std::size_t kReach = 120;
  const std::string left = before.size() > kReach
                               ? "..." + shown_in_excerpt(before.substr(before.size() - kReach))
                               : shown_in_excerpt(before);
  return left + shown_in_excerpt(after.substr(0, kReach)) +
         (after.size() > kReach ? "...\n" : "\n") + std::string(count_characters(left), ' ') + "^";
}

}  // namespace

struct heuristics::Fault {
  Fault(std::string file_name, std::string_view text, std::size_t offset, std::string cause)
      : file(std::move(file_name)), reason(std::move(cause)) {
    std::string_view before = text.substr(0, offset);
    const std::string_view after = text.substr(before.size());
    line = line_at(text, offset);
    before.remove_prefix(before.rfind('\n') + 1);
    column = count_characters(before) + 1;
    excerpt = excerpt_of(before, after.substr(0, after.find('\n')));
  }

  std::string message() const {
    return printable(file) + (file.empty() ? "" : " ") + "(Ln: " + std::to_string(line) +
           ", Col: " + std::to_string(column) + "): " + reason;
  }

  ParseError to_error() const { return ParseError(std::make_shared<const Fault>(*this)); }

  std::string file;
  std::string reason;
  std::string excerpt;
  std::size_t line = 0;
  std::size_t column = 0;
};

ParseError heuristics::error_at(const std::string& file, std::string_view text, std::size_t offset,
                                const std::string& reason) {
  return Fault(file, text, offset, reason).to_error();
}

DecodedText heuristics::decode(std::string_view bytes, const std::string& file) {
  DecodedText decoded = decode_text(bytes);
  if (decoded.is_broken) {
    throw error_at(file, decoded.text, decoded.text.size(),
                   "the UTF-16 text is damaged: half a character follows");
  }
  return decoded;
}

ParseError::ParseError(std::shared_ptr<const heuristics::Fault> fault)
    : Error(ErrorCode::Parse, fault->message()), fault_(std::move(fault)) {}

const std::string& ParseError::file() const noexcept { return fault_->file; }
std::size_t ParseError::line() const noexcept { return fault_->line; }
std::size_t ParseError::column() const noexcept { return fault_->column; }
const std::string& ParseError::reason() const noexcept { return fault_->reason; }
const std::string& ParseError::excerpt() const noexcept { return fault_->excerpt; }

}  // namespace mlgo
