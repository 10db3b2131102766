#pragma once

#include <colwire/io.hpp>
#include <colwire/native.hpp>

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// ClickHouse's formats: their names, and reading and writing them. Link with colwire::formats. Parquet and Arrow also
// need the library colwire::parquet, which is loaded when they are first used.

#pragma GCC visibility push(default)
namespace colwire::formats {

/// Formats that differ only in their header. Later releases may add families.
enum class Family {
  // clang-format off
  native, buffers, tsv, tsv_raw, csv, json_each_row, json_compact_each_row, json, json_compact,
  row_binary, values, raw_blob, null, pretty, vertical, parquet, arrow, arrow_stream,
  // clang-format on
};

/// What comes before the rows: the `WithNames` and `WithNamesAndTypes` of a format's name.
enum class Header { none, names, names_and_types };

/// One of ClickHouse's formats.
struct Format {
  Family family = Family::tsv;
  Header header = Header::none;  ///< Only TSV, TSVRaw, CSV, JSONCompactEachRow and RowBinary can have one.

  /// By any of ClickHouse's names for it, in any letter case. `parse` throws, with a list of the formats, where
  /// `find` gives nothing.
  static std::optional<Format> find(std::string_view name);
  static Format parse(std::string_view name);

  /// By a file's extension, looking past a final `.gz`, `.zst` or `.lz4`. Throws `unsupported` for `.orc`, `.xlsx`
  /// and the like, so that such a name is never taken for another format.
  static std::optional<Format> for_path(const std::filesystem::path& path);

  /// Every format, once.
  static std::span<const Format> all();

  /// ClickHouse's main name for it.
  std::string name() const;

  /// As ClickHouse's HTTP interface sends it.
  std::string_view content_type() const;

  /// Whether the output is bytes rather than lines of text. Text, too, passes on invalid UTF-8 from strings.
  bool is_binary() const;

  /// Whether it is Native or Buffers, which the options called `native` are for.
  bool is_native() const;

  /// Whether it is Parquet, Arrow or ArrowStream.
  bool is_arrow() const;

  /// Whether its data names the types of its columns. JSON does only in ClickHouse's own document, which the first
  /// bytes show.
  bool has_types(std::string_view first_bytes = {}) const;

  friend bool operator==(const Format&, const Format&) = default;
};

/// The format in which a file is read: `named`, or else that of its extension, or else Native.
Format format_of_file(const std::optional<Format>& named, const std::filesystem::path& path);

/// ClickHouse's name for the format of a file's extension, if only a server knows that format: see `Client::upload`.
std::optional<std::string_view> server_format_for(const std::filesystem::path& path);

/// How to read. The callback runs on the thread that is reading.
struct InputOptions {
  /// If not set, the extension of the file or of the source's name decides, and failing that it is Native. Such a guess
  /// also allows for another separator, a title and a spreadsheet's empty rows.
  std::optional<Format> format{};

  /// The columns and their types. Where the input has names they are matched by name, and a column that it lacks
  /// takes its default value. If not set, the types come from the header or are inferred from the first rows.
  /// Buffers, and RowBinary without types, need it; Native has its own and ignores it.
  std::optional<Schema> structure{};

  /// Columns of `structure` that have a table's DEFAULT, with its SQL. One that neither `columns` nor the header or the
  /// first rows of JSON name is left out, for a server to compute. In the others, text with no value takes the DEFAULT
  /// if that is a literal, and is an error if it is not. With empty SQL it is read as in any other column.
  std::map<std::string, std::string> optional_columns{};

  /// The columns to build, in this order. The others are passed over. Empty means all.
  std::vector<std::string> columns{};

  /// For times that have no offset and whose type has no zone. Empty means this machine's.
  std::string timezone{};

  char csv_delimiter = ',';

  /// Numbers in CSV and TSV are written as `1,5`.
  bool decimal_comma = false;

  /// The order in dates such as `01/02/2024`. If not set, one that could be either is an error.
  std::optional<bool> day_first{};

  /// Passes over columns and keys that `structure` lacks, as ClickHouse does. Otherwise they are an error.
  bool skip_unknown_columns = false;

  /// Is told, before the first row, where CSV or TSV may be meant otherwise than its format says: a first line that may
  /// be a header, or backslashes that may be no escapes. For callers that have only guessed the format.
  std::function<void(const std::string& message)> on_doubt{};

  /// For Native and Buffers. Its `columns`, `buffers_schema`, `limits` and `threads` are taken from these options.
  DecodeOptions native{};

  Limits limits{};

  /// As in `DecodeOptions`. They also parse text, as far ahead as the source's `readiness` allows.
  unsigned threads = 1;

  /// Cuts times and rounds decimals that have more digits than their type. Otherwise they are an error.
  bool round = false;

  /// Does that for DateTime and DateTime64 alone.
  bool truncate_times = false;

  /// What stands for NULL in CSV and TSV, in place of `\N`.
  std::optional<std::string> null{};

  /// How many lines to pass over before the header or the first row.
  std::uint64_t skip_lines = 0;

  /// What separates groups of digits, as in `4,779,736`.
  std::string thousands{};

  /// How dates and times are written, in the notation of `strptime`: `%m/%d/%y`.
  std::string date_format{};

  /// The text's character set, by its name for `iconv`. Empty means UTF-8, or any bytes.
  std::string encoding{};

  /// New names for the input's columns, by their old ones. All other options use the new.
  std::map<std::string, std::string> rename{};

  /// How many bad rows of text to pass over before one is an error.
  std::uint64_t max_errors = 0;

  /// A file in which to keep each of those rows, with its line and the reason. It appears once the input has ended
  /// or failed.
  std::filesystem::path rejects{};

  /// Is told of all that `on_doubt` is, and of whatever else the reader passes over or would have its user know.
  std::function<void(const Error& warning)> on_warning{};

  /// For the library's own use. With this, a DEFAULT in `optional_columns` that is no literal is not an error, and no
  /// such column is left out for the first rows of JSON. Before each block is returned, it is called for each of its
  /// columns in which some rows are to get the DEFAULT: `missing` has a byte for each row, which is 1 for those. They
  /// hold zero or empty.
  std::function<void(const std::string& column, std::span<const std::uint8_t> missing)> on_missing{};

  /// A last row that is a server's error message is data. Otherwise it is the failure of the query that was saved,
  /// wherever the two have the same bytes.
  bool errors_as_data = false;

  /// In Parquet and Arrow, a null becomes zero or empty where its type has no NULL, as an Array never has. Otherwise
  /// it is an error.
  bool null_as_default = false;

  /// Refuses text that would change without a sign: a NULL or no value where the type has no NULL, which otherwise
  /// takes its default, and digits that a float would lose. Empty rows are never passed over.
  bool exact = false;

  /// For CSV and TSV whose format has no header. If true, the first line is one by ClickHouse's rule: all of its fields
  /// are names in `structure`, or it has all those names, letter for letter. If false, it is always a row. If not set,
  /// most of the names are enough, in any letter case, and a first line `sep=;` names the delimiter.
  std::optional<bool> detect_header{};

  /// If set, Native and Buffers are read as by `salvage`, which tells it of each loss.
  std::function<void(const Loss&)> on_loss{};

  /// A local file of Native or Buffers is read as by `mapped_file_source`, with the risk that is named there.
  bool memory_map = false;
};

/// Reads any format but those that are only for people, in constant memory. Parquet and Arrow files are read from
/// their end, so a source other than a local file or memory is first copied into a temporary file.
/// A value that does not fit its type is an error that names its line and column; nothing wraps or is cut.
Reader open(const std::filesystem::path& path, InputOptions options = {});
Reader open(std::unique_ptr<Source> source, InputOptions options = {});

/// What a stretch of output belongs to. Headers and closing text are `data`.
enum class Part { data, totals, extremes };

/// What JSON and JSONCompact say about a query after its rows.
struct Statistics {
  std::chrono::nanoseconds elapsed{};
  std::uint64_t rows_read = 0;
  std::uint64_t bytes_read = 0;
  std::optional<std::uint64_t> rows_before_limit{};
  std::optional<std::uint64_t> rows_before_aggregation{};
};

/// How DateTime and DateTime64 are written as text.
enum class TimeStyle {
  simple,          ///< `2024-11-03 01:30:00`, in the type's zone.
  iso,             ///< `2024-11-03T06:30:00Z`.
  unix_timestamp,  ///< `1730615400`.
};

/// How to write. The callbacks run on the thread that is writing.
struct OutputOptions {
  /// If not set, the file's extension decides, and failing that it is TSV.
  std::optional<Format> format{};

  /// For times whose type has no zone. Empty means this machine's.
  std::string timezone{};

  char csv_delimiter = ',';

  /// In CSV and TSV, puts `'` before text that a spreadsheet would run as a formula. ClickHouse does not.
  bool defuse_formulas = false;

  /// For Native and Buffers. Its `timezone`, `buffers` and `threads` are taken from these options. Its `compression`
  /// also chooses the codec of Parquet, which is otherwise ZSTD, and of Arrow, which otherwise has none.
  EncodeOptions native{};

  /// For a framing format. Called between writes to the sink, when the bytes that follow belong to another part than
  /// those before; the first are `data`. If it is set, JSONCompactEachRow has totals and extremes, as in ClickHouse.
  std::function<void(Part)> on_part{};

  /// Asked once, in `finish`. Without it, JSON and JSONCompact give the writer's own time and the rows it took.
  std::function<Statistics()> statistics{};

  /// `max_block_bytes` also bounds the text that is held at once, which a small block can make huge.
  Limits limits{};

  /// How many threads print or compress a block, the caller's included; 0 means one for each core. Only the caller's
  /// uses the sink and the callbacks. Pretty and Vertical use one.
  unsigned threads = 1;

  /// What to write for NULL in CSV and TSV, in place of `\N`.
  std::optional<std::string> null{};

  /// Lines of CSV and TSV end in CR LF.
  bool crlf = false;

  TimeStyle time_style = TimeStyle::simple;

  /// In JSON, these are written as strings, for readers that hold every number in a double.
  bool quote_64bit_integers = false;  ///< And wider ones.
  bool quote_64bit_floats = false;
  bool quote_denormals = false;  ///< NaN and the infinities, which are otherwise `null`.
  bool quote_decimals = false;

  /// Parquet and Arrow carry each column's ClickHouse type. If this is not set, a JSON column is its text, and a
  /// Dynamic is in ClickHouse's binary form. If true, both are binary, as in `ArrowExportOptions::lossless`. If false,
  /// both are JSON text, which is read back as a String.
  std::optional<bool> lossless{};

  /// As in `ArrowExportOptions`, for Parquet and Arrow.
  std::optional<bool> binary_strings{};
};

/// Writes blocks in a format, byte for byte as ClickHouse does with the same settings; Pretty, Vertical,
/// Parquet and Arrow have bytes of colwire's own. Nothing is written before the first call. When a call returns, the
/// sink has been given all of its output but has not been flushed; only Pretty, Parquet and the Arrow file hold rows
/// back.
Writer create(const std::filesystem::path& path, const Schema& schema, OutputOptions options = {});
Writer create(std::unique_ptr<Sink> sink, const Schema& schema, OutputOptions options = {});

/// Bytes as Pretty shows them: valid UTF-8 on one line, with nothing in it that a terminal would obey.
struct TerminalText {
  std::string text;
  std::size_t width = 0;  ///< In the terminal's cells.

  static TerminalText of(std::string_view bytes);
};

}  // namespace colwire::formats
#pragma GCC visibility pop
