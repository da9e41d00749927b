// Traces a handle to the bank words that it is made of, or falls back on the pools.
#include "translator/maxwell/handles.h"

#include "translator/maxwell/tracing.h"

enum {
    NVN_TEXTURE_BANK = 2,
    LONGEST_HANDLE_ARRAY = 16,
    DEEPEST_SUBSCRIPT = 4,
    UNKNOWN_SUBSCRIPT = INT32_MAX
};

// What a handle takes from a bank's word.
typedef enum part_kind {
    PART_WHOLE,
    PART_TEXTURE_BITS,
    PART_SAMPLER_BITS,
    PART_SAMPLER_NUMBER
} part_kind;

typedef struct handle_part {
    slf_bank_word word;
    part_kind kind;
} handle_part;

texture_handle slf_maxwell_bound_handle(lowering *l, uint32_t slot) {
    uint32_t bank = slf_ask(l->context, SLF_ASK_MAXWELL_TEXTURE_BANK, 0, NVN_TEXTURE_BANK);
    if (bank >= SLF_MAXWELL_BANK_COUNT)
        slf_refuse(l->context, SLF_ERROR_MALFORMED, "texture handles cannot be in bank %u", bank);
    return (texture_handle){.source = {true, (uint8_t)bank, (uint16_t)(4 * slot)}};
}

static slf_bank_word word_of(lowering *l, ir_ref value) {
    return slf_maxwell_as_bank_word(l, slf_maxwell_before_loops(l, value));
}

static handle_part part_of(lowering *l, ir_ref value) {
    const ir_builder *ir = l->ir;
    value = slf_maxwell_before_loops(l, value);
    const ir_node *node = ir_node_of(ir, value);
    if (node->op == IR_AND && ir_equals(ir, node->operands[1], SLF_MAXWELL_TEXTURE_BITS))
        return (handle_part){word_of(l, node->operands[0]), PART_TEXTURE_BITS};
    if (node->op == IR_AND && ir_equals(ir, node->operands[1], ~(uint32_t)SLF_MAXWELL_TEXTURE_BITS))
        return (handle_part){word_of(l, node->operands[0]), PART_SAMPLER_BITS};
    if (node->op == IR_SHL && ir_equals(ir, node->operands[1], SLF_MAXWELL_SAMPLER_SHIFT))
        return (handle_part){word_of(l, node->operands[0]), PART_SAMPLER_NUMBER};
    return (handle_part){slf_maxwell_as_bank_word(l, value), PART_WHOLE};
}

static uint32_t index_of(slf_bank_word word) {
    return slf_maxwell_bank_index(word.bank, word.offset);
}

static bool is_of_sampler(handle_part part) {
    return part.kind == PART_SAMPLER_BITS || part.kind == PART_SAMPLER_NUMBER;
}

static texture_handle joined(lowering *l, handle_part a, handle_part b) {
    if (!a.word.present || !b.word.present || (is_of_sampler(a) && is_of_sampler(b)))
        return (texture_handle){0};
    bool are_whole = a.kind == PART_WHOLE && b.kind == PART_WHOLE;
    bool is_reversed = are_whole
                           ? slf_ask(l->context, SLF_ASK_MAXWELL_IS_SAMPLER, index_of(a.word), 0)
                           : is_of_sampler(a) || b.kind == PART_TEXTURE_BITS;
    handle_part texture = is_reversed ? b : a, sampler = is_reversed ? a : b;
    uint16_t joining = sampler.kind == PART_SAMPLER_NUMBER ? SLF_MAXWELL_HANDLE_SAMPLER_NUMBER
                       : are_whole                         ? 0
                                                           : SLF_MAXWELL_HANDLE_SAMPLER_BITS;
    return (texture_handle){texture.word, sampler.word, joining, IR_NONE};
}

// The value, if it is one bank word with constants added and multiplied in, and the host tells it.
static uint32_t ask_for_subscript(lowering *l, ir_ref value, uint32_t depth) {
    slf_bank_word word = word_of(l, value);
    if (word.present)
        return slf_ask(l->context, SLF_ASK_MAXWELL_BANK_WORD, index_of(word), UNKNOWN_SUBSCRIPT);
    ir_node node = *ir_node_of(l->ir, value);
    bool is_linear = node.op == IR_IADD || node.op == IR_IMUL || node.op == IR_SHL;
    if (!is_linear || !ir_is_constant(node.operands[1]) || depth == DEEPEST_SUBSCRIPT)
        return UNKNOWN_SUBSCRIPT;
    uint32_t a = ask_for_subscript(l, node.operands[0], depth + 1),
             b = ir_bits(l->ir, node.operands[1]);
    if (a == UNKNOWN_SUBSCRIPT)
        return a;
    return node.op == IR_IADD ? a + b : node.op == IR_IMUL ? a * b : a << b % 32;
}

// Without pools, an array that a uniform subscripts takes a variant for each element that is used.
static slf_bank_word element_in_use(lowering *l, ir_ref handle) {
    const indexed_load *load = slf_maxwell_as_indexed_load(l, slf_maxwell_before_loops(l, handle));
    uint32_t base = load ? ask_for_subscript(l, load->base, 0) : UNKNOWN_SUBSCRIPT;
    if (base == UNKNOWN_SUBSCRIPT || base + load->offset >= SLF_MAXWELL_BANK_SIZE)
        return (slf_bank_word){0};
    return (slf_bank_word){true, (uint8_t)load->bank, (uint16_t)((base + load->offset) / 4 * 4)};
}

static texture_handle trace_handle(lowering *l, ir_ref value) {
    const ir_builder *ir = l->ir;
    value = slf_maxwell_before_loops(l, value);
    const ir_node *node = ir_node_of(ir, value);
    const ir_ref *operands = node->operands;
    if (node->op == IR_OR || node->op == IR_IADD) {
        handle_part a = part_of(l, operands[0]), b = part_of(l, operands[1]);
        bool overlaps = a.kind == PART_WHOLE && b.kind == PART_WHOLE;
        return node->op == IR_IADD && overlaps ? (texture_handle){0} : joined(l, a, b);
    }
    if (node->op == IR_INSERT) {
        slf_bank_word base = word_of(l, operands[0]), inserted = word_of(l, operands[1]);
        if (operands[2] == IR_ZERO && ir_equals(ir, operands[3], SLF_MAXWELL_SAMPLER_SHIFT))
            return joined(l, (handle_part){inserted, PART_TEXTURE_BITS},
                          (handle_part){base, PART_SAMPLER_BITS});
        if (ir_equals(ir, operands[2], SLF_MAXWELL_SAMPLER_SHIFT) &&
            ir_equals(ir, operands[3], 32 - SLF_MAXWELL_SAMPLER_SHIFT))
            return joined(l, (handle_part){base, PART_TEXTURE_BITS},
                          (handle_part){inserted, PART_SAMPLER_NUMBER});
    }
    handle_part only = part_of(l, value);
    if (is_of_sampler(only))
        return (texture_handle){0};
    return (texture_handle){
        only.word, .joining = only.kind == PART_WHOLE ? 0 : SLF_MAXWELL_HANDLE_SAMPLER_BITS};
}

texture_handle slf_maxwell_bindless_handle(lowering *l, ir_ref value) {
    uint32_t wagers = l->wager_count;
    texture_handle handle = trace_handle(l, value);
    if (!handle.source.present && !host_has(l->context, SLF_FEATURE_DESCRIPTOR_INDEXING))
        handle = (texture_handle){.source = element_in_use(l, value)};
    if (handle.source.present)
        return handle;
    l->wager_count = wagers;
    return (texture_handle){.value = value};
}

// Compilers bound an array's index by a minimum or a mask, and then scale it. 0 if that is not so.
static uint32_t array_length(const ir_builder *ir, const indexed_load *load, uint32_t *stride) {
    const ir_node *scaled = ir_match(ir, load->base, IR_SHL);
    if (!scaled || !ir_is_constant(scaled->operands[1]) || ir_bits(ir, scaled->operands[1]) > 8)
        return 0;
    *stride = 1U << ir_bits(ir, scaled->operands[1]);
    const ir_node *bounded = ir_node_of(ir, scaled->operands[0]);
    if ((bounded->op != IR_UMIN && bounded->op != IR_AND) || !ir_is_constant(bounded->operands[1]))
        return 0;
    uint32_t last = ir_bits(ir, bounded->operands[1]);
    return last < LONGEST_HANDLE_ARRAY ? last + 1 : 0;
}

bool slf_maxwell_branch_on_handle(lowering *l, uint32_t index, instruction_lowering *lower,
                                  maxwell_instruction instruction) {
    ir_builder *ir = l->ir;
    uint32_t wagers = l->wager_count, stride = 0;
    ir_ref handle = read_register(l, index);
    const indexed_load *found = slf_maxwell_as_indexed_load(l, slf_maxwell_before_loops(l, handle));
    uint32_t length = found && !ir_is_constant(handle) ? array_length(ir, found, &stride) : 0;
    if (!length || !range_fits(found->offset, length * stride, SLF_MAXWELL_BANK_SIZE)) {
        l->wager_count = wagers;
        return false;
    }
    indexed_load load = *found;
    for (uint32_t i = 0; i < length; i++) {
        if (i + 1 < length)
            slf_ir_if(ir, equals(ir, load.base, i * stride));
        ir_ref fixed = slf_maxwell_bank_word(l, load.bank, load.offset + i * stride);
        write_register(l, index, fixed);
        lower(l, instruction);
        if (read_register(l, index) == fixed)
            write_register(l, index, handle);
        if (i + 1 < length)
            slf_ir_else(ir);
    }
    for (uint32_t i = 1; i < length; i++)
        slf_ir_end_if(ir);
    return true;
}

uint32_t slf_maxwell_ask_about(lowering *l, texture_handle handle, slf_question question,
                               uint32_t assumption) {
    return handle.value ? assumption
                        : slf_ask(l->context, question, index_of(handle.source), assumption);
}

static ir_ref pooled_sampler(lowering *l, ir_ref handle, ir_ref texture_number) {
    slf_resource pool = {.kind = SLF_RESOURCE_SAMPLER, .role = SLF_ROLE_POOL};
    ir_ref number = slf_ask(l->context, SLF_ASK_MAXWELL_LINKED_SAMPLERS, 0, 0)
                        ? texture_number
                        : shifted_right(l->ir, handle, SLF_MAXWELL_SAMPLER_SHIFT);
    return ir_pooled(l->ir, slf_ir_declare_resource(l->ir, pool), number, IR_NONE);
}

ir_ref slf_maxwell_open(lowering *l, texture_handle handle, slf_resource resource) {
    ir_builder *ir = l->ir;
    resource.role = handle.value ? SLF_ROLE_POOL : SLF_ROLE_HANDLE;
    resource.slot |= handle.joining;
    resource.binding = IR_NEXT_BINDING;
    resource.source = handle.source;
    resource.source2 = handle.source2;
    uint32_t number = slf_ir_declare_resource(ir, resource);
    if (!handle.value)
        return ir_resource(ir, number);
    slf_require(l->context, SLF_FEATURE_DESCRIPTOR_INDEXING);
    ir_ref index = masked(ir, handle.value, SLF_MAXWELL_TEXTURE_BITS);
    bool is_sampled =
        resource.kind == SLF_RESOURCE_TEXTURE && resource.dimension != SLF_DIMENSION_BUFFER;
    return ir_pooled(ir, number, index,
                     is_sampled ? pooled_sampler(l, handle.value, index) : IR_NONE);
}
