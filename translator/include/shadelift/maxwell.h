// Switch shaders: what a program is, the guest state that shapes it, and what it is bound to.
// docs/switch-shaders.md has more.
//
// In an slf_program of SLF_ISA_MAXWELL:
//   code, entry  At `entry` stands the header, and then the code; compute has no header.
//   stage        Must be the header's. VertexB is SLF_STAGE_VERTEX.
//   origin       The offset of `code` in the program region. It places absolute jumps, and the
//                scheduling words, which lie at multiples of 32. With an origin of 0, the first
//                word after the header is one.
//   companion    A VertexA program, header first, or empty.
//   constants    The compiler's bank 1. Only jump tables are read from it; bind it as well.
#ifndef SHADELIFT_MAXWELL_H
#define SHADELIFT_MAXWELL_H

#include <shadelift/reflection.h>

SLF_BEGIN_DECLARATIONS

enum {
    SLF_MAXWELL_HEADER_SIZE = 0x50,
    SLF_MAXWELL_MOST_CODE = 1 << 20, // Bytes after the header. No more are read.
    SLF_MAXWELL_BANK_COUNT = 18,
    SLF_MAXWELL_BANK_SIZE = 0x10000,
    SLF_MAXWELL_COMPILERS_BANK = 1,
    SLF_MAXWELL_VIEWPORT_COUNT = 16
};

// ---- Questions. Unless a comment says otherwise, the index is 0, and 0 is assumed.

enum {
    // Compute, from the launch descriptor.
    SLF_ASK_MAXWELL_WORKGROUP_SIZE = SLF_QUESTIONS_OF_MAXWELL, // Index: the axis. Assumed: 1.
    SLF_ASK_MAXWELL_SHARED_MEMORY,                             // In bytes. Assumed: 16 KiB.
    SLF_ASK_MAXWELL_LOCAL_MEMORY, // In bytes for each invocation. Assumed: 1 KiB.

    // The bank that holds the handles of bound textures. Assumed: 2, as in NVN.
    SLF_ASK_MAXWELL_TEXTURE_BANK,
    // About the texture or image whose handle is at the index, an slf_maxwell_bank_index().
    SLF_ASK_MAXWELL_TEXTURE_FORMAT, // An slf_number_class, and SLF_MAXWELL_TEXTURE_UNNORMALISED.
    SLF_ASK_MAXWELL_TEXTURE_SHAPE,  // An slf_dimension, and SLF_MAXWELL_TEXTURE_LAYERED and
                                    // _MULTISAMPLED. Assumed: what the instruction suggests.
    // Of a buffer, or a texture that is compared with, whose swizzle the host's view cannot apply:
    // three bits for each lane, which name one of its own, or SLF_MAXWELL_LANE_ZERO or _ONE.
    // Assumed: SLF_MAXWELL_NO_SWIZZLE.
    SLF_ASK_MAXWELL_TEXTURE_SWIZZLE,
    // 1 if the word at the index has no texture's number, but only a sampler's. It is asked of the
    // first of two words that are ORed into a handle.
    SLF_ASK_MAXWELL_IS_SAMPLER,
    // 1 if a texture's number selects its sampler too. It is asked only for pools.
    SLF_ASK_MAXWELL_LINKED_SAMPLERS,

    // The word at the slf_maxwell_bank_index(): of a jump table outside bank 1, or the subscript of
    // an array of handles on a host without descriptor indexing. It cannot be assumed.
    SLF_ASK_MAXWELL_BANK_WORD,
    // The 32 bits at that byte of the program region, for an absolute call that leaves `code`, as
    // Mesa's do to reach its library. It cannot be assumed.
    SLF_ASK_MAXWELL_CODE_WORD,

    // The slf_number_class of the vertex attribute at the index. Scaled formats are floats.
    SLF_ASK_MAXWELL_ATTRIBUTE_CLASS,
    // The bits in that word of this program's slf_maxwell_maps.inputs that are not among the
    // outputs of the stage before it. They read as (0, 0, 0, 1).
    SLF_ASK_MAXWELL_MISSING_INPUTS,
    // 1 if no later stage reads the vector at that attribute address. It is asked of the last four
    // generic ones, which some hosts have no room for.
    SLF_ASK_MAXWELL_IS_UNREAD,
    // The location of the colour, fog or texture coordinate vector at that attribute address, or
    // of the patch vector at SLF_MAXWELL_PATCH_ADDRESS plus its address. Neighbouring stages must
    // get the same answer: see slf_maxwell_free_location(). Assumed: 15 upwards in order of
    // address, and for patch vectors 29 downwards.
    SLF_ASK_MAXWELL_LOCATION,

    // The word in SET_TESSELLATION_PARAMETERS. Assumed: equally spaced triangles.
    SLF_ASK_MAXWELL_TESSELLATION,
    // How many words of a patch the control program writes, as its header says. It is asked only
    // when an evaluation program indexes them. Assumed: 24.
    SLF_ASK_MAXWELL_PATCH_WORDS,
    SLF_ASK_MAXWELL_INPUT_PRIMITIVE, // A geometry shader's slf_primitive. Assumed: triangles.
    // That word of the attributes that a passthrough geometry shader hands on, laid out as in
    // slf_maxwell_maps. Assumed: its own inputs, and the position.
    SLF_ASK_MAXWELL_PASSED_ATTRIBUTES,

    SLF_ASK_MAXWELL_VERTEX_MODE,  // SLF_MAXWELL_VERTEX_*; vertex, evaluation and geometry.
    SLF_ASK_MAXWELL_CLIPPING_OFF, // A bit for each clip distance that is disabled.
    SLF_ASK_MAXWELL_CULLING,      // A bit for each that culls instead; also of a fragment program.
    SLF_ASK_MAXWELL_CAPTURE_BUFFER, // Index: the buffer. See slf_maxwell_capture().
    SLF_ASK_MAXWELL_CAPTURE_LAYOUT, // Index: 32 x buffer + word. SET_STREAM_OUT_LAYOUT_SELECT.
    SLF_ASK_MAXWELL_COLOR_VARYINGS, // SLF_MAXWELL_COLORS_*; only of programs that use them.
    SLF_ASK_MAXWELL_POINT_SPRITE,   // SLF_MAXWELL_SPRITE_*; only of programs that it could change.
    SLF_ASK_MAXWELL_FRAGMENT_MODE,  // SLF_MAXWELL_FRAGMENT_*
    // The slf_number_class of the colour target at the index, and SLF_MAXWELL_TARGET_*. A program
    // without multiple targets sends its colour to all; those after the first are assumed absent.
    SLF_ASK_MAXWELL_COLOR_TARGET,

    // With SLF_MAXWELL_FRAGMENT_BLENDS: the program of iterated blending.
    SLF_ASK_MAXWELL_BLENDING,      // The number of its passes, and SLF_MAXWELL_BLENDING_*.
    SLF_ASK_MAXWELL_BLEND_PASS,    // Index: the pass. Its LOAD_ITERATED_BLEND_INSTRUCTION.
    SLF_ASK_MAXWELL_BLEND_CONSTANT // Index: 4 x constant + channel. A half.
};

static inline uint32_t slf_maxwell_bank_index(uint32_t bank, uint32_t byte_offset) {
    return bank << 16 | byte_offset;
}

enum {
    SLF_MAXWELL_TEXTURE_UNNORMALISED = 1 << 8, // Its coordinates count texels.
    SLF_MAXWELL_TEXTURE_LAYERED = 1 << 8,
    SLF_MAXWELL_TEXTURE_MULTISAMPLED = 1 << 9
};

enum {
    SLF_MAXWELL_LANE_ZERO = 4,
    SLF_MAXWELL_LANE_ONE,
    SLF_MAXWELL_LANE_BITS = 3,
    SLF_MAXWELL_NO_SWIZZLE = 03210
};

enum {
    SLF_MAXWELL_VERTEX_NOT_LAST = 1 << 0,         // Another stage follows; set nothing else.
    SLF_MAXWELL_VERTEX_SYMMETRIC_DEPTH = 1 << 1,  // The guest's z runs from -w to w.
    SLF_MAXWELL_VERTEX_TRANSFORMED = 1 << 2,      // Apply the state's position scale and offset.
    SLF_MAXWELL_VERTEX_FIXED_POINT_SIZE = 1 << 3, // Write the state's point size.
    SLF_MAXWELL_VERTEX_IGNORES_LAYER = 1 << 4,
    SLF_MAXWELL_VERTEX_CAPTURED = 1 << 5, // Feedback is on, and sees the guest's own values.
    SLF_MAXWELL_VERTEX_SWIZZLED = 1 << 6, // Apply the state's swizzle of the vertex's viewport.
    SLF_MAXWELL_VERTEX_LAYER_BY_VIEWPORT = 1 << 7 // Add the viewport's number to the layer.
};

enum {
    SLF_MAXWELL_COLORS_CLAMPED = 1 << 0, // To [0, 1], as they leave for the rasteriser.
    SLF_MAXWELL_COLORS_FLAT = 1 << 1,
    SLF_MAXWELL_COLORS_TWO_SIDED = 1 << 2 // Set it only if the back colours are written.
};

// Bits 0 to 9: the point's coordinate takes the place of that texture coordinate.
enum { SLF_MAXWELL_SPRITE_FLIPPED = 1 << 16 }; // Its t runs from the bottom.

enum {
    SLF_MAXWELL_FRAGMENT_ALPHA_TEST = 1 << 0, // With the state's function and reference.
    SLF_MAXWELL_FRAGMENT_DUAL_SOURCE = 1 << 1,
    SLF_MAXWELL_FRAGMENT_EARLY_TESTS = 1 << 2,
    SLF_MAXWELL_FRAGMENT_FLIPPED = 1 << 3, // Its y is the state's window height less the host's.
    SLF_MAXWELL_FRAGMENT_IGNORES_SAMPLE_MASK = 1 << 4,
    SLF_MAXWELL_FRAGMENT_STIPPLED = 1 << 5, // With the state's pattern.
    SLF_MAXWELL_FRAGMENT_BLENDS = 1 << 6    // The shader itself blends the first colour.
};

enum {
    SLF_MAXWELL_MOST_BLEND_PASSES = 0xff,
    SLF_MAXWELL_BLENDING_ALPHA = 1
                                 << 8, // Otherwise alpha leaves as it came, for the host to blend.
    SLF_MAXWELL_BLENDING_CLAMPED = 1 << 9, // The colour is brought into [0, 1] first.
    SLF_MAXWELL_BLENDING_MULTISAMPLED = 1 << 10
};

enum { SLF_MAXWELL_TARGET_SATURATED = 1 << 8, SLF_MAXWELL_TARGET_ABSENT = 1 << 9 };

// `stride` is in bytes. A buffer that is off has no words.
static inline uint32_t slf_maxwell_capture(uint32_t stride, uint32_t words, uint32_t stream) {
    return stride | words << 16 | stream << 24;
}

// Where shaders take a pixel's samples to be: Vulkan's standard positions along that axis, in
// sixteenths of a pixel, four bits for each sample.
static inline uint32_t slf_maxwell_sample_positions(uint32_t sample_count, uint32_t axis) {
    switch (sample_count) {
    case 2: return 0x4c;
    case 4: return axis ? 0xea62 : 0xa2e6;
    case 8: return axis ? 0x1f7d39b5 : 0xfb135d79;
    default: return 0x88888888;
    }
}

// ---- Attributes

enum { SLF_MAXWELL_MAP_WORDS = 8, SLF_MAXWELL_PATCH_ADDRESS = 0x400 };

// What a header declares: bit N stands for the attribute at address 4 x N.
typedef struct slf_maxwell_maps {
    uint32_t inputs[SLF_MAXWELL_MAP_WORDS], outputs[SLF_MAXWELL_MAP_WORDS];
} slf_maxwell_maps;

SLF_API slf_maxwell_maps slf_maxwell_read_maps(const uint8_t header[SLF_MAXWELL_HEADER_SIZE]);

// An answer to SLF_ASK_MAXWELL_LOCATION that no other attribute of its stage has. `outputs` is the
// union of the output maps of all the pipeline's stages. `control_outputs` is the tessellation
// control program's alone, and matters only for patch vectors.
SLF_API uint32_t slf_maxwell_free_location(const uint32_t outputs[SLF_MAXWELL_MAP_WORDS],
                                           const uint32_t control_outputs[SLF_MAXWELL_MAP_WORDS],
                                           uint32_t address);

// ---- Resources
//
// SLF_ROLE_CONSTANTS  Bank N is uniform buffer N.
// SLF_ROLE_STATE      An slf_maxwell_state, in slot 0, is uniform buffer 18.
// SLF_ROLE_UNIT       What colour target `slot` holds before the draw, for iterated blending.
// SLF_ROLE_HANDLE     See slf_maxwell_handle(). `slot` holds SLF_MAXWELL_HANDLE_*.
// SLF_ROLE_GLOBAL     It starts at the address, rounded down to SLF_MAXWELL_GLOBAL_ALIGNMENT.
//                     NVN, deko3d and Mesa keep a storage buffer's size in the word after it.
// SLF_ROLE_POOL       Indexed by the numbers in a handle. `slot` holds SLF_MAXWELL_HANDLE_RAW.
// SLF_ROLE_RANGES     An slf_maxwell_range for each range, in order of address; the buffer's size
//                     gives their number. If `source` is present, the program indexes an array of
//                     storage buffer records that starts there.

enum {
    SLF_MAXWELL_STATE_BINDING = SLF_MAXWELL_BANK_COUNT,
    SLF_MAXWELL_GLOBAL_ALIGNMENT = 256,
    SLF_MAXWELL_STIPPLE_SIZE = 32
};

// One block serves all stages. Only programs that need a member read it.
typedef struct slf_maxwell_state {
    // SLF_MAXWELL_VERTEX_TRANSFORMED: x, y and z become value x scale + w x offset.
    float position_scale[3];
    float point_size;
    float position_offset[3];
    float window_height;
    uint32_t alpha_function; // A VkCompareOp.
    float alpha_reference;
    uint32_t base_instance;  // The guest's instance id is the host's InstanceIndex less this.
    uint32_t vertex_id_bias; // The guest's vertex id is the host's VertexIndex plus this.
    uint32_t y_is_negated;   // 1 makes SR_Y_DIRECTION -1.
    uint32_t sample_count;
    // Generic addresses in these 16 MiB windows are local and shared memory. 0 is no window.
    uint32_t local_window, shared_window;
    // The host's pixel (x, y) is drawn if bit 31 - x % 32 of row y % 32 is set.
    uint32_t stipple[SLF_MAXWELL_STIPPLE_SIZE];
    uint32_t viewport_swizzles[SLF_MAXWELL_VIEWPORT_COUNT]; // SET_VIEWPORT_COORDINATE_SWIZZLE
} slf_maxwell_state;

typedef struct slf_maxwell_range {
    uint64_t guest_address, size, device_address, reserved;
} slf_maxwell_range;

enum {
    SLF_MAXWELL_HANDLE_SAMPLER_BITS = 1 << 0,   // `source2` gives only the sampler's bits.
    SLF_MAXWELL_HANDLE_SAMPLER_NUMBER = 1 << 1, // `source2` is the sampler's number.
    // An image whose texels, whatever its format, are seen as unsigned integers of `size` bytes.
    SLF_MAXWELL_HANDLE_RAW = 1 << 2,
    SLF_MAXWELL_SAMPLER_SHIFT = 20, // A handle is the texture's number, with the sampler's above.
    SLF_MAXWELL_TEXTURE_BITS = (1 << SLF_MAXWELL_SAMPLER_SHIFT) - 1
};

// `word` is at the resource's `source`, and `word2` is at its `source2`, or 0 if it has none.
static inline uint32_t slf_maxwell_handle(const slf_resource *resource, uint32_t word,
                                          uint32_t word2) {
    uint32_t texture_bits = SLF_MAXWELL_TEXTURE_BITS;
    if (resource->slot & SLF_MAXWELL_HANDLE_SAMPLER_NUMBER)
        return (word & texture_bits) | word2 << SLF_MAXWELL_SAMPLER_SHIFT;
    if (resource->slot & SLF_MAXWELL_HANDLE_SAMPLER_BITS)
        return (word & texture_bits) | (word2 & ~texture_bits);
    return word | word2;
}

SLF_END_DECLARATIONS

#endif
