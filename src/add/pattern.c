#include "add/pattern.h"

#include "add/files.h"
#include "base/index.h"
#include "base/scanner.h"
#include "format/filename.h"
#include "format/paths.h"

#include <string.h>

/* Stands for each character of a date, which keeps the names' lengths. */
#define DATE '\1'

static const char any_number[] = "[0-9]*";

static bool is_separator(char c) {
    return c && strchr("-_. @", c);
}

static bool scan_part(rl_scanner *s, const char *separators, int least, int most) {
    rl_scanner ahead = *s;
    int number = 0;
    if (rl_scan_peek(&ahead) && strchr(separators, rl_scan_peek(&ahead)))
        ahead.at++;
    bool fits = rl_scan_fixed(&number, &ahead, 2) && number >= least && number <= most;
    if (fits)
        *s = ahead;
    return fits;
}

/* The length of the date that starts `text`: 2024-03, 20240301, 2024-03-01T12-00 or 1709251200. */
static size_t date_length(const char *text) {
    size_t digits = strspn(text, "0123456789");
    if ((digits == 10 || digits == 13) && text[0] == '1')
        return digits;
    rl_scanner s = rl_scanner_of(rl_slice_of(text));
    int year = 0;
    if (!rl_scan_fixed(&year, &s, 4) || year < 1990 || year > 2099 || !scan_part(&s, "-_.", 1, 12))
        return 0;
    if (scan_part(&s, "-_.", 1, 31)) {
        rl_scanner day = s;
        if (scan_part(&s, "-_T", 0, 23) && scan_part(&s, "-_:.", 0, 59))
            scan_part(&s, "-_:.", 0, 59);
        s = rl_is_digit(rl_scan_peek(&s)) ? day : s;
    }
    return rl_is_digit(rl_scan_peek(&s)) ? 0 : (size_t)(s.at - text);
}

static char *mask_dates(rl_arena *arena, rl_slice name) {
    char *masked = rl_copy(arena, name);
    for (char *c = masked; *c;) {
        size_t length = rl_is_digit(*c) ? date_length(c) : 0;
        memset(c, DATE, length);
        c += length ? length : rl_is_digit(*c) ? strspn(c, "0123456789") : 1;
    }
    return masked;
}

static void add_glob_text(rl_text *glob, rl_slice text) {
    for (size_t i = 0; i < text.length; i++)
        if (text.data[i] != DATE)
            rl_text_add(glob, strchr("*?[", text.data[i]) ? "[%c]" : "%c", text.data[i]);
        else if (!i || text.data[i - 1] != DATE)
            rl_text_add(glob, any_number);
}

const char *rl_glob_any_numbers(rl_arena *arena, const char *path) {
    char *masked = mask_dates(arena, rl_slice_of(path));
    for (char *c = masked; *c; c++)
        *c = (char)(rl_is_digit(*c) ? DATE : *c);
    rl_text glob = {.arena = arena};
    add_glob_text(&glob, rl_slice_of(masked));
    return rl_text_get(&glob);
}

/* One level of the paths: a folder's name or the file's. */
typedef struct level {
    rl_strings names;      /* with their dates masked */
    rl_slice first;        /* the first path's, as it is */
    size_t prefix, suffix; /* the lengths of the words that all share, which hold no digit */
    bool varies;           /* in more than dates */
} level;

typedef RL_ARRAY(level) levels;

static rl_slice middle(const level *l, const char *name) {
    return (rl_slice){name + l->prefix, strlen(name) - l->prefix - l->suffix};
}

static bool has_digit(rl_slice text) {
    for (size_t i = 0; i < text.length; i++)
        if (rl_is_digit(text.data[i]))
            return true;
    return false;
}

static bool all_have(const level *l, rl_slice word, bool at_end) {
    RL_EACH (name, l->names) {
        rl_slice rest = middle(l, *name);
        if (rest.length <= word.length ||
            memcmp(at_end ? rest.data + rest.length - word.length : rest.data, word.data,
                   word.length) != 0)
            return false;
    }
    return !has_digit(word);
}

static bool take_last_word(level *l) {
    rl_slice rest = middle(l, l->names.items[0]);
    size_t start = rest.length;
    while (start && !is_separator(rest.data[start - 1]))
        start--;
    bool is_shared =
        start && all_have(l, (rl_slice){rest.data + start - 1, rest.length - start + 1}, true);
    l->suffix += is_shared ? rest.length - start + 1 : 0;
    return is_shared;
}

/* Hyphens are common within a host's name: `ipmi-n01` has a word before it, and `cpu-1-7` has not.
 */
static bool take_first_word(level *l) {
    rl_slice rest = middle(l, l->names.items[0]);
    size_t length = 0;
    while (length < rest.length && !is_separator(rest.data[length]))
        length++;
    if (length == rest.length || !all_have(l, (rl_slice){rest.data, length + 1}, false))
        return false;
    rl_slice after = {rest.data + length + 1, rest.length - length - 1};
    if (rest.data[length] == '-' && rest.data[0] != DATE && after.data[0] != DATE &&
        (rl_is_digit(after.data[0]) || (memchr(after.data, '-', after.length) && length <= 3)))
        return false;
    l->prefix += length + 1;
    return true;
}

static size_t depth_of(const char *path) {
    size_t depth = 1;
    for (; *path; path++)
        depth += *path == '/';
    return depth;
}

/* The last `depth` levels, of paths that have at least as many. */
static levels split(rl_arena *arena, rl_strings paths, size_t depth) {
    levels all = {RL_NEW_ARRAY(arena, level, depth), depth};
    RL_EACH (path, paths) {
        rl_slice rest = rl_path_unpacked(*path);
        for (size_t extra = depth_of(*path) - depth; extra; extra--)
            rl_slice_cut(&rest, '/');
        RL_EACH (l, all) {
            rl_slice name = rl_slice_cut(&rest, '/');
            l->first = l->names.count ? l->first : name;
            RL_PUSH(arena, &l->names, mask_dates(arena, name));
            l->varies |= !rl_equal(l->names.items[0], l->names.items[l->names.count - 1]);
        }
    }
    RL_EACH (l, all) {
        while (take_last_word(l))
            continue;
        while (take_first_word(l))
            continue;
    }
    return all;
}

/* How much of the varying part all names share before a number, as the n of n01 and n02; or -1. */
static ptrdiff_t stem_length(const level *l) {
    const char *first = l->names.items[0] + l->prefix;
    size_t length = strcspn(first, "0123456789\1");
    RL_EACH (name, l->names) {
        const char *rest = *name + l->prefix;
        if (strcspn(rest, "0123456789\1") != length || strncmp(rest, first, length) != 0 ||
            length >= middle(l, *name).length)
            return -1;
    }
    return (ptrdiff_t)length;
}

static void add_level(rl_text *glob, const level *l, bool is_wide) {
    const char *name = l->names.items[0];
    ptrdiff_t stem = is_wide ? -1 : stem_length(l);
    add_glob_text(glob, (rl_slice){name, l->prefix + (size_t)(stem > 0 ? stem : 0)});
    rl_text_add(glob, "%s", stem < 0 ? "*" : any_number);
    add_glob_text(glob, rl_slice_of(name + strlen(name) - l->suffix));
}

/* Tomorrow's file may be packed or not, if today's differ. */
static const char *packing_of(rl_strings paths) {
    const char *first = paths.items[0] + rl_path_unpacked(paths.items[0]).length;
    RL_EACH (path, paths)
        if (!rl_equal(*path + rl_path_unpacked(*path).length, first))
            return "*";
    return first;
}

static bool is_only_numbers(const char *name) {
    return name[0] && !name[strspn(name, "0123456789\1")];
}

static bool differs(const level *l, rl_strings paths, size_t number) {
    RL_EACH (path, paths) {
        rl_slice rest = rl_slice_of(*path);
        for (size_t i = 0; i < number; i++)
            rl_slice_cut(&rest, '/');
        if (!rl_slice_equal(rl_slice_cut(&rest, '/'), l->first))
            return true;
    }
    return false;
}

/* Folders that all share stay as they are, unless they only number or date what is in them. */
static const char *glob_of(rl_arena *arena, rl_strings paths, bool is_wide) {
    levels all = split(arena, paths, depth_of(paths.items[0]));
    size_t fixed = all.count - 1;
    while (fixed && is_only_numbers(all.items[fixed - 1].names.items[0]))
        fixed--;
    rl_text glob = {.arena = arena};
    for (size_t i = 0; i < all.count; i++) {
        const level *l = &all.items[i];
        rl_text_add(&glob, "%s", i ? "/" : "");
        if (l->varies)
            add_level(&glob, l, is_wide);
        else if (i >= fixed && i + 1 < all.count)
            rl_text_add(&glob, any_number);
        else if (i >= fixed || differs(l, paths, i))
            add_glob_text(&glob, rl_slice_of(l->names.items[0]));
        else
            add_glob_text(&glob, l->first);
    }
    const char *packing = packing_of(paths);
    if (packing[0] != '*' || !glob.length || glob.data[glob.length - 1] != '*')
        rl_text_add(&glob, "%s", packing);
    return rl_text_get(&glob);
}

typedef const char *path_key(rl_arena *arena, const char *path);

static const char *depth_key(rl_arena *arena, const char *path) {
    return rl_format(arena, "%zu", depth_of(path));
}

static const char *folder_key(rl_arena *arena, const char *path) {
    return rl_path_folder(arena, path);
}

static const char *number_key(rl_arena *arena, const char *path) {
    return rl_glob_any_numbers(arena, rl_copy(arena, rl_path_unpacked(path)));
}

static const char *date_key(rl_arena *arena, const char *path) {
    return mask_dates(arena, rl_slice_of(path));
}

/* A glob for each set of paths that have one key. */
static rl_strings globs_by(rl_arena *arena, rl_strings paths, path_key *key, bool is_wide) {
    rl_index keys = {0};
    rl_glob_lists sets = {0};
    RL_EACH (path, paths) {
        size_t number = rl_index_add(&keys, arena, rl_slice_of(key(arena, *path)));
        if (number >= sets.count)
            RL_PUSH(arena, &sets, {0});
        RL_PUSH(arena, &sets.items[number], *path);
    }
    rl_strings globs = {0};
    RL_EACH (set, sets)
        RL_PUSH(arena, &globs, glob_of(arena, *set, is_wide));
    return globs;
}

rl_glob_lists rl_glob_candidates(rl_arena *arena, rl_strings paths, bool any_node) {
    static path_key *const keys[] = {depth_key, folder_key, number_key, date_key};
    rl_glob_lists lists = {0};
    /* Beside the catalog, `*.csv` would take in whatever else is put there. */
    if (any_node && strchr(paths.items[0], '/'))
        RL_PUSH(arena, &lists, globs_by(arena, paths, depth_key, true));
    for (size_t i = 0; i < RL_COUNT_OF(keys); i++)
        RL_PUSH(arena, &lists, globs_by(arena, paths, keys[i], false));
    rl_strings literals = {0};
    RL_EACH (path, paths)
        RL_PUSH(arena, &literals, rl_glob_literal(arena, *path));
    RL_PUSH(arena, &lists, literals);
    return lists;
}

const char *rl_shared_name(rl_arena *arena, rl_strings paths) {
    const level *l = split(arena, paths, 1).items;
    const char *name = l->names.items[0];
    char *shared = l->varies ? rl_format(arena, "%.*s*%s", (int)l->prefix, name,
                                         name + strlen(name) - l->suffix)
                             : rl_copy(arena, rl_slice_of(name));
    for (char *c = shared; (c = strchr(c, DATE));)
        *c = '*';
    return shared;
}

/* A date that is not wanted becomes a '?' for each digit, since a '*' could take part of a node's
 * name with it. */
static void add_template_text(rl_text *text, const level *l, size_t start, size_t end,
                              bool *wants_time) {
    const char *name = l->names.items[0];
    for (size_t i = start; i < end; i++)
        if (name[i] == DATE && *wants_time) {
            rl_text_add(text, "{time}");
            i += strspn(name + i, "\1") - 1;
            *wants_time = false;
        } else {
            bool is_wild = name[i] == DATE ? rl_is_digit(l->first.data[i]) : name[i] == '{';
            rl_text_add(text, "%c", is_wild ? '?' : l->first.data[i]);
        }
}

/* The level that names the node: the last that varies or, with one file, the last with a number. */
static const level *node_level(levels all) {
    for (size_t i = all.count; i-- > 0;)
        if (all.items[i].varies)
            return &all.items[i];
    const level *last = &all.items[all.count - 1];
    rl_slice name = middle(last, last->names.items[0]);
    return name.length && has_digit(name) && rl_is_letter(name.data[0]) ? last : NULL;
}

static bool fits_all(const char *pattern, rl_strings paths) {
    bool fits = true;
    RL_EACH (path, paths) {
        rl_arena scratch = {0};
        rl_strings cells;
        fits = fits && rl_filename_cells(&cells, &scratch, pattern, *path, &(rl_error){0}) == RL_OK;
        rl_arena_release(&scratch);
    }
    return fits;
}

const char *rl_filename_proposal(rl_arena *arena, rl_strings paths, const char *place,
                                 bool wants_time) {
    size_t depth = SIZE_MAX;
    RL_EACH (path, paths)
        depth = depth_of(*path) < depth ? depth_of(*path) : depth;
    levels all = split(arena, paths, depth);
    const level *node = place ? node_level(all) : NULL;
    const level *first = node ? node : &all.items[depth - 1];
    /* The date may be that of the file's own folder. */
    if (wants_time && first > all.items && !strchr(first->names.items[0], DATE) &&
        first[-1].names.items[0][0] == DATE)
        first--;
    rl_text text = {.arena = arena};
    for (const level *l = first; l != all.items + depth; l++) {
        size_t length = l->first.length;
        rl_text_add(&text, "%s", l == first ? "" : "/");
        add_template_text(&text, l, 0, l == node || l->varies ? l->prefix : length, &wants_time);
        if (l != node && !l->varies)
            continue;
        rl_text_add(&text, "%s", l == node ? rl_format(arena, "{%s}", place) : "*");
        add_template_text(&text, l, length - l->suffix, length, &wants_time);
    }
    return fits_all(rl_text_get(&text), paths) ? rl_text_get(&text) : NULL;
}
