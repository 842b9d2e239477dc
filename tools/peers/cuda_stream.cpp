#include "peers/cuda_stream.hpp"

namespace mlgo::peers {
namespace {

constexpr unsigned kNonBlocking = 1;
constexpr int kRelaxedCapture = 2;  // A library may allocate when it first meets a kernel.

}  // namespace

CudaStream::CudaStream(const CudaTestbed& testbed) : testbed_(testbed) {
  const Library& driver = testbed.driver();
  int (*create)(void** stream, unsigned flags) = nullptr;
  int (*destroy)(void* stream) = nullptr;
  driver.bind(create, "cuStreamCreate");
  driver.bind(destroy, "cuStreamDestroy_v2");
  driver.bind(begin_capture_, "cuStreamBeginCapture_v2");
  driver.bind(end_capture_, "cuStreamEndCapture");
  driver.bind(instantiate_, "cuGraphInstantiateWithFlags");
  driver.bind(launch_, "cuGraphLaunch");
  driver.bind(destroy_graph_, "cuGraphDestroy");
  driver.bind(destroy_executable_, "cuGraphExecDestroy");
  void* stream = nullptr;
  testbed.check_status(create(&stream, kNonBlocking), "cuStreamCreate");
  stream_ = Handle(stream, destroy);
}

tuning::Call CudaStream::capture(const std::function<void()>& enqueue) const {
  testbed_.check_status(begin_capture_(get(), kRelaxedCapture), "cuStreamBeginCapture");
  void* captured = nullptr;
  try {
    enqueue();
  } catch (...) {
    // The stream would otherwise run nothing more.
    if (end_capture_(get(), &captured) == 0) destroy_graph_(captured);
    throw;
  }
  testbed_.check_status(end_capture_(get(), &captured), "cuStreamEndCapture");
  const Handle graph(captured, destroy_graph_);
  void* executable = nullptr;
  testbed_.check_status(instantiate_(&executable, captured, 0), "cuGraphInstantiate");
  return [this, executable = Handle(executable, destroy_executable_)](std::size_t /*turn*/) {
    testbed_.check_status(launch_(executable.get(), get()), "cuGraphLaunch");
  };
}

}  // namespace mlgo::peers
