#include "measurements/format.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "base/text.hpp"
#include "heuristics/parse_error.hpp"

namespace mlgo::measurements {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* kFormatName = "mlgo-measurements";
constexpr std::size_t kMaxMeasurementBytes = (std::size_t{1} << 31) - 1;
constexpr std::size_t kMaxLineBytes = 64 << 10;
constexpr double kLeastTime = 1e-3;
constexpr double kGreatestTime = 1e12;
constexpr std::string_view kStatusNames[] = {"ok",      "refused", "wrong",
                                             "crashed", "hung",    "unbuildable"};

[[noreturn]] void reject(const std::string& reason) { throw Error(ErrorCode::Parse, reason); }

/// The members of one line, each checked as it is taken.
class Record {
 public:
  explicit Record(const Json& object) : object_(object) {}

  bool has(const char* key) const { return object_.contains(key); }

  std::string text(const char* key, const char* fallback = nullptr) const {
    if (fallback != nullptr && !has(key)) return fallback;
    return member(key, &Json::is_string, "text").get<std::string>();
  }

  bool flag(const char* key, bool fallback) const {
    return has(key) ? member(key, &Json::is_boolean, "true or false").get<bool>() : fallback;
  }

  std::uint64_t whole(const char* key, std::optional<std::uint64_t> fallback = {}) const {
    if (fallback && !has(key)) return *fallback;
    return member(key, &Json::is_number_unsigned, "a whole number").get<std::uint64_t>();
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
  [[noreturn]] static void expected(const char* kind, const char* key) {
    reject(std::string("expected ") + kind + " for \"" + key + '"');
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
  return {record.text("device"), record.text("ip"),         record.text("family", ""),
          type == "gpu",         record.text("driver", ""), record.text("mode", "")};
}

Row read_measurement(const Record& record) {
  Row row;
  row.dtype = parse_data_type(record.text("dtype"));
  row.shape = {record.size("m"), record.size("n"), record.size("k"), record.size("b", 1)};
  row.count = record.whole("count", 1);
  row.rhs = parse_rhs_use(record.text("rhs"));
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
  if (!object.is_object()) reject("expected a whole JSON object on each line");
  const Record record(object);
  if (record.has("format")) {
    file.sections.push_back({read_run(record)});
  } else if (file.sections.empty()) {
    reject(std::string("expected a first line with \"format\":\"") + kFormatName + '"');
  } else {
    file.sections.back().rows.push_back(read_measurement(record));
  }
}

/// Whether this could be the start of a first line that we wrote.
bool starts_ours(std::string_view line) {
  const std::string start = std::string("{\"format\":\"") + kFormatName;
  const std::size_t size = std::min(line.size(), start.size());
  return line.compare(0, size, start, 0, size) == 0;
}

std::string line_of(const Json& object) {
  // A driver's names and logs need not be UTF-8.
  return object.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

double to_thousandths(double value) {
  return std::max(std::round(value * 1000) / 1000, kLeastTime);
}

}  // namespace

File parse(std::string_view bytes, const std::string& name) {
  const std::string text = decode_text(bytes).text;
  File file;
  for (std::size_t at = 0, end = 0; at < text.size(); at = end + 1) {
    end = std::min(text.find('\n', at), text.size());
    const std::string_view line = trim(std::string_view(text).substr(at, end - at));
    if (line.empty()) continue;
    if (line.size() > kMaxLineBytes)
      throw heuristics::error_at(name, text, at, "a line of over 64 KiB");
    const Json object = Json::parse(line, nullptr, /*allow_exceptions=*/false);
    if (object.is_discarded() && end == text.size() &&
        (!file.sections.empty() || starts_ours(line))) {
      file.warnings.push_back(name + ": ignored the last line, which was cut short");
      file.ends_in_half_a_line = true;
      break;
    }
    try {
      read_line(object, file);
    } catch (const Error& error) {
      throw heuristics::error_at(name, text, at, error.what());
    }
  }
  return file;
}

std::string read_bytes(const std::string& path) { return read_file(path, kMaxMeasurementBytes); }

std::string to_line(const Run& run) {
  Json object;
  object["format"] = kFormatName;
  object["version"] = kVersion;
  object["device"] = run.device;
  object["ip"] = run.ip;
  object["family"] = run.family;
  object["type"] = run.is_gpu ? "gpu" : "cpu";
  object["driver"] = run.driver;
  object["mode"] = run.mode;
  return line_of(object);
}

std::string to_line(const Row& row) {
  Json object;
  object["dtype"] = to_lower(to_string(row.dtype));
  object["m"] = row.shape.m;
  object["n"] = row.shape.n;
  object["k"] = row.shape.k;
  object["b"] = row.shape.b;
  object["count"] = row.count;
  object["rhs"] = to_string(row.rhs);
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
