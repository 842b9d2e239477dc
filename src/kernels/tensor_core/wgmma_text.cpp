#include "kernels/tensor_core/wgmma_text.hpp"

#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "mlgo/error.hpp"

namespace mlgo::kernels {

std::string wgmma_macros() {
  std::string text;
  for (int n0 = 16; n0 <= 64; n0 += 16) {
    std::vector<std::string> operands;
    std::vector<std::string> numbers;
    for (int i = 0; i < 2 * n0; ++i) {
      operands.push_back("kind((sums)[" + std::to_string(i) + "])");
      numbers.push_back("%" + std::to_string(i));
    }
    text += "#define WGMMA_SUMS_" + std::to_string(n0) + "(kind, sums) " + join(operands) + "\n";
    text += "#define WGMMA_TEXT_" + std::to_string(n0) +
            "(types, tail) \"wgmma.mma_async.sync.aligned.m64n" + std::to_string(4 * n0) +
            "\" types \" {" + join(numbers) + "}, %" + std::to_string(2 * n0) + ", %" +
            std::to_string(2 * n0 + 1) + ", 1\" tail \";\"\n";
  }
  return text;
}

std::string reveal_wgmma(std::string ptx) {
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
