/* The numbers of the fields are those of parquet.thrift. */
#include "parquet/write/footer.h"

#include "parquet/numbers.h"
#include "parquet/write/thrift.h"

static void add_timestamp_type(rl_struct *element) {
    rl_struct_i32(element, 6, CONVERTED_MICROS);
    rl_struct logical = rl_struct_inner(element, 10);
    rl_struct timestamp = rl_struct_inner(&logical, LOGICAL_TIMESTAMP);
    rl_struct_true(&timestamp, 1);
    rl_struct unit = rl_struct_inner(&timestamp, 2);
    rl_struct_empty(&unit, 2);
    rl_struct_end(&unit);
    rl_struct_end(&timestamp);
    rl_struct_end(&logical);
}

static void add_schema(rl_struct *file, rl_parquet_columns columns) {
    rl_struct_list(file, 2, RL_WIRE_STRUCT, columns.count + 1);
    rl_struct root = {.out = file->out};
    rl_struct_binary(&root, 4, rl_slice_of("schema"));
    rl_struct_i32(&root, 5, (int64_t)columns.count);
    rl_struct_end(&root);
    RL_EACH (column, columns) {
        rl_struct element = {.out = file->out};
        rl_struct_i32(&element, 1, rl_parquet_type_of(column->kind));
        rl_struct_i32(&element, 3, OPTIONAL);
        rl_struct_binary(&element, 4, rl_slice_of(column->name));
        if (column->kind == RL_PARQUET_KIND_TIME)
            add_timestamp_type(&element);
        else if (column->kind == RL_PARQUET_KIND_TEXT)
            rl_struct_i32(&element, 6, CONVERTED_TEXT);
        else if (column->kind == RL_PARQUET_KIND_UNSIGNED)
            rl_struct_i32(&element, 6, CONVERTED_UINT64);
        rl_struct_end(&element);
    }
}

static void add_statistics(rl_struct *about, const rl_parquet_summary *s) {
    rl_struct statistics = rl_struct_inner(about, 12);
    rl_struct_i64(&statistics, 3, (int64_t)s->nulls);
    if (s->least.length) {
        rl_struct_binary(&statistics, 5, s->greatest);
        rl_struct_binary(&statistics, 6, s->least);
    }
    rl_struct_end(&statistics);
}

static void add_chunk(rl_text *out, const rl_parquet_written *column, const rl_parquet_summary *s) {
    rl_struct chunk = {.out = out};
    rl_struct_i64(&chunk, 2, 0);
    rl_struct about = rl_struct_inner(&chunk, 3);
    rl_struct_i32(&about, 1, rl_parquet_type_of(column->kind));
    rl_struct_list(&about, 2, RL_WIRE_I32, s->dictionary_bytes ? 3 : 2);
    rl_struct_item_integer(&about, RLE);
    rl_struct_item_integer(&about, s->encoding);
    if (s->dictionary_bytes)
        rl_struct_item_integer(&about, PLAIN);
    rl_struct_list(&about, 3, RL_WIRE_BINARY, 1);
    rl_struct_item_binary(&about, rl_slice_of(column->name));
    rl_struct_i32(&about, 4, ZSTD);
    rl_struct_i64(&about, 5, (int64_t)s->rows);
    rl_struct_i64(&about, 6, (int64_t)s->unpacked_bytes);
    rl_struct_i64(&about, 7, (int64_t)s->bytes);
    rl_struct_i64(&about, 9, (int64_t)(s->offset + s->dictionary_bytes));
    if (s->dictionary_bytes)
        rl_struct_i64(&about, 11, (int64_t)s->offset);
    add_statistics(&about, s);
    rl_struct_end(&about);
    rl_struct_end(&chunk);
}

static void add_group(rl_text *out, rl_parquet_columns columns, size_t number) {
    rl_struct group = {.out = out};
    size_t bytes = 0;
    rl_struct_list(&group, 1, RL_WIRE_STRUCT, columns.count);
    RL_EACH (column, columns) {
        add_chunk(out, column, &column->chunks[number]);
        bytes += column->chunks[number].unpacked_bytes;
    }
    rl_struct_i64(&group, 2, (int64_t)bytes);
    rl_struct_i64(&group, 3, (int64_t)columns.items[0].chunks[number].rows);
    rl_struct_end(&group);
}

static void add_metadata(rl_struct *file, rl_strings metadata) {
    rl_struct_list(file, 5, RL_WIRE_STRUCT, metadata.count / 2);
    for (size_t i = 0; i + 1 < metadata.count; i += 2) {
        rl_struct pair = {.out = file->out};
        rl_struct_binary(&pair, 1, rl_slice_of(metadata.items[i]));
        rl_struct_binary(&pair, 2, rl_slice_of(metadata.items[i + 1]));
        rl_struct_end(&pair);
    }
}

/* Without these, readers do not trust the statistics. */
static void add_orders(rl_struct *file, size_t count) {
    rl_struct_list(file, 7, RL_WIRE_STRUCT, count);
    for (size_t i = 0; i < count; i++) {
        rl_struct order = {.out = file->out};
        rl_struct_empty(&order, 1);
        rl_struct_end(&order);
    }
}

rl_slice rl_parquet_footer_bytes(rl_arena *arena, rl_parquet_columns columns, size_t groups,
                                 rl_strings metadata) {
    rl_text out = {.arena = arena};
    rl_struct file = {.out = &out};
    size_t rows = 0;
    for (size_t i = 0; i < groups; i++)
        rows += columns.items[0].chunks[i].rows;
    rl_struct_i32(&file, 1, 1);
    add_schema(&file, columns);
    rl_struct_i64(&file, 3, (int64_t)rows);
    rl_struct_list(&file, 4, RL_WIRE_STRUCT, groups);
    for (size_t i = 0; i < groups; i++)
        add_group(&out, columns, i);
    add_metadata(&file, metadata);
    rl_struct_binary(&file, 6, rl_slice_of("racklens version " RL_VERSION " (build store)"));
    add_orders(&file, columns.count);
    rl_struct_end(&file);

    uint32_t length = (uint32_t)out.length;
    rl_text_append(&out, (rl_slice){(const char *)&length, sizeof length});
    rl_text_append(&out, rl_slice_of(RL_PARQUET_MAGIC));
    return (rl_slice){out.data, out.length};
}
