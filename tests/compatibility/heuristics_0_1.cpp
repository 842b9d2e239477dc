// A user of the heuristics library, version 0.1. Never edit it.

#include <unistd.h>

#include <cassert>
#include <filesystem>
#include <mlgo/explanation.hpp>
#include <mlgo/heuristics.hpp>

namespace {

const mlgo::Query kQuery{"cpu", mlgo::DataType::F32, {17, 8, 9, 1}, mlgo::RhsUse::Changing};

void names() {
  using mlgo::HeuristicType;
  assert(to_string(kQuery) == "Query(IP=cpu,DataType=F32,M=17,N=8,K=9,B=1)");
  assert(kQuery.ip == "cpu" && kQuery.dtype == mlgo::DataType::F32);
  assert(kQuery.shape.m == 17 && kQuery.shape.n == 8 && kQuery.shape.k == 9 && kQuery.shape.b == 1);
  assert(to_string(kQuery.rhs) == "changing");
  assert(mlgo::parse_rhs_use("Constant") == mlgo::RhsUse::Constant);
  assert(mlgo::parse_data_type("f16") == mlgo::DataType::F16);
  assert(to_string(mlgo::DataType::QASYMM8) == "QASYMM8");
  assert(to_string(mlgo::GemmType::ReshapedOnlyRhs) == "Reshaped_Only_RHS");
  assert(to_string(HeuristicType::GemmType) == "GEMM_Type");
  assert(to_string(HeuristicType::ConfigReshapedOnlyRhs) == "GEMM_Config_Reshaped_Only_RHS");
  assert(to_string(HeuristicType::ConfigReshaped) == "GEMM_Config_Reshaped");
  std::string kernels;
  for (const auto kernel : {mlgo::Kernel::Block, mlgo::Kernel::Tiled, mlgo::Kernel::Gemv,
                            mlgo::Kernel::Cached, mlgo::Kernel::Mma, mlgo::Kernel::Wgmma}) {
    kernels += to_string(kernel) + ' ';
  }
  assert(kernels == "block tiled gemv cached mma wgmma ");
}

void choices() {
  const mlgo::Config config{mlgo::GemmType::Reshaped, 2, 4, 8, 3, 5, true, false, true, false};
  assert(config.family == mlgo::GemmType::Reshaped && config.m0 == 2 && config.n0 == 4 &&
         config.k0 == 8 && config.v0 == 3 && config.h0 == 5);
  assert(config.interleave_lhs && !config.interleave_rhs && config.transpose_rhs &&
         !config.export_cl_image);
  assert(mlgo::parse_config(to_string(config)) == config && config != mlgo::Config{});

  const mlgo::Launch launch{mlgo::Kernel::Gemv, {8, 1, 32}, {6, 7}, 3, 2, 4, false, true};
  assert(launch.kernel == mlgo::Kernel::Gemv && launch.lws[2] == 32 && launch.tile[1] == 7);
  assert(launch.stages == 3 && launch.resident == 2 && launch.split_k == 4 && !launch.balance &&
         launch.async);
  assert(mlgo::parse_launch(to_string(launch)) == launch && launch != mlgo::Launch{});
  assert(mlgo::parse_launch("kernel=gemv, lws=8x1x32, split_k=4").lws == launch.lws);

  const mlgo::Explanation explanation{kQuery, {}, {config, launch}, "my.mlgo", {"a reason"}};
  assert(explanation.choice != mlgo::Choice{} && explanation.query.ip == "cpu");
  assert(explanation.indexes.empty() && explanation.passed_over.size() == 1);
  assert(to_string(explanation).find(explanation.origin) != std::string::npos);
}

void queries(const mlgo::Heuristics& trees) {
  assert(!mlgo::Heuristics().choose(kQuery));
  assert(trees.gemm_type(kQuery) == mlgo::GemmType::Native);
  assert(!trees.config(mlgo::GemmType::Reshaped, kQuery));
  const mlgo::Choice choice = trees.choose(kQuery).value();
  assert(choice.launch.kernel == mlgo::Kernel::Block);
  assert(to_string(choice.config) == "Native:{m0: 2, n0: 2, k0: 1, }");

  const mlgo::Path path = trees.explain(kQuery).back();
  const mlgo::Branch& branch = path.branches.at(0);
  assert(path.leaf == 2 && to_string(branch) == "node 0: m = 17 <= 16 is false");
  assert(branch.node == 0 && branch.feature == "m" && branch.value == 17 &&
         branch.comparison == "<=" && branch.threshold == 16 && !branch.holds);
  const mlgo::Index& index = path.index;
  assert(to_string(index) == "Index(HeuristicType=GEMM_Config_Native,IP=cpu,DataType=F32)");
  assert(index.type == mlgo::HeuristicType::ConfigNative && index.ip == "cpu" &&
         index.dtype == mlgo::DataType::F32 && index.rhs == mlgo::RhsUse::Constant);
  assert(trees.indexes().size() == 3 && trees.leaves(index).size() == 2);
}

void files(const mlgo::Heuristics& trees) {
  const mlgo::Metadata& metadata = trees.metadata();
  assert(!trees.is_for_gpu() && metadata.empty() && trees.warnings().empty());
  assert(trees.acl_obstacles().size() == 1 && !trees.acl_warnings().empty());
  assert(mlgo::Heuristics::parse(trees.text(mlgo::Dialect::Canonical)).text() == trees.text());
  const std::string path =
      std::filesystem::temp_directory_path() / ("saved-" + std::to_string(getpid()) + ".mlgo");
  trees.save(path, mlgo::Dialect::Acl);
  assert(mlgo::Heuristics::load(path).choose(kQuery) == trees.choose(kQuery));
  std::filesystem::remove(path);
}

void errors() {
  using Code = mlgo::ErrorCode;
  for (const Code code : {Code::InvalidArgument, Code::Parse, Code::Io, Code::Unsupported,
                          Code::NoDevice, Code::OpenCL}) {
    assert(mlgo::Error(code, "why").code() == code);
  }
  try {
    mlgo::Heuristics::parse("<header>\n?", "bad.mlgo");
    assert(false);
  } catch (const mlgo::ParseError& error) {
    const std::runtime_error& base = error;
    assert(error.code() == Code::Parse && error.excerpt().find('^') != std::string::npos);
    assert(error.file() == "bad.mlgo" && error.line() == 2 && error.column() == 1);
    assert(base.what() == "bad.mlgo (Ln: 2, Col: 1): " + error.reason());
  }
}

}  // namespace

int main() {
  const mlgo::Heuristics trees = mlgo::Heuristics::load("plain_0_1.mlgo");
  names();
  choices();
  queries(trees);
  files(trees);
  errors();
}
