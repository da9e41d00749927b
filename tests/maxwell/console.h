// A Switch for tests: its memory, a command stream, and what the GPU tells the embedder.
#ifndef TESTS_MAXWELL_CONSOLE_H
#define TESTS_MAXWELL_CONSOLE_H

#include "base/bits.h"
#include "base/buffer.h"
#include "isa/b06f.h"
#include "isa/b197.h"
#include "tests/support/test.h"

#include <shadelift/maxwell_gpu.h>

enum { MEMORY_SIZE = 4 << 20, PIXELS = 16, PITCH = 64 };

enum {
    DATA_AT = 0x1000,
    OTHER_AT = 0x2000,
    BANK_AT = 0x3000,
    COLOR_AT = 0x4000,
    COMMANDS_AT = 0x10000,
    PROGRAMS_AT = 0x100000
};

// Where every driver binds the engines. The channel's own methods are on all of them.
enum { GRAPHICS, COMPUTE, UPLOAD, TWOD, COPY };

// The top three bits of a packet's header.
enum { INCREMENTING = 1, REPEATING = 3, IMMEDIATE = 4, INCREMENTING_ONCE = 5 };

typedef struct console_options {
    const slf_allocator *allocator;
    const struct slf_backend *backend;
    uint32_t flags, maxwell_flags;
    uint32_t piece; // If not 0, memory is contiguous only for so many bytes at a time.
    bool lists_nothing;
    void (*observe)(void *user, slf_event event); // Called besides listing the event.
} console_options;

typedef struct console {
    console_options options;
    uint8_t *memory;
    slf_gpu *gpu;
    slf_maxwell *maxwell;
    uint32_t get, put;
    slf_run run;
    slf_buffer events, skips, approximations;
} console;

slf_status console_try_open(console *nx, console_options options);
void console_open(console *nx, console_options options);
void console_close(console *nx);

#define HEADER(mode, subchannel, method, count) \
    ((uint32_t)(mode) << 29 | (uint32_t)(count) << 16 | (subchannel) << 13 | (method) / 4)
#define ENTRY(address, words) ((uint64_t)(words) << 42 | (address))

void put_words(console *nx, const uint32_t *words, size_t count);
void put_packet(console *nx, uint32_t header, const uint32_t *values, size_t count);
#define WORD_LIST(...) (const uint32_t[]){__VA_ARGS__}, COUNT_OF(((const uint32_t[]){__VA_ARGS__}))
#define WORDS(nx, ...) put_words(nx, WORD_LIST(__VA_ARGS__))
#define PACKET(nx, mode, subchannel, method, ...) \
    put_packet(nx, HEADER(mode, subchannel, method, 0), WORD_LIST(__VA_ARGS__))
#define SET_ON(nx, subchannel, ...) PACKET(nx, INCREMENTING, subchannel, __VA_ARGS__)
#define SET(nx, ...) SET_ON(nx, GRAPHICS, __VA_ARGS__)

// Submits what was written since the last time, as one entry.
slf_run_state submit_on(console *nx, uint32_t channel);

// These run channel 0, check the outcome, and forget the events.
void expect_success(console *nx);
void expect_events(console *nx, const char *events);
void expect_fault(console *nx, slf_status status, const char *message);

// Of one word, through the channel's own semaphore.
void put_release(console *nx, uint32_t address, uint32_t value);
void put_acquire(console *nx, uint32_t address, uint32_t value);

void load_program(console *nx, uint32_t offset, const char *listing);

// Loads a listing that lacks its first two lines, and turns its stage on.
void use_program(console *nx, slf_stage stage, const char *body);

// As macro 0. Each line ends with a newline.
void load_macro(console *nx, const char *listing);
#define CALL(nx, ...) PACKET(nx, INCREMENTING_ONCE, GRAPHICS, B197_CALL_MME_MACRO, __VA_ARGS__)

// Of 2 x 3 x 4 groups of one invocation.
void put_launch(console *nx, uint32_t program_offset, uint32_t qmd_at);

// A target PIXELS a side, and a vertex program that reads 16 bytes of the bank at BANK_AT.
void set_up_drawing(console *nx);
void put_triangles(console *nx, uint32_t first, uint32_t count);

static inline uint32_t guest_word(const console *nx, uint32_t address) {
    return load_le32(nx->memory + address);
}

#endif
