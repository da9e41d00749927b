// Plays a scene file: guest memory, command streams, and the results that they must give.
#ifndef TOOLS_SCENE_SCENE_H
#define TOOLS_SCENE_SCENE_H

#include "tools/common/image.h"

#include <shadelift/backend.h>

// What draws the scenes. One serves any number of them, one after another.
typedef struct scene_renderer scene_renderer;

typedef struct renderer_options {
    bool validate;
    bool plain; // Vulkan with no optional extension.
    const char *device_name;
    uint64_t memory_budget;
} renderer_options;

slf_status renderer_create(const renderer_options *options, scene_renderer **made,
                           slf_error *error);
void renderer_destroy(scene_renderer *renderer); // Accepts NULL.
const char *renderer_device_name(const scene_renderer *renderer);

// All zero plays on the null back end, with a cache of the scene's own.
typedef struct scene_options {
    scene_renderer *renderer;
    slf_cache *cache;
    uint32_t flags;      // SLF_GPU_*
    bool warms_up;       // Builds the cache's pipelines first. The figures leave that out.
    bool ignores_checks; // Of bytes and images, which the null back end cannot draw.
    bool digests;
    // Plays the submits so many times more on the same GPU, with no checks and with only the loads
    // that changed memory in the first repeat. The figures are then of those alone.
    uint32_t repeats;
    uint64_t guest_nanoseconds; // The guest's CPU is busy for so long after each of those.
    uint64_t most_memory;       // That it may map in all; 0 means 16 GiB.
    const char *record_path;
    const char *png_stem; // Each checked image is saved as STEM-N.png, and STEM-N-difference.png.
    slf_bytes text;       // If not empty, it stands for the file's contents.

    // Each may be NULL. `show` gets every presented frame and every checked image.
    void (*observe)(void *user, slf_event event);
    void (*show)(void *user, const rgba_image *frame);
    void (*unknown_method)(void *user, const slf_unknown_method *method);
    void *user;
} scene_options;

typedef struct scene_result {
    slf_gpu_stats stats;
    uint64_t nanoseconds; // In submits, waiting for their results, and the guest's own work.
    // With `digests`: all guest memory at the end, and every write that the GPU announced.
    uint64_t memory_digest, write_digest;
} scene_result;

// Says on stderr what went wrong: a bad file, a fault, a skipped draw, a failed check or a message
// from the validation layer. What is drawn approximately is said there too, and fails nothing.
// `result` may be NULL.
bool scene_play(const char *path, const scene_options *options, scene_result *result);

#endif
