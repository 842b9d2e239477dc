#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>

#include "base/arithmetic.hpp"
#include "peers/cuda_peer.hpp"
#include "peers/cuda_stream.hpp"

namespace mlgo::peers {
namespace {

using tuning::Operand;
using tuning::Workload;

constexpr int kCandidates = 12;
constexpr std::uint64_t kWorkspaceBytes = 64 << 20;
/// How long a candidate runs to be rated, and a graph to make its one launch count for little.
constexpr double kRunMicroseconds = 500;

// The numbers of attributes: of a product, of a matrix, and of a preference.
constexpr int kFirstTranspose = 3;
constexpr int kBatchCount = 5;
constexpr int kBatchStride = 6;
constexpr int kMostWorkspace = 1;
constexpr int kReductionSchemes = 3;

constexpr std::uint32_t kReduceInComputeType = 2;

/// As cublasLtMatmulHeuristicResult_t.
struct Candidate {
  std::array<std::uint64_t, 8> algorithm;
  std::size_t workspace_bytes;
  int status;
  float waves;
  std::array<int, 4> reserved;
};

/// The functions for one kind of descriptor, which is created from `Parameters`.
template <typename... Parameters>
class Descriptors {
 public:
  Descriptors(const Library& library, const std::string& kind) : kind_(kind) {
    library.bind(create_, (kind + "Create").c_str());
    library.bind(destroy_, (kind + "Destroy").c_str());
    library.bind(set_, (kind + "SetAttribute").c_str());
  }

  Handle make(Parameters... parameters) const {
    void* made = nullptr;
    CudaPeer::check(create_(&made, parameters...), (kind_ + "Create").c_str());
    return {made, destroy_};
  }

  template <typename Value>
  void set(const Handle& descriptor, int attribute, Value value) const {
    CudaPeer::check(set_(descriptor.get(), attribute, &value, sizeof value),
                    (kind_ + "SetAttribute").c_str());
  }

 private:
  std::string kind_;
  int (*create_)(void** descriptor, Parameters...) = nullptr;
  int (*destroy_)(void* descriptor) = nullptr;
  int (*set_)(void* descriptor, int attribute, const void* value, std::size_t size) = nullptr;
};

/// The fastest of the candidates that cuBLASLt's heuristic names for each workload.
class CublasLt : public CudaPeer {
 public:
  CublasLt(const Device& device, DataType dtype, bool replays_graph)
      : CudaPeer("libcublasLt", device, dtype),
        replays_graph_(replays_graph),
        stream_(testbed_),
        workspace_(testbed_.make_workspace(kWorkspaceBytes)),
        operations_(library_, "cublasLtMatmulDesc"),
        layouts_(library_, "cublasLtMatrixLayout") {
    int (*create)(void** handle) = nullptr;
    int (*destroy)(void* handle) = nullptr;
    library_.bind(create, "cublasLtCreate");
    library_.bind(destroy, "cublasLtDestroy");
    library_.bind(get_version_, "cublasLtGetVersion");
    library_.bind(find_candidates_, "cublasLtMatmulAlgoGetHeuristic");
    library_.bind(multiply_, "cublasLtMatmul");
    void* handle = nullptr;
    check(create(&handle), "cublasLtCreate");
    handle_ = Handle(handle, destroy);

    const Descriptors<> preferences(library_, "cublasLtMatmulPreference");
    preference_ = preferences.make();
    preferences.set(preference_, kMostWorkspace, kWorkspaceBytes);
    // The other ways to split K round the partial sums to 16 bits.
    if (has_16_bit_operands())
      preferences.set(preference_, kReductionSchemes, kReduceInComputeType);
  }

  std::string version() const override {
    return describe(get_version_()) + ", the fastest of " + std::to_string(kCandidates) +
           " candidates, " + (replays_graph_ ? "replayed from a graph" : "call by call");
  }

  tuning::Call call(const Workload& workload) override {
    const Product product = product_of(workload);
    tuning::Call fastest;
    double least_us = std::numeric_limits<double>::infinity();
    for (const Candidate& candidate : candidates_for(product)) {
      tuning::Call call = call_of(product, candidate);
      try {
        testbed_.time(call, 1);  // Loads the kernel.
      } catch (const Declined&) {
        continue;
      }
      const std::size_t calls = tuning::calls_to_fill(kRunMicroseconds, testbed_.time(call, 1));
      const std::size_t products = replays_graph_ ? round_up(calls, workload.rhs_copies) : 1;
      if (replays_graph_) call = graph_of(call, products);
      const auto rate = [&] {
        return testbed_.time(call, replays_graph_ ? 1 : calls) / static_cast<double>(products);
      };
      const double us = std::min(rate(), rate());
      if (us >= least_us) continue;
      least_us = us;
      fastest = call;
      products_a_call_ = products;
    }
    if (!fastest) throw Declined();
    return fastest;
  }

  std::size_t products_a_call() const override { return products_a_call_; }

 private:
  struct Product {
    Handle operation, a, b, c;
    std::vector<const char*> copies;
  };

  Product product_of(const Workload& workload) const {
    const Shape& shape = workload.shape;
    const auto layout = [&](int type, std::int64_t rows, std::int64_t columns) {
      Handle made = layouts_.make(type, rows, columns, rows);
      if (shape.b > 1) {
        layouts_.set(made, kBatchCount, static_cast<std::int32_t>(shape.b));
        layouts_.set(made, kBatchStride, rows * columns);
      }
      return made;
    };
    Product product{operations_.make(types_.compute, types_.scale),
                    layout(types_.input, shape.k, shape.m),
                    workload.transpose_b ? layout(types_.input, shape.k, shape.n)
                                         : layout(types_.input, shape.n, shape.k),
                    layout(types_.output, shape.n, shape.m), rhs_copies(workload)};
    operations_.set(product.operation, kFirstTranspose,
                    workload.transpose_b ? kTransposed : kAsItLies);
    return product;
  }

  std::vector<Candidate> candidates_for(const Product& product) const {
    std::vector<Candidate> found(kCandidates);
    int count = 0;
    const int status = find_candidates_(handle_.get(), product.operation.get(), product.b.get(),
                                        product.a.get(), product.c.get(), product.c.get(),
                                        preference_.get(), kCandidates, found.data(), &count);
    if (status == kNotSupported) throw Declined();
    check(status, "cublasLtMatmulAlgoGetHeuristic");
    found.resize(count);
    const auto is_unusable = [](const Candidate& candidate) { return candidate.status != 0; };
    found.erase(std::remove_if(found.begin(), found.end(), is_unusable), found.end());
    return found;
  }

  tuning::Call call_of(const Product& product, const Candidate& candidate) const {
    return [this, product, candidate, alpha = one(), beta = zero(), a = testbed_.data(Operand::A),
            c = testbed_.data(Operand::C)](std::size_t turn) {
      const int status =
          multiply_(handle_.get(), product.operation.get(), alpha,
                    product.copies[turn % product.copies.size()], product.b.get(), a,
                    product.a.get(), beta, c, product.c.get(), c, product.c.get(),
                    &candidate.algorithm, workspace_, kWorkspaceBytes, stream_.get());
      if (status == kNotSupported) throw Declined();
      check(status, "cublasLtMatmul");
    };
  }

  /// It counts down, so that C is left with the first copy of B's result, which gets checked.
  tuning::Call graph_of(const tuning::Call& call, std::size_t products) const {
    return stream_.capture([&] {
      for (std::size_t turn = products; turn-- > 0;) call(turn);
    });
  }

  bool replays_graph_;
  std::size_t products_a_call_ = 1;
  CudaStream stream_;
  void* workspace_;
  Descriptors<int, int> operations_;
  Descriptors<int, std::uint64_t, std::uint64_t, std::int64_t> layouts_;
  Handle handle_;
  Handle preference_;
  std::size_t (*get_version_)() = nullptr;
  int (*find_candidates_)(void* handle, void* operation, void* a, void* b, void* c, void* d,
                          void* preference, int wanted, Candidate* found, int* count) = nullptr;
  int (*multiply_)(void* handle, void* operation, const void* alpha, const void* a, void* a_layout,
                   const void* b, void* b_layout, const void* beta, const void* c, void* c_layout,
                   void* d, void* d_layout, const void* algorithm, void* workspace,
                   std::size_t workspace_bytes, void* stream) = nullptr;
};

}  // namespace

std::unique_ptr<Peer> make_cublaslt(tuning::OpenClTestbed& ours, RhsUse /*rhs*/) {
  return std::make_unique<CublasLt>(ours.runtime().device(), ours.dtype(), false);
}

std::unique_ptr<Peer> make_cublaslt_graph(tuning::OpenClTestbed& ours, RhsUse /*rhs*/) {
  return std::make_unique<CublasLt>(ours.runtime().device(), ours.dtype(), true);
}

}  // namespace mlgo::peers
