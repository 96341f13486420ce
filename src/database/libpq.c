#include "database/libpq.h"

#include "base/secret.h"
#include "base/time.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>

enum { NAP_MS = 50, DEFAULT_CONNECT_TIMEOUT_S = 30 };

/* Connection strings */

static const char *option_value(const PQconninfoOption *options, const char *keyword) {
    for (; options && options->keyword; options++)
        if (rl_equal(options->keyword, keyword))
            return options->val;
    return NULL;
}

static bool is_uri(const char *text) {
    rl_slice rest = rl_slice_of(text);
    return rl_slice_strip_start(&rest, "postgresql://") ||
           rl_slice_strip_start(&rest, "postgres://");
}

/* The first keyword decides, so that a fault further on does not make it a file's name. */
bool rl_is_server(const char *text) {
    const char *sign = strchr(text, '=');
    if (is_uri(text) || !sign)
        return is_uri(text);
    rl_arena scratch = {0};
    PQconninfoOption *options =
        PQconninfoParse(rl_copy(&scratch, (rl_slice){text, (size_t)(sign - text) + 1}), NULL);
    bool is_known = options != NULL;
    PQconninfoFree(options);
    rl_arena_release(&scratch);
    return is_known;
}

/* libpq's own complaint is not shown, since it quotes the text. */
rl_status rl_pq_check_address(const char *server, rl_error *err) {
    PQconninfoOption *options = PQconninfoParse(server, NULL);
    bool is_sound = options != NULL;
    bool has_password = rl_password_in(server) || option_value(options, "password") ||
                        option_value(options, "sslpassword");
    PQconninfoFree(options);
    if (has_password) {
        rl_error_set(err, RL_ERR_INPUT, NULL, "the server's address must not hold a password");
        rl_error_hint(err, "put it in ~/.pgpass or $PGPASSWORD");
        return RL_ERR_INPUT;
    }
    if (is_sound)
        return RL_OK;
    rl_error_set(err, RL_ERR_INPUT, NULL, "the server's address is not one that PostgreSQL reads");
    rl_error_hint(err, "write 'host=HOST dbname=NAME user=USER' or postgresql://USER@HOST/NAME");
    return RL_ERR_INPUT;
}

/* Failures */

/* libpq's messages run over several lines. */
static const char *one_line(rl_arena *arena, const char *message) {
    rl_strings lines = {0};
    for (rl_slice rest = rl_slice_of(message); rest.data;) {
        rl_slice line = rl_slice_trim(rl_slice_cut(&rest, '\n'));
        if (line.length)
            rl_strings_add(arena, &lines, rl_copy(arena, line));
    }
    return rl_join(arena, lines, "; ");
}

rl_status rl_pq_failure(const rl_database *database, const PGresult *result, rl_error *err) {
    const char *primary = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    const char *hint = PQresultErrorField(result, PG_DIAG_MESSAGE_HINT);
    const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    /* Class 08 is a lost connection, and those from 53 on are the server's own troubles. */
    bool is_input = state && strncmp(state, "08", 2) != 0 && state[0] != '5' && state[0] != 'X';
    rl_arena scratch = {0};
    rl_error_set(err, is_input ? RL_ERR_INPUT : RL_ERR_SYSTEM, NULL, "PostgreSQL: %s",
                 one_line(&scratch, primary ? primary : PQerrorMessage(database->handle)));
    if (hint)
        rl_error_hint(err, "%s", one_line(&scratch, hint));
    rl_arena_release(&scratch);
    return is_input ? RL_ERR_INPUT : RL_ERR_SYSTEM;
}

/* Connecting */

/* Says whether the socket became ready within a short while. */
static bool nap(const rl_database *database, short events) {
    struct pollfd socket = {.fd = PQsocket(database->handle), .events = events};
    return poll(&socket, 1, NAP_MS) > 0;
}

/* libpq applies this setting only when it blocks. 0 is no limit. */
static long connect_timeout_s(PGconn *connection) {
    PQconninfoOption *options = PQconninfo(connection);
    const char *text = option_value(options, "connect_timeout");
    long seconds = text ? strtol(text, NULL, 10) : DEFAULT_CONNECT_TIMEOUT_S;
    PQconninfoFree(options);
    return seconds;
}

static rl_status await_connection(rl_database *database, rl_error *err) {
    PGconn *connection = database->handle;
    long timeout_s = connect_timeout_s(connection);
    double began_s = rl_steady_s();
    PostgresPollingStatusType state =
        PQstatus(connection) == CONNECTION_BAD ? PGRES_POLLING_FAILED : PGRES_POLLING_WRITING;
    while (state != PGRES_POLLING_OK && state != PGRES_POLLING_FAILED) {
        if (rl_database_poll(database, err) != RL_OK)
            return RL_ERR_CANCELLED;
        if (timeout_s > 0 && rl_steady_s() - began_s > (double)timeout_s)
            return rl_fail(err, RL_ERR_SYSTEM, NULL,
                           "PostgreSQL: no answer from %s, port %s, in %ld s", PQhost(connection),
                           PQport(connection), timeout_s);
        if (nap(database, state == PGRES_POLLING_READING ? POLLIN : POLLOUT))
            state = PQconnectPoll(connection);
    }
    if (state == PGRES_POLLING_OK && PQsetnonblocking(connection, 1) == 0)
        return RL_OK;
    rl_status status = rl_pq_failure(database, NULL, err);
    if (PQconnectionNeedsPassword(connection))
        rl_error_hint(err, "put the password in ~/.pgpass or $PGPASSWORD");
    return status;
}

static void ignore_notice(void *context, const char *message) {
    (void)context;
    (void)message;
}

rl_status rl_pq_connect(rl_database *database, rl_error *err) {
    const char *server = database->options.address;
    rl_status status = rl_pq_check_address(server, err);
    if (status != RL_OK)
        return status;
    const char *keywords[] = {"fallback_application_name", "dbname", "client_encoding", NULL};
    const char *values[] = {"racklens", server, "UTF8", NULL};
    database->handle = PQconnectStartParams(keywords, values, true);
    if (!database->handle)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "out of memory");
    PQsetNoticeProcessor(database->handle, ignore_notice, NULL);
    return await_connection(database, err);
}

void rl_pq_disconnect(rl_database *database) {
    PGconn *connection = database->handle;
    /* A server notices a closed connection only when it next has a row to send. */
    if (PQtransactionStatus(connection) == PQTRANS_ACTIVE) {
        char ignored[256];
        PGcancel *request = PQgetCancel(connection);
        if (request)
            PQcancel(request, ignored, sizeof ignored);
        PQfreeCancel(request);
    }
    PQfinish(connection);
}

/* Commands */

static rl_status await(rl_database *database, short events, rl_error *err) {
    if (rl_database_poll(database, err) != RL_OK)
        return RL_ERR_CANCELLED;
    if (nap(database, events) && !PQconsumeInput(database->handle))
        return rl_pq_failure(database, NULL, err);
    return RL_OK;
}

rl_status rl_pq_flush(rl_database *database, rl_error *err) {
    rl_status status = RL_OK;
    for (int left = 0; status == RL_OK && (left = PQflush(database->handle));)
        status =
            left < 0 ? rl_pq_failure(database, NULL, err) : await(database, POLLIN | POLLOUT, err);
    return status;
}

rl_status rl_pq_result(PGresult **out, rl_database *database, rl_error *err) {
    *out = NULL;
    rl_status status = rl_pq_flush(database, err);
    while (status == RL_OK && PQisBusy(database->handle))
        status = await(database, POLLIN, err);
    if (status != RL_OK)
        return status;
    PGresult *result = PQgetResult(database->handle);
    if (!result || PQresultStatus(result) != PGRES_FATAL_ERROR) {
        *out = result;
        return RL_OK;
    }
    status = rl_pq_failure(database, result, err);
    PQclear(result);
    return status;
}

rl_status rl_pq_finish(PGresult **out, rl_database *database, int was_sent, rl_error *err) {
    PGresult *last = NULL;
    PGresult *result = NULL;
    rl_status status = was_sent > 0 ? RL_OK : rl_pq_failure(database, NULL, err);
    while (status == RL_OK && (status = rl_pq_result(&result, database, err)) == RL_OK && result) {
        PQclear(last);
        last = result;
        if (PQresultStatus(result) == PGRES_COPY_IN)
            break;
    }
    if (out && status == RL_OK)
        *out = last;
    else
        PQclear(last);
    return status;
}
