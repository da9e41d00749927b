// The GSP service's state.
#ifndef RUNTIME_PICA_GSP_GSP_H
#define RUNTIME_PICA_GSP_GSP_H

#include "runtime/pica/pica.h"

#include <shadelift/gsp.h>

enum { LCD_COUNT = 2, DESCRIPTOR_WORDS = 7, EXTERNAL_REGISTER_COUNT = 0x800 };

// What one of the two LCDs shows. It has no columns until the guest has described it.
typedef struct lcd {
    slf_pica_framebuffer left;
    uint32_t right_address; // The same as the left's, except in stereo.
    bool is_stereo;
} lcd;

// What slf_gsp_show() last drew of a screen.
typedef struct shown_screen {
    slf_gsp_canvas canvas;
    slf_image source;     // It has no format when the screen was black.
    LIST(uint8_t) pixels; // The source's, tight.
} shown_screen;

struct slf_gsp {
    slf_pica *pica;
    slf_gsp_parameters embedder;
    uint64_t owner, relay_owner; // Sessions, or 0.
    uint64_t now;
    slf_gsp_stats stats;
    bool is_black;
    bool awaits_list; // A worker has one, and the commands after it stay in the ring.
    lcd lcds[LCD_COUNT];
    shown_screen shown[SLF_MAX_SCREENS];
    uint32_t registers[EXTERNAL_REGISTER_COUNT];
};

static inline slf_status status_of_run(const slf_run *run, slf_error *error) {
    if (run->state == SLF_RUN_FAULT && error)
        *error = run->fault;
    return run->state == SLF_RUN_FAULT ? run->fault.status : SLF_OK;
}

void slf_gsp_drop_relay(slf_gsp *gsp);

// These enter the GPU only for as long as they need it, so that a worker can run in between.

// ---- page.c

slf_status slf_gsp_run_commands(slf_gsp *gsp, slf_error *error);

// ---- screens.c

// Reads and checks the seven words that describe a framebuffer.
slf_status slf_gsp_read_descriptor(slf_gsp *gsp, uint32_t screen, const uint32_t *words,
                                   lcd *result, slf_error *error);

// Makes a present event for each screen that is lit.
slf_status slf_gsp_present(slf_gsp *gsp, slf_error *error);

#endif
