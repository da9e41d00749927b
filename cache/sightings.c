#include "cache/sightings.h"

#include "base/bits.h"
#include "base/hash.h"
#include "cache/reflection_check.h"

// A position is a byte offset in the code, or from this number on, in the companion.
#define IN_COMPANION 0x80000000U
#define NO_POSITION 0xffffffffU

enum { WORD_SIZE = 4 };

// The sizes are part of it because a program that runs to the end of its bytes would be another
// program if there were more of them.
typedef struct program_shape {
    uint32_t isa, stage, entry, origin;
    uint64_t code_size, companion_size;
} program_shape;

typedef struct tree_node {
    uint32_t position; // The word that a fork looks at. NO_POSITION in a leaf.
    uint32_t number;
    const struct tree_leaf *sample; // Any leaf at or below this node.
} tree_node;

typedef struct tree_leaf {
    tree_node node;
    program_shape shape;
    sighting seen;
    slf_bytes code, companion;
    const uint8_t *mask; // Of the code: zero in embedded constants. NULL when there are none.
} tree_leaf;

// Where a node hangs: under a key in one of the two maps.
typedef struct tree_link {
    slf_map *map;
    uint64_t key;
} tree_link;

static program_shape shape_of(const slf_program *program) {
    return (program_shape){program->isa,    program->stage,     program->entry,
                           program->origin, program->code.size, program->companion.size};
}

static uint32_t word_at(slf_bytes code, slf_bytes companion, uint32_t position) {
    slf_bytes part = position < IN_COMPANION ? code : companion;
    uint32_t offset = position & ~IN_COMPANION;
    return range_fits(offset, WORD_SIZE, part.size) ? load_le32(part.data + offset) : 0;
}

static uint64_t branch_key(const tree_node *fork, slf_bytes code, slf_bytes companion) {
    return (uint64_t)fork->number << 32 | word_at(code, companion, fork->position);
}

static bool equal_under_mask(const uint8_t *a, const uint8_t *b, const uint8_t *mask, size_t size) {
    uint64_t difference = 0;
    size_t at = 0;
    for (; at + EMBEDDED_CONSTANT_SIZE <= size; at += EMBEDDED_CONSTANT_SIZE)
        difference |= ((load_le64(a + at) ^ load_le64(b + at)) & load_le64(mask + at)) |
                      ((load_le64(a + at + 8) ^ load_le64(b + at + 8)) & load_le64(mask + at + 8));
    for (; at < size; at++)
        difference |= (uint8_t)((a[at] ^ b[at]) & mask[at]);
    return !difference;
}

static bool starts_with(slf_bytes whole, slf_bytes start) {
    return !start.size || memcmp(whole.data, start.data, start.size) == 0;
}

const sighting *slf_sightings_find(const sighting_tree *tree, const slf_program *program) {
    program_shape shape = shape_of(program);
    const tree_node *node = map_get(&tree->roots, slf_hash64(&shape, sizeof shape, 0));
    while (node && node->position != NO_POSITION)
        node = map_get(&tree->branches, branch_key(node, program->code, program->companion));
    const tree_leaf *leaf = (const tree_leaf *)node;
    if (!leaf || memcmp(&leaf->shape, &shape, sizeof shape) != 0 ||
        !starts_with(program->companion, leaf->companion))
        return NULL;
    bool same = starts_with(program->code, leaf->code) ||
                (leaf->mask && equal_under_mask(program->code.data, leaf->code.data, leaf->mask,
                                                leaf->code.size));
    return same ? &leaf->seen : NULL;
}

static tree_leaf *make_leaf(sighting_tree *tree, const slf_program *program, const sighting *seen,
                            const slf_reflection *reflection) {
    size_t code_size = seen->identity.code_size, companion_size = seen->identity.companion_size;
    uint32_t constant_count = reflection ? reflection->embedded_constant_count : 0;
    size_t size = sizeof(tree_leaf) + code_size * (constant_count ? 2 : 1) + companion_size;
    tree_leaf *leaf = arena_take(&tree->nodes, size);
    if (!leaf)
        return NULL;
    tree->size += size;
    uint8_t *code = (uint8_t *)(leaf + 1), *companion = code + code_size;
    uint8_t *mask = constant_count ? memset(companion + companion_size, 0xff, code_size) : NULL;
    for (uint32_t i = 0; i < constant_count; i++)
        memset(mask + reflection->embedded_constants[i], 0, EMBEDDED_CONSTANT_SIZE);
    if (code_size)
        memcpy(code, program->code.data, code_size);
    if (companion_size)
        memcpy(companion, program->companion.data, companion_size);
    *leaf = (tree_leaf){.node = {.position = NO_POSITION, .sample = leaf},
                        .shape = shape_of(program),
                        .seen = *seen,
                        .code = {code, code_size},
                        .companion = {companion, companion_size},
                        .mask = mask};
    return leaf;
}

static uint32_t mask_at(const tree_leaf *leaf, uint32_t at) {
    return leaf->mask ? load_le32(leaf->mask + at) : UINT32_MAX;
}

static uint32_t first_difference(const tree_leaf *a, const tree_leaf *b) {
    for (uint32_t at = 0; at + WORD_SIZE <= MIN(a->code.size, b->code.size); at += WORD_SIZE)
        if ((load_le32(a->code.data + at) ^ load_le32(b->code.data + at)) & mask_at(a, at) &
            mask_at(b, at))
            return at;
    for (uint32_t at = 0; at + WORD_SIZE <= MIN(a->companion.size, b->companion.size);
         at += WORD_SIZE)
        if (load_le32(a->companion.data + at) != load_le32(b->companion.data + at))
            return IN_COMPANION + at;
    return NO_POSITION;
}

// Follows the leaf's words down past the forks before `position`, and returns the last node met.
static const tree_node *descend(sighting_tree *tree, const tree_leaf *leaf, uint32_t position,
                                tree_link *link) {
    *link = (tree_link){&tree->roots, slf_hash64(&leaf->shape, sizeof leaf->shape, 0)};
    const tree_node *node = map_get(link->map, link->key);
    while (node && node->position < position) {
        *link = (tree_link){&tree->branches, branch_key(node, leaf->code, leaf->companion)};
        const tree_node *below = map_get(link->map, link->key);
        if (!below)
            break;
        node = below;
    }
    return node;
}

static bool hang(sighting_tree *tree, tree_link link, const tree_node *node) {
    tree->size += 4 * sizeof(slf_map_slot);
    return slf_map_put(link.map, &tree->nodes.allocator, link.key, (void *)node);
}

static bool hang_below(sighting_tree *tree, const tree_node *fork, const tree_node *node) {
    uint64_t key = branch_key(fork, node->sample->code, node->sample->companion);
    return hang(tree, (tree_link){&tree->branches, key}, node);
}

bool slf_sightings_add(sighting_tree *tree, const slf_program *program, const sighting *seen,
                       const slf_reflection *reflection) {
    tree_link link;
    tree_leaf *leaf = make_leaf(tree, program, seen, reflection);
    if (!leaf)
        return false;
    const tree_node *nearest = descend(tree, leaf, NO_POSITION, &link);
    uint32_t position = nearest ? first_difference(leaf, nearest->sample) : NO_POSITION;
    descend(tree, leaf, position, &link);
    const tree_node *displaced = map_get(link.map, link.key);
    if (!displaced || position == NO_POSITION)
        return hang(tree, link, &leaf->node);
    if (displaced->position == position)
        return hang_below(tree, displaced, &leaf->node);

    tree_node *fork = arena_take(&tree->nodes, sizeof *fork);
    if (!fork)
        return false;
    *fork = (tree_node){position, tree->fork_count++, leaf};
    return hang_below(tree, fork, displaced) && hang_below(tree, fork, &leaf->node) &&
           hang(tree, link, fork);
}

void slf_sightings_release(sighting_tree *tree) {
    slf_map_release(&tree->roots, &tree->nodes.allocator);
    slf_map_release(&tree->branches, &tree->nodes.allocator);
    slf_arena_release(&tree->nodes);
    tree->fork_count = 0;
    tree->size = 0;
}
