// Follows handles into the pools, and remembers what was found there.
#include "runtime/maxwell/channel.h"

enum { DESCRIPTOR_SIZE = 4 * DESCRIPTOR_WORDS };

// 0 if the pool has no such entry. `pool` is the first of its three registers.
static slf_address address_in_pool(const stage *user, uint32_t pool, uint32_t number) {
    slf_address start = address_at(user->engine, pool);
    bool exists =
        slf_address_offset(start) &&
        number <= b197_read_set_tex_header_pool_c(REG(user->engine, pool + 8)).maximum_index;
    return exists ? start + (uint64_t)number * DESCRIPTOR_SIZE : 0;
}

ALWAYS_INLINE known_descriptor *place_for(known_descriptor *all, slf_address address,
                                          uint64_t variety) {
    uint64_t scattered = variety * 0x9e3779b97f4a7c15 >> 48;
    return &all[(address / DESCRIPTOR_SIZE + scattered) % KNOWN_DESCRIPTORS];
}

ALWAYS_INLINE bool is_current(const known_descriptor *known, const ages *now, slf_address address,
                              uint64_t variety) {
    return known->address == address && known->variety == variety &&
           known->memory_age == now->memory &&
           memcmp(known->host, known->words, DESCRIPTOR_SIZE) == 0;
}

// Reads a descriptor that is not current, and says whether its block must be made again.
static slf_status read_again(channel *ch, known_descriptor *known, slf_address address,
                             uint64_t variety, bool *differs) {
    const ages *now = &ch->device->ages;
    uint32_t words[DESCRIPTOR_WORDS];
    slf_bytes span;
    TRY(slf_guest_span(ch->gpu, (slf_range){address, sizeof words}, &span, ch->error));
    if (span.size == sizeof words)
        memcpy(words, span.data, sizeof words);
    else
        TRY(slf_guest_read(ch->gpu, address, words, sizeof words, ch->error));
    *differs = known->address != address || known->variety != variety ||
               known->blocks_age != now->blocks || memcmp(known->words, words, sizeof words) != 0;
    if (*differs) {
        *known = (known_descriptor){.variety = variety, .blocks_age = now->blocks};
        memcpy(known->words, words, sizeof words);
    }
    known->host = span.data;
    known->pages = pages_of(span.size == sizeof words ? span.data : NULL, sizeof words);
    known->memory_age = span.size == sizeof words ? now->memory : 0;
    return SLF_OK;
}

// An entry gets its address last, so that one which failed is never found.
static NEVER_INLINE slf_status refresh_texture(channel *ch, known_descriptor *known,
                                               slf_address address, uint32_t view) {
    bool differs;
    TRY(read_again(ch, known, address, view, &differs));
    if (!differs)
        return SLF_OK;
    decoded_texture decoded;
    slf_status status = slf_gm_decode_texture(known->words, view, &decoded, ch->error);
    if (status == SLF_ERROR_UNSUPPORTED)
        return status;
    // Games leave stale handles in slots that a draw never comes to sample.
    if (status != SLF_OK)
        decoded = (decoded_texture){0};
    known->is_invalid = status != SLF_OK;
    if (decoded.texture.image.format) {
        known->block = slf_gpu_block(ch->gpu, &decoded.texture, sizeof decoded.texture);
        if (!known->block)
            return fail_for_memory(ch->error);
    }
    known->use = decoded.use;
    known->format_answer = decoded.format_answer;
    known->shape_answer = decoded.shape_answer;
    known->address = address;
    return SLF_OK;
}

static NEVER_INLINE slf_status refresh_sampler(channel *ch, known_descriptor *known,
                                               slf_address address, sampler_use use) {
    bool differs;
    TRY(read_again(ch, known, address, load_le64(&use), &differs));
    if (!differs)
        return SLF_OK;
    slf_sampler sampler = slf_gm_decode_sampler(known->words, use);
    known->block = slf_gpu_block(ch->gpu, &sampler, sizeof sampler);
    known->address = known->block ? address : 0;
    return known->block ? SLF_OK : fail_for_memory(ch->error);
}

// These two give NULL for a number past the pool's end.

ALWAYS_INLINE slf_status find_texture(stage *user, uint32_t number, uint32_t view,
                                      const known_descriptor **found) {
    slf_maxwell *device = user->channel->device;
    slf_address address = address_in_pool(user, B197_SET_TEX_HEADER_POOL_A, number);
    known_descriptor *known = place_for(device->descriptors.textures, address, view);
    *found = address ? known : NULL;
    if (address && !is_current(known, &device->ages, address, view))
        TRY(refresh_texture(user->channel, known, address, view));
    user->read_pages |= known->pages;
    return SLF_OK;
}

ALWAYS_INLINE slf_status find_sampler(stage *user, uint32_t number, sampler_use use,
                                      const known_descriptor **found) {
    slf_maxwell *device = user->channel->device;
    slf_address address = address_in_pool(user, B197_SET_TEX_SAMPLER_POOL_A, number);
    known_descriptor *known = place_for(device->descriptors.samplers, address, load_le64(&use));
    *found = address ? known : NULL;
    if (address && !is_current(known, &device->ages, address, load_le64(&use)))
        TRY(refresh_sampler(user->channel, known, address, use));
    user->read_pages |= known->pages;
    return SLF_OK;
}

static uint32_t view_of(const slf_resource *declared) {
    if (!declared)
        return VIEW_SINGLE_SAMPLES;
    return (declared->slot & SLF_MAXWELL_HANDLE_RAW ? VIEW_RAW : 0U) |
           (declared->flags & SLF_RESOURCE_MULTISAMPLED ? 0U : VIEW_SINGLE_SAMPLES) |
           (declared->flags & SLF_RESOURCE_DEPTH_COMPARE ? VIEW_COMPARED : 0U) |
           (declared->kind == SLF_RESOURCE_IMAGE ? VIEW_WITHOUT_SRGB : 0U);
}

// A fetch needs no sampler, and its handle may name none.
static slf_status bind_plain_sampler(channel *ch, slf_binding *binding) {
    slf_sampler plain = {.max_lod = SLF_MAX_IMAGE_LEVELS, .uses_levels = true};
    binding->sampler = slf_gpu_block(ch->gpu, &plain, sizeof plain);
    return binding->sampler ? SLF_OK : fail_for_memory(ch->error);
}

// Both the header and the sampler must ask for it.
static bool turns_srgb_off(const known_descriptor *texture, const known_descriptor *sampler) {
    return gm_read_texhead4(texture->words[4]).srgb_conversion &&
           !gm_read_texsamp0(sampler->words[0]).srgb_conversion &&
           gm_read_texsamp1(sampler->words[1]).mag_filter;
}

_Static_assert((int)SLF_SWIZZLE_ZERO == SLF_MAXWELL_LANE_ZERO &&
                   (int)SLF_SWIZZLE_ONE == SLF_MAXWELL_LANE_ONE,
               "an answer holds slf_swizzle values");

// The depth of a comparison stands for every lane, so each may as well name itself.
static uint32_t swizzle_answer(const known_descriptor *texture) {
    bool is_buffer = texture->shape_answer == SLF_DIMENSION_BUFFER;
    uint32_t answer = 0;
    for (uint32_t lane = 0; lane < 4; lane++) {
        uint32_t source = texture->use.swizzle[lane];
        answer |= (is_buffer || source >= SLF_SWIZZLE_ZERO ? source : lane)
                  << SLF_MAXWELL_LANE_BITS * lane;
    }
    return answer;
}

slf_status slf_gm_bind_handle(stage *user, const slf_resource *declared, uint32_t handle,
                              slf_binding *binding, uint32_t *traits) {
    uint32_t number = bit_field(handle, 0, SLF_MAXWELL_SAMPLER_SHIFT), view = view_of(declared);
    const known_descriptor *texture, *sampler = NULL;
    TRY(find_texture(user, number, view, &texture));
    bool is_sampled = !declared || (declared->kind == SLF_RESOURCE_TEXTURE &&
                                    declared->dimension != SLF_DIMENSION_BUFFER);
    *traits = 0;
    if (texture && texture->block) {
        *traits = (uint32_t)texture->shape_answer << TRAITS_SHAPE_SHIFT | TRAITS_PRESENT |
                  texture->format_answer;
        if (!declared || declared->flags & SLF_RESOURCE_DEPTH_COMPARE ||
            declared->dimension == SLF_DIMENSION_BUFFER)
            *traits |= swizzle_answer(texture) << TRAITS_SWIZZLE_SHIFT;
        if (is_sampled)
            TRY(find_sampler(user,
                             user->links_samplers ? number : handle >> SLF_MAXWELL_SAMPLER_SHIFT,
                             texture->use, &sampler));
        if (sampler && gm_read_texsamp1(sampler->words[1]).force_unnormalized_coords)
            *traits |= SLF_MAXWELL_TEXTURE_UNNORMALISED;
        if (sampler && turns_srgb_off(texture, sampler))
            TRY(find_texture(user, number, view | VIEW_WITHOUT_SRGB, &texture));
    } else if (texture && texture->is_invalid) {
        slf_gpu_approximate(user->channel->gpu,
                            "a texture whose header is not valid reads as zero");
    }
    if (!declared)
        return SLF_OK;
    binding->texture = texture ? texture->block : NULL;
    binding->sampler = sampler ? sampler->block : NULL;
    return is_sampled && !sampler ? bind_plain_sampler(user->channel, binding) : SLF_OK;
}

static bool is_mapped(channel *ch, const slf_texture *texture) {
    const slf_image *image = &texture->image;
    uint64_t size = texture->dimension == SLF_DIMENSION_BUFFER
                        ? (uint64_t)image->width * slf_describe_format(image->format).block_bytes
                        : slf_image_size(image);
    return slf_guest_extent(ch->gpu, (slf_range){image->address, size}) == size;
}

slf_status slf_gm_bind_target(channel *ch, const slf_target *target, slf_binding *binding) {
    slf_texture view = {target->image,
                        {SLF_SWIZZLE_RED, SLF_SWIZZLE_GREEN, SLF_SWIZZLE_BLUE, SLF_SWIZZLE_ALPHA},
                        .level_count = 1,
                        .layer_count = 1};
    binding->texture = NULL;
    if (view.image.format)
        TRY(set_block(ch->gpu, &binding->texture, &view, sizeof view, ch->error));
    return bind_plain_sampler(ch, binding);
}

// The hardware faults only if it comes to sample one.
slf_status slf_gm_blank_unmapped_textures(channel *ch, slf_stage_state *bound, bool *found) {
    uint32_t count = bound->shader ? bound->shader->translation.reflection.resource_count : 0;
    slf_binding *bindings = slf_gpu_take(ch->gpu, count * sizeof *bindings);
    if (!bindings)
        return fail_for_memory(ch->error);
    for (uint32_t i = 0; i < count; i++) {
        bindings[i] = bound->bindings[i];
        if (!bindings[i].texture || is_mapped(ch, bindings[i].texture))
            continue;
        slf_gpu_approximate(ch->gpu, "a texture that is not all mapped reads as zero");
        bindings[i].texture = NULL;
        *found = true;
    }
    bound->bindings = count ? bindings : bound->bindings;
    return SLF_OK;
}

// A pool has entries that are out of date or were never set. They are blank.
static slf_status bind_element(stage *user, const slf_resource *declared, uint32_t number,
                               slf_binding *element) {
    static const sampler_use unswizzled = {
        {SLF_SWIZZLE_RED, SLF_SWIZZLE_GREEN, SLF_SWIZZLE_BLUE, SLF_SWIZZLE_ALPHA}, 0, 0};
    const known_descriptor *found;
    bool is_sampler = declared->kind == SLF_RESOURCE_SAMPLER;
    slf_status status = is_sampler ? find_sampler(user, number, unswizzled, &found)
                                   : find_texture(user, number, view_of(declared), &found);
    *element = (slf_binding){0};
    if (status != SLF_OK || !found || !found->block)
        return status == SLF_ERROR_MEMORY ? status : SLF_OK;
    if (is_sampler && gm_read_texsamp1(found->words[1]).mag_filter)
        element->sampler = found->block;
    const slf_texture *texture = is_sampler ? NULL : found->block;
    bool is_3d = declared->dimension == SLF_DIMENSION_3D;
    if (texture && is_3d == (texture->dimension == SLF_DIMENSION_3D) &&
        is_mapped(user->channel, texture))
        element->texture = texture;
    return SLF_OK;
}

slf_status slf_gm_bind_pool(stage *user, const slf_resource *declared, slf_binding *binding) {
    channel *ch = user->channel;
    uint32_t last_method = declared->kind == SLF_RESOURCE_SAMPLER ? B197_SET_TEX_SAMPLER_POOL_C
                                                                  : B197_SET_TEX_HEADER_POOL_C;
    uint32_t count =
        b197_read_set_tex_header_pool_c(REG(user->engine, last_method)).maximum_index + 1;
    // One more than a shader can index makes the back end refuse a pool that fills it.
    if (count > SLF_POOL_ELEMENTS)
        slf_gpu_approximate(ch->gpu,
                            "a shader that indexes a pool reaches only its first 4096 entries");
    count = MIN(count, SLF_POOL_ELEMENTS + 1);
    TRY(slf_gpu_spend(ch->gpu, (uint64_t)count * WORK_OF_MAPPING, ch->error));
    for (slf_binding last = {0}; count; count--) {
        TRY(bind_element(user, declared, count - 1, &last));
        if (last.texture || last.sampler)
            break;
    }
    slf_binding *elements = slf_gpu_take(ch->gpu, count * sizeof *elements);
    if (!elements)
        return fail_for_memory(ch->error);
    for (uint32_t number = 0; number < count; number++)
        TRY(bind_element(user, declared, number, &elements[number]));
    *binding = (slf_binding){.elements = elements, .element_count = count};
    return SLF_OK;
}
