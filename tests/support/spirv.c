#include "tests/support/spirv.h"

#include "tests/support/test.h"

#include <stdio.h>
#include <stdlib.h>

#if !IS_CROSS_BUILD
#include <spirv-tools/libspirv.h>

char *spirv_fault(const slf_translation *translation) {
    spv_context context = spvContextCreate(SPV_ENV_VULKAN_1_1);
    spv_diagnostic diagnostic = NULL;
    char *fault = NULL;
    if (spvValidateBinary(context, translation->spirv, translation->spirv_size / 4, &diagnostic) !=
        SPV_SUCCESS)
        fault = strdup(diagnostic ? diagnostic->error : "not valid");
    spvDiagnosticDestroy(diagnostic);
    spvContextDestroy(context);
    return fault;
}

void assert_valid_spirv(const slf_translation *translation, const char *name) {
    char *fault = spirv_fault(translation);
    if (!fault)
        return;
    spv_context context = spvContextCreate(SPV_ENV_VULKAN_1_1);
    spv_text text = NULL;
    spvBinaryToText(context, translation->spirv, translation->spirv_size / 4,
                    SPV_BINARY_TO_TEXT_OPTION_INDENT, &text, NULL);
    fprintf(stderr, "%.20000s\n%s\n", text ? text->str : "", fault);
    spvTextDestroy(text);
    spvContextDestroy(context);
    free(fault);
    fail_msg("%s gives invalid SPIR-V", name);
}
#else
#include "cache/spirv_words.h"

char *spirv_fault(const slf_translation *translation) {
    slf_bytes spirv = {(const uint8_t *)translation->spirv, translation->spirv_size};
    bool is_good =
        slf_spirv_is_framed(spirv) && slf_spirv_is_for_stage(spirv, translation->reflection.stage);
    return is_good ? NULL : strdup("not whole instructions with the stage's entry point");
}

void assert_valid_spirv(const slf_translation *translation, const char *name) {
    char *fault = spirv_fault(translation);
    if (fault)
        fail_msg("%s: %s", name, fault);
}
#endif

size_t count_spirv_op(const slf_translation *translation, uint32_t op) {
    size_t count = 0;
    for (size_t at = 5; at < translation->spirv_size / 4; at += translation->spirv[at] >> 16)
        count += (translation->spirv[at] & 0xffff) == op;
    return count;
}
