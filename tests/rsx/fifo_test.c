// The FIFO, with no GPU: order, pauses and faults.
#include "tests/rsx/ps3.h"
#include "tests/support/allocation.h"

enum { JUMP = 0x20000000, CALL = 2, RETURN = 0x20000 };

static void upload(ps3 *console, uint32_t offset, uint32_t word) {
    SET(console, RSX_CANVAS_OFFSET, offset);
    SET(console, RSX_INLINE_POINT, 0, 0x10001, 0x10001);
    SET(console, RSX_INLINE_PIXELS, word);
}

static void write_mixed_stream(ps3 *console) {
    ps3_set_up_drawing(console);
    ps3_clear(console, 0x11223344);
    SET(console, RSX_CLEAR_REPORT, 1);
    ps3_cover(console);
    SET(console, RSX_GET_REPORT, 1 << 24 | 0x20);
    upload(console, SPARE_AT, 0xdeadbeef);
    ps3_release_label(console, 64, 7);
    ps3_await_label(console, 64, 7);
    SET(console, RSX_USER_INTERRUPT, 99);
    SET(console, RSX_ARRAY_FORMAT, 0x1042);
    SET(console, RSX_BEGIN_END, RSX_PRIMITIVE_TRIANGLES);
    REPEAT(console, RSX_DRAW_ARRAYS, 255u << 24 | 6, 43 << 24 | 262, 2 << 24 | 900);
    SET(console, RSX_BEGIN_END, 0);
}

static const char mixed_events[] = "clear 16x16 at 0,0 color0 depth stencil\n"
                                   "count samples\n"
                                   "draw quads 4 vertices from 0\n"
                                   "report label:0x1420 00000000000000000000000000000000 samples\n"
                                   "count samples\n"
                                   "upload local:0x80000 deadbeef\n"
                                   "release label:0x400 00000007\n"
                                   "acquire label:0x400 == 0x7\n"
                                   "interrupt 1 0x63 0x0\n"
                                   "draw triangles 300 vertices from 6\n"
                                   "draw triangles 3 vertices from 900\n";

static void check_mixed_results(ps3 *console) {
    assert_string_equal(buffer_text(&console->events), mixed_events);
    assert_int_equal(ps3_pixel(console, 15, 15), 0x11223344);
    assert_int_equal(load_be32(console->local + SPARE_AT), 0xdeadbeef);
    assert_int_equal(ps3_label(console, 64), 7);
    assert_int_equal(console->interrupt.values[0], 99);
}

TEST(events_come_in_stream_order_however_memory_is_split) {
    static const uint32_t pieces[] = {0, 4096, 64, 6};
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        ps3 console;
        ps3_open(&console, (ps3_options){.piece = pieces[i]});
        write_mixed_stream(&console);
        ps3_finish(&console);
        check_mixed_results(&console);
        ps3_close(&console);
    }
}

TEST(a_budget_can_pause_it_after_every_word) {
    ps3 console;
    ps3_open(&console, (ps3_options){0});
    write_mixed_stream(&console);
    slf_gpu_set_budget(console.gpu, 1);
    uint32_t expected = COMMANDS_AT;
    for (slf_run_state state = ps3_run(&console); state != SLF_RUN_DONE;
         state = slf_gpu_resume(console.gpu, &console.run)) {
        assert_int_equal(state, SLF_RUN_OUT_OF_BUDGET);
        assert_int_equal(console.run.position, slf_address_in(SLF_SPACE_RSX_MAIN, expected += 4));
    }
    assert_int_equal(expected + 4, console.put);
    check_mixed_results(&console);
    ps3_close(&console);
}

TEST(single_writes_do_what_the_fifo_does) {
    ps3 console;
    ps3_open(&console, (ps3_options){0});
    write_mixed_stream(&console);
    for (uint32_t at = COMMANDS_AT; at < console.put;) {
        uint32_t header = load_be32(console.main + at), count = header >> 18 & 0x7ff;
        for (uint32_t i = 0; i < count; i++)
            assert_int_equal(slf_rsx_write(console.rsx,
                                           (header & 0xffff) + (header >> 30 ? 0 : 4 * i),
                                           load_be32(console.main + at + 4 + 4 * i), NULL),
                             SLF_OK);
        at += 4 + 4 * count;
    }
    assert_int_equal(slf_rsx_write(console.rsx, 0x10000, 0, NULL), SLF_ERROR_ARGUMENT);
    assert_int_equal(slf_rsx_flush(console.rsx, &console.run), SLF_RUN_DONE);
    check_mixed_results(&console);
    ps3_close(&console);
}

static slf_draw kept[4];
static size_t kept_count;

static void keep_draw(void *user, slf_event event) {
    (void)user;
    if (event.kind == SLF_EVENT_DRAW)
        kept[kept_count++] = *event.draw;
}

static float first_constant(const slf_draw *draw, slf_stage stage) {
    const slf_stage_state *state = &draw->stages[stage];
    for (size_t i = 0;; i++)
        if (state->shader->translation.reflection.resources[i].role == SLF_ROLE_CONSTANTS)
            return float_from_bits(load_le32(state->bindings[i].data.bytes));
}

TEST(a_later_write_changes_no_earlier_snapshot_and_the_rest_is_shared) {
    ps3 console;
    kept_count = 0;
    ps3_open(&console, (ps3_options){.observe = keep_draw});
    ps3_set_up_drawing(&console);
    ps3_vertex_program(&console, "MOV o0, v0\nMOV o1, c0 END");
    ps3_fragment_program(&console, "ADD R0, f1, K END\n.word 1.0, 0.0, 0.0, 0.0");
    SET(&console, RSX_CONSTANT_LOAD, 0, float_bits(3));
    ps3_cover(&console);
    SET(&console, RSX_CONSTANT_LOAD, 0, float_bits(4));
    SET(&console, RSX_CULL_ENABLE, 1);
    upload(&console, PROGRAM_AT + 16, 0x4000); // 2.0, with its halves exchanged.
    ps3_cover(&console);
    SET(&console, RSX_CULL_ENABLE, 0);
    ps3_cover(&console);
    ps3_finish(&console);

    assert_int_equal(kept_count, 3);
    assert_true(first_constant(&kept[0], SLF_STAGE_VERTEX) == 3);
    assert_true(first_constant(&kept[1], SLF_STAGE_VERTEX) == 4);
    assert_true(first_constant(&kept[0], SLF_STAGE_FRAGMENT) == 1);
    assert_true(first_constant(&kept[1], SLF_STAGE_FRAGMENT) == 2);
    assert_int_equal(kept[0].raster->cull, 0);
    assert_int_equal(kept[1].raster->cull, SLF_CULL_BACK);
    assert_ptr_equal(kept[2].raster, kept[0].raster);
    assert_int_equal(kept[2].changed, SLF_CHANGED_RASTER | SLF_CHANGED_VERTEX_STREAMS);
    assert_int_equal(slf_gpu_get_stats(console.gpu).shader_lookups, 2);
    ps3_close(&console);
}

TEST(uploading_the_same_programs_again_costs_no_look_up) {
    ps3 console;
    ps3_open(&console, (ps3_options){0});
    ps3_set_up_drawing(&console);
    for (int i = 0; i < 20; i++) {
        ps3_vertex_program(&console, i % 2 ? "MOV o0, v0 END" : "MOV o1, v3\nMOV o0, v0 END");
        ps3_cover(&console);
        ps3_finish(&console);
    }
    assert_int_equal(slf_gpu_get_stats(console.gpu).shader_lookups, 3);
    ps3_close(&console);
}

TEST(an_acquire_waits_and_then_sees_what_the_cpu_wrote) {
    ps3 console;
    ps3_open(&console, (ps3_options){0});
    ps3_release_label(&console, 65, 1);
    ps3_await_label(&console, 66, 5);
    uint32_t awaiting = console.put - 4;
    SET(&console, RSX_COPY_FROM_OFFSET, SPARE_AT, SPARE_AT, 0, 0, 4, 1, 0x101, 0);

    for (int tries = 0; tries < 2; tries++) {
        assert_int_equal(tries ? slf_gpu_resume(console.gpu, &console.run) : ps3_run(&console),
                         SLF_RUN_WAITING);
        assert_int_equal(console.run.awaited.address, slf_address_in(SLF_SPACE_RSX_LABEL, 66 * 16));
        assert_int_equal(console.run.awaited.value, 5);
        assert_int_equal(slf_address_offset(console.run.position), awaiting);
        assert_int_equal(ps3_label(&console, 65), 1);
    }
    store_be32(console.main + SPARE_AT, 0xabcdef01);
    store_be32(console.labels + 66 * 16, 5);
    assert_int_equal(slf_gpu_resume(console.gpu, &console.run), SLF_RUN_DONE);
    assert_int_equal(load_be32(console.local + SPARE_AT), 0xabcdef01);
    ps3_close(&console);
}

TEST(a_jump_to_itself_can_wait_for_the_cpu) {
    ps3 console;
    ps3_open(&console, (ps3_options){.rsx_flags = SLF_RSX_WAIT_AT_SELF_JUMP});
    WORDS(&console, JUMP | COMMANDS_AT);
    ps3_release_label(&console, 64, 1);
    assert_int_equal(ps3_run(&console), SLF_RUN_WAITING);
    assert_int_equal(console.run.awaited.until, SLF_UNTIL_DIFFERENT);
    store_be32(console.main + COMMANDS_AT, 0);
    assert_int_equal(slf_gpu_resume(console.gpu, &console.run), SLF_RUN_DONE);
    assert_int_equal(ps3_label(&console, 64), 1);
    ps3_close(&console);
}

TEST(one_list_may_be_called_any_number_of_times) {
    ps3 console;
    ps3_open(&console, (ps3_options){0});
    store_be32(console.main + SPARE_AT, JUMP | (SPARE_AT + 8));
    store_be32(console.main + SPARE_AT + 8, RETURN);
    for (int i = 0; i < 1000; i++)
        WORDS(&console, SPARE_AT | CALL);
    ps3_finish(&console);
    assert_int_equal(slf_gpu_get_stats(console.gpu).command_words, 3000);
    ps3_close(&console);
}

// The stream so far must fault at `position`, after the label before it and before the one after.
static void check_fault(ps3 *console, uint32_t position, slf_status status, const char *cause) {
    ps3_release_label(console, 65, 1);
    assert_int_equal(ps3_run(console), SLF_RUN_FAULT);
    assert_contains(console->run.fault.message, cause);
    assert_int_equal(console->run.fault.status, status);
    assert_int_equal(console->run.fault.offset, position);
    assert_int_equal(console->run.position, slf_address_in(SLF_SPACE_RSX_MAIN, position));
    assert_int_equal(ps3_label(console, 64), 1);
    assert_int_equal(ps3_label(console, 65), 0);

    uint64_t draws = slf_gpu_get_stats(console->gpu).draws;
    ps3_set_up_drawing(console);
    ps3_cover(console);
    ps3_finish(console);
    assert_int_equal(slf_gpu_get_stats(console->gpu).draws, draws + 1);
    ps3_close(console);
}

static void begin_bad_stream(ps3 *console) {
    ps3_open(console, (ps3_options){0});
    ps3_set_up_drawing(console);
    ps3_release_label(console, 64, 1);
}

TEST(bad_flow_is_a_fault_with_its_position) {
    ps3 console;
    begin_bad_stream(&console);
    WORDS(&console, JUMP | console.put);
    check_fault(&console, console.put - 4, SLF_ERROR_MALFORMED, "loops for ever");

    begin_bad_stream(&console);
    WORDS(&console, 0, 0, console.put | 1);
    check_fault(&console, console.put - 4, SLF_ERROR_MALFORMED, "loops for ever");

    begin_bad_stream(&console);
    WORDS(&console, JUMP | MAIN_SIZE);
    check_fault(&console, MAIN_SIZE, SLF_ERROR_GUEST_MEMORY, "main:0x400000 is not mapped");

    begin_bad_stream(&console);
    WORDS(&console, RETURN);
    check_fault(&console, console.put - 4, SLF_ERROR_MALFORMED, "no call");

    begin_bad_stream(&console);
    WORDS(&console, console.put | CALL);
    check_fault(&console, console.put - 4, SLF_ERROR_MALFORMED, "inside a call");

    begin_bad_stream(&console);
    WORDS(&console, 0xc0000003);
    check_fault(&console, console.put - 4, SLF_ERROR_MALFORMED, "not a command");

    begin_bad_stream(&console);
    SET(&console, RSX_BEGIN_END, 11);
    check_fault(&console, console.put - 4, SLF_ERROR_MALFORMED, "11 is not a primitive");
}

TEST(bad_addresses_and_sizes_are_faults_that_write_nothing) {
    ps3 console;
    begin_bad_stream(&console);
    console.main[0] = 1;
    SET(&console, RSX_COPY_FROM_OFFSET, 0, LOCAL_SIZE - 4, 0, 0, 8, 1, 0x101, 0);
    assert_int_equal(ps3_run(&console), SLF_RUN_FAULT);
    assert_int_equal(console.local[LOCAL_SIZE - 4], 0);
    SET(&console, RSX_COPY_START, 0);
    check_fault(&console, console.put - 4, SLF_ERROR_GUEST_MEMORY, "local:0x1000000 is not mapped");

    begin_bad_stream(&console);
    SET(&console, RSX_COPY_FROM_OFFSET, 0, 0, 0, 0, UINT32_MAX, UINT32_MAX, 0x101, 0);
    check_fault(&console, console.put - 4, SLF_ERROR_LIMIT, "too large");

    begin_bad_stream(&console);
    SET(&console, RSX_SURFACE_CLIP_HORIZONTAL, 0xffff0000);
    ps3_clear(&console, 0);
    check_fault(&console, console.put - 4, SLF_ERROR_LIMIT, "65535x16 pixels");

    begin_bad_stream(&console);
    ps3_fragment_program(&console, "TEX R0, f4, t0 END");
    ps3_texture(&console, 0x85, 60000, 60000, 64);
    ps3_cover(&console);
    check_fault(&console, console.put - 4, SLF_ERROR_LIMIT, "fragment unit 0 is larger");
}

static void bind_noise_as_a_program(ps3 *console) {
    memset(console->local + TEXTURE_AT, 0xfe, 0x10000);
    SET(console, RSX_FRAGMENT_PROGRAM, TEXTURE_AT | 1);
    ps3_cover(console);
}

TEST(texture_data_bound_as_a_program_is_a_fault_or_if_asked_a_skip) {
    ps3 console;
    begin_bad_stream(&console);
    bind_noise_as_a_program(&console);
    check_fault(&console, console.put - 4, SLF_ERROR_MALFORMED, "the fragment program is not one");

    ps3_open(&console, (ps3_options){.rsx_flags = SLF_RSX_SKIP_BAD_PROGRAMS});
    ps3_set_up_drawing(&console);
    bind_noise_as_a_program(&console);
    ps3_cover(&console);
    SET(&console, RSX_FRAGMENT_PROGRAM, PROGRAM_AT | 1);
    ps3_cover(&console);
    assert_int_equal(ps3_run(&console), SLF_RUN_DONE);
    assert_int_equal(slf_gpu_get_stats(console.gpu).skipped_draws, 2);
    assert_string_equal(buffer_text(&console.events), "draw quads 4 vertices from 0\n");
    assert_ptr_equal(strchr(buffer_text(&console.skips), '\n') + 1,
                     console.skips.data + console.skips.size);
    ps3_close(&console);
}

static slf_status accept_anything(void *self, slf_event event, slf_error *error) {
    (void)self, (void)event, (void)error;
    return SLF_OK;
}

TEST(a_shader_that_the_host_cannot_run_is_reported_and_the_stream_goes_on) {
    ps3 console;
    slf_backend poor = {.missing_features = SLF_FEATURE_CLIP_DISTANCE, .execute = accept_anything};
    ps3_open(&console, (ps3_options){.backend = &poor});
    ps3_set_up_drawing(&console);
    ps3_vertex_program(&console, "MOV o0, v0\nMOV o5, v0 END");
    SET(&console, RSX_CLIP_PLANES, 2);
    ps3_cover(&console);
    SET(&console, RSX_CLIP_PLANES, 0);
    ps3_cover(&console);
    assert_int_equal(ps3_run(&console), SLF_RUN_DONE);
    assert_contains(buffer_text(&console.skips), "clip");
    assert_string_equal(buffer_text(&console.events), "draw quads 4 vertices from 0\n");
    ps3_close(&console);
}

TEST(unknown_methods_are_counted_and_listed) {
    ps3 console;
    slf_unknown_method listed[3];
    ps3_open(&console, (ps3_options){.flags = SLF_GPU_OBSERVE_METHODS});
    REPEAT(&console, 0x0700, 1, 2);
    SET(&console, 0xc500, 3);
    SET(&console, 0x6050, 4);
    ps3_finish(&console);
    assert_int_equal(slf_gpu_list_unknown_methods(console.gpu, listed, 3), 2);
    const slf_unknown_method wanted[] = {{0x4097, 0x700, 2}, {0x3089, 0xc500, 1}};
    assert_memory_equal(listed, wanted, sizeof wanted);
    assert_contains(buffer_text(&console.events), "method 3089:c500 ? 0x00000003\n"
                                                  "method 406e:0050 REFERENCE 0x00000004\n");
    ps3_close(&console);
}

static slf_status run_mixed_stream(ps3 *console) {
    slf_buffer_clear(&console->events);
    write_mixed_stream(console);
    return ps3_run(console) == SLF_RUN_DONE ? SLF_OK : console->run.fault.status;
}

static void run_with(const slf_allocator *allocator, void *user) {
    (void)user;
    ps3 console;
    slf_status status =
        ps3_try_open(&console, (ps3_options){.allocator = allocator, .piece = 4096});
    if (status == SLF_OK) {
        assert_recovers(run_mixed_stream(&console));
        check_mixed_results(&console);
    }
    assert_true(status == SLF_OK || status == SLF_ERROR_MEMORY);
    ps3_close(&console);
}

TEST(any_one_allocation_may_fail) {
    survive_each_allocation(run_with, NULL);
}

static slf_status lack_counters(void *self, slf_event event, slf_error *error) {
    (void)self;
    if (event.kind != SLF_EVENT_COUNT)
        return SLF_OK;
    *error = (slf_error){.status = SLF_ERROR_HOST, .message = "no counters"};
    return SLF_ERROR_HOST;
}

TEST(a_counter_that_the_host_lacks_reads_zero_and_the_stream_goes_on) {
    ps3 console;
    ps3_open(&console, (ps3_options){.backend = &(slf_backend){.execute = lack_counters}});
    uint8_t *value = console.labels + SLF_RSX_REPORTS_OFFSET + 8;
    store_be32(value, 99);
    SET(&console, RSX_CLEAR_REPORT, RSX_REPORT_SAMPLES);
    SET(&console, RSX_GET_REPORT, RSX_REPORT_SAMPLES << 24);
    ps3_release_label(&console, 64, 7);
    assert_int_equal(ps3_run(&console), SLF_RUN_DONE);
    assert_int_equal(load_be32(value), 0);
    assert_int_equal(ps3_label(&console, 64), 7);
    assert_contains(buffer_text(&console.skips), "no counters");
    ps3_close(&console);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_come_in_stream_order_however_memory_is_split),
        cmocka_unit_test(a_budget_can_pause_it_after_every_word),
        cmocka_unit_test(single_writes_do_what_the_fifo_does),
        cmocka_unit_test(a_later_write_changes_no_earlier_snapshot_and_the_rest_is_shared),
        cmocka_unit_test(uploading_the_same_programs_again_costs_no_look_up),
        cmocka_unit_test(an_acquire_waits_and_then_sees_what_the_cpu_wrote),
        cmocka_unit_test(a_jump_to_itself_can_wait_for_the_cpu),
        cmocka_unit_test(one_list_may_be_called_any_number_of_times),
        cmocka_unit_test(bad_flow_is_a_fault_with_its_position),
        cmocka_unit_test(bad_addresses_and_sizes_are_faults_that_write_nothing),
        cmocka_unit_test(texture_data_bound_as_a_program_is_a_fault_or_if_asked_a_skip),
        cmocka_unit_test(a_shader_that_the_host_cannot_run_is_reported_and_the_stream_goes_on),
        cmocka_unit_test(unknown_methods_are_counted_and_listed),
        cmocka_unit_test(any_one_allocation_may_fail),
        cmocka_unit_test(a_counter_that_the_host_lacks_reads_zero_and_the_stream_goes_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
