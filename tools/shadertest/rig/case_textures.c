// The lines of a case that make textures.
#include "base/bits.h"
#include "base/error.h"
#include "tools/common/image.h"
#include "tools/common/tool.h"
#include "tools/shadertest/rig/case.h"

#include <stdlib.h>

enum { MOST_PNG_PIXELS = 1 << 20 };

// A PNG has its own layout, so it takes only those before LEVELS.
enum { LINEAR, REPEAT, MIRROR, COMPARES, LEVELS, SIGNED, UNSIGNED, MULTISAMPLED, SINGLE, PAIR };
#define SAMPLER_OPTIONS "linear|repeat|mirror|compare"
#define SURFACE_OPTIONS SAMPLER_OPTIONS "|levels|signed|unsigned|multisampled|single|pair"

static slf_status read_options(script *reader, const char *choices, texture *shape) {
    while (script_has_word(reader)) {
        int option, comparison;
        TRY(script_choice(reader, "option", choices, &option));
        switch (option) {
        case LINEAR: shape->sampler.linear = true; break;
        case REPEAT: shape->sampler.wrap = WRAP_REPEAT; break;
        case MIRROR: shape->sampler.wrap = WRAP_MIRROR; break;
        case COMPARES:
            TRY(script_choice(reader, "comparison",
                              "never|less|equal|less-equal|greater|not-equal|greater-equal|always",
                              &comparison));
            shape->sampler.compares = true;
            shape->sampler.comparison = (uint32_t)comparison;
            break;
        case LEVELS: TRY(script_integer32(reader, "number of levels", &shape->levels)); break;
        case SIGNED: shape->number = SLF_NUMBER_SIGNED; break;
        case UNSIGNED: shape->number = SLF_NUMBER_UNSIGNED; break;
        case MULTISAMPLED: shape->multisampled = true; break;
        case SINGLE: shape->components = 1; break;
        default: shape->components = 2;
        }
    }
    return SLF_OK;
}

slf_status case_read_texture(rig *r, script *reader, uint32_t unit) {
    texture shape = {.unit = unit, .dimension = SLF_DIMENSION_2D};
    const char *path;
    rgba_image picture;
    TRY(script_path(reader, &path));
    TRY(read_options(reader, SAMPLER_OPTIONS, &shape));
    TRY(image_read_png(path, &picture, &reader->error));
    shape.size = (extent){picture.width, picture.height, 1};
    size_t pixels = (size_t)picture.width * picture.height;
    if (pixels <= MOST_PNG_PIXELS) { // The rig refuses a larger one.
        shape.words = tool_allocate(pixels, 4 * sizeof *shape.words);
        for (size_t i = 0; i < 4 * pixels; i++)
            shape.words[i] = float_bits((float)picture.pixels[i] / UINT8_MAX);
    }
    slf_status status = rig_add_texture(r, shape, &reader->error);
    free(shape.words);
    free(picture.pixels);
    return status;
}

slf_status case_read_surface(rig *r, script *reader, uint32_t unit) {
    static const slf_dimension dimensions[] = {SLF_DIMENSION_1D, SLF_DIMENSION_2D,
                                               SLF_DIMENSION_CUBE, SLF_DIMENSION_3D,
                                               SLF_DIMENSION_BUFFER};
    int position;
    TRY(script_choice(reader, "kind", "1d|2d|cube|3d|buffer|1d-array|2d-array|cube-array",
                      &position));
    size_t kind = (size_t)position;
    texture shape = {.unit = unit,
                     .dimension = dimensions[kind % COUNT_OF(dimensions)],
                     .layered = kind >= COUNT_OF(dimensions)};
    TRY(script_integer32(reader, "width", &shape.size.width));
    TRY(script_integer32(reader, "height", &shape.size.height));
    TRY(script_integer32(reader, "depth", &shape.size.depth));
    TRY(read_options(reader, SURFACE_OPTIONS, &shape));
    return rig_add_texture(r, shape, &reader->error);
}
