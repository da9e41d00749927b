// Reads a table's blocks in order.
#include "gen/model.h"

// `isa NAME BITS "title"` or `registers NAME "title"`.
static void parse_heading(table *isa, const line *where) {
    string_list words = split_words(where);
    bool is_isa = words.count == 4 && equal(words.items[0], "isa");
    if (!is_isa && !(words.count == 3 && equal(words.items[0], "registers")))
        refuse(where, "a table starts with isa NAME BITS \"title\" or registers NAME \"title\"");
    isa->name = words.items[1];
    isa->bits = is_isa ? parse_number(where, words.items[2]) : 32;
    isa->title = unquote(where, words.items[words.count - 1]);
    if (isa->bits != 32 && isa->bits != 64 && isa->bits != 128)
        refuse(where, "a word has 32, 64 or 128 bits");
}

// `opcode BITS`, or `unit NAME opcode@BITS [idle=OP]`.
static void parse_unit(table *isa, const block *source) {
    const line *where = &source->head;
    string_list words = words_of_block(source);
    unit made = {.name = isa->name};
    const char *bits = words.items[1];
    if (equal(words.items[0], "unit")) {
        made.name = words.items[1];
        bits = words.count > 2 ? words.items[2] : "";
        made.idle = words.count > 3 ? words.items[3] : NULL;
        if (!skip(&bits, "opcode@") || (made.idle && !skip(&made.idle, "idle=")))
            refuse(where, "expected unit NAME opcode@BITS [idle=OP]");
    }
    made.opcode = take_place(isa, where, &bits, 0);
    if (isa->units.count == ISA_MAX_UNITS)
        refuse(where, "a word has at most %d units", ISA_MAX_UNITS);
    APPEND(&isa->units, made);
}

static void parse_view(table *isa, const block *source) {
    string_list words = words_of_block(source);
    if (!isa->units.count || words.count < 3)
        refuse(&source->head, "expected view NAME FIELD..., after an `opcode` or `unit` line");
    view made = {&source->head, words.items[1], {words.items + 2, words.count - 2, 0}};
    APPEND(&isa->units.items[isa->units.count - 1].views, made);
}

static void parse_class(table *isa, const block *source) {
    const char *name = source->head.text;
    if (!skip(&name, "class ") || strchr(name, ' '))
        refuse(&source->head, "expected class NAME, with its contents below");
    FOR_EACH(const class_row, earlier, isa->classes) {
        if (equal(earlier->name, name))
            refuse(&source->head, "there is already a class %s", name);
    }
    APPEND(&isa->classes, (class_row){name, *source});
}

static void parse_shared_text(table *isa, const block *source) {
    if (source->body_count)
        refuse(source->body, "a text continues only after a backslash");
    APPEND(&isa->texts, parse_text(&source->head));
}

static void parse_block(table *isa, const block *source, const char **section) {
    static const struct {
        const char *keyword;
        void (*parse)(table *isa, const block *source);
    } statements[] = {
        {"enum", parse_type},   {"flag", parse_type},         {"number", parse_type},
        {"class", parse_class}, {"record", parse_record},     {"text", parse_shared_text},
        {"opcode", parse_unit}, {"register", parse_register}, {"unit", parse_unit},
        {"view", parse_view},
    };
    const char *text = source->head.text;
    const char *keyword = take_name(&text);
    for (size_t i = 0; i < COUNT_OF(statements); i++) {
        if (equal(keyword, statements[i].keyword)) {
            statements[i].parse(isa, source);
            return;
        }
    }
    if (equal(keyword, "op"))
        parse_op(isa, source, *section);
    else if (equal(keyword, "section"))
        *section = unquote(&source->head, text + strspn(text, " "));
    else if (!equal(keyword, "include"))
        refuse(&source->head, "unknown statement \"%s\"", keyword);
}

table *parse_table(const char *path, const char *text) {
    block_list blocks = {0};
    read_blocks(path, text, &blocks);
    if (!blocks.count)
        refuse(NULL, "%s is empty", path);
    table *isa = NEW(table);
    const char *file_name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    isa->file_name = slice(file_name, file_name + strcspn(file_name, "."));
    add_built_in_types(isa);
    parse_heading(isa, &blocks.items[0].head);
    const char *section = "Instructions";
    for (size_t i = 1; i < blocks.count; i++)
        parse_block(isa, &blocks.items[i], &section);
    if (!isa->units.count == !isa->registers.count)
        refuse(&blocks.items[0].head, "a table holds either operations or registers");
    FOR_EACH(const unit, each, isa->units) {
        if (!each->ops.count)
            refuse(&blocks.items[0].head, "%s has no operations", each->name);
        check_overlaps(each);
    }
    return isa;
}
