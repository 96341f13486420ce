#include "format/stream.h"

#include "format/foreign.h"
#include "format/stream_decoder.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

enum { BLOCK_BYTES = 64 * 1024 };

/* It unpacks a file, or else converts the encoding of another stream. */
struct rl_stream {
    const char *path;
    rl_stream *encoded;
    rl_decoder decoder;
    FILE *file;
    rl_compression compression;
    z_stream gzip;
    ZSTD_DStream *zstd;
    bool is_inside_frame; /* a file may hold several, and may end only between them */
    bool is_complete;
    bool ends_lines_in_cr;
    rl_error failure; /* held back while there are good bytes to read */

    char *text;
    size_t start, end, capacity;

    size_t input_start, input_end;
    unsigned char input[BLOCK_BYTES];
};

static const char utf8_mark[] = "\uFEFF";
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

static void unpack_some(rl_stream *s) {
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

static void convert_some(rl_stream *s) {
    if (rl_stream_window(s->encoded).length < RL_DECODER_MARGIN)
        (void)!rl_stream_extend(s->encoded, &s->failure); /* the last good bytes come first */
    rl_slice input = rl_stream_window(s->encoded);
    char *output = s->text + s->end;
    bool is_sound = rl_decoder_run(&s->decoder, &output, s->text + s->capacity, &input,
                                   s->encoded->is_complete);
    s->end = (size_t)(output - s->text);
    s->encoded->start = s->encoded->end - input.length;
    s->is_complete = s->encoded->is_complete && !input.length;
    if (is_sound)
        return;
    rl_error_set(&s->failure, RL_ERR_INPUT, NULL, "the text is not valid %s", s->decoder.encoding);
}

/* Doubling keeps the cost linear for a reader that parses its record afresh after each extension.
 */
static bool make_room(rl_stream *s) {
    if (s->start > 0) {
        memmove(s->text, s->text + s->start, s->end - s->start);
        s->end -= s->start;
        s->start = 0;
    }
    if (s->capacity > 2 * (s->end + RL_DECODER_MARGIN))
        return true;
    size_t capacity = 2 * s->end + BLOCK_BYTES;
    char *text = realloc(s->text, capacity);
    if (!text)
        return false;
    s->text = text;
    s->capacity = capacity;
    return true;
}

static void replace_returns(rl_stream *stream, size_t from) {
    for (size_t i = from; stream->ends_lines_in_cr && i < stream->end; i++)
        if (stream->text[i] == '\r')
            stream->text[i] = '\n';
}

void rl_stream_unify_line_ends(rl_stream *stream) {
    rl_slice head = rl_stream_window(stream);
    /* A CR that ends the window may have its LF still to come. */
    size_t settled = head.length - (head.length && !stream->is_complete);
    stream->ends_lines_in_cr =
        settled && memchr(head.data, '\r', settled) && !memchr(head.data, '\n', head.length);
    replace_returns(stream, stream->start);
}

rl_status rl_stream_extend(rl_stream *stream, rl_error *err) {
    if (!make_room(stream))
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "out of memory");
    size_t before = stream->end;
    while (stream->end + RL_DECODER_MARGIN < stream->capacity && !stream->is_complete &&
           stream->failure.status == RL_OK)
        (stream->encoded ? convert_some : unpack_some)(stream);
    replace_returns(stream, before);
    if (stream->end > before || stream->failure.status == RL_OK)
        return RL_OK;
    if (err)
        *err = stream->failure;
    return stream->failure.status;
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

    return rl_stream_extend(s, err);
}

static rl_status new_stream(rl_stream **out, const char *path, rl_error *err) {
    rl_stream *stream = calloc(1, sizeof *stream);
    if (!stream)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "out of memory");
    stream->path = path;
    *out = stream;
    return RL_OK;
}

/* Puts a stream that converts `*stream` in its place. */
static rl_status convert(rl_stream **stream, const char *encoding, rl_error *err) {
    rl_stream *encoded = *stream;
    rl_status status = new_stream(stream, encoded->path, err);
    if (status != RL_OK)
        return status;
    (*stream)->encoded = encoded;
    (*stream)->compression = encoded->compression;
    status = rl_decoder_open(&(*stream)->decoder, encoding, err);
    return status == RL_OK ? rl_stream_extend(*stream, err) : status;
}

static bool has_utf8_mark(const rl_stream *stream) {
    rl_slice head = rl_stream_window(stream);
    return rl_slice_strip_start(&head, utf8_mark);
}

/* A byte order mark outranks `encoding`, so that a dataset's files may differ. */
static rl_status choose_encoding(rl_stream **stream, bool wants_text, const char *encoding,
                                 rl_error *err) {
    rl_slice head = rl_stream_window(*stream);
    const char *marked = rl_marked_encoding(head);
    if (marked)
        return convert(stream, marked, err);
    if (encoding && !has_utf8_mark(*stream))
        return convert(stream, encoding, err);
    return wants_text && rl_refuse_foreign(head, NULL) == RL_OK ? convert(stream, NULL, err)
                                                                : RL_OK;
}

static rl_status open_stream(rl_stream **out, const char *path, bool wants_text,
                             const char *encoding, rl_error *err) {
    *out = NULL;
    rl_stream *stream = NULL;
    rl_status status = new_stream(&stream, path, err);
    if (status == RL_OK)
        status = start(stream, err);
    if (status == RL_OK)
        status = choose_encoding(&stream, wants_text, encoding, err);
    if (status != RL_OK) {
        rl_error_locate(err, &(rl_location){.file = path});
        rl_stream_close(stream);
        return status;
    }
    if (has_utf8_mark(stream))
        rl_stream_consume(stream, strlen(utf8_mark));
    *out = stream;
    return RL_OK;
}

rl_status rl_stream_open(rl_stream **out, const char *path, rl_error *err) {
    return open_stream(out, path, false, NULL, err);
}

rl_status rl_stream_open_text(rl_stream **out, const char *path, const char *encoding,
                              rl_error *err) {
    return open_stream(out, path, true, encoding, err);
}

void rl_stream_close(rl_stream *stream) {
    if (!stream)
        return;
    if (stream->file)
        fclose(stream->file);
    rl_stream_close(stream->encoded);
    rl_decoder_close(&stream->decoder);
    if (stream->compression == RL_GZIP && !stream->encoded)
        inflateEnd(&stream->gzip);
    ZSTD_freeDStream(stream->zstd);
    free(stream->text);
    free(stream);
}

rl_compression rl_stream_compression(const rl_stream *stream) {
    return stream->compression;
}

bool rl_stream_is_converted(const rl_stream *stream) {
    return stream->decoder.encoding || stream->decoder.has_guessed;
}

bool rl_stream_has_guessed(const rl_stream *stream) {
    return stream->decoder.has_guessed;
}

char rl_stream_last_byte(const rl_stream *stream) {
    if (stream->compression != RL_PLAIN)
        return '\n';
    int descriptor = fileno((stream->encoded ? stream->encoded : stream)->file);
    struct stat facts;
    char last = '\0';
    if (fstat(descriptor, &facts) != 0 || pread(descriptor, &last, 1, facts.st_size - 1) != 1)
        return '\0';
    return last;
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
