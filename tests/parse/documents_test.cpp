// JSON and JSONCompact. tests/e2e/test_documents.py has those that servers write.

#include "reading.hpp"

namespace colwire::test {
namespace {

constexpr std::string_view meta = R"({"meta":[{"name":"k","type":"String"},{"name":"n","type":"UInt8"}],)";

std::string document(std::string_view rest) { return std::string(meta).append(rest); }

const std::string with_objects = document(R"("data":[{"k":"]","n":1},{"n":"2","k":"b"}],"totals":{"k":"","n":3},)"
                                          R"("extremes":{"min":{"k":"]","n":1},"max":{"k":"b","n":2}},"rows":2})");
const std::string with_arrays = document(R"("data":[["]",1],["b",2]],"totals":["",3],)"
                                         R"("extremes":{"min":["]",1],"max":["b",2]},"statistics":{"elapsed":0.1}})");

TEST(Documents, GiveTypesRowsTotalsAndExtremesUnderEitherName) {
  for (const std::string& text : {with_objects, with_arrays}) {
    for (const char* format : {"JSON", "JSONCompact"}) {
      Reader reader = formats::open(std::make_unique<NamedText>("", text, 1), as(format));
      EXPECT_EQ(reader.schema().to_string(), "k String, n UInt8");
      EXPECT_EQ(printed(reader.next().value()), "]\t1\nb\t2\n");
      EXPECT_FALSE(reader.next());
      EXPECT_EQ(printed(reader.totals().value()), "\t3\n");
      EXPECT_EQ(printed(reader.extremes().value()), "]\t1\nb\t2\n");
    }
  }
}

TEST(Documents, EveryCutIsAnError) {
  for (const std::string& text : {with_objects, with_arrays}) {
    for (std::size_t size = 1; size < text.size(); ++size) {
      EXPECT_EQ(refusal(text.substr(0, size), as("JSON")).code(), ErrorCode::truncated) << text.substr(0, size);
    }
  }
  EXPECT_EQ(refusal("", as("JSONCompact")).code(), ErrorCode::truncated);
}

TEST(Documents, AnExceptionFollowsTheRows) {
  const std::string failure = R"("exception":"Code: 395. DB::Exception: a \"b\""})";
  const auto [rows, error] = rows_then_error(document(R"("data":[["a",1]],"rows":1,)") + failure, as("JSON"));
  EXPECT_EQ(rows, 1U);
  EXPECT_EQ(error.code(), ErrorCode::server);
  EXPECT_TRUE(mentions(error, R"(Code: 395. DB::Exception: a "b")"));
  for (const std::string_view structure : {"", "k String"}) {
    EXPECT_EQ(refusal(R"({"meta":[],"data":[],)" + failure, as("JSON", structure)).code(), ErrorCode::server);
    EXPECT_EQ(read(R"({"meta":[],"data":[]})", as("JSON", structure)), "");
  }
}

TEST(Documents, NothingIsPassedOverInSilence) {
  const std::vector<std::pair<std::string, std::string_view>> faults{
      {with_arrays + with_arrays, "nothing after it"},
      {document(R"("data":[["a",1]],"data":[["b",2]]})"), R"(a second "data")"},
      {document(R"("data":[["a",1]],["b",2]]})"), "the end of the JSON document"},
      {document(R"("data":[{"k":"a"},["b",2]]})"), "expected a row"},
      {document(R"("data":[{"k":"a","x":1}]})"), R"("x" is not in "meta")"},
      {document(R"("data":[{"k":"a","k":"b"}]})"), "twice"},
      {document(R"("data":[["a"]]})"), "expected 2 fields, found 1"},
      {document(R"("data":{"k":["a"],"n":[1]}})"), R"(the array "data")"},
      {document(R"("rows":1})"), R"(the array "data")"},
      {R"({"meta":[],"data":[[1]]})", R"("meta" is empty)"},
      {R"({"meta":[1,2],"id":7})", "JSONEachRow"},
  };
  for (const auto& [text, cause] : faults) {
    const Error error = refusal(text, as("JSON"));
    EXPECT_TRUE(mentions(error, cause)) << error.what();
  }
}

TEST(Documents, RowsAloneAreStillRead) {
  EXPECT_EQ(read(R"([{"meta":[1]},{"meta":[2]}])", as("JSON")), "[1]\n[2]\n");
  EXPECT_EQ(read("{\"meta\":1}\n{\"meta\":2}\n", as("JSON")), "1\n2\n");
}

TEST(Documents, TakeTheOptionsOfAHeader) {
  InputOptions options = as("JSON", "m Float64, key String, more UInt8");
  options.rename = {{"k", "key"}, {"n", "m"}};
  options.columns = {"m", "key"};
  for (const std::string& text : {with_objects, with_arrays}) EXPECT_EQ(read(text, options), "1\t]\n2\tb\n");

  options = as("JSON");
  options.max_errors = 1;
  EXPECT_EQ(read(document(R"("data":[["a",300],["b",2]]})"), options), "b\t2\n");
}

TEST(Documents, TotalsThatTheStructureCannotHoldFailOnlyWhoAsksForThem) {
  Reader reader = formats::open(memory_source(with_arrays), as("JSON", "k Enum8(']' = 1, 'b' = 2), n UInt8"));
  EXPECT_EQ(reader.next().value().rows(), 2U);
  EXPECT_FALSE(reader.next());
  EXPECT_TRUE(mentions(error_from([&] { reader.totals(); }), "in the totals"));
}

TEST(Documents, ANameThatRepeatsIsTwoColumns) {
  EXPECT_EQ(read(R"({"meta":[{"name":"a","type":"UInt8"},{"name":"a","type":"String"}],"data":[{"a":1,"a":"x"}]})",
                 as("JSON")),
            "1\tx\n");
}

TEST(Documents, NullIsNotZeroInAFloatThatHasNoNull) {
  const std::string text = R"json({"meta":[{"name":"f","type":"Float32"},{"name":"a","type":"Array(Float64)"},)json"
                           R"json({"name":"n","type":"Nullable(Float64)"}],"data":[[null,[1,null],null]]})json";
  EXPECT_EQ(read(text, as("JSON")), "nan\t[1,nan]\t\\N\n");
  EXPECT_EQ(read(text, as("JSON", "f Float64, a Array(Float64), n Float64")), "nan\t[1,nan]\t0\n");
}

TEST(Exact, RefusesWhatWouldBecomeADefaultOrAnotherNumber) {
  const auto exactly = [](std::string_view format, const std::string& type, const std::string& text) {
    InputOptions options = as(format, "c " + type);
    options.exact = true;
    const Outcome outcome = outcome_of(text + "\n", options);
    return outcome.error.empty() ? outcome.rows : "refused";
  };
  const std::vector<std::array<std::string, 4>> cases{
      {"CSV", "UInt8", "", "refused"},
      {"CSV", "UInt8", " NULL ", "refused"},
      {"CSV", "LowCardinality(String)", "\\N", "refused"},
      {"CSV", "Array(UInt8)", "\"[1,NULL]\"", "refused"},
      {"JSONEachRow", "String", "{}", "refused"},
      {"JSONEachRow", "Array(UInt8)", R"({"c":null})", "refused"},
      {"JSONEachRow", "Tuple(a UInt8, b String)", R"({"c":{"a":1}})", "refused"},
      {"CSV", "String", "", "\n"},
      {"CSV", "Enum8('NULL' = 1)", "NULL", "NULL\n"},
      {"CSV", "LowCardinality(Nullable(UInt8))", "", "\\N\n"},
      {"CSV", "Float32", "16777217", "refused"},
      {"CSV", "Float32", "0.1234567891", "refused"},
      {"CSV", "Nullable(Float64)", "9007199254740993", "refused"},
      {"CSV", "BFloat16", "1.001", "refused"},
      {"CSV", "Float32", "0.100000001", "0.1\n"},
      {"CSV", "Float64", "-0.10000000000000001", "-0.1\n"},
      {"CSV", "Float64", "100000000000000000000000", "1e23\n"},
      {"CSV", "Float64", "0.00", "0\n"},
      {"CSV", "Float64", "-inf", "-inf\n"},
  };
  for (const auto& [format, type, text, want] : cases)
    EXPECT_EQ(exactly(format, type, text), want) << type << ' ' << text;
}

}  // namespace
}  // namespace colwire::test
