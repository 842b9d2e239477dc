#include "gemm/run/binding.hpp"

#include <string>

#include "base/arithmetic.hpp"
#include "mlgo/error.hpp"
#include "opencl/status.hpp"

namespace mlgo::gemm {
namespace {

template <typename Value>
Value ask(const char* name, cl_mem memory, cl_mem_info what) {
  Value value{};
  const cl_int status = clGetMemObjectInfo(memory, what, sizeof value, &value, nullptr);
  if (status != CL_SUCCESS) opencl::fail(status, std::string("clGetMemObjectInfo on ") + name);
  return value;
}

}  // namespace

Binding bind(const char* name, const Buffer& buffer, std::uint64_t elements,
             std::uint32_t element_bytes, const Device& device) {
  if (elements == 0) return {};
  if (buffer.memory == nullptr) {
    throw Error(ErrorCode::InvalidArgument, "the buffer of " + std::string(name) + " is null");
  }
  const std::uint64_t needed = times(plus(buffer.offset, elements), element_bytes);
  const auto bytes = ask<std::size_t>(name, buffer.memory, CL_MEM_SIZE);
  if (needed > bytes) {
    const std::string amount = needed == UINT64_MAX ? "2^64 or more" : std::to_string(needed);
    throw Error(ErrorCode::InvalidArgument, std::string(name) + " needs " + amount +
                                                " bytes, offset included, but its buffer has " +
                                                std::to_string(bytes));
  }
  // A CPU works straight in memory that the caller lent to a buffer, wherever that starts.
  const std::uintptr_t start =
      device.is_gpu ? 0 : ask<std::uintptr_t>(name, buffer.memory, CL_MEM_HOST_PTR);
  const std::uint32_t alignment = alignment_of(start + buffer.offset * element_bytes);
  return {buffer.memory, buffer.offset, alignment, alignment >= 4 * element_bytes};
}

}  // namespace mlgo::gemm
