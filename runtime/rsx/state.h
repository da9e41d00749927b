// The RSX's state, for the files of this folder.
//
// A write to a register only stores it and sets a dirty bit. draw.c then rebuilds, from the raw
// words, those parts of the snapshot that the dirty bits name.
#ifndef RUNTIME_RSX_STATE_H
#define RUNTIME_RSX_STATE_H

#include "base/bits.h"
#include "base/error.h"
#include "base/map.h"
#include "base/memory.h"
#include "isa/rsx.h"
#include "runtime/building.h"
#include "runtime/resident.h"
#include "runtime/window_clips.h"

#include <shadelift/nv40.h>
#include <shadelift/rsx.h>

enum {
    METHOD_COUNT = 0x4000, // In words, over all eight subchannels.
    COLOR_TARGETS = 4,
    // The vertex program's units come after the fragment program's.
    TEXTURE_UNITS = SLF_NV40_TEXTURE_COUNT + SLF_NV40_VERTEX_TEXTURE_COUNT
};

// The RSX moves 22 GB and some 300 million vertices a second, and its indices wrap at 2^20.
enum { MOST_WORK_GIB = 4, MOST_WORDS = 1 << 25, MOST_VERTICES = 1 << 22 };

// The vertices of one draw that are not read from guest memory as they lie.
enum { MOST_VERTEX_BYTES = 32 << 20 };

#define OLD_JUMP 0x20000000u

enum { LARGEST_SIDE = 4096 }; // Of a surface or a texture.
enum { REPORT_SIZE = 16, REPORT_VALUE = 8, NOTIFY_STRIDE = 0x40 };

// Handles of the objects that streams name.
#define CONTEXT_LOCAL 0xfeed0000u
#define CONTEXT_MAIN 0xfeed0001u
#define CONTEXT_LABELS 0x66606660u
#define CONTEXT_READ_ONLY_LABELS 0x66616661u
#define CONTEXT_LOCAL_REPORTS 0x66626660u
#define CONTEXT_MAIN_REPORTS 0xbad68000u
#define CONTEXT_NOTIFIES 0x66604200u // Sixteen of them.
#define CONTEXT_DISPLAY 0x56616660u  // Two of them.
#define OBJECT_CANVAS 0x313371c3u
#define OBJECT_SWIZZLED_CANVAS 0x31337a73u

// What a register feeds. Each is a bit of `dirty`.
typedef enum state_group {
    GROUP_NONE = 1,
    GROUP_SURFACE,
    GROUP_TARGETS,    // No register's: the targets have changed since the last draw.
    GROUP_UNFINISHED, // Nor this: the last draw stopped before its snapshot was whole.
    GROUP_VIEWPORT,
    GROUP_WINDOW_CLIPS,
    GROUP_RASTER,
    GROUP_DEPTH_STENCIL,
    GROUP_BLEND,
    GROUP_ARRAYS,
    GROUP_INDICES,
    GROUP_ATTRIBUTES,
    GROUP_CONSTANTS,
    GROUP_VERTEX_PROGRAM,
    GROUP_FRAGMENT_PROGRAM,
    GROUP_VERTEX_STATE,
    GROUP_FRAGMENT_STATE,
    GROUP_INTERPOLATION, // What the fragment program's inputs are.
    GROUP_OUTPUT_STAGE,  // What is done with its outputs.
    GROUP_RARE_STATE,    // What changes no snapshot, so that the embedder is only told of it.
    GROUP_TEXTURE,       // One for each unit.
    GROUP_END = GROUP_TEXTURE + TEXTURE_UNITS
} state_group;

#define DIRTY(group) (UINT64_C(1) << GROUP_##group)

typedef struct method_write {
    uint32_t method, value;
} method_write;

typedef struct rsx_fifo {
    uint32_t get, put;
    uint32_t method, step, words_left; // Of the packet being read.
    uint32_t return_to;
    bool in_call;
    // From slf_rsx_write(). The caller fills `incoming` while a worker may be reading `queued`.
    LIST(method_write) incoming, queued;
    size_t next_queued;
} rsx_fifo;

// The vertices named since the last BEGIN, or since the state last changed.
typedef struct rsx_batch {
    rsx_primitive primitive;
    enum {
        BATCH_EMPTY,
        BATCH_OF_ARRAYS,  // `count` vertices from `first`.
        BATCH_OF_INDICES, // `count` indices from `first`.
        BATCH_LISTED,     // `indices`.
        BATCH_INLINE,     // `bytes`, packed as the array formats say.
        BATCH_IMMEDIATE   // `bytes`, with all of `attributes` for each vertex.
    } form;
    bool is_indexed; // The base index and the restart index apply.
    uint32_t first, count;
    LIST(uint32_t) indices;
    LIST(uint8_t) bytes;
} rsx_batch;

// What the surface registers say.
typedef struct rsx_surface {
    const struct color_format *color;
    uint32_t color_count;
    uint32_t width, height;
    slf_rectangle clip;
    // A target is bound from the first draw that needs it until the surface changes: its registers
    // may hold rubbish before that, and unbinding it after would end the host's render pass.
    bool has_color, has_depth;
} rsx_surface;

// A texture unit's registers, decoded.
typedef struct texture_view {
    const slf_texture *texture; // NULL when the unit is off.
    const slf_sampler *sampler;
    const char *problem; // Why it cannot be sampled, or NULL,
    slf_status status;   // and whether that is the stream's fault or our limit.
    const char *approximation;
    uint32_t answer, unexpanded;
    float scale[2];
} texture_view;

enum { TEXTURE_WORDS = 9, REMEMBERED_VIEWS = 256 };

typedef struct remembered_view {
    uint32_t words[TEXTURE_WORDS];
    uint64_t era;
    texture_view view;
} remembered_view;

// A program, with the variant that was last right for it.
typedef struct chosen_shader {
    slf_guest_program *program;
    const slf_shader *shader; // NULL if it cannot be translated.
    uint64_t answers_version;
} chosen_shader;

typedef struct rsx_programs {
    uint8_t vertex_code[SLF_NV40_VERTEX_SLOTS * SLF_NV40_SLOT_SIZE];
    // Where the upload that last wrote each slot ended, and where the one in progress began.
    uint16_t upload_ends[SLF_NV40_VERTEX_SLOTS];
    uint32_t upload_begin, upload_end;
    uint64_t code_version;
    struct resident_program {
        chosen_shader chosen;
        uint64_t code_version;
    } resident[SLF_NV40_VERTEX_SLOTS]; // By the slot where it starts.
    slf_map self_contained;            // The programs that are known to stay inside their upload.

    resident_set fragments; // By the word in FRAGMENT_PROGRAM.
    const uint64_t *watch_changes;
    uint64_t seen_watch_changes;

    // For the translator's questions. The snapshot's shaders were chosen at `chosen_version`.
    uint64_t answers_version, chosen_version;
    uint32_t exports, color_count, output_stage, channels, clips, inputs[SLF_NV40_INPUT_COUNT];
} rsx_programs;

// What one stage is bound to. Its snapshot is built from these.
typedef struct stage_inputs {
    slf_data constants, state;
    uint32_t units;           // A bit for each texture unit that the shader reads.
    uint32_t constants_place; // Among its bindings; past their end if it reads none.
    bool changed;
} stage_inputs;

struct slf_rsx {
    slf_gpu *gpu;
    const slf_allocator *allocator;
    slf_rsx_parameters parameters;
    bool observes_methods;
    slf_run *run;     // The one in progress,
    slf_error *error; // and its fault.
    bool waits;       // The last method could not be performed yet.

    uint64_t dirty;
    rsx_fifo fifo;
    rsx_batch batch;
    bool renders;         // Conditional rendering has not turned it off.
    bool has_counted;     // The back end has been told to count samples.
    bool has_hidden_edge; // The edge flag has been off since the last polygon.
    uint32_t next_pixel;  // Of NV308A's image.
    uint32_t queued_buffer;
    slf_rsx_display_buffer display_buffers[SLF_RSX_DISPLAY_BUFFER_COUNT];

    slf_draw draw;
    slf_snapshot_age age;
    uint64_t era, data_era; // They rise when blocks, and when data, are lost.
    rsx_surface surface;
    window_pieces window_pieces;
    stage_inputs vertex, fragment;
    uint32_t attributes_read;
    slf_data constant_attributes;
    bool arrays_are_plain; // The snapshot's streams are the arrays, with no divider.
    uint8_t primitive_class;
    texture_view views[TEXTURE_UNITS];

    float attributes[SLF_NV40_ATTRIBUTE_COUNT][4];
    uint8_t constants[(SLF_NV40_CONSTANT_COUNT + 1) * 16]; // Big-endian. The last stays zero.
    uint32_t registers[METHOD_COUNT];
    // A state_group or an action; 0 until it is first written. One more ends a packet that runs on.
    uint8_t roles[METHOD_COUNT + 1];
    rsx_programs programs;
    remembered_view remembered_views[REMEMBERED_VIEWS];
};

static inline uint32_t reg(const slf_rsx *rsx, uint32_t method) {
    return rsx->registers[method / 4];
}

static inline float float_reg(const slf_rsx *rsx, uint32_t method) {
    return float_from_bits(reg(rsx, method));
}

static inline bool is_on(const slf_rsx *rsx, uint32_t method) {
    return reg(rsx, method) & 1;
}

// The switches go from points to filled polygons.
static inline bool offsets_polygons(const slf_rsx *rsx, uint32_t polygon_mode) {
    return is_on(rsx, RSX_POLYGON_OFFSET_FILL_ENABLE - 4 * polygon_mode);
}

static inline uint32_t low_half(uint32_t word) {
    return word & 0xffff;
}

static inline uint32_t high_half(uint32_t word) {
    return word >> 16;
}

static inline slf_address address_in(bool in_main, uint32_t offset) {
    return slf_address_in(in_main ? SLF_SPACE_RSX_MAIN : SLF_SPACE_RSX_LOCAL, offset);
}

// The memory that a pair of registers names.
slf_status slf_rsx_locate(slf_rsx *rsx, uint32_t context, uint32_t offset, slf_address *address);

// Fills in the run's fault, and gives the status in a way that the analyser can follow.
#define REFUSE(rsx, status, ...) (slf_fail((rsx)->error, status, __VA_ARGS__), status)

// What we cannot do costs only that draw or transfer.
static inline slf_status skip_if_unsupported(slf_rsx *rsx, slf_status status) {
    if (status != SLF_ERROR_UNSUPPORTED)
        return status;
    slf_gpu_skip(rsx->gpu, rsx->error);
    return SLF_OK;
}

// Data words of one packet, big-endian, as far as they lie together.
typedef struct packet {
    uint32_t method, step; // The step is 4 or 0.
    const uint8_t *words;
    uint32_t count;
} packet;

static inline void advance(packet *rest, uint32_t count) {
    rest->method += rest->step * count;
    rest->words += 4 * (size_t)count;
    rest->count -= count;
}

// How many of the packet's words go to methods below `end`.
static inline uint32_t words_before(const packet *rest, uint32_t end) {
    return rest->step ? MIN(rest->count, (end - rest->method) / 4) : rest->count;
}

// ---- fifo.c, methods.c and power_on.c

slf_run_state slf_rsx_run(void *self, uint64_t *budget, slf_run *run);
void slf_rsx_abandon(void *self);

// False, with nothing done, if the write takes more than storing it.
static inline bool store_plain_state(slf_rsx *rsx, uint32_t method, uint32_t value) {
    uint32_t group = rsx->roles[method / 4];
    if (group - GROUP_NONE >= GROUP_END - GROUP_NONE || rsx->batch.form != BATCH_EMPTY)
        return false;
    if (reg(rsx, method) != value) {
        rsx->dirty |= UINT64_C(1) << group;
        rsx->registers[method / 4] = value;
    }
    return true;
}

// Takes at least one word off the packet, unless it fails or sets `waits`.
slf_status slf_rsx_perform(slf_rsx *rsx, packet *rest);
void slf_rsx_power_on(slf_rsx *rsx);
uint32_t slf_rsx_first_value(uint32_t method); // Not of a run that shares one value.

// ---- signals.c

slf_status slf_rsx_signal(slf_rsx *rsx, uint32_t method, uint32_t value);
slf_status slf_rsx_publish_position(slf_rsx *rsx, slf_error *error);

// ---- batch.c and arrays.c

slf_status slf_rsx_begin_end(slf_rsx *rsx, uint32_t value);
slf_status slf_rsx_add_ranges(slf_rsx *rsx, packet *rest);
slf_status slf_rsx_add_inline_words(slf_rsx *rsx, packet *rest);
slf_status slf_rsx_set_attribute(slf_rsx *rsx, uint32_t method, uint32_t value);
slf_status slf_rsx_list_batch(slf_rsx *rsx); // Turns a range into BATCH_LISTED.
slf_status slf_rsx_draw_batch(slf_rsx *rsx);

static inline slf_data index_range(const slf_rsx *rsx, uint32_t first, uint32_t count,
                                   slf_format *format) {
    rsx_index_format_fields layout = rsx_read_index_format(reg(rsx, RSX_INDEX_FORMAT));
    uint64_t size = layout.has_16_bits ? 2 : 4;
    uint32_t offset = rsx_read_index_offset(reg(rsx, RSX_INDEX_OFFSET)).offset;
    *format =
        layout.has_16_bits ? SLF_R16 | SLF_UINT | SLF_SWAP_16 : SLF_R32 | SLF_UINT | SLF_SWAP_32;
    return (slf_data){NULL, count * size,
                      .address = address_in(layout.in_main, offset & ~(uint32_t)(size - 1)) +
                                 first * size};
}

// Fills in the snapshot's geometry. A count of 0 means that there is nothing to draw.
slf_status slf_rsx_bind_vertices(slf_rsx *rsx);

// ---- draw.c, surface.c, window.c, clear.c, fixed_function.c and approximations.c

void slf_rsx_begin_snapshot(slf_rsx *rsx);
slf_status slf_rsx_draw(slf_rsx *rsx);

enum { CLASS_POINTS, CLASS_LINES, CLASS_POLYGONS };

// How a colour format of the RSX's is drawn on the host.
typedef struct color_format {
    slf_format format;
    uint8_t red; // The channel that the host's red holds.
    enum { ALPHA_AS_DRAWN, ALPHA_ZERO, ALPHA_ONE } alpha;
} color_format;

static inline bool has_float_target(const slf_rsx *rsx) {
    return (rsx->surface.color->format & SLF_ENCODING_MASK) == SLF_FLOAT;
}

// NULL if there is no such format.
const color_format *slf_rsx_color_format(rsx_color color);

// With no pixels, `draw.targets` is NULL.
slf_status slf_rsx_bind_targets(slf_rsx *rsx, bool needs_color, bool needs_depth);
uint8_t slf_rsx_host_mask(const color_format *color, uint32_t guest_mask);
slf_status slf_rsx_clear(slf_rsx *rsx, uint32_t value);

// From two registers, each with a start and a length.
slf_rectangle slf_rsx_rectangle(const slf_rsx *rsx, uint32_t horizontal, uint32_t vertical);
slf_rectangle slf_rsx_scissor(const slf_rsx *rsx);
slf_rectangle slf_rsx_clear_area(const slf_rsx *rsx);
slf_status slf_rsx_build_window_pieces(slf_rsx *rsx);

bool slf_rsx_writes_color(const slf_rsx *rsx);
bool slf_rsx_uses_depth(const slf_rsx *rsx);

slf_status slf_rsx_build_viewport(slf_rsx *rsx);
slf_status slf_rsx_build_raster(slf_rsx *rsx);
slf_status slf_rsx_build_depth_stencil(slf_rsx *rsx);
slf_status slf_rsx_build_blend(slf_rsx *rsx);
void slf_rsx_tell_of_approximations(slf_rsx *rsx);

// ---- textures.c, shader_state.c and programs.c

slf_status slf_rsx_view_texture(slf_rsx *rsx, uint32_t unit, const texture_view **view);

static inline void set_answer(slf_rsx *rsx, uint32_t *answer, uint32_t value) {
    rsx->programs.answers_version += *answer != value;
    *answer = value;
}

void slf_rsx_update_answers(slf_rsx *rsx);
bool slf_rsx_answer(void *user, slf_question question, uint32_t index, uint32_t *value);
slf_status slf_rsx_build_vertex_state(slf_rsx *rsx);
slf_status slf_rsx_build_fragment_state(slf_rsx *rsx);

slf_status slf_rsx_upload_program(slf_rsx *rsx, packet *rest);
slf_status slf_rsx_upload_constants(slf_rsx *rsx, packet *rest);

// These give NULL for a program that cannot be translated. The second also sets its constants.
slf_status slf_rsx_choose_vertex_shader(slf_rsx *rsx, const slf_shader **shader);
slf_status slf_rsx_choose_fragment_shader(slf_rsx *rsx, const slf_shader **shader);
void slf_rsx_release_programs(slf_rsx *rsx);

// ---- transfer.c

slf_status slf_rsx_copy(slf_rsx *rsx);
slf_status slf_rsx_paint_inline(slf_rsx *rsx, packet *rest);
slf_status slf_rsx_scale(slf_rsx *rsx);
slf_status slf_rsx_convert(slf_rsx *rsx);

#endif
