/* Slurm's topology.conf, and what `scontrol show topology` prints: a row for each node of each leaf
 * switch or block. */
#include "base/list.h"
#include "base/scanner.h"
#include "format/listing.h"

enum { MAX_ROWS = 1000000, MAX_NAME_BYTES = 128 << 20 };

typedef struct entry {
    rl_slice name, nodes, switches;
    bool has_level; /* as scontrol prints, with the nodes beneath every switch */
} entry;

typedef struct topology {
    rl_listing listing;
    rl_draft row;
    rl_index nodes;
    RL_ARRAY(rl_slice) racks; /* of each node */
    size_t rows, name_bytes;
} topology;

static bool is_unquoted(char c) {
    return !rl_is_blank(c);
}

static bool is_quoted(char c) {
    return c != '"';
}

static bool scan_pair(rl_slice *key, rl_slice *value, rl_scanner *s) {
    *key = rl_scan_while(s, rl_is_letter);
    rl_scan_while(s, rl_is_blank);
    if (!key->length || !rl_scan_take(s, '='))
        return false;
    rl_scan_while(s, rl_is_blank);
    bool has_quotes = rl_scan_take(s, '"');
    *value = rl_scan_while(s, has_quotes ? is_quoted : is_unquoted);
    if (rl_slice_is(*value, "(null)"))
        value->length = 0;
    bool is_closed = !has_quotes || rl_scan_take(s, '"');
    rl_scan_while(s, rl_is_blank);
    return is_closed;
}

static bool is_name_key(rl_slice key) {
    return rl_is_word(key, "switchname") || rl_is_word(key, "blockname");
}

static bool take_pair(entry *out, rl_slice key, rl_slice value) {
    rl_slice *part = is_name_key(key)              ? &out->name
                     : rl_is_word(key, "nodes")    ? &out->nodes
                     : rl_is_word(key, "switches") ? &out->switches
                                                   : NULL;
    if (part) {
        bool is_new = !part->data;
        *part = value;
        return is_new;
    }
    out->has_level |= rl_is_word(key, "level");
    return rl_is_word(key, "level") || rl_is_word(key, "linkspeed") ||
           rl_is_word(key, "blockindex") || rl_is_word(key, "blocksize") ||
           rl_is_word(key, "blocksizes");
}

/* False for a line that names no switch or block, be it a fault or not. */
static bool parse_entry(entry *out, rl_listing *listing, rl_slice line) {
    *out = (entry){0};
    for (rl_scanner s = rl_scanner_of(line); !rl_scan_done(&s);) {
        rl_slice rest = rl_scan_rest(&s), key, value;
        if (!scan_pair(&key, &value, &s)) {
            bool is_include = rl_is_word(key, "include");
            rl_listing_fault(listing, is_include ? "export with: scontrol show topology" : NULL,
                             is_include ? "'%s' is not followed" : "expected KEY=VALUE, not '%s'",
                             RL_SHOWN(rest));
            return false;
        }
        if (rl_is_word(key, "aggregatedblock"))
            return false;
        if (!take_pair(out, key, value)) {
            rl_listing_fault(listing, NULL,
                             "'%s' is not a key of a switch or block, or is repeated",
                             RL_SHOWN(key));
            return false;
        }
    }
    if (!out->name.length && (out->name.data || out->nodes.data || out->switches.data))
        rl_listing_fault(listing, NULL, "the line has no SwitchName or BlockName");
    return out->name.length;
}

static void emit_node(topology *t, rl_slice leaf, rl_slice node, int64_t line) {
    t->name_bytes += node.length;
    if (++t->rows > MAX_ROWS || t->name_bytes > MAX_NAME_BYTES) {
        rl_listing_refuse(&t->listing, NULL,
                          "the file lists more than 1,000,000 nodes, or 128 MiB of names");
        return;
    }
    /* A node may be cabled to several switches, but stands in one rack. */
    size_t position = rl_index_add(&t->nodes, t->listing.input->arena, node);
    if (position == t->racks.count)
        RL_PUSH(t->listing.input->arena, &t->racks, leaf);
    else
        rl_listing_note(&t->listing, line,
                        "link{s} to a further switch of a node, whose rack is its first");
    rl_draft_put(&t->row, "node", "{domain: node}", node);
    rl_draft_put(&t->row, "switch", "{value: switch}", leaf);
    rl_draft_put(&t->row, "rack", "{value: rack}", t->racks.items[position]);
    rl_draft_emit(&t->row, line);
}

static void take_entry(topology *t, rl_slice text, int64_t line) {
    entry found;
    if (!parse_entry(&found, &t->listing, text) || !found.nodes.length)
        return;
    if (found.switches.length) {
        if (!found.has_level)
            rl_listing_fault(&t->listing, NULL, "switch '%s' has both nodes and switches",
                             RL_SHOWN(found.name));
        return;
    }
    if (found.name.length > RL_LISTING_MAX_NAME) {
        rl_listing_fault(&t->listing, NULL, "a name is longer than %d bytes", RL_LISTING_MAX_NAME);
        return;
    }
    rl_slice leaf = {rl_copy(t->listing.input->arena, found.name), found.name.length};
    rl_arena scratch = {0};
    rl_strings nodes = {0};
    rl_error cause;
    if (rl_list_expand(&nodes, &scratch, found.nodes, &cause) != RL_OK)
        rl_listing_fault(&t->listing, NULL, "%s", cause.message);
    else
        for (size_t i = 0; i < nodes.count && t->listing.status == RL_OK; i++)
            emit_node(t, leaf, rl_slice_of(nodes.items[i]), line);
    rl_arena_release(&scratch);
}

static rl_slice without_comment(rl_slice line) {
    rl_slice text = rl_slice_cut(&line, '#');
    while (text.length && rl_is_blank(text.data[text.length - 1]))
        text.length--;
    return text;
}

static rl_status parse(rl_listing listing) {
    topology t = {.listing = listing, .row = {.listing = &t.listing, .table = ""}};
    rl_text joined = {.arena = listing.input->arena};
    int64_t start = 0;
    t.listing.is_handwritten = true;
    t.listing.survey_bytes = 0;
    while (rl_listing_next(&t.listing)) {
        rl_slice line = without_comment(t.listing.lines.text);
        bool continues = rl_slice_strip_end(&line, "\\");
        start = joined.length ? start : t.listing.lines.number;
        rl_text_append(&joined, line);
        if (joined.length > RL_MAX_RECORD_BYTES)
            rl_listing_refuse(&t.listing, NULL, "the continued line is longer than 2 MB");
        if (continues)
            continue;
        take_entry(&t, rl_slice_trim((rl_slice){joined.data, joined.length}), start);
        joined.length = 0;
    }
    take_entry(&t, rl_slice_trim((rl_slice){joined.data, joined.length}), start);
    if (!t.listing.has_row)
        rl_listing_fault(&t.listing, "export with: scontrol show topology",
                         "no switch or block lists its nodes");
    if (t.listing.findings && t.listing.has_row)
        rl_found_field_named(rl_file_facts_table(t.listing.findings, ""), rl_slice_of("rack"))
            ->is_stand_in = true;
    return rl_listing_finish(&t.listing);
}

static bool topology_recognises(rl_slice head, const char *path) {
    (void)path;
    while (head.data) {
        rl_scanner s = rl_scanner_of(rl_slice_trim(without_comment(rl_slice_cut(&head, '\n'))));
        rl_slice key, value;
        if (!rl_scan_done(&s))
            return scan_pair(&key, &value, &s) &&
                   (is_name_key(key) || rl_is_word(key, "blocksizes"));
    }
    return false;
}

static rl_status topology_survey(rl_file_facts *findings, const rl_input *input, rl_error *err) {
    return parse(rl_listing_of(findings, NULL, input, err));
}

static rl_status topology_read(rl_sink *sink, const rl_input *input, rl_error *err) {
    return parse(rl_listing_of(NULL, sink, input, err));
}

const rl_record_format rl_format_topology = {
    .name = "topology",
    .recognises = topology_recognises,
    .survey = topology_survey,
    .read = topology_read,
};
