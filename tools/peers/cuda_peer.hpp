#pragma once

#include "peers/cuda_testbed.hpp"
#include "peers/peer.hpp"

namespace mlgo::peers {

/// What cuBLAS and cuBLASLt share. Both are column-major, where our C = A·B reads as Cᵀ = Bᵀ·Aᵀ.
class CudaPeer : public Peer {
 public:
  tuning::Testbed& testbed() override { return testbed_; }
  tuning::Workload adapt(tuning::Workload workload) const override;

  /// Throws unless the library's `status` is a success.
  static void check(int status, const char* call);

 protected:
  static constexpr int kAsItLies = 0;
  static constexpr int kTransposed = 1;
  static constexpr int kNotSupported = 15;

  /// CUDA's numbers for the types of A and B, of C, of the sums, and of alpha and beta.
  struct Types {
    int input, output, compute, scale;
  };

  /// Opens `name`, such as `libcublas`, from CUDA 12 or 13.
  CudaPeer(const std::string& name, const Device& device, DataType dtype);

  std::string describe(std::size_t version) const;
  bool has_16_bit_operands() const;
  /// Alpha and beta, in the type `scale`.
  const void* one() const;
  static const void* zero();
  /// Where each copy of B starts.
  std::vector<const char*> rhs_copies(const tuning::Workload& workload) const;

  Library library_;
  CudaTestbed testbed_;
  Types types_;
};

}  // namespace mlgo::peers
