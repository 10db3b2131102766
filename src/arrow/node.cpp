#include "arrow/node.hpp"

#include <deque>

namespace colwire::arrow {
namespace {

/// What a C struct points to. Each child owns its own, since a consumer may move one out and release the parent.
template <typename Struct>
struct Parts {
  explicit Parts(const Node& node) {
    for (const Node& child : node.children) fill(child, children.emplace_back(&owned.emplace_back()));
    for (const Node& entries : node.dictionary) fill(entries, dictionary = &owned.emplace_back());
  }

  std::deque<Owned<Struct>> owned;
  std::vector<Struct*> children;
  Struct* dictionary = nullptr;
};

struct SchemaParts : Parts<ArrowSchema> {
  explicit SchemaParts(const Node& node) : Parts(node), format(node.format), name(node.name), metadata(node.metadata) {}

  std::string format;
  std::string name;
  std::string metadata;
};

struct ArrayParts : Parts<ArrowArray> {
  explicit ArrayParts(const Node& node) : Parts(node), owners(node.buffers) {
    for (const auto& owner : owners) buffers.push_back(owner.get());
  }

  std::vector<std::shared_ptr<const void>> owners;
  std::vector<const void*> buffers;
};

template <typename Private, typename Struct>
void release_parts(Struct* self) {
  delete static_cast<Private*>(self->private_data);
  self->release = nullptr;
}

}  // namespace

void fill(const Node& node, ArrowSchema* out) {
  auto* parts = new SchemaParts(node);
  *out = {.format = parts->format.c_str(),
          .name = parts->name.c_str(),
          .metadata = parts->metadata.empty() ? nullptr : parts->metadata.data(),
          .flags = node.nullable ? ARROW_FLAG_NULLABLE : 0,
          .n_children = std::ssize(parts->children),
          .children = parts->children.data(),
          .dictionary = parts->dictionary,
          .release = release_parts<SchemaParts>,
          .private_data = parts};
}

void fill(const Node& node, ArrowArray* out) {
  auto* parts = new ArrayParts(node);
  *out = {.length = static_cast<std::int64_t>(node.rows),
          .null_count = static_cast<std::int64_t>(node.nulls),
          .offset = 0,
          .n_buffers = std::ssize(parts->buffers),
          .n_children = std::ssize(parts->children),
          .buffers = parts->buffers.data(),
          .children = parts->children.data(),
          .dictionary = parts->dictionary,
          .release = release_parts<ArrayParts>,
          .private_data = parts};
}

}  // namespace colwire::arrow
