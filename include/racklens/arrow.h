/* racklens/arrow.h: the structs of Apache Arrow's C data and C stream interfaces.
 *
 * Arrow fixes their layout and the guards around them, so this header may come before or after
 * that of any Arrow library. It is all that a program needs in order to read an answer.
 *
 * Whoever holds one of these structs calls its `release` once, which frees what it points to and
 * sets `release` to NULL. Children are released by their parent. */
#ifndef RACKLENS_ARROW_H
#define RACKLENS_ARROW_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

/* The type of a column. A table's schema is a struct type with a child for each column. */
struct ArrowSchema {
    const char *format; /* such as "g" for double, "l" for int64, "u" for text, "+s" for struct */
    const char *name;
    /* NULL, or a count of pairs, then each key and value as a length and that many bytes. The count
     * and lengths are native int32_t, with no alignment. */
    const char *metadata;
    int64_t flags;
    int64_t n_children;
    struct ArrowSchema **children;
    struct ArrowSchema *dictionary;
    void (*release)(struct ArrowSchema *);
    void *private_data;
};

/* The values of a column, or a batch of rows with a child for each column. */
struct ArrowArray {
    int64_t length;
    int64_t null_count; /* -1 if not counted */
    int64_t offset;     /* to be added to every index into the buffers */
    int64_t n_buffers;
    int64_t n_children;
    const void **buffers; /* the first has a bit set for each value that is there, or is NULL */
    struct ArrowArray **children;
    struct ArrowArray *dictionary;
    void (*release)(struct ArrowArray *);
    void *private_data;
};

#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

/* Batches that share a schema. The first two functions return 0 or an errno value, and what they
 * fill in is the caller's, even after the stream is released. */
struct ArrowArrayStream {
    int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *out);
    /* After the last batch, `out->release` is NULL. */
    int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *out);
    /* Why the last call failed, or NULL. Valid until the next call. */
    const char *(*get_last_error)(struct ArrowArrayStream *);
    void (*release)(struct ArrowArrayStream *);
    void *private_data;
};

#endif

#ifdef __cplusplus
}
#endif

#endif
