#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "heuristics/document.hpp"

// What Arm Compute Library (ACL) can load and run.
namespace mlgo::heuristics {

/// ACL reads a token that starts like a number as a number.
bool is_acl_name(std::string_view name);

bool is_acl_type(DataType dtype);

/// Whether `to_plain` keeps a tree.
bool is_in_plain_form(const Document& document, const Tree& tree);

/// The obstacles that no rewriting removes.
std::vector<std::string> acl_limits_passed(const Document& document);

/// The same trees with nothing that ACL's grammar lacks. Throws if they pass its limits.
Document to_plain(const Document& document);

/// What `to_plain` leaves out, and the trees and leaves that ACL cannot use.
std::vector<std::string> plain_warnings(const Document& document);

}  // namespace mlgo::heuristics
