/* The files beneath a probe's root. A path is absolute and leaves the root out. What is returned
 * lasts until the end of the sample. */
#ifndef RL_COLLECT_TREE_H
#define RL_COLLECT_TREE_H

#include "collect/probe.h"

RL_PRINTF(2, 3) const char *rl_tree_path(rl_probe *probe, const char *format, ...);

/* A whole file, followed by a NUL. */
RL_MUST_CHECK rl_status rl_tree_read(rl_slice *out, rl_probe *probe, const char *path,
                                     rl_error *err);
/* The file `name` in `folder`, without blanks around; empty if it cannot be read. */
rl_slice rl_tree_text(rl_probe *probe, const char *folder, const char *name);
/* The same, if it is a count. */
bool rl_tree_count(uint64_t *out, rl_probe *probe, const char *folder, const char *name);

/* As access(2). */
RL_MUST_CHECK rl_status rl_tree_access(rl_probe *probe, const char *path, int mode, rl_error *err);
bool rl_tree_has(rl_probe *probe, const char *folder, const char *name);

/* The paths that match a shell pattern, with numbers inside names in numeric order. If there are
 * none, `err` says why. */
rl_strings rl_tree_find(rl_probe *probe, const char *pattern, rl_error *err);
/* The last name in `path`, or the one that is `up` folders above it. */
rl_slice rl_tree_name(const char *path, size_t up);

#endif
