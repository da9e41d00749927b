#include "tests/rsx/ps3.h"

#include "tests/support/programs.h"

#include <stdlib.h>

static void *map(void *user, slf_address address, slf_access access, uint64_t *size) {
    (void)access;
    ps3 *console = user;
    const struct {
        slf_space space;
        uint32_t address, size;
        uint8_t *bytes;
    } areas[] = {{SLF_SPACE_RSX_LOCAL, LOCAL_ADDRESS, LOCAL_SIZE, console->local},
                 {SLF_SPACE_RSX_MAIN, MAIN_ADDRESS, MAIN_SIZE, console->main},
                 {SLF_SPACE_RSX_LABEL, SYSTEM_ADDRESS, SLF_GCM_SYSTEM_SIZE, console->labels}};
    bool with_gcm = console->options.with_gcm;
    for (size_t i = 0; i < COUNT_OF(areas); i++) {
        uint64_t offset =
            address - (with_gcm ? slf_address_in(SLF_SPACE_RSX_EFFECTIVE, areas[i].address)
                                : slf_address_in(areas[i].space, 0));
        if (offset >= areas[i].size)
            continue;
        uint32_t piece = console->options.piece;
        *size = MIN(areas[i].size - offset, piece ? piece - offset % piece : UINT64_MAX);
        return areas[i].bytes + offset;
    }
    return NULL;
}

static void wrote(void *user, slf_range range) {
    ps3 *console = user;
    if (console->on_write)
        console->on_write(console, range);
}

static void holds(void *user, slf_range range) {
    ((ps3 *)user)->held = range;
}

static uint64_t read_clock(void *user) {
    return ((ps3 *)user)->time;
}

static void note_interrupt(void *user, const slf_interrupt *interrupt) {
    ((ps3 *)user)->interrupt = *interrupt;
}

static void note_frame(void *user, const slf_frame *frame) {
    ((ps3 *)user)->frame = *frame;
    ((ps3 *)user)->frames++;
}

static void note_skip(void *user, const slf_error *why) {
    slf_buffer_format(&((ps3 *)user)->skips, "%s\n", why->message);
}

static void note_approximation(void *user, const char *why) {
    slf_buffer_format(&((ps3 *)user)->approximations, "%s\n", why);
}

// A draw's line is cut before its programs' ids.
static void note_event(void *user, slf_event event) {
    char text[SLF_EVENT_TEXT_SIZE];
    const char *ids = strstr(slf_describe_event(event, text), " vertex=");
    slf_buffer_format(&((ps3 *)user)->events, "%.*s\n", ids ? (int)(ids - text) : -1, text);
}

slf_status ps3_try_open(ps3 *console, ps3_options options) {
    *console = (ps3){options,
                     calloc(LOCAL_SIZE, 1),
                     calloc(MAIN_SIZE, 1),
                     calloc(SLF_GCM_SYSTEM_SIZE, 1),
                     .get = COMMANDS_AT,
                     .put = COMMANDS_AT};
    slf_gpu_parameters parameters = {
        .allocator = options.allocator,
        .memory = {map, wrote, holds, console},
        .callbacks = {read_clock, note_interrupt, note_frame, note_skip, note_approximation,
                      options.observe ? options.observe : note_event, console},
        .backend = options.backend,
        .jobs.off = options.jobs_off,
        .flags = options.flags,
        .record_path = options.record_path};
    slf_error *error = &console->run.fault;
    if (!options.with_gcm) {
        slf_status status = slf_gpu_create(&parameters, &console->gpu, error);
        if (status != SLF_OK)
            return status;
        return slf_rsx_create(console->gpu, &(slf_rsx_parameters){.flags = options.rsx_flags},
                              &console->rsx, error);
    }
    slf_gcm_parameters gcm = {SYSTEM_ADDRESS, 0,     LOCAL_SIZE,
                              ROOM_CALLBACK,  false, SLF_VIDEO_OUT_1280X720};
    slf_status status = slf_gcm_create(&parameters, &gcm, &console->gcm, error);
    if (status == SLF_OK) {
        console->gpu = slf_gcm_gpu(console->gcm);
        assert_int_equal(slf_gcm_init(console->gcm, 0x10000, 1 << 20, MAIN_ADDRESS), SLF_CELL_OK);
    }
    return status;
}

void ps3_open(ps3 *console, ps3_options options) {
    assert_ok(ps3_try_open(console, options), console->run.fault);
}

void ps3_close(ps3 *console) {
    slf_rsx_destroy(console->rsx);
    if (console->gcm)
        slf_gcm_destroy(console->gcm);
    else
        slf_gpu_destroy(console->gpu);
    slf_buffer_release(&console->events);
    slf_buffer_release(&console->skips);
    slf_buffer_release(&console->approximations);
    free(console->local);
    free(console->main);
    free(console->labels);
}

// With tracking on, whatever the helpers write must be told.
static void cpu_wrote(ps3 *console, slf_space space, uint32_t offset, size_t size) {
    if (console->options.flags & SLF_GPU_TRACKING)
        slf_gpu_cpu_wrote(console->gpu, (slf_range){slf_address_in(space, offset), size});
}

void ps3_words(ps3 *console, const uint32_t *words, size_t count) {
    if (console->gcm) {
        uint32_t context = slf_gcm_get_configuration(console->gcm).context;
        assert_int_equal(slf_gcm_write(console->gcm, context, words, (uint32_t)count), SLF_CELL_OK);
        return;
    }
    for (size_t i = 0; i < count; i++, console->put += 4)
        store_be32(console->main + console->put, words[i]);
}

void ps3_packet(ps3 *console, uint32_t header, const uint32_t *values, size_t count) {
    uint32_t words[16] = {(uint32_t)count << 18 | header};
    assert_true(count < COUNT_OF(words));
    memcpy(words + 1, values, count * sizeof *values);
    ps3_words(console, words, count + 1);
}

slf_run_state ps3_run(ps3 *console) {
    slf_gcm *gcm = console->gcm;
    slf_run_state state =
        gcm ? slf_gcm_flush(gcm, slf_gcm_get_configuration(gcm).context, &console->run)
            : slf_rsx_submit(console->rsx, console->get, console->put, &console->run);
    if (state == SLF_RUN_IN_FLIGHT)
        state = slf_gpu_wait(console->gpu, &console->run);
    console->get = gcm ? 0 : slf_rsx_position(console->rsx);
    return state;
}

void ps3_finish(ps3 *console) {
    if (ps3_run(console) != SLF_RUN_DONE)
        fail_msg("the run ended in state %d: %s", console->run.state, console->run.fault.message);
    assert_string_equal(buffer_text(&console->skips), "");
}

static slf_assembly *assemble_for(const char *isa, const char *listing) {
    slf_buffer text = {0};
    slf_buffer_format(&text, ".isa %s\n%s\n", isa, listing);
    slf_assembly *assembly = assemble(buffer_text(&text));
    slf_buffer_release(&text);
    return assembly;
}

void ps3_vertex_program(ps3 *console, const char *listing) {
    slf_assembly *assembly = assemble_for("nv40-vertex", listing);
    slf_bytes code = assembly->programs[0].code;
    SET(console, RSX_VERTEX_PROGRAM_LOAD, 0, 0);
    for (const uint8_t *at = code.data; at < code.data + code.size; at += 16)
        SET(console, RSX_VERTEX_PROGRAM_WORDS, load_be32(at), load_be32(at + 4), load_be32(at + 8),
            load_be32(at + 12));
    slf_assembly_release(assembly);
}

void ps3_fragment_program(ps3 *console, const char *listing) {
    slf_assembly *assembly = assemble_for("nv40-fragment", listing);
    slf_bytes code = assembly->programs[0].code;
    memcpy(console->local + PROGRAM_AT, code.data, code.size);
    cpu_wrote(console, SLF_SPACE_RSX_LOCAL, PROGRAM_AT, code.size);
    SET(console, RSX_FRAGMENT_PROGRAM, PROGRAM_AT | 1);
    slf_assembly_release(assembly);
}

void ps3_set_up_drawing(ps3 *console) {
    SET(console, RSX_SURFACE_CLIP_HORIZONTAL, PIXELS << 16, PIXELS << 16, 0x148, PITCH, COLOR_AT,
        DEPTH_AT);
    SET(console, RSX_DEPTH_PITCH, PITCH);
    SET(console, RSX_VIEWPORT_OFFSET, 0, 0, 0, 0, float_bits(1), float_bits(1), float_bits(1));
    SET(console, RSX_SHADER_CONTROL, 0x40);
    ps3_vertex_program(console, "MOV o0, v0\nMOV o1, v3\nMOV o3, v4\nMOV o7, v8 END");
    ps3_fragment_program(console, "MOV R0, f1 END");
    ps3_attribute(console, 3, 1, 1, 1, 1);
}

void ps3_attribute(ps3 *console, uint32_t index, float x, float y, float z, float w) {
    SET(console, RSX_ATTRIBUTE_FLOAT4 + 16 * index, float_bits(x), float_bits(y), float_bits(z),
        float_bits(w));
}

void ps3_vertex(ps3 *console, float x, float y, float z) {
    ps3_attribute(console, 0, x, y, z, 1);
}

void ps3_rectangle(ps3 *console, float left, float top, float right, float bottom, float z) {
    SET(console, RSX_BEGIN_END, RSX_PRIMITIVE_QUADS);
    for (int corner = 0; corner < 4; corner++) {
        bool is_right = corner >= 2, is_low = corner == 1 || corner == 2;
        ps3_attribute(console, 8, is_right, is_low, 0, 1);
        ps3_vertex(console, is_right ? right : left, is_low ? bottom : top, z);
    }
    SET(console, RSX_BEGIN_END, 0);
}

void ps3_cover(ps3 *console) {
    ps3_rectangle(console, 0, 0, PIXELS, PIXELS, 0.5f);
}

void ps3_clear(ps3 *console, uint32_t argb) {
    SET(console, RSX_CLEAR_COLOR_VALUE, argb, 0xf3);
}

void ps3_texture(ps3 *console, uint32_t format, uint32_t width, uint32_t height, uint32_t pitch) {
    SET(console, RSX_TEXTURE_OFFSET, TEXTURE_AT, 0x12029 | format << 8, 0x30303, 0x80060000, 0xaae4,
        0x01010000, width << 16 | height);
    SET(console, RSX_TEXTURE_PITCH, 1 << 20 | pitch);
}

void ps3_release_label(ps3 *console, uint32_t index, uint32_t value) {
    SET(console, RSX_SEMAPHORE_OFFSET, 16 * index);
    SET(console, RSX_SEMAPHORE_RELEASE_AFTER_READS, value);
}

void ps3_await_label(ps3 *console, uint32_t index, uint32_t value) {
    SET(console, RSX_CHANNEL_SEMAPHORE_OFFSET, 16 * index, value);
}

void check_color(uint32_t got, uint32_t wanted, int line) {
    for (unsigned shift = 0; shift < 32; shift += 8)
        if (abs((int)bit_field(got, shift, 8) - (int)bit_field(wanted, shift, 8)) > 1)
            fail_msg("line %d: the colour is %08x, and not %08x", line, got, wanted);
}
