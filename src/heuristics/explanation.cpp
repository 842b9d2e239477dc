#include "mlgo/explanation.hpp"

namespace mlgo {

// The config and the launch parameters stand alone on their lines, ready to be passed back.
std::string to_string(const Explanation& explanation) {
  std::string text = to_string(explanation.query);
  for (const Index& index : explanation.indexes) text += '\n' + to_string(index);
  text += '\n' + to_string(explanation.choice.config);
  text += '\n' + to_string(explanation.choice.launch);
  text += "\nrhs: " + to_string(explanation.query.rhs);
  text += "\norigin: " + explanation.origin;
  for (const std::string& reason : explanation.passed_over) {
    // Most devices have no shipped trees of their own. The origin shows that, and it is no fault.
    if (reason.rfind("no shipped file has ", 0) != 0) text += "\npassed over: " + reason;
  }
  return text;
}

}  // namespace mlgo
