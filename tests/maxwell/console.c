#include "tests/maxwell/console.h"

#include "isa/b1c0.h"
#include "isa/maxwell_descriptors.h"
#include "isa/mme.h"
#include "tests/support/programs.h"
#include "translator/assembly/instruction.h"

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
    console *nx = user;
    if (!nx->options.lists_nothing)
        slf_buffer_format(&nx->skips, "%s\n", why->message);
}

static void note_approximation(void *user, const char *why) {
    slf_buffer_format(&((console *)user)->approximations, "%s\n", why);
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
    slf_gpu_parameters parameters = {.allocator = options.allocator,
                                     .memory = {.map = map, .user = nx},
                                     .callbacks = {read_clock, NULL, NULL, note_skip,
                                                   note_approximation,
                                                   options.lists_nothing ? NULL : note_event, nx},
                                     .backend = options.backend,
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
    slf_buffer_release(&nx->approximations);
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

static void run_to_the_end(console *nx) {
    if (submit_on(nx, 0) != SLF_RUN_DONE)
        fail_msg("the run ended in state %d: %s", nx->run.state, nx->run.fault.message);
    assert_string_equal(buffer_text(&nx->skips), "");
}

void expect_success(console *nx) {
    run_to_the_end(nx);
    slf_buffer_clear(&nx->events);
}

void expect_events(console *nx, const char *events) {
    run_to_the_end(nx);
    assert_string_equal(buffer_text(&nx->events), events);
    slf_buffer_clear(&nx->events);
}

void expect_fault(console *nx, slf_status status, const char *message) {
    assert_int_equal(submit_on(nx, 0), SLF_RUN_FAULT);
    assert_contains(nx->run.fault.message, message);
    assert_int_equal(nx->run.fault.status, status);
    slf_buffer_clear(&nx->events);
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

void use_program(console *nx, slf_stage stage, const char *body) {
    uint32_t slot = stage + 1, offset = 0x1000 * stage + 0x30;
    slf_buffer listing = {0};
    slf_buffer_format(&listing, ".isa maxwell\n.stage %s\n%s", slf_stage_name(stage), body);
    load_program(nx, offset, buffer_text(&listing));
    slf_buffer_release(&listing);
    SET(nx, B197_SET_PIPELINE_SHADER + slot * B197_SET_PIPELINE_SHADER_STRIDE, slot << 4 | 1,
        offset);
}

void load_macro(console *nx, const char *listing) {
    uint32_t address = 0;
    SET(nx, B197_LOAD_MME_INSTRUCTION_RAM_POINTER, 0);
    for (const char *end; (end = strchr(listing, '\n')); listing = end + 1, address += 4) {
        parse_request request = {&slf_mme_table, {listing, end}, .address = address};
        isa_word word;
        slf_error error;
        assert_ok(slf_parse_instruction(&request, &word, &error), error);
        SET(nx, B197_LOAD_MME_INSTRUCTION_RAM, (uint32_t)word.low);
    }
}

void put_launch(console *nx, uint32_t program_offset, uint32_t qmd_at) {
    const uint32_t fields[][2] = {{GM_QMD_PROGRAM_OFFSET, program_offset},
                                  {GM_QMD_CTA_RASTER_WIDTH, 2},
                                  {GM_QMD_CTA_RASTER, 4 << 16 | 3},
                                  {GM_QMD_CTA_THREAD_X, 1 << 16},
                                  {GM_QMD_CTA_THREAD_YZ, 1 << 16 | 1}};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        store_le32(nx->memory + qmd_at + 4 * (size_t)(fields[i][0] - GM_QMD), fields[i][1]);
    SET_ON(nx, COMPUTE, B1C0_SET_PROGRAM_REGION_A, 0, PROGRAMS_AT);
    SET_ON(nx, COMPUTE, B1C0_SEND_PCAS_A, qmd_at >> 8);
    SET_ON(nx, COMPUTE, B1C0_SEND_SIGNALING_PCAS_B, 3);
}

void set_up_drawing(console *nx) {
    use_program(nx, SLF_STAGE_VERTEX,
                ".output 0x70 4\nMOV R0, c[0x1][0x0]\nMOV R1, c[0x1][0x4]\nMOV R2, c[0x1][0x8]\n"
                "MOV R3, c[0x1][0xc]\nAST.128 a[0x70], R0\nEXIT\n");
    SET(nx, B197_SET_PROGRAM_REGION_A, 0, PROGRAMS_AT);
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
