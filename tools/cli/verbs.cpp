#include "cli/verb.hpp"

namespace mlgo::cli {

// Each is defined in the file of its name.
std::unique_ptr<Verb> make_check();
std::unique_ptr<Verb> make_format();
std::unique_ptr<Verb> make_query();
std::unique_ptr<Verb> make_devices();
std::unique_ptr<Verb> make_run();
std::unique_ptr<Verb> make_bench();
std::unique_ptr<Verb> make_profile();
std::unique_ptr<Verb> make_precompile();
std::unique_ptr<Verb> make_selftest();
std::unique_ptr<Verb> make_survey();
std::unique_ptr<Verb> make_tune();
std::unique_ptr<Verb> make_worker();
std::unique_ptr<Verb> make_compare();

const std::vector<VerbEntry>& verbs() {
  static const std::vector<VerbEntry> entries = {
      {"devices", "List the OpenCL devices, and the heuristics that each would use", make_devices},
      {"check", "Load a .mlgo file and list its trees", make_check},
      {"format", "Print a .mlgo file in canonical or plain form", make_format},
      {"query", "Show what the trees choose for a shape, with no device", make_query},
      {"run", "Select, launch, check and time one product", make_run},
      {"bench", "Time shapes side by side with other libraries", make_bench},
      {"profile", "Show where the time of a program's products goes", make_profile},
      {"precompile", "Build the kernels that a record needs, or all that the trees can choose",
       make_precompile},
      {"selftest", "Verify every leaf that the device would use", make_selftest},
      {"survey", "Write the device's facts, self-test and measurements to one file", make_survey},
      {"tune", "Measure candidate kernels on shapes", make_tune},
      {"worker", "", make_worker},
      {"compare", "", make_compare},
      {"learn", "Learn a program, a model or shapes, and keep what is faster", nullptr},
      {"train", "Train trees on measurements", nullptr},
      {"evaluate", "Score a .mlgo file on measurements", nullptr},
      {"defaults", "Train trees for unknown devices on several devices' measurements", nullptr},
      {"report", "Draw the trees and what they gain, as one HTML page", nullptr},
      {"shapes", "Print the GEMM shapes of an ONNX or GGUF model", nullptr},
      {"rebuild", "Train a folder of .mlgo files again, or check them, by its manifest", nullptr},
  };
  return entries;
}

}  // namespace mlgo::cli
