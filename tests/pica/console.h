// A small 3DS for tests: its memory, the embedder's side of the service, and a list writer.
#ifndef TESTS_PICA_CONSOLE_H
#define TESTS_PICA_CONSOLE_H

#include "base/bits.h"
#include "tests/support/test.h"

#include <shadelift/backend.h>
#include <shadelift/gsp.h>

// Video memory is two host allocations that meet at SEAM. HEAP and READ_ONLY are only virtual.
enum {
    VRAM = 0x18000000,
    VRAM_VIRTUAL = 0x1f000000,
    VRAM_SIZE = 0x600000,
    SEAM = 0x300000,
    FCRAM = 0x20000000,
    LINEAR = 0x14000000,
    FCRAM_SIZE = 0x200000,
    HEAP = 0x08000000,
    HEAP_SIZE = 0x10000,
    READ_ONLY = 0x00100000,
    PAGE = 0x10002000,
    PAGE_ALIAS = 0x10004000,
    UNMAPPED = 0x40000000
};

enum { SESSION = 7, EVENT_HANDLE = 0x1234, PAGE_HANDLE = 0x5678, MOST_LOGGED = 64 };

typedef struct console {
    slf_gpu *gpu;
    slf_pica *pica;
    slf_gsp *gsp;
    slf_error error;

    struct memory {
        uint8_t low_vram[SEAM], page[SLF_GSP_PAGE_SIZE], high_vram[VRAM_SIZE - SEAM];
        uint8_t read_only[SLF_GSP_PAGE_SIZE], fcram[FCRAM_SIZE], heap[HEAP_SIZE];
    } memory;

    int event_references, signals, page_writes;
    bool has_no_handles;
    char interrupts[MOST_LOGGED]; // A digit for each that the GPU gave.
    slf_frame frames[MOST_LOGGED];
    uint32_t frame_count;
    slf_error skipped;
    const char *approximated; // The latest reason.
    uint32_t draw_count, method_count;
    void (*on_draw)(const slf_draw *draw);

    uint32_t list_start, list_end; // In FCRAM.
} console;

// The one that is switched on.
extern console *c;

// `parameters` gives the flags, the allocator and the back end. False if creating fails.
bool try_power_on(slf_gpu_parameters parameters);
void power_off(void);

int set_up_console(void **state);
int tear_down_console(void **state);
#define ON_A_CONSOLE(test) cmocka_unit_test_setup_teardown(test, set_up_console, tear_down_console)

// For a virtual address, or a physical one.
uint8_t *byte_at(uint32_t address);
void put_bytes(uint32_t address, const void *bytes, size_t size);
uint64_t memory_hash(void);

#define WORDS(...) (const uint32_t[]){__VA_ARGS__}, COUNT_OF(((const uint32_t[]){__VA_ARGS__}))

// ---- The service

slf_status try_request(uint64_t session, const uint32_t *words, size_t count);
#define REQUEST(...) assert_ok(try_request(SESSION, WORDS(__VA_ARGS__)), c->error)

// Acquires the right and registers the relay.
void start_service(void);

// Adds a command to the ring, as the guest does.
void queue_gx(const uint32_t *words, size_t count);

// ---- Command lists. Each list follows the last, from the start of FCRAM.

void write_masked(uint32_t offset, uint32_t mask, bool counts_up, const uint32_t *values,
                  size_t count);
#define WRITE(offset, ...) write_masked(offset, 15, true, WORDS(__VA_ARGS__))

uint32_t float24(float value);
void write_vector(uint32_t offset, float x, float y, float z, float w);

// Uploads a listing as the vertex or the geometry program, as its stage says.
void write_program(const char *listing);

// A 64x64 RGBA8 target at the start of video memory, and a vertex program whose two attributes are
// the position and the colour, which the combiners pass on.
void write_plain_state(void);

// Ends the list and runs it.
slf_run_state try_submit(slf_run *run);
void submit(void);

#endif
