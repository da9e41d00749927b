// The generator: any table gives code or is refused. Those of isa/ and tests/gen are good seeds.
#include "gen/model.h"
#include "tests/fuzz/fuzz.h"

#include <setjmp.h>

static jmp_buf refused;

void refuse(const line *where, const char *format, ...) {
    (void)where;
    (void)format;
    longjmp(refused, 1);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    forget_everything();
    if (!setjmp(refused)) {
        const char *text = (const char *)data;
        generate(parse_table(SOURCE_DIR "/tests/gen/fuzz.isa", slice(text, text + size)));
    }
    return 0;
}
