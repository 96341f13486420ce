/* Reading each section of a catalog. Every function that gives false or NULL has set the error. */
#ifndef RL_CATALOG_SECTIONS_H
#define RL_CATALOG_SECTIONS_H

#include "catalog/catalog.h"
#include "catalog/document.h"

/* An entry of a section, from whichever file. */
typedef struct rl_declaration {
    const rl_entry *entry;
    const char *folder; /* of its file, absolute; NULL for the built-in dictionary */
} rl_declaration;

typedef RL_ARRAY(rl_declaration) rl_section;

/* In the order in which they must be read. Within a section, order does not matter. */
bool rl_load_units(rl_catalog *catalog, const rl_reader *reader, rl_section units);
bool rl_load_dimensions(rl_catalog *catalog, const rl_reader *reader, rl_section dimensions);
/* For the dimension whose `patterns:` is `key`. */
bool rl_load_patterns(rl_catalog *catalog, const rl_reader *reader, rl_section patterns,
                      const char *key);
bool rl_load_datasets(rl_catalog *catalog, const rl_reader *reader, rl_section datasets);
bool rl_load_rules(rl_catalog *catalog, const rl_reader *reader, rl_section rules);

/* What a dataset and a SQL rule have in common. The first adds it to the catalog and reads its
 * clock; the last follows once it has its columns. */
rl_dataset *rl_dataset_begin(rl_catalog *catalog, const rl_reader *reader, const rl_entry *entry);
bool rl_load_column(rl_dataset *dataset, const rl_dictionary *dictionary, const rl_reader *reader,
                    rl_entry entry);
/* Takes the last column away again if another says the same. Sets no error. */
bool rl_keep_last_column(rl_dataset *dataset, rl_arena *arena);
bool rl_dataset_finish(rl_dataset *dataset, const rl_reader *reader, const rl_entry *entry);

/* A copy with '_' for all but letters and digits. */
char *rl_plain_name(rl_arena *arena, const char *text);

bool rl_load_name_rules(rl_dataset *dataset, const rl_reader *reader, rl_declaration item);

/* Call it just before reading the file, so that a later change makes the catalog stale. */
void rl_remember_file(rl_arena *arena, rl_strings *stamps, const char *path);
/* Gives the catalog's last dataset its columns, from its entry, its format and its files' names,
 * and finishes it. Each further table of its format becomes a dataset too. */
bool rl_load_tables(rl_catalog *catalog, rl_dataset *dataset, const rl_reader *reader,
                    const rl_entry *entry);
void rl_drop_stand_ins(rl_catalog *catalog);
/* Where no dataset knows of jobs, the job that an event names is simply its job. */
void rl_trust_namings(rl_catalog *catalog);

/* The dimension that the entry's text names. */
const rl_dimension *rl_read_dimension(const rl_dictionary *dictionary, const rl_reader *reader,
                                      const rl_entry *entry);

/* cache.c. Replaces `*out`, unless the entry is NULL. */
bool rl_load_cache(rl_cache_settings *out, const rl_reader *reader, rl_declaration item);

/* databases.c. Checks which keys the dataset has, given its format and paths. */
bool rl_check_database(const rl_dataset *dataset, const rl_reader *reader, const rl_node *node);

#endif
