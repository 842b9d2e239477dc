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
  // NOLINTNEXTLINE(bugprone-sizeof-expression): the value may be a handle.
  const cl_int status = clGetMemObjectInfo(memory, what, sizeof value, &value, nullptr);
  if (status != CL_SUCCESS) opencl::fail(status, std::string("clGetMemObjectInfo on ") + name);
  return value;
}

}  // namespace

Binding bind(const char* name, const Buffer& buffer, std::uint64_t elements,
             std::uint32_t element_bytes) {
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
  auto start = ask<std::uintptr_t>(name, buffer.memory, CL_MEM_HOST_PTR);
  cl_mem whole = nullptr;
  if (start == 0) {
    whole = ask<cl_mem>(name, buffer.memory, CL_MEM_ASSOCIATED_MEMOBJECT);
    if (whole != nullptr) start = ask<std::size_t>(name, buffer.memory, CL_MEM_OFFSET);
    if (whole == nullptr) whole = buffer.memory;
  }
  const std::uint64_t offset = buffer.offset * element_bytes;
  // A GPU may work in an aligned copy, so the offset has to be aligned by itself too.
  const std::uint32_t alignment = alignment_of(start | offset);
  return {buffer.memory, buffer.offset, alignment, alignment >= 4 * element_bytes,
          whole,         start + offset};
}

}  // namespace mlgo::gemm
