#include "gemm/run/persistent.hpp"

#include <atomic>
#include <vector>

namespace mlgo::gemm {
namespace {

std::uint64_t next_number() {
  static std::atomic<std::uint64_t> count{0};
  return ++count;
}

}  // namespace

MappedForm::MappedForm(Engine& engine, const opencl::ProgramSource& program,
                       const std::string& entry_point, std::size_t work_items,
                       const abi::Schedule& its_schedule, opencl::Wait wait)
    : describe(engine, with_kernel(program, "describe"), wait, {abi::TENSOR_MAPS, 1}, {1, 1}),
      multiply(engine, with_kernel(program, entry_point.c_str()), wait, {work_items, 1},
               {persistent_groups(its_schedule, engine.device), 1}),
      schedule(its_schedule),
      number_(next_number()) {
  multiply.writes_c = true;
}

void MappedForm::provide_maps(Chain& chain, Scratch& scratch, abi::Arguments& arguments) {
  std::vector<std::uint64_t>& owners = scratch.map_owners;
  arguments.maps = std::find(owners.begin(), owners.end(), number_) - owners.begin();
  if (arguments.maps < owners.size()) return;
  arguments.maps = scratch.maps_written++ % owners.size();
  describe.bind({scratch.arrivals()}, arguments);
  chain.begin_with(describe);
  owners[arguments.maps] = number_;
}

}  // namespace mlgo::gemm
