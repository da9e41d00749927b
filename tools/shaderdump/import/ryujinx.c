// Ryujinx's shader cache. guest.toc indexes the programs in guest.data. shared.toc indexes the
// pipelines in shared.data, which name those programs and hold the state that they were used with.
#include "base/file.h"
#include "tools/shaderdump/import/switch_pipeline.h"

#include <brotli/decode.h>
#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>

enum {
    GUEST_VERSION = 0x10001,
    SHARED_VERSION = 0x10002,
    VERSION_AT = 4,
    TOC_HEADER_SIZE = 32,
    GUEST_ENTRY_SIZE = 16,
    LARGEST_CODE = 2 << 20,
    LARGEST_PIPELINE = 256 << 10,
    STAGE_SLOTS = 6, // VertexA, then the five graphics stages.
    RECORDS_CAPTURE = 1 << 3,
    ASSUMED_TEXTURE_BANK = 2
};

// Bytes in the graphics state, and in a texture's.
enum {
    EARLY_TESTS_AT = 0,
    TOPOLOGY_AT = 4,
    TESSELLATION_AT = 8,
    SYMMETRIC_DEPTH_AT = 15,
    ALPHA_TEST_AT = 24,
    ATTRIBUTE_TYPES_AT = 36,
    COLOR_TYPES_AT = 70,
    DUAL_SOURCE_AT = 78,
    FLIPS_Y_AT = 79,
    TEXTURE_FORMAT_AT = 4,
    TEXTURE_TARGET_AT = 9,
    NORMALISED_AT = 10
};

typedef struct ryujinx_cache {
    const file_search *search;
    slf_bytes guest_data, shared_toc, shared_data;
    size_t program_count;
    bool *reported; // For each program.
} ryujinx_cache;

// The streams end by themselves. These two return the bytes that one gave, or 0 if it is damaged or
// too long, and take what they read off the front of `from`.
static size_t unpack_deflate(slf_bytes *from, uint8_t *to, size_t capacity) {
    z_stream stream = {.next_in = from->data,
                       .avail_in = (uInt)MIN(from->size, INT32_MAX),
                       .next_out = to,
                       .avail_out = (uInt)capacity};
    if (inflateInit2(&stream, -MAX_WBITS) != Z_OK)
        tool_out_of_memory();
    bool is_whole = inflate(&stream, Z_FINISH) == Z_STREAM_END;
    inflateEnd(&stream);
    *from = (slf_bytes){stream.next_in, from->size - stream.total_in};
    return is_whole ? capacity - stream.avail_out : 0;
}

static size_t unpack_brotli(slf_bytes *from, uint8_t *to, size_t capacity) {
    size_t room = capacity;
    BrotliDecoderState *decoder = BrotliDecoderCreateInstance(NULL, NULL, NULL);
    if (!decoder)
        tool_out_of_memory();
    bool is_whole = BrotliDecoderDecompressStream(decoder, &from->size, &from->data, &room, &to,
                                                  NULL) == BROTLI_DECODER_RESULT_SUCCESS;
    BrotliDecoderDestroyInstance(decoder);
    return is_whole ? capacity - room : 0;
}

// A byte names the codec. Returns the bytes that the stream gave.
static size_t decompress(const ryujinx_cache *cache, slf_bytes file, uint64_t offset, uint8_t *to,
                         size_t capacity) {
    enum { STORED, DEFLATE, BROTLI };
    enum { BROTLI_WINDOW = 16 << 20 }; // The decoder may fill this much before it fails.
    search_allowance *allowance = cache->search->allowance;
    if (offset >= file.size || allowance_is_spent(allowance))
        return 0;
    const slf_bytes stream = {file.data + offset + 1, file.size - (size_t)offset - 1};
    slf_bytes rest = stream;
    size_t size = 0;
    if (file.data[offset] == STORED) {
        size = MIN(stream.size, capacity);
        memcpy(to, stream.data, size);
    } else if (file.data[offset] == DEFLATE) {
        size = unpack_deflate(&rest, to, capacity);
        allowance_pay(allowance, size ? size : capacity);
    } else if (file.data[offset] == BROTLI) {
        size = unpack_brotli(&rest, to, capacity);
        allowance_pay(allowance, size ? size : BROTLI_WINDOW);
    }
    allowance_pay(allowance, stream.size - rest.size);
    return size;
}

// The code is the caller's to free, even on failure.
static bool load_program(const ryujinx_cache *cache, uint32_t index, slf_program *program) {
    cursor entry = {cache->search->file, TOC_HEADER_SIZE + (uint64_t)index * GUEST_ENTRY_SIZE,
                    false};
    cursor data = {cache->guest_data, cursor_u32(&entry), false};
    uint32_t code_size = cursor_u32(&entry);
    program->constants = cursor_take(&data, cursor_u32(&entry), 1);
    if (index >= cache->program_count || data.overran || !code_size || code_size > LARGEST_CODE ||
        !allowance_pay(cache->search->allowance, code_size))
        return false;
    uint8_t *code = tool_allocate(code_size, 1);
    program->code = (slf_bytes){code, code_size};
    return decompress(cache, cache->guest_data, data.at, code, code_size) == code_size;
}

// A structure comes after its name and its size, and older versions of it are shorter.
static slf_bytes take_structure(cursor *reader, const char *name) {
    if (!starts_with(cursor_take(reader, strlen(name), 1), name))
        reader->overran = true;
    return cursor_take(reader, cursor_u32(reader), 1);
}

static uint32_t class_of(uint64_t type) {
    uint32_t kind = bit_field(type, 0, 3); // Ryujinx's first three are numbered as ours.
    return kind <= SLF_NUMBER_UNSIGNED ? kind : SLF_NUMBER_FLOAT;
}

static void read_graphics_state(slf_bytes state, switch_pipeline *pipeline) {
    pipeline->tests_early = field_at(state, EARLY_TESTS_AT, 1);
    pipeline->topology = u32_at(state, TOPOLOGY_AT);
    pipeline->tessellation = u32_at(state, TESSELLATION_AT);
    pipeline->symmetric_depth = field_at(state, SYMMETRIC_DEPTH_AT, 1);
    pipeline->tests_alpha = field_at(state, ALPHA_TEST_AT, 1);
    pipeline->dual_source = field_at(state, DUAL_SOURCE_AT, 1);
    pipeline->flips_y = field_at(state, FLIPS_Y_AT, 1);
    for (uint32_t i = 0; i < SWITCH_ATTRIBUTE_COUNT; i++)
        pipeline->attribute_classes[i] = class_of(field_at(state, ATTRIBUTE_TYPES_AT + i, 1));
    for (uint32_t i = 0; i < SWITCH_TARGET_COUNT; i++) {
        // Ryujinx records a target that is absent as one of floats.
        uint32_t number = class_of(field_at(state, COLOR_TYPES_AT + i, 1));
        pipeline->color_targets[i] = number == SLF_NUMBER_FLOAT ? SWITCH_TARGET_UNKNOWN : number;
    }
}

static void read_compute_state(slf_bytes state, switch_pipeline *pipeline) {
    cursor fields = {.bytes = state};
    uint32_t size[3];
    for (size_t axis = 0; axis < COUNT_OF(size); axis++)
        size[axis] = cursor_u32(&fields);
    uint32_t local_memory = cursor_u32(&fields);
    add_compute_answers(&pipeline->stages[SLF_STAGE_COMPUTE].answers, size, cursor_u32(&fields),
                        local_memory);
}

static void read_captures(cursor *reader, switch_pipeline *pipeline) {
    pipeline->captures = true;
    for (uint64_t i = 0, count = cursor_number(reader, 2); i < count && !reader->overran; i++) {
        cursor fields = {.bytes = take_structure(reader, "TFBD")};
        recorded_capture *buffer = &pipeline->buffers[i % SWITCH_CAPTURE_BUFFER_COUNT];
        buffer->stream = cursor_u32(&fields);
        buffer->stride = cursor_u32(&fields);
        buffer->word_count = cursor_u32(&fields);
        buffer->layout = cursor_take(&fields, SWITCH_CAPTURE_WORDS, sizeof(uint32_t));
    }
}

static void answer_for_texture(slf_bytes key, slf_bytes state, answer_list *answers) {
    enum { KNOWS_FORMAT = 1, KNOWS_TARGET = 2, KNOWS_NORMALISED = 4 };
    enum { LAYERED = SLF_MAXWELL_TEXTURE_LAYERED, RED_TYPE_BIT = 7, SIGNED = 3, UNSIGNED = 4 };
    static const uint32_t shapes[] = {
        SLF_DIMENSION_1D,     SLF_DIMENSION_2D,           SLF_DIMENSION_3D,
        SLF_DIMENSION_CUBE,   SLF_DIMENSION_1D | LAYERED, SLF_DIMENSION_2D | LAYERED,
        SLF_DIMENSION_BUFFER, SLF_DIMENSION_2D,           SLF_DIMENSION_CUBE | LAYERED};
    uint32_t word = bit_field(u32_at(key, 4), 0, 14), banks = u32_at(key, 8);
    uint32_t bank = (int32_t)banks < 0 ? ASSUMED_TEXTURE_BANK : bit_field(banks, 0, 16);
    uint32_t index = slf_maxwell_bank_index(bank, word * (uint32_t)sizeof word);
    uint32_t known = u32_at(state, 0), format = SLF_NUMBER_FLOAT;
    uint32_t red_type = bit_field(u32_at(state, TEXTURE_FORMAT_AT), RED_TYPE_BIT, 3);
    uint64_t target = field_at(state, TEXTURE_TARGET_AT, 1);
    if ((known & KNOWS_FORMAT) && (red_type == SIGNED || red_type == UNSIGNED))
        format = red_type == SIGNED ? SLF_NUMBER_SIGNED : SLF_NUMBER_UNSIGNED;
    if ((known & KNOWS_NORMALISED) && !field_at(state, NORMALISED_AT, 1))
        format |= SLF_MAXWELL_TEXTURE_UNNORMALISED;
    if (known & (KNOWS_FORMAT | KNOWS_NORMALISED))
        add_answer(answers, SLF_ASK_MAXWELL_TEXTURE_FORMAT, index, format);
    if ((known & KNOWS_TARGET) && target < COUNT_OF(shapes))
        add_answer(answers, SLF_ASK_MAXWELL_TEXTURE_SHAPE, index, shapes[target]);
}

static bool read_state(cursor *reader, switch_pipeline *pipeline) {
    uint32_t recorded = cursor_u32(reader);
    bool is_compute = cursor_number(reader, 1);
    if (is_compute)
        read_compute_state(take_structure(reader, "COMS"), pipeline);
    else
        read_graphics_state(take_structure(reader, "GFXS"), pipeline);
    cursor_take(reader, count_bits(cursor_number(reader, 1)), sizeof(uint32_t)); // Bound banks.
    if (cursor_number(reader, 1))
        take_structure(reader, "PGPS"); // The host's pipeline.
    if (recorded & RECORDS_CAPTURE)
        read_captures(reader, pipeline);
    for (uint64_t count = cursor_number(reader, 2); count && !reader->overran; count--) {
        slf_bytes key = take_structure(reader, "TEXK"), state = take_structure(reader, "TEXS");
        uint32_t stage = is_compute ? SLF_STAGE_COMPUTE : u32_at(key, 0);
        if (stage < SLF_STAGE_COUNT)
            answer_for_texture(key, state, &pipeline->stages[stage].answers);
    }
    return !reader->overran;
}

static bool read_pipeline(ryujinx_cache *cache, slf_bytes record, uint64_t offset) {
    cursor reader = {.bytes = record};
    switch_pipeline pipeline = {0};
    slf_program programs[STAGE_SLOTS] = {0};
    uint32_t slots = cursor_u32(&reader), indexes[STAGE_SLOTS], count = 0;
    bool good = true, is_compute = !slots;
    for (uint32_t slot = 0; slot < STAGE_SLOTS && good; slot++) {
        if (!bit_is_set(is_compute ? 1 : slots, slot))
            continue;
        indexes[count] = cursor_u32(&reader);
        good = load_program(cache, indexes[count++], &programs[slot]);
        if (is_compute || slot > 0)
            pipeline.stages[is_compute ? SLF_STAGE_COMPUTE : slot - 1].program = programs[slot];
        else
            pipeline.vertex_a = programs[slot].code;
    }
    good = good && read_state(&reader, &pipeline);
    if (good)
        report_switch_pipeline(cache->search, "ryujinx", offset, &pipeline);
    else
        release_switch_pipeline(&pipeline);
    for (uint32_t i = 0; good && i < count; i++)
        cache->reported[indexes[i]] = true;
    for (uint32_t slot = 0; slot < STAGE_SLOTS; slot++)
        free((void *)programs[slot].code.data);
    return good;
}

static slf_status check_version(slf_bytes toc, const char *name, uint32_t known, slf_error *error) {
    uint32_t version = u32_at(toc, VERSION_AT);
    if (version == known)
        return SLF_OK;
    return slf_fail(error, SLF_ERROR_UNSUPPORTED,
                    "Ryujinx's %s has version %u.%u; only version %u.%u is known", name,
                    (unsigned)version >> 16, (unsigned)version & 0xffff, (unsigned)known >> 16,
                    (unsigned)known & 0xffff);
}

static slf_status read_pipelines(ryujinx_cache *cache, slf_error *error) {
    if (map_neighbour(cache->search, "shared.toc", &cache->shared_toc, NULL) != SLF_OK ||
        !cache->shared_toc.size)
        return SLF_OK;
    TRY(check_version(cache->shared_toc, "shared.toc", SHARED_VERSION, error));
    TRY(map_neighbour(cache->search, "shared.data", &cache->shared_data, error));
    uint8_t *record = tool_allocate(LARGEST_PIPELINE, 1);
    size_t damaged = 0;
    for (cursor toc = {cache->shared_toc, TOC_HEADER_SIZE, false};
         toc.at + sizeof(uint64_t) <= toc.bytes.size;) {
        uint64_t offset = cursor_u64(&toc);
        size_t size = decompress(cache, cache->shared_data, offset, record, LARGEST_PIPELINE);
        damaged += !read_pipeline(cache, (slf_bytes){record, size}, offset);
    }
    free(record);
    if (damaged)
        return slf_fail(error, SLF_ERROR_MALFORMED,
                        "%zu of Ryujinx's pipelines are damaged; the rest was read", damaged);
    return SLF_OK;
}

// With no pipeline to name its stage, a program that does not start with a header is compute.
static void report_without_state(const file_search *search, slf_program program, uint64_t offset) {
    found_program found = {.program = program, .format = "ryujinx", .offset = offset};
    slf_container *container;
    found.program.isa = SLF_ISA_MAXWELL;
    if (slf_container_open(NULL, program.code, &container, NULL) == SLF_OK &&
        container->entry_count == 1) {
        found.program.stage = container->entries[0].program.stage;
    } else {
        found.program.stage = SLF_STAGE_COMPUTE;
        found.guess = "that it is a compute program";
    }
    slf_container_close(container);
    report_found(search, &found);
}

static slf_status read_other_programs(const ryujinx_cache *cache, slf_error *error) {
    size_t damaged = (cache->search->file.size - TOC_HEADER_SIZE) % GUEST_ENTRY_SIZE != 0;
    for (uint32_t index = 0; index < cache->program_count; index++) {
        slf_program program = {0};
        if (cache->reported[index])
            continue;
        if (load_program(cache, index, &program))
            report_without_state(cache->search, program,
                                 TOC_HEADER_SIZE + (uint64_t)index * GUEST_ENTRY_SIZE);
        else
            damaged++;
        free((void *)program.code.data);
    }
    if (damaged)
        return slf_fail(error, SLF_ERROR_MALFORMED,
                        "%zu of Ryujinx's programs are damaged; the rest was read", damaged);
    return SLF_OK;
}

static bool recognises(const file_search *search) {
    return starts_with(search->file, "TOCG") && search->file.size >= TOC_HEADER_SIZE;
}

static slf_status read_cache(const file_search *search, slf_error *error) {
    ryujinx_cache cache = {.search = search,
                           .program_count =
                               (search->file.size - TOC_HEADER_SIZE) / GUEST_ENTRY_SIZE};
    TRY(check_version(search->file, "guest.toc", GUEST_VERSION, error));
    TRY(map_neighbour(search, "guest.data", &cache.guest_data, error));
    cache.reported = tool_allocate(cache.program_count, sizeof *cache.reported);
    slf_status of_pipelines = read_pipelines(&cache, error);
    slf_status of_programs = read_other_programs(&cache, error);
    free(cache.reported);
    slf_file_unmap(cache.guest_data);
    slf_file_unmap(cache.shared_toc);
    slf_file_unmap(cache.shared_data);
    return of_programs != SLF_OK ? of_programs : of_pipelines;
}

const importer ryujinx_importer = {recognises, read_cache};
