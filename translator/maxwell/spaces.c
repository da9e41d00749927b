// Turns a guest address into a place in the host's memory.
#include "translator/maxwell/memory.h"
#include "translator/maxwell/tracing.h"

enum {
    ASSUMED_SHARED_BYTES = 16 << 10,
    ASSUMED_LOCAL_BYTES = 1 << 10,
    MOST_SHARED_BYTES = 48 << 10,
    MOST_LOCAL_BYTES = 512 << 10
};

static uint32_t checked_size(lowering *l, uint32_t bytes, uint32_t most, const char *space) {
    if (bytes > most)
        slf_refuse(l->context, SLF_ERROR_MALFORMED,
                   "the GPU has at most %u bytes of %s memory, not %u", most, space, bytes);
    return bytes;
}

uint32_t slf_maxwell_local_bytes(lowering *l) {
    uint32_t bytes = l->stage == SLF_STAGE_COMPUTE
                         ? slf_ask(l->context, SLF_ASK_MAXWELL_LOCAL_MEMORY, 0, ASSUMED_LOCAL_BYTES)
                         : l->header.local_memory;
    return checked_size(l, bytes, MOST_LOCAL_BYTES, "local");
}

uint32_t slf_maxwell_shared_bytes(lowering *l) {
    slf_maxwell_require_stage(l, 1 << SLF_STAGE_COMPUTE);
    uint32_t bytes = slf_ask(l->context, SLF_ASK_MAXWELL_SHARED_MEMORY, 0, ASSUMED_SHARED_BYTES);
    return checked_size(l, bytes, MOST_SHARED_BYTES, "shared");
}

static ir_ref array_of(lowering *l, ir_array_space space) {
    ir_ref *array = space == IR_ARRAY_LOCAL ? &l->local_memory : &l->shared_memory;
    if (!*array) {
        uint32_t bytes =
            space == IR_ARRAY_LOCAL ? slf_maxwell_local_bytes(l) : slf_maxwell_shared_bytes(l);
        if (bytes == 0)
            slf_refuse(l->context, SLF_ERROR_MALFORMED,
                       "the program uses %s memory, but is given none",
                       space == IR_ARRAY_LOCAL ? "local" : "shared");
        *array = slf_ir_array(l->ir, space, divide_up(bytes, 4));
    }
    return *array;
}

static void access_array(lowering *l, ir_array_space space, ir_ref byte,
                         const memory_access *access) {
    access->perform(l, access, (memory_place){array_of(l, space), byte, IR_NONE});
}

static ir_ref short_address(lowering *l, maxwell_memory_address address) {
    return plus(l->ir, read_register(l, address.base), (uint32_t)address.offset);
}

void slf_maxwell_access_local(lowering *l, maxwell_memory_address address,
                              const memory_access *access) {
    access_array(l, IR_ARRAY_LOCAL, short_address(l, address), access);
}

void slf_maxwell_access_shared(lowering *l, maxwell_memory_address address,
                               const memory_access *access) {
    access_array(l, IR_ARRAY_SHARED, short_address(l, address), access);
}

// One buffer serves all the accesses through a pointer, whether coherent or not.
static ir_ref buffer_for(lowering *l, slf_resource_role role, slf_bank_word source,
                         bool is_coherent) {
    ir_module *module = &l->ir->module;
    uint32_t number = 0;
    while (number < module->resource_count &&
           (module->resources[number].role != role ||
            memcmp(&module->resources[number].source, &source, sizeof source) != 0))
        number++;
    if (number == module->resource_count)
        slf_ir_declare_resource(l->ir, (slf_resource){.kind = SLF_RESOURCE_STORAGE_BUFFER,
                                                      .role = (uint8_t)role,
                                                      .binding = IR_NEXT_BINDING,
                                                      .source = source});
    module->resources[number].flags |= is_coherent ? SLF_RESOURCE_COHERENT : 0;
    return ir_resource(l->ir, number);
}

static wide base_of(lowering *l, maxwell_memory_address address) {
    return address.wide ? read_pair(l, address.base)
                        : (wide){read_register(l, address.base), IR_ZERO};
}

static bool access_if_traced(lowering *l, wide base, int32_t offset, const memory_access *access) {
    ir_builder *ir = l->ir;
    slf_bank_word source = slf_maxwell_trace_pointer(l, base);
    if (!source.present)
        return false;
    ir_ref start = masked(ir, slf_maxwell_bank_word(l, source.bank, source.offset),
                          ~(SLF_MAXWELL_GLOBAL_ALIGNMENT - 1U));
    ir_ref byte = plus(ir, ir_isub(ir, base.low, start), (uint32_t)offset);
    ir_ref buffer = buffer_for(l, SLF_ROLE_GLOBAL, source, access->is_coherent);
    access->perform(l, access, (memory_place){buffer, byte, IR_NONE});
    return true;
}

enum { RANGE_WORDS_LOG2 = 3 };
_Static_assert(sizeof(slf_maxwell_range) == 4 << RANGE_WORDS_LOG2, "a range has eight words");

static wide read_range(ir_builder *ir, ir_ref table, ir_ref range, size_t member) {
    ir_ref first = plus(ir, shifted_left(ir, range, RANGE_WORDS_LOG2), (uint32_t)member / 4);
    ir_ref low = slf_ir_load(ir, table, first);
    return (wide){low, slf_ir_load(ir, table, plus(ir, first, 1))};
}

// A binary search for the last range that starts at or before the address.
static ir_ref find_range(ir_builder *ir, ir_ref table, wide address) {
    ir_ref words =
        slf_ir_emit(ir, ir_head(IR_BUFFER_WORDS, IR_WORD, 0), table, IR_NONE, IR_NONE, IR_NONE);
    ir_variable first = add_temporary(ir, IR_ZERO);
    ir_variable count = add_temporary(ir, shifted_right(ir, words, RANGE_WORDS_LOG2));
    slf_ir_loop(ir);
    ir_ref lowest = ir_read(ir, first), left = ir_read(ir, count);
    ir_ref half = shifted_right(ir, left, 1), middle = ir_iadd(ir, lowest, half);
    wide start = read_range(ir, table, middle, offsetof(slf_maxwell_range, guest_address));
    ir_write(ir, first,
             ir_select(ir, slf_maxwell_wide_less(ir, address, start, false), lowest, middle));
    left = ir_isub(ir, left, half);
    ir_write(ir, count, left);
    slf_ir_end_loop(ir, ir_ult(ir, ir_word(ir, 1), left));
    take_temporary(ir, count);
    return take_temporary(ir, first);
}

// The hardware faults on an address that is not mapped. Here it reads zero and writes nothing.
static void access_by_table(lowering *l, wide base, wide address, const memory_access *access) {
    ir_builder *ir = l->ir;
    ir_ref memory = slf_ir_device_memory(ir);
    ir_ref table = buffer_for(l, SLF_ROLE_RANGES, slf_maxwell_trace_pointer_array(l, base), false);
    // The host reads whole words, from an address that is rounded down to the access's size.
    uint32_t last_byte = MAX(bytes_in(access->size), 4) - 1;
    wide first = {masked(ir, address.low, ~last_byte), address.high};
    ir_ref range = find_range(ir, table, first);
    wide start = read_range(ir, table, range, offsetof(slf_maxwell_range, guest_address));
    wide size = read_range(ir, table, range, offsetof(slf_maxwell_range, size));
    wide last = {ir_or(ir, first.low, ir_word(ir, last_byte)), first.high};
    ir_ref is_inside = ir_negate(ir, slf_maxwell_wide_less(ir, first, start, false));
    last = slf_maxwell_wide_difference(ir, last, start);
    slf_ir_if(ir, ir_both(ir, is_inside, slf_maxwell_wide_less(ir, last, size, false)));
    wide within = slf_maxwell_wide_difference(ir, address, start);
    wide device = slf_maxwell_wide_sum(
        ir, within, read_range(ir, table, range, offsetof(slf_maxwell_range, device_address)));
    access->perform(l, access, (memory_place){memory, device.low, device.high});
    slf_ir_else(ir);
    for (uint32_t i = 0; i < access->result_words; i++)
        write_register(l, access->data + i, IR_ZERO);
    slf_ir_end_if(ir);
}

static wide with_offset(ir_builder *ir, wide base, maxwell_memory_address address) {
    if (!address.wide || !address.offset)
        return (wide){plus(ir, base.low, (uint32_t)address.offset), base.high};
    return slf_maxwell_wide_sum(ir, base,
                                slf_maxwell_wide_constant(ir, (uint64_t)(int64_t)address.offset));
}

void slf_maxwell_access_global(lowering *l, maxwell_memory_address address,
                               const memory_access *access) {
    wide base = base_of(l, address);
    if (!access_if_traced(l, base, address.offset, access))
        access_by_table(l, base, with_offset(l->ir, base, address), access);
}

ir_ref slf_maxwell_is_in_window(ir_builder *ir, wide address, ir_ref window) {
    ir_ref differs =
        ir_or(ir, shifted_right(ir, ir_xor(ir, address.low, window), WINDOW_BITS), address.high);
    ir_ref exists = ir_ine(ir, window, IR_ZERO);
    return ir_both(ir, exists, equals(ir, differs, 0));
}

void slf_maxwell_access_generic(lowering *l, maxwell_memory_address address, uint32_t predicate,
                                const memory_access *access) {
    ir_builder *ir = l->ir;
    wide base = base_of(l, address);
    if (access_if_traced(l, base, address.offset, access))
        return;
    wide whole = with_offset(ir, base, address);
    ir_ref within_window = masked(ir, whole.low, (1U << WINDOW_BITS) - 1);
    bool may_be_shared = predicate != MAXWELL_PREDICATE_TRUE && l->stage == SLF_STAGE_COMPUTE &&
                         slf_maxwell_shared_bytes(l);
    bool may_be_local = slf_maxwell_local_bytes(l);
    if (may_be_shared) {
        slf_ir_if(ir, ir_negate(ir, read_predicate(l, predicate)));
        access_array(l, IR_ARRAY_SHARED, within_window, access);
        slf_ir_else(ir);
    }
    if (may_be_local) {
        slf_ir_if(ir, slf_maxwell_is_in_window(ir, whole, READ_STATE(l, local_window)));
        access_array(l, IR_ARRAY_LOCAL, within_window, access);
        slf_ir_else(ir);
    }
    access_by_table(l, base, whole, access);
    for (int open = may_be_shared + may_be_local; open > 0; open--)
        slf_ir_end_if(ir);
}
