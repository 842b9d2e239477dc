#pragma once

#include <vector>

#include "mlgo/runtime.hpp"
#include "tuning/search/result_table.hpp"
#include "tuning/search/search_space.hpp"
#include "tuning/search/space.hpp"

namespace mlgo::tuning {

/// What a run sets out to measure for one data type.
struct Agenda {
  std::vector<shapes::Counted> calls;  ///< Each says its use of the RHS.
  DataType dtype = DataType::F32;
  Mode mode = Mode::Normal;
  bool with_incumbents = true;   ///< Also times what the runtime's trees choose now.
  bool is_for_defaults = false;  ///< Keeps to the candidates that any device of its kind can run.
  bool keeps_layout = false;     ///< Keeps a constant RHS packed as the runtime's trees pack it.
};

/// Orders shapes by their work, and then by their sizes.
void sort_by_size(std::vector<shapes::Counted>& shapes);

/// How a call is timed. A constant RHS is packed first, so its transpose makes no difference.
Workload workload_of(const shapes::Counted& call, DataType dtype, const Device& device);

Space space_for(const Agenda& agenda, const Runtime& runtime);

/// The cases, and the listed candidates in the order to build them. Trees cannot tell calls apart
/// that differ only in their transposes, so those make one case, timed as the commonest is.
ResultTable results_for(const Agenda& agenda, const Space& space, const Runtime& runtime);

/// Adds the candidates that earlier searches on this device found.
void add_found_earlier(ResultTable& results, const Space& space, const measurements::File& file,
                       const measurements::Run& run);

}  // namespace mlgo::tuning
