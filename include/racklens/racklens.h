/* racklens/racklens.h: ask a question of a catalog and read the answer as Arrow.
 *
 * Catalogs and answers never change, so threads may share them. On failure `*out` is NULL. No
 * function keeps a pointer that it was given. */
#ifndef RACKLENS_RACKLENS_H
#define RACKLENS_RACKLENS_H

#include <racklens/error.h>

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

struct ArrowArrayStream; /* from racklens/arrow.h, or any Arrow library */

typedef struct rl_catalog rl_catalog;
typedef struct rl_answer rl_answer;

/* Such as "0.1.0". */
RL_API const char *rl_version(void);

/* Reads and validates the catalog at `path`, or the store if `path` is a folder. With NULL it is
 * $RACKLENS_CATALOG, else $RACKLENS_STORE, else the nearest racklens.yaml in this or a parent
 * folder, which the user or root must own, else the user's own store. */
RL_API RL_MUST_CHECK rl_status rl_catalog_open(rl_catalog **out, const char *path, rl_error *err);
/* Accepts NULL. Answers outlive their catalog. */
RL_API void rl_catalog_destroy(rl_catalog *catalog);

/* Plans and runs a question. `words` ends with NULL and is what follows `racklens query`, less the
 * options about files and display: {"power", "--by", "rack", NULL}. */
RL_API RL_MUST_CHECK rl_status rl_ask(rl_answer **out, const rl_catalog *catalog,
                                      const char *const *words, rl_error *err);
/* As rl_ask, but gives up with RL_ERR_CANCELLED soon after another thread or a signal handler makes
 * `*cancel` other than 0. A question that is nearly done may still be answered. Accepts NULL. */
RL_API RL_MUST_CHECK rl_status rl_ask_cancellable(rl_answer **out, const rl_catalog *catalog,
                                                  const char *const *words,
                                                  const volatile int *cancel, rl_error *err);
/* Runs a plan that `racklens explain --format json` wrote. */
RL_API RL_MUST_CHECK rl_status rl_run(rl_answer **out, const char *plan_json, rl_error *err);

/* Fills `out` with a new stream of all the rows, which the caller releases, before or after the
 * answer. All streams of an answer share its buffers, which nobody may write to. A measured column
 * has its units under the key "units" of its metadata. */
RL_API RL_MUST_CHECK rl_status rl_answer_stream(struct ArrowArrayStream *out, rl_answer *answer,
                                                rl_error *err);
/* What the answer rests on and leaves out, a sentence each; NULL past the last. Borrowed. */
RL_API const char *rl_answer_note(const rl_answer *answer, size_t index);
/* Accepts NULL. */
RL_API void rl_answer_destroy(rl_answer *answer);

#ifdef __cplusplus
}
#endif

#endif
