// Puts a module together. The body is written first, since it decides what the head declares.
#include "translator/spirv/spirv.h"
#include "translator/spirv/writer.h"

enum { SPIRV_1_3 = 0x10300, DECORATION_WORDS = 3, MOST_IDS = 0x3fffff, HEAD_WORDS = 400 };

// The most that one node can add. A texture access is the largest: it has eight operands, each of
// which may be put together from four lanes that are extracted and cast, and it may declare two
// descriptors. A captured port has the most decorations.
enum {
    MOST_BODY_WORDS = 448,
    MOST_GLOBAL_WORDS = 256,
    MOST_DECORATION_WORDS = 64,
    MOST_VIEWS = 80
};

static const struct {
    SpvCapability capability;
    uint32_t feature;
    const char *extension;
} needs[] = {
#define X(NAME, capability, feature, extension) {SpvCapability##capability, feature, extension},
    SPIRV_NEEDS(X)
#undef X
};

static size_t length_of(const spirv_section *section) {
    return (size_t)(section->next - section->start);
}

static spirv_section new_section(slf_context *context, size_t words) {
    uint32_t *start = TAKE(context, uint32_t, words);
    return (spirv_section){start, start, start + words};
}

static void append(spirv_section *to, const spirv_section *from) {
    memcpy(spirv_extend(to, length_of(from)), from->start, length_of(from) * sizeof(uint32_t));
}

static NEVER_INLINE void grow(slf_context *context, spirv_section *section, size_t words) {
    if (section->next > section->end)
        slf_refuse(context, SLF_ERROR_INTERNAL, "a node took more room than any may");
    spirv_section grown = new_section(context, 2 * length_of(section) + words);
    append(&grown, section);
    *section = grown;
}

static inline void reserve(slf_context *context, spirv_section *section, size_t words) {
    if (UNLIKELY(section->end - section->next < (ptrdiff_t)words))
        grow(context, section, words);
}

void slf_spirv_make_room(spirv_writer *w, size_t nodes) {
    reserve(w->context, &w->body, nodes * MOST_BODY_WORDS);
    reserve(w->context, &w->globals, nodes * MOST_GLOBAL_WORDS);
    reserve(w->context, &w->decorations, nodes * MOST_DECORATION_WORDS);
    while (UNLIKELY(w->view_capacity - w->view_count < nodes * MOST_VIEWS))
        w->views = slf_context_grow(w->context, w->views, &w->view_capacity, sizeof *w->views);
}

// Starts an instruction whose operands are `before` words, the text, and `after` words.
static uint32_t *begin_with_text(spirv_section *out, SpvOp op, size_t before, const char *text,
                                 size_t after) {
    size_t length = strlen(text), words = length / 4 + 1;
    uint32_t *operands = spirv_begin(out, op, before + words + after);
    operands[before + words - 1] = 0;
    memcpy(operands + before, text, length + 1);
    return operands;
}

static void choose_stage_needs(spirv_writer *w) {
    static const spirv_need of_stage[SLF_STAGE_COUNT] = {NEED_SHADER, NEED_TESSELLATION,
                                                         NEED_TESSELLATION, NEED_GEOMETRY};
    spirv_needs(w, NEED_SHADER);
    spirv_needs(w, of_stage[w->module->stage]);
    if (w->relaxed)
        return;
    if (host_has(w->context, SLF_FEATURE_INF_NAN_PRESERVE))
        spirv_needs(w, NEED_KEEP_INF_NAN);
    spirv_need denormals =
        w->module->denormals == IR_DENORMALS_FLUSH ? NEED_FLUSH_DENORMALS : NEED_KEEP_DENORMALS;
    if (w->module->denormals && host_has(w->context, needs[denormals].feature))
        spirv_needs(w, denormals);
}

// Returns the host features that they come to.
static uint32_t write_capabilities(spirv_writer *w, spirv_section *out) {
    uint32_t features = 0;
    for (uint64_t left = w->needs; left; left &= left - 1) {
        PUT(out, SpvOpCapability, needs[lowest_bit(left)].capability);
        features |= needs[lowest_bit(left)].feature;
    }
    for (uint64_t left = w->needs; left; left &= left - 1)
        if (*needs[lowest_bit(left)].extension)
            begin_with_text(out, SpvOpExtension, 0, needs[lowest_bit(left)].extension, 0);
    if (w->needs >> NEED_KEEP_INF_NAN)
        begin_with_text(out, SpvOpExtension, 0, "SPV_KHR_float_controls", 0);
    if (bit_is_set(w->needs, NEED_SUBGROUPS))
        features |= w->module->stage >= SLF_STAGE_FRAGMENT ? SLF_FEATURE_SUBGROUPS
                                                           : SLF_FEATURE_VERTEX_SUBGROUPS;
    for (uint32_t left = features; left; left &= left - 1)
        slf_require(w->context, 1U << lowest_bit(left));
    return features;
}

#define MODE(...) PUT(out, SpvOpExecutionMode, ID_MAIN, __VA_ARGS__)

static void write_geometry_modes(spirv_section *out, const slf_execution *execution) {
    static const SpvExecutionMode inputs[] = {
        [SLF_PRIMITIVE_POINTS] = SpvExecutionModeInputPoints,
        [SLF_PRIMITIVE_LINES] = SpvExecutionModeInputLines,
        [SLF_PRIMITIVE_LINES_ADJACENCY] = SpvExecutionModeInputLinesAdjacency,
        [SLF_PRIMITIVE_TRIANGLES] = SpvExecutionModeTriangles,
        [SLF_PRIMITIVE_TRIANGLES_ADJACENCY] = SpvExecutionModeInputTrianglesAdjacency,
    };
    MODE(inputs[execution->input_primitive]);
    MODE(execution->output_primitive == SLF_PRIMITIVE_POINTS ? SpvExecutionModeOutputPoints
         : execution->output_primitive == SLF_PRIMITIVE_LINES
             ? SpvExecutionModeOutputLineStrip
             : SpvExecutionModeOutputTriangleStrip);
    MODE(SpvExecutionModeOutputVertices, MAX(execution->output_vertices, 1U));
    MODE(SpvExecutionModeInvocations, MAX(execution->invocations, 1U));
}

static void write_tessellator_modes(spirv_section *out, const slf_execution *execution) {
    MODE(execution->input_primitive == SLF_PRIMITIVE_LINES   ? SpvExecutionModeIsolines
         : execution->input_primitive == SLF_PRIMITIVE_QUADS ? SpvExecutionModeQuads
                                                             : SpvExecutionModeTriangles);
    MODE(execution->spacing == SLF_SPACING_FRACTIONAL_ODD    ? SpvExecutionModeSpacingFractionalOdd
         : execution->spacing == SLF_SPACING_FRACTIONAL_EVEN ? SpvExecutionModeSpacingFractionalEven
                                                             : SpvExecutionModeSpacingEqual);
    MODE(execution->clockwise ? SpvExecutionModeVertexOrderCw : SpvExecutionModeVertexOrderCcw);
    if (execution->output_primitive == SLF_PRIMITIVE_POINTS)
        MODE(SpvExecutionModePointMode);
}

static void write_modes(spirv_writer *w, spirv_section *out) {
    const slf_execution *execution = &w->module->execution;
    const uint16_t *size = execution->workgroup_size;
    switch (w->module->stage) {
    case SLF_STAGE_TESSELLATION_CONTROL:
        MODE(SpvExecutionModeOutputVertices, execution->output_vertices);
        break;
    case SLF_STAGE_TESSELLATION_EVALUATION: write_tessellator_modes(out, execution); break;
    case SLF_STAGE_GEOMETRY: write_geometry_modes(out, execution); break;
    case SLF_STAGE_FRAGMENT: MODE(SpvExecutionModeOriginUpperLeft); break;
    case SLF_STAGE_COMPUTE: MODE(SpvExecutionModeLocalSize, size[0], size[1], size[2]); break;
    default: break;
    }
    if (execution->early_fragment_tests)
        MODE(SpvExecutionModeEarlyFragmentTests);
    if (w->reflection->flags & SLF_SHADER_WRITES_DEPTH)
        MODE(SpvExecutionModeDepthReplacing);
    if (bit_is_set(w->needs, NEED_FEEDBACK))
        MODE(SpvExecutionModeXfb);
    if (bit_is_set(w->needs, NEED_INTERLOCK))
        MODE(SpvExecutionModePixelInterlockOrderedEXT);
    if (bit_is_set(w->needs, NEED_KEEP_INF_NAN))
        MODE(SpvExecutionModeSignedZeroInfNanPreserve, 32);
    if (bit_is_set(w->needs, NEED_KEEP_DENORMALS))
        MODE(SpvExecutionModeDenormPreserve, 32);
    if (bit_is_set(w->needs, NEED_FLUSH_DENORMALS))
        MODE(SpvExecutionModeDenormFlushToZero, 32);
}

static void write_entry_point(spirv_writer *w, spirv_section *out) {
    _Static_assert((int)SLF_STAGE_COMPUTE == SpvExecutionModelGLCompute, "stages are SPIR-V's");
    *begin_with_text(out, SpvOpExtInstImport, 1, "GLSL.std.450", 0) = ID_GLSL;
    PUT(out, SpvOpMemoryModel,
        bit_is_set(w->needs, NEED_ADDRESSES) ? SpvAddressingModelPhysicalStorageBuffer64
                                             : SpvAddressingModelLogical,
        SpvMemoryModelGLSL450);
    size_t count = length_of(&w->interface);
    uint32_t *operands = begin_with_text(out, SpvOpEntryPoint, 2, "main", count);
    operands[0] = w->module->stage;
    operands[1] = ID_MAIN;
    memcpy(out->next - count, w->interface.start, count * sizeof(uint32_t));
    write_modes(w, out);
}

// A decoration group would be a third the size, but it is deprecated, and crashes older validation
// layers.
static void write_exact_decorations(const spirv_section *exact, spirv_section *out) {
    uint32_t *words = spirv_extend(out, DECORATION_WORDS * length_of(exact));
    for (const spirv_id *id = exact->start, *end = exact->next; id < end; id++) {
        *words++ = DECORATION_WORDS << SpvWordCountShift | SpvOpDecorate;
        *words++ = *id;
        *words++ = SpvDecorationNoContraction;
    }
}

static void write_functions(spirv_writer *w) {
    PUT(&w->globals, SpvOpTypeVoid, ID_VOID);
    PUT(&w->globals, SpvOpTypeFunction, ID_MAIN_TYPE, ID_VOID);
    STATEMENT(w, SpvOpFunction, ID_VOID, ID_MAIN, SpvFunctionControlMaskNone, ID_MAIN_TYPE);
    spirv_label(w, ID_FIRST_LABEL);
    slf_spirv_write_body(w);
    spirv_begin(&w->body, SpvOpReturn, 0);
    spirv_begin(&w->body, SpvOpFunctionEnd, 0);
    slf_spirv_write_routines(w);
}

// The body is most of the module, so it stays where it is, and the rest goes into the room that
// was left in front of it. A body that has outgrown its place has none.
static void assemble(spirv_writer *w, const uint32_t *room, slf_translation *translation) {
    spirv_section fixed = new_section(w->context, FIXED_DECLARATION_WORDS);
    slf_spirv_declare_fixed(w, &fixed);
    spirv_section head = new_section(w->context, HEAD_WORDS + length_of(&w->interface));
    spirv_extend(&head, 5);
    translation->reflection.features = write_capabilities(w, &head);
    write_entry_point(w, &head);
    if (w->relaxed)
        w->exact.next = w->exact.start;

    size_t before = length_of(&head) + DECORATION_WORDS * length_of(&w->exact) +
                    length_of(&w->decorations) + length_of(&fixed) + length_of(&w->globals);
    bool in_place = room && before <= (size_t)(w->body.start - room);
    spirv_section out =
        in_place ? (spirv_section){w->body.start - before, w->body.start - before, w->body.end}
                 : new_section(w->context, before + length_of(&w->body));
    append(&out, &head);
    write_exact_decorations(&w->exact, &out);
    append(&out, &w->decorations);
    append(&out, &fixed);
    append(&out, &w->globals);
    if (in_place)
        out.next = w->body.next;
    else
        append(&out, &w->body);
    if (w->next_id > MOST_IDS)
        slf_refuse(w->context, SLF_ERROR_LIMIT, "the program needs more ids than SPIR-V allows");
    memcpy(out.start, (uint32_t[]){SpvMagicNumber, SPIRV_1_3, 0, w->next_id, 0},
           5 * sizeof(uint32_t));
    translation->spirv = out.start;
    translation->spirv_size = length_of(&out) * sizeof(uint32_t);
}

void slf_spirv_write(slf_context *context, const ir_module *module, slf_translation *translation) {
    size_t nodes = module->node_count, ports = module->inputs.count + module->outputs.count;
    size_t variables = ports + module->resource_count;
    spirv_writer w = {
        .next_id = ID_FIRST_FREE,
        .view_count = 1,
        .view_capacity = module->node_count + BATCH_NODES * MOST_VIEWS,
        .nodes = module->nodes,
        .live = module->live,
        .context = context,
        .module = module,
        .reflection = &translation->reflection,
        .relaxed = option_is_set(context, SLF_OPTION_RELAXED_ARITHMETIC),
    };
    slf_ir_reflect(context, module, &translation->reflection, &w.places);
    w.views = TAKE(context, spirv_view, w.view_capacity);
    w.inputs = TAKE_ZEROED(context, spirv_variable, variables);
    w.outputs = w.inputs + module->inputs.count;
    w.resources = w.inputs + ports;
    size_t room_words = HEAD_WORDS + 40 * variables + 6 * nodes;
    w.body = new_section(context, room_words + 12 * nodes + BATCH_NODES * MOST_BODY_WORDS);
    const uint32_t *room = w.body.start,
                   *body = w.body.start = w.body.next = w.body.start + room_words;
    w.globals =
        new_section(context, 16 * variables + 2 * nodes + 256 + BATCH_NODES * MOST_GLOBAL_WORDS);
    w.decorations = new_section(context, 24 * variables + BATCH_NODES * MOST_DECORATION_WORDS);
    w.exact = new_section(context, 64 + nodes);
    w.interface = new_section(context, ports);

    write_functions(&w);
    choose_stage_needs(&w);
    assemble(&w, w.body.start == body ? room : NULL, translation);
}
