#include "opencl/pose.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "base/refuse.hpp"
#include "base/text.hpp"
#include "opencl/queries.hpp"
#include "selection/identity.hpp"

namespace mlgo::opencl {
namespace {

using Settings = std::map<std::string, std::string>;

[[noreturn]] void refuse_pose(const std::string& expected, std::string_view seen) {
  refuse("MLGO_POSE: expected " + expected + ", saw " + quote(seen));
}

std::vector<std::string> parts_of(std::string_view text, char separator) {
  std::vector<std::string> parts;
  while (!text.empty()) {
    const std::string_view part = text.substr(0, text.find(separator));
    if (!trim(part).empty()) parts.push_back(to_lower(trim(part)));
    text.remove_prefix(std::min(part.size() + 1, text.size()));
  }
  return parts;
}

Settings settings_in(std::string_view pose) {
  const std::vector<std::string> keys{"ip", "family", "local", "group", "without"};
  Settings settings;
  for (const std::string& part : parts_of(pose, ',')) {
    const std::vector<std::string> sides = parts_of(part, '=');
    if (sides.size() != 2) refuse_pose("KEY=VALUE", part);
    if (std::count(keys.begin(), keys.end(), sides[0]) == 0) {
      refuse_pose(join(keys, " or "), sides[0]);
    }
    if (!settings.emplace(sides[0], sides[1]).second) refuse_pose("each key once", part);
  }
  return settings;
}

const std::string& checked_name(const std::string& name) {
  const auto is_allowed = [](char c) { return is_letter(c) || is_digit(c); };
  if (!is_letter(name.front()) || !std::all_of(name.begin(), name.end(), is_allowed)) {
    refuse_pose("a name of letters and digits", name);
  }
  return name;
}

std::size_t size_in(const std::string& text) {
  const std::size_t end = std::min(text.find('k'), text.size());
  const std::string unit = text.substr(end);
  const auto number = to_integer(trim(text.substr(0, end)));
  if (!number || *number == 0 || !(unit.empty() || unit == "k" || unit == "kb" || unit == "kib")) {
    refuse_pose("a size such as 32 or 99K", text);
  }
  return std::size_t{*number} << (unit.empty() ? 0 : 10);
}

void rename(Device& device, const Settings& settings) {
  const auto ip = settings.find("ip");
  const auto family = settings.find("family");
  if (ip == settings.end() && family == settings.end()) return;
  // With no IP of its own, it would still find the trees of the real one.
  device.ip = checked_name((ip != settings.end() ? ip : family)->second);
  const selection::Identity named = selection::identity_of(device.ip);
  device.family = family != settings.end() ? checked_name(family->second) : named.family;
  device.is_gpu = device.family != "cpu";
  device.is_accelerator = false;
  device.kind = selection::kind_of({device.ip, device.family, device.is_gpu});
  device.former_names.clear();

  // It stays NVIDIA's, for that compiler's ways. Turing is the last that gets no inline PTX.
  constexpr std::uint32_t kTuring = 75;
  const std::uint32_t wanted = selection::compute_capability_of(device.family);
  device.compute_capability = std::min(device.compute_capability, wanted != 0 ? wanted : kTuring);
  device.ptx_local_memory_bytes =
      std::min(device.ptx_local_memory_bytes, ptx_local_memory_bytes(device.compute_capability));
}

void remove_extensions(Device& device, const std::string& names) {
  for (const std::string& name : parts_of(names, '+')) {
    if (name == "images") device.max_image_width = device.max_image_height = 0;
    const auto is_named = [&](const std::string& extension) {
      return extension.find(name) != std::string::npos;
    };
    auto& all = device.extensions;
    all.erase(std::remove_if(all.begin(), all.end(), is_named), all.end());
  }
  if (!device.has("cl_intel_required_subgroup_size")) device.sub_group_sizes.clear();
}

}  // namespace

Device posed(Device device, std::string_view pose) {
  const Settings settings = settings_in(pose);
  rename(device, settings);
  const auto narrow = [](std::size_t& limit, const std::string& text) {
    limit = std::min(limit, size_in(text));
  };
  for (const auto& [key, value] : settings) {
    if (key == "group") narrow(device.max_work_group_size, value);
    if (key == "without") remove_extensions(device, value);
    if (key == "local") {
      narrow(device.local_memory_bytes, value);
      narrow(device.ptx_local_memory_bytes, value);
      if (device.is_gpu && device.local_memory_bytes < selection::kUsefulLocalBytes) {
        device.kind = selection::kNoLocalKind;
      }
    }
    device.pose.append(device.pose.empty() ? "" : ",").append(key).append("=").append(value);
  }
  return device;
}

}  // namespace mlgo::opencl
