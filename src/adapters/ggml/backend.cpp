#include "adapters/ggml/backend.hpp"

#include <ggml-impl.h>

#include <map>
#include <vector>

#include "adapters/ggml/errors.hpp"
#include "adapters/ggml/operations/operations.hpp"
#include "adapters/ggml/profile.hpp"

namespace mlgo::ggml {
namespace {

class Backend {
 public:
  explicit Backend(Engine& engine) : engine_(engine), scratch_(engine) {
    while (most_threads_ > engine.device().max_work_group_size) most_threads_ /= 2;
  }

  /// Waits for the result, since this is the only call that can report a failure.
  void compute(const ggml_cgraph& graph) {
    if (engine_.damaged_buffers != 0) {
      throw Error(ErrorCode::OpenCL, "an earlier transfer to or from the device failed");
    }
    const std::vector<Step>& steps = steps_for(graph);
    if (engine_.is_profiling()) return profile_.run(engine_, steps);
    for (const Step& step : steps) step.enqueue(nullptr);
    engine_.finish();
  }

 private:
  struct Translation {
    std::uint64_t uid = 0;
    std::vector<Step> steps;
  };

  /// ggml gives a graph a new uid whenever it changes, which in generation is once in hundreds of
  /// tokens. The new graph lies where the old one did, and so takes its place here.
  const std::vector<Step>& steps_for(const ggml_cgraph& graph) {
    constexpr std::size_t kMostGraphs = 1024;
    const auto known = translations_.find(graph.nodes);
    if (known != translations_.end() && graph.uid != 0 && known->second.uid == graph.uid) {
      return known->second.steps;
    }
    if (graph.uid == 0 || translations_.size() == kMostGraphs) translations_.clear();
    std::vector<Step> steps = translate(graph);
    if (scratch_.release_outgrown()) {
      translations_.clear();
      steps = translate(graph);
    }
    return (translations_[graph.nodes] = {graph.uid, std::move(steps)}).steps;
  }

  std::vector<Step> translate(const ggml_cgraph& graph) {
    while (true) {
      try {
        Encoder encoder(engine_, scratch_, most_threads_);
        encode(encoder, Graph(graph));
        return encoder.take_steps();
      } catch (const GroupTooLarge& refusal) {
        if (refusal.threads == 1) throw;
        most_threads_ = refusal.threads / 2;
        log_info(std::string(refusal.what()) + ", so they will be half that");
      }
    }
  }

  Engine& engine_;
  Scratch scratch_;
  Profile profile_;
  std::size_t most_threads_ = 256;
  std::map<const void*, Translation> translations_;
};

}  // namespace

ggml_backend_t make_backend(DeviceContext& context) {
  static ggml_guid guid = {0x6d, 0x6c, 0x67, 0x6f, 0x3b, 0x91, 0x4e, 0x07,
                           0xa5, 0x1c, 0xd2, 0x68, 0x0f, 0xe4, 0x79, 0xb3};
  ggml_backend_i interface {};
  interface.get_name = [](ggml_backend_t it) { return DeviceContext::of(it->device).name.c_str(); };
  interface.free = [](ggml_backend_t it) {
    delete static_cast<Backend*>(it->context);
    delete it;
  };
  interface.graph_compute = [](ggml_backend_t it, ggml_cgraph* graph) {
    const auto compute = [&] { static_cast<Backend*>(it->context)->compute(*graph); };
    return attempt("compute the graph", compute) ? GGML_STATUS_SUCCESS : GGML_STATUS_FAILED;
  };

  ggml_backend_t backend = nullptr;
  attempt("start the back end", [&] {
    backend = new ggml_backend{&guid, interface, &context.entry, new Backend(context.engine())};
  });
  return backend;
}

}  // namespace mlgo::ggml
