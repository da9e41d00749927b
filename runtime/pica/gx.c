// GX commands: DMA, command lists, fills, display transfers, texture copies and cache flushes.
//
// A command is first planned, which checks all of it and writes nothing, and then carried out.
#include "runtime/pica/pica.h"

#include <inttypes.h>

enum { LARGEST_RANGE = 4 << 20, LONGEST_SIDE = 1024, ALIGNMENT = 8, COPY_UNIT = 16 };
enum { FILL_BANKS = 2, NO_INTERRUPT = SLF_PICA_INTERRUPT_COUNT };

// One side of a texture copy: lines with gaps between them.
typedef struct striped {
    slf_address address;
    uint32_t width, gap;
} striped;

typedef struct gx_plan {
    slf_pica *pica;
    slf_bytes forbidden;
    slf_error *error;
    gx_kind kind;
    uint32_t interrupt;
    bool has_large_blocks;
    union {
        slf_range list;
        slf_fill fills[FILL_BANKS];
        slf_blit blit;
        struct {
            striped from, to;
            uint32_t size;
        } copy; // Of a DMA too.
    };
} gx_plan;

#define REFUSE(plan, ...) slf_fail((plan)->error, SLF_ERROR_MALFORMED, __VA_ARGS__)

// ---- Addresses

static bool is_same_memory(slf_gpu *gpu, slf_range range, slf_address other) {
    for (host_span span; slf_next_span(gpu, &range, SLF_ACCESS_READ, &span);) {
        slf_range twin = {other, span.size};
        other += span.size;
        for (host_span part; slf_next_span(gpu, &twin, SLF_ACCESS_READ, &part);
             span.bytes += part.size)
            if (part.bytes != span.bytes)
                return false;
        if (twin.size)
            return false;
    }
    return true;
}

// Where the system shows video memory and the linear heap.
static uint32_t likely_physical(uint32_t address) {
    static const struct {
        uint32_t first, size, physical;
    } windows[] = {{0x1f000000, 0x00600000, 0x18000000},
                   {0x14000000, 0x08000000, 0x20000000},
                   {0x30000000, 0x10000000, 0x20000000}};
    for (size_t i = 0; i < COUNT_OF(windows); i++)
        if (address - windows[i].first < windows[i].size)
            return address - windows[i].first + windows[i].physical;
    return address;
}

// Checks a virtual range. Draws know the same memory by its physical address, and the back end can
// keep a transfer on the host's GPU only if it has that one too.
static slf_status resolve(slf_gpu *gpu, uint32_t address, uint64_t size, slf_access access,
                          slf_address *resolved, slf_error *error) {
    slf_range range = {virtual_address(address), size};
    if (!range_fits(address, size, UINT64_C(1) << 32))
        return slf_fail(error, SLF_ERROR_MALFORMED,
                        "the 0x%" PRIx64 " bytes at 0x%x pass the last address", size, address);
    TRY(slf_guest_check(gpu, range, access, error));
    *resolved = range.address;
    const slf_address candidates[] = {physical(likely_physical(address)), physical(address)};
    for (size_t i = 0; i < COUNT_OF(candidates) && *resolved == range.address; i++)
        if (is_same_memory(gpu, range, candidates[i]) &&
            slf_guest_check(gpu, (slf_range){candidates[i], size}, access, NULL) == SLF_OK)
            *resolved = candidates[i];
    return SLF_OK;
}

static slf_status plan_source(gx_plan *plan, uint32_t address, uint64_t size,
                              slf_address *resolved) {
    return resolve(plan->pica->gpu, address, size, SLF_ACCESS_READ, resolved, plan->error);
}

static slf_status plan_target(gx_plan *plan, uint32_t address, uint64_t size,
                              slf_address *resolved) {
    slf_gpu *gpu = plan->pica->gpu;
    TRY(resolve(gpu, address, size, SLF_ACCESS_WRITE, resolved, plan->error));
    uintptr_t begin = (uintptr_t)plan->forbidden.data, end = begin + plan->forbidden.size;
    slf_range rest = {*resolved, size};
    for (host_span span; slf_next_span(gpu, &rest, SLF_ACCESS_WRITE, &span);)
        if ((uintptr_t)span.bytes < end && begin < (uintptr_t)span.bytes + span.size)
            return REFUSE(plan, "the output at 0x%x overlaps the service's shared page", address);
    return SLF_OK;
}

static slf_status check_size(gx_plan *plan, const char *what, uint64_t size, uint32_t unit) {
    if (!size || size % unit)
        return REFUSE(plan, "%s has 0x%" PRIx64 " bytes, and needs one or more whole units of %u",
                      what, size, unit);
    if (size > LARGEST_RANGE)
        return slf_fail(plan->error, SLF_ERROR_LIMIT,
                        "%s has 0x%" PRIx64 " bytes, which is over %d MiB", what, size,
                        LARGEST_RANGE >> 20);
    return SLF_OK;
}

static slf_status check_alignment(gx_plan *plan, const char *what, uint32_t first,
                                  uint32_t second) {
    if ((first | second) % ALIGNMENT)
        return REFUSE(plan, "%s has 0x%x and 0x%x, which are not both multiples of %d", what, first,
                      second, ALIGNMENT);
    return SLF_OK;
}

// ---- Planning

static slf_status plan_dma(gx_plan *plan, const uint32_t *words) {
    uint32_t size = plan->copy.size = words[3];
    plan->interrupt = SLF_PICA_INTERRUPT_DMA;
    plan->copy.from = plan->copy.to = (striped){.width = size};
    TRY(check_size(plan, "a DMA", size, 1));
    TRY(plan_source(plan, words[1], size, &plan->copy.from.address));
    return plan_target(plan, words[2], size, &plan->copy.to.address);
}

static slf_status plan_list(gx_plan *plan, const uint32_t *words) {
    plan->list.size = words[2];
    TRY(check_alignment(plan, "a command list", words[1], words[2]));
    return plan_source(plan, words[1], words[2], &plan->list.address);
}

// A bank is its start, its value and its end. One that starts at 0 is not used.
static slf_status plan_bank(gx_plan *plan, const uint32_t *bank, uint32_t control, slf_fill *fill) {
    enum { STARTS = 0, HAS_24_BITS = 8, HAS_32_BITS = 9 };
    *fill = (slf_fill){.pattern_size = bit_is_set(control, HAS_24_BITS)   ? 3
                                       : bit_is_set(control, HAS_32_BITS) ? 4
                                                                          : 2};
    if (!bank[0])
        return SLF_OK;
    if (!bit_is_set(control, STARTS))
        return REFUSE(plan, "the fill at 0x%x lacks its trigger bit", bank[0]);
    store_le32(fill->pattern, bank[1]);
    fill->to.size = bank[2] > bank[0] ? bank[2] - bank[0] : 0;
    TRY(check_alignment(plan, "a fill", bank[0], bank[2]));
    TRY(check_size(plan, "a fill", fill->to.size, fill->pattern_size));
    return plan_target(plan, bank[0], fill->to.size, &fill->to.address);
}

static slf_status plan_fill(gx_plan *plan, const uint32_t *words) {
    if (!words[1] && !words[4])
        return REFUSE(plan, "a fill uses neither bank");
    plan->interrupt = words[1] ? SLF_PICA_INTERRUPT_PSC0 : SLF_PICA_INTERRUPT_PSC1;
    for (uint32_t i = 0; i < FILL_BANKS; i++)
        TRY(plan_bank(plan, words + 1 + 3 * i, bit_field(words[7], 16 * i, 16), &plan->fills[i]));
    return SLF_OK;
}

// The screens and the transfers number two formats the other way round from the PICA200.
static slf_status display_format(uint32_t number, slf_format *format, slf_error *error) {
    static const uint8_t formats[] = {PICA_TEXEL_FORMAT_RGBA8, PICA_TEXEL_FORMAT_RGB8,
                                      PICA_TEXEL_FORMAT_RGB565, PICA_TEXEL_FORMAT_RGBA5551,
                                      PICA_TEXEL_FORMAT_RGBA4};
    if (number >= COUNT_OF(formats))
        return slf_fail(error, SLF_ERROR_MALFORMED, "there is no display format %u", number);
    *format = slf_pica_texel_format(formats[number]);
    return SLF_OK;
}

static slf_status plan_image(gx_plan *plan, uint32_t width, uint32_t height, uint32_t format,
                             bool is_tiled, slf_image *image) {
    *image = slf_pica_tiled_image(0, width, height, 0);
    image->tiling = is_tiled ? SLF_TILING_TILES_8X8 : SLF_TILING_PITCH;
    if (!width || !height || width > LONGEST_SIDE || height > LONGEST_SIDE ||
        (is_tiled && (width | height) % TILE_SIDE))
        return REFUSE(plan, "a display transfer cannot have a %s image of %ux%u pixels",
                      is_tiled ? "tiled" : "linear", width, height);
    TRY(display_format(format, &image->format, plan->error));
    image->pitch = is_tiled ? 0 : width * slf_describe_format(image->format).block_bytes;
    return SLF_OK;
}

static slf_status plan_display_transfer(gx_plan *plan, const uint32_t *words) {
    enum {
        FLIPS = 0,
        FROM_LINEAR = 1,
        CROPS = 2,
        KEEPS_LAYOUT = 5,
        FROM_FORMAT = 8,
        TO_FORMAT = 12,
        LARGE_BLOCKS = 16
    };
    enum { SCALING = 24, HALVES_WIDTH = 1, HALVES_BOTH = 2, KNOWN_FLAGS = 0x03017727 };
    uint32_t flags = words[5], scaling = bit_field(flags, SCALING, 2);
    if (flags & ~(uint32_t)KNOWN_FLAGS || scaling > HALVES_BOTH)
        return slf_fail(plan->error, SLF_ERROR_UNSUPPORTED,
                        "a display transfer with the flags 0x%08x is not implemented", flags);
    // The output's size is given as it is before it is halved.
    uint32_t width = bit_field(words[4], 0, 16), height = bit_field(words[4], 16, 16);
    uint32_t across = scaling ? 2 : 1, down = scaling == HALVES_BOTH ? 2 : 1;
    bool from_tiles = !bit_is_set(flags, FROM_LINEAR), flips = bit_is_set(flags, FLIPS);
    slf_blit *blit = &plan->blit;
    *blit = (slf_blit){.area = {0, 0, width / across, height / down},
                       .y = flips ? (double)(height - height % down) : 0,
                       .x_step = across,
                       .y_step = flips ? -(double)down : down,
                       .filter = scaling ? SLF_FILTER_LINEAR : SLF_FILTER_NEAREST};
    TRY(plan_image(plan, bit_field(words[3], 0, 16), bit_field(words[3], 16, 16),
                   bit_field(flags, FROM_FORMAT, 3), from_tiles, &blit->from));
    TRY(plan_image(plan, blit->area.width, blit->area.height, bit_field(flags, TO_FORMAT, 3),
                   from_tiles == bit_is_set(flags, KEEPS_LAYOUT), &blit->to));
    if (width > blit->from.width || height > blit->from.height)
        return REFUSE(plan, "a display transfer cannot make %ux%u pixels of %ux%u", width, height,
                      blit->from.width, blit->from.height);

    // To flip, the engine starts at the last row, which it finds by the input's width.
    uint32_t to = words[2];
    if (flips && bit_is_set(flags, CROPS))
        to += (blit->from.width - width) * (height - 1) *
              slf_describe_format(blit->to.format).block_bytes;
    plan->interrupt = SLF_PICA_INTERRUPT_PPF;
    plan->has_large_blocks = bit_is_set(flags, LARGE_BLOCKS);
    TRY(check_alignment(plan, "a display transfer", words[1], words[2]));
    TRY(plan_source(plan, words[1], slf_image_size(&blit->from), &blit->from.address));
    return plan_target(plan, to, slf_image_size(&blit->to), &blit->to.address);
}

static uint64_t striped_extent(striped side, uint32_t size) {
    return size + (uint64_t)((size - 1) / side.width) * side.gap;
}

static slf_status plan_stripes(gx_plan *plan, uint32_t word, striped *side) {
    *side = (striped){0, bit_field(word, 0, 16) * COPY_UNIT, bit_field(word, 16, 16) * COPY_UNIT};
    if (!side->gap || side->width >= plan->copy.size)
        *side = (striped){.width = plan->copy.size};
    return side->width ? SLF_OK : REFUSE(plan, "a texture copy has gaps between lines of no width");
}

static slf_status plan_texture_copy(gx_plan *plan, const uint32_t *words) {
    enum { IS_COPY = 8, HAS_GAPS = 4 };
    uint32_t size = plan->copy.size = words[3];
    striped *from = &plan->copy.from, *to = &plan->copy.to;
    if ((words[6] & ~(uint32_t)HAS_GAPS) != IS_COPY)
        return REFUSE(plan, "a texture copy cannot have the flags 0x%08x", words[6]);
    plan->interrupt = SLF_PICA_INTERRUPT_PPF;
    TRY(check_size(plan, "a texture copy", size, COPY_UNIT));
    TRY(check_alignment(plan, "a texture copy", words[1], words[2]));
    TRY(plan_stripes(plan, words[4], from));
    TRY(plan_stripes(plan, words[5], to));
    TRY(plan_source(plan, words[1], striped_extent(*from, size), &from->address));
    return plan_target(plan, words[2], striped_extent(*to, size), &to->address);
}

// The runtime keeps memory coherent by itself, so only the ranges are left to check.
static slf_status plan_flush(gx_plan *plan, const uint32_t *words) {
    slf_address unused;
    for (const uint32_t *range = words + 1; range < words + 7 && range[1]; range += 2)
        TRY(plan_source(plan, range[0], range[1], &unused));
    return SLF_OK;
}

static slf_status make_plan(gx_plan *plan, const uint32_t *words, bool walks_list) {
    static slf_status (*const planners[])(gx_plan *, const uint32_t *) = {
        plan_dma, plan_list, plan_fill, plan_display_transfer, plan_texture_copy, plan_flush};
    plan->kind = gx_kind_of(words);
    plan->interrupt = NO_INTERRUPT;
    if ((size_t)plan->kind >= COUNT_OF(planners))
        return REFUSE(plan, "there is no GX command %u", plan->kind);
    TRY(planners[plan->kind](plan, words));
    return plan->kind == GX_LIST && walks_list
               ? slf_pica_check_list(plan->pica, plan->list, plan->error)
               : SLF_OK;
}

slf_status slf_pica_check_gx(slf_pica *pica, const uint32_t *command, slf_bytes forbidden,
                             slf_error *error) {
    return make_plan(&(gx_plan){.pica = pica, .forbidden = forbidden, .error = error}, command,
                     true);
}

// ---- Carrying out

static slf_status emit(const gx_plan *plan, slf_event_kind kind, const void *details) {
    return slf_gpu_emit(plan->pica->gpu, (slf_event){kind, .details = details}, plan->error);
}

static slf_status restripe(const gx_plan *plan, uint8_t *staged) {
    striped from = plan->copy.from, to = plan->copy.to;
    uint32_t size = plan->copy.size;
    for (uint32_t done = 0; done < size; done += from.width, from.address += from.width + from.gap)
        TRY(slf_guest_read(plan->pica->gpu, from.address, staged + done,
                           MIN(from.width, size - done), plan->error));
    for (uint32_t done = 0; done < size; done += to.width, to.address += to.width + to.gap) {
        slf_upload line = {to.address, {staged + done, MIN(to.width, size - done)}};
        TRY(emit(plan, SLF_EVENT_UPLOAD, &line));
    }
    return SLF_OK;
}

// A side with no gaps can take the other's lines. Lines that differ go through the host's memory.
static slf_status copy_stripes(const gx_plan *plan) {
    striped from = plan->copy.from, to = plan->copy.to;
    uint32_t size = plan->copy.size, width = MIN(from.width, to.width);
    if (size % width == 0 && (!from.gap || !to.gap || from.width == to.width)) {
        slf_copy copy = {from.address,
                         to.address,
                         (int32_t)(width + from.gap),
                         (int32_t)(width + to.gap),
                         width,
                         .line_count = size / width};
        return emit(plan, SLF_EVENT_COPY, &copy);
    }
    uint8_t *staged = slf_allocate(plan->pica->allocator, size);
    slf_status status = staged ? restripe(plan, staged) : fail_for_memory(plan->error);
    slf_release(plan->pica->allocator, staged);
    return status;
}

static slf_status transfer_display(const gx_plan *plan) {
    slf_format_info from = slf_describe_format(plan->blit.from.format);
    slf_format_info to = slf_describe_format(plan->blit.to.format);
    if (plan->has_large_blocks)
        tell_of_large_blocks(plan->pica);
    if (to.bits[1] < from.bits[1] || (to.bits[3] && to.bits[3] < from.bits[3]))
        slf_gpu_approximate(plan->pica->gpu, "a display transfer to fewer bits rounds to nearest");
    return emit(plan, SLF_EVENT_BLIT, &plan->blit);
}

static slf_status carry_out(const gx_plan *plan) {
    if (plan->kind == GX_DMA || plan->kind == GX_TEXTURE_COPY)
        TRY(copy_stripes(plan));
    if (plan->kind == GX_DISPLAY_TRANSFER)
        TRY(transfer_display(plan));
    for (uint32_t i = 0; i < FILL_BANKS && plan->kind == GX_FILL; i++)
        if (plan->fills[i].to.size)
            TRY(emit(plan, SLF_EVENT_FILL, &plan->fills[i]));
    if (plan->interrupt == NO_INTERRUPT)
        return SLF_OK;
    return emit(plan, SLF_EVENT_INTERRUPT, &(slf_interrupt){.kind = plan->interrupt});
}

slf_run_state slf_pica_perform_gx(slf_pica *pica, uint64_t *budget, slf_run *run) {
    gx_plan plan = {.pica = pica, .error = &run->fault};
    if (make_plan(&plan, pica->job.command, !pica->job.is_checked) != SLF_OK)
        return SLF_RUN_FAULT;
    if (plan.kind != GX_LIST)
        return carry_out(&plan) == SLF_OK ? SLF_RUN_DONE : SLF_RUN_FAULT;

    // The check has shown that the list ends, so only a CPU that rewrites it can use this up.
    uint64_t left = MOST_WORDS;
    slf_pica_begin_list(pica, plan.list);
    slf_run_state state = slf_pica_run_list(pica, &left, run);
    *budget -= MIN(*budget, MOST_WORDS - left);
    if (state != SLF_RUN_OUT_OF_BUDGET)
        return state;
    slf_fail(&run->fault, SLF_ERROR_LIMIT, "the command list changed while it ran, and has no end");
    return SLF_RUN_FAULT;
}

slf_status slf_pica_screen_image(slf_pica *pica, const slf_pica_framebuffer *framebuffer,
                                 slf_image *image, slf_error *error) {
    enum { LONGEST_STRIDE = 4096 };
    *image = slf_pica_tiled_image(0, SCREEN_HEIGHT, framebuffer->columns, 0);
    image->tiling = SLF_TILING_PITCH;
    image->pitch = framebuffer->stride;
    TRY(display_format(framebuffer->format, &image->format, error));
    if (image->pitch < SCREEN_HEIGHT * slf_describe_format(image->format).block_bytes ||
        image->pitch > LONGEST_STRIDE)
        return slf_fail(error, SLF_ERROR_MALFORMED,
                        "a framebuffer's stride, %u, must hold %d pixels and be at most %d",
                        image->pitch, SCREEN_HEIGHT, LONGEST_STRIDE);
    TRY(slf_check_image(image, error));
    return resolve(pica->gpu, framebuffer->address, slf_image_size(image), SLF_ACCESS_READ,
                   &image->address, error);
}
