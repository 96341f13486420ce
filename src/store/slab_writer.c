/* The file is written a column at a time, so one metric's chunks lie together. */
#include "store/slab_writer.h"

#include "parquet/write/footer.h"
#include "store/folder.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { TEXT_BYTES_PER_ROW = 32, MOST_STEPS_SORTED = 4096 };

static const struct {
    rl_parquet_kind kind;
    const char *name;
} types[RL_STORED_TYPES] = {
    [RL_STORED_REAL] = {RL_PARQUET_KIND_REAL, "real"},
    [RL_STORED_INTEGER] = {RL_PARQUET_KIND_INTEGER, "integer"},
    [RL_STORED_UNSIGNED] = {RL_PARQUET_KIND_UNSIGNED, "unsigned"},
    [RL_STORED_TIME] = {RL_PARQUET_KIND_TIME, "time"},
    [RL_STORED_TEXT] = {RL_PARQUET_KIND_TEXT, "text"},
};

typedef struct writing {
    const rl_segment_order *order;
    rl_arena *arena; /* the segment's */
    rl_arena scratch;
    rl_store_segment *segment;
    const rl_slab_rows *rows;
    rl_parquet_encoder *encoder;
    rl_parquet_columns columns;
    rl_strings metadata;
    int file;
} writing;

static rl_slice text_of(const writing *w, uint64_t number) {
    return w->rows->texts.names.items[number];
}

static rl_slice lead_of(const writing *w, const rl_slab_series *series) {
    return text_of(w, w->rows->keys.count ? series->keys[0] : 0);
}

static void divide_rows(writing *w) {
    rl_store_segment *s = w->segment;
    rl_row_group *group = NULL;
    RL_EACH (series, w->rows->series) {
        rl_slice lead = lead_of(w, series);
        bool is_new = !group || !rl_slice_equal(lead, group->last);
        lead = is_new ? (rl_slice){rl_copy(w->arena, lead), lead.length} : group->last;
        for (size_t left = series->rows, taken; left; left -= taken, is_new = false) {
            if (!group || group->rows >= (is_new ? 1 : 2) * RL_GROUP_ROWS) {
                RL_PUSH(w->arena, &s->groups,
                        {.from_us = INT64_MAX, .to_us = INT64_MIN, .first = lead});
                group = &s->groups.items[s->groups.count - 1];
            }
            size_t room = 2 * RL_GROUP_ROWS - group->rows;
            taken = left < room ? left : room;
            group->weight = group->rows += (uint32_t)taken;
            group->last = lead;
        }
    }
}

static int by_size(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static void measure_interval(writing *w) {
    const rl_slab_rows *rows = w->rows;
    size_t steps = w->segment->day == RL_NO_DAY ? 0 : rows->count - rows->series.count;
    size_t stride = steps / MOST_STEPS_SORTED + 1;
    int64_t *sample = RL_NEW_ARRAY(&w->scratch, int64_t, MOST_STEPS_SORTED);
    size_t count = 0;
    size_t seen = 0;
    RL_EACH (series, rows->series)
        for (size_t row = series->first_row + 1; steps && row < series->first_row + series->rows;
             row++)
            if (seen++ % stride == 0)
                sample[count++] = rows->clocks[row] - rows->clocks[row - 1];
    qsort(sample, count, sizeof *sample, by_size);
    w->segment->steps = (int64_t)steps;
    w->segment->interval_us = count ? sample[(count - 1) / 2] : 0;
}

/* Types */

static unsigned types_in(rl_slab_cells cells, size_t count) {
    unsigned found = 0;
    for (size_t i = 0; i < count; i++)
        found |= 1U << cells.types[i];
    return found & ~(1U << RL_STORED_NOTHING);
}

static bool integers_fit(rl_slab_cells cells, size_t count, int64_t least, int64_t greatest) {
    for (size_t i = 0; i < count; i++)
        if (cells.types[i] == RL_STORED_INTEGER &&
            ((int64_t)cells.words[i] < least || (int64_t)cells.words[i] > greatest))
            return false;
    return true;
}

/* Integers join the wider type that their field has had, unless that would alter one. So a
 * column's type in Parquet seldom changes, and a field seldom needs two columns. */
static void widen_integers(rl_slab_cells cells, size_t count, const rl_store_field *field) {
    static const int64_t EXACT = INT64_C(1) << 53;
    bool to_real = field->types & 1U << RL_STORED_REAL && integers_fit(cells, count, -EXACT, EXACT);
    if (!to_real &&
        !(field->types & 1U << RL_STORED_UNSIGNED && integers_fit(cells, count, 0, INT64_MAX)))
        return;
    for (size_t i = 0; i < count; i++) {
        if (cells.types[i] != RL_STORED_INTEGER)
            continue;
        cells.types[i] = to_real ? RL_STORED_REAL : RL_STORED_UNSIGNED;
        if (to_real)
            memcpy(&cells.words[i], &(double){(double)(int64_t)cells.words[i]}, sizeof(double));
    }
}

/* What is kept about a chunk */

static rl_slice as_bytes(writing *w, int64_t number) {
    return (rl_slice){rl_copy(&w->scratch, (rl_slice){(char *)&number, sizeof number}),
                      sizeof number};
}

static void describe_times(rl_parquet_summary *summary, rl_row_group *group, writing *w,
                           const rl_parquet_values *values) {
    int64_t least = INT64_MAX;
    int64_t greatest = INT64_MIN;
    for (size_t i = 0; i < values->rows; i++) {
        int64_t time_us = (int64_t)values->words[i];
        least = values->tags[i] == values->tag && time_us < least ? time_us : least;
        greatest = values->tags[i] == values->tag && time_us > greatest ? time_us : greatest;
    }
    group->from_us = least < group->from_us ? least : group->from_us;
    group->to_us = greatest > group->to_us ? greatest : group->to_us;
    if (least <= greatest) {
        summary->least = as_bytes(w, least);
        summary->greatest = as_bytes(w, greatest);
    }
}

static void describe_members(rl_parquet_summary *summary, rl_segment_column *column, writing *w,
                             const rl_parquet_values *values) {
    rl_arena scratch = {0};
    rl_index members = {0};
    for (size_t i = 0; i < values->rows; i++) {
        if (values->tags[i] != values->tag ||
            (i && values->tags[i - 1] == values->tag && values->words[i] == values->words[i - 1]))
            continue;
        rl_slice text = text_of(w, values->words[i]);
        rl_index_add(&members, &scratch, text);
        if (!summary->least.length || rl_slice_compare(text, summary->least) < 0)
            summary->least = text;
        if (rl_slice_compare(text, summary->greatest) > 0)
            summary->greatest = text;
    }
    size_t count = members.names.count;
    RL_PUSH(w->arena, &column->members, (uint32_t)count);
    RL_EACH (member, members.names)
        RL_PUSH(w->arena, &column->members, rl_member_hash(*member));
    qsort(column->members.items + column->members.count - count, count, sizeof(uint32_t),
          rl_compare_hashes);
    rl_arena_release(&scratch);
}

/* Writing */

static rl_status append(writing *w, rl_slice bytes, rl_error *err) {
    w->segment->bytes += (int64_t)bytes.length;
    return rl_write_all(w->file, bytes) ? RL_OK : rl_fail_on_file(err, "write", w->order->file);
}

static rl_status write_column(writing *w, const rl_store_field *field, rl_cell_type type,
                              rl_slab_cells cells, const char *name, rl_error *err) {
    rl_store_segment *s = w->segment;
    rl_chunk_extent *extents = RL_NEW_ARRAY(w->arena, rl_chunk_extent, s->groups.count);
    rl_parquet_summary *chunks = RL_NEW_ARRAY(&w->scratch, rl_parquet_summary, s->groups.count);
    rl_segment_column column = {field->id, type, s->bytes, .extents = extents};
    rl_status status = RL_OK;
    for (size_t g = 0, first = 0; status == RL_OK && g < s->groups.count;
         first += s->groups.items[g++].rows) {
        rl_row_group *group = &s->groups.items[g];
        rl_parquet_values values = {types[type].kind,    group->rows,
                                    cells.types + first, (uint8_t)type,
                                    cells.words + first, w->rows->texts.names.items};
        rl_slice pages = rl_parquet_encode(&chunks[g], w->encoder, &values, g);
        if (!pages.length)
            return rl_fail(err, RL_ERR_SYSTEM, NULL, "out of memory for column '%s'", name);
        chunks[g].offset = (size_t)s->bytes;
        extents[g] = (rl_chunk_extent){(uint32_t)pages.length, rl_chunk_checksum(pages)};
        if (type == RL_STORED_TIME)
            describe_times(&chunks[g], group, w, &values);
        if (type == RL_STORED_TEXT)
            group->weight += (uint32_t)(chunks[g].unpacked_bytes / TEXT_BYTES_PER_ROW);
        if (field->role == RL_FIELD_KEY && type == RL_STORED_TEXT)
            describe_members(&chunks[g], &column, w, &values);
        if (field->role == RL_FIELD_VALUE)
            s->values += (int64_t)(chunks[g].rows - chunks[g].nulls);
        status = append(w, pages, err);
    }
    RL_PUSH(w->arena, &s->columns, column);
    RL_PUSH(&w->scratch, &w->columns, {name, types[type].kind, chunks});
    return status;
}

static void leave_open_spans(writing *w, rl_slab_cells ends) {
    RL_EACH (group, w->segment->groups) {
        if (memchr(ends.types, RL_STORED_NOTHING, group->rows))
            group->to_us = INT64_MAX;
        ends.types += group->rows;
    }
}

static rl_status write_field(writing *w, const rl_store_field *field, rl_error *err) {
    rl_slab_cells cells;
    if (*w->order->stops)
        return rl_fail(err, RL_ERR_CANCELLED, NULL, "cancelled");
    rl_status status = rl_slab_column(&cells, w->order->reader, field, err);
    if (status != RL_OK)
        return status;
    if (field->types & 1U << RL_STORED_INTEGER)
        widen_integers(cells, w->rows->count, field);
    if (field->role == RL_FIELD_END)
        leave_open_spans(w, cells);
    unsigned found = types_in(cells, w->rows->count);
    if (found && field->meaning) {
        RL_PUSH(&w->scratch, &w->metadata,
                rl_format(&w->scratch, "racklens.meaning.%s", field->column));
        RL_PUSH(&w->scratch, &w->metadata, field->meaning);
    }
    for (rl_cell_type type = 0; status == RL_OK && type < RL_STORED_TYPES; type++) {
        bool is_first = !(found & ((1U << type) - 1));
        if (found & 1U << type)
            status = write_column(
                w, field, type, cells,
                is_first ? field->column
                         : rl_format(&w->scratch, "%s (%s)", field->column, types[type].name),
                err);
    }
    return status;
}

static void bound_times(rl_store_segment *s) {
    RL_EACH (group, s->groups) {
        group->from_us = s->day == RL_NO_DAY ? INT64_MIN : group->from_us;
        group->to_us = s->day == RL_NO_DAY ? INT64_MAX : group->to_us;
        s->from_us = group->from_us < s->from_us ? group->from_us : s->from_us;
        s->to_us = group->to_us > s->to_us ? group->to_us : s->to_us;
    }
}

static rl_status write_file(writing *w, rl_error *err) {
    const rl_store_table *table = w->order->slab->lookup->table;
    rl_store_segment *s = w->segment;
    divide_rows(w);
    measure_interval(w);
    rl_status status = append(w, rl_slice_of(RL_PARQUET_MAGIC), err);
    for (size_t i = 0; status == RL_OK && i < table->fields.count; i++)
        status = write_field(w, &table->fields.items[i], err);
    bound_times(s);
    if (status == RL_OK && !w->columns.count)
        s->rows = 0; /* all was damaged */
    else if (status == RL_OK)
        status = append(
            w, rl_parquet_footer_bytes(&w->scratch, w->columns, s->groups.count, w->metadata), err);
    if (status == RL_OK &&
        (fsync(w->file) != 0 || !rl_segment_checksum(&s->checksum, w->order->file)))
        return rl_fail_on_file(err, "write", w->order->file);
    return status;
}

rl_status rl_segment_write(rl_store_segment *out, rl_arena *arena, const rl_segment_order *order,
                           rl_error *err) {
    writing w = {order, arena, .segment = out};
    rl_status status = rl_slab_open(&w.rows, order->reader, order->slab, err);
    *out = (rl_store_segment){.table = order->slab->lookup->table->id,
                              .day = order->slab->day,
                              .rows = (int64_t)w.rows->count,
                              .from_us = INT64_MAX,
                              .to_us = INT64_MIN,
                              .written_us = rl_time_now()};
    if (status != RL_OK || !out->rows)
        return status;
    w.file = open(order->file, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (w.file < 0)
        return rl_fail_on_file(err, "create", order->file);
    size_t most_rows = 2 * (size_t)RL_GROUP_ROWS;
    w.encoder = rl_parquet_encoder_create(w.rows->count < most_rows ? w.rows->count : most_rows,
                                          order->is_thorough);
    if (w.encoder)
        status = write_file(&w, err);
    else
        status = rl_fail(err, RL_ERR_SYSTEM, NULL, "out of memory");
    close(w.file);
    rl_parquet_encoder_destroy(w.encoder);
    rl_arena_release(&w.scratch);
    return status;
}
