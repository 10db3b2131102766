// Mistakes that a compiler must point out, each with one error or a warning. CMakeLists.txt has the words.

#include <colwire/structs.hpp>

#include <mutex>

#if defined(UNMAPPED_MEMBER)
struct Event {
  int id;
  std::vector<std::mutex> lock;
};
COLWIRE_FIELDS(Event, id, lock);

void copy(colwire::Reader& reader, colwire::Writer& writer) { writer.write_rows(reader.rows<Event>()); }

#elif defined(TEXT_AS_BOOL)
void append(colwire::Appender<bool>& flags) { flags.append("false"); }

#elif defined(POINTER_AS_BOOL)
void append(colwire::Appender<bool>& flags, const bool* flag) { flags.append(flag); }

#elif defined(OPTIONAL_AS_BOOL)
void append(colwire::Appender<bool>& flags) { flags.append(std::optional(false)); }

#elif defined(STRING_OF_TEMPORARY)
std::size_t length(const colwire::Column& column) {
  const std::string_view text = column.at(0).string();
  return text.size();
}

#elif defined(COLUMN_OF_TEMPORARY)
std::size_t rows(colwire::BlockBuilder& builder) {
  const colwire::Column& column = builder.finish().column(0);
  return column.size();
}
#endif
