#include "verb.hpp"

namespace mlgo::cli {

// Each is defined in the file of its name.

const std::vector<VerbEntry>& verbs() {
  static const std::vector<VerbEntry> entries = {
      {"learn", "Tune, train and check, from shapes to a .mlgo file", nullptr},
      {"train", "Train trees on measurements", nullptr},
      {"evaluate", "Score a .mlgo file on measurements", nullptr},
      {"defaults", "Train trees for unknown devices on several devices' measurements", nullptr},
      {"report", "Draw the trees and what they gain, as one HTML page", nullptr},
      {"shapes", "Print the GEMM shapes of an ONNX model", nullptr},
  };
  return entries;
}

}  // namespace mlgo::cli
