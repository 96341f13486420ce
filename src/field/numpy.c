/* What numpy.save writes: a magic string, a version, a length, a Python dictionary, the values. */
#include "base/number.h"
#include "base/scanner.h"
#include "base/utf8.h"
#include "field/flat.h"

#include <inttypes.h>

#define MAGIC "\223NUMPY"

enum { MAGIC_SIZE = sizeof MAGIC - 1, LONGEST_HEADER = 1 << 16 };

typedef struct header {
    rl_slice type, order;
    bool has_shape;
    int dimensions;
    int64_t shape[RL_AXES]; /* the first few */
} header;

static bool take(rl_scanner *s, char c) {
    rl_scan_while(s, rl_is_blank);
    bool is_next = rl_scan_take(s, c);
    rl_scan_while(s, rl_is_blank);
    return is_next;
}

static bool take_string(rl_slice *out, rl_scanner *s) {
    char quote = rl_scan_peek(s);
    if (!rl_scan_take(s, '\'') && !rl_scan_take(s, '"'))
        return false;
    const char *start = s->at;
    while (!rl_scan_done(s) && *s->at != quote)
        s->at++;
    *out = rl_scan_since(s, start);
    return rl_scan_take(s, quote);
}

static bool take_shape(header *h, rl_scanner *s) {
    h->has_shape = true;
    h->dimensions = 0;
    if (!take(s, '('))
        return false;
    while (!take(s, ')')) {
        int64_t length = 0;
        if (!rl_number_scaled(&length, rl_scan_while(s, rl_is_digit), 0))
            return false;
        if (h->dimensions < RL_AXES)
            h->shape[h->dimensions] = length;
        h->dimensions++;
        rl_scan_take(s, 'L'); /* as Python 2 wrote it */
        if (!take(s, ','))
            return take(s, ')');
    }
    return true;
}

static bool take_member(header *h, rl_scanner *s) {
    rl_slice key;
    if (!take_string(&key, s) || !take(s, ':'))
        return false;
    if (rl_slice_is(key, "fortran_order")) {
        h->order = rl_scan_while(s, rl_is_letter);
        return rl_slice_is(h->order, "True") || rl_slice_is(h->order, "False");
    }
    if (rl_slice_is(key, "descr"))
        return take_string(&h->type, s);
    return rl_slice_is(key, "shape") && take_shape(h, s);
}

static bool take_dictionary(header *h, rl_scanner *s) {
    if (!take(s, '{'))
        return false;
    while (!take(s, '}'))
        if (!take_member(h, s) || (!take(s, ',') && rl_scan_peek(s) != '}'))
            return false;
    return rl_scan_done(s) && h->type.data && h->order.data && h->has_shape;
}

static rl_status read_header(header *out, rl_field_file *file, rl_flat *flat, rl_error *err) {
    unsigned char lead[MAGIC_SIZE + 6];
    rl_status status = rl_flat_bytes(lead, sizeof lead, file, 0, err);
    if (status != RL_OK)
        return status;
    int major = lead[MAGIC_SIZE], minor = lead[MAGIC_SIZE + 1];
    if (major < 1 || major > 3 || minor != 0)
        return rl_fail(err, RL_ERR_INPUT, NULL, "%s is in NumPy's format %d.%d, not 1.0 to 3.0",
                       file->path, major, minor);
    int offset = MAGIC_SIZE + 2 + (major == 1 ? 2 : 4);
    size_t length = 0;
    for (int i = offset - 1; i >= MAGIC_SIZE + 2; i--)
        length = length << 8 | lead[i];
    if (length > LONGEST_HEADER)
        return rl_fail(err, RL_ERR_INPUT, NULL, "%s has a header of %zu bytes, and the most is %d",
                       file->path, length, LONGEST_HEADER);
    char *text = rl_arena_alloc(&file->arena, length + 1, 1);
    flat->start = offset + (int64_t)length;
    status = rl_flat_bytes(text, length, file, offset, err);
    rl_scanner s = rl_scanner_of((rl_slice){text, length});
    if (status != RL_OK || take_dictionary(out, &s))
        return status;
    if (!out->type.data && rl_scan_peek(&s) == '[')
        return rl_fail(err, RL_ERR_INPUT, NULL, "%s holds records, not float32 or float64",
                       file->path);
    return rl_fail(err, RL_ERR_INPUT, NULL, "the header of %s is damaged near byte %td", file->path,
                   offset + (s.at - text));
}

static rl_status read_type(rl_field_type *out, const char *path, rl_flat *flat, rl_slice type,
                           rl_error *err) {
    rl_slice kind = type;
    flat->is_big_endian = rl_slice_strip_start(&kind, ">");
    *out = rl_slice_is(type, "<f4") || rl_slice_is(type, ">f4") ? RL_FIELD_F32 : RL_FIELD_F64;
    if ((flat->is_big_endian || rl_slice_strip_start(&kind, "<")) &&
        (rl_slice_is(kind, "f4") || rl_slice_is(kind, "f8")))
        return RL_OK;
    char shown[RL_EXCERPT_SIZE];
    rl_error_set(err, RL_ERR_INPUT, NULL, "%s holds values of type '%s', not float32 or float64",
                 path, rl_excerpt(shown, type));
    rl_error_hint(err, "save a.astype('float64'), or a complex array's parts apart");
    return RL_ERR_INPUT;
}

static rl_status read_shape(rl_field_frame *out, const char *path, const header *h,
                            rl_field_type type, rl_error *err) {
    if (h->dimensions < 1 || h->dimensions > RL_AXES) {
        rl_error_set(err, RL_ERR_INPUT, NULL, "%s has %d dimensions, and a field has 1 to %d", path,
                     h->dimensions, RL_AXES);
        rl_error_hint(err, "save each step of each variable as an array of its own");
        return RL_ERR_INPUT;
    }
    out->is_reversed = rl_slice_is(h->order, "False");
    int64_t shape[RL_AXES] = {0};
    for (int axis = 0; axis < h->dimensions; axis++)
        shape[axis] = h->shape[out->is_reversed ? h->dimensions - 1 - axis : axis];
    rl_error why;
    if (rl_grid_make(&out->grid, type, h->dimensions, shape, &why) != RL_OK)
        return rl_fail(err, RL_ERR_INPUT, NULL, "in %s, %s", path, why.message);
    return RL_OK;
}

static rl_status match_size(const char *path, const rl_flat *flat, const rl_grid *grid,
                            rl_error *err) {
    int64_t wanted = flat->start + (int64_t)rl_grid_bytes(grid);
    if (flat->size == wanted)
        return RL_OK;
    rl_error_set(err, RL_ERR_INPUT, NULL,
                 "%s has %" PRId64 " bytes, but by its header should have %" PRId64, path,
                 flat->size, wanted);
    rl_error_hint(err, flat->size < wanted ? "it has been cut short, or is still being written"
                                           : "save one array to a file");
    return RL_ERR_INPUT;
}

static rl_status match_hints(const char *path, const rl_grid *grid, const rl_field_hints *hints,
                             rl_error *err) {
    bool agrees = (!hints->has_type || hints->type == grid->type) &&
                  (!hints->dimensions || hints->dimensions == grid->dimensions);
    for (int axis = 0; axis < hints->dimensions; axis++)
        agrees = agrees && hints->shape[axis] == grid->shape[axis];
    if (agrees)
        return RL_OK;
    char shape[RL_AXES_TEXT_SIZE];
    rl_error_set(err, RL_ERR_USAGE, NULL, "%s says that it is %s of %s, fastest index first", path,
                 rl_axes_text(shape, grid->shape, grid->dimensions, 'x'),
                 rl_field_type_name(grid->type));
    rl_error_hint(err, "a NumPy file needs no --type or --shape");
    return RL_ERR_USAGE;
}

static rl_status open_numpy(rl_field_file *file, const rl_field_hints *hints, rl_error *err) {
    rl_flat *flat = NULL;
    header h = {0};
    rl_field_type type = RL_FIELD_F32;
    rl_field_frame frame = {.step = -1};
    rl_status status = rl_flat_open(&flat, file, err);
    if (status == RL_OK)
        status = read_header(&h, file, flat, err);
    if (status == RL_OK)
        status = read_type(&type, file->path, flat, h.type, err);
    if (status == RL_OK)
        status = read_shape(&frame, file->path, &h, type, err);
    if (status == RL_OK)
        status = match_size(file->path, flat, &frame.grid, err);
    if (status == RL_OK)
        status = match_hints(file->path, &frame.grid, hints, err);
    if (status == RL_OK)
        RL_PUSH(&file->arena, &file->frames, frame);
    return status;
}

static bool recognises_numpy(const char *path, rl_slice start) {
    (void)path;
    return rl_slice_strip_start(&start, MAGIC);
}

const rl_field_format rl_field_format_numpy = {
    .recognises = recognises_numpy,
    .open = open_numpy,
    .read = rl_flat_read,
    .close = rl_flat_close,
};
