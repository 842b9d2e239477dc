#include "opencl/ptx_check.hpp"

#include <map>

namespace mlgo::opencl {
namespace {

std::optional<std::string> unset_in_kernel(std::string_view ptx) {
  constexpr std::string_view kRegister = "%rd";
  // The register that an instruction sets is never in brackets.
  std::map<std::string_view, bool> is_outside_brackets;
  for (std::size_t at = ptx.find(kRegister, 1); at != ptx.npos; at = ptx.find(kRegister, at + 1)) {
    const std::size_t end = ptx.find_first_not_of("0123456789", at + kRegister.size());
    is_outside_brackets[ptx.substr(at, end - at)] |= ptx[at - 1] != '[';
  }
  for (const auto& [name, may_be_set] : is_outside_brackets) {
    if (!may_be_set) return std::string(name);
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> unset_address(std::string_view ptx) {
  // Each kernel numbers its registers afresh.
  for (std::size_t start = 0, end = 0; start != ptx.npos; start = end) {
    end = ptx.find(".entry", start + 1);
    if (auto name = unset_in_kernel(ptx.substr(start, end - start))) return name;
  }
  return std::nullopt;
}

}  // namespace mlgo::opencl
