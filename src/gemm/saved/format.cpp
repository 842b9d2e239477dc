#include "gemm/saved/format.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"
#include "base/digest.hpp"
#include "base/refuse.hpp"
#include "base/text.hpp"
#include "shapes/traits.hpp"
#include "types/types.hpp"

namespace mlgo::gemm {
namespace {

constexpr std::string_view kSavedMagic = "mlgo weights ";
constexpr std::uint32_t kSavedVersion = 1;
constexpr std::size_t kChecksumBytes = 16;
constexpr std::size_t kLongestHeader = 1024;

[[noreturn]] void damaged(const std::string& cause) {
  throw Error(ErrorCode::Parse, "the saved weights are damaged: " + cause);
}

/// Removes the text up to the separator, or all of it, and returns that.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

void check_saved_version(std::string_view line) {
  if (!line.empty() && line.back() == '\r') damaged("their line ends were changed, as for text");
  const auto version = to_integer(line);
  if (!version || *version == 0) damaged("expected a version, saw " + quote(line));
  if (*version == kSavedVersion) return;
  throw Error(ErrorCode::Unsupported, "the weights were saved in version " + std::string(line) +
                                          " of the format, and this mlgo reads version " +
                                          std::to_string(kSavedVersion));
}

SavedHeader parse_saved_header(std::string_view line) {
  SavedHeader header;
  header.dtype = parse_data_type(take_until(line, ' '));
  for (std::string_view sizes = take_until(line, ' '); !sizes.empty();) {
    const std::string_view size = take_until(sizes, 'x');
    const auto number = to_integer(size);
    if (!number) refuse("expected a size, saw " + quote(size));
    header.axes.push_back(*number);
  }
  if (header.axes.size() < 2) refuse("expected the sizes K and N");
  shapes::Traits options;
  read_options(line, options);
  header.weights = {types::types_of(header.dtype).b->type,
                    header.axes.back(),
                    header.axes[header.axes.size() - 2],
                    1,
                    options.group_size,
                    options.scale_type,
                    options.has_zero_points};
  header.axes.resize(header.axes.size() - 2);
  for (const std::uint32_t axis : header.axes) {
    header.weights.batch = times(header.weights.batch, axis);
  }
  return header;
}

}  // namespace

std::string SavedHeader::text() const {
  shapes::Traits options;
  options.group_size = static_cast<std::uint32_t>(weights.group_size);
  options.scale_type = weights.scale_type;
  options.has_zero_points = weights.has_zero_points;
  std::string line = types::name_of(dtype) + ' ';
  for (const std::uint32_t axis : axes) line += std::to_string(axis) + 'x';
  line += std::to_string(weights.k) + 'x' + std::to_string(weights.n) + ' ' + options_text(options);
  return std::string(kSavedMagic) + std::to_string(kSavedVersion) + '\n' + std::string(trim(line)) +
         '\n';
}

std::uint64_t SavedHeader::value_bytes() const {
  const types::Element& element = types::element(weights.type);
  if (element.blocks) return stored_bytes(weights);
  return times(times(weights.k, weights.n), times(weights.batch, element.bytes));
}

std::uint64_t SavedHeader::total_bytes() const {
  return plus(value_bytes(), text().size() + kChecksumBytes);
}

SavedWeights parse_saved(std::string_view bytes) {
  if (!starts_with(bytes, kSavedMagic)) {
    throw Error(ErrorCode::Parse, "these are not weights that mlgo saved, which start with " +
                                      quote(trim(kSavedMagic)));
  }
  std::string_view lines = bytes.substr(kSavedMagic.size(), kLongestHeader);
  check_saved_version(take_until(lines, '\n'));
  SavedHeader header;
  std::uint64_t expected = 0;
  try {
    header = parse_saved_header(take_until(lines, '\n'));
    expected = header.total_bytes();
  } catch (const Error& error) {
    damaged(std::string("in their header, ") + error.what());
  }
  if (bytes.size() != expected) {
    damaged("they have " + std::to_string(bytes.size()) + " bytes, and should have " +
            std::to_string(expected));
  }
  const std::string_view checked = bytes.substr(0, bytes.size() - kChecksumBytes);
  if (digest(checked) != bytes.substr(checked.size())) damaged("their checksum is wrong");
  return {header, checked.substr(header.text().size())};
}

void write_checksum(char* data, std::size_t total_bytes) {
  const std::size_t checked = total_bytes - kChecksumBytes;
  digest({data, checked}).copy(data + checked, kChecksumBytes);
}

}  // namespace mlgo::gemm
