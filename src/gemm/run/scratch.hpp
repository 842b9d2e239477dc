#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <mutex>
#include <vector>

#include "mlgo/query.hpp"
#include "opencl/cl.hpp"

namespace mlgo::gemm {

/// Memory that one run has to itself.
struct Scratch {
  cl::CommandQueue queue;  ///< Held, so that a new queue cannot get its address.
  cl::Event last_use;      ///< Set only on a queue that runs out of order.
  cl::Buffer buffer;
  std::size_t bytes = 0;
  cl::Buffer arrivals;  ///< Counters for reduce_in_kernel.cl, and then tensor maps.
  /// Whose maps each place holds. It is empty if `arrivals` has no room for any.
  std::vector<std::uint64_t> map_owners;
  std::size_t maps_written = 0;
  cl::Image2D image;
  ElementType image_type = ElementType::F32;
  std::size_t image_width = 0;
  std::size_t image_height = 0;

  void reserve(const cl::Context& context, std::size_t least_bytes);
  void reserve_arrivals(const cl::Context& context, bool with_maps);
  void reserve_image(const cl::Context& context, ElementType element, std::size_t width,
                     std::size_t height);
};

/// Lends scratch memory, and never waits for the device: memory goes back to the queue that last
/// used it, whose order then keeps two runs apart. Thread-safe.
class ScratchPool {
 public:
  /// A list of one, so that lending allocates nothing. If it is not given back, it is freed.
  using Loan = std::list<Scratch>;

  Loan borrow(cl_command_queue queue);
  void give_back(Loan loan);

 private:
  std::mutex mutex_;
  std::list<Scratch> idle_;  ///< The most recently used come first.
};

cl::Buffer make_buffer(const cl::Context& context, std::size_t bytes);
/// Each texel holds four elements.
cl::Image2D make_image(const cl::Context& context, ElementType element, std::size_t width,
                       std::size_t height);

}  // namespace mlgo::gemm
