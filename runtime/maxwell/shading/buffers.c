// Finds the guest memory that a shader reaches through pointers.
//
// The hardware has no bounds. But Mesa, deko3d and NVN all keep a storage buffer in a constant bank
// as a record: its 64-bit address, its size and a spare word.
#include "runtime/maxwell/channel.h"

enum {
    RECORD_SIZE = 16,
    MOST_RECORDS_IN_ARRAY = 32,
    RECORDS_IN_DRIVERS_BANK = 256,
    SIZE_WHEN_NOT_GIVEN = 1 << 20,
    LARGEST_BUFFER = 1 << 27
};

static slf_status read_record(stage *user, uint32_t number, uint32_t offset, slf_range *range) {
    uint32_t words[3];
    for (uint32_t i = 0; i < COUNT_OF(words); i++)
        TRY(slf_gm_read_bank_word(user, &user->banks[number % SLF_MAXWELL_BANK_COUNT],
                                  offset + 4 * i, &words[i]));
    bool is_address = (words[0] || words[1]) && words[1] <= UINT8_MAX;
    *range = (slf_range){is_address ? gpu_address(words[1], words[0]) : 0, words[2]};
    return SLF_OK;
}

// A buffer that the guest has left unbound may hold anything, so what is not mapped is empty. In
// the game's own banks a pointer stands alone, and the word after it is no size.
slf_status slf_gm_bind_global(stage *user, slf_bank_word source, slf_data *data) {
    slf_range range;
    TRY(read_record(user, source.bank, source.offset, &range));
    bool has_size = range.size && (source.bank == 0 || source.bank == user->texture_bank);
    uint64_t lead = range.address % SLF_MAXWELL_GLOBAL_ALIGNMENT;
    range = (slf_range){
        range.address - lead,
        MIN(lead + (has_size ? align_up(range.size, 4) : SIZE_WHEN_NOT_GIVEN), LARGEST_BUFFER)};
    *data = (slf_data){NULL, slf_guest_extent(user->channel->gpu, range), .address = range.address};
    if (data->size == LARGEST_BUFFER)
        slf_gpu_approximate(user->channel->gpu, "a storage buffer ends after 128 MiB");
    return SLF_OK;
}

typedef struct range_set {
    slf_range each[2 * RECORDS_IN_DRIVERS_BANK]; // In order of address.
    uint32_t count;
} range_set;

// Words that only look like a record seldom name memory that is all mapped.
static slf_status add_records(stage *user, uint32_t number, uint32_t offset, uint32_t count,
                              range_set *set) {
    TRY(slf_gpu_spend(user->channel->gpu, (uint64_t)count * WORK_OF_MAPPING, user->channel->error));
    for (; count; count--, offset += RECORD_SIZE) {
        slf_range range;
        TRY(read_record(user, number, offset, &range));
        if (!range.address || !range.size || range.size > LARGEST_BUFFER ||
            slf_guest_extent(user->channel->gpu, range) != range.size)
            continue;
        uint32_t at = set->count++;
        for (; at && set->each[at - 1].address > range.address; at--)
            set->each[at] = set->each[at - 1];
        set->each[at] = range;
    }
    return SLF_OK;
}

slf_status slf_gm_bind_ranges(stage *user, slf_bank_word source, slf_binding *binding) {
    range_set set;
    set.count = 0;
    if (source.present) {
        TRY(add_records(user, source.bank, source.offset, MOST_RECORDS_IN_ARRAY, &set));
    } else {
        // Mesa and deko3d keep the records beside the texture handles, and NVN in bank 0.
        TRY(add_records(user, user->texture_bank, 0, RECORDS_IN_DRIVERS_BANK, &set));
        if (user->texture_bank != 0)
            TRY(add_records(user, 0, 0, RECORDS_IN_DRIVERS_BANK, &set));
    }

    slf_binding *elements = slf_gpu_take(user->channel->gpu, set.count * sizeof *elements);
    if (!elements)
        return fail_for_memory(user->channel->error);
    uint32_t count = 0;
    for (const slf_range *range = set.each; range < set.each + set.count; range++) {
        // Buffers that overlap become one, which starts where the host can align any access.
        slf_address start = range->address - range->address % RECORD_SIZE;
        slf_data *last = count ? &elements[count - 1].data : NULL;
        if (!last || start >= last->address + last->size) {
            elements[count] = (slf_binding){.data.address = start};
            last = &elements[count++].data;
        }
        last->size = MAX(last->size, align_up(range->address + range->size, 4) - last->address);
    }
    *binding = (slf_binding){.elements = elements, .element_count = count};
    return SLF_OK;
}
