// A table as the generator holds it, and the passes that read, check and write it.
#ifndef GEN_MODEL_H
#define GEN_MODEL_H

#include "gen/support.h"
#include "gen/table.h"

// A line at the margin, with the indented lines under it.
typedef struct block {
    line head;
    const line *body;
    size_t body_count;
} block;

typedef LIST(block) block_list;

typedef struct named_value {
    const char *name; // For C; NULL where the value has only a text.
    const char *text;
    uint32_t value;
} named_value;

typedef struct type {
    const char *name, *prefix;
    isa_format format;
    bool is_flag;
    uint32_t default_value, unit, bias;
    LIST(named_value) values;
} type;

// With no bits, a constant.
typedef struct field {
    const char *name;
    const type *type;
    isa_place place;
    unsigned shift;
    uint32_t value;    // The default, or the constant.
    uint64_t excluded; // A bit for each value that the type defines, but this field does not.
} field;

typedef LIST(field) field_list;

// Fields that travel together in a C struct, such as an operand's index and sign.
typedef struct record {
    const char *name;
    string_list holders; // The names that stand before the dot.
    field_list members;
} record;

typedef struct named_text {
    const char *name;
    line body;
} named_text;

typedef LIST(named_text) text_list;

// One encoding of an operation, with its classes expanded.
typedef struct form {
    const line *line;
    size_t op;
    uint32_t opcode;
    isa_word mask, match, reserved, claimed, defaults;
    field_list fields;
    text_list texts;
} form;

typedef struct op {
    const char *name, *summary, *section;
    const char *refusal; // Why it is not translated, or NULL.
    size_t first_form, form_count;
} op;

// Fields that can be read from an instruction of any operation.
typedef struct view {
    const line *line;
    const char *name;
    string_list fields;
} view;

typedef struct unit {
    const char *name, *idle;
    isa_place opcode;
    LIST(op) ops;
    LIST(form) forms;
    LIST(view) views;
} unit;

typedef struct register_row {
    const line *line;
    const char *name;
    uint32_t offset, count, stride;
    field_list fields;
} register_row;

typedef struct class_row {
    const char *name;
    block block;
} class_row;

typedef struct table {
    const char *file_name; // Without folder or extension.
    const char *name, *title;
    unsigned bits;
    LIST(const type *) types;
    LIST(record) records;
    LIST(class_row) classes;
    text_list texts;
    LIST(unit) units;
    LIST(register_row) registers;
} table;

// source.c: lines, words and numbers.
void read_blocks(const char *path, const char *text, block_list *blocks);
string_list split_words(const line *where);
string_list words_of_block(const block *source);
const char *take_name(const char **text);
uint32_t take_number(const line *where, const char **text);
uint32_t parse_number(const line *where, const char *text);
const char *unquote(const line *where, const char *text);

// fields.c: types, records and fields.
void add_built_in_types(table *isa);
void parse_type(table *isa, const block *source);
void parse_record(table *isa, const block *source);
const type *require_type(const table *isa, const line *where, const char *name);
const record *find_record(const table *isa, const char *holder);
const field *find_member(const table *isa, const char *name);
const field *find_field(const field_list *fields, const char *name);
const named_value *find_value(const type *of, uint32_t value);
uint32_t parse_value(const line *where, const type *of, const char *text);

// FIRST or FIRST-LAST, with `offset` added.
typedef struct bit_span {
    uint32_t first, last;
} bit_span;

bit_span take_span(const table *isa, const line *where, const char **text, unsigned offset);
isa_place take_place(const table *isa, const line *where, const char **text, unsigned offset);
field parse_field(const table *isa, const line *where, const char *text, unsigned offset);
isa_word encode_value(const line *where, const field *of, uint32_t value);
bool has_undefined_values(const field *of);

// forms.c: operations and their encodings.
named_text parse_text(const line *where);
void parse_op(table *isa, const block *source, const char *section);
void claim_bits(const line *where, isa_word *claimed, isa_word bits);
void check_overlaps(const unit *of);

// parse.c
table *parse_table(const char *path, const char *text);

// generate.c. A table of registers has an empty page.
typedef struct generated_files {
    slf_buffer *header, *code, *page;
} generated_files;

generated_files generate(const table *isa);

// template.c: a form's syntax, as steps.
typedef struct step {
    isa_action action;
    const char *text;
    field field;
    isa_test test;
    size_t target;
} step;

typedef LIST(step) step_list;
step_list compile_syntax(const table *isa, const unit *owner, const form *of);

// c_code.c: what the headers of instructions and of registers have in common.
const char *c_type(const table *isa, const type *of);
const char *c_word_type(const table *isa);
const char *c_bits(const table *isa, const isa_place *place, const char *word);
const char *c_value(const table *isa, const field *of, const type *as, const char *word);
void emit_header_start(slf_buffer *out, const table *isa);

// emit_*.c: one for each file that is written.
void emit_header(slf_buffer *out, const table *isa);
void emit_decoder(slf_buffer *out, const table *isa);
void emit_syntax(slf_buffer *out, const table *isa);
void emit_reference(slf_buffer *out, const table *isa);

// registers.c
void parse_register(table *isa, const block *source);
void emit_register_header(slf_buffer *out, const table *isa);
void emit_register_names(slf_buffer *out, const table *isa);

#endif
