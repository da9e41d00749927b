// A scene that is being played, for the files of this folder.
#ifndef TOOLS_SCENE_PLAYER_H
#define TOOLS_SCENE_PLAYER_H

#include "tools/scene/console.h"
#include "tools/scene/memory.h"
#include "tools/scene/scene.h"

typedef struct player {
    const scene_options *options;
    script line;
    scene_memory memory;
    const scene_console *console;
    void *processor;
    slf_gpu *gpu;

    slf_run run;
    size_t run_line; // Of the directive that started it.
    bool failed;
    uint32_t repeat;             // 0 in the first playing.
    LIST(size_t) changing_lines; // The loads and writes that changed memory in the first repeat.
    uint32_t images_checked;
    LIST(slf_frame) frames; // Presented, and not yet shown.
    scene_result result;
} player;

slf_status read_address(script *line, slf_address *address);

slf_status perform_map(player *scene, bool is_alias);
slf_status perform_load(player *scene);
slf_status perform_write(player *scene);
slf_status digest_memory(player *scene);

// Reads guest memory as the guest's CPU would. Release the bytes with free().
slf_status read_guest(player *scene, slf_range range, uint8_t **bytes);

// A check that does not hold is reported, and fails the scene without ending it.
slf_status expect_bytes(player *scene);
slf_status expect_image(player *scene);

const slf_backend *renderer_backend(scene_renderer *renderer);
slf_status renderer_warm_up(scene_renderer *renderer, slf_error *error);
uint64_t renderer_complaints(scene_renderer *renderer); // The validation layer's, so far.

#endif
