#include <colwire/options.hpp>

#include <gtest/gtest.h>

#include <set>
#include <sstream>

namespace colwire::test {
namespace {

using formats::Format;
using formats::InputOptions;
using formats::OptionGroup;
using formats::OutputOptions;
using Names = std::vector<std::string>;

template <typename Call>
std::string refusal_of(Call call) {
  try {
    call();
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ErrorCode::invalid_argument);
    return error.what();
  }
  return "no error";
}

template <typename Options>
Names ignored_by(const std::map<std::string, std::string>& settings, std::string_view format) {
  Options options;
  Names names;
  for (const formats::IgnoredSetting& setting : formats::apply_settings(settings, Format::parse(format), options)) {
    names.push_back(setting.name + (setting.changes_format ? "!" : ""));
  }
  return names;
}

TEST(Options, AreSetByName) {
  InputOptions options;
  formats::set_option(options, "format", "csvwithnames");
  formats::set_option(options, "csv_delimiter", "\\t");
  formats::set_option(options, "day_first", "false");
  formats::set_option(options, "null", "");
  formats::set_option(options, "columns", Names{"a,b", "c"});
  formats::set_option(options, "rename", std::map<std::string, std::string>{{"a=b", "c"}});
  formats::set_option(options, "revision", "54460");
  formats::set_option(options, "max_depth", "010");
  EXPECT_EQ(options.format, (Format{formats::Family::csv, formats::Header::names}));
  EXPECT_EQ(options.csv_delimiter, '\t');
  EXPECT_EQ(options.day_first, std::optional(false));
  EXPECT_EQ(options.null, "");
  EXPECT_EQ(options.columns, (Names{"a,b", "c"}));
  EXPECT_EQ(options.rename.at("a=b"), "c");
  EXPECT_EQ(options.native.revision, 54460U);
  EXPECT_EQ(options.limits.max_depth, 10U);
}

TEST(Options, RefuseAWrongNameOrValue) {
  const auto refusal = [](std::string_view name, const formats::OptionValue& value) {
    OutputOptions options;
    return refusal_of([&] { formats::set_option(options, name, value); });
  };
  EXPECT_EQ(refusal("skip_lines", "1"), "there is no option \"skip_lines\"");
  EXPECT_EQ(refusal("crlf", "yes"), "expected true or false, found \"yes\"");
  EXPECT_EQ(refusal("revision", "-1"), "expected a whole number, found \"-1\"");
  EXPECT_EQ(refusal("threads", "4294967296"), "expected a whole number, found \"4294967296\"");
  EXPECT_EQ(refusal("csv_delimiter", ""), "expected one character, found \"\"");
  EXPECT_EQ(refusal("time_style", "local"), "expected simple|iso|unix_timestamp, found \"local\"");
  EXPECT_EQ(refusal("null", Names{"a"}), "the option null takes one text");
}

TEST(Options, ShareNoFlagAndTakeEachWordThatTheyOffer) {
  std::set<std::string_view> flags;
  for (const OptionGroup group : {OptionGroup::input, OptionGroup::output, OptionGroup::limits}) {
    for (const formats::Option& option : formats::options_of(group)) {
      EXPECT_TRUE(option.flag.empty() || flags.insert(option.flag).second) << option.flag;
      EXPECT_EQ(formats::find_option(group, option.name), &option);
    }
  }
  for (const formats::Option& option : formats::options_of(OptionGroup::output)) {
    if (option.value_name.find('|') == std::string_view::npos) continue;
    std::istringstream words{std::string(option.value_name)};
    for (std::string word; std::getline(words, word, '|');) {
      OutputOptions options;
      EXPECT_NO_THROW(formats::set_option(options, option.name, word));
    }
  }
}

TEST(FormatSettings, SetOnlyTheOptionsOfTheirFormat) {
  const std::map<std::string, std::string> settings{
      {"format_csv_null_representation", "NA"},     {"format_tsv_null_representation", "nil"},
      {"input_format_csv_skip_first_lines", "2"},   {"input_format_allow_errors_num", "5"},
      {"input_format_skip_unknown_fields", "true"}, {"date_time_input_format", "best_effort_us"}};
  InputOptions csv, tsv, native;
  EXPECT_TRUE(formats::apply_settings(settings, Format::parse("CSVWithNames"), csv).empty());
  EXPECT_TRUE(formats::apply_settings(settings, Format::parse("TSV"), tsv).empty());
  EXPECT_TRUE(formats::apply_settings(settings, Format::parse("Native"), native).empty());
  EXPECT_TRUE(csv.null == "NA" && csv.skip_lines == 2 && csv.max_errors == 5 && csv.skip_unknown_columns);
  EXPECT_TRUE(csv.truncate_times && !csv.round && csv.day_first == false);
  EXPECT_TRUE(tsv.null == "nil" && tsv.skip_lines == 0);
  EXPECT_TRUE(!native.null && !native.truncate_times && native.max_errors == 0 && native.skip_unknown_columns);
}

TEST(FormatSettings, YieldToAnOptionThatWasSet) {
  OutputOptions options{.csv_delimiter = ';'};
  formats::apply_settings({{"format_csv_delimiter", "|"}}, Format::parse("CSV"), options);
  EXPECT_EQ(options.csv_delimiter, ';');
}

TEST(FormatSettings, AreReportedIfTheyAskForWhatIsLacking) {
  const std::map<std::string, std::string> settings{{"date_time_input_format", "basic"},
                                                    {"format_csv_allow_single_quotes", "1"},
                                                    {"input_format_allow_errors_ratio", "0.1"},
                                                    {"input_format_import_nested_json", "True"},
                                                    {"input_format_parallel_parsing", "0"},
                                                    {"input_format_parquet_import_nested", "1"},
                                                    {"input_format_record_errors_file_path", "bad.csv"},
                                                    {"max_threads", "1"},
                                                    {"output_format_decimal_trailing_zeros", "1"},
                                                    {"output_format_pretty_max_rows", "3"}};
  EXPECT_EQ(ignored_by<InputOptions>(settings, "CSV"),
            (Names{"format_csv_allow_single_quotes!", "input_format_allow_errors_ratio",
                   "input_format_record_errors_file_path"}));
  EXPECT_EQ(ignored_by<InputOptions>(settings, "Native"), Names{});
  EXPECT_EQ(ignored_by<OutputOptions>(settings, "TSV"), Names{"output_format_decimal_trailing_zeros!"});
  EXPECT_EQ(ignored_by<OutputOptions>(settings, "Pretty"),
            (Names{"output_format_decimal_trailing_zeros!", "output_format_pretty_max_rows"}));

  Names warnings;
  InputOptions options{.on_warning = [&](const Error& warning) { warnings.emplace_back(warning.what()); }};
  formats::apply_settings({{"input_format_tsv_enum_as_number", "1"}}, Format::parse("TSV"), options);
  ASSERT_EQ(warnings.size(), 1U);
  EXPECT_NE(warnings[0].find("input_format_tsv_enum_as_number"), std::string::npos);
}

TEST(FormatSettings, AreNamedWhenTheirValueIsWrong) {
  EXPECT_EQ(refusal_of([] {
              ignored_by<InputOptions>({{"input_format_allow_errors_num", "few"}}, "CSV");
            }),
            "the setting input_format_allow_errors_num: expected a whole number, found \"few\"");
}

TEST(Advice, IsSpelledByTheFrontEndOrLeftOut) {
  const Error error =
      Error(ErrorCode::corrupt, "too long", {.line = 2}).with({"to cut it", "round"}).with({"or else", "null", "NA"});
  EXPECT_STREQ(error.what(), "line 2: too long; to cut it, set round; or else, set null to NA");
  const Error spelled = error.spelled([](const Advice& way) { return way.option == "round" ? "tick Round" : ""; });
  EXPECT_STREQ(spelled.what(), "line 2: too long; to cut it, tick Round");
  EXPECT_TRUE(spelled.advice().empty());
}

}  // namespace
}  // namespace colwire::test
