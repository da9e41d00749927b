// Finds the table that a computed jump reads, and how long it is.
//
// Compilers bound an index, scale it by four, load the entry from a bank and jump. The search runs
// back through those steps, with any other instructions between them.
#include "translator/maxwell/code.h"

enum {
    SEARCHED_WORDS = 128,
    MOST_ENTRIES = 2048,
    MOST_IN_ALL_TABLES = 16384,

    ENTRY_SIZE = 4
};

typedef struct table_search {
    const maxwell_code *code;
    uint32_t address, floor;
    uint32_t wanted; // The register whose source is looked for.
    uint32_t bank, offset;
    uint32_t count; // 0 while it is not known.
} table_search;

// Says whether the instruction is the next step back, and if so notes what it tells.
typedef bool table_step(table_search *search, maxwell_instruction instruction);

static bool search_back(table_search *search, table_step *step) {
    for (uint32_t address = search->address; address-- > search->floor;) {
        if (!is_scheduling_word(address) &&
            step(search, maxwell_decode(code_word(search->code, address)))) {
            search->address = address;
            return true;
        }
    }
    return false;
}

static bool loads_entry(table_search *search, maxwell_instruction instruction) {
    if (instruction.op != MAXWELL_OP_LDC)
        return false;
    maxwell_ldc load = maxwell_read_ldc(instruction);
    if (load.d != search->wanted)
        return false;
    search->wanted = load.address.base;
    search->bank = load.bank;
    search->offset = (uint32_t)load.address.offset;
    return true;
}

static bool scales_index(table_search *search, maxwell_instruction instruction) {
    if (instruction.op == MAXWELL_OP_SHL) {
        maxwell_shl op = maxwell_read_shl(instruction);
        if (op.d == search->wanted && is_immediate(op.b) && op.b.value == 2) {
            search->wanted = op.a.index;
            return true;
        }
    } else if (instruction.op == MAXWELL_OP_ISCADD) {
        maxwell_iscadd op = maxwell_read_iscadd(instruction);
        if (op.d == search->wanted && is_immediate(op.b) && op.shift == 2) {
            search->wanted = op.a.index;
            search->offset += op.b.value;
            return true;
        }
    }
    return false;
}

static bool bounds_index(table_search *search, maxwell_instruction instruction) {
    if (instruction.op == MAXWELL_OP_IMNMX) {
        maxwell_imnmx op = maxwell_read_imnmx(instruction);
        if (op.d == search->wanted && is_immediate(op.b) && is_always(op.pc))
            search->count = op.b.value + 1;
    } else if (instruction.op == MAXWELL_OP_LOP) {
        maxwell_lop op = maxwell_read_lop(instruction);
        if (op.d == search->wanted && is_immediate(op.b) && op.logic == MAXWELL_LOGIC_AND)
            search->count = (op.b.invert ? ~op.b.value : op.b.value) + 1;
    } else if (instruction.op == MAXWELL_OP_BFE) {
        maxwell_bfe op = maxwell_read_bfe(instruction);
        if (op.d == search->wanted && is_immediate(op.b) && !op.is_signed)
            search->count = 1U << MIN(bit_field(op.b.value, 8, 8), 31);
    } else if (instruction.op == MAXWELL_OP_ISETP) {
        maxwell_isetp op = maxwell_read_isetp(instruction);
        bool includes =
            op.compare == MAXWELL_INTEGER_COMPARE_GT || op.compare == MAXWELL_INTEGER_COMPARE_LE;
        bool excludes =
            op.compare == MAXWELL_INTEGER_COMPARE_GE || op.compare == MAXWELL_INTEGER_COMPARE_LT;
        if (op.a.index == search->wanted && is_immediate(op.b) && !op.is_signed &&
            (includes || excludes))
            search->count = op.b.value + includes;
    }
    return search->count;
}

static uint32_t read_entry(const table_search *search, uint32_t number) {
    uint32_t offset = (search->offset + number * ENTRY_SIZE) % SLF_MAXWELL_BANK_SIZE;
    bool is_constant = search->bank == SLF_MAXWELL_COMPILERS_BANK;
    return slf_ask_without_assuming(
        search->code->context, is_constant ? SLF_ASK_CONSTANT_WORD : SLF_ASK_MAXWELL_BANK_WORD,
        is_constant ? offset : slf_maxwell_bank_index(search->bank, offset),
        "the jump table in a constant bank");
}

uint32_t slf_maxwell_read_jump_table(maxwell_code *code, uint32_t address, uint32_t **entries) {
    maxwell_branch_target target = maxwell_read_flow(code->instructions[address]).target;
    uint32_t first = address < code->end ? code->first : first_outside(code);
    table_search search = {
        .code = code,
        .address = address,
        .floor = MAX(address, first + SEARCHED_WORDS) - SEARCHED_WORDS,
        .wanted = target.index,
        .bank = target.bank,
        .offset = (uint32_t)target.offset,
    };
    if (!target.in_bank && !search_back(&search, loads_entry))
        slf_refuse(code->context, SLF_ERROR_UNSUPPORTED,
                   "the jump's target does not come from a table in a constant bank");
    if (search.wanted == MAXWELL_REGISTER_ZERO)
        search.count = 1;
    else if (!search_back(&search, scales_index) || !search_back(&search, bounds_index))
        slf_refuse(code->context, SLF_ERROR_UNSUPPORTED, "nothing bounds the jump table's index");
    code->entries_read += MIN(search.count, MOST_ENTRIES);
    if (search.count > MOST_ENTRIES || code->entries_read > MOST_IN_ALL_TABLES)
        slf_refuse(code->context, SLF_ERROR_LIMIT,
                   "a jump table has more than %d entries, or all together more than %d",
                   MOST_ENTRIES, MOST_IN_ALL_TABLES);

    uint32_t *distinct = *entries = TAKE(code->context, uint32_t, search.count), count = 0;
    for (uint32_t number = 0; number < search.count; number++) {
        uint32_t entry = read_entry(&search, number), at = 0;
        while (at < count && distinct[at] != entry)
            at++;
        distinct[at] = entry;
        count += at == count;
    }
    return count;
}
