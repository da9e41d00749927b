// A PS3 for tests: its memory, a command stream, and what the GPU tells the embedder.
#ifndef TESTS_RSX_PS3_H
#define TESTS_RSX_PS3_H

#include "base/bits.h"
#include "base/buffer.h"
#include "isa/rsx.h"
#include "tests/support/test.h"

#include <shadelift/backend.h>
#include <shadelift/video_out.h>

enum { LOCAL_SIZE = 16 << 20, MAIN_SIZE = 4 << 20, PIXELS = 16, PITCH = 256 };

// In local memory.
enum {
    COLOR_AT = 0x10000,
    DEPTH_AT = 0x20000,
    TEXTURE_AT = 0x30000,
    ARRAY_AT = 0x40000,
    PROGRAM_AT = 0x50000
};

// In main memory.
enum { COMMANDS_AT = 0x1000, SPARE_AT = 0x80000 };

// Where libgcm's guest has them.
enum { MAIN_ADDRESS = 0x10000000, SYSTEM_ADDRESS = 0x20000000, ROOM_CALLBACK = 0x1234 };
#define LOCAL_ADDRESS 0xc0000000u

#define IN_LOCAL 0xfeed0000u
#define IN_MAIN 0xfeed0001u

typedef struct ps3_options {
    const slf_backend *backend;
    const slf_allocator *allocator;
    const char *record_path;
    uint32_t flags, rsx_flags;
    bool with_gcm, jobs_off;
    uint32_t piece; // If not 0, memory is contiguous only for so many bytes at a time.
    void (*observe)(void *user, slf_event event); // Without it, `events` lists them.
} ps3_options;

typedef struct ps3 {
    ps3_options options;
    uint8_t *local, *main, *labels;
    slf_gpu *gpu;
    slf_rsx *rsx;
    slf_gcm *gcm;
    uint32_t get, put;
    slf_run run;

    uint64_t time;
    slf_buffer events, skips, approximations;
    slf_frame frame;
    uint32_t frames;
    slf_interrupt interrupt;
    slf_range held;
    void (*on_write)(struct ps3 *console, slf_range range);
} ps3;

slf_status ps3_try_open(ps3 *console, ps3_options options);
void ps3_open(ps3 *console, ps3_options options);
void ps3_close(ps3 *console);

// ---- Commands

void ps3_words(ps3 *console, const uint32_t *words, size_t count);
void ps3_packet(ps3 *console, uint32_t header, const uint32_t *values, size_t count);
#define WORD_LIST(...) (const uint32_t[]){__VA_ARGS__}, COUNT_OF(((const uint32_t[]){__VA_ARGS__}))
#define WORDS(console, ...) ps3_words(console, WORD_LIST(__VA_ARGS__))
#define SET(console, method, ...) ps3_packet(console, method, WORD_LIST(__VA_ARGS__))
#define REPEAT(console, method, ...) \
    ps3_packet(console, 0x40000000 | (method), WORD_LIST(__VA_ARGS__))

// Submits what was written, and waits.
slf_run_state ps3_run(ps3 *console);
void ps3_finish(ps3 *console);

// ---- Drawing. Positions count pixels, and depth runs from 0 to 1.

// A8R8G8B8 and Z24S8 targets, PIXELS a side, and programs that draw attribute 3 as the colour.
void ps3_set_up_drawing(ps3 *console);
void ps3_vertex_program(ps3 *console, const char *listing);
void ps3_fragment_program(ps3 *console, const char *listing);
void ps3_attribute(ps3 *console, uint32_t index, float x, float y, float z, float w);
void ps3_vertex(ps3 *console, float x, float y, float z);

// Counter-clockwise on the screen. Attribute 8 runs from 0 to 1 across and down it.
void ps3_rectangle(ps3 *console, float left, float top, float right, float bottom, float z);
void ps3_cover(ps3 *console);
void ps3_clear(ps3 *console, uint32_t argb);

// Unit 0, linear, nearest and clamped. `format` is the hardware's byte.
void ps3_texture(ps3 *console, uint32_t format, uint32_t width, uint32_t height, uint32_t pitch);

static inline uint32_t ps3_pixel(const ps3 *console, uint32_t x, uint32_t y) {
    return load_be32(console->local + COLOR_AT + y * PITCH + x * 4);
}

static inline uint32_t ps3_label(const ps3 *console, uint32_t index) {
    return load_be32(console->labels + 16 * index);
}

void ps3_release_label(ps3 *console, uint32_t index, uint32_t value);
void ps3_await_label(ps3 *console, uint32_t index, uint32_t value);

// Within 1 in each channel.
#define assert_color(got, wanted) check_color(got, wanted, __LINE__)
void check_color(uint32_t got, uint32_t wanted, int line);

#endif
