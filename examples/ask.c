/* Asks a question through libracklens, and prints the answer as tab-separated text.
 *
 *     cc ask.c $(pkg-config --cflags --libs racklens) -o ask
 *     ./ask racklens.yaml power energy:kWh --by rack
 *
 * It reads Arrow's buffers directly, to show that no Arrow library is needed. */
#include <racklens/arrow.h>
#include <racklens/racklens.h>

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

/* Reads one of the integers in a column's metadata, and moves past it. */
static int32_t take_length(const char **at) {
    int32_t length;
    memcpy(&length, *at, sizeof length);
    *at += sizeof length;
    return length;
}

static void print_heading(const struct ArrowSchema *column) {
    printf("%s", column->name);
    const char *at = column->metadata;
    for (int32_t pairs = at ? take_length(&at) : 0; pairs > 0; pairs--) {
        int32_t length = take_length(&at);
        bool is_units = length == 5 && memcmp(at, "units", 5) == 0;
        at += length;
        length = take_length(&at);
        if (is_units)
            printf(" (%.*s)", (int)length, at);
        at += length;
    }
}

static void print_time(int64_t microseconds) {
    time_t seconds = (time_t)(microseconds / 1000000 - (microseconds % 1000000 < 0));
    const struct tm *parts = gmtime(&seconds);
    char text[32];
    if (parts && strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", parts) > 0)
        printf("%s", text);
}

/* An answer has these four types, unless --sql makes others. */
static void print_cell(const char *format, const struct ArrowArray *column, int64_t row) {
    int64_t i = column->offset + row;
    const uint8_t *present = column->n_buffers > 0 ? column->buffers[0] : NULL;
    if (present && !(present[i / 8] >> (i % 8) & 1))
        return;

    if (strcmp(format, "u") == 0) {
        const int32_t *offsets = column->buffers[1];
        const char *text = column->buffers[2];
        printf("%.*s", (int)(offsets[i + 1] - offsets[i]), text + offsets[i]);
    } else if (strcmp(format, "g") == 0) {
        printf("%.15g", ((const double *)column->buffers[1])[i]);
    } else if (strcmp(format, "l") == 0) {
        printf("%" PRId64, ((const int64_t *)column->buffers[1])[i]);
    } else if (strncmp(format, "tsu:", 4) == 0) {
        print_time(((const int64_t *)column->buffers[1])[i]);
    } else {
        printf("<%s>", format);
    }
}

static void print_batch(const struct ArrowSchema *schema, const struct ArrowArray *batch) {
    for (int64_t row = 0; row < batch->length; row++) {
        for (int64_t i = 0; i < batch->n_children; i++) {
            print_cell(schema->children[i]->format, batch->children[i], batch->offset + row);
            putchar(i + 1 < batch->n_children ? '\t' : '\n');
        }
    }
}

/* Returns 0 or an errno value. */
static int print_stream(struct ArrowArrayStream *stream) {
    struct ArrowSchema schema;
    int code = stream->get_schema(stream, &schema);
    if (code != 0)
        return code;
    for (int64_t i = 0; i < schema.n_children; i++) {
        print_heading(schema.children[i]);
        putchar(i + 1 < schema.n_children ? '\t' : '\n');
    }

    struct ArrowArray batch;
    while ((code = stream->get_next(stream, &batch)) == 0 && batch.release) {
        print_batch(&schema, &batch);
        batch.release(&batch);
    }
    schema.release(&schema);
    return code;
}

static int report(const rl_error *err) {
    fprintf(stderr, "error: %s\n", err->message);
    if (err->file[0])
        fprintf(stderr, "  in %s, line %d\n", err->file, err->line);
    if (err->hint[0])
        fprintf(stderr, "hint: %s\n", err->hint);
    return err->status == RL_ERR_USAGE ? 2 : 1;
}

static int print_answer(rl_answer *answer) {
    rl_error err;
    struct ArrowArrayStream stream;
    if (rl_answer_stream(&stream, answer, &err) != RL_OK)
        return report(&err);
    int code = print_stream(&stream);
    stream.release(&stream);
    if (code != 0) {
        fprintf(stderr, "error: %s\n", strerror(code));
        return 1;
    }
    for (size_t i = 0; rl_answer_note(answer, i); i++)
        fprintf(stderr, "note: %s\n", rl_answer_note(answer, i));
    return 0;
}

int main(int argc, char **argv) {
    if (argc < 3) {
        fprintf(stderr, "usage: ask CATALOG VALUE... [--by DIM,...] ...\n");
        return 2;
    }
    rl_error err;
    rl_catalog *catalog;
    if (rl_catalog_open(&catalog, argv[1], &err) != RL_OK)
        return report(&err);

    /* The rest of argv is already what rl_ask takes: words that end with NULL. */
    rl_answer *answer;
    rl_status status = rl_ask(&answer, catalog, (const char *const *)argv + 2, &err);
    rl_catalog_destroy(catalog);
    if (status != RL_OK)
        return report(&err);

    int exit_code = print_answer(answer);
    rl_answer_destroy(answer);
    return exit_code;
}
