#include "kernels/hidden_ptx.hpp"

#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "mlgo/error.hpp"

namespace mlgo::kernels {
namespace {

std::string numbered(std::string_view pattern, std::uint32_t first, std::uint32_t count) {
  std::vector<std::string> items;
  items.reserve(count);
  for (std::uint32_t i = 0; i < count; ++i) {
    items.push_back(std::string(pattern).replace(pattern.find('#'), 1, std::to_string(first + i)));
  }
  return join(items);
}

}  // namespace

std::string wgmma_macros(std::uint32_t suffix, std::uint32_t columns, WgmmaLhs lhs) {
  const std::uint32_t sums = columns / 2;
  const std::string inputs = lhs == WgmmaLhs::Registers ? "{" + numbered("%#", sums, 4) + "}, " +
                                                              numbered("%#", sums + 4, 1)
                                                        : numbered("%#", sums, 2);
  const std::string name = std::to_string(suffix);
  return "#define WGMMA_SUMS_" + name + "(kind, sums) " + numbered("kind((sums)[#])", 0, sums) +
         "\n#define WGMMA_TEXT_" + name + "(types, tail) \"wgmma.mma_async.sync.aligned.m64n" +
         std::to_string(columns) + "\" types \" {" + numbered("%#", 0, sums) + "}, " + inputs +
         ", \" tail \";\"\n";
}

std::string reveal_ptx(std::string ptx) {
  constexpr std::string_view kMarker = "//@@";
  constexpr std::string_view kTarget = ".target sm_90";
  const std::size_t target = ptx.find(kTarget);
  if (target == std::string::npos || ptx.find(kMarker) == std::string::npos) {
    throw Error(ErrorCode::Unsupported, "this driver's binaries are not the PTX that wgmma needs");
  }
  if (ptx[target + kTarget.size()] != 'a') ptx.insert(target + kTarget.size(), "a");
  for (std::size_t at = 0; (at = ptx.find(kMarker, at)) != std::string::npos;) {
    ptx.replace(at, kMarker.size(), kMarker.size(), ' ');
  }
  return ptx;
}

}  // namespace mlgo::kernels
