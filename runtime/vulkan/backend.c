// The back end's entry points.
#include "runtime/vulkan/renderer.h"
#include "runtime/vulkan/transfer.h"

// The largest Switch games have about 25,000 shaders, and all must fit for warm-up to do its job.
#define DEFAULT_PIPELINE_BUDGET (UINT64_C(2) << 30)
enum { LARGEST_KEPT_SCRATCH = 32 << 20 };

static slf_status reported(slf_vulkan *vk, slf_status status, slf_error *error) {
    if (status != SLF_OK) {
        vk->forgotten = SLF_CHANGED_ALL;
        if (error && error != &vk->error)
            *error = vk->error;
    }
    return status;
}

static void detach(void *self) {
    slf_vulkan *vk = self;
    slf_vk_stop_batches(vk);
    slf_vk_destroy_pipelines(vk);
    slf_vk_drop_resources(vk);
    slf_vk_destroy_frames(vk);
    slf_vk_destroy_textures(vk);
    slf_vk_discard(vk, (garbage *)vk->queries.positions);
    slf_vk_destroy_batches(vk);
    slf_vk_destroy_pages(vk, vk->memory.shared_pages);
    slf_vk_release_interned(vk, &vk->descriptors.sets);
    slf_release(&vk->allocator, vk->descriptors.writes.items);
    slf_release(&vk->allocator, vk->descriptors.pool_elements.items);
    for (size_t i = 0; i < COUNT_OF(vk->scratch); i++)
        slf_buffer_release(&vk->scratch[i]);
    memset(&vk->host, 0, sizeof *vk - offsetof(slf_vulkan, host));
}

static slf_status attach(void *self, const slf_attachment *attachment, slf_error *error) {
    slf_vulkan *vk = self;
    if (vk->host.gpu)
        return slf_fail(error, SLF_ERROR_ARGUMENT, "the Vulkan back end already serves a GPU");
    vk->host = *attachment;
    for (size_t i = 0; i < COUNT_OF(vk->scratch); i++)
        vk->scratch[i].allocator = vk->allocator;
    const slf_vulkan_features *enabled = &vk->device->enabled;
    vk->draw.has_any_depth_range = slf_vk_has_extension(enabled, "VK_EXT_depth_range_unrestricted");
    vk->descriptors.alignment = MAX(MAX(limits_of(vk)->minUniformBufferOffsetAlignment,
                                        limits_of(vk)->minStorageBufferOffsetAlignment),
                                    16);
    slf_vk_start_textures(vk);
    slf_status status = slf_vk_start_batches(vk);
    if (status == SLF_OK)
        status = slf_vk_start_pipelines(vk);
    if (reported(vk, status, error) != SLF_OK)
        detach(vk);
    return status;
}

// Between events nothing is held, so this is where things are evicted and batches started.
static NEVER_INLINE slf_status tidy(slf_vulkan *vk) {
    TRY(slf_vk_check_alive(vk));
    for (size_t i = 0; i < COUNT_OF(vk->scratch); i++)
        if (vk->scratch[i].capacity > LARGEST_KEPT_SCRATCH)
            slf_buffer_release(&vk->scratch[i]);
    TRY(slf_vk_tidy_samplers(vk));
    TRY(slf_vk_tidy_pipelines(vk));
    TRY(slf_vk_tidy_resources(vk));
    uint64_t ticket;
    if (batch_is_full(vk->batches.open))
        TRY(slf_vk_submit(vk, &ticket));
    vk->needs_tidying = false;
    return SLF_OK;
}

static slf_status perform(slf_vulkan *vk, slf_event event) {
    // An eviction could land the signal that a count belongs to, before the count is queued.
    if (UNLIKELY(vk->needs_tidying))
        TRY(event.kind == SLF_EVENT_COUNT ? slf_vk_check_alive(vk) : tidy(vk));
    if (event.kind == SLF_EVENT_DRAW)
        return slf_vk_draw(vk, event.draw);
    switch (event.kind) {
    case SLF_EVENT_COUNT: return slf_vk_count(vk, event.count);
    case SLF_EVENT_SEEK_FEEDBACK: return slf_vk_seek_feedback(vk, event.seek);
    case SLF_EVENT_PRESENT: return slf_vk_present(vk, event.frame);
    case SLF_EVENT_DISPATCH: {
        slf_status status = slf_vk_dispatch(vk, event.dispatch);
        vk->forgotten = SLF_CHANGED_ALL;
        return status;
    }
    default: return FAIL(vk, SLF_ERROR_ARGUMENT, "event %d is not a back end's", event.kind);
    }
}

static slf_status execute(void *self, slf_event event, slf_error *error) {
    return reported(self, perform(self, event), error);
}

static slf_status consider(slf_vulkan *vk, slf_event event, bool *taken) {
    if (event.kind == SLF_EVENT_UPLOAD || event.kind == SLF_EVENT_COPY)
        return SLF_OK;
    if (vk->needs_tidying)
        TRY(tidy(vk));
    switch (event.kind) {
    case SLF_EVENT_FILL: return slf_vk_offer_fill(vk, event.fill, taken);
    case SLF_EVENT_COPY_IMAGE: return slf_vk_offer_image_copy(vk, event.image_copy, taken);
    case SLF_EVENT_BLIT: return slf_vk_offer_blit(vk, event.blit, taken);
    default: *taken = true; return slf_vk_clear(vk, event.clear);
    }
}

static slf_status offer(void *self, slf_event event, bool *taken, slf_error *error) {
    slf_vulkan *vk = self;
    slf_status status = consider(vk, event, taken);
    if (*taken || status != SLF_OK)
        vk->forgotten = SLF_CHANGED_ALL;
    *taken &= status == SLF_OK;
    // What the device cannot do, or what lies partly outside guest memory, the CPU may manage.
    return reported(vk, is_fatal(status) ? status : SLF_OK, error);
}

static void prepare(void *self, const slf_shader *shader) {
    slf_vk_prepare_shader(self, shader);
}

static slf_status write_back(void *self, slf_mirror *mirror, slf_error *error) {
    slf_status status = slf_vk_check_alive(self);
    return reported(self, status == SLF_OK ? slf_vk_write_back(self, mirror->owner) : status,
                    error);
}

static slf_status submit(void *self, uint64_t *ticket, slf_error *error) {
    slf_status status = slf_vk_check_alive(self);
    return reported(self, status == SLF_OK ? slf_vk_submit(self, ticket) : status, error);
}

static slf_status wait(void *self, uint64_t ticket, uint64_t nanoseconds, bool *finished,
                       slf_error *error) {
    slf_status status = slf_vk_check_alive(self);
    return reported(
        self, status == SLF_OK ? slf_vk_wait(self, ticket, nanoseconds, finished) : status, error);
}

slf_status slf_vulkan_create(slf_vulkan_device *device, const slf_vulkan_options *options,
                             slf_vulkan **vulkan, slf_error *error) {
    static const slf_vulkan_options defaults = {0};
    options = options ? options : &defaults;
    slf_vulkan *vk = *vulkan = slf_allocate_zeroed(options->allocator, 1, sizeof *vk);
    if (!vk)
        return fail_for_memory(error);
    vk->api = device->api;
    vk->handle = device->handles.device;
    vk->device = device;
    vk->allocator = allocator_or_default(options->allocator);
    vk->options = *options;
    vk->options.memory_budget = slf_vk_memory_budget(device, options->memory_budget);
    if (!options->pipeline_budget)
        vk->options.pipeline_budget = DEFAULT_PIPELINE_BUDGET;
    vk->backend = (slf_backend){.self = vk,
                                .missing_features = device->missing_features,
                                .attach = attach,
                                .detach = detach,
                                .execute = execute,
                                .offer = offer,
                                .prepare = prepare,
                                .write_back = write_back,
                                .submit = submit,
                                .wait = wait};
    return SLF_OK;
}

void slf_vulkan_destroy(slf_vulkan *vulkan) {
    if (!vulkan)
        return;
    slf_allocator allocator = vulkan->allocator;
    slf_release(&allocator, vulkan);
}

const slf_backend *slf_vulkan_backend(slf_vulkan *vulkan) {
    return &vulkan->backend;
}
