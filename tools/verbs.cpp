#include "verb.hpp"

namespace mlgo::cli {

// Each is defined in the file of its name.
std::unique_ptr<Verb> make_check();
std::unique_ptr<Verb> make_format();
std::unique_ptr<Verb> make_query();

const std::vector<VerbEntry>& verbs() {
  static const std::vector<VerbEntry> entries = {
      {"check", "Load a .mlgo file and list its trees", make_check},
      {"format", "Print a .mlgo file in canonical or plain form", make_format},
      {"query", "Show what the trees choose for a shape, with no device", make_query},
      {"learn", "Tune, train and check, from shapes to a .mlgo file", nullptr},
      {"train", "Train trees on measurements", nullptr},
      {"evaluate", "Score a .mlgo file on measurements", nullptr},
      {"defaults", "Train trees for unknown devices on several devices' measurements", nullptr},
      {"report", "Draw the trees and what they gain, as one HTML page", nullptr},
      {"shapes", "Print the GEMM shapes of an ONNX model", nullptr},
      {"rebuild", "Train a folder of .mlgo files again, or check them, by its manifest", nullptr},
  };
  return entries;
}

}  // namespace mlgo::cli
