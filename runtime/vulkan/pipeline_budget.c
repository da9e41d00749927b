// Evicts the pipelines that have gone longest unused, with the programs and layouts behind them.
// That waits for the device and the jobs, so it makes room for many new ones at once.
#include "runtime/vulkan/renderer.h"

static uint64_t total_cost(const pipeline_state *state) {
    uint64_t cost = 0;
    for (unsigned kind = 0; kind < PIPELINE_TABLES; kind++)
        cost += state->tables[kind].cost;
    return cost;
}

static uint64_t cost_since(const pipeline_state *state, uint64_t time) {
    uint64_t cost = 0;
    for (unsigned kind = 0; kind < PIPELINE_TABLES; kind++)
        for (const intern_link *link = state->tables[kind].newest; link; link = link->older)
            cost += link->used >= time ? link->cost : 0;
    return cost;
}

static void keep_as_long(const void *needed, const void *user) {
    if (needed)
        link_of(needed)->used = MAX(link_of(needed)->used, link_of(user)->used);
}

// After this, nothing is older than an object that uses it. Returns the newest pipeline's time.
static uint64_t pass_on_uses(const intern_table *tables) {
    uint64_t newest = 0;
    for (const pipeline *each = newest_interned(&tables[PIPELINES]); each;
         each = older_interned(each)) {
        newest = MAX(newest, link_of(each)->used);
        for (unsigned i = 0; i < PART_COUNT; i++)
            keep_as_long(each->libraries[i], each);
    }
    for (const pipeline *each = newest_interned(&tables[PIPELINES]); each;
         each = older_interned(each)) {
        keep_as_long(each->layout, each);
        keep_as_long(each->key.vertices, each);
        for (unsigned set = 0; set < SET_COUNT; set++)
            keep_as_long(each->key.programs[set], each);
    }
    for (const pipeline_layout *each = newest_interned(&tables[PIPELINE_LAYOUTS]); each;
         each = older_interned(each))
        for (unsigned set = 0; set < SET_COUNT; set++)
            keep_as_long(each->sets[set], each);
    for (const program *each = newest_interned(&tables[PROGRAMS]); each;
         each = older_interned(each))
        keep_as_long(each->interned_layout, each);
    return newest;
}

// The earliest time since which no more than `cost` was used.
static uint64_t find_cut(const slf_vulkan *vk, uint64_t cost) {
    uint64_t early = 0, late = vk->intern_clock + 1;
    while (early < late) {
        uint64_t middle = early + (late - early) / 2;
        if (cost_since(&vk->pipelines, middle) > cost)
            early = middle + 1;
        else
            late = middle;
    }
    return late;
}

bool slf_vk_pipelines_fit_budget(const slf_vulkan *vk) {
    return total_cost(&vk->pipelines) <=
           MAX(vk->options.pipeline_budget, vk->pipelines.cost_after_eviction * 4 / 3);
}

slf_status slf_vk_tidy_pipelines(slf_vulkan *vk) {
    if (slf_vk_pipelines_fit_budget(vk))
        return SLF_OK;
    pipeline_state *state = &vk->pipelines;
    TRY(slf_vk_drain(vk));
    slf_job_queue_drain(state->jobs);
    const uint64_t budget = vk->options.pipeline_budget, newest = pass_on_uses(state->tables);
    uint64_t cut = find_cut(vk, budget / 4 * 3);
    // A pipeline that is over the budget by itself must not be compiled again for each draw.
    if (cost_since(state, newest + 1) <= budget / 4)
        cut = MIN(cut, newest);
    for (unsigned kind = 0; kind < PIPELINE_TABLES; kind++)
        slf_vk_sweep_interned(vk, &state->tables[kind], cut);
    state->cost_after_eviction = total_cost(state);
    state->evictions++;
    vk->geometry.plan = NULL;
    return slf_vk_limit_driver_cache(vk, budget);
}
