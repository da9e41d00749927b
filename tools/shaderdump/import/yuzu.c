// yuzu's vulkan.bin: a signature and a version, then for each pipeline its stages and a key. A
// stage holds its code and all that yuzu's translator asked about; the key holds the fixed state.
#include "tools/shaderdump/import/switch_pipeline.h"

enum {
    KNOWN_VERSION = 11,
    MOST_STAGES = 6,
    VERTEX_A = 6, // yuzu numbers the other stages as we do.
    BY_HANDLE_SIZE = 8,
    BY_BANK_WORD_SIZE = 12,
    MOST_TABLE_ROWS = 4096,
    COMPUTE_KEY_SIZE = 24,
    GRAPHICS_KEY_SIZE = 1032
};

// Bytes in the graphics key, and bits in its two words of flags.
enum {
    MODES_AT = 48,
    HAS_DYNAMIC_ATTRIBUTES_BIT = 5,
    CAPTURES_BIT = 6,
    SYMMETRIC_DEPTH_BIT = 7,
    DOMAIN_BIT = 10,
    SPACING_BIT = 12,
    CLOCKWISE_BIT = 14,
    TOPOLOGY_BIT = 24,
    TESTS_AT = 52,
    ALPHA_FUNCTION_BIT = 1,
    ALWAYS = 7,
    EARLY_TESTS_BIT = 4,
    FLIPS_Y_BIT = 11,
    COLOR_FORMATS_AT = 56,
    ATTRIBUTE_CLASSES_AT = 104,
    ATTRIBUTES_AT = 152,
    ATTRIBUTE_TYPE_BIT = 20,
    CAPTURE_BUFFERS_AT = 472,
    CAPTURE_LAYOUTS_AT = 520
};

typedef struct stage_tables {
    slf_bytes texture_types, texture_formats, bank_words;
} stage_tables;

// Each list ends with a zero.
static uint32_t class_among(uint32_t format, const char *signed_ones, const char *unsigned_ones) {
    if (!format || format > UINT8_MAX)
        return SLF_NUMBER_FLOAT;
    if (strchr(signed_ones, (int)format))
        return SLF_NUMBER_SIGNED;
    return strchr(unsigned_ones, (int)format) ? SLF_NUMBER_UNSIGNED : SLF_NUMBER_FLOAT;
}

// By yuzu's own numbering of pixel formats.
static uint32_t class_of_texture(uint32_t format) {
    static const char signed_ones[] = {2, 14, 19, 36, 38, 44, 48, 54, 59, 0};
    static const char unsigned_ones[] = {3, 8, 15, 20, 22, 43, 47, 55, 56, 58, 0};
    return class_among(format, signed_ones, unsigned_ones);
}

// By the GPU's numbering of target formats.
static uint32_t class_of_target(uint32_t format) {
    return class_among(format, "\xc1\xc4\xc8\xcc\xd8\xdc\xe3\xec\xf0\xf5",
                       "\xc2\xc5\xc9\xcd\xd2\xd9\xdd\xe4\xed\xf1\xf6");
}

static bool look_up(slf_bytes table, uint32_t handle, uint32_t *value) {
    for (size_t at = 0; at < table.size; at += BY_HANDLE_SIZE) {
        *value = u32_at(table, at + sizeof handle);
        if (u32_at(table, at) == handle)
            return true;
    }
    return false;
}

// yuzu keeps what it learnt of a texture under its handle, and we ask by where the handle lies.
static void answer_for_bank_words(const stage_tables *tables, answer_list *answers) {
    enum { LAYERED = SLF_MAXWELL_TEXTURE_LAYERED, RECTANGLE = 8, COMPILER_BANK = 1 };
    static const uint32_t shapes[] = {SLF_DIMENSION_1D,
                                      SLF_DIMENSION_1D | LAYERED,
                                      SLF_DIMENSION_2D,
                                      SLF_DIMENSION_2D | LAYERED,
                                      SLF_DIMENSION_3D,
                                      SLF_DIMENSION_CUBE,
                                      SLF_DIMENSION_CUBE | LAYERED,
                                      SLF_DIMENSION_BUFFER,
                                      SLF_DIMENSION_2D};
    for (cursor row = {.bytes = tables->bank_words}; row.at < row.bytes.size;) {
        uint32_t offset = cursor_u32(&row), bank = cursor_u32(&row), word = cursor_u32(&row);
        uint32_t index = slf_maxwell_bank_index(bank, offset), type = 0, format = 0;
        bool has_type = look_up(tables->texture_types, word, &type) && type < COUNT_OF(shapes);
        bool has_format = look_up(tables->texture_formats, word, &format);
        if (has_type)
            add_answer(answers, SLF_ASK_MAXWELL_TEXTURE_SHAPE, index, shapes[type]);
        if (has_type || has_format)
            add_answer(answers, SLF_ASK_MAXWELL_TEXTURE_FORMAT, index,
                       (has_format ? class_of_texture(format) : SLF_NUMBER_FLOAT) |
                           (has_type && type == RECTANGLE ? SLF_MAXWELL_TEXTURE_UNNORMALISED : 0U));
        if (bank == COMPILER_BANK)
            add_answer(answers, SLF_ASK_CONSTANT_WORD, offset, word);
        else
            add_answer(answers, SLF_ASK_MAXWELL_BANK_WORD, index, word);
    }
}

static void read_stage_ending(cursor *reader, slf_stage stage, uint32_t local_memory,
                              answer_list *answers) {
    if (stage == SLF_STAGE_COMPUTE) {
        uint32_t size[3];
        for (size_t axis = 0; axis < COUNT_OF(size); axis++)
            size[axis] = cursor_u32(reader);
        add_compute_answers(answers, size, cursor_u32(reader), local_memory);
        return;
    }
    cursor_take(reader, SLF_MAXWELL_HEADER_SIZE, 1); // The code starts with it too.
    for (uint32_t word = 0; stage == SLF_STAGE_GEOMETRY && word < SLF_MAXWELL_MAP_WORDS; word++)
        add_answer(answers, SLF_ASK_MAXWELL_PASSED_ATTRIBUTES, word, ~cursor_u32(reader));
}

static bool read_stage(cursor *reader, switch_pipeline *pipeline) {
    uint64_t code_size = cursor_u64(reader), rows[4];
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if ((rows[i] = cursor_u64(reader)) > MOST_TABLE_ROWS)
            return false;
    uint32_t local_memory = cursor_u32(reader), texture_bank = cursor_u32(reader);
    uint32_t start = cursor_u32(reader), lowest = cursor_u32(reader);
    cursor_take(reader, 2, sizeof(uint32_t)); // The highest address, and the viewport's mode.
    uint32_t stage = cursor_u32(reader);
    slf_bytes code = cursor_take(reader, code_size, 1);
    stage_tables tables;
    tables.texture_types = cursor_take(reader, rows[0], BY_HANDLE_SIZE);
    tables.texture_formats = cursor_take(reader, rows[1], BY_HANDLE_SIZE);
    tables.bank_words = cursor_take(reader, rows[2], BY_BANK_WORD_SIZE);
    cursor_take(reader, rows[3], BY_BANK_WORD_SIZE); // Constants that yuzu's macros replace.
    if (reader->overran || stage > VERTEX_A || start - lowest >= code.size)
        return false;
    if (stage == VERTEX_A) {
        pipeline->vertex_a = code;
        return cursor_take(reader, SLF_MAXWELL_HEADER_SIZE, 1).size > 0;
    }
    recorded_stage *recorded = &pipeline->stages[stage];
    recorded->program = (slf_program){.code = code, .entry = start - lowest, .origin = lowest};
    add_answer(&recorded->answers, SLF_ASK_MAXWELL_TEXTURE_BANK, 0, texture_bank);
    answer_for_bank_words(&tables, &recorded->answers);
    read_stage_ending(reader, (slf_stage)stage, local_memory, &recorded->answers);
    return !reader->overran;
}

static uint32_t class_of_attribute(slf_bytes key, uint32_t index) {
    enum { SIGNED_CLASS = 2, UNSIGNED_CLASS = 3, SIGNED_TYPE = 3, UNSIGNED_TYPE = 4 };
    if (bit_is_set(u32_at(key, MODES_AT), HAS_DYNAMIC_ATTRIBUTES_BIT)) {
        uint32_t class = bit_field(field_at(key, ATTRIBUTE_CLASSES_AT, 8), 2 * index, 2);
        return class_among(class, (char[]){SIGNED_CLASS, 0}, (char[]){UNSIGNED_CLASS, 0});
    }
    uint32_t attribute = u32_at(key, ATTRIBUTES_AT + index * sizeof attribute);
    return class_among(bit_field(attribute, ATTRIBUTE_TYPE_BIT, 3), (char[]){SIGNED_TYPE, 0},
                       (char[]){UNSIGNED_TYPE, 0});
}

// yuzu does not record whether points are wanted.
static uint32_t tessellation_of(uint32_t modes) {
    uint32_t domain = bit_field(modes, DOMAIN_BIT, 2);
    uint32_t winding =
        bit_is_set(modes, CLOCKWISE_BIT) ? OUTPUT_CLOCKWISE : OUTPUT_COUNTERCLOCKWISE;
    return domain | bit_field(modes, SPACING_BIT, 2) << SPACING_SHIFT |
           (domain == DOMAIN_OF_LINES ? OUTPUT_LINES : winding) << OUTPUT_SHIFT;
}

static void read_graphics_key(slf_bytes key, switch_pipeline *pipeline) {
    uint32_t modes = u32_at(key, MODES_AT), tests = u32_at(key, TESTS_AT);
    pipeline->captures = bit_is_set(modes, CAPTURES_BIT);
    pipeline->symmetric_depth = bit_is_set(modes, SYMMETRIC_DEPTH_BIT);
    pipeline->tessellation = tessellation_of(modes);
    pipeline->topology = bit_field(modes, TOPOLOGY_BIT, 4);
    pipeline->tests_alpha = bit_field(tests, ALPHA_FUNCTION_BIT, 3) != ALWAYS;
    pipeline->tests_early = bit_is_set(tests, EARLY_TESTS_BIT);
    pipeline->flips_y = bit_is_set(tests, FLIPS_Y_BIT);
    for (uint32_t i = 0; i < SWITCH_ATTRIBUTE_COUNT; i++)
        pipeline->attribute_classes[i] = class_of_attribute(key, i);
    for (uint32_t i = 0; i < SWITCH_TARGET_COUNT; i++) {
        uint32_t format = (uint32_t)field_at(key, COLOR_FORMATS_AT + i, 1);
        pipeline->color_targets[i] = format ? class_of_target(format) : SLF_MAXWELL_TARGET_ABSENT;
    }
    cursor buffers = {key, CAPTURE_BUFFERS_AT, false}, layouts = {key, CAPTURE_LAYOUTS_AT, false};
    for (uint32_t i = 0; i < SWITCH_CAPTURE_BUFFER_COUNT; i++) {
        recorded_capture *buffer = &pipeline->buffers[i];
        buffer->stream = cursor_u32(&buffers);
        buffer->word_count = cursor_u32(&buffers);
        buffer->stride = cursor_u32(&buffers);
        buffer->layout = cursor_take(&layouts, SWITCH_CAPTURE_WORDS, sizeof(uint32_t));
    }
}

static bool read_pipeline(cursor *reader, switch_pipeline *pipeline) {
    uint32_t count = cursor_u32(reader);
    if (!count || count > MOST_STAGES)
        return false;
    while (count--)
        if (!read_stage(reader, pipeline))
            return false;
    if (pipeline->stages[SLF_STAGE_COMPUTE].program.code.size)
        cursor_take(reader, COMPUTE_KEY_SIZE, 1);
    else
        read_graphics_key(cursor_take(reader, GRAPHICS_KEY_SIZE, 1), pipeline);
    return !reader->overran;
}

static bool is_cache(const file_search *search) {
    return starts_with(search->file, "yuzucach");
}

static slf_status read_cache(const file_search *search, slf_error *error) {
    cursor reader = {search->file, strlen("yuzucach"), false};
    uint32_t version = cursor_u32(&reader);
    if (version != KNOWN_VERSION)
        return slf_fail(error, SLF_ERROR_UNSUPPORTED,
                        "the yuzu cache has version %u; only version %d, of vulkan.bin, is known",
                        (unsigned)version, KNOWN_VERSION);
    while (reader.at < search->file.size) {
        uint64_t offset = reader.at;
        switch_pipeline pipeline = {0};
        if (!read_pipeline(&reader, &pipeline)) {
            release_switch_pipeline(&pipeline);
            return slf_fail(error, SLF_ERROR_MALFORMED,
                            "the yuzu cache is damaged or cut short from byte 0x%llx on",
                            (unsigned long long)offset);
        }
        report_switch_pipeline(search, "yuzu", offset, &pipeline);
    }
    return SLF_OK;
}

// A dump is PIPELINE_STAGE_SHADER.ash: code with no header, which only compute programs can spare.
static bool is_dump(const file_search *search) {
    return path_has_suffix(search->path, ".ash") && strchr(path_name(search->path), '_');
}

static slf_status read_dump(const file_search *search, slf_error *error) {
    if (!strstr(path_name(search->path), "_CS_"))
        return slf_fail(error, SLF_ERROR_UNSUPPORTED,
                        "yuzu's dump lacks the program's header; use its vulkan.bin, or read the "
                        "code with 'disasm --isa maxwell --stage compute'");
    found_program found = {
        .program = {.isa = SLF_ISA_MAXWELL, .stage = SLF_STAGE_COMPUTE, .code = search->file},
        .format = "yuzu"};
    report_found(search, &found);
    return SLF_OK;
}

const importer yuzu_cache_importer = {is_cache, read_cache};
const importer yuzu_dump_importer = {is_dump, read_dump};
