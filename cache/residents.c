#include "cache/residents.h"

#include "base/bits.h"
#include "base/error.h"
#include "base/hash.h"

#include <stdlib.h>

void slf_residents_init(resident_set *set, const slf_allocator *allocator, uint64_t limit) {
    *set = (resident_set){
        .allocator = allocator_or_default(allocator), .limit = limit, .sweep_at = limit};
    set->sightings.nodes.allocator = set->allocator;
}

static void destroy_program(resident_set *set, known_program *program) {
    slf_overrides_release(program->overrides, &set->allocator);
    slf_mutex_destroy(&program->mutex);
    slf_release(&set->allocator, program);
}

static uint64_t size_of_program(const known_program *program) {
    uint64_t size = sizeof *program + 4 * sizeof(slf_map_slot);
    for (const known_override *each = program->overrides; each; each = each->next)
        size += each->spirv.size;
    return size;
}

static slf_status add_program(resident_set *set, record_store *store, slf_hash id,
                              known_program **program, slf_error *error) {
    known_program *made = slf_allocate(&set->allocator, sizeof *made);
    if (!made)
        return fail_for_memory(error);
    *made = (known_program){.id = id, .same_map_key = map_get(&set->programs, id.low)};
    slf_mutex_init(&made->mutex);
    if (slf_overrides_load(store, id, &made->overrides, NULL) != SLF_OK ||
        !slf_map_put(&set->programs, &set->allocator, id.low, made)) {
        destroy_program(set, made);
        return fail_for_memory(error);
    }
    set->size += size_of_program(made);
    *program = made;
    return SLF_OK;
}

slf_status slf_residents_visit(resident_set *set, record_store *store, slf_hash id,
                               known_program **program, slf_error *error) {
    known_program *found = map_get(&set->programs, id.low);
    while (found && !hashes_equal(found->id, id))
        found = found->same_map_key;
    if (!found)
        TRY(add_program(set, store, id, &found, error));
    found->visitors++;
    *program = found;
    return SLF_OK;
}

static void remove_if_unused(resident_set *set, known_program *program) {
    if (program->newest || program->visitors)
        return;
    slf_map_slot *slot = map_probe(&set->programs, program->id.low);
    known_program *before = slot->value;
    if (before != program) {
        while (before->same_map_key != program)
            before = before->same_map_key;
        before->same_map_key = program->same_map_key;
    } else if (program->same_map_key) {
        slot->value = program->same_map_key;
    } else {
        slf_map_remove(&set->programs, program->id.low);
    }
    set->size -= size_of_program(program);
    destroy_program(set, program);
}

slf_status slf_residents_add(resident_set *set, known_program *program, shader_variant *variant,
                             slf_error *error) {
    if (!LIST_APPEND(&set->allocator, &set->variants, variant))
        return fail_for_memory(error);
    variant->program = program;
    variant->older = program->newest;
    variant->link = &program->newest;
    if (variant->older)
        variant->older->link = &variant->older;
    program->newest = variant;
    set->size += variant->size;
    return SLF_OK;
}

static void evict(resident_set *set, shader_variant *variant) {
    known_program *program = variant->program;
    *variant->link = variant->older;
    if (variant->older)
        variant->older->link = variant->link;
    set->size -= variant->size;
    slf_variant_destroy(variant, &set->allocator);
    remove_if_unused(set, program);
}

static int by_last_use(const void *left, const void *right) {
    uint64_t a = (*(shader_variant *const *)left)->last_used;
    uint64_t b = (*(shader_variant *const *)right)->last_used;
    return (a > b) - (a < b);
}

// Sightings point to programs and cannot be taken out singly, so they all start afresh.
static void sweep(resident_set *set) {
    slf_sightings_release(&set->sightings);
    shader_variant **variants = set->variants.items;
    size_t kept = 0;
    if (set->variants.count)
        qsort(variants, set->variants.count, sizeof(shader_variant *), by_last_use);
    for (size_t i = 0; i < set->variants.count; i++) {
        if (set->size > set->limit / 2 &&
            variants[i]->holds_given == shared_load(&variants[i]->releases))
            evict(set, variants[i]);
        else
            variants[kept++] = variants[i];
    }
    set->variants.count = kept;
    // Where much is held, sweeping again soon would gain nothing.
    set->sweep_at = MAX(set->limit, 2 * set->size);
}

void slf_residents_leave(resident_set *set, known_program *program) {
    program->visitors--;
    remove_if_unused(set, program);
    if (set->size + set->sightings.size > set->sweep_at)
        sweep(set);
}

void slf_residents_release(resident_set *set) {
    for (size_t i = 0; i < set->variants.count; i++)
        evict(set, set->variants.items[i]);
    slf_release(&set->allocator, set->variants.items);
    slf_map_release(&set->programs, &set->allocator);
    slf_sightings_release(&set->sightings);
}
