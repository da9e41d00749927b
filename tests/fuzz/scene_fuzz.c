// Scene files, on the null back end. They may load the sample scene's files.
#include "tests/fuzz/fuzz.h"
#include "tools/scene/scene.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    scene_options options = {
        .text = {data, size}, .flags = size % 2 ? SLF_GPU_TRACKING : 0, .most_memory = 64 << 20};
    if (size)
        scene_play(SOURCE_DIR "/tools/samples/scenes/fuzz.scene", &options, NULL);
    return 0;
}
