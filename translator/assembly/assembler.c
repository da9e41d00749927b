// Assembles each program of a listing, in a second pass too if it uses a label before its place.
#include "translator/assembly/assembler.h"

#include "base/error.h"
#include "base/hash.h"
#include "translator/assembly/instruction.h"

#include <string.h>

typedef struct label {
    scanner name;
    uint32_t address, written_address; // They differ once the label has been moved.
    section section;
    struct label *next;     // With the same hash.
    struct label *previous; // In the text.
} label;

typedef struct owned_assembly {
    slf_assembly assembly;
    slf_arena arena;
    LIST(slf_program) programs;
} owned_assembly;

// Puts the line's number before the message of an error that is filled in.
static slf_status on_this_line(slf_assembler *a, const slf_error *cause) {
    slf_fail(a->error, cause->status, "line %zu: %s", a->lines.number, cause->message);
    if (a->error)
        a->error->offset = (uint64_t)(a->statement.at - a->start);
    return cause->status;
}

slf_status slf_assembler_fail(slf_assembler *assembler, const char *format, ...) {
    slf_error cause;
    va_list values;
    va_start(values, format);
    slf_fail_with(&cause, SLF_ERROR_MALFORMED, format, values);
    va_end(values);
    return on_this_line(assembler, &cause);
}

slf_status slf_assembler_exceed(slf_assembler *assembler, int most, const char *what) {
    slf_error cause;
    slf_fail(&cause, SLF_ERROR_LIMIT, "there are more than %d %s", most, what);
    return on_this_line(assembler, &cause);
}

static uint32_t present_address(const slf_assembler *a) {
    return section_origin(&a->program, a->section) + (uint32_t)a->sections[a->section].size;
}

static uint64_t key_of(scanner name) {
    return slf_hash64(name.at, length_of(name), 0);
}

static const label *look_up(const slf_assembler *a, scanner name) {
    const label *found = map_get(&a->labels, key_of(name));
    while (found && (length_of(found->name) != length_of(name) ||
                     memcmp(found->name.at, name.at, length_of(name)) != 0))
        found = found->next;
    return found;
}

bool slf_assembler_find_label(void *assembler, scanner name, uint32_t *address) {
    slf_assembler *a = assembler;
    const label *found = look_up(a, name);
    *address = found ? found->address : 0;
    a->has_looked_up_label = true;
    a->needs_second_pass |= !found;
    return found;
}

static slf_status define_label(slf_assembler *a, scanner name) {
    const label *known = look_up(a, name);
    if (known && !a->is_second_pass)
        return slf_assembler_fail(a, "the label \"%.*s\" is defined twice", QUOTED(name));
    if (known && known->written_address != present_address(a))
        return slf_assembler_fail(a, "the place of \"%.*s\" depends on a later label",
                                  QUOTED(name));
    if (known)
        return SLF_OK;
    if (a->labels.count == MOST_LABELS)
        return slf_assembler_exceed(a, MOST_LABELS, "labels");
    label *added = arena_take(a->arena, sizeof *added);
    if (!added)
        return fail_for_memory(a->error);
    uint32_t address = present_address(a);
    *added = (label){name,         address, address, a->section, map_get(&a->labels, key_of(name)),
                     a->last_label};
    a->last_label = added;
    return slf_map_put(&a->labels, &a->arena->allocator, key_of(name), added)
               ? SLF_OK
               : fail_for_memory(a->error);
}

void slf_assembler_move_labels(slf_assembler *assembler, uint32_t distance) {
    for (label *each = assembler->last_label; each && !assembler->is_second_pass;
         each = each->previous)
        if (each->section == assembler->section && each->address == present_address(assembler))
            each->address += distance;
}

// The second pass reads again only what may have changed.
static slf_status parse_once(slf_assembler *a, isa_word *word) {
    parse_request request = {a->dialect->table,        a->operands, present_address(a),
                             slf_assembler_find_label, a,           !a->is_second_pass};
    size_t index = a->instruction_count++;
    const parsed_instruction *old = a->is_second_pass ? &a->parsed.items[index] : NULL;
    if (old && !old->has_label && old->address == request.address) {
        *word = old->word;
        return SLF_OK;
    }
    slf_error cause;
    a->has_looked_up_label = false;
    if (slf_parse_instruction(&request, word, &cause) != SLF_OK)
        return on_this_line(a, &cause);
    if (!a->is_second_pass &&
        !LIST_APPEND(&a->arena->allocator, &a->parsed,
                     (parsed_instruction){*word, request.address, a->has_looked_up_label}))
        return fail_for_memory(a->error);
    return SLF_OK;
}

static slf_status assemble_instruction(slf_assembler *a) {
    const slf_dialect *dialect = a->dialect;
    if (!dialect->table)
        return slf_assembler_fail(a, "%s programs hold only data", slf_isa_name(a->program.isa));
    if (a->section != SECTION_CODE &&
        !(a->section == SECTION_COMPANION && dialect->companion_is_code))
        return slf_assembler_fail(a, "the section %s holds only data", section_name(a->section));
    if (a->sections[a->section].size % 4)
        return slf_assembler_fail(a, "the bytes before this instruction are not whole words");
    if (dialect->before_instruction)
        TRY(dialect->before_instruction(a));
    isa_word word = {0, 0};
    TRY(parse_once(a, &word));
    return dialect->put_instruction(a, word);
}

static slf_status assemble_statement(slf_assembler *a) {
    for (const char *letter = a->statement.at; letter < a->statement.end; letter++)
        if ((*letter < ' ' && *letter != '\t') || *letter > '~')
            return slf_assembler_fail(a, "the byte 0x%02x is not plain ASCII text",
                                      (unsigned char)*letter);
    a->operands = a->statement;
    scanner rest = a->statement, name;
    while (slf_scan_name(&rest, &name) && slf_scan_text(&rest, ":")) {
        TRY(define_label(a, name));
        skip_spaces(&rest);
        a->operands = rest;
    }
    if (is_at_end(a->operands))
        return SLF_OK;
    return scan_character(&a->operands, '.') ? slf_assembler_directive(a) : assemble_instruction(a);
}

static bool scan_isa_directive(scanner *statement) {
    return peek(*statement) == '.' && slf_scan_keyword(statement, ".isa");
}

static slf_status begin_program(slf_assembler *a) {
    a->operands = a->statement;
    if (!scan_isa_directive(&a->operands))
        return slf_assembler_fail(a, "a listing starts with .isa");
    slf_isa isa = SLF_ISA_NV40_VERTEX;
    while (slf_isa_name(isa) && !slf_scan_keyword(&a->operands, slf_isa_name(isa)))
        isa++;
    if (!slf_isa_name(isa) || !is_at_end(a->operands))
        return slf_assembler_fail(a, "\"%.*s\" names no instruction set", QUOTED(a->statement));
    slf_error cause;
    if (slf_find_dialect(isa, &a->dialect, &cause) != SLF_OK)
        return on_this_line(a, &cause);
    a->program = (slf_program){.isa = isa, .stage = a->dialect->default_stage};
    a->has_entry = false;
    a->instruction_count = 0;
    a->section = SECTION_CODE;
    a->answers.count = 0;
    slf_map_release(&a->answered, &a->arena->allocator);
    for (section which = 0; which < SECTION_COUNT; which++)
        slf_buffer_clear(&a->sections[which]);
    slf_buffer_clear(&a->state);
    if (!slf_buffer_extend(&a->state, a->dialect->state_size))
        return fail_for_memory(a->error);
    memset(a->state.data, 0, a->dialect->state_size);
    return SLF_OK;
}

static bool has_run_out_of_memory(const slf_assembler *a) {
    bool failed = a->out_of_memory;
    for (section which = 0; which < SECTION_COUNT; which++)
        failed |= a->sections[which].failed;
    return failed;
}

// Runs from the present statement to the program's last.
static slf_status run_pass(slf_assembler *a) {
    TRY(begin_program(a));
    slf_status status = SLF_OK;
    for (line_reader ahead = a->lines; status == SLF_OK;) {
        scanner next, rest;
        slf_next_statement(&ahead, &next);
        rest = next;
        if (!length_of(next) || scan_isa_directive(&rest))
            break;
        a->lines = ahead;
        a->statement = next;
        status = assemble_statement(a);
        if (status == SLF_OK && a->sections[a->section].size > LARGEST_SECTION)
            status = slf_assembler_exceed(a, LARGEST_SECTION, "bytes in the section");
    }
    if (status == SLF_OK && a->has_entry)
        a->program.entry -= a->program.origin;
    bool is_last_pass = a->is_second_pass || !a->needs_second_pass;
    if (status == SLF_OK && is_last_pass && a->dialect->finish)
        status = a->dialect->finish(a);
    return has_run_out_of_memory(a) ? fail_for_memory(a->error) : status;
}

static const void *keep(slf_assembler *a, const void *data, size_t size) {
    const void *copy = size ? slf_arena_copy(a->arena, data, size) : NULL;
    a->out_of_memory |= size && !copy;
    return copy;
}

static slf_bytes keep_section(slf_assembler *a, section which) {
    const slf_buffer *bytes = &a->sections[which];
    return (slf_bytes){keep(a, bytes->data, bytes->size), bytes->size};
}

static slf_status assemble_program(slf_assembler *a, owned_assembly *result) {
    if (result->programs.count == MOST_LISTED_PROGRAMS)
        return slf_assembler_exceed(a, MOST_LISTED_PROGRAMS, "programs");
    line_reader first_line = a->lines;
    scanner first_statement = a->statement;
    slf_map_release(&a->labels, &a->arena->allocator);
    a->last_label = NULL;
    a->parsed.count = 0;
    a->is_second_pass = a->needs_second_pass = false;
    TRY(run_pass(a));
    if (a->needs_second_pass) {
        a->is_second_pass = true;
        a->lines = first_line;
        a->statement = first_statement;
        TRY(run_pass(a));
    }
    a->program.code = keep_section(a, SECTION_CODE);
    a->program.companion = keep_section(a, SECTION_COMPANION);
    a->program.constants = keep_section(a, SECTION_CONSTANTS);
    a->program.answers = keep(a, a->answers.items, a->answers.count * sizeof(slf_answer));
    a->program.answer_count = (uint32_t)a->answers.count;
    if (a->out_of_memory || !LIST_APPEND(&a->arena->allocator, &result->programs, a->program))
        return fail_for_memory(a->error);
    return SLF_OK;
}

static bool is_utf16(slf_bytes text) {
    return text.size >= 2 &&
           (memcmp(text.data, "\xff\xfe", 2) == 0 || memcmp(text.data, "\xfe\xff", 2) == 0);
}

static slf_status assemble_all(slf_assembler *a, slf_bytes text, owned_assembly *result) {
    a->lines = slf_read_lines(text);
    a->start = a->statement.at = a->lines.rest.at;
    if (is_utf16(text))
        return slf_assembler_fail(a, "the listing is UTF-16; save it as UTF-8");
    slf_next_statement(&a->lines, &a->statement);
    do
        TRY(assemble_program(a, result));
    while (slf_next_statement(&a->lines, &a->statement));
    if (a->lines.unclosed_since) {
        a->lines.number = a->lines.unclosed_since;
        return slf_assembler_fail(a, "the comment that starts here has no */");
    }
    result->assembly = (slf_assembly){result->programs.items, (uint32_t)result->programs.count};
    return SLF_OK;
}

slf_status slf_assemble(const slf_allocator *allocator, slf_bytes text, slf_assembly **assembly,
                        slf_error *error) {
    *assembly = NULL;
    owned_assembly *result = slf_allocate_zeroed(allocator, 1, sizeof *result);
    if (!result)
        return fail_for_memory(error);
    result->arena.allocator = allocator_or_default(allocator);
    slf_assembler a = {
        .arena = &result->arena, .error = error, .state.allocator = result->arena.allocator};
    for (section which = 0; which < SECTION_COUNT; which++)
        a.sections[which].allocator = result->arena.allocator;
    slf_status status = assemble_all(&a, text, result);
    for (section which = 0; which < SECTION_COUNT; which++)
        slf_buffer_release(&a.sections[which]);
    slf_buffer_release(&a.state);
    slf_release(allocator, a.parsed.items);
    slf_release(allocator, a.answers.items);
    slf_map_release(&a.answered, allocator);
    slf_map_release(&a.labels, allocator);
    if (status == SLF_OK)
        *assembly = &result->assembly;
    else
        slf_assembly_release(&result->assembly);
    return status;
}

void slf_assembly_release(slf_assembly *assembly) {
    if (!assembly)
        return;
    owned_assembly *owned = (owned_assembly *)assembly;
    slf_allocator allocator = owned->arena.allocator;
    slf_arena_release(&owned->arena);
    slf_release(&allocator, owned->programs.items);
    slf_release(&allocator, owned);
}

// A listing saved as UTF-16 counts too, so that its author is told what is wrong with it.
bool slf_is_listing(slf_bytes text) {
    if (is_utf16(text)) {
        static const char wide[] = ".\0i\0s\0a";
        for (size_t at = 2; at + sizeof wide <= text.size; at++)
            if (memcmp(text.data + at, wide, sizeof wide) == 0)
                return true;
        return false;
    }
    line_reader lines = slf_read_lines(text);
    slf_skip_to_statement(&lines);
    return scan_isa_directive(&lines.rest);
}
