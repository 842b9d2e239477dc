#include "tuning/fake_device.hpp"
#include "tuning/workers/worker.hpp"

/// With any argument, it fails to start.
int main(int argc, char** /*argv*/) {
  using namespace mlgo::tuning;
  FakeDevice device;
  TrialRunner runner(device, device, 200);
  serve([&]() -> TrialRunner& {
    if (argc > 1) throw std::runtime_error("no such device");
    return runner;
  });
}
