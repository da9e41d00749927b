// The 3D engine: its registers become the parts of a draw, each made again only when it is dirty.
#ifndef RUNTIME_MAXWELL_GRAPHICS_GRAPHICS_H
#define RUNTIME_MAXWELL_GRAPHICS_GRAPHICS_H

#include "runtime/maxwell/shading/shading.h"
#include "runtime/window_clips.h"

enum {
    DIRTY_PROGRAMS = 1 << 0,
    DIRTY_TARGETS = 1 << 1,
    DIRTY_DEPTH_USE = 1 << 2, // Whether anything tests the depth target.
    DIRTY_VARIANTS = 1 << 3,  // An answer to the translator.
    DIRTY_SHADER_STATE = 1 << 4,
    DIRTY_POOLS = 1 << 5,
    DIRTY_VIEWPORTS = 1 << 6,
    DIRTY_RASTER = 1 << 7,
    DIRTY_DEPTH_STENCIL = 1 << 8,
    DIRTY_BLEND = 1 << 9,
    DIRTY_VERTEX_LAYOUT = 1 << 10,
    DIRTY_VERTEX_STREAMS = 1 << 11,
    DIRTY_FEEDBACK = 1 << 12,
    DIRTY_SUPPORT = 1 << 13, // A mode that may not be implemented.
    DIRTY_RANGE = 1 << 14,   // Read at each draw; it only keeps instances from being joined.
    DIRTY_ALL = (1 << 15) - 1
};

typedef enum vertex_source { FROM_NOTHING, FROM_ARRAY, FROM_INDEX_BUFFER, FROM_LIST } vertex_source;

// The vertices of one instance.
typedef struct vertex_run {
    uint32_t topology; // b197_topology
    vertex_source source;
    uint32_t first, count;
    uint32_t index_size_log2;
} vertex_run;

static inline slf_format index_format_of(const vertex_run *run) {
    static const slf_format formats[] = {SLF_R8, SLF_R16, SLF_R32};
    return formats[run->index_size_log2];
}

// The part of the run's indices that lies inside the index buffer.
static inline slf_range index_range(const engine *registers, const vertex_run *run) {
    slf_address start = address_at(registers, B197_SET_INDEX_BUFFER_A) +
                        ((uint64_t)run->first << run->index_size_log2);
    slf_address end = address_at(registers, B197_SET_INDEX_BUFFER_C) + 1;
    uint64_t room = end > start ? (end - start) >> run->index_size_log2 : 0;
    return (slf_range){start, MIN(room, run->count) << run->index_size_log2};
}

// What has come since BEGIN.
typedef struct primitives {
    bool is_open;
    vertex_run run;
    uint32_t instance;
    LIST(uint32_t) list;
    uint32_t packed_to_skip, packed_to_take; // Of packed inline indices. 0 takes them all.
} primitives;

// What shapes shaders but follows from several registers, so that a write seldom changes it.
typedef struct pipeline_modes {
    uint8_t input_primitive; // slf_primitive, if there is a geometry stage.
    bool draws_points;
    bool blends_two_sources;
    bool stipples;
    bool iterates_blend;
} pipeline_modes;

// A tessellation control program of our own, for a guest that has only the evaluation stage.
typedef struct stand_in {
    uint32_t attributes[SLF_MAXWELL_MAP_WORDS], vertices;
    uint64_t blocks_age;
    program program;
    bank levels;
} stand_in;

// Programs of our own for DRAW_TEXTURE, and the bank that they read.
typedef struct texture_drawer {
    bool is_drawing;
    uint64_t blocks_age;
    program vertex, fragment;
    struct {
        float corners[4][4]; // x and y in the window, and u and v.
        uint32_t handle;
    } constants;
    bank bank;
} texture_drawer;

typedef struct graphics {
    bank banks[B197_BIND_GROUP_CONSTANT_BUFFER_COUNT][SLF_MAXWELL_BANK_COUNT];
    primitives primitives;

    // The last draw waits here, in case the next is its next instance.
    slf_draw draw;
    bool holds_draw;
    vertex_run held_run;
    uint32_t held_instance;
    slf_address held_position;

    ages seen;
    uint64_t seen_programs;
    page_set written_pages; // Since the last draw.
    stage stages[SLF_DRAW_STAGE_COUNT];
    uint32_t active_stages; // A bit for each.
    slf_stage last_vertex_stage;
    uint32_t all_outputs[SLF_MAXWELL_MAP_WORDS];
    bool selects_layer, selects_viewport;
    bool swizzles_position;
    stand_in stand_in;
    texture_drawer texture_drawer;
    pipeline_modes modes;
    bool draws_polygons;
    uint64_t attribute_classes; // Two bits for each.
    slf_maxwell_state shader_state;
    uint32_t blend_passes[SLF_MAXWELL_MOST_BLEND_PASSES + 1];

    // What the shaders in use read and write.
    uint32_t attributes, colors; // A bit for each.
    bool writes_memory;

    bool has_small_depth; // The depth target would cut the others short.
    uint8_t
        stream_sources[SLF_MAX_VERTEX_STREAMS]; // The guest's stream behind each of the layout's.
    uint32_t skipped_instances, skipped_base;   // That the instanced streams start after.
    window_pieces window_pieces;                // Empty unless window rectangles are on.
} graphics;

// A macro, because a channel's members are not known yet.
#define REGISTERS_OF(ch) (&(ch)->engines[ENGINE_GRAPHICS])

// ---- methods.c, context.c and ../reports.c

void slf_gm_load_context(engine *registers);
void slf_gm_release_graphics(channel *ch);
method_action slf_gm_clear_counter;

// ---- primitives.c

extern const method_rule slf_gm_primitive_rules[];
void slf_gm_drop_primitives(channel *ch);

// ---- draw.c

// Makes the draw of one instance, but holds it back.
slf_status slf_gm_draw(channel *ch, const vertex_run *run, uint32_t instance);
slf_status slf_gm_send_held_draw(channel *ch);

// ---- pipeline.c, answers.c and stand_in.c

slf_status slf_gm_update_programs(channel *ch);
void slf_gm_update_modes(channel *ch, slf_topology topology);
void slf_gm_update_shader_state(channel *ch);
slf_status slf_gm_update_shaders(channel *ch);

bool slf_gm_answer(const stage *asker, slf_question question, uint32_t index, uint32_t *value);

// What a stage hands on: a passthrough geometry program, also some of what it was given.
uint32_t slf_gm_outputs_of(const channel *ch, slf_stage kind, uint32_t word);

slf_status slf_gm_use_stand_in(channel *ch);

// Assembles a program of our own.
slf_status slf_gm_make_program(channel *ch, slf_bytes listing, program *made);

// A bit for each of `count` attributes that reach the rasteriser. They lie in one word of a map.
static inline uint32_t rasterised(const channel *ch, const graphics *state, uint32_t address,
                                  uint32_t count) {
    return bit_field(slf_gm_outputs_of(ch, state->last_vertex_stage, address / 128),
                     address / 4 % 32, count);
}

// ---- draw_texture.c

method_action slf_gm_draw_texture;

// In place of the guest's programs, while it draws.
slf_status slf_gm_use_texture_drawer(channel *ch);

// ---- support.c

// Refuses what cannot be drawn, and tells of what is drawn only approximately.
slf_status slf_gm_check_support(channel *ch);

// ---- targets.c

slf_status slf_gm_update_targets(channel *ch);
method_action slf_gm_clear;

// ---- window.c

enum { PLAIN_SWIZZLE = 0x6420 }; // Of a viewport: x, y, z and w, with none negated.

slf_status slf_gm_update_viewports(channel *ch);
slf_rectangle slf_gm_clear_area(const engine *registers, const slf_targets *targets);

static inline bool is_lower_left(const engine *registers) {
    return b197_read_set_window_origin(REG(registers, B197_SET_WINDOW_ORIGIN)).is_lower_left;
}

// The surface clip's right and bottom edges.
uint32_t slf_gm_window_width(const engine *registers);
uint32_t slf_gm_window_height(const engine *registers);

// ---- fixed_function.c

slf_status slf_gm_update_raster(channel *ch);
slf_status slf_gm_update_depth_stencil(channel *ch);
slf_status slf_gm_update_feedback(channel *ch);
slf_compare slf_gm_comparison(uint32_t value);

// For a register that holds none of its values.
slf_status slf_gm_refuse_value(channel *ch, uint32_t method);

// ---- blend.c

slf_status slf_gm_update_blend(channel *ch);
bool slf_gm_blends_two_sources(const engine *registers);
bool slf_gm_iterates_blend(const channel *ch);
method_action slf_gm_load_blend_pass;

// The answer to SLF_ASK_MAXWELL_BLENDING.
uint32_t slf_gm_describe_blending(const channel *ch);

// ---- vertices.c

void slf_gm_update_attribute_classes(channel *ch);
slf_status slf_gm_update_vertex_layout(channel *ch);
slf_status slf_gm_update_vertex_streams(channel *ch);

// Holds by value the draw's streams that have holes, and says whether there were any.
slf_status slf_gm_fill_holes(channel *ch, slf_draw *draw, bool *found);

#endif
