// libgcm, cellVideoOut and cellResc, with no GPU.
#include "tests/rsx/ps3.h"

#include <stdlib.h>

enum { MIB = 1 << 20 };

static ps3 console;
static slf_gcm *gcm;
static slf_gcm_configuration configuration;

static int open_console(void **state) {
    (void)state;
    ps3_open(&console, (ps3_options){.with_gcm = true});
    gcm = console.gcm;
    configuration = slf_gcm_get_configuration(gcm);
    return 0;
}

static int close_console(void **state) {
    (void)state;
    ps3_close(&console);
    return 0;
}

static uint32_t system_word(uint32_t address) {
    return load_be32(console.labels + address - SYSTEM_ADDRESS);
}

static uint32_t table_entry(uint32_t table, uint32_t index) {
    return system_word(table + 2 * index) >> 16;
}

#define assert_fine(call) assert_int_equal(call, SLF_CELL_OK)

TEST(init_lays_out_the_context_and_the_control_block) {
    assert_int_equal(configuration.local_address, 0xc0000000);
    assert_int_equal(configuration.io_size, MIB);
    assert_int_equal(configuration.core_frequency, 500000000);
    const uint32_t context[] = {0x10001000, 0x10007ffc, 0x10001000, ROOM_CALLBACK};
    for (uint32_t i = 0; i < 4; i++)
        assert_int_equal(system_word(configuration.context + 4 * i), context[i]);
    assert_int_equal(system_word(configuration.control + 8), 0xffffffff);
    assert_int_equal(slf_gcm_init(gcm, 0x10000, MIB, MAIN_ADDRESS + MIB), 0x802100ff);

    // As a game's inline code would: commands, and then put.
    store_be32(console.main + 0x1000, 0x40050);
    store_be32(console.main + 0x1004, 77);
    store_be32(console.labels + configuration.control - SYSTEM_ADDRESS, 0x1008);
    assert_int_equal(slf_gcm_kick(gcm, &console.run), SLF_RUN_DONE);
    assert_int_equal(system_word(configuration.control + 4), 0x1008);
    assert_int_equal(system_word(configuration.control + 8), 77);
}

TEST(io_mappings_are_checked_and_published) {
    uint32_t offset = 0, address = 0;
    assert_int_equal(slf_gcm_map_main_memory(gcm, MAIN_ADDRESS + 4096, MIB, &offset), 0x802100ff);
    assert_int_equal(slf_gcm_map_main_memory(gcm, 0x30000000, MIB, &offset), 0x802100ff);
    assert_int_equal(slf_gcm_map_main_memory(gcm, MAIN_ADDRESS, MIB, &offset), 0x80210005);
    assert_int_equal(slf_gcm_map_ea_io_address(gcm, MAIN_ADDRESS + MIB, 0, MIB), 0x80210005);
    assert_int_equal(slf_gcm_map_ea_io_address(gcm, MAIN_ADDRESS + MIB, 256 * MIB, MIB),
                     0x802100ff);
    assert_fine(slf_gcm_map_ea_io_address(gcm, MAIN_ADDRESS + MIB, 2 * MIB, MIB));
    assert_fine(slf_gcm_map_main_memory(gcm, MAIN_ADDRESS + 2 * MIB, 2 * MIB, &offset));
    assert_int_equal(offset, 3 * MIB);
    assert_int_equal(table_entry(configuration.io_table, 0x103), 4);
    assert_int_equal(table_entry(configuration.ea_table, 2), 0x101);
    assert_int_equal(table_entry(configuration.ea_table, 1), 0xffff);

    assert_fine(slf_gcm_address_to_offset(gcm, MAIN_ADDRESS + 3 * MIB + 5, &offset));
    assert_int_equal(offset, 4 * MIB + 5);
    assert_fine(slf_gcm_address_to_offset(gcm, 0xc0000123, &offset));
    assert_int_equal(offset, 0x123);
    assert_fine(slf_gcm_io_offset_to_address(gcm, 2 * MIB + 9, &address));
    assert_int_equal(address, MAIN_ADDRESS + MIB + 9);

    assert_int_equal(slf_gcm_unmap_io_address(gcm, 4 * MIB), 0x802100ff);
    assert_fine(slf_gcm_unmap_ea_io_address(gcm, MAIN_ADDRESS + 2 * MIB));
    assert_int_equal(slf_gcm_address_to_offset(gcm, MAIN_ADDRESS + 3 * MIB, &offset), 0x802100ff);
    assert_int_equal(table_entry(configuration.ea_table, 4), 0xffff);
}

TEST(reserved_io_space_is_not_handed_out) {
    uint32_t offset;
    assert_int_equal(slf_gcm_reserve_io_map_size(gcm, 5), 0x80210004);
    assert_int_equal(slf_gcm_reserve_io_map_size(gcm, 257 * MIB), 0x80210003);
    assert_fine(slf_gcm_reserve_io_map_size(gcm, 255 * MIB));
    assert_int_equal(slf_gcm_get_max_io_map_size(gcm), MIB);
    assert_int_equal(slf_gcm_map_main_memory(gcm, MAIN_ADDRESS + MIB, MIB, &offset), 0x80210001);
    assert_int_equal(slf_gcm_unreserve_io_map_size(gcm, 256 * MIB), 0x80210003);
    assert_fine(slf_gcm_unreserve_io_map_size(gcm, MIB));
    assert_fine(slf_gcm_map_main_memory(gcm, MAIN_ADDRESS + MIB, MIB, &offset));
}

TEST(a_copy_crosses_io_pages_that_lie_apart_and_faults_once_they_are_gone) {
    assert_fine(slf_gcm_map_ea_io_address(gcm, MAIN_ADDRESS + 3 * MIB, MIB, MIB));
    memcpy(console.main + MIB - 2, "ab", 2);
    memcpy(console.main + 3 * MIB, "cd", 2);
    SET(&console, RSX_COPY_FROM_OFFSET, MIB - 2, 0, 0, 0, 4, 1, 0x101, 0);
    ps3_finish(&console);
    assert_memory_equal(console.local, "abcd", 4);
    assert_fine(slf_gcm_unmap_io_address(gcm, MIB));
    SET(&console, RSX_COPY_START, 0);
    assert_int_equal(ps3_run(&console), SLF_RUN_FAULT);
    assert_contains(console.run.fault.message, "main:0x100000 is not mapped");
}

TEST(local_memory_is_aligned_reused_and_runs_out) {
    uint32_t first, second, third;
    assert_fine(slf_gcm_allocate_local(gcm, 100, 16, &first));
    assert_fine(slf_gcm_allocate_local(gcm, 100, 4096, &second));
    assert_fine(slf_gcm_allocate_local(gcm, 8, 128, &third));
    assert_int_equal(second, 0xc0001000);
    assert_int_equal(third, 0xc0000080);
    assert_int_equal(slf_gcm_allocate_local(gcm, 8, 3, &third), 0x80210004);
    assert_int_equal(slf_gcm_allocate_local(gcm, LOCAL_SIZE - 4096, 1, &third), 0x802100ff);
    assert_fine(slf_gcm_free_local(gcm, second));
    assert_int_equal(slf_gcm_free_local(gcm, second), 0x80210003);
    assert_fine(slf_gcm_allocate_local(gcm, LOCAL_SIZE - 4096, 4096, &third));
}

TEST(labels_reports_and_notifies_are_where_the_calls_say) {
    assert_int_equal(slf_gcm_get_label_address(gcm, 200), SYSTEM_ADDRESS + 3200);
    assert_int_equal(slf_gcm_get_report_address(gcm, 2048, 0), 0);
    assert_int_equal(slf_gcm_get_notify_address(gcm, 2), 0);
    assert_fine(slf_gcm_map_ea_io_address(gcm, MAIN_ADDRESS + MIB, 0x0e000000, MIB));
    assert_fine(slf_gcm_map_ea_io_address(gcm, MAIN_ADDRESS + 2 * MIB, 0x0f100000, MIB));
    assert_int_equal(slf_gcm_get_report_address(gcm, 3, 1), MAIN_ADDRESS + MIB + 48);
    assert_int_equal(slf_gcm_get_notify_address(gcm, 2), MAIN_ADDRESS + 2 * MIB + 128);

    console.time = 123456789;
    store_be32(console.labels + 0x1400 + 16 * 9 + 8, 42);
    SET(&console, RSX_GET_REPORT, 1 << 24 | 16 * 2047);
    SET(&console, RSX_REPORT_CONTEXT, 0xbad68000);
    SET(&console, RSX_GET_REPORT, 1 << 24 | 48);
    SET(&console, RSX_NOTIFY_CONTEXT, 0x6660420d);
    SET(&console, RSX_NOTIFY, 0);
    ps3_finish(&console);
    assert_int_equal(slf_gcm_get_timestamp(gcm, 2047, 0), 123456789);
    assert_int_equal(slf_gcm_get_timestamp(gcm, 3, 1), 123456789);
    assert_int_equal(load_be64(console.main + 2 * MIB + 128), 123456789);
    assert_int_equal(slf_gcm_get_report(gcm, 9, 0), 42);
}

TEST(tiles_and_zcull_are_checked_and_recorded) {
    slf_gcm_tile tile = {0, 0x20000, 0x30000, 0x1400, 7, 5, 2};
    assert_fine(slf_gcm_set_tile_info(gcm, 1, &tile));
    const uint32_t registers[] = {0x00020021, 0x00040000, 0x1400, 0x5c00e005};
    for (uint32_t i = 0; i < 4; i++)
        assert_int_equal(system_word(configuration.tiles + 16 + 4 * i), registers[i]);
    assert_fine(slf_gcm_set_tile_info(gcm, 2, &tile));
    assert_fine(slf_gcm_bind_tile(gcm, 1));
    assert_int_equal(slf_gcm_bind_tile(gcm, 2), 0x80210005);
    assert_fine(slf_gcm_unbind_tile(gcm, 1));
    assert_fine(slf_gcm_bind_tile(gcm, 2));
    assert_string_equal(buffer_text(&console.approximations), "");
    tile.location = SLF_GCM_LOCATION_MAIN;
    assert_fine(slf_gcm_set_tile_info(gcm, 3, &tile));
    assert_fine(slf_gcm_bind_tile(gcm, 3));
    assert_contains(buffer_text(&console.approximations), "tile in main memory");
    assert_int_equal(slf_gcm_set_tile_info(gcm, 15, &tile), 0x80210003);
    tile.compression = 3;
    assert_int_equal(slf_gcm_set_tile_info(gcm, 1, &tile), 0x80210002);
    tile.offset = 0x100;
    assert_int_equal(slf_gcm_set_tile_info(gcm, 1, &tile), 0x80210004);

    slf_gcm_zcull zcull = {0x400000, 1280, 768, 0, 2, 0, 0, 1, 1, 0x80, 0xff};
    assert_fine(slf_gcm_bind_zcull(gcm, 7, &zcull));
    assert_int_equal(system_word(configuration.zculls + 7 * 24 + 4), 0x05000300);
    assert_int_equal(system_word(configuration.zculls + 7 * 24 + 16), 0xff801004);
    assert_int_equal(slf_gcm_unbind_zcull(gcm, 8), 0x80210003);
    zcull.cull_start = 3 * MIB - 4096;
    assert_int_equal(slf_gcm_bind_zcull(gcm, 7, &zcull), 0x80210003);

    static const uint32_t pitches[][2] = {{0, 0},       {1, 512},     {5120, 5120},   {7680, 8192},
                                          {3100, 3328}, {2049, 2560}, {65536, 65536}, {65537, 0}};
    for (size_t i = 0; i < COUNT_OF(pitches); i++)
        assert_int_equal(slf_gcm_get_tiled_pitch_size(pitches[i][0]), pitches[i][1]);
}

TEST(the_ring_wraps_and_never_overtakes_a_waiting_fifo) {
    for (uint32_t i = 1; i <= 20000; i++)
        SET(&console, RSX_REFERENCE, i);
    ps3_finish(&console);
    assert_int_equal(system_word(configuration.control + 8), 20000);

    ps3_await_label(&console, 70, 1);
    uint32_t written = 0;
    while (slf_gcm_write(gcm, configuration.context, WORD_LIST(0x40050, written + 1)) ==
           SLF_CELL_OK)
        written++;
    assert_in_range(written, 28 * 1024 / 8 - 1, 60 * 1024 / 8);
    assert_int_equal(slf_gcm_make_room(gcm, &console.run), SLF_GCM_TRY_AGAIN);
    assert_int_equal(system_word(configuration.control + 8), 20000);
    store_be32(console.labels + 70 * 16, 1);
    assert_fine(slf_gcm_make_room(gcm, &console.run));
    assert_int_equal(system_word(configuration.control + 8), written);
}

static void check_call(uint32_t function, uint32_t argument) {
    slf_gcm_call call = {0};
    assert_int_equal(slf_gcm_next_call(gcm, &call), function != 0);
    assert_int_equal(call.function, function);
    assert_int_equal(call.argument, argument);
}

TEST(a_flip_waits_for_the_vertical_blank_unless_told_not_to) {
    assert_int_equal(slf_gcm_set_display_buffer(gcm, 8, 0, 64, 16, 16), 0x802100ff);
    assert_int_equal(slf_gcm_set_flip(gcm, configuration.context, 1), 0x802100ff);
    assert_fine(slf_gcm_set_display_buffer(gcm, 1, COLOR_AT, 64, 16, 8));
    assert_int_equal(system_word(configuration.display_buffers + 16), COLOR_AT);
    for (int handler = 0; handler < SLF_GCM_HANDLER_COUNT; handler++)
        assert_fine(slf_gcm_set_handler(gcm, (slf_gcm_handler)handler, 0x100 + (uint32_t)handler));

    slf_gcm_reset_flip_status(gcm);
    assert_fine(slf_gcm_set_flip(gcm, configuration.context, 1));
    assert_fine(slf_gcm_set_wait_flip(gcm, configuration.context));
    SET(&console, RSX_USER_INTERRUPT, 55);
    assert_int_equal(ps3_run(&console), SLF_RUN_WAITING);
    assert_int_equal(console.frame.image.height, 8);
    assert_int_equal(slf_gcm_get_display_state(gcm).flip_status, 1);
    check_call(0, 0);

    console.time = 16683000;
    slf_gcm_vblank(gcm);
    assert_int_equal(slf_gcm_kick(gcm, &console.run), SLF_RUN_DONE);
    slf_gcm_display_state state = slf_gcm_get_display_state(gcm), wanted = {0, 1, 1, 16683, 16683};
    assert_memory_equal(&state, &wanted, sizeof state);
    check_call(0x100 + SLF_GCM_VBLANK_HANDLER, 1);
    check_call(0x100 + SLF_GCM_FLIP_HANDLER, 1);
    check_call(0x100 + SLF_GCM_USER_HANDLER, 55);

    assert_fine(slf_gcm_set_prepare_flip(gcm, configuration.context, 1));
    ps3_finish(&console);
    check_call(0x100 + SLF_GCM_QUEUE_HANDLER, 1);
    assert_fine(slf_gcm_set_flip_immediate(gcm, 1, &console.run));
    check_call(0x100 + SLF_GCM_FLIP_HANDLER, 1);

    assert_fine(slf_gcm_set_flip_mode(gcm, SLF_GCM_FLIP_AT_ONCE));
    assert_fine(slf_gcm_set_flip(gcm, configuration.context, 1));
    assert_fine(slf_gcm_set_wait_flip(gcm, configuration.context));
    ps3_finish(&console);
    assert_int_equal(console.frames, 3);
}

TEST(video_modes_follow_the_television) {
    slf_video_out_state state;
    uint32_t width, height;
    assert_fine(slf_video_out_get_resolution(0xb, &width, &height));
    assert_int_equal(width << 16 | height, 1440 << 16 | 1080);
    assert_int_equal(slf_video_out_get_resolution(3, &width, &height), 0x8002b222);
    assert_int_equal(slf_video_out_get_state(gcm, 1, &state), 0x8002b224);
    assert_int_equal(slf_video_out_configure(gcm, 0, &(slf_video_out_configuration){1, 0, 0, 7680}),
                     0x8002b226);
    assert_int_equal(slf_video_out_configure(gcm, 0, &(slf_video_out_configuration){2, 3, 0, 5120}),
                     0x8002b221);

    assert_fine(slf_gcm_set_display_buffer(gcm, 0, COLOR_AT, 64, 16, 8));
    assert_fine(slf_video_out_configure(gcm, 0, &(slf_video_out_configuration){5, 1, 0, 2880}));
    assert_fine(slf_video_out_get_state(gcm, 0, &state));
    assert_int_equal(state.configuration.aspect, SLF_VIDEO_OUT_ASPECT_4_3);
    assert_int_equal(state.refresh_rate, SLF_VIDEO_OUT_50_HZ);
    assert_fine(slf_gcm_set_flip_immediate(gcm, 0, NULL));
    assert_int_equal(console.frame.image.format, SLF_R8G8B8A8 | SLF_SWAP_32);
}

// Converts a 16x9 frame with a red first column, two blue rows, and green elsewhere.
static uint32_t *convert_to_720x480(uint32_t ratio_mode) {
    enum { BUFFERS = 0x100000, ROW = 2880 };
    uint32_t size, *pixels = malloc(ROW * 480);
    for (uint32_t i = 0; i < 16 * 9; i++)
        store_be32(console.local + TEXTURE_AT + 4 * i, i < 32   ? 0xff0000ff
                                                       : i % 16 ? 0xff00ff00
                                                                : 0xffff0000);
    memset(console.local + BUFFERS, 0x55, 2 * ROW * 480);
    assert_fine(
        slf_resc_init(gcm, &(slf_resc_configuration){SLF_RESC_720X480, ratio_mode, 0, true}));
    assert_fine(slf_resc_set_target(gcm, SLF_RESC_720X480, &(slf_resc_target){8, ROW, 64}));
    assert_fine(slf_resc_set_display_mode(gcm, SLF_RESC_720X480));
    assert_fine(slf_resc_get_buffer_size(gcm, &size));
    assert_int_equal(size, 2 * ROW * 512);
    assert_fine(slf_resc_set_buffer_address(gcm, LOCAL_ADDRESS + BUFFERS));
    assert_fine(slf_resc_set_source(gcm, 2, &(slf_resc_source){0xa5, 64, 16, 9, TEXTURE_AT}));
    assert_fine(slf_resc_set_convert_and_flip(gcm, configuration.context, 2));
    ps3_finish(&console);
    assert_int_equal(slf_gpu_read_pixels(console.gpu, &console.frame.image, pixels, ROW, NULL),
                     SLF_OK);
    slf_resc_exit(gcm);
    return pixels;
}

TEST(resc_stretches_letterboxes_and_crops) {
    const uint32_t red = 0xff0000ff, green = 0xff00ff00, blue = 0xffff0000; // As bytes R, G, B, A.
    const uint32_t wanted[3][5] = {{blue, blue, red, green, green},
                                   {0, blue, red, green, 0},
                                   {blue, blue, green, green, green}};
    const uint32_t places[5][2] = {{360, 0}, {360, 60}, {0, 240}, {360, 419}, {360, 420}};
    for (uint32_t mode = SLF_RESC_FULLSCREEN; mode <= SLF_RESC_PANSCAN; mode++) {
        uint32_t *pixels = convert_to_720x480(mode);
        for (size_t i = 0; i < 5; i++)
            assert_color(pixels[places[i][1] * 720 + places[i][0]], wanted[mode][i]);
        free(pixels);
    }
}

TEST(resc_refuses_calls_out_of_order_and_bad_values) {
    slf_resc_configuration pal = {SLF_RESC_720X576, 0, 1, false};
    assert_int_equal(slf_resc_set_display_mode(gcm, SLF_RESC_720X576), 0x80210301);
    uint32_t mode;
    assert_int_equal(slf_resc_mode_of_resolution(SLF_VIDEO_OUT_960X1080, &mode), 0x80210304);
    assert_fine(slf_resc_mode_of_resolution(SLF_VIDEO_OUT_720X576, &mode));
    assert_int_equal(mode, SLF_RESC_720X576);
    assert_fine(slf_resc_init(gcm, &pal));
    assert_int_equal(slf_resc_init(gcm, &pal), 0x80210302);
    assert_int_equal(slf_resc_set_target(gcm, SLF_RESC_720X576, &(slf_resc_target){8, 2884, 1}),
                     0x80210303);
    assert_fine(slf_resc_set_target(gcm, SLF_RESC_720X576, &(slf_resc_target){8, 2880, 1}));
    assert_int_equal(slf_resc_set_display_mode(gcm, SLF_RESC_1280X720), 0x80210304);
    assert_int_equal(slf_resc_set_display_mode(gcm, SLF_RESC_720X576), 0x80210307);
    assert_int_equal(slf_resc_adjust_aspect_ratio(gcm, 3, 1), 0x80210304);
    assert_int_equal(slf_resc_set_source(gcm, 0, &(slf_resc_source){0x85, 64, 16, 9, 0}),
                     0x80210304);
    assert_int_equal(slf_resc_set_convert_and_flip(gcm, configuration.context, 0), 0x80210301);
}

int main(void) {
#define CASE(name) cmocka_unit_test_setup_teardown(name, open_console, close_console)
    const struct CMUnitTest tests[] = {
        CASE(init_lays_out_the_context_and_the_control_block),
        CASE(io_mappings_are_checked_and_published),
        CASE(reserved_io_space_is_not_handed_out),
        CASE(a_copy_crosses_io_pages_that_lie_apart_and_faults_once_they_are_gone),
        CASE(local_memory_is_aligned_reused_and_runs_out),
        CASE(labels_reports_and_notifies_are_where_the_calls_say),
        CASE(tiles_and_zcull_are_checked_and_recorded),
        CASE(the_ring_wraps_and_never_overtakes_a_waiting_fifo),
        CASE(a_flip_waits_for_the_vertical_blank_unless_told_not_to),
        CASE(video_modes_follow_the_television),
        CASE(resc_stretches_letterboxes_and_crops),
        CASE(resc_refuses_calls_out_of_order_and_bad_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
