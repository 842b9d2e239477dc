#pragma once

#include <array>
#include <string>

#include "peers/library.hpp"
#include "tuning/measure/testbed.hpp"

namespace mlgo::peers {

/// A testbed in a CUDA device's primary context, which it makes current. It needs only the driver.
/// QASYMM8's values are stored as int8, less their zero point.
class CudaTestbed : public tuning::Testbed {
 public:
  /// Takes the first CUDA device that has this name.
  CudaTestbed(const std::string& device_name, DataType dtype);
  ~CudaTestbed() override;

  char* data(tuning::Operand operand) const;
  /// Memory of the given size for a library's own use, in place of any earlier.
  void* make_workspace(std::size_t size);
  void finish() override;

  const Library& driver() const { return driver_; }
  /// Throws unless the driver's `status` is a success.
  void check_status(int status, const char* call) const;

 private:
  using Address = unsigned long long;

  void replace(Address& memory, std::size_t size);

  void allocate(tuning::Operand operand, std::size_t size) override;
  void write(tuning::Operand operand, const tuning::Bytes& start) override;
  void repeat_start(tuning::Operand operand, std::size_t size, std::size_t at) override;
  void poison_result(const tuning::Lattice& lattice) override;
  void read_result(const tuning::Lattice& lattice, tuning::Bytes& elements) override;

  int find_device(const std::string& name) const;
  Address address(tuning::Operand operand) const {
    return memory_[static_cast<std::size_t>(operand)];
  }

  Library driver_;
  int (*describe_)(int status, const char** text) = nullptr;
  int (*allocate_)(Address* address, std::size_t size) = nullptr;
  int (*free_)(Address address) = nullptr;
  int (*upload_)(Address to, const void* from, std::size_t size) = nullptr;
  int (*download_)(void* to, Address from, std::size_t size) = nullptr;
  int (*copy_)(Address to, Address from, std::size_t size) = nullptr;
  int (*fill_)(Address to, unsigned char byte, std::size_t size) = nullptr;
  int (*synchronise_)() = nullptr;

  std::array<Address, 4> memory_{};  ///< The operands, then the workspace.
};

}  // namespace mlgo::peers
