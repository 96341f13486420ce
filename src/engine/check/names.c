/* Finding the simplest `node_names` that makes one dataset's hosts match another's. */
#include "engine/check/patient.h"

#include "base/ascii.h"

#include <string.h>

enum { PORT = 1, DOMAIN = 2, CASE = 4, DIGITS = 8, RULE_SETS = 16, NAMES_TRIED = 5000 };

typedef struct proposal {
    unsigned rules;
    int digits;
    size_t matches;
    const char *before, *after; /* an example */
} proposal;

static rl_slice last_number(rl_slice name) {
    size_t end = name.length;
    while (end && !rl_is_digit(name.data[end - 1]))
        end--;
    size_t start = end;
    while (start && rl_is_digit(name.data[start - 1]))
        start--;
    return (rl_slice){name.data + start, end - start};
}

static const char *with_digits(rl_arena *arena, const char *name, int digits) {
    rl_slice number = last_number(rl_slice_of(name));
    int stem = (int)(number.data - name);
    while (number.length > 1 && rl_slice_strip_start(&number, "0"))
        continue;
    int zeros = number.length && digits > (int)number.length ? digits - (int)number.length : 0;
    return rl_format(arena, "%.*s%.*s%s", stem, name, zeros, "00000000000000000000", number.data);
}

/* What the step "respell" would make of it. */
static const char *respelled(rl_arena *arena, rl_slice host, const proposal *p) {
    char *name = rl_copy(arena, host);
    char *port = strchr(name, ':');
    if ((p->rules & PORT) && port && port[1] && !port[1 + strspn(port + 1, "0123456789")])
        *port = '\0';
    char *domain = strchr(name, '.');
    size_t length = domain ? strcspn(domain, ":") : 0;
    if ((p->rules & DOMAIN) && domain && strspn(domain, ".0123456789") < length)
        memmove(domain, domain + length, strlen(domain + length) + 1);
    for (char *c = name; (p->rules & CASE) && *c; c++)
        *c = rl_lower(*c);
    return p->rules & DIGITS ? with_digits(arena, name, p->digits) : name;
}

static void try_rules(proposal *p, const rl_patient *patient, const rl_patient *other) {
    rl_arena scratch = {0};
    for (size_t i = 0; i < patient->hosts.names.count && i < NAMES_TRIED; i++) {
        rl_slice host = patient->hosts.names.items[i];
        size_t found = rl_index_find(&other->hosts, rl_slice_of(respelled(&scratch, host, p)));
        if (found == other->hosts.names.count)
            continue;
        p->matches++;
        if (!p->before && !rl_slice_equal(host, other->hosts.names.items[found])) {
            p->before = host.data;
            p->after = other->hosts.names.items[found].data;
        }
    }
    rl_arena_release(&scratch);
}

/* The shortest last number is as long as the padding. */
static int padding_of(const rl_patient *patient) {
    size_t shortest = 20;
    RL_EACH (host, patient->hosts.names) {
        size_t length = last_number(*host).length;
        shortest = length && length < shortest ? length : shortest;
    }
    return (int)shortest;
}

static proposal best_proposal(const rl_patient *patient, const rl_patient *other) {
    proposal best = {0};
    int digits = padding_of(other);
    for (unsigned rules = 0; rules < RULE_SETS; rules++) {
        proposal p = {.rules = rules, .digits = digits};
        try_rules(&p, patient, other);
        if (p.matches > best.matches)
            best = p;
    }
    return best;
}

static void propose(rl_patient *patient, const rl_patient *other, const proposal *p) {
    rl_arena *arena = patient->arena;
    rl_strings rules = {0};
    if (p->rules & (PORT | DOMAIN))
        RL_PUSH(arena, &rules,
                !(p->rules & PORT)  ? "drop: domain"
                : p->rules & DOMAIN ? "drop: [domain, port]"
                                    : "drop: port");
    if (p->rules & CASE)
        RL_PUSH(arena, &rules, "lowercase: true");
    if (p->rules & DIGITS)
        RL_PUSH(arena, &rules, rl_format(arena, "digits: %d", p->digits));
    rl_patient_warn(patient,
                    "its '%s' looks like '%s' in %s; to match them, add to %s:  node_names: {%s}",
                    p->before, p->after, other->dataset->name, patient->dataset->name,
                    rl_join(arena, rules, ", "));
}

void rl_compare_names(rl_patient *patient, rl_patient *reference) {
    proposal as_they_are = {0};
    try_rules(&as_they_are, patient, reference);
    if (as_they_are.matches == patient->hosts.names.count)
        return;
    proposal own = best_proposal(patient, reference);
    proposal theirs = best_proposal(reference, patient);
    if (own.rules && own.matches >= theirs.matches)
        propose(patient, reference, &own);
    else if (theirs.rules)
        propose(reference, patient, &theirs);
    else if (!as_they_are.matches && !theirs.matches && reference->hosts.names.count)
        rl_patient_warn(patient,
                        "none of its names, such as '%s', is in %s, which has '%s'; if they are "
                        "the same hosts, add to %s:  "
                        "node_names: {aliases: FILE}, or {pattern: REGEX, replace: TEXT}",
                        patient->hosts.names.items[0].data, reference->dataset->name,
                        reference->hosts.names.items[0].data, patient->dataset->name);
}
