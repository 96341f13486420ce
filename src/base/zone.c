/* A zone is a sorted table of the moments at which its offset changes. The yearly rule that ends a
 * TZif file is written out for one whole cycle of the calendar, and later times are folded back
 * into that cycle, so that every look-up is one binary search. */
#include "base/zone.h"

#include "base/calendar.h"
#include "base/time.h"
#include "base/zone_rule.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CYCLE_S ((int64_t)RL_CYCLE_DAYS * RL_DAY_S)
/* Beyond any time in microseconds, yet safe to add to. */
#define FARTHEST_S (INT64_C(1) << 44)

enum { LARGEST_FILE = 64 * 1024, LARGEST_OFFSET_S = 26 * 3600, HEADER_SIZE = 44, TYPE_SIZE = 6 };

typedef enum clock_kind { UNIVERSAL, WALL } clock_kind;

typedef struct change {
    int64_t from_s[2]; /* by clock_kind: the first reading to which the offset applies */
    int offset_s;
} change;

struct rl_zone {
    RL_ARRAY(change) changes; /* the first reaches back for ever */
    int64_t cycle_end_s;      /* from here on, the 400 years before repeat */
};

static const change *find_change(const rl_zone *zone, clock_kind kind, int64_t reading_s) {
    const change *found = zone->changes.items;
    for (size_t count = zone->changes.count; count > 1; count -= count / 2)
        if (found[count / 2].from_s[kind] <= reading_s)
            found += count / 2;
    return found;
}

static int64_t offset_us(const rl_zone *zone, clock_kind kind, int64_t reading_us) {
    int64_t reading_s = rl_floor_divide(reading_us, RL_SECOND_US);
    if (reading_s >= zone->cycle_end_s)
        reading_s = zone->cycle_end_s - CYCLE_S + (reading_s - zone->cycle_end_s) % CYCLE_S;
    return find_change(zone, kind, reading_s)->offset_s * RL_SECOND_US;
}

static int64_t shift(int64_t time_us, int64_t by_us) {
    int64_t shifted_us = 0;
    return __builtin_add_overflow(time_us, by_us, &shifted_us) ? time_us : shifted_us;
}

int64_t rl_zone_to_local(const rl_zone *zone, int64_t time_us) {
    return zone ? shift(time_us, offset_us(zone, UNIVERSAL, time_us)) : time_us;
}

int64_t rl_zone_from_local(const rl_zone *zone, int64_t local_us) {
    return zone ? shift(local_us, -offset_us(zone, WALL, local_us)) : local_us;
}

rl_doubt rl_zone_doubt(const rl_zone *zone, int64_t local_us) {
    const int64_t day_us = INT64_C(86400000000);
    if (!zone)
        return RL_NO_DOUBT;
    int64_t first_us = rl_zone_from_local(zone, local_us);
    if (rl_zone_to_local(zone, first_us) != local_us)
        return RL_SKIPPED;
    int64_t second_us = shift(local_us, -offset_us(zone, UNIVERSAL, shift(first_us, day_us)));
    return second_us != first_us && rl_zone_to_local(zone, second_us) == local_us ? RL_REPEATED
                                                                                  : RL_NO_DOUBT;
}

static rl_zone *new_zone(rl_arena *arena, int offset_s) {
    rl_zone *zone = RL_NEW(arena, rl_zone);
    zone->cycle_end_s = INT64_MAX;
    RL_PUSH(arena, &zone->changes, (change){{INT64_MIN, INT64_MIN}, offset_s});
    return zone;
}

static const change *last_change(const rl_zone *zone) {
    return &zone->changes.items[zone->changes.count - 1];
}

static int64_t bounded_us(int64_t time_s, int64_t margin_s) {
    const int64_t limit_s = FARTHEST_S / 4;
    return ((time_s > limit_s    ? limit_s
             : time_s < -limit_s ? -limit_s
                                 : time_s) +
            margin_s) *
           RL_SECOND_US;
}

/* Farther from both changes than any offset reaches, a reading can only mean a time between them.
 */
rl_season rl_zone_season(const rl_zone *zone, int64_t local_us) {
    if (!zone)
        return (rl_season){INT64_MIN, INT64_MAX, 0};
    const change *found = find_change(zone, WALL, rl_floor_divide(local_us, RL_SECOND_US));
    int64_t end_s = zone->cycle_end_s;
    if (found != last_change(zone) && found[1].from_s[UNIVERSAL] < end_s)
        end_s = found[1].from_s[UNIVERSAL];
    return (rl_season){bounded_us(found->from_s[UNIVERSAL], LARGEST_OFFSET_S),
                       bounded_us(end_s, -LARGEST_OFFSET_S), found->offset_s * RL_SECOND_US};
}

static void add_change(rl_zone *zone, rl_arena *arena, int64_t time_s, int offset_s) {
    /* Summer time all year round is written as ending just when it starts again. */
    if (last_change(zone)->from_s[UNIVERSAL] == time_s)
        zone->changes.count--;
    /* Readings that the change repeats or skips keep the old offset. */
    int before_s = last_change(zone)->offset_s;
    int64_t wall_s = time_s + (before_s > offset_s ? before_s : offset_s);
    RL_PUSH(arena, &zone->changes, (change){{time_s, wall_s}, offset_s});
}

static void add_rule(rl_zone *zone, rl_arena *arena, const rl_zone_rule *rule) {
    int64_t after_s = last_change(zone)->from_s[UNIVERSAL];
    int64_t first_year = rl_date_from_days(after_s / RL_DAY_S).year;
    if (first_year < 0)
        first_year = 0;
    /* With a year to spare at either end of the cycle. */
    int64_t end_year = first_year + 2 + RL_CYCLE_YEARS;
    for (int64_t year = first_year; year <= end_year; year++) {
        int64_t times_s[2] = {rl_yearly_local_s(&rule->summer_start, year) - rule->standard_s,
                              rl_yearly_local_s(&rule->summer_end, year) - rule->summer_s};
        int offsets_s[2] = {rule->summer_s, rule->standard_s};
        int earlier = times_s[1] < times_s[0];
        for (int i = 0; i < 2; i++)
            if (times_s[i ^ earlier] > after_s)
                add_change(zone, arena, times_s[i ^ earlier], offsets_s[i ^ earlier]);
    }
    zone->cycle_end_s = rl_date_to_days((rl_date){end_year, 1, 1}) * RL_DAY_S;
}

/* TZif, as in RFC 8536 */

typedef struct block {
    bool is_last; /* version 1 has no second block and no rule */
    size_t time_size, time_count, type_count, leap_count;
    const char *times, *type_indices, *types;
} block;

static int64_t big_endian(const char *bytes, size_t size) {
    uint64_t number = (unsigned char)bytes[0] >= 0x80 ? UINT64_MAX : 0;
    for (size_t i = 0; i < size; i++)
        number = number << 8 | (unsigned char)bytes[i];
    return (int64_t)number;
}

static bool scan_block(block *out, rl_scanner *s, size_t time_size) {
    enum { UT_FLAGS, STANDARD_FLAGS, LEAPS, TIMES, TYPES, CHARACTERS, COUNTS };
    if (rl_scan_rest(s).length < HEADER_SIZE || memcmp(s->at, "TZif", 4) != 0)
        return false;
    size_t counts[COUNTS];
    for (size_t i = 0; i < COUNTS; i++)
        counts[i] = (uint32_t)big_endian(s->at + HEADER_SIZE - 4 * (COUNTS - i), 4);
    size_t size = HEADER_SIZE + counts[TIMES] * (time_size + 1) + counts[TYPES] * TYPE_SIZE +
                  counts[CHARACTERS] + counts[LEAPS] * (time_size + 4) + counts[STANDARD_FLAGS] +
                  counts[UT_FLAGS];
    if (size > rl_scan_rest(s).length || counts[TYPES] == 0)
        return false;
    *out = (block){.is_last = s->at[4] == '\0',
                   .time_size = time_size,
                   .time_count = counts[TIMES],
                   .type_count = counts[TYPES],
                   .leap_count = counts[LEAPS],
                   .times = s->at + HEADER_SIZE};
    out->type_indices = out->times + out->time_count * time_size;
    out->types = out->type_indices + out->time_count;
    s->at += size;
    return true;
}

static bool read_offset(int *out_s, const block *b, size_t type) {
    if (type >= b->type_count)
        return false;
    *out_s = (int)big_endian(b->types + type * TYPE_SIZE, 4);
    return *out_s > -LARGEST_OFFSET_S && *out_s < LARGEST_OFFSET_S;
}

static rl_zone *read_changes(rl_arena *arena, const block *b) {
    int offset_s = 0;
    if (!read_offset(&offset_s, b, 0))
        return NULL;
    rl_zone *zone = new_zone(arena, offset_s);
    for (size_t i = 0; i < b->time_count; i++) {
        int64_t time_s = big_endian(b->times + i * b->time_size, b->time_size);
        if (time_s < -FARTHEST_S)
            time_s = -FARTHEST_S;
        if (time_s > FARTHEST_S || time_s < last_change(zone)->from_s[UNIVERSAL] ||
            !read_offset(&offset_s, b, (unsigned char)b->type_indices[i]))
            return NULL;
        add_change(zone, arena, time_s, offset_s);
    }
    return zone;
}

/* NULL if the bytes are not a zone. Zones that count leap seconds are on another time scale. */
static rl_zone *parse_tzif(rl_arena *arena, rl_slice bytes) {
    rl_scanner s = rl_scanner_of(bytes);
    block b;
    if (!scan_block(&b, &s, 4) || (!b.is_last && !scan_block(&b, &s, 8)) || b.leap_count)
        return NULL;
    rl_zone *zone = read_changes(arena, &b);
    if (!zone || b.time_size == 4)
        return zone;

    rl_slice footer = rl_scan_rest(&s);
    if (footer.length < 2 || footer.data[footer.length - 1] != '\n')
        return NULL;
    footer = rl_slice_trim(footer);
    rl_zone_rule rule = {0};
    if (footer.length && !rl_zone_rule_parse(&rule, footer))
        return NULL;
    if (rule.has_summer)
        add_rule(zone, arena, &rule);
    return zone;
}

/* Finding the file */

/* No dots and no leading slash, so the name cannot leave the folder. */
static bool is_zone_name(const char *name) {
    for (const char *c = name; *c; c++)
        if (!rl_is_letter(*c) && !rl_is_digit(*c) && !strchr("/_+-", *c))
            return false;
    return rl_is_letter(name[0]);
}

static rl_status unknown_zone(const char *name, rl_error *err) {
    rl_error_set(err, RL_ERR_INPUT, NULL, "unknown time zone '%s'", name);
    rl_error_hint(err, "use an IANA name such as America/Chicago, which needs the tzdata package, "
                       "or an offset such as +02:00");
    return RL_ERR_INPUT;
}

const char *rl_zone_path(rl_arena *arena, const char *name) {
    const char *folder = getenv("TZDIR");
    return rl_format(arena, "%s/%s", folder && *folder ? folder : "/usr/share/zoneinfo", name);
}

static rl_status load_file(const rl_zone **out, rl_arena *arena, rl_arena *scratch,
                           const char *name, rl_error *err) {
    const char *path = rl_zone_path(scratch, name);
    FILE *file = fopen(path, "rbe");
    if (!file)
        return unknown_zone(name, err);
    char *bytes = rl_arena_alloc(scratch, LARGEST_FILE, 1);
    size_t size = fread(bytes, 1, LARGEST_FILE, file);
    fclose(file);
    if (size < 4 || memcmp(bytes, "TZif", 4) != 0)
        return unknown_zone(name, err);
    *out = parse_tzif(arena, (rl_slice){bytes, size});
    if (!*out)
        return rl_fail(err, RL_ERR_INPUT, NULL,
                       "cannot use time zone '%s': %s is damaged or counts leap seconds", name,
                       path);
    return RL_OK;
}

rl_status rl_zone_load(const rl_zone **out, rl_arena *arena, const char *name, rl_error *err) {
    *out = NULL;
    rl_slice text = rl_slice_of(name);
    if (rl_is_word(text, "utc") || rl_is_word(text, "z"))
        return RL_OK;
    rl_scanner s = rl_scanner_of(text);
    int offset_s = 0;
    if (rl_scan_offset(&offset_s, &s) && rl_scan_done(&s)) {
        *out = new_zone(arena, offset_s);
        return RL_OK;
    }
    if (!is_zone_name(name))
        return unknown_zone(name, err);
    rl_arena scratch = {0};
    rl_status status = load_file(out, arena, &scratch, name, err);
    rl_arena_release(&scratch);
    return status;
}
