/* A source's rows into the store.
 *
 * The store takes rows with the same keys and time for one. In a file they may be several: two
 * faults in one second, or two sensors that only an undeclared column tells apart. Those get a
 * further key, their number among such rows, so that reading the file again gives the same. */
#include "base/ascii.h"
#include "base/number.h"
#include "import/internal.h"
#include "import/repeats.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { BYTES_PER_WRITE = 8 << 20, BLOCKS_PER_WRITE = 2000, ROWS_PER_ANNOUNCEMENT = 1024 };

typedef struct loading {
    rl_import *import;
    rl_pass *pass;
    const rl_mapping *mapping;
    rl_intake *intake;
    rl_intake_table *table;
    size_t clock, variant; /* fields; the others have their positions in the mapping */
    rl_stored_value *values;
    bool *is_wordy; /* for each field: it has had text that is no number */
    rl_repeats repeats;
    rl_error failure; /* of the store, which no reader should take for a fault of the row */
} loading;

/* Cells */

static rl_stored_value number_of(double number, double residue) {
    if (number != trunc(number) || number < -0x1p63 || number > 0x1p64 ||
        (number == 0x1p64 && residue >= 0))
        return rl_stored_real(number);
    uint64_t word = number < 0 ? (uint64_t)(int64_t)number : number < 0x1p64 ? (uint64_t)number : 0;
    word += (uint64_t)(int64_t)residue;
    return (rl_stored_value){
        number < 0 || word <= INT64_MAX ? RL_STORED_INTEGER : RL_STORED_UNSIGNED, .word = word};
}

/* "007" is a name. */
static rl_stored_value guess_at(rl_slice text, bool *is_wordy) {
    rl_stored_value value = {0};
    double number = 0;
    *is_wordy |= text.length > 1 && text.data[0] == '0' && rl_is_digit(text.data[1]);
    if (!*is_wordy && rl_stored_whole(&value, text))
        return value;
    *is_wordy = *is_wordy || !rl_number_parse(&number, text);
    return *is_wordy ? rl_stored_text(text) : rl_stored_real(number);
}

static rl_stored_value value_of(loading *l, size_t field, const rl_cell *row) {
    const rl_mapped_field *mapped = &l->mapping->fields.items[field];
    const rl_cell *cell = &row[mapped->column];
    rl_reading reading = l->mapping->spec.columns.items[mapped->column].reading;
    if (cell->missing)
        return (rl_stored_value){0};
    if (reading == RL_READ_NUMBER)
        return number_of(cell->number, mapped->has_residue ? cell[1].number : 0);
    if (reading >= RL_READ_TIME)
        return (rl_stored_value){RL_STORED_TIME,
                                 .word = (uint64_t)(cell->integer + l->mapping->offset_us)};
    return mapped->is_undeclared ? guess_at(cell->text, &l->is_wordy[field])
                                 : rl_stored_text(cell->text);
}

/* A job is filed under its submission, which stays the same from waiting to finished. */
static int64_t clock_of(const rl_mapping *m, const rl_cell *row) {
    size_t column = m->submit != SIZE_MAX && !row[m->submit].missing ? m->submit : m->time;
    return column == SIZE_MAX || row[column].missing ? RL_NO_CLOCK
                                                     : row[column].integer + m->offset_us;
}

/* Telling rows apart */

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ hash >> 29;
}

typedef struct digest {
    uint64_t identity, content;
    uint64_t
        declared; /* the content that has a meaning, whatever else a file has and in any order */
    bool is_empty, is_running;
} digest;

static digest digest_of(const loading *l, int64_t clock_us) {
    const rl_mapping *m = l->mapping;
    digest d = {mix(1, (uint64_t)clock_us), .is_empty = true, .is_running = m->timing == RL_SPANS};
    for (size_t i = 0; i < m->fields.count; i++) {
        const rl_stored_value *value = &l->values[i];
        const rl_mapped_field *mapped = &m->fields.items[i];
        rl_field_role role = mapped->field.role;
        if (!value->type)
            continue;
        uint64_t word = value->type == RL_STORED_TEXT ? rl_index_hash(value->text) : value->word;
        if (role == RL_FIELD_KEY || role == RL_FIELD_START ||
            (m->is_sparse && role == RL_FIELD_VALUE))
            d.identity = mix(mix(d.identity, i), role == RL_FIELD_VALUE ? 0 : word);
        d.content = mix(mix(d.content, i + 1), word);
        if (m->timing == RL_EVENTS && !mapped->is_undeclared)
            d.declared += mix(rl_index_hash(rl_slice_of(mapped->field.name)), word);
        d.is_empty = false;
        d.is_running &= role != RL_FIELD_END;
    }
    return d;
}

/* Leaves `out` empty for a row that needs no further key. False for a sample or a span that only
 * repeats an earlier one. */
static bool find_variant(char *out, size_t size, loading *l, digest d) {
    rl_timing timing = l->mapping->timing;
    if (timing != RL_EVENTS && (l->pass->is_tail || d.is_running))
        return true;
    bool is_event = timing == RL_EVENTS;
    uint64_t repeats =
        rl_repeats_meet(&l->repeats, mix(d.identity + 1, is_event ? d.declared : d.content));
    if (repeats && (timing == RL_SAMPLES || timing == RL_SPANS))
        return false;
    uint64_t earlier = is_event ? repeats : rl_repeats_meet(&l->repeats, d.identity);
    if (is_event || earlier)
        snprintf(out, size, "%08" PRIx32 ".%" PRIu64, (uint32_t)(d.declared >> 32), earlier);
    return true;
}

/* Writing */

static rl_status flush(loading *l, rl_error *err) {
    rl_refusal why = RL_REFUSED_FOR_FAILURE;
    rl_status status = RL_OK;
    do
        status = rl_store_write(&why, l->import->options->store, l->intake, err);
    while (status != RL_OK && rl_import_waits_out(l->import, why));
    rl_intake_clear(l->intake);
    return status;
}

static void add_row(loading *l, int64_t clock_us, const char *variant) {
    rl_intake_begin_row(l->table, l->clock, clock_us);
    for (size_t i = 0; i < l->mapping->fields.count; i++)
        rl_intake_set(l->table, i, l->values[i]);
    if (*variant && !l->variant) {
        l->variant = rl_intake_field(l->table, rl_slice_of("racklens_variant"), RL_FIELD_KEY);
        rl_intake_description(l->table)->fields.items[l->variant].meaning = "null";
    }
    rl_intake_set(l->table, l->variant, rl_stored_text(rl_slice_of(variant)));
    l->import->current->rows++;
}

static rl_status take_row(void *context, const rl_cell *row, rl_error *err) {
    loading *l = context;
    rl_pass *pass = l->pass;
    char variant[sizeof "ffffffff.18446744073709551615"] = "";
    int64_t clock_us = clock_of(l->mapping, row);
    for (size_t i = 0; i < l->mapping->fields.count; i++)
        l->values[i] = value_of(l, i, row);
    digest d = digest_of(l, clock_us);
    bool is_wanted = !d.is_empty && !(pass->skips && pass->skips(l->mapping, l->values)) &&
                     find_variant(variant, sizeof variant, l, d);
    if (++pass->rows > pass->rows_to_skip && is_wanted)
        add_row(l, clock_us, variant);

    rl_intake_size size = rl_intake_size_of(l->intake);
    rl_status status =
        pass->rows % ROWS_PER_ANNOUNCEMENT ? RL_OK : rl_import_announce(l->import, &l->failure);
    if (status == RL_OK && (size.bytes >= BYTES_PER_WRITE || size.blocks >= BLOCKS_PER_WRITE)) {
        status = flush(l, &l->failure);
        if (status == RL_OK && pass->checkpoint)
            status = pass->checkpoint(pass, l->import, &l->failure);
    }
    return status == RL_OK ? RL_OK : rl_fail(err, RL_ERR_CANCELLED, NULL, "cancelled");
}

static void describe_table(loading *l) {
    const rl_mapping *m = l->mapping;
    l->table = rl_intake_table_named(l->intake, rl_slice_of(m->table));
    rl_store_table *description = rl_intake_description(l->table);
    description->options = m->options;
    RL_EACH (mapped, m->fields) {
        size_t position =
            rl_intake_field(l->table, rl_slice_of(mapped->field.name), mapped->field.role);
        description->fields.items[position] = mapped->field;
        l->clock = mapped->field.role == RL_FIELD_CLOCK ? position : l->clock;
    }
    if (m->timing == RL_SPANS) {
        l->clock = rl_intake_field(l->table, rl_slice_of("racklens_filed"), RL_FIELD_CLOCK);
        description->fields.items[l->clock].meaning = "null";
    }
}

/* Each table of a source is a reading of its own, and they meet the same things. */
static void note_once(rl_pass *pass, rl_import *import, rl_tally tally) {
    RL_EACH (known, pass->tallies)
        if (rl_equal(known->what, tally.what))
            return;
    rl_tallies_add(&import->round_arena, &pass->tallies, tally);
}

static rl_status load_mapped(rl_pass *pass, rl_import *import, rl_arena *arena, rl_mapping mapping,
                             rl_error *err) {
    loading l = {import,
                 pass,
                 &mapping,
                 rl_intake_create(),
                 .values = RL_NEW_ARRAY(arena, rl_stored_value, mapping.fields.count),
                 .is_wordy = RL_NEW_ARRAY(arena, bool, mapping.fields.count)};
    describe_table(&l);
    rl_tallies tallies = {0};
    mapping.spec.taker = (rl_cell_taker){take_row, &l};
    rl_status status = rl_source_drain(&tallies, arena, import->db, &mapping.spec, err);
    RL_EACH (tally, tallies)
        if (status == RL_OK)
            note_once(pass, import, *tally);
    if (l.failure.status != RL_OK)
        status = (*err = l.failure).status;
    else if (status == RL_OK)
        status = flush(&l, err);
    rl_repeats_release(&l.repeats);
    rl_intake_destroy(l.intake);
    return status;
}

/* A question would not have read such a column, so it does not stand in the way of the others. */
static bool leave_out_culprit(rl_found_table *found, const rl_mapping *mapping, rl_arena *arena,
                              const rl_error *err) {
    RL_EACH (mapped, mapping->fields) {
        rl_slice message = rl_slice_of(err->message);
        const char *name = mapped->field.name;
        bool is_named = rl_slice_strip_start(&message, rl_format(arena, "%s is ", name)) ||
                        rl_slice_strip_end(&message, rl_format(arena, " the %s", name)) ||
                        rl_slice_strip_end(&message, rl_format(arena, "called '%s'", name)) ||
                        strstr(err->message, rl_format(arena, " column '%s'", name));
        if (mapped->is_undeclared && is_named) {
            rl_found_field *culprit = rl_found_field_named(found, rl_slice_of(name));
            culprit->name = "";
            RL_EACH (derived, culprit->gives)
                rl_found_field_named(found, rl_slice_of(*derived))->name = "";
            return true;
        }
    }
    return false;
}

static rl_status load_table(rl_pass *pass, rl_import *import, rl_arena *arena,
                            const rl_dataset *dataset, rl_found_table *found, rl_error *err) {
    for (int64_t rows = pass->rows, stored = import->current->rows;;
         pass->rows = rows, import->current->rows = stored) {
        rl_mapping mapping = rl_map_table(arena, pass->family, dataset, found, pass->path);
        RL_EACH (name, mapping.absent)
            note_once(pass, import,
                      (rl_tally){rl_format(arena, "file{s} without the column '%s'", *name),
                                 pass->path, 1});
        rl_status status = rl_check_mapping(&mapping, import->options->store, err);
        if (status != RL_OK || !mapping.fields.count)
            return status;
        status = load_mapped(pass, import, arena, mapping, err);
        if (status != RL_ERR_INPUT || !leave_out_culprit(found, &mapping, arena, err))
            return status;
        rl_tallies_add(&import->round_arena, &pass->tallies,
                       (rl_tally){"column{s} with no meaning left out", err->message, 1});
    }
}

static const char *table_of(const rl_dataset *dataset) {
    const char *table = rl_setting_text(dataset->settings, "table");
    return table ? table : "";
}

rl_status rl_import_rows(rl_pass *pass, rl_import *import, rl_error *err) {
    rl_arena arena = {0};
    const rl_family *family = pass->family;
    rl_file_facts findings = {.arena = &arena};
    rl_source_spec spec = rl_family_spec(&arena, family, pass->path);
    RL_EACH (column, family->model->columns)
        RL_PUSH(&arena, &findings.sought, column->name);
    rl_status status = rl_source_fields(&findings, import->db, &spec, err);
    bool is_one_table = *table_of(family->model);
    if (!findings.tables.count && !family->members.items[0]->parent)
        rl_file_facts_table(&findings,
                            table_of(family->model)); /* so that reading names any fault */
    RL_EACH (found, findings.tables) {
        const rl_dataset *dataset = NULL;
        RL_EACH (member, family->members)
            dataset = rl_equal(table_of(*member), (*found)->name) ? *member : dataset;
        if (status == RL_OK && (dataset || !is_one_table))
            status = load_table(pass, import, &arena, dataset, *found, err);
    }
    rl_arena_release(&arena);
    return status;
}
