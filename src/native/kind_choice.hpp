#pragma once

#include <colwire/native.hpp>

#include <set>
#include <string>

#include "native/kinds.hpp"
#include "native/revision.hpp"

namespace colwire::native {

/// Decides the kinds of one block's columns, from what the options ask for and what the revision has.
class KindChoice {
 public:
  KindChoice(const EncodeOptions& options, const WriteContext& context);

  /// Throws if a kind that was asked for is not possible.
  KindTree choose(const std::string& name, const Column& column) { return choose(name, column, true, true); }

  /// Throws if kinds were asked for under a name that `choose` has not met.
  void require_all_met() const;

 private:
  KindTree choose(const std::string& path, const Column& column, bool is_top, bool may_choose_sparse);
  std::string obstacle(Kinds kinds, const Type& type, bool is_top) const;

  const EncodeOptions* options_;
  const WriteContext* context_;
  Revision revision_;
  std::set<std::string_view> met_;
};

}  // namespace colwire::native
