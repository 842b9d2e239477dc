#include "peers/cuda_peer.hpp"

#include <fmt/core.h>

namespace mlgo::peers {
namespace {

/// CUDA has no mixed products, so it multiplies in the weights' type, or dense F16 for blocks.
DataType nearest_to(DataType dtype) {
  const types::Types ours = types::types_of(dtype);
  if (ours.is_integer()) return DataType::QASYMM8;
  return ours.has_blocks() ? DataType::F16 : data_type(ours.b->type, ours.b->type);
}

std::vector<std::string> files_of(const std::string& name) {
  std::vector<std::string> files;
  for (const char* folder : {"", "/usr/local/cuda/lib64/", "/usr/local/cuda/lib/"}) {
    for (const int major : {13, 12})
      files.push_back(fmt::format("{}{}.so.{}", folder, name, major));
  }
  return files;
}

}  // namespace

CudaPeer::CudaPeer(const std::string& name, const Device& device, DataType dtype)
    : library_(files_of(name), "Install the CUDA toolkit, or add its folder to LD_LIBRARY_PATH"),
      testbed_(device.name, nearest_to(dtype)),
      types_([nearest = testbed_.dtype()] {
        if (nearest == DataType::F16) return Types{2, 2, 68, 0};
        if (nearest == DataType::BF16) return Types{14, 14, 68, 0};
        return nearest == DataType::F32 ? Types{0, 0, 68, 0} : Types{3, 10, 72, 10};
      }()) {}

tuning::Workload CudaPeer::adapt(tuning::Workload workload) const {
  // The int8 tensor-core kernels need both operands along K, and block-quantised weights lie so.
  if (workload.has_blocks() || testbed_.dtype() == DataType::QASYMM8) workload.transpose_b = true;
  workload.dtype = testbed_.dtype();
  return workload;
}

void CudaPeer::check(int status, const char* call) {
  if (status != 0) throw Error(ErrorCode::Unsupported, fmt::format("{} returned {}", call, status));
}

std::string CudaPeer::describe(std::size_t version) const {
  return fmt::format("{}.{}.{}, in {}, TF32 off", version / 10'000, version / 100 % 100,
                     version % 100, to_string(testbed_.dtype()));
}

bool CudaPeer::has_16_bit_operands() const {
  return tuning::element_bytes(testbed_.dtype(), tuning::Operand::A) == 2;
}

const void* CudaPeer::one() const {
  static constexpr float kFloat = 1;
  static constexpr int kInteger = 1;
  return testbed_.dtype() == DataType::QASYMM8 ? static_cast<const void*>(&kInteger) : &kFloat;
}

const void* CudaPeer::zero() {
  static constexpr int kZero = 0;  // The same bits as a float.
  return &kZero;
}

std::vector<const char*> CudaPeer::rhs_copies(const tuning::Workload& workload) const {
  const std::size_t bytes = tuning::element_bytes(workload.dtype, tuning::Operand::B);
  std::vector<const char*> copies(workload.rhs_copies);
  for (std::size_t i = 0; i < copies.size(); ++i) {
    copies[i] = testbed_.data(tuning::Operand::B) + workload.rhs_offset(i) * bytes;
  }
  return copies;
}

}  // namespace mlgo::peers
