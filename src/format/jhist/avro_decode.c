#include "base/digits.h"
#include "format/jhist/avro.h"
#include "format/stream.h"

#include <inttypes.h>

/* Nulls and empty records take no bytes, so a schema could make any number of values of none. */
enum { FREE_NODES = 64, NODES_FOR_A_BYTE = 4 };

/* Each function gives false to stop: at a fault, or with RL_OK where the bytes ran out. */
typedef struct decoder {
    const char *start;
    rl_scanner in;
    rl_json_tree *tree;
    rl_status status;
    rl_error *err;
} decoder;

static bool take_value(decoder *d, const rl_avro_type *type, rl_slice key, int depth);

static bool refuse(decoder *d, const char *fault) {
    d->status = rl_fail(d->err, RL_ERR_INPUT, NULL, "%s", fault);
    return false;
}

/* Zigzag, seven bits to a byte. */
static bool take_long(int64_t *out, decoder *d) {
    uint64_t bits = 0;
    for (int shift = 0; !rl_scan_done(&d->in); shift += 7) {
        uint64_t byte = (unsigned char)*d->in.at++;
        if (shift == 63 && byte > 1)
            return refuse(d, "a number has more than 64 bits");
        bits |= (byte & 0x7F) << shift;
        if (byte < 0x80) {
            *out = (int64_t)(bits >> 1 ^ -(bits & 1));
            return true;
        }
    }
    return false;
}

static bool take_bytes(rl_slice *out, decoder *d, int64_t count) {
    if (count < 0 || count > RL_MAX_RECORD_BYTES)
        return refuse(d, "a string's length is negative, or more than 2 MB");
    if (count > d->in.end - d->in.at)
        return false;
    *out = (rl_slice){d->in.at, (size_t)count};
    d->in.at += count;
    return true;
}

static bool take_string(rl_slice *out, decoder *d) {
    int64_t length = 0;
    return take_long(&length, d) && take_bytes(out, d, length);
}

static const rl_avro_part *take_choice(decoder *d, const rl_avro_type *type) {
    int64_t index = 0;
    if (!take_long(&index, d))
        return NULL;
    if ((uint64_t)index < type->parts.count)
        return &type->parts.items[index];
    d->status =
        rl_fail(d->err, RL_ERR_INPUT, NULL, "%" PRId64 " is none of the %zu choices of '%s'", index,
                type->parts.count, type->name);
    return NULL;
}

static bool take_number(rl_slice *out, decoder *d) {
    enum { ROOM = sizeof "-9223372036854775808" };
    int64_t number = 0;
    if (!take_long(&number, d))
        return false;
    char *text = rl_arena_alloc(&d->tree->texts, ROOM, 1);
    *text = '-';
    char *end =
        rl_write_digits(text + (number < 0), number < 0 ? -(uint64_t)number : (uint64_t)number, 1);
    *out = (rl_slice){text, (size_t)(end - text)};
    return true;
}

/* A block whose count is negative has its size in bytes next. */
static bool take_blocks(decoder *d, const rl_avro_type *type, int depth) {
    for (int64_t count, size; take_long(&count, d);) {
        if (!count)
            return true;
        if (count < 0 && !take_long(&size, d))
            return false;
        for (; count; count += count < 0 ? 1 : -1) {
            rl_slice key = {"", 0};
            if ((type->kind == RL_AVRO_MAP && !take_string(&key, d)) ||
                !take_value(d, type->parts.items[0].type, key, depth))
                return false;
        }
    }
    return false;
}

/* `node` starts as null. */
static bool take_content(rl_json_node *node, decoder *d, const rl_avro_type *type, int depth) {
    const rl_avro_part *choice = NULL;
    rl_slice bytes;
    switch (type->kind) {
    case RL_AVRO_NULL:
        return true;
    case RL_AVRO_OPAQUE:
        return take_bytes(&bytes, d, type->size);
    case RL_AVRO_BOOLEAN:
        if (!take_bytes(&bytes, d, 1))
            return false;
        node->text = rl_slice_of(*bytes.data ? "true" : "false");
        return true;
    case RL_AVRO_LONG:
        return take_number(&node->text, d);
    case RL_AVRO_STRING:
        node->kind = RL_JSON_STRING;
        return take_string(&node->text, d);
    case RL_AVRO_ENUM:
        node->kind = RL_JSON_STRING;
        if ((choice = take_choice(d, type)))
            node->text = choice->name;
        return choice;
    case RL_AVRO_UNION:
        if (!(choice = take_choice(d, type)) || choice->type->kind == RL_AVRO_NULL)
            return choice;
        node->kind = RL_JSON_OBJECT;
        return take_value(d, choice->type, choice->name, depth);
    case RL_AVRO_RECORD:
        node->kind = RL_JSON_OBJECT;
        RL_EACH (field, type->parts)
            if (!take_value(d, field->type, field->name, depth))
                return false;
        return true;
    default:
        node->kind = type->kind == RL_AVRO_MAP ? RL_JSON_OBJECT : RL_JSON_ARRAY;
        return take_blocks(d, type, depth);
    }
}

static bool push(decoder *d, rl_json_node node) {
    if (!rl_json_tree_push(d->tree, node))
        d->status = rl_fail(d->err, RL_ERR_SYSTEM, NULL, "out of memory");
    return d->status == RL_OK;
}

static bool take_value(decoder *d, const rl_avro_type *type, rl_slice key, int depth) {
    size_t position = d->tree->count;
    if (position > FREE_NODES + NODES_FOR_A_BYTE * (size_t)(d->in.at - d->start))
        return refuse(d, "the schema makes far more values than there are bytes");
    if (depth == RL_JSON_MAX_DEPTH)
        return refuse(d, "values nest more than 100 deep");
    rl_json_node node = {key, rl_slice_of("null"), .kind = RL_JSON_WORD};
    if (!push(d, node) || !take_content(&node, d, type, depth + 1))
        return false;
    node.size = (uint32_t)(d->tree->count - position);
    d->tree->nodes[position] = node;
    return true;
}

rl_status rl_avro_decode(size_t *length, rl_json_tree *tree, const rl_avro_type *type,
                         rl_slice bytes, rl_error *err) {
    decoder d = {bytes.data, rl_scanner_of(bytes), tree, RL_OK, err};
    bool is_whole = push(&d, (rl_json_node){.kind = RL_JSON_OBJECT}) &&
                    take_value(&d, type, rl_slice_of(""), 0);
    *length = is_whole ? (size_t)(d.in.at - d.start) : 0;
    rl_json_tree_cut(tree, is_whole ? tree->count : 0);
    if (is_whole && !*length)
        refuse(&d, "the schema describes values that take no bytes");
    return d.status;
}
