// The 3DS's command lists, GX commands, service requests and shared page, on the null back end.
//
// The input is the start of guest memory, which also shows at every 64 KiB. Its first words are a
// GX command and a request, the shared page is filled from it, and the rest runs as a list.
#include "base/bits.h"
#include "tests/fuzz/fuzz.h"

#include <shadelift/gsp.h>

enum { MEMORY_SIZE = 1 << 16, LIST_START = 128, SESSION = 1 };

static uint8_t memory[MEMORY_SIZE], page[SLF_GSP_PAGE_SIZE];

static void *map(void *user, slf_address address, slf_access access, uint64_t *size) {
    (void)user, (void)access;
    *size = MEMORY_SIZE - address % MEMORY_SIZE;
    return slf_address_offset(address) >> 20 & 1 ? NULL : memory + address % MEMORY_SIZE;
}

static uint32_t open_page(void *user) {
    return !user;
}

static bool keep_event(void *user, uint32_t handle) {
    return !user && handle;
}

static void ignore(void *user) {
    (void)user;
}

static void request(slf_gsp *gsp, const void *given, size_t size) {
    uint32_t words[SLF_GSP_BUFFER_WORDS] = {0};
    slf_gsp_request(gsp, SESSION, memcpy(words, given, size), NULL);
}

static void use_service(slf_pica *pica) {
    static uint32_t pixels[30][50];
    slf_gsp_parameters embedder = {page, open_page, keep_event, ignore, .signal_event = ignore};
    slf_gsp *gsp;
    if (slf_gsp_create(pica, &embedder, &gsp, NULL) != SLF_OK)
        return;
    request(gsp, (uint32_t[]){0x00160042, 0, 0, 0xffff8001}, 16);
    request(gsp, (uint32_t[]){0x00130042, 1, 0, 1}, 16);
    memcpy(page, memory + 64, 4);
    memcpy(page + 0x200, memory + 68, 60);
    request(gsp, memory + 32, 36);
    memcpy(page + 0x800, memory + 124, 4);
    memcpy(page + 0x820, memory, 15 * SLF_GX_COMMAND_WORDS * sizeof(uint32_t));
    request(gsp, (uint32_t[]){0x000c0000}, 4);
    slf_gsp_deliver(gsp, SLF_PICA_INTERRUPT_P3D, NULL);
    slf_gsp_advance(gsp, SLF_GSP_FRAME_NANOSECONDS, NULL);
    slf_gsp_canvas canvas = {pixels, 50, 30, .pitch = sizeof pixels[0]};
    slf_gsp_show(gsp, memory[0] >> 4 & 3, &canvas, NULL, NULL);
    slf_gsp_destroy(gsp);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    size = MIN(size, MEMORY_SIZE);
    memcpy(memset(memory, 0, sizeof memory), data, size);
    slf_gpu *gpu;
    slf_pica *pica;
    if (slf_gpu_create(&(slf_gpu_parameters){.memory.map = map, .jobs.off = true}, &gpu, NULL) !=
        SLF_OK)
        return 0;
    if (slf_pica_create(gpu, &pica, NULL) == SLF_OK) {
        uint32_t command[SLF_GX_COMMAND_WORDS];
        memcpy(command, memory, sizeof command);
        slf_gpu_set_budget(gpu, 20000);
        slf_pica_submit(pica, LIST_START, (uint32_t)MAX(size, LIST_START) - LIST_START, NULL);
        slf_pica_run_gx(pica, command, NULL);
        use_service(pica);
        slf_pica_destroy(pica);
    }
    slf_gpu_destroy(gpu);
    return 0;
}
