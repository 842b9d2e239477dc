#include "heuristics/parser.hpp"

#include <map>
#include <optional>
#include <tuple>
#include <utility>

#include "heuristics/acl.hpp"
#include "heuristics/fields.hpp"
#include "heuristics/lexer.hpp"
#include "heuristics/parse_error.hpp"
#include "types/types.hpp"

namespace mlgo::heuristics {
namespace {

constexpr std::string_view kEarlier = "<earlier>";

std::string tree_name(std::uint32_t id) { return "tree " + std::to_string(id); }

class Parser {
 public:
  Parser(std::string_view text, const std::string& file, std::optional<DataType> only = {})
      : lexer_(text, file), only_(only) {}

  Outline read_outline() && {
    read_up_to_trees();
    Outline outline{document_.is_for_gpu};
    for (const auto& [id, row] : rows_) outline.indexes.push_back(row.tree.index);
    return outline;
  }

  Document read_document() && {
    Document top = read_layer();
    while (lexer_.accept(kEarlier)) {
      note_extension();
      if (top.earlier.size() + 1 == kMaxLayers) {
        lexer_.fail(lexer_.offset(), "the file is over the limit of 64 layers of trees");
      }
      top.earlier.push_back(Document::seal(read_layer()));
    }
    top.acl_obstacles = lexer_.acl_obstacles();
    return top;
  }

 private:
  struct Row {
    Tree tree;
    std::size_t offset;
  };

  void note_extension() { lexer_.note_for_acl("mlgo's extension of the format"); }

  bool is_wanted(const Tree& tree) const { return !only_ || tree.index.dtype == *only_; }

  Document read_layer() {
    read_up_to_trees();
    while (!lexer_.at_end() && !equal_ignoring_case(lexer_.peek(), kEarlier)) read_tree();

    for (auto& [id, row] : rows_) {
      if (!is_wanted(row.tree)) continue;
      if (row.tree.nodes.empty()) {
        lexer_.fail(row.offset, "this row has no tree: expected <heuristic, " + std::to_string(id) +
                                    "> before " +
                                    (lexer_.at_end() ? "the end of the file" : quote(kEarlier)));
      }
      document_.trees.push_back(std::move(row.tree));
    }
    rows_.clear();
    ids_by_index_.clear();
    return std::exchange(document_, {});
  }

  void read_up_to_trees() {
    read_header();
    if (lexer_.accept("<trained-on>")) read_metadata();
    if (lexer_.accept("<scope>")) read_scope();
    lexer_.expect("<heuristics-table>");
    while (!lexer_.accept("</heuristics-table>")) read_row();
  }

  void read_header() {
    lexer_.expect("<header>");
    read_version();
    lexer_.begin_item("gemm-version");
    lexer_.expect("gemm-version");
    lexer_.expect("[");
    for (std::uint32_t& part : document_.gemm_version) part = lexer_.integer("a version number");
    lexer_.expect("]");
    lexer_.end_item();
    read_version();
    lexer_.expect("ip-type");
    document_.is_for_gpu = lexer_.one_of(kIsForGpu);
    read_version();
    lexer_.expect("</header>");
  }

  // Optional even where the extension is used: people add launch parameters to plain files.
  DataType read_data_type() {
    const std::optional<DataType> dtype = types::find_data_type(lexer_.peek());
    if (!dtype) lexer_.fail_expected(types::describe_data_types());
    if (!is_acl_type(*dtype)) lexer_.note_for_acl("a data type that it lacks");
    lexer_.expect(types::name_of(*dtype));
    return *dtype;
  }

  void read_version() {
    if (!lexer_.accept("mlgo-version")) return;
    note_extension();
    const std::size_t offset = lexer_.offset();
    const std::uint32_t version = lexer_.integer("the format's version");
    if (version == 0) lexer_.fail(offset, "versions of the format start at 1");
    if (version > kFormatVersion) {
      lexer_.fail(offset, "the file is in version " + std::to_string(version) +
                              " of the format, which is newer than this mlgo reads (version " +
                              std::to_string(kFormatVersion) + "); update mlgo");
    }
  }

  void read_metadata() {
    note_extension();
    while (!lexer_.accept("</trained-on>")) {
      std::string key = lexer_.free_text("a key or '</trained-on>'");
      document_.metadata.emplace_back(std::move(key), lexer_.free_text("the key's text"));
    }
  }

  void read_scope() {
    note_extension();
    Scope& scope = document_.scope.emplace();
    while (!lexer_.accept("</scope>")) {
      ScopeRow& row = scope.rows.emplace_back();
      lexer_.begin_item("row of the scope");
      row.dtype = read_data_type();
      row.rhs = lexer_.one_of(kRhsUses);
      for (auto& [least, most] : row.ranges) {
        const std::size_t offset = lexer_.offset();
        lexer_.expect("[");
        least = lexer_.integer("the least size");
        most = lexer_.integer("the greatest size");
        if (least > most) lexer_.fail(offset, "this range ends below its start");
        lexer_.expect("]");
      }
      row.trees_answer = lexer_.one_of(kTreesAnswer);
      lexer_.end_item();
    }
  }

  void read_row() {
    if (!lexer_.at_digit()) lexer_.fail_expected("a table row or '</heuristics-table>'");
    const std::size_t offset = lexer_.offset();
    Tree tree;
    lexer_.begin_item("table row");
    tree.id = lexer_.integer("a tree id");
    tree.index.ip = read_ip();
    tree.cores = lexer_.integer("the number of cores");
    tree.index.dtype = read_data_type();
    tree.favours_memory = lexer_.one_of(kFavoursMemory);
    tree.is_dynamic = lexer_.one_of(kIsDynamic);
    tree.index.type = lexer_.one_of(kHeuristicTypes);
    tree.names = read_names();
    lexer_.end_item();
    if (!lexer_.at_digit() && at_parameter()) tree.index.rhs = read_rhs_use();

    const std::uint32_t id = tree.id;
    const Index& index = tree.index;
    if (rows_.count(id)) lexer_.fail(offset, "the table already has a row for " + tree_name(id));
    const auto [first, is_new] =
        ids_by_index_.emplace(std::tuple(index.ip, index.dtype, index.rhs, index.type), id);
    if (!is_new) {
      lexer_.fail(offset, tree_name(first->second) + " already serves " + to_string(index));
    }
    rows_.emplace(id, Row{std::move(tree), offset});
  }

  std::string read_ip() {
    if (lexer_.peek() != to_lower(lexer_.peek())) lexer_.note_for_acl("an IP name in upper case");
    return to_lower(lexer_.name("an IP name"));
  }

  std::string read_names() {
    std::string names;
    lexer_.expect("[");
    while (!lexer_.accept("]")) {
      if (!is_acl_name(lexer_.peek())) lexer_.note_for_acl("a number among a row's names");
      names.append(names.empty() ? "" : ",").append(lexer_.name("a name or ']'"));
    }
    return names;
  }

  bool at_parameter() const { return lexer_.peek().find('=') != std::string_view::npos; }

  RhsUse read_rhs_use() {
    const std::string_view pair = lexer_.peek();
    const std::size_t equals = pair.find('=');
    const auto rhs = kRhsUses.find(trim(pair.substr(equals + 1)));
    if (!rhs || !equal_ignoring_case(trim(pair.substr(0, equals)), "rhs")) {
      lexer_.fail_expected("'rhs=changing' or 'rhs=constant'");
    }
    note_extension();
    lexer_.take();
    return *rhs;
  }

  void read_tree() {
    const std::size_t offset = lexer_.offset();
    if (!lexer_.accept("<heuristic")) {
      lexer_.fail_expected("'<heuristic, ID>' or the end of the file");
    }
    const std::uint32_t id = lexer_.integer("a tree id");
    lexer_.expect(">");
    const auto row = rows_.find(id);
    if (row == rows_.end()) lexer_.fail(offset, tree_name(id) + " has no row in the table");
    Tree& tree = row->second.tree;
    if (!tree.nodes.empty()) lexer_.fail(offset, tree_name(id) + " is defined twice");
    if (!is_wanted(tree)) return lexer_.skip_past("</heuristic>");

    std::vector<std::size_t> node_offsets;
    while (!lexer_.accept("</heuristic>")) {
      node_offsets.push_back(lexer_.offset());
      read_node(tree);
      if (tree.nodes.size() > kMaxNodes) {
        lexer_.fail(node_offsets.back(), tree_name(id) + " is over the limit of 1,000,000 nodes");
      }
    }
    if (const auto fault = link(tree)) {
      lexer_.fail(fault->node ? node_offsets[*fault->node] : offset,
                  tree_name(id) + ": " + fault->reason);
    }
  }

  void read_node(Tree& tree) {
    lexer_.begin_item("node");
    if (lexer_.accept("b")) {
      read_branch(tree);
    } else if (lexer_.accept("l")) {
      read_leaf(tree);
    } else {
      lexer_.fail_expected("a node ('b' or 'l') or '</heuristic>'");
    }
    lexer_.end_item();
  }

  void read_branch(Tree& tree) {
    const std::uint32_t id = lexer_.integer("a node id");
    lexer_.expect("var");
    const Feature feature = lexer_.one_of(kFeatures, /*acl_ignores_case=*/true);
    if (is_alignment(feature)) note_extension();
    const Comparison comparison = lexer_.one_of(kComparisons);
    lexer_.expect("num");
    const float threshold = lexer_.threshold();
    const std::uint32_t if_true = lexer_.integer("the id of the node to take if true");
    const std::uint32_t if_false = lexer_.integer("the id of the node to take if false");
    tree.add_branch(id, feature, comparison, threshold, if_true, if_false);
  }

  void read_leaf(Tree& tree) {
    const std::uint32_t id = lexer_.integer("a node id");
    const HeuristicType type = tree.index.type;
    if (!lexer_.accept(kHeuristicTypes[type])) {
      lexer_.fail_expected(quote(kHeuristicTypes[type]) + ", the type of " + tree_name(tree.id));
    }
    Choice choice;
    if (type == HeuristicType::GemmType) {
      choice.config.family = lexer_.one_of(kGemmTypes);
      if (at_parameter()) {
        lexer_.fail(lexer_.offset(),
                    "launch parameters belong on a config leaf, not a gemm-type leaf");
      }
    } else {
      choice.config = read_config(family_of(type));
      choice.launch = read_launch();
    }
    tree.add_leaf(id, choice);
  }

  Config read_config(GemmType family) {
    Config config{family};
    lexer_.expect("[");
    for (const ConfigField& field : kConfigFields) {
      if (!field.belongs_to(family)) continue;
      const std::size_t offset = lexer_.offset();
      const std::uint32_t value = lexer_.integer(field.name);
      if (field.is_flag() && value > 1) {
        lexer_.fail(offset, "expected 0 or 1 for " + std::string(field.name) + ", saw " +
                                std::to_string(value));
      }
      field.set(config, value);
    }
    lexer_.expect("]");
    return config;
  }

  Launch read_launch() {
    LaunchReader reader;
    while (at_parameter()) {
      note_extension();
      const std::size_t offset = lexer_.offset();
      try {
        reader.read(lexer_.take());
      } catch (const Error& error) {
        lexer_.fail(offset, error.what());
      }
    }
    return reader.launch();
  }

  Lexer lexer_;
  std::optional<DataType> only_;
  Document document_;
  std::map<std::uint32_t, Row> rows_;
  std::map<std::tuple<std::string, DataType, RhsUse, HeuristicType>, std::uint32_t> ids_by_index_;
};

}  // namespace

Document parse_document(std::string_view bytes, const std::string& file) {
  if (bytes.size() > kMaxFileBytes) {
    throw error_at(file, {}, 0, "the text is over the limit of 64 MiB");
  }
  const DecodedText decoded = decode(bytes, file);
  Document document = Parser(decoded.text, file).read_document();

  std::vector<std::string>& obstacles = document.acl_obstacles;
  if (decoded.had_mark || decoded.was_utf16) obstacles.emplace_back("a byte-order mark or UTF-16");
  if (decoded.had_lone_cr) obstacles.emplace_back("a line that ends in a lone carriage return");
  for (std::string& limit : acl_limits_passed(document)) obstacles.push_back(std::move(limit));
  return document;
}

Outline parse_outline(std::string_view text, const std::string& file) {
  return Parser(text, file).read_outline();
}

Document parse_trees_of(DataType dtype, std::string_view text, const std::string& file) {
  return Parser(text, file, dtype).read_document();
}

}  // namespace mlgo::heuristics
