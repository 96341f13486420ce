#include "format/stream.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

enum { BLOCK_BYTES = 64 * 1024 };

struct rl_stream {
    const char *path;
    FILE *file;
    rl_compression compression;
    z_stream gzip;
    ZSTD_DStream *zstd;
    bool is_inside_frame; /* a file may hold several, and may end only between them */
    bool is_complete;
    rl_error failure; /* held back while there are good bytes to read */

    char *text;
    size_t start, end, capacity;

    size_t input_start, input_end;
    unsigned char input[BLOCK_BYTES];
};

static const char *const compression_names[] = {"plain", "gzip", "zstd"};

rl_location rl_stream_location(const rl_stream *stream, int64_t line) {
    return (rl_location){stream->path, line <= INT_MAX ? (int)line : 0, 0};
}

static void read_input(rl_stream *s) {
    s->input_start = 0;
    s->input_end = fread(s->input, 1, sizeof s->input, s->file);
    if (ferror(s->file))
        rl_error_set(&s->failure, RL_ERR_INPUT, NULL, "cannot read the file: %s", strerror(errno));
}

static void fail_damaged(rl_stream *s, const char *detail) {
    rl_error_set(&s->failure, RL_ERR_INPUT, NULL, "the %s data is damaged: %s",
                 compression_names[s->compression], detail);
}

static void copy_plain(rl_stream *s) {
    size_t length = s->input_end - s->input_start;
    if (length > s->capacity - s->end)
        length = s->capacity - s->end;
    memcpy(s->text + s->end, s->input + s->input_start, length);
    s->input_start += length;
    s->end += length;
}

static void inflate_gzip(rl_stream *s) {
    if (!s->is_inside_frame)
        inflateReset(&s->gzip);
    s->gzip.next_in = s->input + s->input_start;
    s->gzip.avail_in = (uInt)(s->input_end - s->input_start);
    s->gzip.next_out = (unsigned char *)s->text + s->end;
    s->gzip.avail_out = (uInt)(s->capacity - s->end);
    int result = inflate(&s->gzip, Z_NO_FLUSH);
    s->input_start = s->input_end - s->gzip.avail_in;
    s->end = s->capacity - s->gzip.avail_out;
    s->is_inside_frame = result != Z_STREAM_END;
    if (result == Z_MEM_ERROR)
        rl_error_set(&s->failure, RL_ERR_SYSTEM, NULL, "out of memory");
    else if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR)
        fail_damaged(s, s->gzip.msg ? s->gzip.msg : zError(result));
}

static void inflate_zstd(rl_stream *s) {
    ZSTD_inBuffer in = {s->input, s->input_end, s->input_start};
    ZSTD_outBuffer out = {s->text, s->capacity, s->end};
    size_t result = ZSTD_decompressStream(s->zstd, &out, &in);
    s->input_start = in.pos;
    s->end = out.pos;
    s->is_inside_frame = result != 0;
    if (ZSTD_isError(result))
        fail_damaged(s, ZSTD_getErrorName(result));
}

static void decode_some(rl_stream *s) {
    static void (*const decoders[])(rl_stream *) = {copy_plain, inflate_gzip, inflate_zstd};
    if (s->input_start == s->input_end)
        read_input(s);
    if (s->failure.status != RL_OK)
        return;
    bool is_exhausted = s->input_end == 0;
    if (is_exhausted && !s->is_inside_frame) {
        s->is_complete = true;
        return;
    }
    /* Even with no input left, a decoder may have output to give. */
    size_t before = s->end;
    decoders[s->compression](s);
    if (is_exhausted && s->is_inside_frame && s->end == before)
        rl_error_set(&s->failure, RL_ERR_INPUT, NULL, "the %s data is cut short",
                     compression_names[s->compression]);
}

/* Doubling keeps the cost linear for a reader that parses its record afresh after each extension.
 */
static bool make_room(rl_stream *s) {
    if (s->start > 0) {
        memmove(s->text, s->text + s->start, s->end - s->start);
        s->end -= s->start;
        s->start = 0;
    }
    if (s->capacity > 2 * s->end)
        return true;
    size_t capacity = 2 * s->end + BLOCK_BYTES;
    char *text = realloc(s->text, capacity);
    if (!text)
        return false;
    s->text = text;
    s->capacity = capacity;
    return true;
}

rl_status rl_stream_extend(rl_stream *stream, rl_error *err) {
    if (!make_room(stream))
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "out of memory");
    size_t before = stream->end;
    while (stream->end < stream->capacity && !stream->is_complete &&
           stream->failure.status == RL_OK)
        decode_some(stream);
    if (stream->end > before || stream->failure.status == RL_OK)
        return RL_OK;
    return rl_fail(err, stream->failure.status, NULL, "%s", stream->failure.message);
}

static rl_compression compression_of(const unsigned char *bytes, size_t length) {
    if (length >= 2 && memcmp(bytes, "\x1F\x8B", 2) == 0)
        return RL_GZIP;
    /* A zstd file may start with a skippable frame, as those of pzstd do. */
    if (length >= 4 && (memcmp(bytes, "\x28\xB5\x2F\xFD", 4) == 0 ||
                        ((bytes[0] & 0xF0) == 0x50 && memcmp(bytes + 1, "\x2A\x4D\x18", 3) == 0)))
        return RL_ZSTD;
    return RL_PLAIN;
}

static rl_status start(rl_stream *s, rl_error *err) {
    enum { GZIP_ONLY = 16 };
    s->file = fopen(s->path, "rbe");
    if (!s->file)
        return rl_fail(err, RL_ERR_INPUT, NULL, "cannot open the file: %s", strerror(errno));
    read_input(s);
    s->compression = compression_of(s->input, s->input_end);
    if (s->compression == RL_ZSTD)
        s->zstd = ZSTD_createDStream();
    if ((s->compression == RL_ZSTD && !s->zstd) ||
        (s->compression == RL_GZIP && inflateInit2(&s->gzip, MAX_WBITS + GZIP_ONLY) != Z_OK))
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "out of memory");

    rl_status status = rl_stream_extend(s, err);
    if (status == RL_OK && s->end >= 3 && memcmp(s->text, "\xEF\xBB\xBF", 3) == 0)
        s->start = 3;
    return status;
}

rl_status rl_stream_open(rl_stream **out, const char *path, rl_error *err) {
    *out = NULL;
    rl_stream *stream = calloc(1, sizeof *stream);
    if (!stream)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "out of memory");
    stream->path = path;
    rl_status status = start(stream, err);
    if (status != RL_OK) {
        rl_error_locate(err, &(rl_location){.file = path});
        rl_stream_close(stream);
        return status;
    }
    *out = stream;
    return RL_OK;
}

void rl_stream_close(rl_stream *stream) {
    if (!stream)
        return;
    if (stream->file)
        fclose(stream->file);
    if (stream->compression == RL_GZIP)
        inflateEnd(&stream->gzip);
    ZSTD_freeDStream(stream->zstd);
    free(stream->text);
    free(stream);
}

rl_compression rl_stream_compression(const rl_stream *stream) {
    return stream->compression;
}

rl_slice rl_stream_window(const rl_stream *stream) {
    return (rl_slice){stream->text + stream->start, stream->end - stream->start};
}

bool rl_stream_is_complete(const rl_stream *stream) {
    return stream->is_complete;
}

void rl_stream_consume(rl_stream *stream, size_t length) {
    stream->start += length;
}
