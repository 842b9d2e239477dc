#include "kernels/hidden_ptx.hpp"

#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "mlgo/error.hpp"

namespace mlgo::kernels {

std::string operand_numbers(int first, int count) {
  std::vector<std::string> numbers;
  numbers.reserve(count);
  for (int i = 0; i < count; ++i) numbers.push_back("%" + std::to_string(first + i));
  return join(numbers);
}

std::string operands_macro(const std::string& name, int count) {
  std::vector<std::string> operands;
  operands.reserve(count);
  for (int i = 0; i < count; ++i) operands.push_back("kind((sums)[" + std::to_string(i) + "])");
  return "#define " + name + "(kind, sums) " + join(operands) + "\n";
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
