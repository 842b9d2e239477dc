#pragma once

#include <vector>

#include "mlgo/runtime.hpp"
#include "tuning/search/result_table.hpp"
#include "tuning/search/search_space.hpp"

namespace mlgo::tuning {

/// What one run sets out to measure.
struct Agenda {
  std::vector<shapes::Counted> shapes;
  DataType dtype = DataType::F32;
  std::vector<RhsUse> uses;
  Mode mode = Mode::Normal;
  bool with_incumbents = true;   ///< Also times what the runtime's trees choose now.
  bool is_for_defaults = false;  ///< Keeps to the candidates that any device of its kind can run.
};

/// Orders shapes by their work, and then by their sizes.
void sort_by_size(std::vector<shapes::Counted>& shapes);

/// The cases, and the candidates in the order to build them.
ResultTable results_for(Agenda agenda, const Runtime& runtime);

}  // namespace mlgo::tuning
