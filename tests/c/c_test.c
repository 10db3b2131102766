// colwire.h and the driver's table of functions, from C and with no driver manager. What matters most here is who
// releases what, which the sanitizer checks. COLWIRE_SERVER names the server.

#include <colwire/colwire.h>

#include <arrow-adbc/adbc.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static colwire_error problem;
static struct AdbcError error;
static struct AdbcDriver driver;

static void check(int holds, const char* what, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: expected %s\n%s\n%s\n", line, what, problem.message, error.message ? error.message : "");
  exit(1);
}

#define CHECK(condition) check(condition, #condition, __LINE__)
#define OK(call) CHECK((call) == 0)
#define OPTIONS(...) ((const char* const[]){__VA_ARGS__, NULL})

// One column `n` of UInt8, with the rows 7 and 8, and then with 9.
static const char two_blocks[] = "\x01\x02\x01n\x05UInt8\x07\x08\x01\x01\x01n\x05UInt8\x09";
static const size_t two_blocks_size = sizeof two_blocks - 1;

static const uint8_t* first_column(const struct ArrowArray* batch) { return batch->children[0]->buffers[1]; }

static void write_file(const char* path, const char* bytes, size_t size) {
  FILE* file = fopen(path, "wb");
  CHECK(file != NULL && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

static int file_is(const char* path, const char* expected) {
  char text[256] = "";
  FILE* file = fopen(path, "rb");
  CHECK(file != NULL && fread(text, 1, sizeof text - 1, file) != 0 && fclose(file) == 0);
  return strcmp(text, expected) == 0;
}

static struct ArrowArrayStream three_rows(void) {
  struct ArrowArrayStream rows;
  write_file("c_test.native", two_blocks, two_blocks_size);
  OK(colwire_open("c_test.native", NULL, &rows, &problem));
  return rows;
}

/// It releases the stream.
static int stream_is(struct ArrowArrayStream* rows, const char* expected_csv) {
  OK(colwire_create("c_test.out", OPTIONS("format", "CSV"), rows, NULL, &problem));
  return rows->release == NULL && file_is("c_test.out", expected_csv);
}

static void files_take_options_by_name(void) {
  const char text[] = "a;b;c\n1;NA;x\n2;5;y\n";
  write_file("c_test.csv", text, sizeof text - 1);
  struct ArrowArrayStream rows;
  OK(colwire_open("c_test.csv",
                  OPTIONS("format", "CSVWithNames", "csv_delimiter", ";", "null", "NA", "rename", "a=id", "columns",
                          "b", "columns", "id", "lossless", "true", "maps", "1"),
                  &rows, &problem));
  int64_t count = 0;
  OK(colwire_create("c_test.jsonl", OPTIONS("structure", "id String, b UInt8", "null_as_default", "1"), &rows, &count,
                    &problem));
  CHECK(count == 2 && file_is("c_test.jsonl", "{\"id\":\"1\",\"b\":0}\n{\"id\":\"2\",\"b\":5}\n"));
}

static void a_pattern_reads_many_files(void) {
  write_file("c_test_part1.native", two_blocks, two_blocks_size);
  write_file("c_test_part2.native", two_blocks, two_blocks_size);
  struct ArrowArrayStream rows;
  OK(colwire_open("c_test_part*.native", NULL, &rows, &problem));
  CHECK(stream_is(&rows, "7\n8\n9\n7\n8\n9\n"));
}

static void files_fail_with_a_status_and_a_message(void) {
  struct ArrowArrayStream rows;
  CHECK(colwire_open("absent.native", NULL, &rows, &problem) == COLWIRE_IO && rows.release == NULL);
  CHECK(strstr(problem.message, "absent.native") != NULL);
  CHECK(colwire_open(NULL, NULL, &rows, NULL) == COLWIRE_INVALID_ARGUMENT);
  CHECK(colwire_open("c_test.csv", OPTIONS("colour", "red"), &rows, &problem) == COLWIRE_INVALID_ARGUMENT);
  CHECK(colwire_open("c_test.csv", OPTIONS("format"), &rows, &problem) == COLWIRE_INVALID_ARGUMENT);

  char long_name[3001] = "";
  for (size_t at = 0; at + 1 < sizeof long_name; ++at) long_name[at] = "\xc3\xa9"[at % 2];
  CHECK(colwire_open(long_name, NULL, &rows, &problem) == COLWIRE_IO && strlen(problem.message) == 1022);

  rows = three_rows();
  CHECK(colwire_create("c_test.tsv", OPTIONS("round", "perhaps"), &rows, NULL, NULL) == COLWIRE_INVALID_ARGUMENT);
  CHECK(rows.release == NULL);
  rows = three_rows();
  CHECK(colwire_create("c_test.tsv", OPTIONS("structure", "n Enum8('a' = 7, 'b' = 8)"), &rows, NULL, &problem) ==
        COLWIRE_TYPE_MISMATCH);
  CHECK(rows.release == NULL && fopen("c_test.tsv", "rb") == NULL);
}

static void a_decoder_takes_bytes_cut_anywhere(void) {
  for (size_t step = 1; step <= two_blocks_size; ++step) {
    colwire_decoder* decoder;
    OK(colwire_decoder_new(NULL, &decoder, &problem));
    struct ArrowArray batches[3];
    struct ArrowSchema schema;
    size_t count = 0;
    for (size_t at = 0; at < two_blocks_size; at += step) {
      const size_t size = at + step < two_blocks_size ? step : two_blocks_size - at;
      char* piece = memcpy(malloc(size), two_blocks + at, size);
      OK(colwire_decoder_feed(decoder, piece, size, &problem));
      free(piece);
      for (; OK(colwire_decoder_next(decoder, &schema, &batches[count], &problem)), batches[count].release; ++count) {
        CHECK(strcmp(schema.children[0]->name, "n") == 0 && strcmp(schema.children[0]->format, "C") == 0);
        schema.release(&schema);
      }
    }
    OK(colwire_decoder_finish(decoder, &problem));
    colwire_decoder_free(decoder);
    CHECK(count == 2 && batches[0].length == 2 && batches[1].length == 1);
    CHECK(memcmp(first_column(&batches[0]), "\x07\x08", 2) == 0 && first_column(&batches[1])[0] == 9);
    batches[0].release(&batches[0]);
    batches[1].release(&batches[1]);
  }
}

static void a_decoder_loses_no_rows_unseen(void) {
  colwire_decoder* decoder;
  struct ArrowArray batch;
  CHECK(colwire_decoder_new(OPTIONS("format", "CSV"), &decoder, NULL) == COLWIRE_INVALID_ARGUMENT && decoder == NULL);
  OK(colwire_decoder_new(NULL, &decoder, &problem));
  OK(colwire_decoder_feed(decoder, two_blocks, two_blocks_size - 1, &problem));
  CHECK(colwire_decoder_finish(decoder, &problem) == COLWIRE_INVALID_ARGUMENT);
  OK(colwire_decoder_next(decoder, NULL, &batch, &problem));
  batch.release(&batch);
  OK(colwire_decoder_next(decoder, NULL, &batch, &problem));
  CHECK(batch.release == NULL && colwire_decoder_finish(decoder, &problem) == COLWIRE_TRUNCATED);
  CHECK(colwire_decoder_feed(decoder, "\x09", 1, &problem) == COLWIRE_TRUNCATED);
  colwire_decoder_free(decoder);
}

static void the_table_is_as_long_as_its_version(void) {
  void* old = malloc(ADBC_DRIVER_1_0_0_SIZE);
  OK(AdbcColwireInit(ADBC_VERSION_1_0_0, old, NULL));
  CHECK(AdbcColwireInit(2000000, old, NULL) == ADBC_STATUS_NOT_IMPLEMENTED);
  free(old);
  OK(AdbcColwireInit(ADBC_VERSION_1_1_0, &driver, &error));
  void (*functions[(ADBC_DRIVER_1_1_0_SIZE - offsetof(struct AdbcDriver, release)) / sizeof driver.release])(void);
  memcpy(functions, (char*)&driver + offsetof(struct AdbcDriver, release), sizeof functions);
  for (size_t i = 0; i < sizeof functions / sizeof *functions; ++i) CHECK(functions[i] != NULL);
}

static void calls_out_of_order_are_refused(const char* url) {
  struct AdbcDatabase database = {0};
  struct AdbcConnection connection = {0};
  struct AdbcStatement statement = {0};
  CHECK(driver.DatabaseInit(&database, &error) == ADBC_STATUS_INVALID_STATE);
  OK(driver.DatabaseNew(&database, &error));
  CHECK(driver.DatabaseInit(&database, &error) == ADBC_STATUS_INVALID_ARGUMENT);
  OK(driver.DatabaseSetOption(&database, "uri", url, &error));
  OK(driver.ConnectionNew(&connection, &error));
  CHECK(driver.ConnectionInit(&connection, &database, &error) == ADBC_STATUS_INVALID_STATE);
  CHECK(driver.StatementNew(&connection, &statement, &error) == ADBC_STATUS_INVALID_STATE);
  OK(driver.ConnectionRelease(&connection, &error));
  OK(driver.DatabaseRelease(&database, &error));
  CHECK(driver.DatabaseRelease(&database, &error) == ADBC_STATUS_INVALID_STATE);
}

static void options_say_how_much_room_they_need(struct AdbcConnection* connection) {
  char name[8] = "unset";
  size_t length = 7;
  OK(driver.ConnectionGetOption(connection, ADBC_CONNECTION_OPTION_CURRENT_DB_SCHEMA, name, &length, &error));
  CHECK(length == 8 && strcmp(name, "unset") == 0);
  OK(driver.ConnectionGetOption(connection, ADBC_CONNECTION_OPTION_CURRENT_DB_SCHEMA, name, &length, &error));
  CHECK(length == 8 && strcmp(name, "default") == 0);
}

static struct ArrowArrayStream query(struct AdbcStatement* statement, const char* sql) {
  struct ArrowArrayStream rows;
  OK(driver.StatementSetSqlQuery(statement, sql, &error));
  OK(driver.StatementExecuteQuery(statement, &rows, NULL, &error));
  return rows;
}

static void bound_rows_are_released_by_the_driver(struct AdbcStatement* statement) {
  struct ArrowArrayStream rows = three_rows();
  OK(driver.StatementBindStream(statement, &rows, &error));  // Replaced before it is used.
  rows = three_rows();
  OK(driver.StatementBindStream(statement, &rows, &error));
  OK(driver.StatementSetOption(statement, ADBC_INGEST_OPTION_TARGET_TABLE, "from_c", &error));
  OK(driver.StatementSetOption(statement, ADBC_INGEST_OPTION_MODE, ADBC_INGEST_OPTION_MODE_REPLACE, &error));
  int64_t count = 0;
  OK(driver.StatementExecuteQuery(statement, NULL, &count, &error));
  CHECK(count == 3 && rows.release == NULL);

  struct ArrowSchema schema;
  struct ArrowArray batch;
  rows = three_rows();
  OK(rows.get_schema(&rows, &schema));
  OK(rows.get_next(&rows, &batch));
  OK(driver.StatementBind(statement, &batch, &schema, &error));
  CHECK(batch.release == NULL && schema.release == NULL);
  struct ArrowArrayStream sums = query(statement, "SELECT sum(n) FROM from_c WHERE n > ?");
  CHECK(stream_is(&sums, "17\n9\n"));
  OK(driver.StatementBindStream(statement, &rows, &error));
  OK(driver.StatementSetSqlQuery(statement, "SELECT 1", &error));
  CHECK(driver.StatementExecuteQuery(statement, NULL, NULL, &error) == ADBC_STATUS_INVALID_ARGUMENT);
}

static void a_stream_keeps_its_error(struct AdbcStatement* statement) {
  struct ArrowArrayStream rows =
      query(statement, "SELECT throwIf(number = 3) FROM numbers(9) SETTINGS max_block_size=1");
  struct ArrowArray batch;
  while (rows.get_next(&rows, &batch) == 0) batch.release(&batch);
  AdbcStatusCode status = ADBC_STATUS_OK;
  CHECK(driver.ErrorFromArrayStream(&rows, &status)->vendor_code == 395 && status == ADBC_STATUS_INVALID_DATA);
  CHECK(rows.get_next(&rows, &batch) == EINVAL && strstr(rows.get_last_error(&rows), "throwIf") != NULL);
  rows.release(&rows);

  rows = three_rows();
  CHECK(driver.ErrorFromArrayStream(&rows, &status) == NULL);
  rows.release(&rows);
}

static void cancelling_and_running_again_end_a_stream(struct AdbcStatement* statement) {
  struct ArrowArray batch;
  CHECK(driver.StatementCancel(statement, &error) == ADBC_STATUS_INVALID_STATE);
  struct ArrowArrayStream first = query(statement, "SELECT * FROM system.numbers");
  struct ArrowArrayStream second = query(statement, "SELECT * FROM system.numbers");
  CHECK(first.get_next(&first, &batch) == ECANCELED);
  OK(second.get_next(&second, &batch));
  batch.release(&batch);
  OK(driver.StatementCancel(statement, &error));
  CHECK(second.get_next(&second, &batch) == ECANCELED);
  first.release(&first);
  second.release(&second);
}

static void metadata_is_one_batch(struct AdbcConnection* connection) {
  struct ArrowArrayStream answers[3];
  OK(driver.ConnectionGetInfo(connection, (const uint32_t[]){ADBC_INFO_DRIVER_NAME, 9999}, 2, &answers[0], &error));
  OK(driver.ConnectionGetObjects(connection, ADBC_OBJECT_DEPTH_ALL, NULL, NULL, "from_c", NULL, NULL, &answers[1],
                                 &error));
  OK(driver.ConnectionGetStatistics(connection, NULL, NULL, NULL, 1, &answers[2], &error));
  for (struct ArrowArrayStream* answer = answers; answer != answers + 3; ++answer) {
    struct ArrowArray batch;
    CHECK(answer->get_next(answer, &batch) == 0 && batch.length == 1);
    batch.release(&batch);
    CHECK(answer->get_next(answer, &batch) == 0 && batch.release == NULL);
    answer->release(answer);
  }
}

int main(void) {
  remove("c_test.tsv");
  files_take_options_by_name();
  a_pattern_reads_many_files();
  files_fail_with_a_status_and_a_message();
  a_decoder_takes_bytes_cut_anywhere();
  a_decoder_loses_no_rows_unseen();

  const char* address = getenv("COLWIRE_SERVER");
  CHECK(address != NULL && strchr(address, ':') != NULL);
  char url[256];
  snprintf(url, sizeof url, "clickhouse://%.*s%s", (int)strcspn(address, ":"), address, strrchr(address, ':'));
  the_table_is_as_long_as_its_version();
  calls_out_of_order_are_refused(url);

  struct AdbcDatabase database = {0};
  struct AdbcConnection connection = {0};
  struct AdbcStatement statement = {0};
  OK(driver.DatabaseNew(&database, &error));
  OK(driver.DatabaseSetOption(&database, "uri", url, &error));
  OK(driver.DatabaseInit(&database, &error));
  OK(driver.ConnectionNew(&connection, &error));
  OK(driver.ConnectionInit(&connection, &database, &error));
  OK(driver.StatementNew(&connection, &statement, &error));
  options_say_how_much_room_they_need(&connection);
  bound_rows_are_released_by_the_driver(&statement);
  a_stream_keeps_its_error(&statement);
  cancelling_and_running_again_end_a_stream(&statement);
  metadata_is_one_batch(&connection);

  struct ArrowArrayStream unused = three_rows();
  OK(driver.StatementBindStream(&statement, &unused, &error));
  OK(driver.StatementRelease(&statement, &error));
  OK(driver.ConnectionRelease(&connection, &error));
  OK(driver.DatabaseRelease(&database, &error));
  OK(driver.release(&driver, &error));
  error.release(&error);
  return 0;
}
