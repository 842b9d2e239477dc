#include "opencl/devices.hpp"

#include <gmock/gmock.h>

#include "mlgo/error.hpp"

namespace mlgo::opencl {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

Device device_called(const char* name, bool is_gpu, std::uint32_t compute_units) {
  Device device;
  device.name = name;
  device.is_gpu = is_gpu;
  device.compute_units = compute_units;
  device.clock_mhz = 1000;
  return device;
}

const std::vector<Device> kDevices{device_called("pthread-skylake", false, 256),
                                   device_called("Mali-G76", true, 12),
                                   device_called("NVIDIA H100", true, 132)};

TEST(Devices, ArePickedByKindIndexOrName) {
  for (const auto& [wanted, index] :
       {std::pair("", 2), {"gpu", 2}, {" CPU ", 0}, {"1", 1}, {"mali", 1}, {"100", 2}}) {
    EXPECT_EQ(pick_device(kDevices, wanted).name, kDevices[index].name) << wanted;
  }
}

TEST(Devices, AreListedWhenNoneMatches) {
  for (const char* wanted : {"radeon", "3"}) {
    EXPECT_THAT([&] { pick_device(kDevices, wanted); },
                ThrowsMessage<Error>(AllOf(HasSubstr(wanted), HasSubstr("1: Mali-G76 (gpu)"))));
  }
}

}  // namespace
}  // namespace mlgo::opencl
