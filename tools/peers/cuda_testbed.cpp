#include "peers/cuda_testbed.hpp"

#include "mlgo/error.hpp"
#include "mlgo/query.hpp"
#include "types/types.hpp"

namespace mlgo::peers {

using tuning::Operand;

CudaTestbed::CudaTestbed(const std::string& device_name, DataType dtype)
    : Testbed(dtype), driver_({"libcuda.so.1"}, "cuBLAS needs NVIDIA's driver") {
  driver_.bind(describe_, "cuGetErrorString");
  driver_.bind(allocate_, "cuMemAlloc_v2");
  driver_.bind(free_, "cuMemFree_v2");
  driver_.bind(upload_, "cuMemcpyHtoD_v2");
  driver_.bind(download_, "cuMemcpyDtoH_v2");
  driver_.bind(copy_, "cuMemcpyDtoD_v2");
  driver_.bind(fill_, "cuMemsetD8_v2");
  driver_.bind(synchronise_, "cuCtxSynchronize");

  int (*start)(unsigned flags) = nullptr;
  int (*retain_context)(void** context, int device) = nullptr;
  int (*make_current)(void* context) = nullptr;
  driver_.bind(start, "cuInit");
  driver_.bind(retain_context, "cuDevicePrimaryCtxRetain");
  driver_.bind(make_current, "cuCtxSetCurrent");
  check_status(start(0), "cuInit");
  void* context = nullptr;
  check_status(retain_context(&context, find_device(device_name)), "cuDevicePrimaryCtxRetain");
  check_status(make_current(context), "cuCtxSetCurrent");
}

CudaTestbed::~CudaTestbed() {
  for (const Address memory : memory_) {
    if (memory != 0) free_(memory);
  }
}

int CudaTestbed::find_device(const std::string& name) const {
  int (*device_at)(int* device, int index) = nullptr;
  int (*name_of)(char* name, int size, int device) = nullptr;
  driver_.bind(device_at, "cuDeviceGet");
  driver_.bind(name_of, "cuDeviceGetName");
  std::string others;
  for (int index = 0, device = 0; device_at(&device, index) == 0; ++index) {
    std::array<char, 256> found{};
    check_status(name_of(found.data(), found.size() - 1, device), "cuDeviceGetName");
    if (name.find(found.data()) != std::string::npos) return device;
    others += std::string(others.empty() ? "; CUDA has " : ", ") + found.data();
  }
  throw Error(ErrorCode::NoDevice, "cuBLAS cannot run on " + name + others);
}

void CudaTestbed::check_status(int status, const char* call) const {
  if (status == 0) return;
  const char* text = nullptr;
  describe_(status, &text);
  throw Error(ErrorCode::Unsupported,
              std::string(call) + " failed: " + (text != nullptr ? text : std::to_string(status)));
}

char* CudaTestbed::data(Operand operand) const { return reinterpret_cast<char*>(address(operand)); }

void CudaTestbed::finish() { check_status(synchronise_(), "cuCtxSynchronize"); }

void* CudaTestbed::make_workspace(std::size_t size) {
  replace(memory_.back(), size);
  return reinterpret_cast<void*>(memory_.back());
}

void CudaTestbed::allocate(Operand operand, std::size_t size) {
  replace(memory_[static_cast<std::size_t>(operand)], size);
}

void CudaTestbed::replace(Address& memory, std::size_t size) {
  if (memory != 0) check_status(free_(memory), "cuMemFree");
  memory = 0;
  check_status(allocate_(&memory, size), "cuMemAlloc");
}

void CudaTestbed::write(Operand operand, const tuning::Bytes& start) {
  tuning::Bytes bytes = start;
  if (tuning::element_of(dtype(), operand).is_integer()) {
    for (unsigned char& byte : bytes) byte -= tuning::element_of(dtype(), operand).middle();
  }
  check_status(upload_(address(operand), bytes.data(), bytes.size()), "cuMemcpyHtoD");
}

void CudaTestbed::repeat_start(Operand operand, std::size_t size, std::size_t at) {
  check_status(copy_(address(operand) + at, address(operand), size), "cuMemcpyDtoD");
}

void CudaTestbed::poison_result(const tuning::Lattice& lattice) {
  for (std::size_t i = 0; i < lattice.count; ++i) {
    check_status(fill_(address(Operand::C) + result_bytes(lattice.index(i)), tuning::kPoison,
                       result_bytes(1)),
                 "cuMemsetD8");
  }
}

void CudaTestbed::read_result(const tuning::Lattice& lattice, tuning::Bytes& elements) {
  for (std::size_t i = 0; i < lattice.count; ++i) {
    check_status(download_(&elements[result_bytes(i)],
                           address(Operand::C) + result_bytes(lattice.index(i)), result_bytes(1)),
                 "cuMemcpyDtoH");
  }
}

}  // namespace mlgo::peers
