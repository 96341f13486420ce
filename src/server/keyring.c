#include "server/keyring.h"

#include <string.h>

typedef struct keyring {
    rl_arena arena;
    rl_index hashes;
    RL_ARRAY(rl_credential) credentials; /* in the order of the hashes */
} keyring;

static void destroy_keyring(void *content) {
    rl_arena_release(&((keyring *)content)->arena);
}

/* A scope that this racklens does not know allows nothing. */
static void add_token(keyring *ring, rl_token token) {
    rl_credential credential = {.name = token.name, .expires_us = token.expires_us};
    if (rl_scope_parse(&credential.scope, &ring->arena, token.scope, NULL) == RL_OK &&
        rl_index_add(&ring->hashes, &ring->arena, rl_slice_of(token.hash)) ==
            ring->credentials.count)
        RL_PUSH(&ring->arena, &ring->credentials, credential);
}

static rl_status make_keyring(rl_edition *edition, void *context, rl_error *err) {
    rl_server *server = context;
    rl_arena arena = {0};
    keyring *ring = RL_NEW(&arena, keyring);
    ring->arena = arena;
    rl_tokens tokens;
    rl_status status =
        rl_ledger_tokens(&tokens, &edition->version, &ring->arena, server->ledger, err);
    if (status != RL_OK) {
        destroy_keyring(ring);
        return status;
    }
    RL_EACH (token, tokens)
        add_token(ring, *token);
    char hash[RL_HASH_TEXT_SIZE];
    if (server->options.admin_token)
        add_token(ring, (rl_token){.name = "$RACKLENS_ADMIN_TOKEN",
                                   .scope = "admin",
                                   .hash = rl_token_hash(hash, server->options.admin_token)});
    edition->content = ring;
    edition->destroy = destroy_keyring;
    return RL_OK;
}

/* The time that this takes could tell of a hash, but that tells nothing of its token. */
static const rl_credential *look_up(const keyring *ring, const char *secret) {
    char hash[RL_HASH_TEXT_SIZE];
    size_t index = rl_index_find(&ring->hashes, rl_slice_of(rl_token_hash(hash, secret)));
    return index < ring->credentials.count ? &ring->credentials.items[index] : NULL;
}

rl_status rl_keyring_find(const rl_credential **out, rl_edition **edition, rl_server *server,
                          const char *secret, rl_error *err) {
    rl_status status = rl_latest_borrow(
        edition, &server->keyring, rl_ledger_version(server->ledger), make_keyring, server, err);
    if (status != RL_OK)
        return status;
    const char *colon = strchr(secret, ':');
    *out = look_up((*edition)->content, secret);
    if (!*out && colon)
        *out = look_up((*edition)->content, colon + 1);
    return RL_OK;
}
