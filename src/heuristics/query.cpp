#include "mlgo/query.hpp"

#include "heuristics/names.hpp"

namespace mlgo {
namespace {

constexpr auto kPrintedHeuristicTypes = heuristics::name_all<HeuristicType>(
    "", "GEMM_Type", "GEMM_Config_Native", "GEMM_Config_Reshaped_Only_RHS", "GEMM_Config_Reshaped");

}  // namespace

std::string to_string(RhsUse rhs) { return std::string(heuristics::kRhsUses[rhs]); }
std::string to_string(HeuristicType type) { return std::string(kPrintedHeuristicTypes[type]); }

// The second set is marked outside the brackets, so that what is inside stays ACL's.
std::string to_string(const Index& index) {
  return "Index(HeuristicType=" + to_string(index.type) + ",IP=" + printable(index.ip) +
         ",DataType=" + to_string(index.dtype) +
         (index.rhs == RhsUse::Changing ? ") rhs=changing" : ")");
}

std::string to_string(const Query& query) {
  const Shape& shape = query.shape;
  return "Query(IP=" + printable(query.ip) + ",DataType=" + to_string(query.dtype) +
         ",M=" + std::to_string(shape.m) + ",N=" + std::to_string(shape.n) +
         ",K=" + std::to_string(shape.k) + ",B=" + std::to_string(shape.b) + ")";
}

RhsUse parse_rhs_use(std::string_view text) { return heuristics::kRhsUses.parse(text); }

}  // namespace mlgo
