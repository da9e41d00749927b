// Makes and destroys the service, and ends its sessions.
#include "runtime/pica/gsp/gsp.h"

void slf_gsp_drop_relay(slf_gsp *gsp) {
    gsp->relay_owner = 0;
    gsp->awaits_list = false;
    gsp->embedder.drop_event(gsp->embedder.user);
}

void slf_gsp_close_session(slf_gsp *gsp, uint64_t session) {
    if (gsp->owner == session)
        gsp->owner = 0;
    if (session && gsp->relay_owner == session)
        slf_gsp_drop_relay(gsp);
}

slf_status slf_gsp_create(slf_pica *pica, const slf_gsp_parameters *parameters, slf_gsp **gsp,
                          slf_error *error) {
    if (!pica || !gsp || !parameters || !parameters->page || !parameters->open_page ||
        !parameters->keep_event || !parameters->drop_event || !parameters->signal_event)
        return slf_fail(error, SLF_ERROR_ARGUMENT, "a required argument or callback is NULL");
    *gsp = slf_allocate_zeroed(pica->allocator, 1, sizeof **gsp);
    if (!*gsp)
        return fail_for_memory(error);
    (*gsp)->pica = pica;
    (*gsp)->embedder = *parameters;
    return SLF_OK;
}

void slf_gsp_destroy(slf_gsp *gsp) {
    if (!gsp)
        return;
    slf_gsp_close_session(gsp, gsp->relay_owner);
    for (size_t i = 0; i < COUNT_OF(gsp->shown); i++)
        slf_release(gsp->pica->allocator, gsp->shown[i].pixels.items);
    slf_release(gsp->pica->allocator, gsp);
}

slf_gsp_stats slf_gsp_get_stats(const slf_gsp *gsp) {
    return gsp->stats;
}
