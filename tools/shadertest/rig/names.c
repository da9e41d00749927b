// Finds the value that a name stands for. The names that all consoles share are here.
#include "tools/common/options.h"
#include "tools/shadertest/rig/adapter.h"

#include <stdlib.h>

static const char digits[] = "0123456789", letters[] = "abcdefghijklmnopqrstuvwxyz-";

static bool read_number(const char **text, uint32_t *number) {
    size_t length = strspn(*text, digits);
    if (!length || length > 9)
        return false;
    *number = (uint32_t)strtoul(*text, NULL, 10);
    *text += length;
    return true;
}

static bool parse_name(const char *text, value_name *name) {
    name->has_vertex = strchr(text, '.') != NULL;
    if (name->has_vertex && (*text++ != (name->is_output ? 'e' : 'v') ||
                             !read_number(&text, &name->vertex) || *text++ != '.'))
        return false;
    size_t length = strspn(text, letters);
    if (length >= sizeof name->stem)
        return false;
    memcpy(name->stem, text, length);
    text += length;
    name->has_number = read_number(&text, &name->number);
    name->has_address = *text == '[';
    if (!name->has_address)
        return !*text;
    char literal[24] = "";
    length = strcspn(++text, "]");
    if (length >= sizeof literal || strcmp(text + length, "]") != 0)
        return false;
    return parse_integer(memcpy(literal, text, length), UINT64_MAX, &name->address);
}

static bool starts_as(const value_name *name, const char *stem, uint32_t numbers) {
    return (numbers ? name->has_number && name->number < numbers : !name->has_number) &&
           !strcmp(name->stem, stem);
}

bool name_is(const value_name *name, const char *stem, uint32_t numbers, uint32_t words) {
    return !name->has_address && name->word < words && starts_as(name, stem, numbers);
}

bool name_has_address(const value_name *name, const char *stem, uint32_t numbers,
                      uint64_t *address) {
    *address = name->address + name->word * sizeof(uint32_t);
    return name->has_address && name->address % 4 == 0 && starts_as(name, stem, numbers);
}

static field find_builtin(const value_name *name, record *vertex, record *patch) {
    static const struct {
        const char *stem;
        slf_builtin builtin;
        uint32_t first, words;
        bool is_integer, is_per_patch;
    } names[] = {
        {"position", SLF_BUILTIN_POSITION, .words = 4},
        {"z", SLF_BUILTIN_POSITION, 2, .words = 1},
        {"w", SLF_BUILTIN_POSITION, 3, .words = 1},
        {"point-size", SLF_BUILTIN_POINT_SIZE, .words = 1},
        {"clip", SLF_BUILTIN_CLIP_DISTANCE, .words = 8},
        {"cull", SLF_BUILTIN_CULL_DISTANCE, .words = 8},
        {"layer", SLF_BUILTIN_LAYER, .words = 1, .is_integer = true},
        {"viewport", SLF_BUILTIN_VIEWPORT_INDEX, .words = 1, .is_integer = true},
        {"primitive", SLF_BUILTIN_PRIMITIVE_ID, .words = 1, .is_integer = true},
        {"outer", SLF_BUILTIN_TESS_LEVEL_OUTER, .words = 4, .is_per_patch = true},
        {"inner", SLF_BUILTIN_TESS_LEVEL_INNER, .words = 2, .is_per_patch = true},
        {"domain-point", SLF_BUILTIN_TESS_COORD, .words = 3},
        {"depth", SLF_BUILTIN_FRAG_DEPTH, .words = 1},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        // The integers come from the pipeline, which a case cannot steer.
        if (!name_is(name, names[i].stem, 0, names[i].words) ||
            (names[i].is_integer && !name->is_output))
            continue;
        uint32_t *words = (names[i].is_per_patch ? patch : vertex)->builtins[names[i].builtin];
        return (field){words + names[i].first + name->word,
                       .most = names[i].is_integer ? UINT32_MAX : 0};
    }
    return (field){0};
}

static field find_count(rig *r, const value_name *name) {
    const struct {
        const char *stem;
        bool is_output;
        uint32_t *word, most;
    } names[] = {
        {"vertices", false, &r->inputs.vertex_count, MOST_VERTICES},
        {"first-vertex", false, &r->inputs.first_vertex, MOST_FIRST_VERTEX},
        {"first-instance", false, &r->inputs.first_instance, INT32_MAX},
        {"back-facing", false, &r->inputs.back_facing, 1},
        {"domain", false, &r->inputs.domain, SLF_PRIMITIVE_QUADS},
        {"stream", false, &r->inputs.stream, 3},
        {"emitted", true, &r->emitted, UINT32_MAX},
        {"discard", true, &r->outputs.discarded[name->vertex % QUAD_PIXELS], 1},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i].is_output == name->is_output && name_is(name, names[i].stem, 0, 1))
            return (field){names[i].word, .most = names[i].most};
    return (field){0};
}

static field find_texel_word(rig *r, const value_name *name) {
    const texture *image = texture_at(&r->inputs.textures, name->number);
    if (!image || name->address > UINT32_MAX)
        return (field){0};
    uint64_t word = name->address * image->components + name->word;
    bool exists = word < texture_words_before(image, image->levels);
    return (field){.word = exists ? image->words + word : NULL};
}

static field find_in(rig *r, const value_name *name, record *vertex, record *patch) {
    bool is_fragment = r->request.program.stage == SLF_STAGE_FRAGMENT;
    uint64_t address;
    field found = r->console->find(r, name, vertex, patch);
    if (found.word)
        return found;
    if (name_is(name, "location", RECORD_LOCATIONS, 4) ||
        (is_fragment && name->is_output && name_is(name, "color", 8, 4)))
        return (field){.word = &vertex->locations[name->number][name->word]};
    if (name_is(name, "patch", RECORD_LOCATIONS, 4))
        return (field){.word = &patch->locations[name->number][name->word]};
    if (name_has_address(name, "state", MOST_STATE_BLOCKS, &address) && address < LARGEST_BLOCK)
        return (field){.word = block_word(&r->states[name->number], (size_t)address)};
    if (name->has_address && starts_as(name, "t", UINT32_MAX))
        return find_texel_word(r, name);
    found = find_count(r, name);
    return found.word ? found : find_builtin(name, vertex, patch);
}

static bool is_in(const record *values, field found) {
    return (uintptr_t)found.word - (uintptr_t)values < sizeof *values;
}

// Fills in `error` when it finds nothing. `name` says which word of which side, and gets the rest.
static field find(rig *r, const char *text, value_name *name, slf_error *error) {
    bool is_output = name->is_output, is_name = parse_name(text, name);
    bool is_ready = is_output ? r->has_run : r->console != NULL;
    size_t vertex_count = is_output ? r->outputs.vertices.count : MOST_VERTICES;
    bool has_record = name->vertex < vertex_count;
    record *vertex = is_output && has_record ? &r->outputs.vertices.items[name->vertex]
                                             : &r->inputs.vertices[has_record ? name->vertex : 0];
    record *patch = is_output ? &r->outputs.patch : &r->inputs.patch;
    field found = is_ready && is_name ? find_in(r, name, vertex, patch) : (field){0};
    const char *side = is_output ? "output" : "input";
    if (!is_ready)
        slf_fail(error, SLF_ERROR_ARGUMENT,
                 is_output ? "nothing has run yet" : "there is no shader yet");
    else if (!found.word && !is_output && r->pages.count == MOST_PAGES && *text == 'g')
        slf_fail(error, SLF_ERROR_ARGUMENT, "global memory has at most %d pages", MOST_PAGES);
    else if (!found.word && name->word)
        slf_fail(error, SLF_ERROR_ARGUMENT, "the %s '%.80s' has no value number %zu", side, text,
                 name->word + 1);
    else if (!found.word)
        slf_fail(error, SLF_ERROR_ARGUMENT, "this program has no %s '%.80s'", side, text);
    else if (!has_record && (name->has_vertex || is_in(vertex, found)))
        slf_fail(error, SLF_ERROR_ARGUMENT, "there is no '%.80s': there are %zu vertices", text,
                 vertex_count);
    else
        return found;
    return (field){0};
}

bool rig_is_integer(rig *r, const char *name, bool is_output) {
    return find(r, name, &(value_name){.is_output = is_output}, NULL).most;
}

// A plain integer's field is as wide as its greatest value.
static uint32_t mask_of(field found) {
    return (found.most ? UINT32_MAX >> (31 - highest_bit(found.most)) : UINT32_MAX) << found.shift;
}

void field_write(field to, uint32_t value) {
    *to.word = (*to.word & ~mask_of(to)) | (value << to.shift & mask_of(to));
}

slf_status rig_set(rig *r, const char *name, const void *words, size_t count, slf_error *error) {
    for (size_t i = 0; i < count; i++) {
        uint32_t value = load_le32((const uint32_t *)words + i);
        value_name parsed = {.word = i};
        field found = find(r, name, &parsed, error);
        if (!found.word)
            return SLF_ERROR_ARGUMENT;
        if (found.most && value > found.most)
            return slf_fail(error, SLF_ERROR_ARGUMENT, "'%.80s' takes 0 to %u, and not %u", name,
                            found.most, value);
        field_write(found, value);
        if (!parsed.has_vertex && is_in(r->inputs.vertices, found)) {
            ptrdiff_t offset = found.word - (uint32_t *)r->inputs.vertices;
            for (size_t vertex = 1; vertex < MOST_VERTICES; vertex++)
                ((uint32_t *)&r->inputs.vertices[vertex])[offset] = value;
        }
    }
    return SLF_OK;
}

slf_status rig_get(rig *r, const char *name, void *words, size_t count, slf_error *error) {
    for (size_t i = 0; i < count; i++) {
        field found = find(r, name, &(value_name){.is_output = true, .word = i}, error);
        if (!found.word)
            return SLF_ERROR_ARGUMENT;
        store_le32((uint32_t *)words + i, (*found.word & mask_of(found)) >> found.shift);
    }
    return SLF_OK;
}
