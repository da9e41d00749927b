// What the five engines make of their methods.
#include "isa/a140.h"
#include "isa/b0b5.h"
#include "isa/twod.h"
#include "tests/maxwell/console.h"
#include "tests/support/allocation.h"

// Adds a line of what a draw's snapshot holds.
static void note_snapshot(void *user, slf_event event) {
    if (event.kind != SLF_EVENT_DRAW)
        return;
    const slf_draw *draw = event.draw;
    slf_data bank = draw->stages[SLF_STAGE_VERTEX].bindings[0].data;
    slf_buffer_format(&((console *)user)->events, "  constant %u, cull %u, raster %s\n",
                      load_le32(bank.bytes), draw->raster->cull,
                      draw->changed & SLF_CHANGED_RASTER ? "new" : "kept");
}

static void put_frame(console *nx) {
    set_up_drawing(nx);
    load_program(nx, 0x400, ".isa maxwell\nEXIT\n");
    SET(nx, B197_CLEAR_SURFACE, 0xf << 2);
    SET(nx, B197_LOAD_CONSTANT_BUFFER_OFFSET, 0, 7);
    put_triangles(nx, 0, 3);
    SET(nx, B197_LOAD_CONSTANT_BUFFER_OFFSET, 0, 8);
    put_triangles(nx, 3, 6);
    SET(nx, B197_OGL_SET_CULL, 1);
    put_triangles(nx, 3, 6);
    put_launch(nx, 0x400, OTHER_AT);
    SET(nx, B197_SET_REPORT_SEMAPHORE_A, 0, DATA_AT, 0,
        B197_REPORT_ZPASS_PIXEL_CNT64 << 23 | B197_OPERATION_REPORT_ONLY);
    put_release(nx, DATA_AT + 16, 1);
    put_acquire(nx, DATA_AT + 16, 1);
}

static const char frame_events[] = "clear 16x16 at 0,0 color0\n"
                                   "constants gpu:0x3000 07000000\n"
                                   "draw triangles 3 vertices from 0\n"
                                   "  constant 7, cull 0, raster new\n"
                                   "constants gpu:0x3000 08000000\n"
                                   "draw triangles 6 vertices from 3\n"
                                   "  constant 8, cull 0, raster kept\n"
                                   "draw triangles 6 vertices from 3\n"
                                   "  constant 8, cull 2, raster new\n"
                                   "dispatch 2x3x4\n"
                                   "report gpu:0x1000 00000000000000008001000000000000 samples\n"
                                   "count samples\n"
                                   "release gpu:0x1010 01000000\n"
                                   "acquire gpu:0x1010 == 0x1\n";

TEST(a_frame_is_the_same_whatever_the_mappings_and_budget) {
    static const uint32_t pieces[] = {0, 4096, 64}, budgets[] = {1 << 20, 7, 1};
    for (size_t i = 0; i < COUNT_OF(pieces) * COUNT_OF(budgets); i++) {
        console nx;
        console_open(&nx, (console_options){.piece = pieces[i % 3], .observe = note_snapshot});
        slf_gpu_set_budget(nx.gpu, budgets[i / 3]);
        put_frame(&nx);
        slf_run_state state = submit_on(&nx, 0);
        while (state == SLF_RUN_OUT_OF_BUDGET)
            state = slf_gpu_resume(nx.gpu, &nx.run);
        expect_events(&nx, frame_events);
        console_close(&nx);
    }
}

static void run_frame(const slf_allocator *allocator, void *user) {
    (void)user;
    console nx;
    slf_status status = console_try_open(&nx, (console_options){.allocator = allocator});
    if (status == SLF_OK) {
        put_frame(&nx);
        status = submit_on(&nx, 0) == SLF_RUN_DONE ? SLF_OK : nx.run.fault.status;
    }
    assert_true(status == SLF_OK || status == SLF_ERROR_MEMORY);
    if (status == SLF_OK && !nx.skips.size)
        assert_contains(buffer_text(&nx.events), "dispatch");
    console_close(&nx);
}

TEST(any_allocation_may_fail) {
    survive_each_allocation(run_frame, NULL);
}

#define NOP 0x50b0000000070f00
#define EXIT 0xe30000000007000f

static void fill_with_nops(console *nx) {
    for (size_t at = PROGRAMS_AT; at < MEMORY_SIZE; at += 8)
        store_le64(nx->memory + at, NOP);
}

TEST(a_program_is_read_to_its_end) {
    console nx;
    console_open(&nx, (console_options){0});
    fill_with_nops(&nx);
    store_le64(nx.memory + PROGRAMS_AT + 0x5008, EXIT);
    put_launch(&nx, 0, OTHER_AT);
    expect_events(&nx, "dispatch 2x3x4\n");
    console_close(&nx);
}

// Each of these runs on to the limit of a program's size, so 32 of them fill the store.
TEST(long_programs_are_not_all_kept) {
    counting_allocator counter = {0};
    slf_allocator allocator = counting_allocator_interface(&counter);
    console nx;
    console_open(&nx, (console_options){.allocator = &allocator});
    fill_with_nops(&nx);
    size_t live_before = 0;
    for (uint32_t i = 0; i <= 32; i++) {
        live_before = counter.live;
        put_launch(&nx, 0x100 * i, OTHER_AT);
        assert_int_equal(submit_on(&nx, 0), SLF_RUN_DONE);
    }
    assert_true(counter.live + 16 < live_before);
    console_close(&nx);
}

TEST(instances_join_and_ranges_become_lists) {
    console nx;
    console_open(&nx, (console_options){0});
    set_up_drawing(&nx);
    for (uint32_t i = 0; i < 3; i++) {
        SET(&nx, B197_BEGIN, (i ? B197_INSTANCE_SUBSEQUENT << 26 : 0) | B197_TOPOLOGY_LINES);
        SET(&nx, B197_SET_VERTEX_ARRAY_START, 2, 4);
        SET(&nx, B197_END, 0);
    }
    SET(&nx, B197_BEGIN, B197_TOPOLOGY_TRIANGLE_STRIP);
    SET(&nx, B197_SET_VERTEX_ARRAY_START, 0, 2);
    SET(&nx, B197_DRAW_INLINE_INDEX2X16, 0x00090008);
    SET(&nx, B197_END, 0);
    SET(&nx, B197_DRAW_VERTEX_ARRAY_BEGIN_END_INSTANCE_FIRST,
        B197_TOPOLOGY_QUADS << 28 | 4 << 16 | 1);
    expect_events(&nx, "draw lines 4 vertices from 2, 3 instances from 0\n"
                       "draw triangle-strip 4 indices from 0\n"
                       "draw quads 4 vertices from 1\n");
    console_close(&nx);
}

TEST(a_false_condition_leaves_out_draws_and_clears) {
    console nx;
    console_open(&nx, (console_options){0});
    set_up_drawing(&nx);
    for (uint32_t passes = 0; passes < 2; passes++) {
        store_le32(nx.memory + DATA_AT, passes);
        SET(&nx, B197_SET_RENDER_ENABLE_A, 0, DATA_AT, B197_RENDER_CONDITIONAL);
        SET(&nx, B197_CLEAR_SURFACE, 0xf << 2);
        put_triangles(&nx, 0, 3);
        expect_events(&nx, passes ? "clear 16x16 at 0,0 color0\ndraw triangles 3 vertices from 0\n"
                                  : "");
    }
    console_close(&nx);
}

TEST(what_cannot_be_drawn_is_told) {
    console nx;
    console_open(&nx, (console_options){0});
    set_up_drawing(&nx);
    SET(&nx, B197_SET_PIPELINE_PROGRAM + B197_SET_PIPELINE_PROGRAM_STRIDE, 0x830);
    put_triangles(&nx, 0, 3);
    expect_fault(&nx, SLF_ERROR_MALFORMED, "header");
    console_close(&nx);

    console_open(&nx, (console_options){.maxwell_flags = SLF_MAXWELL_SKIP_BAD_PROGRAMS});
    set_up_drawing(&nx);
    SET(&nx, B197_SET_PIPELINE_PROGRAM + B197_SET_PIPELINE_PROGRAM_STRIDE, 0x830);
    put_triangles(&nx, 0, 3);
    set_up_drawing(&nx);
    SET(&nx, B197_SET_WINDOW_OFFSET_X, 1);
    put_triangles(&nx, 0, 3);
    assert_int_equal(submit_on(&nx, 0), SLF_RUN_DONE);
    assert_string_equal(buffer_text(&nx.events), "");
    assert_contains(buffer_text(&nx.skips), "header");
    assert_contains(buffer_text(&nx.skips), "SET_WINDOW_OFFSET_X");
    console_close(&nx);
}

TEST(uploads_copies_and_blits_move_the_right_bytes) {
    console nx;
    console_open(&nx, (console_options){0});
    // Two lines of three bytes, each padded to a word.
    SET_ON(&nx, UPLOAD, A140_LINE_LENGTH_IN, 3, 2, 0, DATA_AT, 4);
    PACKET(&nx, INCREMENTING_ONCE, UPLOAD, A140_LAUNCH_DMA, 1, 0xff030201, 0xff060504);
    // Each word's bytes go to Z, Y, X, and a constant.
    SET_ON(&nx, COPY, B0B5_SET_REMAP_CONST_A, 0x80, 0, 3 << 24 | 3 << 20 | 0x4012);
    SET_ON(&nx, COPY, B0B5_OFFSET_IN_UPPER, 0, DATA_AT, 0, OTHER_AT, 0, 0, 2, 1);
    SET_ON(&nx, COPY, B0B5_LAUNCH_DMA, 0x582);
    SET_ON(&nx, TWOD, TWOD_SET_OPERATION, TWOD_OPERATION_SRCCOPY);
    SET_ON(&nx, TWOD, TWOD_SET_PIXELS_FROM_MEMORY_SAMPLE_MODE, 1);
    SET_ON(&nx, TWOD, TWOD_SET_DST_FORMAT, B197_COLOR_FORMAT_A8R8G8B8, 1, 0, 1, 0, PITCH, 4, 1, 0,
           COLOR_AT);
    SET_ON(&nx, TWOD, TWOD_SET_SRC_FORMAT, B197_COLOR_FORMAT_A8B8G8R8, 1, 0, 1, 0, PITCH, 2, 1, 0,
           OTHER_AT);
    SET_ON(&nx, TWOD, TWOD_SET_PIXELS_FROM_MEMORY_DST_X0, 0, 0, 4, 1, 1U << 31, 0, 0, 1, 0, 0, 0,
           0);
    assert_int_equal(submit_on(&nx, 0), SLF_RUN_DONE);
    assert_memory_equal(nx.memory + DATA_AT, "\1\2\3\0\4\5\6\0", 8);
    assert_memory_equal(nx.memory + OTHER_AT, "\3\2\1\x80\6\5\4\x80", 8);
    assert_memory_equal(nx.memory + COLOR_AT, "\1\2\3\x80\1\2\3\x80\4\5\6\x80\4\5\6\x80", 16);
    console_close(&nx);
}

TEST(what_is_drawn_approximately_is_told) {
    static const struct {
        uint32_t method, value, topology;
        const char *told;
    } cases[] = {
        {B197_SET_ANTI_ALIASED_POINT, 1, B197_TOPOLOGY_POINTS, "smooth points"},
        {B197_SET_ANTI_ALIASED_POINT, 1, B197_TOPOLOGY_TRIANGLES, NULL},
        {B197_SET_POLY_SMOOTH, 1, B197_TOPOLOGY_TRIANGLES, "smooth polygons"},
        {B197_SET_POLY_SMOOTH, 1, B197_TOPOLOGY_LINES, NULL},
        {B197_SET_ANTI_ALIAS_SAMPLE_POSITIONS, 0x88888888, B197_TOPOLOGY_LINES,
         "standard positions"},
        {B197_SET_ANTI_ALIAS_SAMPLE_POSITIONS, 0x266ea2ea, B197_TOPOLOGY_LINES, NULL},
        {B197_SET_SAMPLE_MASK_X1_Y1, 1, B197_TOPOLOGY_LINES, "sample mask"},
        {B197_SET_POST_Z_PS_IMASK, 1, B197_TOPOLOGY_LINES, "before the depth test"},
        {B197_SET_CONSTANT_COLOR_RENDERING, 1, B197_TOPOLOGY_LINES, "constant colour"},
        {B197_SET_VERTEX_ID_COPY, 1, B197_TOPOLOGY_LINES, "vertex ids"},
        {B197_LOAD_PRIMITIVE_ID, 7, B197_TOPOLOGY_LINES, "start at zero"},
        {B197_SET_FILL_MODE, 2, B197_TOPOLOGY_TRIANGLES, "Direct3D"},
        {B197_SET_FILL_MODE, 3, B197_TOPOLOGY_TRIANGLES, NULL},
        {B197_SET_GLOBAL_RENDER_ENABLE_C, B197_RENDER_FALSE, B197_TOPOLOGY_LINES, "global"},
        {B197_NO_OPERATION, 0, 1 << 24 | B197_TOPOLOGY_LINES, "afresh"},
        {B197_SET_REPORT_SEMAPHORE_D, B197_REPORT_ZCULL_STATS1 << 23 | B197_OPERATION_REPORT_ONLY,
         B197_TOPOLOGY_LINES, "Z-cull"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        console nx;
        console_open(&nx, (console_options){0});
        set_up_drawing(&nx);
        SET(&nx, B197_SET_ANTI_ALIAS, B197_SAMPLES_MODE_2X2);
        SET(&nx, B197_SET_ANTI_ALIAS_SAMPLE_POSITIONS, 0xeaa26e26);
        put_triangles(&nx, 0, 3);
        SET(&nx, cases[i].method, cases[i].value);
        SET(&nx, B197_BEGIN, cases[i].topology);
        SET(&nx, B197_SET_VERTEX_ARRAY_START, 0, 6);
        SET(&nx, B197_END, 0);
        expect_success(&nx);
        assert_int_equal(slf_gpu_get_stats(nx.gpu).draws, 2);
        assert_int_equal(slf_gpu_get_stats(nx.gpu).approximations, cases[i].told != NULL);
        if (cases[i].told)
            assert_contains(buffer_text(&nx.approximations), cases[i].told);
        console_close(&nx);
    }
}

static void note_first_values(void *user, slf_event event) {
    if (event.kind != SLF_EVENT_DRAW)
        return;
    slf_target_blend blend = event.draw->blend->targets[0];
    slf_stencil_face face = event.draw->depth_stencil->back;
    slf_buffer_format(&((console *)user)->events, "  blend %u %u %u %u, stencil %u %x %x\n",
                      blend.blends, blend.color_operation, blend.color_source, blend.alpha_target,
                      face.pass, face.compare_mask, face.write_mask);
}

// Games turn blending and the stencil test on, and leave the rest as the kernel's driver set it.
TEST(registers_that_are_never_written_are_neutral) {
    console nx;
    console_open(&nx, (console_options){.observe = note_first_values});
    set_up_drawing(&nx);
    use_program(&nx, SLF_STAGE_FRAGMENT, ".header colors 0xf\nEXIT\n");
    SET(&nx, B197_SET_ZT_A, 0, OTHER_AT, B197_DEPTH_FORMAT_Z24S8);
    SET(&nx, B197_SET_ZT_SIZE_A, PIXELS, PIXELS, 1);
    SET(&nx, B197_SET_ZT_SELECT, 1);
    SET(&nx, B197_SET_STENCIL_TEST, 1);
    SET(&nx, B197_SET_BLEND, 1);
    put_triangles(&nx, 0, 3);
    expect_events(&nx, "draw triangles 3 vertices from 0\n  blend 1 0 1 0, stencil 0 ff ff\n");
    console_close(&nx);
}

static void note_buffer_sizes(void *user, slf_event event) {
    const slf_stage_state *vertex = event.kind == SLF_EVENT_DRAW ? event.draw->stages : NULL;
    for (uint32_t i = 0; vertex && i < vertex->shader->translation.reflection.resource_count; i++)
        if (vertex->shader->translation.reflection.resources[i].role == SLF_ROLE_GLOBAL)
            slf_buffer_format(&((console *)user)->events, "  %u bytes\n",
                              (unsigned)vertex->bindings[i].data.size);
}

TEST(only_the_driver_s_pointers_have_sizes) {
    console nx;
    console_open(&nx, (console_options){.observe = note_buffer_sizes});
    set_up_drawing(&nx);
    use_program(
        &nx, SLF_STAGE_VERTEX,
        "LDC.64 R0, c[0x0][0x0]\nSTG.E [R0], RZ\nLDC.64 R0, c[0x1][0x0]\nSTG.E [R0], RZ\nEXIT\n");
    SET(&nx, B197_BIND_GROUP_CONSTANT_BUFFER, 1);
    SET(&nx, B197_LOAD_CONSTANT_BUFFER_OFFSET, 0, 0x200010, 0, 3);
    put_triangles(&nx, 0, 3);
    expect_events(&nx, "constants gpu:0x3000 100020000000000003000000\n"
                       "draw triangles 3 vertices from 0\n  20 bytes\n  1048592 bytes\n");
    console_close(&nx);
}

static void note_banks(void *user, slf_event event) {
    if (event.kind != SLF_EVENT_DRAW)
        return;
    const slf_stage_state *vertex = event.draw->stages;
    const slf_reflection *reflection = &vertex->shader->translation.reflection;
    uint32_t words[4] = {0};
    for (uint32_t i = 0; i < reflection->resource_count; i++)
        if (vertex->bindings[i].data.size)
            words[reflection->resources[i].slot] = load_le32(vertex->bindings[i].data.bytes);
    slf_buffer_format(&((console *)user)->events, "%u %u %u\n", words[1], words[2], words[3]);
}

static void bind_and_draw(console *nx, uint32_t slot, uint32_t address) {
    SET(nx, B197_SET_CONSTANT_BUFFER_SELECTOR_A, 256, 0, address);
    SET(nx, B197_BIND_GROUP_CONSTANT_BUFFER, slot << 4 | (address != 0));
    put_triangles(nx, 0, 3);
}

// Only what has changed is bound again, so each way to change a bank must be noticed.
TEST(each_draw_sees_its_own_banks) {
    console nx;
    console_open(&nx, (console_options){.observe = note_banks});
    set_up_drawing(&nx);
    use_program(&nx, SLF_STAGE_VERTEX,
                ".output 0x70 4\nMOV R0, c[0x1][0x0]\nMOV R1, c[0x2][0x0]\nMOV R2, c[0x3][0x0]\n"
                "AST.96 a[0x70], R0\nEXIT\n");
    nx.memory[BANK_AT] = 1;
    nx.memory[DATA_AT] = 2;
    nx.memory[OTHER_AT] = 3;
    bind_and_draw(&nx, 1, BANK_AT);
    bind_and_draw(&nx, 2, DATA_AT);
    bind_and_draw(&nx, 3, OTHER_AT);
    bind_and_draw(&nx, 1, OTHER_AT);
    SET(&nx, B197_LOAD_CONSTANT_BUFFER_OFFSET, 0, 4);
    bind_and_draw(&nx, 1, OTHER_AT);
    bind_and_draw(&nx, 2, 0);
    SET(&nx, B197_UNBIND_ALL, 1 << 8);
    put_triangles(&nx, 0, 3);
#define DRAWN(words) "draw triangles 3 vertices from 0\n" words "\n"
    expect_events(&nx, DRAWN("1 0 0") DRAWN("1 2 0") DRAWN("1 2 3")
                           DRAWN("3 2 3") "constants gpu:0x2000 04000000\n" DRAWN("4 2 4")
                               DRAWN("4 0 4") DRAWN("0 0 0"));
    console_close(&nx);
}

static void set_2d_target(console *nx, uint32_t format) {
    SET_ON(nx, TWOD, TWOD_SET_DST_FORMAT, format, 1, 0, 1, 0, 16, 4, 3, 0, COLOR_AT);
}

TEST(the_2d_engine_fills_points_and_clipped_rectangles) {
    static const uint32_t wanted[] = {0, 0, 0,          0x80030201, 0xff0000ff, 0xff0000ff,
                                      0, 0, 0xff0000ff, 0xff0000ff, 0,          0};
    console nx;
    console_open(&nx, (console_options){0});
    set_2d_target(&nx, B197_COLOR_FORMAT_A8B8G8R8);
    SET_ON(&nx, TWOD, TWOD_RENDER_SOLID_PRIM_MODE, TWOD_PRIMITIVE_RECTS, B197_COLOR_FORMAT_R5G6B5,
           0xf800);
    SET_ON(&nx, TWOD, TWOD_RENDER_SOLID_PRIM_POINT_SET_X, (uint32_t)-5, 1, 2, 100);
    SET_ON(&nx, TWOD, TWOD_RENDER_SOLID_PRIM_MODE, TWOD_PRIMITIVE_POINTS,
           B197_COLOR_FORMAT_A8R8G8B8, 0x80010203);
    PACKET(&nx, REPEATING, TWOD, TWOD_RENDER_SOLID_PRIM_POINT_X_Y, 3, 4, 0xffff0000);
    expect_success(&nx);
    assert_memory_equal(nx.memory + COLOR_AT, wanted, sizeof wanted);
    SET_ON(&nx, TWOD, TWOD_RENDER_SOLID_PRIM_MODE, TWOD_PRIMITIVE_LINES);
    SET_ON(&nx, TWOD, TWOD_RENDER_SOLID_PRIM_POINT_X_Y, 0);
    expect_fault(&nx, SLF_ERROR_UNSUPPORTED, "lines");
    console_close(&nx);
}

TEST(the_2d_engine_takes_pixels_from_the_stream) {
    console nx;
    console_open(&nx, (console_options){0});
    set_2d_target(&nx, B197_COLOR_FORMAT_R8);
    SET_ON(&nx, TWOD, TWOD_SET_PIXELS_FROM_CPU_DATA_TYPE, 0, B197_COLOR_FORMAT_R8);
    // Two tight lines of three, whose first column is left of the target.
    SET_ON(&nx, TWOD, TWOD_SET_PIXELS_FROM_CPU_SRC_WIDTH, 3, 2, 0, 1, 0, 1, 0, (uint32_t)-1, 0, 0);
    SET_ON(&nx, TWOD, TWOD_PIXELS_FROM_CPU_DATA, 0x04030201);
    expect_events(&nx, "");
    SET_ON(&nx, TWOD, TWOD_PIXELS_FROM_CPU_DATA, 0x08070605);
    // The same, each line padded to a word, from the second row on.
    SET_ON(&nx, TWOD, TWOD_SET_PIXELS_FROM_CPU_WRAP, TWOD_WRAP_DWORD);
    SET_ON(&nx, TWOD, TWOD_SET_PIXELS_FROM_CPU_DST_X0_INT, 2, 0, 1);
    PACKET(&nx, REPEATING, TWOD, TWOD_PIXELS_FROM_CPU_DATA, 0x14131211, 0x18171615);
    expect_success(&nx);
    assert_memory_equal(nx.memory + COLOR_AT, "\2\3\0\0", 4);
    assert_memory_equal(nx.memory + COLOR_AT + 16, "\5\6\x11\x12\0", 5);
    assert_memory_equal(nx.memory + COLOR_AT + 32, "\0\0\x15\x16\0", 5);
    console_close(&nx);
}

// NVIDIA's OpenGL driver gives a source more width than its pitch has, and reads into the next row.
TEST(a_blit_s_rows_may_overlap) {
    console nx;
    console_open(&nx, (console_options){0});
    memcpy(nx.memory + DATA_AT, "abcdefghij", 11);
    set_2d_target(&nx, B197_COLOR_FORMAT_R8);
    SET_ON(&nx, TWOD, TWOD_SET_SRC_FORMAT, B197_COLOR_FORMAT_R8, 1, 0, 1, 0, 4, 6, 2, 0, DATA_AT);
    SET_ON(&nx, TWOD, TWOD_SET_PIXELS_FROM_MEMORY_DST_X0, 0, 0, 4, 2, 0, 1, 0, 1, 0, 2, 0, 0);
    expect_success(&nx);
    assert_memory_equal(nx.memory + COLOR_AT, "cdef", 4);
    assert_memory_equal(nx.memory + COLOR_AT + 16, "ghij", 4);
    console_close(&nx);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_frame_is_the_same_whatever_the_mappings_and_budget),
        cmocka_unit_test(any_allocation_may_fail),
        cmocka_unit_test(a_program_is_read_to_its_end),
        cmocka_unit_test(long_programs_are_not_all_kept),
        cmocka_unit_test(instances_join_and_ranges_become_lists),
        cmocka_unit_test(a_false_condition_leaves_out_draws_and_clears),
        cmocka_unit_test(what_cannot_be_drawn_is_told),
        cmocka_unit_test(uploads_copies_and_blits_move_the_right_bytes),
        cmocka_unit_test(what_is_drawn_approximately_is_told),
        cmocka_unit_test(registers_that_are_never_written_are_neutral),
        cmocka_unit_test(only_the_driver_s_pointers_have_sizes),
        cmocka_unit_test(each_draw_sees_its_own_banks),
        cmocka_unit_test(the_2d_engine_fills_points_and_clipped_rectangles),
        cmocka_unit_test(the_2d_engine_takes_pixels_from_the_stream),
        cmocka_unit_test(a_blit_s_rows_may_overlap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
