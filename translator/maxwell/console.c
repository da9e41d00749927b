// What the Switch gives the rest of the translator.
#include "translator/maxwell/containers.h"
#include "translator/maxwell/lowering.h"

static uint32_t quote(const slf_program *program, uint32_t offset, uint32_t words[4]) {
    if (!range_fits(offset, WORD_SIZE, program->code.size))
        return 0;
    memcpy(words, program->code.data + offset, WORD_SIZE);
    return WORD_SIZE / 4;
}

static const slf_frontend frontend = {SLF_ISA_MAXWELL, slf_maxwell_lower_program,
                                      slf_maxwell_identify_program, quote, slf_maxwell_adopt_raw};

static const slf_container_format formats[] = {
    {"dksh", {'D', 'K', 'S', 'H'}, 4, slf_maxwell_is_dksh, slf_maxwell_read_dksh},
    {"nvn", {0x78, 0x56, 0x34, 0x12}, 4, slf_maxwell_is_nvn, slf_maxwell_read_nvn},
    {"nvn-pair", {0}, 0, slf_maxwell_is_nvn_pair, slf_maxwell_read_nvn_pair},
    {"maxwell-header", {0}, 0, slf_maxwell_is_headed, slf_maxwell_read_headed},
};

#define NAME(question, name) [SLF_ASK_MAXWELL_##question - SLF_QUESTIONS_OF_MAXWELL] = name

static const char *const question_names[] = {
    NAME(WORKGROUP_SIZE, "maxwell-workgroup-size"),
    NAME(SHARED_MEMORY, "maxwell-shared-memory"),
    NAME(LOCAL_MEMORY, "maxwell-local-memory"),
    NAME(TEXTURE_BANK, "maxwell-texture-bank"),
    NAME(TEXTURE_FORMAT, "maxwell-texture-format"),
    NAME(TEXTURE_SHAPE, "maxwell-texture-shape"),
    NAME(TEXTURE_SWIZZLE, "maxwell-texture-swizzle"),
    NAME(IS_SAMPLER, "maxwell-is-sampler"),
    NAME(LINKED_SAMPLERS, "maxwell-linked-samplers"),
    NAME(BANK_WORD, "maxwell-bank-word"),
    NAME(CODE_WORD, "maxwell-code-word"),
    NAME(ATTRIBUTE_CLASS, "maxwell-attribute-class"),
    NAME(MISSING_INPUTS, "maxwell-missing-inputs"),
    NAME(IS_UNREAD, "maxwell-is-unread"),
    NAME(LOCATION, "maxwell-location"),
    NAME(TESSELLATION, "maxwell-tessellation"),
    NAME(PATCH_WORDS, "maxwell-patch-words"),
    NAME(INPUT_PRIMITIVE, "maxwell-input-primitive"),
    NAME(PASSED_ATTRIBUTES, "maxwell-passed-attributes"),
    NAME(VERTEX_MODE, "maxwell-vertex-mode"),
    NAME(CLIPPING_OFF, "maxwell-clipping-off"),
    NAME(CULLING, "maxwell-culling"),
    NAME(CAPTURE_BUFFER, "maxwell-capture-buffer"),
    NAME(CAPTURE_LAYOUT, "maxwell-capture-layout"),
    NAME(COLOR_VARYINGS, "maxwell-color-varyings"),
    NAME(POINT_SPRITE, "maxwell-point-sprite"),
    NAME(FRAGMENT_MODE, "maxwell-fragment-mode"),
    NAME(COLOR_TARGET, "maxwell-color-target"),
    NAME(BLENDING, "maxwell-blending"),
    NAME(BLEND_PASS, "maxwell-blend-pass"),
    NAME(BLEND_CONSTANT, "maxwell-blend-constant"),
};

const slf_console slf_console_maxwell = {
    .frontends = &frontend,
    .frontend_count = 1,
    .formats = formats,
    .format_count = COUNT_OF(formats),
    .first_question = SLF_QUESTIONS_OF_MAXWELL,
    .question_names = question_names,
    .question_count = COUNT_OF(question_names),
};
