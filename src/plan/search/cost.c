#include "plan/search/internal.h"

#include <string.h>

bool rl_datasets_has(rl_datasets set, const rl_dataset *dataset) {
    RL_EACH (member, set)
        if (*member == dataset)
            return true;
    return false;
}

bool rl_datasets_equal(rl_datasets a, rl_datasets b) {
    return a.count == b.count &&
           (!a.count || memcmp(a.items, b.items, a.count * sizeof *a.items) == 0);
}

rl_datasets rl_datasets_with(rl_arena *arena, rl_datasets set, rl_datasets more) {
    rl_datasets both = {RL_NEW_ARRAY(arena, const rl_dataset *, set.count + more.count), 0};
    size_t i = 0;
    size_t j = 0;
    while (i < set.count || j < more.count) {
        bool takes_first =
            j == more.count || (i < set.count && set.items[i]->index <= more.items[j]->index);
        const rl_dataset *next = takes_first ? set.items[i++] : more.items[j++];
        if (!both.count || both.items[both.count - 1] != next)
            both.items[both.count++] = next;
    }
    return both;
}

int rl_cost_compare(const rl_cost *a, const rl_cost *b) {
    const int differences[] = {
        a->timeless - b->timeless,
        a->divides - b->divides,
        a->derivations - b->derivations,
        (int)a->datasets.count - (int)b->datasets.count,
        a->interpolations - b->interpolations,
        a->coarseness - b->coarseness,
    };
    for (size_t i = 0; i < RL_COUNT_OF(differences); i++)
        if (differences[i])
            return differences[i];
    return 0;
}

rl_cost rl_cost_of(rl_search *search, const rl_dataset *dataset) {
    return (rl_cost){.derivations = dataset->sql != NULL,
                     .datasets =
                         rl_datasets_with(search->arena, search->inputs[dataset->index].datasets,
                                          (rl_datasets){&dataset, 1})};
}

rl_cost rl_cost_after(rl_search *search, rl_cost cost, const rl_route *route) {
    RL_EACH (link, route->links) {
        cost.datasets = rl_datasets_with(search->arena, cost.datasets,
                                         rl_cost_of(search, link->table->dataset).datasets);
        cost.interpolations += link->table->shape->timing == RL_SAMPLES;
    }
    return cost;
}
