#include "gemm/run/executor.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/refuse.hpp"
#include "gemm/run/cost_model.hpp"
#include "gemm/run/epilogue.hpp"
#include "gemm/run/schedule.hpp"
#include "gemm/sources.hpp"

namespace mlgo {

namespace detail {

using gemm::Binding;
using gemm::View;
using kernels::PackFormat;
namespace abi = kernels::abi;

namespace {

constexpr std::uint64_t kWorkspaceAlignment = 256;

std::string describe(const gemm::WeightsLayout& layout) {
  return std::to_string(layout.matrices) + " of " + std::to_string(layout.k) + "x" +
         std::to_string(layout.n) + " " + layout.element->printed_name() + " as " +
         to_string(layout.format);
}

/// Throws unless it is large enough, aligned, and apart from the operands.
cl_mem checked_workspace(cl_mem workspace, std::uint64_t bytes,
                         std::initializer_list<Buffer> operands) {
  for (const Buffer& operand : operands) {
    if (operand.memory == workspace) refuse("the workspace must be a buffer of its own");
  }
  const Binding given = gemm::bind("the workspace", workspace, bytes, 1);
  if (given.alignment < 16) refuse("the workspace's host memory must be aligned to 16 bytes");
  return given.memory;
}

void require_apart(const gemm::Matrix& input, const Binding& at, const gemm::Matrix& c,
                   const Binding& c_at) {
  if (overlap(input, at, c, c_at)) refuse(std::string("C overlaps an input, ") + input.name);
}

Binding bind_indices(const gemm::Product& product, const Buffer& indices) {
  if (product.stack == 0) {
    if (indices.memory != nullptr) refuse("indices are given, but the problem has no stack");
    return {};
  }
  const std::uint64_t outer = product.shape.b / product.inner_batch;
  return gemm::bind("the indices", indices,
                    plus(times(outer - 1, product.index_stride), product.inner_batch),
                    sizeof(cl_int));
}

std::optional<std::uint32_t> block_width(const Choice& choice, bool is_rhs) {
  if (kernels::description_of(choice.launch.kernel).facts.packing != kernels::Packing::Any)
    return std::nullopt;
  return is_rhs ? choice.config.n0 : choice.config.m0;
}

View with_strides_at_launch(const View& view) {
  if (const auto result = strided(view)) return *result;
  throw Error(ErrorCode::Unsupported, "the standby kernel cannot read " + to_string(view.format));
}

}  // namespace

Executor::Executor(std::shared_ptr<gemm::Engine> engine, const gemm::Job& job, const Choice& choice,
                   opencl::Wait wait, Strides strides)
    : engine_(std::move(engine)), job_(job) {
  const gemm::Product& product = job.product;
  const Shape& shape = product.shape;
  const Device& device = engine_->device;
  if (product.is_empty()) return;

  const kernels::Description& description = kernels::description_of(choice.launch.kernel);
  const auto conversion = description.conversion(choice, product.types, shape);
  View a = conversion ? gemm::view_of(*conversion, view_of(product.a))
                      : prepare(repack_a_, view_of(product.a),
                                kernels::lhs_format(choice, product.types), choice, false, wait);
  constexpr std::uint32_t kConvertedBytes = kernels::Conversion::kElementBytes;
  const std::uint64_t converted_at =
      conversion ? reserve(times(conversion->elements, times(a.matrices.count(), kConvertedBytes)))
                 : 0;
  if (strides == Strides::AtLaunch) a = with_strides_at_launch(a);
  const View b = strides == Strides::AtLaunch ? standby_rhs() : prepare_rhs(choice, wait);

  const auto& facts = description.facts;
  const kernels::Tiling tiling =
      build_product(choice, a, b, strides == Strides::AtLaunch ? 1 : shape.m, wait);
  const Choice plain = facts.has_two_forms() ? kernels::fallback_of(choice, product.types) : choice;
  const abi::Schedule schedule = gemm::for_launch(
      gemm::schedule_of(plain, tiling, shape, product.types, device), product.inner_batch);
  arguments_ = {a.operand, b.operand,     {}, schedule, shape.m, shape.n,
                shape.k,   product.stack, 0,  0,        0,       product.index_stride};

  gemm::Step& multiply = multiply_.value();
  // Persistent groups cannot be shared among several launches.
  const bool loops = facts.is_always_persistent() && engine_->max_launch_flop == 0;
  multiply.global[0] *= loops ? gemm::persistent_groups(schedule, device) : schedule.groups;
  multiply.most_groups = gemm::groups_in_a_launch(schedule, tiling, shape, engine_->max_launch_flop,
                                                  device.compute_units);
  multiply.writes_c = true;
  const bool may_map = facts.has_two_forms() && shape.k != 0 && engine_->max_launch_flop == 0 &&
                       gemm::suits_tensor_maps(a, product.types) &&
                       gemm::suits_tensor_maps(b, product.types);
  if (conversion) {
    convert_a_.emplace(Conversion{
        gemm::Converter(*engine_, program_, *conversion, view_of(product.a), shape, wait),
        converted_at / kConvertedBytes});
  } else if (facts.packing == kernels::Packing::Lines && !product.types.has_blocks()) {
    consider_realigning(choice, tiling, a, b, may_map, wait);
  }
  if (may_map) consider_mapping(choice, tiling, a, b, wait);
  reserve_partial_sums();
  if (gemm::split_tiles(schedule) != 0) {
    combine_ =
        gemm::Step::of_helper(*engine_, gemm::combine_source(product.types), wait,
                              {tiling.rows * tiling.columns / 4, gemm::split_tiles(schedule)});
  }
}

kernels::Tiling Executor::build_product(const Choice& choice, const View& a, const View& b,
                                        std::uint32_t m, opencl::Wait wait) {
  const auto& facts = kernels::description_of(choice.launch.kernel).facts;
  std::optional<Device> narrowed;
  for (;;) {
    const kernels::Target target{narrowed ? *narrowed : engine_->device, job_.product.types};
    const kernels::Tiling tiling = kernels::tiling_of(choice, target, m);
    program_ = product_source(choice, tiling, target, a, b, engine_->max_launch_flop != 0);
    lws_ = tiling.lws;
    const std::size_t items = facts.is_always_persistent()
                                  ? gemm::persistent_work_items(choice.launch, tiling)
                                  : tiling.work_items();
    try {
      const gemm::Step::Range local = facts.shares_local_memory
                                          ? gemm::Step::Range{items, 1}
                                          : gemm::Step::Range{tiling.lws[0], tiling.lws[1]};
      multiply_.emplace(*engine_, program_, wait, local, gemm::Step::Range{1, 1});
      return tiling;
    } catch (const gemm::GroupTooLarge& error) {
      // Sizes that the choice leaves open can shrink to what the built kernel allows.
      narrowed = engine_->device;
      narrowed->max_work_group_size = error.limit;
      const kernels::Target smaller{*narrowed, target.types};
      if (kernels::why_unsupported(choice, smaller) ||
          kernels::tiling_of(choice, smaller, m).work_items() > error.limit) {
        throw;
      }
    }
  }
}

std::vector<const gemm::Step*> Executor::steps() const {
  std::vector<const gemm::Step*> all;
  if (convert_a_) all.push_back(&convert_a_->converter.step());
  if (repack_a_) all.push_back(&repack_a_->packer.step());
  if (repack_b_) all.push_back(&repack_b_->packer.step());
  if (realign_a_) all.push_back(&realign_a_->realigner.step());
  if (realign_b_) all.push_back(&realign_b_->realigner.step());
  if (multiply_) all.push_back(&*multiply_);
  if (mapped_) all.insert(all.end(), {&mapped_->describe, &mapped_->multiply});
  if (combine_) all.push_back(&*combine_);
  return all;
}

std::uint64_t Executor::reserve(std::uint64_t bytes) {
  if (bytes == 0) return 0;
  const std::uint64_t offset = round_up(workspace_bytes_, kWorkspaceAlignment);
  workspace_bytes_ = plus(offset, bytes);
  return offset;
}

View Executor::prepare(std::optional<Repack>& repack, const View& from, const PackFormat& format,
                       const Choice& choice, bool is_rhs, opencl::Wait wait) {
  if (format.kind == PackFormat::Kind::Plain) return from;
  const Shape& shape = job_.product.shape;
  const std::uint32_t extent = is_rhs ? shape.n : shape.m;
  const kernels::PackedGeometry packed =
      arrange(format, is_rhs ? *job_.product.types.b : *job_.product.types.a, extent, shape.k,
              from.matrices);
  repack.emplace(Repack{gemm::Packer(*engine_, from, packed, extent, shape.k, wait),
                        format.image ? 0 : reserve(packed.bytes()) / packed.element->bytes});
  return gemm::view_of(packed, block_width(choice, is_rhs));
}

View Executor::prepare_rhs(const Choice& choice, opencl::Wait wait) {
  const PackFormat format = kernels::rhs_format(choice, job_.product.types);
  const auto& weights = job_.weights;
  if (!weights) return prepare(repack_b_, view_of(job_.product.b), format, choice, true, wait);
  if (can_read(format, weights->format)) {
    return view_of_weights(weights->format, block_width(choice, true));
  }
  reads_plain_copy_ = weights->has_plain_copy;
  if (!reads_plain_copy_ && weights->format.kind != PackFormat::Kind::Plain) {
    throw Error(ErrorCode::Unsupported, "it reads the RHS as " + to_string(format) +
                                            ", and these weights were packed as " +
                                            to_string(weights->format));
  }
  return prepare(repack_b_, view_of_weights({}, {}), format, choice, true, wait);
}

View Executor::view_of_weights(const PackFormat& format,
                               std::optional<std::uint32_t> block_width) const {
  return gemm::view_of(job_.weights.value().arranged(format, job_.product.b.matrices), block_width);
}

void Executor::consider_realigning(const Choice& choice, const kernels::Tiling& tiling,
                                   const View& a, const View& b, bool may_map, opencl::Wait wait) {
  const gemm::Product& product = job_.product;
  const Device& device = engine_->device;
  const gemm::CostModel model(choice.launch, tiling, product.shape, product.types,
                              device.compute_units);
  const auto consider = [&](std::optional<Realignment>& realignment, abi::Operand& operand,
                            const View& view, std::uint32_t extent, std::uint32_t tile_extent) {
    const auto skewed = as_skewed(view, extent, tile_extent, product);
    if (!skewed) return;
    const std::uint64_t bytes = skewed->aligned_bytes();
    // The plain form is only a stand-in, so all but the shortest products gain by tensor maps.
    const bool gains_a_map = may_map && skewed->alignment() < gemm::kTensorMapAlignment &&
                             model.outlasts_a_launch(arguments_.schedule);
    if (!(gains_a_map ||
          model.should_realign(arguments_.schedule, tile_extent, skewed->alignment(), bytes)) ||
        plus(workspace_bytes_ + kWorkspaceAlignment, bytes) > device.max_buffer_bytes) {
      return;
    }
    realignment.emplace(Realignment{gemm::Realigner(*engine_, program_, *skewed, wait),
                                    reserve(bytes) / skewed->element_bytes});
    operand = realignment->realigner.result();
  };
  consider(realign_a_, arguments_.a, a, product.shape.m, tiling.rows);
  consider(realign_b_, arguments_.b, b, product.shape.n, tiling.columns);
}

void Executor::consider_mapping(const Choice& choice, const kernels::Tiling& tiling, const View& a,
                                const View& b, opencl::Wait wait) {
  const std::uint32_t bytes = job_.product.types.b->bytes;
  if (!has_mappable_strides(a, arguments_.a, bytes) ||
      !has_mappable_strides(b, arguments_.b, bytes)) {
    return;
  }
  const std::uint32_t units = engine_->device.compute_units;
  const gemm::Product& product = job_.product;
  const abi::Schedule schedule =
      gemm::for_launch(gemm::persistent_schedule_of(choice.launch, tiling, product.shape,
                                                    product.types, units, gemm::column_step_for(b)),
                       product.inner_batch);
  if (!gemm::has_counters_for(gemm::split_tiles(schedule), tiling)) return;
  const auto& facts = kernels::description_of(choice.launch.kernel).facts;
  mapped_.emplace(*engine_, program_, std::string(facts.persistent_entry_point),
                  gemm::persistent_work_items(choice.launch, tiling), schedule, wait);
}

void Executor::reserve_partial_sums() {
  // A run takes only one of the two forms.
  const std::uint64_t sums = std::max(gemm::partial_sums(arguments_.schedule),
                                      mapped_ ? gemm::partial_sums(mapped_->schedule) : 0);
  arguments_.schedule.partials_offset = reserve(sums * types::kSumBytes) / types::kSumBytes;
  if (mapped_) mapped_->schedule.partials_offset = arguments_.schedule.partials_offset;
  gemm::require_room_for("the workspace", workspace_bytes_, engine_->device);
}

bool Executor::can_map(const abi::Arguments& arguments, const Binding& a, const Binding& b) const {
  // Copies in the workspace are aligned.
  return mapped_ && gemm::has_sums_for_zero_points(arguments) &&
         (repack_a_ || realign_a_ || a.alignment >= gemm::kTensorMapAlignment) &&
         (repack_b_ || realign_b_ || b.alignment >= gemm::kTensorMapAlignment);
}

View Executor::standby_rhs() {
  const auto& weights = job_.weights;
  if (!weights || job_.product.shape.k == 0) return with_strides_at_launch(view_of(job_.product.b));
  reads_plain_copy_ = weights->has_plain_copy;
  const PackFormat format = reads_plain_copy_ ? PackFormat{} : weights->format;
  return with_strides_at_launch(view_of_weights(format, 1));
}

const PackedWeights* Executor::weights_in(const Operands& operands) const {
  if ((operands.packed_b != nullptr) != job_.weights.has_value()) {
    refuse(job_.weights ? "this plan is for packed weights, and packed_b is not set"
                        : "packed_b is set, but this plan was made without weights");
  }
  if (!job_.weights) return nullptr;
  const PackedWeights& weights = PackedWeights::of(*operands.packed_b);
  const gemm::WeightsLayout& given = weights.layout;
  const gemm::WeightsLayout& planned = *job_.weights;
  if (given.k != planned.k || given.n != planned.n || given.matrices != planned.matrices ||
      given.element != planned.element || given.format != planned.format ||
      (reads_plain_copy_ && !given.has_plain_copy)) {
    refuse("this plan is for weights of " + describe(planned) + ", not " + describe(given));
  }
  if (weights.context() != engine_->context()) refuse("the weights belong to another context");
  return &weights;
}

// With alpha = 0, not even a NaN in A or B may reach C: that is the same product with K = 0.
Executor& Executor::scaler() {
  const std::lock_guard lock(mutex_);
  if (!scaler_) {
    gemm::Job job = job_;
    job.product.shape.k = 0;
    job.product.a.elements = job.product.b.elements = 0;
    scaler_ = std::make_unique<Executor>(engine_, job, kernels::kStandbyChoice, opencl::Wait::Yes,
                                         Strides::AtLaunch);
  }
  return *scaler_;
}

void Executor::run(cl_command_queue queue, const Operands& operands, const Events& events) {
  const gemm::Product& product = job_.product;
  const PackedWeights* const weights = weights_in(operands);
  if (product.is_empty()) return gemm::Chain(queue, events, nullptr, true).end();
  if (operands.alpha == 0 && product.shape.k != 0) return scaler().run(queue, operands, events);

  const gemm::Epilogue epilogue =
      epilogue_of(product, operands, weights != nullptr ? weights->column_sums() : nullptr);
  Binding a = bind(product.a, product.swapped ? operands.b : operands.a);
  Binding b;
  if (weights == nullptr) {
    b = bind(product.b, product.swapped ? operands.a : operands.b);
    require_apart(product.b, b, product.c, epilogue.c);
  } else if (product.shape.k != 0) {
    b = {reads_plain_copy_ ? weights->plain_copy() : weights->packed(), weights->offset};
    require_apart(weights->bytes, weights->place, product.c, epilogue.c);
  }
  require_apart(product.a, a, product.c, epilogue.c);
  const Binding indices = bind_indices(product, operands.indices);
  abi::Arguments arguments = arguments_;
  arguments.c = epilogue.output;
  arguments.indices_offset = indices.offset;
  (product.swapped ? arguments.b : arguments.a).zero = operands.quantization.a_zero;
  abi::Operand& callers_b = product.swapped ? arguments.a : arguments.b;
  callers_b.zero = operands.quantization.b_zero;
  callers_b.has_zeros = operands.quantization.b_zeros.memory != nullptr;

  const bool is_mapped = can_map(arguments, a, b);
  gemm::Step& multiply = is_mapped ? mapped_->multiply : *multiply_;
  if (is_mapped) arguments.schedule = mapped_->schedule;
  const bool is_single = !convert_a_ && !repack_a_ && !repack_b_ && !realign_a_ && !realign_b_ &&
                         !combine_ && !is_mapped && multiply.most_groups == 0;
  gemm::Chain chain(queue, events, weights != nullptr ? weights->pending() : nullptr, is_single);
  gemm::ScratchPool::Loan loan;
  cl_mem workspace = nullptr;
  if (!is_single) loan = engine_->scratch.borrow(queue);
  if (operands.workspace != nullptr) {
    workspace = checked_workspace(operands.workspace, workspace_bytes_,
                                  {a.memory, b.memory, operands.c, operands.bias, operands.gated,
                                   operands.residual, operands.indices});
    // Another buffer may still be a part of the same one.
    const gemm::Matrix whole =
        gemm::matrix_of("the workspace", 1, {}, true, 1, workspace_bytes_, {});
    const Binding place = bind(whole, workspace);
    if (overlap(whole, place, product.c, epilogue.c) || overlap(whole, place, product.a, a) ||
        (weights == nullptr ? overlap(whole, place, product.b, b)
                            : overlap(whole, place, weights->bytes, weights->place))) {
      refuse("the workspace overlaps A, B or C");
    }
  } else if (workspace_bytes_ != 0) {
    loan.front().reserve(engine_->context, workspace_bytes());
    workspace = loan.front().buffer();
  }

  if (arguments.schedule.tile_rows > abi::THIN_TILE_ROWS)
    arguments.schedule.reduces &= arguments.c.direct;
  const bool combines = combine_ && !is_mapped && arguments.schedule.reduces == 0;
  cl_mem arrivals = nullptr;
  if (arguments.schedule.reduces != 0 || is_mapped) {
    loan.front().reserve_arrivals(engine_->context, is_mapped);
    arrivals = loan.front().arrivals();
  }

  const auto pack = [&](Repack& repack, const Binding& from) {
    Binding to{workspace, repack.offset};
    if (const kernels::PackedGeometry& packed = repack.packer.arrangement(); packed.format.image) {
      loan.front().reserve_image(engine_->context, packed.element->type, gemm::image_width(packed),
                                 gemm::image_height(packed));
      to.memory = loan.front().image();
    }
    chain.add(repack.packer.bound(from, to));
    return to;
  };
  const auto realign = [&](Realignment& realignment, const Binding& from) {
    const Binding to{workspace, realignment.offset};
    chain.add(realignment.realigner.bound(from, to));
    return to;
  };
  {
    const std::lock_guard lock(mutex_);
    if (is_mapped) mapped_->provide_maps(chain, loan.front(), arguments);
    if (convert_a_) {
      const Binding to{workspace, convert_a_->offset};
      chain.add(convert_a_->converter.bound(std::exchange(a, to), to));
    }
    if (repack_a_) a = pack(*repack_a_, a);
    if (repack_b_) b = pack(*repack_b_, b);
    if (realign_a_) a = realign(*realign_a_, a);
    if (realign_b_) b = realign(*realign_b_, b);
    arguments.a = gemm::placed(arguments.a, a);
    arguments.b = gemm::placed(arguments.b, b);
    last_product_ = &multiply;
    multiply.bind({a.memory, b.memory, workspace, arrivals, indices.memory}, arguments,
                  epilogue.buffers);
    if (combines) {
      combine_->bind({workspace}, arguments, epilogue.buffers);
      chain.add(multiply);
    }
    chain.end_with(combines ? *combine_ : multiply);
  }
  if (!is_single) {
    loan.front().last_use = chain.latest();
    engine_->scratch.give_back(std::move(loan));
  }
  if (count_run) count_run();
}

}  // namespace detail

Plan::Plan(std::shared_ptr<detail::Executor> executor) : executor_(std::move(executor)) {}

void Plan::run(cl_command_queue queue, const Operands& operands, const Events& events) const {
  executor_->run(queue, operands, events);
}

const Explanation& Plan::explanation() const { return executor_->explanation; }

std::size_t Plan::workspace_bytes() const { return executor_->workspace_bytes(); }

}  // namespace mlgo
