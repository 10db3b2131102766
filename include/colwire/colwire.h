#pragma once

// Files and Native bytes as Arrow, for C and any language that can call it. Link with -lcolwire.
//
// `options` is NULL, or names and values in turn and then NULL: {"format", "CSV", "null", "NA", NULL}. The names are
// those of docs/options.md and of the Arrow mapping. A list takes its name once for each item, and `rename` once for
// each `old=new`. Times with no zone are UTC unless `timezone` is given.
//
// No function throws, or keeps a pointer that it was given. `error` may be NULL.

#include <colwire/detail/arrow_abi.h>
#include <colwire/version.h>

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-use-using)

/// Later releases may add codes.
typedef enum colwire_status {
  COLWIRE_OK = 0,
  COLWIRE_INVALID_ARGUMENT = 1,  ///< The call or its options are wrong, whatever the data.
  COLWIRE_TYPE_MISMATCH = 2,     ///< A value does not fit the type that it meets.
  COLWIRE_CORRUPT = 3,           ///< The input breaks the rules of its format.
  COLWIRE_TRUNCATED = 4,         ///< The input ends in the middle of something.
  COLWIRE_UNSUPPORTED = 5,       ///< The input may be valid, but colwire cannot handle it.
  COLWIRE_LIMIT_EXCEEDED = 6,    ///< A limit was reached, or memory ran out.
  COLWIRE_IO = 7,                ///< A file failed, or a stream that was given.
  COLWIRE_TIMEOUT = 8,           ///< A web server or store stayed silent for too long.
  COLWIRE_CANCELLED = 9,
  COLWIRE_SERVER = 10,  ///< The input is a dump that ends in a server's exception.
} colwire_status;

/// It is written only by a call that fails. A longer message is cut.
typedef struct colwire_error {
  char message[1024];
} colwire_error;

/// Turns Native bytes, cut anywhere, into batches. One thread at a time. An error in the bytes is final.
typedef struct colwire_decoder colwire_decoder;

// NOLINTEND(modernize-use-using)

/// The `COLWIRE_VERSION` of the library that is running.
const char* colwire_version(void);

/// Fills `out` with the rows of a file, folder, pattern or URL, which are read as they are asked for. The caller
/// releases it.
colwire_status colwire_open(const char* path, const char* const* options, struct ArrowArrayStream* out,
                            colwire_error* error);

/// Writes all of `rows`, and releases it even if that fails. The file appears only once it is whole. `count` gets the
/// number of rows, and may be NULL. The options include `structure`, `round` and `null_as_default`.
colwire_status colwire_create(const char* path, const char* const* options, struct ArrowArrayStream* rows,
                              int64_t* count, colwire_error* error);

colwire_status colwire_decoder_new(const char* const* options, colwire_decoder** out, colwire_error* error);

/// Copies the bytes.
colwire_status colwire_decoder_feed(colwire_decoder* decoder, const void* bytes, size_t size, colwire_error* error);

/// The next block, which may have no rows, and its schema unless `schema` is NULL. The caller releases both. If more
/// bytes are needed, it succeeds and sets their `release` to NULL.
colwire_status colwire_decoder_next(colwire_decoder* decoder, struct ArrowSchema* schema, struct ArrowArray* batch,
                                    colwire_error* error);

/// Says that no more bytes will come, once `colwire_decoder_next` has asked for more. It fails if they end inside a
/// block.
colwire_status colwire_decoder_finish(colwire_decoder* decoder, colwire_error* error);

/// Its batches stay valid. `decoder` may be NULL.
void colwire_decoder_free(colwire_decoder* decoder);

struct AdbcError;

/// The `AdbcDriverInitFunc` of the driver, for a program with no driver manager. A library that was built without
/// adbc.h lacks it.
uint8_t AdbcColwireInit(int version, void* driver, struct AdbcError* error);

#ifdef __cplusplus
}
#endif
