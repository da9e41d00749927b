// SPIRV-Tools: validation and disassembly.
#include "tools/shaderdump/spirv/spirv.h"

#include "base/bits.h"

#include <spirv-tools/libspirv.h>
#include <spirv/unified1/spirv.h>
#include <string.h>

static bool conclude(spv_result_t result, spv_context context, spv_diagnostic diagnostic,
                     slf_buffer *out) {
    if (result != SPV_SUCCESS) {
        const char *reason = diagnostic ? diagnostic->error : "it cannot be read";
        size_t length = strlen(reason);
        while (length && reason[length - 1] == '\n')
            length--;
        slf_buffer_format(out, "invalid SPIR-V: %.*s", (int)length, reason);
    }
    spvDiagnosticDestroy(diagnostic);
    spvContextDestroy(context);
    return result == SPV_SUCCESS;
}

bool spirv_validate(slf_bytes spirv, slf_buffer *out) {
    if (spirv.size % sizeof(uint32_t)) {
        slf_buffer_append_text(out, "invalid SPIR-V: its size is not a multiple of 4");
        return false;
    }
    if (spirv.size && load_be32(spirv.data) == SpvMagicNumber) {
        slf_buffer_append_text(out, "invalid SPIR-V: it is big-endian, which Vulkan does not take");
        return false;
    }
    spv_context context = spvContextCreate(SPV_ENV_VULKAN_1_1);
    spv_diagnostic diagnostic = NULL;
    spv_result_t result = spvValidateBinary(context, (const void *)spirv.data,
                                            spirv.size / sizeof(uint32_t), &diagnostic);
    return conclude(result, context, diagnostic, out);
}

bool spirv_disassemble(slf_bytes spirv, slf_buffer *out) {
    spv_context context = spvContextCreate(SPV_ENV_VULKAN_1_1);
    spv_diagnostic diagnostic = NULL;
    spv_text text = NULL;
    spv_result_t result =
        spvBinaryToText(context, (const void *)spirv.data, spirv.size / sizeof(uint32_t),
                        SPV_BINARY_TO_TEXT_OPTION_INDENT | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES,
                        &text, &diagnostic);
    if (result == SPV_SUCCESS)
        slf_buffer_append(out, text->str, text->length);
    spvTextDestroy(text);
    return conclude(result, context, diagnostic, out);
}
