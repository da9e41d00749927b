// The PICA200's state, and the parts of its command processor.
//
// A register write only stores the word and marks what it affects. A draw then rebuilds the marked
// parts of its snapshot.
#ifndef RUNTIME_PICA_PICA_H
#define RUNTIME_PICA_PICA_H

#include "base/error.h"
#include "base/memory.h"
#include "isa/pica_register_file.h"
#include "runtime/building.h"

#include <shadelift/pica.h>
#include <shadelift/pica_gpu.h>

enum {
    DIRTY_TARGETS = 1 << 0,
    DIRTY_VIEWPORT = 1 << 1,
    DIRTY_RASTER = 1 << 2,
    DIRTY_DEPTH_STENCIL = 1 << 3,
    DIRTY_BLEND = 1 << 4,
    DIRTY_LAYOUT = 1 << 5,
    DIRTY_ROUTE = 1 << 6, // Which shaders come before the rasteriser.
    DIRTY_FRAGMENT_PROGRAM = 1 << 7,
    DIRTY_FRAGMENT_BINDINGS = 1 << 8,
    DIRTY_PROGRAM = 1 << 9,                              // Shifted left by the shader unit.
    DIRTY_UNIFORMS = DIRTY_PROGRAM << SHADER_UNIT_COUNT, // Likewise.
    // These stay set until a fragment shader uses the block or the texture.
    DIRTY_STATE_BLOCK = DIRTY_UNIFORMS << SHADER_UNIT_COUNT,      // Shifted by slf_pica_state_slot.
    DIRTY_TEXTURE = DIRTY_STATE_BLOCK << SLF_PICA_KEPT_REGISTERS, // Shifted by the unit.
    DIRTY_ALL = (DIRTY_TEXTURE << SLF_PICA_TEXTURE_COUNT) - 1,
    DIRTY_PRIMITIVE = DIRTY_ALL + 1, // It has been restarted. No snapshot depends on this.
    DIRTY_EITHER_PROGRAM = 3 * DIRTY_PROGRAM,
    DIRTY_EITHER_UNIFORMS = 3 * DIRTY_UNIFORMS
};

// What a write does beside storing the word.
typedef enum pica_action {
    ACTION_NONE,
    ACTION_UNKNOWN,
    ACTION_FINALIZE,
    ACTION_JUMP,
    ACTION_DRAW,
    ACTION_ATTRIBUTE_INDEX,
    ACTION_ATTRIBUTE,
    ACTION_SHARED_SETTING,
    ACTION_FLOAT_INDEX,
    ACTION_FLOAT,
    ACTION_CODE,
    ACTION_DESCRIPTOR,
    ACTION_LIGHT_TABLE,
    ACTION_FOG_TABLE,
    ACTION_PROCEDURAL_TABLE
} pica_action;

typedef struct pica_effect {
    uint32_t dirty; // When the word changes.
    uint32_t action;
} pica_effect;

// The PICA200 draws some 15 million triangles a second, and has 6 MiB of its own.
enum { MOST_WORK_GIB = 1, MOST_WORDS = 1 << 23, MOST_VERTICES = 1 << 20 };

enum {
    BANK_SIZE = 16,
    RASTER_ATTRIBUTES = PICA_OUTPUT_MAP_COUNT,
    SCREEN_HEIGHT = 240,
    TILE_SIDE = 8
};
enum { MOST_COMMAND_VALUES = 256, VECTOR_FORMAT = SLF_R32G32B32A32 | SLF_FLOAT };

typedef struct vector {
    float lanes[4];
} vector;

typedef LIST(vector) vector_list;

// Words on their way to becoming a vector.
typedef struct vector_port {
    uint32_t words[4], count;
} vector_port;

typedef struct shader_unit {
    slf_pica_uniforms uniforms; // Only the floats are always up to date.
    vector_port port;
    uint32_t code_size; // In words: one past the highest that was ever written.
    uint32_t code[SLF_PICA_CODE_WORDS], descriptors[SLF_PICA_DESCRIPTOR_COUNT];
    // Each is zero from when the program changes until it is needed.
    slf_guest_program *program;
    slf_identity identity;
} shader_unit;

// Vertices that the command list gives itself.
typedef struct immediate_vertices {
    vector_list attributes; // Whole vertices, and then the start of one.
    uint32_t started;       // The attributes of that start.
    bool are_due;           // Some have not been drawn.
} immediate_vertices;

// Where a draw's vertices come from.
typedef enum vertex_source {
    FROM_NOWHERE,
    FROM_ARRAYS,
    FROM_ELEMENTS,
    FROM_IMMEDIATE
} vertex_source;

enum { MOST_KEPT = 5 };

// The vertices of one draw that the first primitive of the next starts with.
typedef struct kept_vertices {
    uint32_t count, numbers[MOST_KEPT];
} kept_vertices;

typedef enum geometry_route {
    ROUTE_VERTEX_ONLY,
    ROUTE_HOST_GEOMETRY,
    ROUTE_INTERPRETED // Both programs run on the CPU, and their triangles are relayed.
} geometry_route;

typedef struct list_cursor {
    slf_address at, end;
    slf_bytes span; // What is contiguous at `at`, if that has been looked up.
} list_cursor;

typedef struct pica_job {
    enum { JOB_LIST, JOB_GX, JOB_PRESENT } kind;
    bool is_checked;                        // Of a GX command: its list has been walked already.
    uint32_t command[SLF_GX_COMMAND_WORDS]; // Of a list: its address and size.
    slf_pica_screen screen;
    slf_pica_framebuffer framebuffer;
} pica_job;

struct slf_pica {
    slf_gpu *gpu;
    const slf_allocator *allocator;
    uint32_t dirty;
    bool observes_methods;
    pica_job job;
    list_cursor list;

    uint32_t registers[SLF_PICA_REGISTER_COUNT];
    pica_effect effects[SLF_PICA_REGISTER_COUNT];
    vector fixed_attributes[PICA_NO_ATTRIBUTE + 1]; // The last stays zero.
    vector_port attribute_port;
    immediate_vertices immediate;
    shader_unit units[SHADER_UNIT_COUNT];
    slf_pica_light_tables light_tables;
    slf_pica_fog_table fog_table;
    slf_pica_procedural_tables procedural_tables;

    // The last draw, and what it was made from.
    slf_snapshot_age age;
    slf_draw draw;
    vertex_source last_source; // Nowhere once the primitive is restarted.
    bool has_restarted;        // Since the interpreter last ran.
    LIST(uint32_t) listed;     // Its vertices' numbers, if they had to be written out.
    geometry_route route;
    bool used_geometry, is_immediate;
    bool is_lit, shader_blends, has_geometry_stage;
    slf_image attached_depth;
    slf_pica_fragment_program fragment_program;
    slf_data state_blocks[SLF_PICA_KEPT_REGISTERS];
    slf_binding textures[SLF_PICA_TEXTURE_COUNT];

    struct slf_assembly *own_programs; // OWN_RELAY and OWN_ALIGNER.
    struct pica_interpreters *interpreters;
};

static inline slf_address physical(uint32_t address) {
    return slf_address_in(SLF_SPACE_PICA_PHYSICAL, address);
}

static inline slf_address virtual_address(uint32_t address) {
    return slf_address_in(SLF_SPACE_PICA_VIRTUAL, address);
}

// The shader unit that a register belongs to.
static inline uint32_t unit_at(uint32_t offset) {
    return offset >= PICA_UNIT_BOOLEANS + PICA_UNIT_BOOLEANS_STRIDE ? VERTEX_UNIT : GEOMETRY_UNIT;
}

static inline uint32_t attribute_base(const slf_pica *pica) {
    return pica_read_attribute_base(pica->registers[PICA_ATTRIBUTE_BASE]).address;
}

// The attributes in an immediate vertex.
static inline uint32_t pica_immediate_size(const slf_pica *pica) {
    return pica_read_last_vertex_input(pica->registers[PICA_LAST_VERTEX_INPUT]).attribute + 1;
}

// ---- effects.c

void slf_pica_tabulate_effects(pica_effect *effects);

// ---- lists.c

void slf_pica_begin_list(slf_pica *pica, slf_range list);
slf_run_state slf_pica_run_list(slf_pica *pica, uint64_t *budget, slf_run *run);

// Follows a list to its FINALIZE without running it.
slf_status slf_pica_check_list(slf_pica *pica, slf_range range, slf_error *error);

// ---- ports.c: the registers through which data is uploaded

// `command` is the first of `count` words, a header, and the others.
void slf_pica_upload_floats(slf_pica *pica, uint32_t offset, const uint8_t *command,
                            uint32_t count);
void slf_pica_upload(slf_pica *pica, uint32_t offset, pica_action action, uint32_t word);
slf_status slf_pica_upload_attribute(slf_pica *pica, uint32_t word, slf_error *error);

// ---- draw.c

// What is wrong with a draw costs only that draw. Only the host's own failures come back, and
// the end of the list's share of work.
slf_status slf_pica_draw(slf_pica *pica, vertex_source source, slf_error *error);

// The geometry unit sets b15 each time that it has run.
void slf_pica_note_geometry_run(slf_pica *pica);

// ---- framebuffer.c and blend.c

static inline bool draws_shadow(const slf_pica *pica) {
    return pica_read_color_operation(pica->registers[PICA_COLOR_OPERATION]).kind ==
           PICA_OUTPUT_KIND_SHADOW;
}

static inline bool may_write_color(const slf_pica *pica) {
    return pica_read_color_writes(pica->registers[PICA_COLOR_WRITES]).allowed &&
           !draws_shadow(pica);
}

// Only draws and display transfers know such blocks, so the picture is right if both leave them
// out.
static inline void tell_of_large_blocks(slf_pica *pica) {
    slf_gpu_approximate(pica->gpu, "a framebuffer of 32x32 blocks lies in memory as 8x8 tiles");
}

slf_image slf_pica_tiled_image(uint32_t address, uint32_t width, uint32_t height,
                               slf_format format);
slf_status slf_pica_color_buffer(const slf_pica *pica, slf_image *image, slf_error *error);
slf_status slf_pica_update_targets(slf_pica *pica, slf_error *error);
slf_status slf_pica_update_viewport(slf_pica *pica, slf_error *error);
slf_status slf_pica_update_raster(slf_pica *pica, slf_error *error);
slf_status slf_pica_update_depth_stencil(slf_pica *pica, slf_error *error);
slf_status slf_pica_update_blend(slf_pica *pica, slf_error *error);

// ---- textures.c and fragment.c

// Zero if there is no such format.
slf_format slf_pica_texel_format(pica_texel_format format);
slf_status slf_pica_update_texture(slf_pica *pica, uint32_t unit, slf_error *error);
slf_status slf_pica_bind_color_buffer(slf_pica *pica, bool is_shadow, slf_binding *binding,
                                      slf_error *error);
slf_status slf_pica_update_fragment_shader(slf_pica *pica, slf_error *error);
slf_status slf_pica_update_fragment_bindings(slf_pica *pica, slf_error *error);

// ---- shaders.c

slf_status slf_pica_assemble_own_programs(slf_pica *pica, slf_error *error);
slf_program slf_pica_unit_program(const slf_pica *pica, uint32_t unit);
const slf_pica_uniforms *slf_pica_current_uniforms(slf_pica *pica, uint32_t unit);
slf_status slf_pica_update_route(slf_pica *pica, slf_error *error);
slf_status slf_pica_update_uniforms(slf_pica *pica, slf_error *error);

// The output registers of the last guest program that the rasteriser looks at.
uint32_t slf_pica_raster_outputs(const uint32_t *registers);

// ---- vertices.c

// How a vertex program's inputs are fed.
typedef struct vertex_feed {
    slf_vertex_layout layout;
    slf_data streams[PICA_ARRAY_OFFSET_COUNT + 1];
} vertex_feed;

// The streams that it holds by value point into the GPU's state.
void slf_pica_plan_feed(const slf_pica *pica, const slf_reflection *program, bool is_immediate,
                        vertex_feed *feed);
slf_status slf_pica_adopt_feed(slf_pica *pica, const vertex_feed *feed, slf_error *error);

// ---- primitives.c

// Fills in the indices, the count and the first vertex.
void slf_pica_find_vertices(const slf_pica *pica, vertex_source source, slf_draw *draw);

// The register goes back to zero, so that the next write to it is a change again.
static inline void restart_primitive(slf_pica *pica) {
    pica->dirty &= ~(uint32_t)DIRTY_PRIMITIVE;
    pica->registers[PICA_RESTART_PRIMITIVE] = 0;
    pica->immediate.attributes.count = pica->immediate.started = 0;
    pica->last_source = FROM_NOWHERE;
    pica->has_restarted = true;
}

// Call the first while the snapshot is still the last draw's, and the second once it is this one's.
slf_status slf_pica_find_kept_vertices(slf_pica *pica, vertex_source source, kept_vertices *kept,
                                       slf_error *error);
slf_status slf_pica_go_on_from(slf_pica *pica, const kept_vertices *kept, slf_error *error);

// Writes the numbers of these vertices, and then of the draw's, to `listed`.
slf_status slf_pica_list_vertices(slf_pica *pica, const kept_vertices *first, slf_error *error);

// Draws the immediate vertices that are due, and keeps those that the next primitive needs.
slf_status slf_pica_flush_immediate(slf_pica *pica, slf_error *error);

// ---- interpreted.c

// Runs both programs, and gives the draw their triangles in place of its vertices.
slf_status slf_pica_interpret(slf_pica *pica, slf_error *error);
void slf_pica_release_interpreters(slf_pica *pica);

// ---- gx.c

typedef enum gx_kind {
    GX_DMA,
    GX_LIST,
    GX_FILL,
    GX_DISPLAY_TRANSFER,
    GX_TEXTURE_COPY,
    GX_FLUSH
} gx_kind;

static inline gx_kind gx_kind_of(const uint32_t *command) {
    return bit_field(command[0], 0, 8);
}

// `forbidden` is host memory that the command must not write.
slf_status slf_pica_check_gx(slf_pica *pica, const uint32_t *command, slf_bytes forbidden,
                             slf_error *error);
slf_run_state slf_pica_perform_gx(slf_pica *pica, uint64_t *budget, slf_run *run);

// A framebuffer as an image, which is checked to be mapped.
slf_status slf_pica_screen_image(slf_pica *pica, const slf_pica_framebuffer *framebuffer,
                                 slf_image *image, slf_error *error);

// ---- pica.c

// For a command that slf_pica_check_gx() has passed.
slf_run_state slf_pica_run_checked_gx(slf_pica *pica, const uint32_t *command, slf_run *run);

#endif
