#include "tuning/candidates.hpp"

namespace mlgo::tuning {

void offer_gpu_candidates(const Request& request) {
  request.offer({request.in_panels(request.likeliest_family(), 4, 4, 8), {Kernel::Tiled}});
}

}  // namespace mlgo::tuning
