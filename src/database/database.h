/* A connection to a SQLite file or a PostgreSQL server. One thread at a time uses it, and `err` is
 * never NULL in this layer. docs/databases.md has the rules. */
#ifndef RL_DATABASE_DATABASE_H
#define RL_DATABASE_DATABASE_H

#include "base/text.h"

typedef enum rl_database_kind {
    RL_NO_DATABASE,
    RL_SQLITE,
    RL_POSTGRES,
    RL_PYTHON, /* this and the next have no connection here: see database/module.h */
    RL_CASSANDRA,
} rl_database_kind;

typedef struct rl_database rl_database;

typedef struct rl_database_options {
    rl_database_kind kind;
    const char *address; /* a file, or a connection string or URI */
    bool writes;         /* else it is read-only, and a SQLite file must exist */
    /* Asked about 20 times a second during any wait. True fails the call with RL_ERR_CANCELLED, and
     * stops the server's work. May be NULL. */
    bool (*is_cancelled)(const void *context);
    const void *context;
} rl_database_options;

/* By a dataset's `format`, which may be NULL. */
rl_database_kind rl_database_kind_named(const char *format);
bool rl_is_module(rl_database_kind kind);
/* Whether its address is a server's, and not a file. */
bool rl_has_server(rl_database_kind kind);
/* Whether a file that starts with `head` is a SQLite database. */
bool rl_sqlite_recognises(rl_slice head);
/* Whether `text` is meant as a PostgreSQL connection string or URI, sound or not. */
bool rl_is_server(const char *text);
bool rl_is_cassandra(const char *text);
/* Fails, with RL_ERR_INPUT and no location, if the address is unsound or holds a password. The
 * message shows no part of it. */
RL_MUST_CHECK rl_status rl_address_check(rl_database_kind kind, const char *address, rl_error *err);

/* Connects, and begins the one transaction that all its work belongs to. */
RL_MUST_CHECK rl_status rl_database_open(rl_database **out, const rl_database_options *options,
                                         rl_error *err);
/* Undoes whatever was not committed. Accepts NULL. */
void rl_database_close(rl_database *database);

#endif
