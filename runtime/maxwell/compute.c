// The compute engine, which takes nearly all of a launch from a descriptor (QMD) in memory.
#include "isa/b1c0.h"
#include "runtime/maxwell/channel.h"

enum { QMD_ADDRESS_SHIFT = 8 };

#define QMD(launch, name) ((launch)->qmd[(name)-GM_QMD])
#define QMD_AT(launch, array, index) QMD(launch, (array) + (index)*array##_STRIDE)

static bool answer(const stage *asker, slf_question question, uint32_t index, uint32_t *value) {
    const compute *launch = &asker->channel->compute;
    gm_qmd_cta_thread_yz_fields later =
        gm_read_qmd_cta_thread_yz(QMD(launch, GM_QMD_CTA_THREAD_YZ));
    switch (question) {
    case SLF_ASK_MAXWELL_WORKGROUP_SIZE:
        *value = index == 0 ? gm_read_qmd_cta_thread_x(QMD(launch, GM_QMD_CTA_THREAD_X)).dimension0
                 : index == 1 ? later.dimension1
                              : later.dimension2;
        return true;
    case SLF_ASK_MAXWELL_SHARED_MEMORY:
        *value = gm_read_qmd_shared_memory(QMD(launch, GM_QMD_SHARED_MEMORY)).size;
        return true;
    case SLF_ASK_MAXWELL_LOCAL_MEMORY:
        *value = gm_read_qmd_local_memory(QMD_AT(launch, GM_QMD_LOCAL_MEMORY, 0)).size +
                 gm_read_qmd_local_memory(QMD_AT(launch, GM_QMD_LOCAL_MEMORY, 1)).size;
        return true;
    default: return false;
    }
}

static void bind_banks(compute *launch) {
    uint32_t valid = gm_read_qmd_constant_buffers(QMD(launch, GM_QMD_CONSTANT_BUFFERS)).valid;
    for (uint32_t i = 0; i < GM_QMD_CONSTANT_BUFFER_COUNT; i++) {
        gm_qmd_constant_buffer_fields buffer =
            gm_read_qmd_constant_buffer(QMD_AT(launch, GM_QMD_CONSTANT_BUFFER, i));
        slf_address address =
            gpu_address(buffer.addr_upper, QMD_AT(launch, GM_QMD_CONSTANT_BUFFER_ADDR_LOWER, i));
        launch->banks[i] = (bank){.range = {address, bit_is_set(valid, i) ? buffer.size : 0}};
    }
}

static slf_status dispatch(channel *ch, const engine *owner) {
    compute *launch = &ch->compute;
    stage *only = &launch->stage;
    gm_qmd_cta_raster_fields raster = gm_read_qmd_cta_raster(QMD(launch, GM_QMD_CTA_RASTER));
    slf_dispatch made = {
        .groups = {QMD(launch, GM_QMD_CTA_RASTER_WIDTH), raster.height, raster.depth}};
    if (!made.groups[0] || !made.groups[1] || !made.groups[2])
        return SLF_OK;

    slf_gm_begin_snapshot(ch->device);
    memory_changed(ch->device);
    bind_banks(launch);
    launch->state.local_window = REG(owner, B1C0_SET_SHADER_LOCAL_MEMORY_WINDOW);
    launch->state.shared_window = REG(owner, B1C0_SET_SHADER_SHARED_MEMORY_WINDOW);
    only->texture_bank = b1c0_read_set_bindless_texture(REG(owner, B1C0_SET_BINDLESS_TEXTURE))
                             .constant_buffer_slot_select;
    only->links_samplers = gm_read_qmd_modes(QMD(launch, GM_QMD_MODES)).sampler_index_via_header;
    TRY(slf_gm_find_program(ch, owner, SLF_STAGE_COMPUTE, QMD(launch, GM_QMD_PROGRAM_OFFSET), NULL,
                            &only->program));
    TRY(slf_gm_update_stage(only, true, EVERY_PAGE));
    made.compute = only->bound;
    slf_event event = {SLF_EVENT_DISPATCH, .dispatch = &made};
    slf_status status = emit(ch, event);
    bool has_holes = false;
    if (status == SLF_ERROR_GUEST_MEMORY)
        TRY(slf_gm_blank_unmapped_textures(ch, &made.compute, &has_holes));
    return has_holes ? emit(ch, event) : status;
}

static slf_status release_after(channel *ch, uint32_t which) {
    const compute *launch = &ch->compute;
    gm_qmd_release_fields fields = gm_read_qmd_release(QMD_AT(launch, GM_QMD_RELEASE, which));
    release what = {
        gpu_address(fields.address_upper, QMD_AT(launch, GM_QMD_RELEASE_ADDRESS_LOWER, which)),
        QMD_AT(launch, GM_QMD_RELEASE_PAYLOAD, which),
        fields.is_one_word,
        fields.reduction_enable,
        fields.is_signed,
        fields.reduction_op};
    return slf_gm_release(ch, &what);
}

static slf_status send_launch(channel *ch, method_call *call) {
    compute *launch = &ch->compute;
    const engine *owner = call->engine;
    if (!b1c0_read_send_signaling_pcas_b(call->value).schedule)
        return SLF_OK;
    uint64_t offset = (uint64_t)REG(owner, B1C0_SEND_PCAS_A) << QMD_ADDRESS_SHIFT;
    TRY(slf_guest_read(ch->gpu, slf_address_in(SLF_SPACE_MAXWELL_GPU, offset), launch->qmd,
                       sizeof launch->qmd, ch->error));
    gm_qmd_flags_fields flags = gm_read_qmd_flags(QMD(launch, GM_QMD_FLAGS));
    if (flags.is_queue || flags.dependent_qmd_schedule_enable)
        return REFUSE(ch, SLF_ERROR_UNSUPPORTED, "a launch is a queue, or starts another launch");
    if (renders(ch, ENGINE_COMPUTE, REG(owner, B1C0_SET_RENDER_ENABLE_OVERRIDE)))
        TRY(slf_gm_skip_or_fault(ch, dispatch(ch, owner)));
    for (uint32_t which = 0; which < GM_QMD_RELEASE_COUNT; which++)
        if (bit_is_set(flags.semaphore_release_enable, which))
            TRY(release_after(ch, which));
    return SLF_OK;
}

static void power_on(channel *ch) {
    compute *launch = &ch->compute;
    launch->stage = (stage){ch,
                            &ch->engines[ENGINE_COMPUTE],
                            SLF_STAGE_COMPUTE,
                            launch->banks,
                            .state = &launch->state,
                            .answer = answer};
}

static const method_rule rules[] = {
    ACTS(B1C0_SEND_SIGNALING_PCAS_B, send_launch, 0),
    ACTS(B1C0_SEND_PCAS_B, slf_gm_refuse_method, 0),
    END_OF_RULES,
};

const engine_class slf_gm_compute_class = {
    0xb1c0, slf_b1c0_register_name, {rules, slf_gm_upload_rules, slf_gm_report_rules}, power_on};
