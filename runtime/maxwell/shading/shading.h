// What the 3D and compute engines share: programs, constant banks, and the textures behind handles.
#ifndef RUNTIME_MAXWELL_SHADING_SHADING_H
#define RUNTIME_MAXWELL_SHADING_SHADING_H

#include "base/map.h"
#include "isa/b197.h"
#include "isa/maxwell_descriptors.h"
#include "isa/maxwell_header.h"
#include "runtime/maxwell/engine.h"

#include <shadelift/maxwell.h>

typedef struct slf_maxwell slf_maxwell;
struct stage;

// Pointers into guest memory are kept from draw to draw, and the bytes behind them compared, so
// that no write needs to know who reads it. Each of these rises whenever the one below it does.
typedef struct ages {

    uint64_t memory; // Pointers must be found again: the newest bytes may be on the host's GPU.
    uint64_t data;   // Snapshot data is gone.
    uint64_t blocks; // So are blocks and programs.
} ages;

// A constant update ages nothing. It only sends back the resources that read the same pages of the
// host's memory, of which this is a set: a bit for each, with many pages to a bit.
typedef uint64_t page_set;

#define EVERY_PAGE UINT64_MAX

static inline page_set scattered_bit(uint64_t number) {
    return UINT64_C(1) << (number * 0x9e3779b97f4a7c15 >> 58);
}

// With no `host`, any page may be meant.
static inline page_set pages_of(const uint8_t *host, uint32_t size) {
    enum { PAGE_BITS = 12 };
    if (!host || size > 1 << PAGE_BITS)
        return EVERY_PAGE;
    return scattered_bit((uintptr_t)host >> PAGE_BITS) |
           scattered_bit(((uintptr_t)host + size - 1) >> PAGE_BITS);
}

// The processor's own objects, such as the slot that a bank is bound to, count as pages too.
static inline page_set page_of_object(const void *object) {
    return scattered_bit((uintptr_t)object);
}

static inline bool is_outdated(page_set read, page_set written) {
    return read & written || written == EVERY_PAGE;
}

// A draw is left out, and the runtime has already said why.
#define ALREADY_REPORTED SLF_ERROR_STATE

// Call it before building each snapshot.
void slf_gm_begin_snapshot(slf_maxwell *device);

// Takes the outcome of building a snapshot. What is only unsupported costs that one snapshot.
slf_status slf_gm_skip_or_fault(channel *ch, slf_status status);

// ---- banks.c

typedef struct bank {
    slf_range range; // Empty when nothing is bound.
    // As of that age of memory, the first `reach` bytes are at `host`, or must be read another way.
    uint64_t age;
    uint32_t reach;
    const uint8_t *host;
    page_set pages;
} bank;

// A bank that holds the processor's own bytes.
static inline bank own_bank(const void *bytes, uint32_t size) {
    return (bank){{0, size}, UINT64_MAX, size, bytes, page_of_object(bytes)};
}

// What lies past the bank's end reads as zero.
slf_status slf_gm_read_bank_word(struct stage *user, bank *from, uint32_t offset, uint32_t *word);

// Makes `data` the bank's first bytes. It is left alone if it already holds them.
slf_status slf_gm_bind_bank(struct stage *user, bank *from, uint32_t size, slf_data *data);

// ---- programs.c

typedef struct program {
    slf_guest_program *found; // NULL when the stage is off.
    bool passes_through;
    uint8_t output_primitive; // slf_primitive
    uint8_t patch_words;
    slf_maxwell_maps maps;
} program;

// Fills in what the header says.
void slf_gm_describe_program(program *described, const uint8_t *header);

// `offset` counts from the engine's program region. `vertex_a` is that of a VertexA, or NULL.
slf_status slf_gm_find_program(channel *ch, const engine *owner, slf_stage kind, uint32_t offset,
                               const uint32_t *vertex_a, program *found);

// ---- stage.c

// How soon an answer that no binding vouches for may go out of date.
typedef enum answer_life {
    LASTS_WITH_REGISTERS,
    LASTS_WITH_MEMORY,
    LASTS_WITH_CONTENTS
} answer_life;

typedef struct binding_origin {
    page_set pages;
    uint32_t traits; // What the shader was chosen for.
} binding_origin;

typedef struct stage {
    channel *channel;
    const engine *engine; // For its pools and its program region.
    slf_stage kind;
    bank *banks;
    uint32_t texture_bank;
    bool links_samplers; // A texture's number is its sampler's too.
    const slf_maxwell_state *state;
    // Answers what the engine's registers decide.
    bool (*answer)(const struct stage *asker, slf_question question, uint32_t index,
                   uint32_t *value);
    program program;

    slf_stage_state bound;
    ages seen;
    page_set read_pages;
    answer_life answers_last;
    LIST(binding_origin) origins; // For each resource.
} stage;

// Brings `bound` up to date. `reselects` says that the program or a register's answer has changed.
slf_status slf_gm_update_stage(stage *user, bool reselects, page_set written);
void slf_gm_release_stage(stage *released);

// ---- buffers.c

slf_status slf_gm_bind_global(stage *user, slf_bank_word source, slf_data *data);
slf_status slf_gm_bind_ranges(stage *user, slf_bank_word source, slf_binding *binding);

// ---- textures.c and descriptors.c

enum { DESCRIPTOR_WORDS = 8 };

// What a header's texture asks of the sampler that reads it.
typedef struct sampler_use {
    uint8_t swizzle[4];
    int16_t lod_bias; // These two count 256ths.
    uint16_t min_lod;
} sampler_use;

// How a shader looks at a header.
enum {
    VIEW_RAW = 1 << 0,
    VIEW_SINGLE_SAMPLES = 1 << 1,
    VIEW_WITHOUT_SRGB = 1 << 2,
    VIEW_COMPARED = 1 << 3
};

typedef struct decoded_texture {
    slf_texture texture; // With no format, there is none.
    sampler_use use;
    uint16_t format_answer, shape_answer;
} decoded_texture;

slf_status slf_gm_decode_texture(const uint32_t words[DESCRIPTOR_WORDS], uint32_t view,
                                 decoded_texture *decoded, slf_error *error);
slf_sampler slf_gm_decode_sampler(const uint32_t words[DESCRIPTOR_WORDS], sampler_use use);

// A header or a sampler as it was last seen.
typedef struct known_descriptor {
    slf_address address;
    uint64_t variety; // The view of a header, or the use of a sampler.
    uint64_t memory_age, blocks_age;
    const uint8_t *host;
    page_set pages;
    uint32_t words[DESCRIPTOR_WORDS];
    const void *block; // NULL for a header that is blank, or not valid.
    bool is_invalid;
    sampler_use use;
    uint16_t format_answer, shape_answer;
} known_descriptor;

enum { KNOWN_DESCRIPTORS = 1024 };

typedef struct descriptor_cache {
    known_descriptor textures[KNOWN_DESCRIPTORS], samplers[KNOWN_DESCRIPTORS];
} descriptor_cache;

// The answers about a texture as one number, which is 0 only if the handle names none.
enum { TRAITS_PRESENT = 1 << 9, TRAITS_SWIZZLE_SHIFT = 10, TRAITS_SHAPE_SHIFT = 22 };

// With a NULL `declared` it gives only the traits.
slf_status slf_gm_bind_handle(stage *user, const slf_resource *declared, uint32_t handle,
                              slf_binding *binding, uint32_t *traits);
slf_status slf_gm_bind_pool(stage *user, const slf_resource *declared, slf_binding *binding);

// A colour target, as iterated blending reads it.
slf_status slf_gm_bind_target(channel *ch, const slf_target *target, slf_binding *binding);

// For a draw or dispatch that failed for unmapped memory. Sets `found` if it changed a binding.
slf_status slf_gm_blank_unmapped_textures(channel *ch, slf_stage_state *bound, bool *found);

// ---- ../compute.c

enum { QMD_WORDS = 64 };

typedef struct compute {
    stage stage;
    bank banks[SLF_MAXWELL_BANK_COUNT];
    slf_maxwell_state state;
    uint32_t qmd[QMD_WORDS];
} compute;

#endif
