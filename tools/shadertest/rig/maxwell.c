// The Switch's names and bindings.
#include "tools/shadertest/rig/adapter.h"

#include <shadelift/maxwell.h>

// Addresses of attributes, and of a patch's.
enum {
    GENERIC_ATTRIBUTES = 0x80,
    COLOR_ATTRIBUTES = 0x280,
    CLIP_ATTRIBUTES = 0x2c0,
    FOG_VECTOR = 0x2e0,
    COORDINATE_ATTRIBUTES = 0x300,
    END_OF_COORDINATES = 0x3a0,
    INNER_LEVELS = 0x10,
    GENERIC_PATCH_ATTRIBUTES = 0x20,
    VECTOR_SIZE = 16
};

// Colours, fog and coordinates count up, and a patch's vectors down.
enum { FIRST_COLOR_LOCATION = 15, FOG_LOCATION = 19, FIRST_PATCH_LOCATION = 29 };

enum { TEXTURE_NUMBER_MASK = (1 << SLF_MAXWELL_SAMPLER_SHIFT) - 1 };

static void start(rig *r, const slf_container_entry *entry) {
    slf_bytes constants = entry->program.constants;
    for (size_t at = 0; range_fits(at, 4, MIN(constants.size, LARGEST_BLOCK)); at += 4)
        *block_word(&r->banks[1], at) = load_le32(constants.data + at);
}

static uint32_t bank_word(const rig *r, uint32_t bank, uint32_t offset) {
    return bank < MOST_BANKS && offset / 4 < r->banks[bank].count ? r->banks[bank].items[offset / 4]
                                                                  : 0;
}

static uint32_t word_at(const rig *r, slf_bank_word source) {
    return source.present ? bank_word(r, source.bank, source.offset) : 0;
}

// RECORD_LOCATIONS or more for an address that has none.
static uint64_t location_of(uint64_t address) {
    if (address >= SLF_MAXWELL_PATCH_ADDRESS + GENERIC_PATCH_ATTRIBUTES)
        return FIRST_PATCH_LOCATION -
               (address - SLF_MAXWELL_PATCH_ADDRESS - GENERIC_PATCH_ATTRIBUTES) / VECTOR_SIZE;
    if (address >= COORDINATE_ATTRIBUTES && address < END_OF_COORDINATES)
        return FOG_LOCATION + 1 + (address - COORDINATE_ATTRIBUTES) / VECTOR_SIZE;
    if (address / VECTOR_SIZE == FOG_VECTOR / VECTOR_SIZE)
        return FOG_LOCATION;
    if (address >= COLOR_ATTRIBUTES && address < CLIP_ATTRIBUTES)
        return FIRST_COLOR_LOCATION + (address - COLOR_ATTRIBUTES) / VECTOR_SIZE;
    return (address - GENERIC_ATTRIBUTES) / VECTOR_SIZE;
}

static uint32_t shape_of(const texture *image) {
    return image->dimension | (image->layered ? SLF_MAXWELL_TEXTURE_LAYERED : 0) |
           (image->multisampled ? SLF_MAXWELL_TEXTURE_MULTISAMPLED : 0);
}

static bool answer(rig *r, slf_question question, uint32_t index, uint32_t *value) {
    uint32_t word = bank_word(r, index >> 16, index & UINT16_MAX);
    const texture *image = texture_at(&r->inputs.textures, word & TEXTURE_NUMBER_MASK);
    switch (question) {
    case SLF_ASK_MAXWELL_ATTRIBUTE_CLASS: // Integers carry any bits unharmed.
    case SLF_ASK_MAXWELL_COLOR_TARGET: *value = SLF_NUMBER_UNSIGNED; return true;
    case SLF_ASK_MAXWELL_LOCATION:
        *value = (uint32_t)location_of(index);
        return *value < RECORD_LOCATIONS;
    case SLF_ASK_CONSTANT_WORD:
        *value = bank_word(r, 1, index);
        return index / 4 < r->banks[1].count;
    case SLF_ASK_MAXWELL_BANK_WORD: *value = word; return true;
    case SLF_ASK_MAXWELL_TEXTURE_BANK:
        *value = 0;
        return !slf_request_answer(&(slf_request){.program = r->request.program}, question, index,
                                   value);
    case SLF_ASK_MAXWELL_TEXTURE_FORMAT: *value = image ? image->number : 0; return image;
    case SLF_ASK_MAXWELL_TEXTURE_SHAPE: *value = image ? shape_of(image) : 0; return image;
    default: return false;
    }
}

static uint32_t *attribute(uint64_t address, record *values) {
    static const struct {
        uint32_t address, words;
        slf_builtin builtin;
    } builtins[] = {
        {0x60, 1, SLF_BUILTIN_PRIMITIVE_ID},
        {0x64, 1, SLF_BUILTIN_LAYER},
        {0x68, 1, SLF_BUILTIN_VIEWPORT_INDEX},
        {0x6c, 1, SLF_BUILTIN_POINT_SIZE},
        {0x70, 4, SLF_BUILTIN_POSITION},
        {CLIP_ATTRIBUTES, 8, SLF_BUILTIN_CLIP_DISTANCE},
        {0x2f0, 2, SLF_BUILTIN_TESS_COORD},
        {SLF_MAXWELL_PATCH_ADDRESS, 4, SLF_BUILTIN_TESS_LEVEL_OUTER},
        {SLF_MAXWELL_PATCH_ADDRESS + INNER_LEVELS, 2, SLF_BUILTIN_TESS_LEVEL_INNER},
    };
    for (size_t i = 0; i < COUNT_OF(builtins); i++)
        if ((address - builtins[i].address) / 4 < builtins[i].words)
            return &values->builtins[builtins[i].builtin][(address - builtins[i].address) / 4];
    uint64_t location = location_of(address);
    return location < RECORD_LOCATIONS ? &values->locations[location][address / 4 % 4] : NULL;
}

static bool has_page(const rig *r, size_t index, uint64_t address) {
    return index < r->pages.count && address - r->pages.items[index].address < ENGINE_ALIGNMENT;
}

// Setting a word makes its page exist.
static uint32_t *global_word(rig *r, uint64_t address, bool creates) {
    size_t index = rig_page_index(r, address);
    if (!has_page(r, index, address)) {
        if (!creates || r->pages.count == MOST_PAGES)
            return NULL;
        TOOL_APPEND(&r->pages, (guest_page){0});
        guest_page *page = &r->pages.items[index];
        memmove(page + 1, page, (r->pages.count - 1 - index) * sizeof *page);
        *page = (guest_page){.address = address - address % ENGINE_ALIGNMENT};
    }
    return &r->pages.items[index].words[address % ENGINE_ALIGNMENT / 4];
}

static field find(rig *r, const value_name *name, record *vertex, record *patch) {
    uint64_t address;
    uint32_t *word = NULL;
    if (name_has_address(name, "a", 0, &address) && address < SLF_MAXWELL_PATCH_ADDRESS)
        word = attribute(address, vertex);
    else if (name_has_address(name, "p", 0, &address) && address < SLF_MAXWELL_PATCH_ADDRESS)
        word = attribute(SLF_MAXWELL_PATCH_ADDRESS + address, patch);
    else if (name_has_address(name, "g", 0, &address))
        word = global_word(r, address, !name->is_output);
    else if (!name->is_output && name_has_address(name, "c", SLF_MAXWELL_BANK_COUNT, &address) &&
             address < SLF_MAXWELL_BANK_SIZE)
        word = block_word(&r->banks[name->number], (size_t)address);
    return (field){.word = word};
}

// The bytes of the pages that follow one another from `first` on.
static size_t run_of_pages(const rig *r, size_t first) {
    size_t end = first + 1;
    while (has_page(r, end, r->pages.items[end - 1].address + ENGINE_ALIGNMENT))
        end++;
    return (end - first) * ENGINE_ALIGNMENT;
}

static slf_status bind_global(rig *r, slf_bank_word source, binding *bound, slf_error *error) {
    uint64_t address = word_at(r, source) | (uint64_t)bank_word(r, source.bank, source.offset + 4U)
                                                << 32;
    size_t index = rig_page_index(r, address);
    if (!has_page(r, index, address)) // The program may never come to use it.
        return rig_take_memory(r, ENGINE_ALIGNMENT, bound, error);
    *bound = (binding){.offset = index * ENGINE_ALIGNMENT, .size = run_of_pages(r, index)};
    return SLF_OK;
}

static slf_status bind_ranges(rig *r, binding *bound, slf_error *error) {
    TRY(rig_take_memory(r, MAX(r->pages.count, 1) * sizeof(slf_maxwell_range), bound, error));
    size_t size = 0;
    for (size_t page = 0; page < r->pages.count; size += sizeof(slf_maxwell_range)) {
        slf_maxwell_range range = {r->pages.items[page].address, run_of_pages(r, page),
                                   .device_address =
                                       r->runner->memory_address + page * ENGINE_ALIGNMENT};
        memcpy(r->runner->memory + bound->offset + size, &range, sizeof range);
        page += (size_t)range.size / ENGINE_ALIGNMENT;
    }
    bound->size = MAX(size, sizeof(slf_maxwell_range));
    return SLF_OK;
}

static slf_status bind(rig *r, const slf_resource *resource, binding *bound, slf_error *error) {
    uint32_t handle =
        slf_maxwell_handle(resource, word_at(r, resource->source), word_at(r, resource->source2));
    switch (resource->role) {
    case SLF_ROLE_HANDLE:
        return rig_bind_unit(r, handle & TEXTURE_NUMBER_MASK, resource, bound, error);
    case SLF_ROLE_GLOBAL: return bind_global(r, resource->source, bound, error);
    case SLF_ROLE_RANGES: return bind_ranges(r, bound, error);
    default: return rig_bind(r, resource, bound, error);
    }
}

const console_adapter maxwell_adapter = {start, answer, find, bind};
