/* One parser serves both checking and expanding: it always measures the list, and writes the
 * members out only when given somewhere to put them. */
#include "base/list.h"

#include "base/digits.h"
#include "base/index.h"
#include "base/quoted.h"

#include <inttypes.h>
#include <string.h>

enum {
    MAX_GROUPS = 16,
    MAX_DIGITS = 18, /* so that a range's ends fit 64 bits */
    MAX_BYTES = 128 * 1024 * 1024,
};

/* Distinct names in order of first appearance. */
typedef struct members {
    rl_arena *arena;
    rl_strings names;
    uint32_t *slots; /* open addressing: 1 + an index into `names`, or 0 */
    size_t slot_mask;
    char *name; /* room to build the longest one */
} members;

typedef struct parser {
    rl_scanner s;
    uint64_t count, bytes; /* with repeats */
    members *members;      /* NULL when only checking */
    rl_error *err;
} parser;

static rl_status malformed(const parser *p, const char *cause) {
    return rl_fail(p->err, RL_ERR_INPUT, NULL, "%s", cause);
}

static rl_status too_many(const parser *p) {
    return malformed(p, "the list has over a million members");
}

static rl_status measure(parser *p, uint64_t count, size_t longest) {
    p->count += count;
    if (p->count > RL_LIST_MAX_MEMBERS)
        return too_many(p);
    p->bytes += count * longest;
    return p->bytes > MAX_BYTES ? malformed(p, "the list's members take over 128 MiB") : RL_OK;
}

static void add_member(members *m, rl_slice name) {
    uint64_t hash = rl_index_hash(name);
    size_t slot = (hash ^ hash >> 32) & m->slot_mask;
    for (; m->slots[slot]; slot = (slot + 1) & m->slot_mask) {
        const char *known = m->names.items[m->slots[slot] - 1];
        if (strncmp(known, name.data, name.length) == 0 && !known[name.length])
            return;
    }
    RL_PUSH(m->arena, &m->names, rl_copy(m->arena, name));
    m->slots[slot] = (uint32_t)m->names.count;
}

/* Hostlists */

/* As in Slurm, every number is padded to the width of the first. */
typedef struct range {
    uint64_t first, last;
    int width;
} range;

/* A bracket group and the text before it, with the state of one wheel of an odometer. */
typedef struct group {
    rl_slice prefix, ranges;
    rl_scanner unread;
    range current;
} group;

typedef struct pattern {
    group groups[MAX_GROUPS];
    size_t group_count;
    rl_slice suffix;
    uint64_t count;
} pattern;

/* Returns the number of digits, or 0 if there are none or too many. */
static int scan_number(uint64_t *out, rl_scanner *s) {
    rl_scan_while(s, rl_is_blank);
    rl_slice digits = rl_scan_while(s, rl_is_digit);
    rl_scan_while(s, rl_is_blank);
    if (digits.length > MAX_DIGITS)
        return 0;
    *out = 0;
    for (size_t i = 0; i < digits.length; i++)
        *out = *out * 10 + (unsigned)(digits.data[i] - '0');
    return (int)digits.length;
}

static bool scan_range(range *out, rl_scanner *s) {
    out->width = scan_number(&out->first, s);
    out->last = out->first;
    return out->width && (!rl_scan_take(s, '-') || scan_number(&out->last, s));
}

/* Reads from after a '[' to after its ']'. */
static rl_status parse_group(pattern *out, parser *p, rl_slice prefix) {
    if (out->group_count == MAX_GROUPS)
        return malformed(p, "a name has over 16 bracket groups");
    const char *start = p->s.at;
    uint64_t count = 0;
    bool is_read = true;
    do {
        range r = {0};
        is_read = scan_range(&r, &p->s);
        if (!is_read)
            break;
        if (r.last < r.first)
            return rl_fail(p->err, RL_ERR_INPUT, NULL,
                           "the range %" PRIu64 "-%" PRIu64 " runs backwards", r.first, r.last);
        count += r.last - r.first + 1;
        if (count > RL_LIST_MAX_MEMBERS || out->count * count > RL_LIST_MAX_MEMBERS)
            return too_many(p);
    } while (rl_scan_take(&p->s, ','));

    if (rl_scan_done(&p->s))
        return malformed(p, "a '[' is not closed");
    out->groups[out->group_count++] =
        (group){.prefix = prefix, .ranges = rl_scan_since(&p->s, start)};
    out->count *= count;
    if (!is_read || !rl_scan_take(&p->s, ']'))
        return malformed(p, "brackets may hold only numbers of up to 18 digits and ranges of them");
    return RL_OK;
}

static void rewind_group(group *g) {
    g->unread = rl_scanner_of(g->ranges);
    scan_range(&g->current, &g->unread);
}

/* Moves to the group's next number; false if that meant starting again. */
static bool advance_group(group *g) {
    if (g->current.first++ < g->current.last)
        return true;
    if (rl_scan_take(&g->unread, ','))
        return scan_range(&g->current, &g->unread);
    rewind_group(g);
    return false;
}

static char *append(char *out, rl_slice text) {
    return (char *)memcpy(out, text.data, text.length) + text.length;
}

/* A number is never longer than the brackets that it came from, so every name fits. */
static void expand_pattern(members *m, pattern *p) {
    for (size_t i = 0; i < p->group_count; i++)
        rewind_group(&p->groups[i]);
    for (uint64_t made = 0; made < p->count; made++) {
        char *end = m->name;
        for (const group *g = p->groups; g < p->groups + p->group_count; g++) {
            end = append(end, g->prefix);
            end = rl_write_digits(end, g->current.first, g->current.width);
        }
        end = append(end, p->suffix);
        add_member(m, (rl_slice){m->name, (size_t)(end - m->name)});
        size_t wheel = p->group_count;
        while (wheel > 0 && !advance_group(&p->groups[wheel - 1]))
            wheel--;
    }
}

static bool is_in_name(char c) {
    return c != ',' && c != '[' && c != ']';
}

static rl_status parse_pattern(parser *p) {
    pattern found;
    found.group_count = 0;
    found.count = 1;
    size_t longest = 0;
    rl_slice text = rl_scan_while(&p->s, is_in_name);
    while (rl_scan_take(&p->s, '[')) {
        if (found.group_count && memchr(text.data, ' ', text.length))
            return malformed(p, "members must be separated by commas");
        longest += text.length + MAX_DIGITS;
        rl_status status = parse_group(&found, p, text);
        if (status != RL_OK)
            return status;
        text = rl_scan_while(&p->s, is_in_name);
    }
    if (rl_scan_peek(&p->s) == ']')
        return malformed(p, "a ']' has no '['");
    found.suffix = rl_slice_trim(text);
    if (found.group_count && found.suffix.length && rl_is_blank(text.data[0]))
        return malformed(p, "members must be separated by commas");
    if (!found.group_count && !found.suffix.length)
        return RL_OK;
    if (p->members)
        expand_pattern(p->members, &found);
    return measure(p, found.count, longest + found.suffix.length);
}

static bool is_quote(char c) {
    return c == '"' || c == '\'';
}

static rl_status parse_hostlist(parser *p) {
    rl_status status = RL_OK;
    do {
        rl_scan_while(&p->s, rl_is_blank);
        /* Tuples, sets and the like would otherwise give names with punctuation stuck to them. */
        char first = rl_scan_peek(&p->s);
        if (is_quote(first) || first == '{' || first == '(')
            return malformed(p, "a list is written n[1-3], a,b or [\"a\", \"b\"]");
        status = parse_pattern(p);
    } while (status == RL_OK && rl_scan_take(&p->s, ','));
    return status;
}

/* JSON and Python lists */

static bool is_in_bare_item(char c) {
    return is_in_name(c) && !is_quote(c) && c != '{';
}

static rl_status parse_item(parser *p) {
    rl_slice item = {0};
    if (!is_quote(rl_scan_peek(&p->s))) {
        item = rl_slice_trim(rl_scan_while(&p->s, is_in_bare_item));
        if (rl_is_word(item, "null") || rl_is_word(item, "none"))
            return RL_OK;
    } else if (!rl_scan_quoted(&item, &p->s)) {
        return malformed(p, "a quoted member is not closed or has a bad escape");
    } else if (p->members) {
        item = (rl_slice){p->members->name, rl_unescape(p->members->name, item)};
    }
    if (!item.length)
        return RL_OK;
    if (p->members)
        add_member(p->members, item);
    return measure(p, 1, item.length);
}

/* Lists inside the list, such as the nodes of each chassis of a rack, give it their members. */
static rl_status parse_sequence(parser *p) {
    size_t depth = 0;
    do {
        for (rl_scan_while(&p->s, rl_is_blank); rl_scan_take(&p->s, '['); depth++)
            rl_scan_while(&p->s, rl_is_blank);
        rl_status status = parse_item(p);
        if (status != RL_OK)
            return status;
        for (rl_scan_while(&p->s, rl_is_blank); depth && rl_scan_take(&p->s, ']'); depth--)
            rl_scan_while(&p->s, rl_is_blank);
    } while (depth && rl_scan_take(&p->s, ','));

    if (!depth)
        return rl_scan_done(&p->s) ? RL_OK : malformed(p, "text follows the list's closing ']'");
    if (rl_scan_done(&p->s))
        return malformed(p, "a '[' is not closed");
    if (rl_scan_peek(&p->s) == '[' || rl_scan_peek(&p->s) == '{')
        return malformed(p, "a list's members cannot be objects or hostlists");
    return malformed(p, "members must be separated by commas");
}

/* Telling them apart */

static bool is_in_ranges(char c) {
    return rl_is_digit(c) || rl_is_blank(c) || c == ',' || c == '-';
}

/* A hostlist can start with a bracket too: [1-4], or [1,2]a. */
static bool is_sequence(rl_slice text) {
    rl_scanner s = rl_scanner_of(text);
    if (!rl_scan_take(&s, '['))
        return false;
    rl_slice ranges = rl_scan_while(&s, is_in_ranges);
    return !rl_scan_take(&s, ']') || (rl_scan_done(&s) && !memchr(ranges.data, '-', ranges.length));
}

static rl_status parse(parser *p, rl_slice text) {
    text = rl_slice_trim(text);
    /* How sacct and scontrol write an empty hostlist. */
    if (!text.length || rl_is_word(text, "none assigned") || rl_is_word(text, "(null)"))
        return RL_OK;
    if (memchr(text.data, '\0', text.length))
        return malformed(p, "the list holds a NUL byte");
    p->s = rl_scanner_of(text);
    return is_sequence(text) ? parse_sequence(p) : parse_hostlist(p);
}

rl_status rl_list_check(rl_slice text, rl_error *err) {
    return parse(&(parser){.err = err}, text);
}

size_t rl_list_bytes(rl_slice text) {
    parser measured = {0};
    parse(&measured, text);
    return measured.bytes;
}

rl_status rl_list_expand(rl_strings *out, rl_arena *arena, rl_slice text, rl_error *err) {
    *out = (rl_strings){0};
    parser measured = {.err = err};
    rl_status status = parse(&measured, text);
    if (status != RL_OK)
        return status;

    size_t slot_count = 2;
    while (slot_count < 2 * measured.count)
        slot_count *= 2;
    members m = {.arena = arena,
                 .slots = RL_NEW_ARRAY(arena, uint32_t, slot_count),
                 .slot_mask = slot_count - 1,
                 .name = RL_NEW_ARRAY(arena, char, text.length + 1)};
    status = parse(&(parser){.members = &m, .err = err}, text);
    *out = m.names;
    return status;
}
