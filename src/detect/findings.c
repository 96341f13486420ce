/* From scores to an alarm. */
#include "detect/rules.h"

#include "base/arena.h"

#include <math.h>
#include <string.h>

const char *const rl_detector_names[RL_DETECTOR_COUNT] = {"non_finite", "range", "slom", "temporal",
                                                          "predict"};

static bool comes_first(const int64_t a[RL_AXES], const int64_t b[RL_AXES]) {
    for (int axis = RL_AXES - 1; axis >= 0; axis--)
        if (a[axis] != b[axis])
            return a[axis] < b[axis];
    return false;
}

static bool outdoes(const rl_finding *highest, double score, const int64_t at[RL_AXES]) {
    return score > highest->score ||
           (score == highest->score && score > 0 && comes_first(at, highest->at));
}

void rl_finding_raise(rl_finding *highest, double score, const int64_t at[RL_AXES]) {
    if (!outdoes(highest, score, at))
        return;
    highest->score = score;
    memcpy(highest->at, at, sizeof highest->at);
}

static bool is_alarm(const rl_finding *finding) {
    return isinf(finding->score) || (finding->score > 0 && finding->score > finding->limit);
}

void rl_findings_merge(rl_findings *into, const rl_findings *other) {
    /* Those that are surest of the point come first. */
    static const rl_detector by_trust[] = {RL_DETECT_NON_FINITE, RL_DETECT_RANGE, RL_DETECT_PREDICT,
                                           RL_DETECT_TEMPORAL, RL_DETECT_SLOM};
    into->is_suspect = false;
    for (size_t i = 0; i < RL_COUNT_OF(by_trust); i++) {
        rl_finding *ours = &into->highest[by_trust[i]];
        const rl_finding *theirs = &other->highest[by_trust[i]];
        if (outdoes(ours, theirs->score, theirs->at) || (ours->score == 0 && ours->limit == 0))
            *ours = *theirs;
        ours->detector = by_trust[i];
        if (!into->is_suspect && is_alarm(ours)) {
            into->is_suspect = true;
            into->alarm = *ours;
        }
    }
}
