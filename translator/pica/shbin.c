// The .shbin container: a DVLB header, one DVLP with the code, and a DVLE for each entry.
// Offsets count from the start of the block that holds them.
#include "translator/pica/frontend.h"

// A table is an offset and a count, in two words of a block's header.
enum { DVLB_ENTRY_COUNT = 4, DVLB_SIZE = 8 };
enum { DVLP_CODE = 8, DVLP_DESCRIPTORS = 16, DVLP_SIZE = 24 };
enum {
    DVLE_STAGE = 6,
    DVLE_ENTRY = 8,
    DVLE_CONSTANTS = 24,
    DVLE_OUTPUTS = 40,
    DVLE_UNIFORMS = 48,
    DVLE_NAMES = 56,
    DVLE_SIZE = 64
};
enum { WORD_SIZE = 4, DESCRIPTOR_SIZE = 8, CONSTANT_SIZE = 20, OUTPUT_SIZE = 8, UNIFORM_SIZE = 8 };
enum { MOST_ENTRIES = 1024, BANK_SIZE = 16 };

typedef struct shbin {
    slf_context *context;
    slf_bytes file;
    size_t end; // Of the last part that was read.
    uint64_t symbol_count;
} shbin;

typedef struct table {
    const uint8_t *items;
    uint32_t count;
} table;

static const uint8_t *part(shbin *s, uint64_t offset, uint64_t size, const char *what) {
    const uint8_t *data = slf_file_part(s->context, s->file, offset, size, what).data;
    s->end = MAX(s->end, (size_t)(offset + size));
    return data;
}

static const uint8_t *block_at(shbin *s, uint64_t offset, size_t size, const char *magic) {
    const uint8_t *block = part(s, offset, size, magic);
    if (memcmp(block, magic, WORD_SIZE) != 0)
        slf_refuse(s->context, SLF_ERROR_MALFORMED, "there is no %s block at byte 0x%llx", magic,
                   (unsigned long long)offset);
    return block;
}

static table table_of(shbin *s, const uint8_t *block, size_t field, size_t item_size,
                      const char *what) {
    uint64_t offset = (uint64_t)(block - s->file.data) + load_le32(block + field);
    uint32_t count = load_le32(block + field + WORD_SIZE);
    return (table){count ? part(s, offset, (uint64_t)count * item_size, what) : NULL, count};
}

static void add_symbol(slf_container_entry *entry, slf_symbol symbol) {
    ((slf_symbol *)entry->symbols)[entry->symbol_count++] = symbol;
}

// The file numbers all registers in one row.
static void add_uniform(shbin *s, slf_container_entry *entry, const uint8_t *item, table names) {
    static const struct {
        uint32_t first, count;
        slf_symbol_kind kind;
    } banks[] = {{0x00, BANK_SIZE, SLF_SYMBOL_INPUT},
                 {0x10, SLF_PICA_FLOAT_COUNT, SLF_SYMBOL_CONSTANT},
                 {0x70, 4, SLF_SYMBOL_INTEGER},
                 {0x78, BANK_SIZE, SLF_SYMBOL_BOOLEAN}};
    uint32_t name_at = load_le32(item), first = load_le16(item + 4), last = load_le16(item + 6);
    const char *name = slf_file_name(s->context, (slf_bytes){names.items, names.count}, name_at);
    for (size_t i = 0; i < COUNT_OF(banks); i++) {
        if (first >= banks[i].first && first <= last && last < banks[i].first + banks[i].count) {
            add_symbol(entry, (slf_symbol){name, banks[i].kind, first - banks[i].first,
                                           .count = last - first + 1});
            return;
        }
    }
    slf_refuse(s->context, SLF_ERROR_MALFORMED, "a uniform names registers 0x%x to 0x%x", first,
               last);
}

static void add_constant(shbin *s, slf_container_entry *entry, const uint8_t *item) {
    enum { BOOLEAN, INTEGER, FLOAT };
    uint32_t type = load_le16(item);
    const uint8_t *data = item + WORD_SIZE;
    slf_symbol symbol = {.name = "", .index = load_le16(item + 2), .count = 1, .has_value = true};
    if (type == BOOLEAN && symbol.index < BANK_SIZE) {
        symbol.kind = SLF_SYMBOL_BOOLEAN;
        symbol.value[0] = data[0] & 1;
    } else if (type == INTEGER && symbol.index < 4) {
        symbol.kind = SLF_SYMBOL_INTEGER;
        for (size_t lane = 0; lane < 4; lane++)
            symbol.value[lane] = data[lane];
    } else if (type == FLOAT && symbol.index < SLF_PICA_FLOAT_COUNT) {
        symbol.kind = SLF_SYMBOL_CONSTANT;
        for (size_t lane = 0; lane < 4; lane++)
            symbol.value[lane] = float_bits(slf_pica_float24(load_le32(data + WORD_SIZE * lane)));
    } else {
        slf_refuse(s->context, SLF_ERROR_MALFORMED, "there is no constant %u of type %u",
                   symbol.index, type);
    }
    add_symbol(entry, symbol);
}

// Names each output, and answers where the varyings come from. Those of a vertex program with no
// position can only be for a geometry program.
static void add_outputs(shbin *s, slf_container_entry *entry, table outputs) {
    static const struct {
        const char *name;
        uint8_t varying, first, count;
    } meanings[] = {{"position", SLF_PICA_POSITION, 0, 4},
                    {"normalquat", SLF_PICA_QUATERNION, 0, 4},
                    {"color", SLF_PICA_COLOR, 0, 4},
                    {"texcoord0", SLF_PICA_TEXCOORD0, 0, 2},
                    {"texcoord0w", SLF_PICA_TEXCOORD0, 2, 1},
                    {"texcoord1", SLF_PICA_TEXCOORD1, 0, 2},
                    {"texcoord2", SLF_PICA_TEXCOORD2, 0, 2},
                    {.name = ""},
                    {"view", SLF_PICA_VIEW, 0, 3},
                    {.name = "dummy"}};
    uint8_t sources[SLF_PICA_VARYING_COUNT][4];
    memset(sources, SLF_PICA_NO_SOURCE, sizeof sources);
    uint32_t registers = 0;
    for (size_t i = 0; i < outputs.count; i++) {
        const uint8_t *item = outputs.items + i * OUTPUT_SIZE;
        uint32_t type = MIN(load_le16(item), COUNT_OF(meanings) - 1), number = load_le16(item + 2);
        if (number >= BANK_SIZE)
            slf_refuse(s->context, SLF_ERROR_MALFORMED, "there is no output register %u", number);
        add_symbol(entry, (slf_symbol){meanings[type].name, SLF_SYMBOL_OUTPUT, number, .count = 1});
        registers |= 1U << number;
        uint32_t lanes = bit_field(item[4], 0, 4);
        for (uint32_t nth = 0; nth < meanings[type].count && lanes; nth++, lanes &= lanes - 1)
            sources[meanings[type].varying][meanings[type].first + nth] =
                (uint8_t)(4 * number + lowest_bit(lanes));
    }

    bool is_raw = entry->program.stage == SLF_STAGE_VERTEX &&
                  sources[SLF_PICA_POSITION][0] == SLF_PICA_NO_SOURCE;
    slf_answer *answers = TAKE(s->context, slf_answer, 1 + SLF_PICA_VARYING_COUNT);
    answers[0] = (slf_answer){SLF_ASK_PICA_RAW_OUTPUTS, .value = is_raw ? registers : 0};
    for (uint32_t varying = 0; varying < SLF_PICA_VARYING_COUNT; varying++)
        answers[1 + varying] = (slf_answer){SLF_ASK_PICA_VARYING, .index = varying,
                                            .value = load_le32(sources[varying])};
    entry->program.answers = answers;
    entry->program.answer_count = 1 + SLF_PICA_VARYING_COUNT;
}

static void read_entry(shbin *s, uint32_t offset, slf_container_entry *entry) {
    const uint8_t *dvle = block_at(s, offset, DVLE_SIZE, "DVLE");
    uint32_t start = load_le32(dvle + DVLE_ENTRY);
    if (dvle[DVLE_STAGE] > 1)
        slf_refuse(s->context, SLF_ERROR_MALFORMED, "an entry has the unknown stage %u",
                   dvle[DVLE_STAGE]);
    if (start >= MIN(entry->program.code.size / WORD_SIZE, SLF_PICA_CODE_WORDS))
        slf_refuse(s->context, SLF_ERROR_MALFORMED, "an entry starts at word 0x%x, past the code",
                   start);
    entry->program.stage = dvle[DVLE_STAGE] ? SLF_STAGE_GEOMETRY : SLF_STAGE_VERTEX;
    entry->program.entry = start * WORD_SIZE;

    table constants = table_of(s, dvle, DVLE_CONSTANTS, CONSTANT_SIZE, "constants");
    table outputs = table_of(s, dvle, DVLE_OUTPUTS, OUTPUT_SIZE, "outputs");
    table uniforms = table_of(s, dvle, DVLE_UNIFORMS, UNIFORM_SIZE, "uniforms");
    table names = table_of(s, dvle, DVLE_NAMES, 1, "names");
    uint64_t symbol_count = (uint64_t)constants.count + outputs.count + uniforms.count;
    slf_check_symbol_count(s->context, s->symbol_count += symbol_count);
    entry->symbols = TAKE(s->context, slf_symbol, symbol_count);
    for (size_t i = 0; i < uniforms.count; i++)
        add_uniform(s, entry, uniforms.items + i * UNIFORM_SIZE, names);
    for (size_t i = 0; i < constants.count; i++)
        add_constant(s, entry, constants.items + i * CONSTANT_SIZE);
    add_outputs(s, entry, outputs);
}

// The file gives each descriptor a second word, which the GPU never sees.
static slf_bytes read_descriptors(shbin *s, const uint8_t *dvlp) {
    table wide = table_of(s, dvlp, DVLP_DESCRIPTORS, DESCRIPTOR_SIZE, "operand descriptors");
    size_t count = MIN(wide.count, SLF_PICA_DESCRIPTOR_COUNT);
    uint32_t *descriptors = TAKE(s->context, uint32_t, count);
    for (size_t i = 0; i < count; i++)
        descriptors[i] = load_le32(wide.items + i * DESCRIPTOR_SIZE);
    return (slf_bytes){(const uint8_t *)descriptors, count * WORD_SIZE};
}

bool slf_pica_shbin_is_plausible(slf_bytes file) {
    return file.size < DVLB_SIZE || load_le32(file.data + DVLB_ENTRY_COUNT) <= MOST_ENTRIES;
}

void slf_pica_read_shbin(slf_context *context, slf_bytes file, slf_container *container) {
    shbin s = {.context = context, .file = file};
    uint32_t count = load_le32(part(&s, 0, DVLB_SIZE, "header") + DVLB_ENTRY_COUNT);
    const uint8_t *offsets = part(&s, DVLB_SIZE, (uint64_t)count * WORD_SIZE, "list of entries");
    const uint8_t *dvlp = block_at(&s, s.end, DVLP_SIZE, "DVLP");
    if (!count)
        slf_refuse(context, SLF_ERROR_MALFORMED, "the file has no entries");
    table code = table_of(&s, dvlp, DVLP_CODE, WORD_SIZE, "code");
    slf_program shared = {.isa = SLF_ISA_PICA,
                          .code = {code.items, (size_t)code.count * WORD_SIZE},
                          .companion = read_descriptors(&s, dvlp)};

    slf_container_entry *entries = TAKE(context, slf_container_entry, count);
    for (size_t i = 0; i < count; i++) {
        entries[i] = (slf_container_entry){.program = shared};
        read_entry(&s, load_le32(offsets + i * WORD_SIZE), &entries[i]);
    }
    container->entries = entries;
    container->entry_count = count;
    container->size = s.end;
}
