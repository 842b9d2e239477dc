#include "tuning/fake_device.hpp"
#include "tuning/worker.hpp"

/// With any argument, it fails to start.
int main(int argc, char** /*argv*/) {
  using namespace mlgo::tuning;
  FakeDevice device;
  Examiner examiner(device, device, 200);
  serve([&]() -> Examiner& {
    if (argc > 1) throw std::runtime_error("no such device");
    return examiner;
  });
}
