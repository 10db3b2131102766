#include "native/kind_choice.hpp"

#include "native/families.hpp"

namespace colwire::native {

KindChoice::KindChoice(const EncodeOptions& options, const WriteContext& context)
    : options_(&options), context_(&context), revision_(options.revision) {}

KindTree KindChoice::choose(const std::string& path, const Column& column, bool is_top, bool may_choose_sparse) {
  KindTree tree;
  if (options_->kinds.empty() && !options_->choose_sparse) return tree;
  const Type& type = column.type();
  constexpr Kinds sparse{.sparse = true};
  if (const auto asked = options_->kinds.find(path); asked != options_->kinds.end()) {
    met_.insert(asked->first);
    if (const std::string reason = obstacle(asked->second, type, is_top); !reason.empty()) {
      throw Error(ErrorCode::invalid_argument, reason, {.column = path});
    }
    if (column.size() != 0) tree.own = asked->second;  // A header has no kinds.
  } else if (options_->choose_sparse && may_choose_sparse && obstacle(sparse, type, is_top).empty() &&
             is_smaller_sparse(column, *context_)) {
    tree.own = sparse;
  }
  if (type.kind() != TypeKind::tuple) return tree;
  for (std::size_t i = 0; i < type.children().size(); ++i) {
    // What is smaller for all rows need not be for the distinct ones.
    tree.elements.push_back(
        choose(path + '.' + element_name(type, i), column.child(i), false, may_choose_sparse && !tree.own.replicated));
  }
  return tree;
}

std::string KindChoice::obstacle(Kinds kinds, const Type& type, bool is_top) const {
  const auto too_early = [this](std::string_view kind, Feature feature) {
    return fmt::format("{} column needs revision {} or later, not {}", kind, since(feature), revision_.number());
  };
  const Feature sparse = type.kind() == TypeKind::nullable ? Feature::sparse_nullable : Feature::sparse;
  if (options_->buffers && kinds != Kinds{}) return "the Buffers format has no kinds";
  if (kinds.sparse && !can_be_sparse(type)) return fmt::format("{} cannot be sparse", excerpt(type.name()));
  if (kinds.sparse && !revision_.has(sparse)) return too_early("this sparse", sparse);
  if (kinds.replicated && !revision_.has(Feature::replicated)) return too_early("a replicated", Feature::replicated);
  if (kinds.detached && !revision_.has(Feature::detached)) return too_early("a detached", Feature::detached);
  if (kinds.detached && !is_top) return "an element of a tuple cannot be detached";
  return {};
}

void KindChoice::require_all_met() const {
  for (const auto& [path, kinds] : options_->kinds) {
    if (!met_.contains(path)) {
      fail(ErrorCode::invalid_argument, "kinds are given for {}, which is no column", excerpt(path));
    }
  }
}

}  // namespace colwire::native
