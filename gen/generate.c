// Runs the emitters that suit a table.
#include "gen/model.h"

generated_files generate(const table *isa) {
    slf_buffer *header = new_buffer(), *code = new_buffer(), *page = new_buffer();
    EMIT(header, "// %s. Generated from isa/%s.isa.\n", isa->title, isa->file_name);
    EMIT(code, "%s#include \"isa/%s.h\"\n\n", buffer_text(header), isa->file_name);
    if (isa->registers.count) {
        emit_register_header(header, isa);
        emit_register_names(code, isa);
    } else {
        emit_header(header, isa);
        emit_decoder(code, isa);
        emit_syntax(code, isa);
        emit_reference(page, isa);
    }
    return (generated_files){header, code, page};
}
