/* A store's part in a catalog: the definitions that it keeps, and its tables as datasets. Every
 * function that gives false has set the error. */
#ifndef RL_CATALOG_STORE_H
#define RL_CATALOG_STORE_H

#include "catalog/sections.h"
#include "store/schema.h"

typedef struct rl_definition {
    const char *section;
    rl_declaration declaration;
} rl_definition;

typedef struct rl_catalog_store {
    const char *path;            /* NULL if the catalog has no store */
    rl_location where;           /* that names it */
    const rl_node *declarations; /* what the catalog says of its tables, or NULL */
    const char *folder;          /* of that catalog */

    rl_store_tables tables;
    RL_ARRAY(rl_definition) definitions;
} rl_catalog_store;

/* Reads a `store:` entry, unless it is NULL. */
bool rl_load_store_entry(rl_catalog_store *out, const rl_reader *reader, rl_declaration item);
/* Reads the store itself. */
bool rl_read_store(rl_catalog_store *store, const rl_reader *reader);
/* Whether the dataset of that name has been imported, so that its tables stand for it. */
bool rl_is_imported(const rl_catalog_store *store, const rl_reader *reader, const char *dataset);
bool rl_load_store_tables(rl_catalog *catalog, const rl_reader *reader,
                          const rl_catalog_store *store);

/* store_columns.c. `declared` is the catalog's own `columns` for the table, or NULL. */
bool rl_load_store_columns(rl_catalog *catalog, rl_dataset *dataset, const rl_reader *reader,
                           const rl_store_table *table, const rl_node *declared);

#endif
