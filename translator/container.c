// Tells containers apart, and hands each to its console's reader.
#include "base/error.h"
#include "base/memory.h"
#include "translator/console.h"

#include <shadelift/assembly.h>

enum { LONGEST_NAME = 1024, MOST_SYMBOLS = 1 << 16 };

typedef struct opened {
    slf_container container; // First, so that the caller's pointer is to the whole.
    slf_arena arena;
} opened;

typedef struct container_reading {
    slf_context context;
    slf_request request;
    slf_bytes file;
    slf_container container;
} container_reading;

slf_bytes slf_file_part(slf_context *context, slf_bytes file, uint64_t offset, uint64_t size,
                        const char *what) {
    if (!range_fits(offset, size, file.size))
        slf_refuse(context, SLF_ERROR_MALFORMED,
                   "the file ends at byte 0x%zx, before its %s (0x%llx bytes at 0x%llx)", file.size,
                   what, (unsigned long long)size, (unsigned long long)offset);
    return (slf_bytes){file.data + offset, (size_t)size};
}

const char *slf_file_name(slf_context *context, slf_bytes file, uint64_t offset) {
    uint64_t rest = offset < file.size ? file.size - offset : 0;
    if (!rest || !memchr(file.data + offset, '\0', (size_t)MIN(rest, LONGEST_NAME + 1))) {
        if (rest > LONGEST_NAME)
            slf_refuse(context, SLF_ERROR_LIMIT, "the name at byte 0x%llx is longer than %d bytes",
                       (unsigned long long)offset, LONGEST_NAME);
        slf_refuse(context, SLF_ERROR_MALFORMED, "the name at byte 0x%llx runs past the file's end",
                   (unsigned long long)offset);
    }
    return (const char *)file.data + offset;
}

void slf_check_symbol_count(slf_context *context, uint64_t count) {
    if (count > MOST_SYMBOLS)
        slf_refuse(context, SLF_ERROR_LIMIT, "the file has more than %d symbols", MOST_SYMBOLS);
}

static bool is_of_format(slf_bytes file, const slf_container_format *format) {
    return file.size >= format->signature_size &&
           !memcmp(file.data, format->signature, format->signature_size) &&
           (!format->is_plausible || format->is_plausible(file));
}

// A signature is better evidence than a likely look, so formats that have one are tried first.
static const slf_container_format *format_of(slf_bytes file, bool has_signature) {
    for (const slf_console *const *console = slf_consoles; *console; console++) {
        for (size_t i = 0; i < (*console)->format_count; i++) {
            const slf_container_format *format = &(*console)->formats[i];
            if ((format->signature_size > 0) == has_signature && is_of_format(file, format))
                return format;
        }
    }
    return NULL;
}

static void *take_from_arena(void *arena, size_t size) {
    return arena_take(arena, size);
}

static void leave_in_arena(void *arena, void *memory) {
    (void)arena;
    (void)memory;
}

static void read_listing(slf_context *context, slf_bytes text, slf_container *container) {
    slf_allocator allocator = {take_from_arena, leave_in_arena, &context->arena};
    slf_assembly *assembly;
    if (slf_assemble(&allocator, text, &assembly, &context->error) != SLF_OK)
        slf_give_up(context);
    slf_container_entry *entries =
        TAKE_ZEROED(context, slf_container_entry, assembly->program_count);
    for (uint32_t i = 0; i < assembly->program_count; i++)
        entries[i].program = assembly->programs[i];
    container->size = text.size;
    container->entries = entries;
    container->entry_count = assembly->program_count;
}

static void read_by_content(void *user) {
    container_reading *reading = user;
    if (!reading->file.size)
        slf_refuse(&reading->context, SLF_ERROR_MALFORMED, "the file is empty");
    static const slf_container_format listing = {.name = "listing", .read = read_listing};
    const slf_container_format *format =
        slf_is_listing(reading->file) ? &listing : format_of(reading->file, true);
    format = format ? format : format_of(reading->file, false);
    if (!format)
        slf_refuse(&reading->context, SLF_ERROR_MALFORMED,
                   "not a known shader container, or its header is damaged");
    reading->container.format = format->name;
    format->read(&reading->context, reading->file, &reading->container);
}

static void read_raw(void *user) {
    container_reading *reading = user;
    slf_container_entry *entry = TAKE_ZEROED(&reading->context, slf_container_entry, 1);
    entry->program = reading->request.program;
    const slf_frontend *frontend = slf_frontend_for(&reading->context, &entry->program);
    if (frontend->adopt_raw)
        frontend->adopt_raw(&reading->context, &entry->program);
    reading->container = (slf_container){"raw", reading->file.size, entry, 1};
}

static slf_status open_with(void (*read)(void *user), container_reading *reading,
                            const slf_allocator *allocator, slf_container **container,
                            slf_error *error) {
    slf_context *context = &reading->context;
    context->arena.allocator = allocator_or_default(allocator);
    context->request = &reading->request;
    *container = NULL;
    opened *result = arena_take(&context->arena, sizeof *result);
    if (!result)
        return fail_for_memory(error);
    slf_status status = slf_context_run(context, read, reading);
    if (status != SLF_OK) {
        if (error)
            *error = context->error;
        slf_arena_release(&context->arena);
        return status;
    }
    *result = (opened){reading->container, context->arena};
    *container = &result->container;
    return SLF_OK;
}

slf_status slf_container_open(const slf_allocator *allocator, slf_bytes file,
                              slf_container **container, slf_error *error) {
    return open_with(read_by_content, &(container_reading){.file = file}, allocator, container,
                     error);
}

slf_status slf_container_open_raw(const slf_allocator *allocator, slf_bytes file, slf_isa isa,
                                  slf_stage stage, uint32_t entry, slf_container **container,
                                  slf_error *error) {
    container_reading reading = {
        .file = file,
        .request.program = {.isa = isa, .stage = stage, .code = file, .entry = entry}};
    return open_with(read_raw, &reading, allocator, container, error);
}

void slf_container_close(slf_container *container) {
    if (container) {
        slf_arena arena = ((opened *)container)->arena;
        slf_arena_release(&arena);
    }
}

size_t slf_container_find(slf_bytes file, size_t start) {
    // For each value of each of the first four bytes, a bit for each format that allows it.
    uint16_t allowed[4][256] = {0}, bit = 1;
    for (const slf_console *const *console = slf_consoles; *console; console++) {
        for (size_t i = 0; i < (*console)->format_count;
             i++, bit = (uint16_t)(bit << 1 | bit >> 15)) {
            const slf_container_format *format = &(*console)->formats[i];
            for (size_t at = 0; at < format->signature_size; at++)
                allowed[at][format->signature[at]] |= bit;
            for (size_t at = format->signature_size; at && at < 4; at++)
                for (size_t value = 0; value < 256; value++)
                    allowed[at][value] |= bit;
        }
    }
    for (size_t at = start; range_fits(at, 4, file.size); at++) {
        const uint8_t *bytes = file.data + at;
        if (UNLIKELY(allowed[0][bytes[0]] & allowed[1][bytes[1]] & allowed[3][bytes[3]]) &&
            format_of((slf_bytes){bytes, file.size - at}, true))
            return at;
    }
    return file.size;
}
