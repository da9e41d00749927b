#include "tests/maxwell/console.h"

#include "tests/support/programs.h"

#include <stdlib.h>

static void *map(void *user, slf_address address, slf_access access, uint64_t *size) {
    (void)access;
    console *nx = user;
    uint64_t offset = address - slf_address_in(SLF_SPACE_MAXWELL_GPU, 0), piece = nx->options.piece;
    if (offset >= MEMORY_SIZE)
        return NULL;
    *size = piece ? piece - offset % piece : MEMORY_SIZE - offset;
    return nx->memory + offset;
}

// 625 ns are 384 ticks, or 0x180.
static uint64_t read_clock(void *user) {
    (void)user;
    return 625;
}

static void note_skip(void *user, const slf_error *why) {
    slf_buffer_format(&((console *)user)->skips, "%s\n", why->message);
}

// A line is cut before its programs' ids.
static void note_event(void *user, slf_event event) {
    console *nx = user;
    char text[SLF_EVENT_TEXT_SIZE];
    slf_describe_event(event, text);
    const char *ids = strstr(text, event.kind == SLF_EVENT_DRAW ? " vertex=" : " compute=");
    slf_buffer_format(&nx->events, "%.*s\n", ids ? (int)(ids - text) : -1, text);
    if (nx->options.observe)
        nx->options.observe(nx, event);
}

slf_status console_try_open(console *nx, console_options options) {
    *nx = (console){options, calloc(MEMORY_SIZE, 1), .get = COMMANDS_AT, .put = COMMANDS_AT};
    slf_gpu_parameters parameters = {
        .allocator = options.allocator,
        .memory = {.map = map, .user = nx},
        .callbacks = {read_clock, NULL, NULL, note_skip, NULL, note_event, nx},
        .jobs.off = true,
        .flags = options.flags};
    slf_status status = slf_gpu_create(&parameters, &nx->gpu, &nx->run.fault);
    if (status != SLF_OK)
        return status;
    return slf_maxwell_create(nx->gpu, &(slf_maxwell_parameters){options.maxwell_flags},
                              &nx->maxwell, &nx->run.fault);
}

void console_open(console *nx, console_options options) {
    assert_ok(console_try_open(nx, options), nx->run.fault);
}

void console_close(console *nx) {
    slf_maxwell_destroy(nx->maxwell);
    slf_gpu_destroy(nx->gpu);
    slf_buffer_release(&nx->events);
    slf_buffer_release(&nx->skips);
    free(nx->memory);
}

void put_words(console *nx, const uint32_t *words, size_t count) {
    for (size_t i = 0; i < count; i++, nx->put += 4)
        store_le32(nx->memory + nx->put, words[i]);
}

void put_packet(console *nx, uint32_t header, const uint32_t *values, size_t count) {
    WORDS(nx, header | (uint32_t)count << 16);
    put_words(nx, values, count);
}

slf_run_state submit_on(console *nx, uint32_t channel) {
    uint64_t entry = ENTRY(nx->get, (nx->put - nx->get) / 4);
    nx->get = nx->put;
    return slf_maxwell_submit(nx->maxwell, channel, &entry, 1, &nx->run);
}

void expect_events(console *nx, const char *events) {
    if (submit_on(nx, 0) != SLF_RUN_DONE)
        fail_msg("the run ended in state %d: %s", nx->run.state, nx->run.fault.message);
    assert_string_equal(buffer_text(&nx->skips), "");
    assert_string_equal(buffer_text(&nx->events), events);
    slf_buffer_release(&nx->events);
    nx->events = (slf_buffer){0};
}

void expect_fault(console *nx, slf_status status, const char *message) {
    assert_int_equal(submit_on(nx, 0), SLF_RUN_FAULT);
    assert_contains(nx->run.fault.message, message);
    assert_int_equal(nx->run.fault.status, status);
    slf_buffer_release(&nx->events);
    nx->events = (slf_buffer){0};
}

void put_release(console *nx, uint32_t address, uint32_t value) {
    SET(nx, B06F_SEMAPHOREA, 0, address, value, 1 << 24 | B06F_OPERATION_RELEASE);
}

void put_acquire(console *nx, uint32_t address, uint32_t value) {
    SET(nx, B06F_SEMAPHOREA, 0, address, value, B06F_OPERATION_ACQUIRE);
}

void load_program(console *nx, uint32_t offset, const char *listing) {
    slf_assembly *assembly = assemble(listing);
    slf_bytes code = assembly->programs[0].code;
    memcpy(nx->memory + PROGRAMS_AT + offset, code.data, code.size);
    slf_assembly_release(assembly);
}

void set_up_drawing(console *nx) {
    load_program(nx, 0x30,
                 ".isa maxwell\n.stage vertex\n.header\n.output 0x70 4\n"
                 "MOV R0, c[0x1][0x0]\nMOV R1, c[0x1][0x4]\nMOV R2, c[0x1][0x8]\n"
                 "MOV R3, c[0x1][0xc]\nAST.128 a[0x70], R0\nEXIT\n");
    SET(nx, B197_SET_PROGRAM_REGION_A, 0, PROGRAMS_AT);
    SET(nx, B197_SET_PIPELINE_SHADER + B197_SET_PIPELINE_SHADER_STRIDE, 0x11, 0x30);
    SET(nx, B197_SET_COLOR_TARGET_A, 0, COLOR_AT, PITCH, PIXELS, B197_COLOR_FORMAT_A8B8G8R8,
        1 << 12, 1);
    SET(nx, B197_SET_CT_SELECT, 1);
    SET(nx, B197_SET_SURFACE_CLIP_HORIZONTAL, PIXELS << 16, PIXELS << 16);
    SET(nx, B197_SET_VIEWPORT_SCALE_X, float_bits(8), float_bits(8), float_bits(0.5F),
        float_bits(8), float_bits(8), float_bits(0.5F));
    SET(nx, B197_SET_CONSTANT_BUFFER_SELECTOR_A, 256, 0, BANK_AT);
    SET(nx, B197_BIND_GROUP_CONSTANT_BUFFER, 1 << 4 | 1);
}

void put_triangles(console *nx, uint32_t first, uint32_t count) {
    SET(nx, B197_BEGIN, B197_TOPOLOGY_TRIANGLES);
    SET(nx, B197_SET_VERTEX_ARRAY_START, first, count);
    SET(nx, B197_END, 0);
}
