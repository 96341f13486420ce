#include "meaning/dictionary.h"

#include <string.h>
#include <strings.h>

const char *const rl_kind_names[RL_KIND_COUNT] = {"time",  "place",  "label",
                                                  "gauge", "amount", "allocation"};

/* Ignores case, so that names which SQL could not tell apart meet in one bucket. */
static size_t bucket_of(const char *name) {
    size_t hash = 0;
    for (; *name; name++)
        hash = hash * 31 + ((unsigned char)*name | 0x20U);
    return hash % RL_DICTIONARY_BUCKETS;
}

rl_status rl_dictionary_add(rl_dimension **out, rl_dictionary *dictionary, rl_arena *arena,
                            const char *name, rl_kind kind, rl_error *err) {
    if (!name[0] || name[rl_name_length(name)]) {
        rl_error_set(err, RL_ERR_INPUT, NULL, "'%s' cannot name a dimension", name);
        rl_error_hint(err, "start with a letter, and go on with letters, digits and '_'");
        return RL_ERR_INPUT;
    }
    size_t bucket = bucket_of(name);
    RL_EACH (other, dictionary->buckets[bucket])
        if (strcasecmp((*other)->name, name) == 0)
            return rl_fail(err, RL_ERR_INPUT, NULL, "'%s' differs from '%s' only by case", name,
                           (*other)->name);
    if (kind == RL_KIND_TIME && dictionary->time)
        return rl_fail(err, RL_ERR_INPUT, NULL, "only '%s' is of kind time",
                       dictionary->time->name);

    rl_dimension *dimension = RL_NEW(arena, rl_dimension);
    *dimension = (rl_dimension){.name = name,
                                .kind = kind,
                                .index = dictionary->all.count,
                                .key_index = dictionary->keys.count};
    if (rl_is_key(dimension)) {
        if (dictionary->keys.count == RL_MAX_KEYS)
            return rl_fail(err, RL_ERR_INPUT, NULL, "more than %d places and labels", RL_MAX_KEYS);
        RL_PUSH(arena, &dictionary->keys, dimension);
    }
    if (kind == RL_KIND_TIME)
        dictionary->time = dimension;
    RL_PUSH(arena, &dictionary->all, dimension);
    RL_PUSH(arena, &dictionary->buckets[bucket], dimension);
    *out = dimension;
    return RL_OK;
}

rl_dimension *rl_dictionary_find(const rl_dictionary *dictionary, const char *name) {
    RL_EACH (dimension, dictionary->buckets[bucket_of(name)])
        if (strcmp((*dimension)->name, name) == 0)
            return *dimension;
    return NULL;
}

rl_dimension *rl_dictionary_need(const rl_dictionary *dictionary, const char *name, rl_error *err) {
    rl_dimension *found = rl_dictionary_find(dictionary, name);
    if (found)
        return found;
    rl_arena scratch = {0};
    rl_strings names = {0};
    RL_EACH (dimension, dictionary->all)
        RL_PUSH(&scratch, &names, (*dimension)->name);
    rl_error_set(err, RL_ERR_INPUT, NULL, "unknown dimension '%s'", name);
    if (!rl_hint_nearest(err, name, names))
        rl_error_hint(err, "'racklens list' shows what can be asked, and a catalog can add a name "
                           "under 'dimensions:'");
    rl_arena_release(&scratch);
    return NULL;
}

rl_status rl_dimension_unit(rl_unit *out, const rl_dictionary *dictionary,
                            const rl_dimension *dimension, const char *units, rl_error *err) {
    *out = dimension->unit;
    if (rl_equal(units, dimension->units))
        return RL_OK;
    rl_status status = rl_unit_parse(out, dictionary->units, units, err);
    if (status != RL_OK)
        return status;
    if (dimension->difference)
        out->offset = 0;
    if (rl_unit_converts(*out, dimension->unit))
        return RL_OK;

    rl_error_set(err, RL_ERR_INPUT, NULL, "unit '%s' does not fit %s, which is in %s", units,
                 dimension->name, dimension->units);
    if (rl_unit_is_temperature(dimension->unit) && (rl_equal(units, "C") || rl_equal(units, "F")))
        rl_error_hint(err, "C is the coulomb and F the farad: did you mean 'deg%s'?", units);
    else
        rl_error_hint(err, "use a unit that converts to %s", dimension->units);
    return RL_ERR_INPUT;
}

bool rl_is_key(const rl_dimension *dimension) {
    return dimension->kind == RL_KIND_PLACE || dimension->kind == RL_KIND_LABEL;
}

bool rl_is_measure(const rl_dimension *dimension) {
    return dimension->kind >= RL_KIND_GAUGE;
}

bool rl_is_within(const rl_dimension *inner, const rl_dimension *outer) {
    for (const rl_dimension *around = inner->within; around; around = around->within)
        if (around == outer)
            return true;
    return false;
}

int rl_depth(const rl_dimension *dimension) {
    int depth = 0;
    for (const rl_dimension *around = dimension->within; around; around = around->within)
        depth++;
    return depth;
}

const rl_dimension *rl_outermost(const rl_dimension *dimension) {
    return dimension->within ? rl_outermost(dimension->within) : dimension;
}
