#include "selection/identity.hpp"

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <vector>

#include "base/text.hpp"
#include "heuristics/mali.hpp"

namespace mlgo::selection {
namespace {

using Words = std::vector<std::string>;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> known) {
  return std::find(known.begin(), known.end(), word) != known.end();
}

/// Whether `word` is `prefix` and then a digit, as in `gfx90a`.
bool is_numbered(std::string_view word, std::string_view prefix) {
  return word.size() > prefix.size() && word.substr(0, prefix.size()) == prefix &&
         is_digit(word[prefix.size()]);
}

/// The runs of letters and digits, in lower case, without trademark signs.
Words words_of(const std::string& text) {
  Words words;
  std::string word;
  for (const char c : text + " ") {
    if (is_letter(c) || is_digit(c)) {
      word += to_lower(c);
      continue;
    }
    if (!is_one_of(word, {"", "r", "tm"})) words.push_back(word);
    word.clear();
  }
  return words;
}

bool has_word(const Words& words, std::string_view word) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

std::optional<std::string> word_after(const Words& words, std::string_view word) {
  const auto found = std::find(words.begin(), words.end(), word);
  if (words.end() - found < 2) return std::nullopt;
  return found[1];
}

/// `rtx4070ti` from `NVIDIA GeForce RTX 4070 Ti`: no brands, and nothing about memory or boards.
std::string model_in(const Words& name) {
  std::string model;
  bool has_number = false;
  for (const std::string& word : name) {
    if (has_number && !is_one_of(word, {"ti", "super", "ada", "xt", "xtx"})) break;
    if (is_one_of(word, {"nvidia", "geforce", "tesla", "amd", "radeon", "intel", "graphics"})) {
      continue;
    }
    model += word;
    has_number |= std::any_of(word.begin(), word.end(), is_digit);
  }
  // Arm Compute Library reads a name that starts with a digit as a number.
  return model.empty() || is_digit(model[0]) ? "gpu" + model : model;
}

std::string mali_ip(const std::string& model) {
  if (model == "lodx") return "g610";  // Some drivers report a code name.
  if (is_numbered(model, "t")) return model.substr(0, 2) + "00";
  return model;
}

std::string mali_family(std::string_view ip) {
  if (is_numbered(ip, "t")) return "midgard";
  // A Mali that we do not know is newer than those that we do.
  return std::string(heuristics::family_of_mali_model(ip).value_or("fifthgen"));
}

/// The family, where the IP name alone tells it.
std::optional<std::string> family_in(const std::string& ip) {
  if (is_numbered(ip, "cpu")) return "cpu";
  if (is_numbered(ip, "adreno")) return ip.substr(0, 7) + "xx";
  // The last two characters are the minor version and the stepping.
  if (is_numbered(ip, "gfx") && ip.size() >= 6) return ip.substr(0, ip.size() - 2);
  if (is_one_of(ip, {"h100", "h200", "gh200"})) return "sm90";
  if (is_numbered(ip, "g") || is_one_of(ip, {"t600", "t700", "t800"})) return mali_family(ip);
  return std::nullopt;
}

std::string cpu_ip(std::uint32_t vector_width) {
  return vector_width >= 16 ? "cpu512" : vector_width >= 8 ? "cpu256" : "cpu128";
}

/// The names that release 0.1 gave. Stored trees have them, so they must never change.
Identity first_identity(const DeviceFacts& facts) {
  if (!facts.is_gpu) return identity_of(cpu_ip(facts.vector_width));

  const Words name = words_of(facts.name);
  const Words everything = words_of(facts.vendor + " " + facts.name);
  if (facts.compute_capability != 0) {
    return {model_in(name), "sm" + std::to_string(facts.compute_capability), true};
  }
  for (const char* brand : {"mali", "immortalis"}) {
    if (const auto model = word_after(name, brand)) {
      const std::string ip = mali_ip(*model);
      return {ip, mali_family(ip), true};
    }
  }
  if (has_word(name, "adreno")) {
    auto model = word_after(words_of(facts.version), "adreno");
    if (!model) model = word_after(name, "adreno");
    const std::string ip = "adreno" + model.value_or("");
    return {ip, family_in(ip).value_or("adreno"), true};
  }
  for (const std::string& word : name) {
    if (is_numbered(word, "gfx")) return identity_of(word);
  }
  // AMD's own drivers spell its name out.
  if (has_word(everything, "advanced")) return {model_in(name), "amd", true};
  if (has_word(everything, "nvidia") && family_in(model_in(name)) == "sm90") {
    return identity_of(model_in(name));
  }
  for (const char* vendor : {"nvidia", "amd", "intel"}) {
    if (has_word(everything, vendor)) return {model_in(name), vendor, true};
  }
  return {model_in(name), everything.empty() ? "gpu" : model_in({everything.front()}), true};
}

/// Tells apart the GPUs that `first_identity` merges, and mends the names that it misreads.
Identity refined(Identity identity, const DeviceFacts& facts) {
  // Mesa appends its own details, as in `llvmpipe (LLVM 15.0.6, 256 bits)`.
  const Words name = words_of(facts.name.substr(0, facts.name.find(" (")));
  if (has_word(words_of(facts.name), "llvm") && !family_in(identity.ip)) {
    identity.ip = model_in(name);
    // An integrated Radeon is named only by its chip, among those details.
    if (identity.ip == "gpu") {
      identity.ip = word_after(words_of(facts.name), "radeonsi").value_or("gpu");
    }
  }
  // Mesa's names for an Adreno: `FD643`.
  if (!name.empty() && is_numbered(name.front(), "fd")) {
    return identity_of("adreno" + name.front().substr(2));
  }
  if (has_word(name, "apple")) {
    for (const char* size : {"pro", "max", "ultra"}) {
      if (has_word(name, size)) identity.ip += size;
    }
  } else if (has_word(name, "laptop") || has_word(name, "mobile") ||
             word_after(name, "max") == "q") {
    if (identity.ip.find("laptop") == std::string::npos) identity.ip += "laptop";
  }
  if (identity.family == "intel" && identity.ip == "gpu") identity.ip = "intelgraphics";
  return identity;
}

}  // namespace

Identity identify(const DeviceFacts& facts) {
  const Identity first = first_identity(facts);
  if (!facts.is_gpu && !facts.is_accelerator) return first;

  Identity identity = facts.is_gpu ? refined(first, facts)
                                   : Identity{model_in(words_of(facts.name)), "accelerator", true};
  if (identity.ip != first.ip) identity.former_names.push_back(first.ip);
  // An accelerator must not inherit the trees of all CPUs.
  if (identity.family != first.family && facts.is_gpu) {
    identity.former_names.push_back(first.family);
  }
  const bool gains = facts.has_local_memory && facts.local_memory_bytes >= kUsefulLocalBytes;
  identity.kind = gains ? kind_of(identity) : kNoLocalKind;
  return identity;
}

std::uint32_t compute_capability_of(std::string_view family) {
  return starts_with(family, "sm") ? to_integer(family.substr(2)).value_or(0) : 0;
}

std::string kind_of(const Identity& identity) {
  const std::string& family = identity.family;
  if (!identity.kind.empty()) return identity.kind;
  if (compute_capability_of(family) >= 80) return std::string(kAmpereKind);
  if (family == kIntelKind) return family;
  // An Adreno has local memory, but most of its tuned kernels do without.
  const bool is_mobile =
      starts_with(family, "adreno") ||
      is_one_of(family, {"midgard", "bifrost", "valhall", "fifthgen", "imagination"});
  return is_mobile ? std::string(kNoLocalKind) : "";
}

Identity identity_of(std::string_view ip) {
  const std::string name = to_lower(trim(ip));
  const std::string family = family_in(name).value_or(name);
  return {name, family, family != "cpu"};
}

}  // namespace mlgo::selection
