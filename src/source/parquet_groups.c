#include "source/parquet_groups.h"

#include "source/proof.h"

enum { ROLE_TIME, ROLE_VALUE, ROLE_KEY };

static int role_of(const rl_source_column *column) {
    return column->reading == RL_READ_TIME   ? ROLE_TIME
           : column->reading <= RL_READ_LIST ? ROLE_KEY
                                             : ROLE_VALUE;
}

static bool is_left_out(const rl_parquet_groups *all, const rl_source_column *column) {
    return column->reading == RL_READ_RESIDUE && !all->has_residues;
}

static bool suits(const rl_parquet_column *stored, int role, bool has_zone) {
    bool is_as_stored = stored->meaning == RL_PARQUET_AS_STORED;
    if (role == ROLE_KEY)
        return stored->type == RL_PARQUET_BYTES &&
               (is_as_stored || stored->meaning == RL_PARQUET_TEXT);
    if (role == ROLE_VALUE)
        return is_as_stored &&
               (rl_parquet_is_whole(stored->type) || stored->type == RL_PARQUET_FLOAT ||
                stored->type == RL_PARQUET_DOUBLE);
    return rl_parquet_is_whole(stored->type) &&
           (is_as_stored || stored->meaning == RL_PARQUET_INSTANT ||
            (stored->meaning == RL_PARQUET_LOCAL_TIME && !has_zone));
}

static bool add_group(rl_parquet_groups *all, rl_arena *arena, rl_parquet_group group) {
    for (size_t i = 0; i < all->column_count; i++)
        if (group.chunks[i].rows < 0 || group.chunks[i].rows != group.chunks[0].rows)
            return false;
    if (!rl_are_proven_outside(group.chunks[0].statistics, group.per_second, 1, all->from_us,
                               all->to_us)) {
        RL_PUSH(arena, &all->groups, group);
        all->may_lack_time |= group.chunks[0].statistics.may_be_null;
        all->rows += (size_t)group.chunks[0].rows;
    }
    return true;
}

static bool add_groups(rl_parquet_groups *all, rl_arena *arena, const rl_parquet_footer *footer,
                       const rl_plain_file *file, bool has_zone) {
    rl_parquet_group group = {.path = file->path};
    const rl_parquet_column *stored[RL_MOST_PAGED_COLUMNS];
    size_t count = 0;
    for (int role = ROLE_TIME; role <= ROLE_KEY; role++) {
        all->first_key = count;
        RL_EACH (column, file->columns) {
            if (role_of(column) != role || is_left_out(all, column))
                continue;
            stored[count] = rl_parquet_footer_column(footer, column->name);
            if (!stored[count] || !suits(stored[count], role, has_zone))
                return false;
            group.columns[count++] = column;
        }
    }
    all->column_count = count;
    group.per_second = count ? rl_proven_per_second(stored[0], group.columns[0]->epoch_unit) : 0;
    bool is_usual = group.per_second >= 1;
    rl_parquet_chunks chunks = rl_parquet_footer_chunks(arena, footer, stored, count);
    for (size_t i = 0; is_usual && i < chunks.count; i += count) {
        group.chunks = chunks.items + i;
        is_usual = add_group(all, arena, group);
    }
    return is_usual;
}

static bool may_have_residues(const rl_parquet_footer *footer, const rl_plain_file *file) {
    RL_EACH (column, file->columns) {
        const rl_parquet_column *stored = rl_parquet_footer_column(footer, column->name);
        bool is_exact =
            stored && suits(stored, ROLE_VALUE, false) &&
            (stored->type != RL_PARQUET_INT64 ||
             (stored->statistics.least > -0x1p53 && stored->statistics.greatest < 0x1p53));
        if (column->reading == RL_READ_RESIDUE && !is_exact)
            return true;
    }
    return false;
}

static bool add_file(rl_parquet_groups *all, rl_arena *arena, const rl_plain_file *file,
                     bool has_zone) {
    rl_arena scratch = {0};
    rl_parquet_footer footer;
    bool is_usual = file->columns.count <= RL_MOST_PAGED_COLUMNS &&
                    rl_parquet_footer_read(&footer, &scratch, file->path);
    bool brings_residues = is_usual && !all->has_residues && may_have_residues(&footer, file);
    all->has_residues |= brings_residues;
    is_usual = is_usual && !brings_residues && add_groups(all, arena, &footer, file, has_zone);
    rl_arena_release(&scratch);
    return is_usual;
}

static bool add_files(rl_parquet_groups *all, rl_arena *arena, const rl_plain_parquet *plain,
                      const rl_db *db) {
    all->groups.items = NULL;
    all->groups.count = all->rows = 0;
    RL_EACH (file, plain->files)
        if (rl_db_cancelled(db) || !add_file(all, arena, file, plain->has_zone))
            return false;
    return plain->files.count > 0;
}

bool rl_parquet_groups_list(rl_parquet_groups *out, rl_arena *arena, const rl_plain_parquet *plain,
                            const rl_db *db) {
    *out = (rl_parquet_groups){.from_us = plain->is_bounded ? plain->from_us : INT64_MIN,
                               .to_us = plain->is_bounded ? plain->to_us : INT64_MAX};
    /* The first file with residues stops the list, since those before it need that column too. */
    if (!add_files(out, arena, plain, db) &&
        !(out->has_residues && add_files(out, arena, plain, db)))
        return false;
    size_t stored = 0;
    RL_EACH (column, plain->files.items[0].columns)
        if (role_of(column) == ROLE_VALUE)
            RL_PUSH(arena, &out->slots, is_left_out(out, column) ? RL_ZEROS : stored++);
    return true;
}
