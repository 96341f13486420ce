#include "format/csv_header.h"

#include "base/number.h"
#include "format/csv_field.h"
#include "format/foreign.h"
#include "format/reader.h"
#include "format/spelling.h"

#include <string.h>

enum { LINES_SEARCHED = 100, LINES_SEEN = 2 * LINES_SEARCHED + 20, KEY_SIZE = 256 };
enum { ROWS_CONFIRMING = 5 };

/* Matching names */

static bool take_blank(rl_slice *name, bool is_inside) {
    return rl_slice_strip_start(name, " ") || rl_slice_strip_start(name, "\t") ||
           rl_slice_strip_start(name, "\r") || rl_slice_strip_start(name, "\n") ||
           rl_slice_strip_start(name, "\u00A0") ||
           rl_slice_strip_start(name, is_inside ? "_" : "#");
}

/* What is left of a name when all that does not count is gone. A very long name is its own key. */
static rl_slice key_of(char out[KEY_SIZE], rl_slice name) {
    if (name.length >= KEY_SIZE)
        return name;
    size_t length = 0;
    for (;;) {
        while (take_blank(&name, length > 0))
            continue;
        if (!name.length)
            return (rl_slice){out, length};
        unsigned char c = (unsigned char)name.data[0];
        bool is_accented_capital = length && out[length - 1] == '\xC3' && c <= 0x9E && c != 0x97;
        out[length++] = (char)(rl_is_letter((char)c) || is_accented_capital ? c | 0x20 : c);
        name = (rl_slice){name.data + 1, name.length - 1};
    }
}

static rl_index index_of(rl_arena *arena, rl_strings names) {
    rl_index index = {0};
    RL_EACH (name, names)
        rl_index_add(&index, arena, rl_slice_of(*name));
    return index;
}

static bool is_in(const rl_index *index, rl_slice name) {
    return rl_index_find(index, name) < index->names.count;
}

rl_strings rl_csv_match_names(rl_arena *arena, rl_strings names, rl_strings wanted) {
    rl_index present = index_of(arena, names);
    rl_index exact = index_of(arena, wanted);
    rl_index keys = {0};
    rl_strings absent = {0}; /* one for each key */
    char key[KEY_SIZE];
    RL_EACH (name, wanted)
        if (!is_in(&present, rl_slice_of(*name)) &&
            rl_index_add(&keys, arena, key_of(key, rl_slice_of(*name))) == absent.count)
            RL_PUSH(arena, &absent, *name);

    rl_strings matched = {0};
    RL_EACH (name, names) {
        size_t found = is_in(&exact, rl_slice_of(*name))
                           ? absent.count
                           : rl_index_find(&keys, key_of(key, rl_slice_of(*name)));
        RL_PUSH(arena, &matched, found < absent.count ? absent.items[found] : *name);
    }
    return matched;
}

/* Searching */

typedef struct search {
    rl_slice head;
    rl_index keys;     /* of the wanted names */
    size_t *last_seen; /* for each key, the number of the latest look that found it */
    size_t looks;
} search;

/* A record under one delimiter. A malformed one has no width. */
typedef struct look {
    const char *start;
    char delimiter;
    size_t width, wanted_count, filled_count, word_count;
    bool has_values, is_comment;
    bool is_regular; /* it has several fields, and the next record has as many */
} look;

static void judge_field(look *l, search *q, rl_slice text) {
    char key[KEY_SIZE];
    size_t found = rl_index_find(&q->keys, key_of(key, text));
    if (found < q->keys.names.count && q->last_seen[found] != q->looks) {
        q->last_seen[found] = q->looks;
        l->wanted_count++;
    }
    bool is_value = rl_number_spelling(text).is_valid || rl_date_spelling(text).is_valid;
    l->has_values |= is_value;
    if (is_value || rl_is_missing(text))
        return;
    /* A first column, of row names, often has no name of its own. */
    l->word_count += l->width == 1 && !l->filled_count ? 2 : 1;
}

/* With no `q`, it only counts. Leaves `s` after the record, or a malformed one's first line. */
static look look_at(rl_scanner *s, char delimiter, search *q) {
    look l = {.start = s->at, .delimiter = delimiter};
    rl_slice text = rl_scan_rest(s);
    l.is_comment = rl_slice_strip_start(&text, "# ");
    if (q)
        q->looks++;
    do {
        rl_csv_field field;
        if (rl_scan_field(&field, s, delimiter) != RL_FIELD_SOUND) {
            s->at = l.start;
            rl_scan_line(s);
            return (look){.start = l.start, .delimiter = delimiter};
        }
        text = rl_slice_trim(field.text);
        if (q && text.length)
            judge_field(&l, q, text);
        l.filled_count += text.length > 0;
        l.width++;
    } while (rl_scan_take(s, delimiter));
    rl_scan_line_end(s);
    return l;
}

static bool is_followed_alike(const look *l, rl_scanner s) {
    look next = {0};
    for (int i = 0; i < LINES_SEARCHED && !next.filled_count && !rl_scan_done(&s); i++)
        next = look_at(&s, l->delimiter, NULL);
    return l->width > 1 && (!next.filled_count || next.width == l->width);
}

/* A later record of the same shape is a repeat or a row, and never better. */
static bool names_better(const look *a, const look *b) {
    if (a->wanted_count != b->wanted_count)
        return a->wanted_count > b->wanted_count;
    if (a->start != b->start)
        return a->is_regular && !b->is_regular && !a->has_values &&
               (a->width != b->width || a->delimiter != b->delimiter);
    return a->is_regular != b->is_regular ? a->is_regular : a->width > b->width;
}

static look find_by_names(search *q, const char *delimiters) {
    look best = {0};
    rl_scanner line = rl_scanner_of(q->head);
    for (int i = 0; i < LINES_SEARCHED && !rl_scan_done(&line); i++, rl_scan_line(&line)) {
        for (const char *delimiter = delimiters; *delimiter; delimiter++) {
            rl_scanner s = line;
            look l = look_at(&s, *delimiter, q);
            l.is_regular = l.wanted_count && is_followed_alike(&l, s);
            if (l.wanted_count && names_better(&l, &best))
                best = l;
        }
        if (best.wanted_count == q->keys.names.count && best.is_regular)
            break;
    }
    return best;
}

/* The width that most records have, the greater if two are as common, and how many have it. */
static size_t usual_width(size_t *out_count, const search *q, char delimiter) {
    size_t widths[LINES_SEEN];
    size_t count = 0;
    rl_scanner s = rl_scanner_of(q->head);
    for (int i = 0; i < LINES_SEEN && !rl_scan_done(&s); i++) {
        look l = look_at(&s, delimiter, NULL);
        if (l.filled_count && l.width > 1 && !l.is_comment)
            widths[count++] = l.width;
    }
    size_t usual = 1;
    *out_count = 0;
    for (size_t i = 0; i < count; i++) {
        size_t same = 0;
        for (size_t j = 0; j < count; j++)
            same += widths[j] == widths[i];
        if (same > *out_count || (same == *out_count && widths[i] > usual)) {
            usual = widths[i];
            *out_count = same;
        }
    }
    return usual;
}

static bool has_better_words(const look *a, const look *b) {
    return !a->has_values && (a->word_count > b->word_count ||
                              (a->word_count == b->word_count && b->is_comment && !a->is_comment));
}

/* Whether at least `least` rows follow before any gap, and each has values. */
static bool heads_values(search *q, const look *l, rl_scanner s, size_t least) {
    size_t count = 0;
    for (; count < LINES_SEARCHED && count < least + ROWS_CONFIRMING && !rl_scan_done(&s);
         count++) {
        look row = look_at(&s, l->delimiter, q);
        if (row.width != l->width || !row.filled_count)
            break;
        if (!row.has_values)
            return false;
    }
    return count && count >= least;
}

static bool is_repeat(const search *q, const look *later, const look *first) {
    rl_scanner s = rl_scanner_of(q->head);
    s.at = first->start;
    rl_scan_line(&s);
    rl_slice line = rl_slice_trim(rl_scan_since(&s, first->start));
    s.at = later->start;
    rl_slice rest = rl_slice_trim(rl_scan_rest(&s));
    return rest.length >= line.length && memcmp(rest.data, line.data, line.length) == 0;
}

/* A title, or a block of details, can be as wide and as wordy as the header. It is then told by the
 * gap below it, and by having no more rows than the table. With no gap, the lower row of words
 * might as well be units. */
static look wordiest(search *q, char delimiter, size_t width) {
    look best = {0};
    size_t rows = 0; /* since the best */
    bool is_after_gap = false;
    rl_scanner s = rl_scanner_of(q->head);
    for (int i = 0; i < LINES_SEARCHED && !rl_scan_done(&s); i++) {
        look l = look_at(&s, delimiter, q);
        if (l.width == width && l.filled_count) {
            bool is_better = !best.start || has_better_words(&l, &best) ||
                             (is_after_gap && !l.has_values && !l.is_comment &&
                              l.word_count == best.word_count && !is_repeat(q, &l, &best) &&
                              heads_values(q, &l, s, rows));
            best = is_better ? l : best;
            rows = is_better ? 0 : rows + 1;
        }
        is_after_gap = !l.filled_count;
    }
    return best;
}

/* A delimiter that occurs only inside cells, as the commas of lists and numbers do, gives a
 * "header" that is one of the rows: so one without values is better, and then one with more rows.
 */
static look find_by_shape(search *q, const char *delimiters) {
    look best = {0};
    size_t best_rows = 0;
    for (const char *delimiter = delimiters; *delimiter; delimiter++) {
        size_t rows = 0;
        size_t width = usual_width(&rows, q, *delimiter);
        look l = rows ? wordiest(q, *delimiter, width) : (look){0};
        bool is_better = rows != best_rows ? rows > best_rows : l.width > best.width;
        if (l.start &&
            (!best.start || (l.has_values != best.has_values ? !l.has_values : is_better))) {
            best = l;
            best_rows = rows;
        }
    }
    return best.start ? best : wordiest(q, *delimiters, 1);
}

/* Damage is left for the reading to meet, which knows the line. */
static rl_slice read_head(rl_stream *stream) {
    for (;;) {
        rl_slice head = rl_stream_window(stream);
        rl_scanner s = rl_scanner_of(head);
        int lines = 0;
        while (lines < LINES_SEEN && rl_scan_line(&s))
            lines++;
        if (lines == LINES_SEEN)
            return rl_scan_since(&s, head.data);
        if (head.length >= RL_SURVEY_BYTES || rl_stream_is_complete(stream) ||
            rl_stream_extend(stream, NULL) != RL_OK)
            return rl_stream_window(stream);
    }
}

static look find(rl_arena *arena, rl_slice head, const char *delimiters, rl_strings wanted) {
    search q = {.head = head};
    char key[KEY_SIZE];
    RL_EACH (name, wanted)
        rl_index_add(&q.keys, arena, key_of(key, rl_slice_of(*name)));
    q.last_seen = RL_NEW_ARRAY(arena, size_t, q.keys.names.count);
    look found = wanted.count ? find_by_names(&q, delimiters) : (look){0};
    if (!found.start)
        found = find_by_shape(&q, delimiters);
    return found.start ? found : (look){.start = head.data, .delimiter = *delimiters};
}

static void pass_title(rl_csv_header *header, rl_arena *arena, rl_csv *csv, rl_slice title) {
    for (rl_scanner s = rl_scanner_of(title); !rl_scan_done(&s);) {
        csv->lines_read++;
        if (!rl_at_field_end(&s, '\n'))
            RL_PUSH(arena, &header->title_lines, csv->lines_read);
        rl_scan_line(&s);
    }
    rl_stream_consume(csv->stream, title.length);
}

rl_status rl_csv_find_header(rl_csv_header *out, rl_arena *arena, rl_csv *csv, rl_strings wanted,
                             rl_error *err) {
    *out = (rl_csv_header){0};
    rl_slice head = read_head(csv->stream);
    rl_status status = rl_refuse_foreign(head, err);
    if (status != RL_OK)
        return status;
    look found =
        find(arena, head, csv->delimiter ? (char[]){csv->delimiter, '\0'} : ",;\t|", wanted);
    csv->delimiter = found.delimiter;
    pass_title(out, arena, csv, (rl_slice){head.data, (size_t)(found.start - head.data)});
    status = rl_csv_next(csv, err);
    if (status != RL_OK)
        return status;
    out->line = csv->line;
    if (csv->field_count > RL_MAX_FIELDS) {
        rl_location where = rl_stream_location(csv->stream, csv->line);
        return rl_fail(err, RL_ERR_INPUT, &where, "the header has more than %d columns",
                       RL_MAX_FIELDS);
    }
    for (size_t i = 0; i < csv->field_count; i++) {
        RL_PUSH(arena, &out->names, rl_copy(arena, rl_slice_trim(csv->fields[i])));
        if (*out->names.items[i])
            out->named_count = i + 1;
    }
    return RL_OK;
}

/* Rows */

static bool is_blank_from(const rl_csv *csv, size_t first) {
    for (size_t i = first; i < csv->field_count; i++)
        if (rl_slice_trim(csv->fields[i]).length)
            return false;
    return true;
}

bool rl_csv_fits(const rl_csv *csv, const rl_csv_header *header) {
    return csv->field_count >= header->named_count && is_blank_from(csv, header->names.count);
}

bool rl_csv_is_filler(const rl_csv *csv, const rl_csv_header *header) {
    if (is_blank_from(csv, 0))
        return true;
    if (!header->named_count || !rl_csv_fits(csv, header))
        return false;
    for (size_t i = 0; i < header->named_count; i++) {
        rl_slice cell = csv->fields[i];
        /* Files that are joined keep their byte order marks. */
        if (i == 0)
            rl_slice_strip_start(&cell, "\uFEFF");
        if (!rl_slice_is(rl_slice_trim(cell), header->names.items[i]))
            return false;
    }
    return true;
}
