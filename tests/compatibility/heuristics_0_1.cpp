// A user of the heuristics library, version 0.1. Never edit it.

#include <cassert>
#include <mlgo/heuristics.hpp>

int main() {
  const mlgo::Heuristics trees = mlgo::Heuristics::load("plain_0_1.mlgo");
  const mlgo::Query query{"cpu", mlgo::DataType::F32, {17, 8, 9, 1}, mlgo::RhsUse::Changing};
  assert(to_string(query) == "Query(IP=cpu,DataType=F32,M=17,N=8,K=9,B=1)");
  assert(trees.gemm_type(query) == mlgo::GemmType::Native);
  assert(!trees.config(mlgo::GemmType::Reshaped, query));

  const mlgo::Choice choice = trees.choose(query).value();
  assert(choice.config.m0 == 2 && choice.launch.kernel == mlgo::Kernel::Block);
  assert(to_string(choice.config) == "Native:{m0: 2, n0: 2, k0: 1, }");
  assert(mlgo::parse_config("Native:{m0: 2, n0: 2, k0: 1, }") == choice.config);
  assert(mlgo::parse_launch("kernel=gemv, lws=8x1x32, split_k=4").lws[2] == 32);
  assert(mlgo::parse_data_type("f16") == mlgo::DataType::F16);

  const mlgo::Path path = trees.explain(query).back();
  assert(path.leaf == 2 && path.branches.at(0).feature == "m" && !path.branches.at(0).holds);
  assert(to_string(path.index) == "Index(HeuristicType=GEMM_Config_Native,IP=cpu,DataType=F32)");
  assert(trees.indexes().size() == 3 && trees.leaves(path.index).size() == 2);
  assert(!trees.is_for_gpu() && trees.metadata().empty() && trees.warnings().empty());
  assert(mlgo::Heuristics::parse(trees.text(mlgo::Dialect::Canonical)).choose(query) == choice);

  try {
    mlgo::Heuristics::parse("<header>\n?", "bad.mlgo");
    return 1;
  } catch (const mlgo::ParseError& error) {
    assert(error.code() == mlgo::ErrorCode::Parse);
    assert(error.file() == "bad.mlgo" && error.line() == 2 && error.column() == 1);
  }
}
