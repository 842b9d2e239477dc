#include "measurements/format.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <tuple>

#include "base/files.hpp"
#include "base/text.hpp"
#include "heuristics/parse_error.hpp"
#include "types/types.hpp"

namespace mlgo::measurements {
namespace {

// An ordered object copies its members as it grows, and a copy recurses as deep as a line nests.
// So it is only for writing.
using Json = nlohmann::json;
using OrderedJson = nlohmann::ordered_json;

constexpr const char* kFormatName = "mlgo-measurements";
constexpr const char* kExpectedObject = "expected a whole JSON object on each line";
constexpr std::size_t kMaxLineBytes = 64 << 10;
constexpr double kLeastTime = 1e-3;
constexpr double kGreatestTime = 1e12;
constexpr double kLargestExact = 0x1p53;  // Above this, a double skips whole numbers.
constexpr std::string_view kStatusNames[] = {"ok",      "refused", "wrong",
                                             "crashed", "hung",    "unbuildable"};

[[noreturn]] void reject(const std::string& reason) { throw Error(ErrorCode::Parse, reason); }

bool has_member(const Json& object, const char* key) {
  const auto found = object.find(key);
  return found != object.end() && !found->is_null();
}

/// The members of one line, each checked as it is taken. A file that has passed through a data
/// frame reads the same: that writes null for what a line lacks, and then 8.0 for 8, 1.0 for true.
class Record {
 public:
  explicit Record(const Json& object) : object_(object) {}

  bool has(const char* key) const { return has_member(object_, key); }

  std::string text(const char* key, const char* fallback = nullptr) const {
    if (fallback != nullptr && !has(key)) return fallback;
    return member(key, &Json::is_string, "text").get<std::string>();
  }

  bool flag(const char* key, bool fallback) const {
    if (!has(key)) return fallback;
    if (object_[key] == 0) return false;
    if (object_[key] == 1) return true;
    return member(key, &Json::is_boolean, "true or false").get<bool>();
  }

  std::uint64_t whole(const char* key, std::optional<std::uint64_t> fallback = {}) const {
    if (fallback && !has(key)) return *fallback;
    const Json& value = member(key, &Json::is_number, "a whole number");
    if (value.is_number_unsigned()) return value.get<std::uint64_t>();
    const auto number = value.get<double>();
    if (number < 0 || number > kLargestExact || number != std::floor(number)) {
      expected("a whole number", key);
    }
    return static_cast<std::uint64_t>(number);
  }

  std::uint32_t size(const char* key, std::optional<std::uint64_t> fallback = {}) const {
    const std::uint64_t value = whole(key, fallback);
    if (value == 0 || value > kMaxInteger) expected("a size from 1 to 2147483647", key);
    return static_cast<std::uint32_t>(value);
  }

  double amount(const char* key) const {
    const double value = member(key, &Json::is_number, "a number").get<double>();
    if (value < kLeastTime || value > kGreatestTime) expected("a number from 0.001 to 1e12", key);
    return value;
  }

 private:
  [[noreturn]] void expected(const char* kind, const char* key) const {
    const std::string wish = std::string("expected ") + kind + " for \"" + key + '"';
    if (!has(key)) reject(wish + ", which is missing");
    // Printing an array or an object would recurse as deep as it nests.
    const Json& value = object_[key];
    reject(wish + ", saw " +
           (value.is_primitive() ? quote(value.dump()) : std::string("an ") + value.type_name()));
  }

  const Json& member(const char* key, bool (Json::*is_kind)() const, const char* kind) const {
    const auto found = object_.find(key);
    if (found == object_.end() || !((*found).*is_kind)()) expected(kind, key);
    return *found;
  }

  const Json& object_;
};

Run read_run(const Record& record) {
  if (record.text("format") != kFormatName) reject("this is not an mlgo measurements file");
  const std::uint32_t version = record.size("version");
  if (version > kVersion) {
    reject("these measurements are of version " + std::to_string(version) +
           ", newer than this mlgo reads (" + std::to_string(kVersion) + ")");
  }
  const std::string type = record.text("type");
  if (type != "gpu" && type != "cpu") reject("expected gpu or cpu for \"type\"");
  return {record.text("device"),  record.text("ip"),         record.text("family", ""),
          type == "gpu",          record.text("driver", ""), record.text("mode", ""),
          record.text("pose", "")};
}

Row read_measurement(const Record& record) {
  Row row;
  row.dtype = parse_data_type(record.text("dtype"));
  row.shape = {record.size("m"), record.size("n"), record.size("k"), record.size("b", 1)};
  row.count = record.whole("count", 1);
  row.rhs = parse_rhs_use(record.text("rhs"));
  if (row.rhs == RhsUse::Changing && types::types_of(row.dtype).has_blocks()) {
    reject("block-quantised weights are packed once, so \"rhs\" cannot be changing");
  }
  row.transposed = {record.flag("transpose_a", false), record.flag("transpose_b", false)};
  row.choice = {parse_config(record.text("config")), parse_launch(record.text("launch", ""))};
  row.layout = record.text("layout", "");
  row.portable = record.flag("portable", true);
  row.local_bytes = record.whole("local_bytes", 0);
  row.work_group = record.whole("work_group", 1);
  row.source = record.text("source", "");
  const std::optional<Status> status = status_named(record.text("status"));
  if (!status) reject("unknown status " + quote(record.text("status")));
  row.status = *status;
  if (row.status == Status::Ok) row.time_us = record.amount("time_us");
  row.rough = record.flag("rough", false);
  if (record.has("drift")) row.drift = record.amount("drift");
  row.reason = record.text("reason", "");
  return row;
}

void read_line(const Json& object, File& file) {
  if (!object.is_object()) reject(kExpectedObject);
  const Record record(object);
  if (record.has("format")) {
    file.sections.push_back({read_run(record)});
  } else if (file.sections.empty()) {
    reject(std::string("expected a first line with \"format\":\"") + kFormatName + '"');
  } else {
    file.sections.back().rows.push_back(read_measurement(record));
  }
}

Json parse_line(std::string_view line) {
  // The parser would take a NUL byte for the end, and so hide whatever damage follows it.
  if (line.find('\0') != std::string_view::npos) return Json(Json::value_t::discarded);
  return Json::parse(line, nullptr, /*allow_exceptions=*/false);
}

/// Where a line stops being JSON.
std::size_t fault_in(std::string_view line) {
  try {
    std::ignore = Json::parse(line);
  } catch (const Json::parse_error& error) {
    return std::min(error.byte, line.size()) - 1;
  } catch (const Json::out_of_range&) {
    return 0;  // A number that is too large comes with no position.
  }
  return std::min(line.find('\0'), line.size());
}

bool starts_a_run(const Json& object) { return has_member(object, "format"); }

/// Whether this could be the start of a first line that we wrote.
bool starts_ours(std::string_view line) {
  const std::string start = std::string("{\"format\":\"") + kFormatName;
  const std::size_t size = std::min(line.size(), start.size());
  return line.compare(0, size, start, 0, size) == 0;
}

std::string line_of(const OrderedJson& object) {
  // A driver's names and logs need not be UTF-8.
  return object.dump(-1, ' ', false, OrderedJson::error_handler_t::replace) + '\n';
}

double to_thousandths(double value) {
  return std::max(std::round(value * 1000) / 1000, kLeastTime);
}

/// A writer that is cut off leaves half a line. That is only a warning where it ends the file, or
/// where another file was joined on. Anywhere else it is damage.
class LineReader {
 public:
  LineReader(std::string_view text, const std::string& name) : text_(text), name_(name) {}

  File read() {
    for (std::size_t at = 0, end = 0; at < text_.size(); at = end + 1, ++line_number_) {
      end = std::min(text_.find('\n', at), text_.size());
      const std::string_view line = trim(text_.substr(at, end - at));
      if (line.size() > kMaxLineBytes) fail(at, "a line of over 64 KiB");
      if (!line.empty() && line != kByteOrderMark) take_line(line, at, end == text_.size());
    }
    if (half_line_ != std::string_view::npos) fail_in_half_line();
    return std::move(file_);
  }

 private:
  [[noreturn]] void fail(std::size_t offset, const std::string& reason) const {
    throw heuristics::error_at(name_, text_, offset, reason);
  }

  [[noreturn]] void fail_in_half_line() const {
    const std::size_t end = text_.find('\n', half_line_);
    fail(half_line_ + fault_in(text_.substr(half_line_, end - half_line_)), kExpectedObject);
  }

  void take_line(std::string_view line, std::size_t at, bool ends_the_file) {
    const Json object = parse_line(line);
    if (!object.is_discarded()) return take(object, at);
    if (half_line_ != std::string_view::npos) fail_in_half_line();
    if (file_.sections.empty() && !starts_ours(line.substr(0, line.find('{', 1)))) {
      fail(at, kExpectedObject);
    }
    if (take_joined_line(line, at)) return;
    if (ends_the_file) {
      file_.warnings.push_back(printable(name_) + ": ignored the last line, which was cut short");
      file_.ends_in_half_a_line = true;
    } else {
      note_half_line(at);
    }
  }

  /// For a file with no last newline, and the first line of the next.
  bool take_joined_line(std::string_view line, std::size_t at) {
    const std::size_t joint = line.rfind("{\"format\"");
    if (joint == std::string_view::npos) return false;
    const Json next = parse_line(line.substr(joint));
    if (!starts_a_run(next)) return false;
    std::string_view before = line.substr(0, joint);
    if (before.size() >= 3 && before.substr(before.size() - 3) == kByteOrderMark) {
      before.remove_suffix(3);
    }
    if (const Json last = parse_line(before); last.is_discarded()) {
      note_half_line(at);
    } else {
      take(last, at);
    }
    take(next, at);
    return true;
  }

  void note_half_line(std::size_t at) {
    half_line_ = at;
    file_.warnings.push_back(printable(name_) + ':' + std::to_string(line_number_) +
                             ": ignored a line that was cut short, before another run");
  }

  void take(const Json& object, std::size_t at) {
    if (half_line_ != std::string_view::npos && !starts_a_run(object)) {
      fail_in_half_line();
    }
    half_line_ = std::string_view::npos;
    try {
      read_line(object, file_);
    } catch (const Error& error) {
      fail(at, error.what());
    }
  }

  std::string_view text_;
  const std::string& name_;
  File file_;
  std::size_t line_number_ = 1;
  std::size_t half_line_ = std::string_view::npos;  // Where one is, until a new run excuses it.
};

}  // namespace

bool is_ours(std::string_view bytes) {
  return starts_with(trim_start(decode_text(bytes.substr(0, kMaxLineBytes)).text), "{");
}

File parse(std::string_view bytes, const std::string& name) {
  const std::string text = heuristics::decode(bytes, name).text;
  return LineReader(text, name).read();
}

std::string read_bytes(const std::string& path) { return read_file(path, kMaxFileBytes); }

std::string to_line(const Run& run) {
  OrderedJson object;
  object["format"] = kFormatName;
  object["version"] = kVersion;
  object["device"] = run.device;
  object["ip"] = run.ip;
  object["family"] = run.family;
  object["type"] = run.is_gpu ? "gpu" : "cpu";
  object["driver"] = run.driver;
  object["mode"] = run.mode;
  if (!run.pose.empty()) object["pose"] = run.pose;
  return line_of(object);
}

std::string to_line(const Row& row) {
  OrderedJson object;
  object["dtype"] = to_lower(to_string(row.dtype));
  object["m"] = row.shape.m;
  object["n"] = row.shape.n;
  object["k"] = row.shape.k;
  object["b"] = row.shape.b;
  object["count"] = row.count;
  object["rhs"] = to_string(row.rhs);
  if (row.transposed[0]) object["transpose_a"] = true;
  if (row.transposed[1]) object["transpose_b"] = true;
  object["config"] = to_string(row.choice.config);
  object["launch"] = to_string(row.choice.launch);
  object["layout"] = row.layout;
  object["portable"] = row.portable;
  object["local_bytes"] = row.local_bytes;
  object["work_group"] = row.work_group;
  object["source"] = row.source;
  object["status"] = to_string(row.status);
  if (row.status == Status::Ok) object["time_us"] = to_thousandths(row.time_us);
  if (row.rough) object["rough"] = true;
  if (row.drift != 1) object["drift"] = to_thousandths(row.drift);
  if (!row.reason.empty()) object["reason"] = row.reason;
  return line_of(object);
}

std::string to_string(Status status) {
  return std::string(kStatusNames[static_cast<std::size_t>(status)]);
}

std::optional<Status> status_named(std::string_view name) {
  const auto* found = std::find(std::begin(kStatusNames), std::end(kStatusNames), name);
  if (found == std::end(kStatusNames)) return std::nullopt;
  return static_cast<Status>(found - std::begin(kStatusNames));
}

}  // namespace mlgo::measurements
