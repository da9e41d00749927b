// The ring of GX commands, with no GPU.
#include "tests/pica/console.h"

#define GX(...) queue_gx(WORDS(__VA_ARGS__))
#define TRIGGER 0x000c0000

static void count_up(uint32_t address, uint32_t size) {
    for (uint32_t i = 0; i < size; i++)
        *byte_at(address + i) = (uint8_t)(i + 1);
}

static void assert_bytes(uint32_t address, const uint32_t *bytes, size_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (*byte_at(address + i) != bytes[i])
            fail_msg("byte %u is %u, and not %u", i, *byte_at(address + i), bytes[i]);
}

static void assert_ring(uint8_t index, uint8_t count, uint8_t status) {
    assert_memory_equal(c->memory.page + 0x800, ((uint8_t[]){index, count, status}), 3);
}

TEST(commands_run_in_order_round_the_ring) {
    start_service();
    c->memory.page[0x800] = 12;
    WRITE(0x010, 0x12345678);
    GX(0x01000102, VRAM_VIRTUAL, 0x04030201, VRAM_VIRTUAL + 8, VRAM_VIRTUAL + 8, 0x070605,
       VRAM_VIRTUAL + 32, 0x01010201);
    GX(0x01000102, 0, 0, 0, VRAM_VIRTUAL + 32, 0xffff0908, VRAM_VIRTUAL + 40, 0x00010000);
    GX(0x01000100, VRAM_VIRTUAL + 3, HEAP + 1, 35);
    GX(0x01000101, LINEAR, 8);
    GX(0x00000105, HEAP, 16, LINEAR, 16, UNMAPPED, 0);
    GX(0x01000104, VRAM_VIRTUAL, LINEAR + 64, 16, 0, 0, 8);
    REQUEST(TRIGGER);
    assert_ring(3, 0, 0);
    assert_string_equal(c->interrupts, "01654");
    assert_bytes(HEAP, WORDS(0, 4, 1, 2, 3, 4, 5, 6, 7, 5));
    assert_bytes(HEAP + 28, WORDS(6, 7, 8, 9, 8, 9, 8, 9, 0));
    assert_int_equal(c->memory.page[1], 0); // Nothing reaches the guest until it is delivered.
}

TEST(a_refusal_keeps_what_came_before_and_stays_pending) {
    start_service();
    count_up(HEAP, 4);
    GX(0, HEAP, HEAP + 16, 4);
    GX(0, HEAP, READ_ONLY, 4);
    GX(0, HEAP, HEAP + 32, 4);
    for (int attempt = 0; attempt < 2; attempt++) {
        assert_int_equal(try_request(SESSION, WORDS(TRIGGER)), SLF_ERROR_GUEST_MEMORY);
        assert_ring(1, 2, 0);
        assert_string_equal(c->interrupts, "6");
        assert_true(*byte_at(HEAP + 16) == 1 && *byte_at(HEAP + 32) == 0);
    }
    store_le32(c->memory.page + 0x840 + 8, HEAP + 48);
    REQUEST(TRIGGER);
    assert_ring(3, 0, 0);
    assert_string_equal(c->interrupts, "666");
}

TEST(stopping) {
    start_service();
    GX(1 << 16, HEAP, HEAP + 16, 4);
    GX(0, HEAP, HEAP + 16, 4);
    REQUEST(TRIGGER);
    REQUEST(TRIGGER);
    assert_ring(1, 1, 1);
    c->memory.page[0x802] = 0;
    c->memory.page[0x803] = 1;
    REQUEST(TRIGGER);
    assert_ring(1, 1, 1);
    assert_int_equal(c->memory.page[0x803], 1);
    c->memory.page[0x800] = 15;
    assert_int_equal(try_request(SESSION, WORDS(TRIGGER)), SLF_ERROR_MALFORMED);
    c->memory.page[0x800] = 0;
    assert_int_equal(try_request(SESSION + 1, WORDS(TRIGGER)), SLF_ERROR_STATE);
}

TEST(each_refusal_leaves_memory_and_registers_alone) {
    enum { V = VRAM_VIRTUAL, END = VRAM_VIRTUAL + VRAM_SIZE, SIZE = 0x00100010 };
    static const uint32_t rows[][SLF_GX_COMMAND_WORDS] = {
        {6},
        {0, HEAP, V, 0},
        {0, V, V + 8, (4 << 20) + 1},
        {0, HEAP + HEAP_SIZE - 2, V, 4},
        {0, HEAP, END - 2, 4},
        {0, HEAP, 0xffffffff, 4},
        {0, HEAP, PAGE + 0xfff, 1},
        {0, HEAP, PAGE_ALIAS, 4},
        {1, LINEAR + 4, 8},
        {1, LINEAR, 12},
        {1, LINEAR, 0},
        {1, LINEAR, 8},       // No FINALIZE,
        {1, LINEAR, 16},      // a command that is cut off,
        {1, LINEAR + 24, 64}, // and a jump to nowhere.
        {1, UNMAPPED, 8},
        {2},
        {2, V, 1, V + 8, 0, 0, 0, 0x200},
        {2, V, 1, V, 0, 0, 0, 0x201},
        {2, V + 8, 1, V, 0, 0, 0, 0x201},
        {2, V + 4, 1, V + 12, 0, 0, 0, 0x201},
        {2, V, 1, V + 8, 0, 0, 0, 0x101},
        {2, V, 1, V + (4 << 20) + 8, 0, 0, 0, 0x201},
        {2, V, 1, V + 8, END - 8, 1, END + 8, 0x02010201},
        {2, V, 1, V + 8, PAGE, 1, PAGE + 8, 0x02010201},
        {3, V, LINEAR, 0, 0, 0},
        {3, V, LINEAR, 0x00100408, 0x00100408, 0},
        {3, V, LINEAR, 0x0010000c, 0x0010000c, 0},
        {3, V, LINEAR, SIZE, SIZE + 8, 0},
        {3, V, LINEAR, SIZE, SIZE, 0x500},
        {3, V, LINEAR, SIZE, SIZE, 0x5000},
        {3, V, LINEAR, SIZE, SIZE, 0x20000},
        {3, V, LINEAR, SIZE, SIZE, 0x03000000},
        {3, V + 4, LINEAR, SIZE, SIZE, 0},
        {3, END - 8, LINEAR, SIZE, SIZE, 0},
        {3, V, LINEAR + FCRAM_SIZE - 8, SIZE, SIZE, 0},
        {3, V, PAGE, SIZE, SIZE, 0},
        {4, HEAP, V, 32, 0, 0, 0},
        {4, HEAP, V, 0, 0, 0, 8},
        {4, HEAP, V, 24, 0, 0, 8},
        {4, HEAP, V, 32, 0x10000, 0, 8},
        {4, HEAP, END - 32, 32, 0, 0x10001, 8},
        {4, HEAP, READ_ONLY, 32, 0, 0, 8},
        {5, HEAP, 4, UNMAPPED, 4},
    };
    start_service();
    count_up(HEAP, 256);
    count_up(V, 1024);
    WRITE(0x103, 1);
    WRITE(0x103, 2, 3, 4);
    WRITE(0x103, 5);
    WRITE(0x238, 1, 0, UNMAPPED >> 3, 0, 1);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        c->memory.page[0x801] = 0;
        queue_gx(rows[i], SLF_GX_COMMAND_WORDS);
        uint64_t before = memory_hash();
        if (try_request(SESSION, WORDS(TRIGGER)) == SLF_OK || memory_hash() != before)
            fail_msg("row %zu was not refused, or wrote something", i);
    }
    assert_string_equal(c->interrupts, "");
    assert_int_equal(slf_pica_read_register(c->pica, 0x103), 0);
}

TEST(copies_may_overlap_and_cross_mappings) {
    enum { AT = VRAM_VIRTUAL + SEAM - 16 };
    start_service();
    count_up(AT, 96);
    GX(0, AT + 12, AT + 14, 6);
    REQUEST(TRIGGER);
    assert_bytes(AT + 12, WORDS(13, 14, 13, 14, 15, 16, 17, 18, 21));

    // Lines of 32 with gaps of 16 become lines of 16 with gaps of 16, on top of themselves.
    count_up(AT, 128);
    GX(4, AT, AT + 16, 48, 0x10002, 0x10001, 8);
    REQUEST(TRIGGER);
    static const uint8_t firsts[] = {1, 1, 33, 17, 65, 49, 97};
    for (uint32_t i = 0; i < COUNT_OF(firsts); i++)
        assert_true(*byte_at(AT + 16 * i) == firsts[i] &&
                    *byte_at(AT + 16 * i + 15) == firsts[i] + 15);

    GX(2, AT, 0x030201, AT + 24, 0, 0, 0, 0x101);
    REQUEST(TRIGGER);
    assert_bytes(AT + 14, WORDS(3, 1, 2, 3, 1, 2, 3, 1, 2, 3, 9));
}

// In a tile, the bits of x and y alternate, with x's lowest.
static uint32_t tiled(uint32_t x, uint32_t y, uint32_t width) {
    uint32_t within = 0;
    for (uint32_t bit = 0; bit < 3; bit++)
        within |= (x >> bit & 1) << 2 * bit | (y >> bit & 1) << (2 * bit + 1);
    return y / 8 * 8 * width + x / 8 * 64 + within;
}

// Red is 8 x, green is 8 y, and blue is 255.
static void draw_ramps(uint32_t address) {
    for (uint32_t y = 0; y < 16; y++)
        for (uint32_t x = 0; x < 16; x++)
            put_bytes(address + 4 * tiled(x, y, 16),
                      (uint8_t[]){0, 255, (uint8_t)(8 * y), (uint8_t)(8 * x)}, 4);
}

TEST(display_transfers) {
    enum { FROM = VRAM_VIRTUAL + SEAM - 512, SIZE = 0x00100010 };
    static const struct {
        uint32_t size, flags, offset, pixel_size, pixel;
    } rows[] = {
        {SIZE, 0, 4 * (16 * 3 + 9), 4, 0x4818ff00},
        {SIZE, 0x1001, 3 * (16 * 3 + 9), 3, 0x4860ff},
        {SIZE, 0x2000, 2 * (16 * 1 + 2), 2, 2 << 11 | 2 << 5 | 31},
        {SIZE, 0x3000, 2 * (16 * 1 + 2), 2, 2 << 11 | 1 << 6 | 31 << 1},
        {SIZE, 0x4000, 2 * (16 * 2 + 4), 2, 0x21f0},
        {SIZE, 0x1020, 3 * (64 + 1), 3, 0x4800ff},
        {0x00080008, 4, 4 * (8 * 2 + 7), 4, 0x3810ff00},
        {SIZE, 0x01000000, 4 * (8 * 3 + 2), 4, 0x2418ff00},
        {SIZE, 0x02000001, 4 * (8 * 0 + 2), 4, 0x2474ff00},
    };
    start_service();
    draw_ramps(FROM);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        GX(3, FROM, LINEAR, SIZE, rows[i].size, rows[i].flags);
        REQUEST(TRIGGER);
        assert_memory_equal(byte_at(LINEAR + rows[i].offset), &rows[i].pixel, rows[i].pixel_size);
    }
    assert_contains(c->approximated, "fewer bits");
    // To rows and back to tiles, in place.
    GX(3, FROM, FROM, SIZE, SIZE, 0);
    GX(3, FROM, HEAP, SIZE, SIZE, 2);
    REQUEST(TRIGGER);
    draw_ramps(LINEAR);
    assert_memory_equal(byte_at(HEAP), byte_at(LINEAR), 1024);
}

TEST(pipelined_interrupts_come_after_their_results) {
    assert_true(try_power_on((slf_gpu_parameters){.flags = SLF_GPU_PIPELINED}));
    start_service();
    WRITE(0x010, 0x12345678);
    GX(2, VRAM_VIRTUAL, 0x0101, VRAM_VIRTUAL + 64, 0, 0, 0, 1);
    GX(1, LINEAR, 8);
    GX(0, VRAM_VIRTUAL, HEAP, 64);
    GX(1, LINEAR, 8);
    GX(0, UNMAPPED, HEAP, 64);
    REQUEST(TRIGGER);
    assert_int_equal(slf_gpu_wait(c->gpu, NULL), SLF_RUN_DONE);
    assert_string_equal(c->interrupts, "05");

    // What follows a list waits for its interrupt, or for a VBlank.
    REQUEST(TRIGGER);
    assert_ring(2, 3, 0);
    assert_ok(slf_gsp_deliver(c->gsp, SLF_PICA_INTERRUPT_P3D, &c->error), c->error);
    assert_ring(4, 1, 0);
    assert_int_equal(slf_gsp_advance(c->gsp, SLF_GSP_FRAME_NANOSECONDS, NULL),
                     SLF_ERROR_GUEST_MEMORY);
    assert_ring(4, 1, 0);
    assert_int_equal(slf_gpu_wait(c->gpu, NULL), SLF_RUN_DONE);
    assert_string_equal(c->interrupts, "0565");
    assert_int_equal(*byte_at(HEAP + 63), 1);
    power_off();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_A_CONSOLE(commands_run_in_order_round_the_ring),
        ON_A_CONSOLE(a_refusal_keeps_what_came_before_and_stays_pending),
        ON_A_CONSOLE(stopping),
        ON_A_CONSOLE(each_refusal_leaves_memory_and_registers_alone),
        ON_A_CONSOLE(copies_may_overlap_and_cross_mappings),
        ON_A_CONSOLE(display_transfers),
        cmocka_unit_test(pipelined_interrupts_come_after_their_results),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
