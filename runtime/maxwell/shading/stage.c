// Chooses a stage's shader, and binds its resources.
#include "runtime/maxwell/channel.h"

void slf_gm_begin_snapshot(slf_maxwell *device) {
    slf_loss loss = slf_gpu_begin_snapshot(device->gpu, &device->snapshot_age);
    if (loss == LOST_NOTHING)
        return;
    device->ages.blocks += loss == LOST_EVERYTHING;
    device->ages.data++;
    memory_changed(device);
}

slf_status slf_gm_skip_or_fault(channel *ch, slf_status status) {
    if (status != SLF_ERROR_UNSUPPORTED && status != ALREADY_REPORTED)
        return status;
    slf_gpu_skip(ch->gpu, status == ALREADY_REPORTED ? NULL : ch->error);
    return slf_gpu_spend(ch->gpu, 0, ch->error);
}

static slf_status read_word(stage *user, uint32_t number, uint32_t offset, uint32_t *word) {
    *word = 0;
    return number < SLF_MAXWELL_BANK_COUNT
               ? slf_gm_read_bank_word(user, &user->banks[number], offset, word)
               : SLF_OK;
}

// ---- The shader

static bool read_indexed_word(stage *user, uint32_t index, uint32_t *word) {
    return read_word(user, index >> 16, index & 0xffff, word) == SLF_OK;
}

static bool describe_texture(stage *user, slf_question question, uint32_t index, uint32_t *value) {
    uint32_t handle, traits;
    if (!read_indexed_word(user, index, &handle) ||
        slf_gm_bind_handle(user, NULL, handle, NULL, &traits) != SLF_OK || !traits)
        return false;
    *value = question == SLF_ASK_MAXWELL_TEXTURE_SHAPE ? traits >> TRAITS_SHAPE_SHIFT
             : question == SLF_ASK_MAXWELL_TEXTURE_SWIZZLE
                 ? bit_field(traits, TRAITS_SWIZZLE_SHIFT, 4 * SLF_MAXWELL_LANE_BITS)
                 : traits & (TRAITS_PRESENT - 1);
    return true;
}

// What cannot be read goes unanswered. If the shader binds it, the fault comes then.
static bool answer(void *self, slf_question question, uint32_t index, uint32_t *value) {
    stage *user = self;
    switch (question) {
    case SLF_ASK_MAXWELL_TEXTURE_BANK: *value = user->texture_bank; return true;
    case SLF_ASK_MAXWELL_LINKED_SAMPLERS: *value = user->links_samplers; return true;
    case SLF_ASK_MAXWELL_TEXTURE_FORMAT:
    case SLF_ASK_MAXWELL_TEXTURE_SWIZZLE:
    case SLF_ASK_MAXWELL_TEXTURE_SHAPE: return describe_texture(user, question, index, value);
    case SLF_ASK_MAXWELL_BANK_WORD: return read_indexed_word(user, index, value);
    case SLF_ASK_CONSTANT_WORD:
        return read_word(user, SLF_MAXWELL_COMPILERS_BANK, index, value) == SLF_OK;
    case SLF_ASK_MAXWELL_IS_SAMPLER:
        if (!read_indexed_word(user, index, value))
            return false;
        *value = *value && !(*value & SLF_MAXWELL_TEXTURE_BITS);
        return true;
    case SLF_ASK_MAXWELL_CODE_WORD: {
        slf_address region = address_at(user->engine, B197_SET_PROGRAM_REGION_A);
        return slf_guest_read(user->channel->gpu, region + index, value, sizeof *value, NULL) ==
               SLF_OK;
    }
    default: return user->answer(user, question, index, value);
    }
}

static bool binds_handle_at(const slf_reflection *reflection, uint32_t index) {
    for (uint32_t i = 0; i < reflection->resource_count; i++) {
        const slf_resource *each = &reflection->resources[i];
        if (each->role == SLF_ROLE_HANDLE &&
            slf_maxwell_bank_index(each->source.bank, each->source.offset) == index)
            return true;
    }
    return false;
}

static answer_life life_of_answers(const slf_translation *translation) {
    answer_life life = LASTS_WITH_REGISTERS;
    for (uint32_t i = 0; i < translation->answer_count; i++) {
        const slf_answer *given = &translation->answers[i];
        switch (given->question) {
        case SLF_ASK_MAXWELL_CODE_WORD: life = LASTS_WITH_MEMORY; break;
        case SLF_ASK_MAXWELL_TEXTURE_FORMAT:
        case SLF_ASK_MAXWELL_TEXTURE_SWIZZLE:
        case SLF_ASK_MAXWELL_TEXTURE_SHAPE:
            if (!binds_handle_at(&translation->reflection, given->index))
                return LASTS_WITH_CONTENTS;
            break;
        case SLF_ASK_CONSTANT_WORD:
        case SLF_ASK_MAXWELL_BANK_WORD:
        case SLF_ASK_MAXWELL_IS_SAMPLER: return LASTS_WITH_CONTENTS;
        default: break;
        }
    }
    return life;
}

static slf_status select_shader(stage *user) {
    channel *ch = user->channel;
    const slf_shader *shader;
    TRY(slf_gpu_select_shader(ch->gpu, user->program.found, (slf_state){answer, user}, &shader,
                              ch->error));
    if (!shader)
        return ALREADY_REPORTED;
    if (shader == user->bound.shader)
        return SLF_OK;
    if (!LIST_RESERVE(ch->allocator, &user->origins, shader->translation.reflection.resource_count))
        return fail_for_memory(ch->error);
    user->bound = (slf_stage_state){shader, NULL};
    user->answers_last = life_of_answers(&shader->translation);
    return SLF_OK;
}

// ---- Its resources

// Mesa accesses every 2D image both as that and as a slice of a 3D one, and runs the access that
// fits the header. Two views of one memory would each be taken as written.
static bool has_fitter_twin(const stage *user, const slf_resource *image,
                            const slf_texture *bound) {
    const slf_reflection *all = &user->bound.shader->translation.reflection;
    for (uint32_t i = 0; i < all->resource_count && bound->dimension != image->dimension; i++) {
        const slf_resource *other = &all->resources[i];
        if (other->kind == SLF_RESOURCE_IMAGE && other->dimension == bound->dimension &&
            memcmp(&other->source, &image->source, sizeof image->source) == 0)
            return true;
    }
    return false;
}

static slf_status bind_texture(stage *user, const slf_resource *declared, slf_binding *binding,
                               uint32_t *traits) {
    uint32_t word, word2 = 0;
    TRY(read_word(user, declared->source.bank, declared->source.offset, &word));
    if (declared->source2.present)
        TRY(read_word(user, declared->source2.bank, declared->source2.offset, &word2));
    TRY(slf_gm_bind_handle(user, declared, slf_maxwell_handle(declared, word, word2), binding,
                           traits));
    if (declared->kind == SLF_RESOURCE_IMAGE && binding->texture &&
        has_fitter_twin(user, declared, binding->texture))
        binding->texture = NULL;
    return SLF_OK;
}

// `binding` comes in as it was, or empty.
static slf_status bind_resource(stage *user, const slf_resource *declared, slf_binding *binding,
                                uint32_t *traits) {
    channel *ch = user->channel;
    switch (declared->role) {
    case SLF_ROLE_CONSTANTS:
        return slf_gm_bind_bank(user, &user->banks[declared->slot % SLF_MAXWELL_BANK_COUNT],
                                declared->size, &binding->data);
    case SLF_ROLE_STATE: {
        bank state = own_bank(user->state, sizeof *user->state);
        return slf_gm_bind_bank(user, &state, declared->size, &binding->data);
    }
    case SLF_ROLE_HANDLE: return bind_texture(user, declared, binding, traits);
    case SLF_ROLE_GLOBAL: return slf_gm_bind_global(user, declared->source, &binding->data);
    case SLF_ROLE_POOL: return slf_gm_bind_pool(user, declared, binding);
    case SLF_ROLE_RANGES: return slf_gm_bind_ranges(user, declared->source, binding);
    default:
        if (declared->role != SLF_ROLE_UNIT || user->kind != SLF_STAGE_FRAGMENT)
            return REFUSE(ch, SLF_ERROR_MALFORMED, "the cached shader is not the Switch's");
        return slf_gm_bind_target(
            ch, &ch->graphics.draw.targets->colors[declared->slot % SLF_MAX_COLOR_TARGETS],
            binding);
    }
}

static bool is_same(const slf_binding *a, const slf_binding *b) {
    return a->data.address == b->data.address && a->data.bytes == b->data.bytes &&
           a->data.size == b->data.size && a->texture == b->texture && a->sampler == b->sampler &&
           a->elements == b->elements;
}

// An array that a draw has seen never changes, so the first difference makes a new one.
static slf_status own_bindings(stage *user, uint32_t count, slf_binding **fresh) {
    const slf_binding *old = user->bound.bindings;
    *fresh = slf_gpu_take(user->channel->gpu, count * sizeof *old);
    if (!*fresh)
        return fail_for_memory(user->channel->error);
    if (old)
        memcpy(*fresh, old, count * sizeof *old);
    else
        memset(*fresh, 0, count * sizeof *old);
    user->bound.bindings = *fresh;
    return SLF_OK;
}

static slf_status bind_resources(stage *user, page_set written, bool *traits_changed) {
    const slf_reflection *reflection = &user->bound.shader->translation.reflection;
    const uint32_t count = reflection->resource_count;
    slf_binding *fresh = NULL;
    bool is_new = !user->bound.bindings;
    if (is_new) {
        TRY(own_bindings(user, count, &fresh));
        for (size_t i = 0; i < count; i++)
            user->origins.items[i] = (binding_origin){0};
        written = EVERY_PAGE;
    }
    page_set all_pages = user->read_pages;
    for (size_t i = 0; i < count; i++) {
        binding_origin *origin = &user->origins.items[i];
        if (is_outdated(origin->pages, written)) {
            slf_binding now = user->bound.bindings[i];
            uint32_t traits = 0;
            user->read_pages = 0;
            TRY(bind_resource(user, &reflection->resources[i], &now, &traits));
            if (!is_new && traits != origin->traits)
                *traits_changed = true;
            *origin = (binding_origin){user->read_pages, traits};
            if (!fresh && !is_same(&now, &user->bound.bindings[i]))
                TRY(own_bindings(user, count, &fresh));
            if (fresh)
                fresh[i] = now;
        }
        all_pages |= origin->pages;
    }
    user->read_pages = all_pages;
    return SLF_OK;
}

static slf_status update(stage *user, bool reselects, page_set written) {
    const ages *now = &user->channel->device->ages;
    user->read_pages = 0;
    if (user->seen.memory != now->memory) {
        if (user->seen.data != now->data)
            user->bound = (slf_stage_state){
                user->seen.blocks == now->blocks ? user->bound.shader : NULL, NULL};
        reselects |= !user->bound.bindings || user->answers_last == LASTS_WITH_MEMORY;
        written = EVERY_PAGE;
    }
    // A new shader for other traits has its resources bound in a second round.
    for (reselects |= user->answers_last == LASTS_WITH_CONTENTS;; reselects = true) {
        if (reselects)
            TRY(select_shader(user));
        bool traits_changed = false;
        TRY(bind_resources(user, written, &traits_changed));
        if (reselects || !traits_changed)
            return SLF_OK;
    }
}

slf_status slf_gm_update_stage(stage *user, bool reselects, page_set written) {
    slf_status status = update(user, reselects, written);
    // After a failure nothing is taken as seen, so the next draw starts afresh.
    user->seen = status == SLF_OK ? user->channel->device->ages : (ages){0};
    return status;
}

void slf_gm_release_stage(stage *released) {
    slf_release(released->channel->allocator, released->origins.items);
}
