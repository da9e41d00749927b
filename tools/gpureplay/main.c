// gpureplay: plays scene files, and checks what they draw.
#include "base/error.h"
#include "tools/common/walk.h"
#include "tools/gpureplay/window.h"
#include "tools/scene/scene.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BACKEND_VULKAN, BACKEND_NULL };

typedef struct replay {
    int backend;
    const char *cache_folder, *png_folder, *record_folder;
    text_list tables;
    bool events, methods, stats, window, pipelined, tracking, force_dirty;
    uint32_t megabytes;
    renderer_options renderer;
    scene_options scene;

    frame_window *open_window;
    const char *playing;
} replay;

static tool_operands parse_call(replay *call, int argc, char **argv) {
    const tool_option options[] = {
        {"backend", 0, "vulkan|null", "What draws. Null does only labels, copies and clears.",
         .choice = &call->backend},
        {"cache", 0, "DIR", "Keep shaders and pipelines in this folder.",
         .text = &call->cache_folder},
        {"table", 0, "FILE", "Take shaders from this table; may be repeated.",
         .texts = &call->tables},
        {"warm-up", 0, NULL, "Build the cache's pipelines before each scene.",
         .flag = &call->scene.warms_up},
        {"png", 0, "DIR", "Save each checked image, and its difference.",
         .text = &call->png_folder},
        {"window", 0, NULL, "Show the frames.", .flag = &call->window},
        {"events", 0, NULL, "Print each event.", .flag = &call->events},
        {"methods", 0, NULL, "Print each event and each register write.", .flag = &call->methods},
        {"stats", 0, NULL, "Print each scene's figures and unknown methods.", .flag = &call->stats},
        {"repeat", 0, "N", "Submit everything N more times, and give the figures of those.",
         .number = &call->scene.repeats},
        {"no-checks", 0, NULL, "Compare no bytes or images.", .flag = &call->scene.ignores_checks},
        {"pipelined", 0, NULL, "Let submits return before their results land.",
         .flag = &call->pipelined},
        {"tracking", 0, NULL, "Tell the GPU of each CPU access, so that it hashes nothing.",
         .flag = &call->tracking},
        {"force-dirty", 0, NULL, "Build every draw's state afresh.", .flag = &call->force_dirty},
        {"record", 0, "DIR", "Record each scene again, into this folder.",
         .text = &call->record_folder},
        {"validate", 0, NULL, "Run Vulkan's validation layer, and fail a scene if it speaks.",
         .flag = &call->renderer.validate},
        {"plain", 0, NULL, "Use no optional Vulkan extension.", .flag = &call->renderer.plain},
        {"device", 0, "NAME", "Use the Vulkan device with this in its name.",
         .text = &call->renderer.device_name},
        {"memory", 0, "MIB", "Keep at most this much on the device.", .number = &call->megabytes},
        {0}};
    const tool_command command = {"gpureplay", "PATH...",
                                  "Plays .scene files of PS3, Switch and 3DS command streams, and "
                                  "checks their results.",
                                  options, 1};
    tool_operands paths = tool_parse(&command, argc, argv);
    if (call->record_folder && (call->pipelined || call->tracking))
        tool_wrong_call(&command, "--record works with neither --pipelined nor --tracking");
    if (call->backend == BACKEND_NULL && (call->renderer.validate || call->renderer.plain))
        tool_wrong_call(&command, "--validate and --plain need the Vulkan back end");
    return paths;
}

static void print_event(void *user, slf_event event) {
    (void)user;
    char text[SLF_EVENT_TEXT_SIZE];
    puts(slf_describe_event(event, text));
}

static void show_frame(void *user, const rgba_image *frame) {
    replay *call = user;
    window_show(call->open_window, call->playing, frame);
}

static void print_unknown_method(void *user, const slf_unknown_method *method) {
    (void)user;
    printf("  unknown method %04x:%04x, written %" PRIu64 " times\n", method->engine,
           method->method, method->writes);
}

static void print_stats(const scene_result *result) {
    const slf_gpu_stats *stats = &result->stats;
    const struct {
        const char *name;
        uint64_t value;
    } figures[] = {
        {"command words", stats->command_words},
        {"draws", stats->draws},
        {"dispatches", stats->dispatches},
        {"clears", stats->clears},
        {"transfers", stats->transfers},
        {"signals", stats->signals},
        {"frames", stats->frames},
        {"skipped draws", stats->skipped_draws},
        {"approximations", stats->approximations},
        {"unknown methods", stats->unknown_methods},
        {"shader look-ups", stats->shader_lookups},
        {"translations", stats->translations},
        {"pipelines compiled", stats->pipelines_compiled},
        {"render passes", stats->render_passes},
        {"stalls", stats->stalls},
        {"evictions", stats->evictions},
        {"bytes hashed", stats->hashed_bytes},
        {"bytes uploaded", stats->refreshed_bytes},
        {"bytes written back", stats->written_back_bytes},
        {"bytes on the device", stats->host_bytes},
        {"microseconds running", stats->run_nanoseconds / 1000},
        {"microseconds landing", stats->land_nanoseconds / 1000},
        {"microseconds writing back", stats->write_back_nanoseconds / 1000},
        {"nanoseconds a draw", stats->draws ? stats->run_nanoseconds / stats->draws : 0}};
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        printf("  %s: %" PRIu64 "\n", figures[i].name, figures[i].value);
}

static slf_status set_up(replay *call, slf_error *error) {
    scene_options *scene = &call->scene;
    scene->flags = (call->pipelined ? SLF_GPU_PIPELINED : 0) |
                   (call->tracking ? SLF_GPU_TRACKING : 0) |
                   (call->force_dirty ? SLF_GPU_FORCE_DIRTY : 0) |
                   (call->methods ? SLF_GPU_OBSERVE_METHODS : 0);
    scene->observe = call->events || call->methods ? print_event : NULL;
    scene->show = call->window ? show_frame : NULL;
    scene->unknown_method = call->stats ? print_unknown_method : NULL;
    scene->user = call;
    call->renderer.memory_budget = (uint64_t)call->megabytes << 20;

    TRY(slf_cache_open(&(slf_cache_options){.folder = call->cache_folder}, &scene->cache, error));
    for (size_t i = 0; i < call->tables.count; i++)
        TRY(slf_cache_add_table_file(scene->cache, call->tables.items[i], error));
    if (call->backend == BACKEND_VULKAN)
        TRY(renderer_create(&call->renderer, &scene->renderer, error));
    return call->window ? window_open(&call->open_window, error) : SLF_OK;
}

// Where a scene's output goes: as it lies below the PATH that was given, without ".scene".
static slf_status place_output(const char *folder, const walked_file *file, const char *suffix,
                               char **path, slf_error *error) {
    if (!folder)
        return SLF_OK;
    const char *name = file->relative;
    size_t length = strlen(name) - (path_has_suffix(name, ".scene") ? strlen(".scene") : 0);
    *path = tool_format("%s/%.*s%s", folder, (int)length, name, suffix);
    return create_folder_of(*path, error);
}

static bool play(replay *call, const walked_file *file) {
    char *png_stem = NULL, *record_path = NULL;
    slf_error error;
    bool passed =
        place_output(call->png_folder, file, "", &png_stem, &error) == SLF_OK &&
        place_output(call->record_folder, file, ".recorded.scene", &record_path, &error) == SLF_OK;
    if (passed) {
        scene_result result;
        call->playing = file->path;
        call->scene.png_stem = png_stem;
        call->scene.record_path = record_path;
        if (call->stats || call->scene.observe)
            printf("%s\n", file->path);
        passed = scene_play(file->path, &call->scene, &result);
        if (call->stats)
            print_stats(&result);
    } else {
        tool_complain("%s", error.message);
    }
    free(png_stem);
    free(record_path);
    return passed;
}

int main(int argc, char **argv) {
    replay call = {0};
    file_walk walk = walk_paths(parse_call(&call, argc, argv), ".scene");
    tally files = {.failed = walk.failures};
    slf_error error;
    bool ready = !walk.files.count || set_up(&call, &error) == SLF_OK;
    if (!ready) {
        tool_complain("gpureplay: %s", error.message);
        files.failed += walk.files.count;
    }
    for (size_t i = 0; ready && i < walk.files.count; i++)
        tally_add(&files, walk.files.items[i].path, play(&call, &walk.files.items[i]));

    window_close(call.open_window);
    renderer_destroy(call.scene.renderer);
    if (call.scene.cache && slf_cache_flush(call.scene.cache, &error) != SLF_OK)
        tool_complain("gpureplay: the cache is not saved: %s", error.message);
    slf_cache_close(call.scene.cache);
    walk_release(&walk);
    free(call.tables.items);
    return tally_finish(&files);
}
