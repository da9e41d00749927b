// Sampling on the CPU, by the formulas of the Vulkan specification.
#include "tools/shadertest/engine/texture.h"

#include "base/bits.h"
#include "base/error.h"

#include <math.h>

static const float farthest_texel = 0x1p30F;

// One use of a texture, with a cube's direction already turned into a layer and a place on it.
typedef struct lookup {
    texture *image;
    const sampler *filter;
    const slf_resource *resource;
    const slf_texture_use *use;
    uint32_t axes;
    float place[3], ddx[3], ddy[3];
    int32_t layer;
} lookup;

typedef struct texel {
    uint32_t words[4];
} texel;

extent texture_extent(const texture *image, uint32_t level) {
    uint32_t depth_shift = image->dimension == SLF_DIMENSION_3D ? level : 0;
    return (extent){MAX(image->size.width >> level, 1), MAX(image->size.height >> level, 1),
                    MAX(image->size.depth >> depth_shift, 1)};
}

size_t texture_words_before(const texture *image, uint32_t level) {
    size_t texels = 0;
    while (level--) {
        extent size = texture_extent(image, level);
        texels += (size_t)size.width * size.height * size.depth;
    }
    return texels * image->components;
}

static uint32_t required_texel_size(const slf_resource *resource) {
    if (resource->flags & SLF_RESOURCE_ATOMIC)
        return sizeof(uint32_t);
    return resource->kind == SLF_RESOURCE_IMAGE ? resource->size : 0;
}

uint32_t texture_components_for(const slf_resource *resource) {
    uint32_t size = required_texel_size(resource);
    return size ? (size + 3) / 4 : 4;
}

static const char *mismatch(const texture *image, const slf_resource *resource) {
    slf_dimension seen = resource->dimension;
    uint32_t layers = seen == SLF_DIMENSION_CUBE ? CUBE_FACES : 1;
    bool any_depth = seen == SLF_DIMENSION_3D || resource->flags & SLF_RESOURCE_LAYERED;
    bool is_row = seen == SLF_DIMENSION_1D || seen == SLF_DIMENSION_BUFFER;
    if (image->multisampled != ((resource->flags & SLF_RESOURCE_MULTISAMPLED) != 0))
        return image->multisampled ? "not multisampled" : "multisampled; add `multisampled`";
    if (image->multisampled && resource->kind == SLF_RESOURCE_IMAGE)
        return "a multisampled image, which no case can describe";
    if ((any_depth ? image->size.depth % layers : image->size.depth != layers) ||
        (is_row && image->size.height > 1) ||
        (seen == SLF_DIMENSION_CUBE && image->size.width != image->size.height) ||
        (image->levels > 1 && seen != image->dimension))
        return "another shape";
    uint32_t texel_size = required_texel_size(resource);
    if (texel_size && texel_size != image->components * sizeof(uint32_t))
        return texel_size == 4    ? "one word a texel; add `single`"
               : texel_size == 8  ? "two words a texel; add `pair`"
               : texel_size == 16 ? "four words a texel"
                                  : "less than a word a texel, which no case can describe";
    if (resource->flags & SLF_RESOURCE_DEPTH_COMPARE && !image->sampler.compares)
        return "depths to compare with; add `compare`";
    if (resource->number != SLF_NUMBER_FLOAT && image->sampler.linear)
        return "integers, which cannot be `linear`";
    return NULL;
}

slf_status texture_check(const texture *image, const slf_resource *resource, slf_error *error) {
    const char *reason = mismatch(image, resource);
    return reason ? slf_fail(error, SLF_ERROR_ARGUMENT, "the program sees texture %u as %s",
                             image->unit, reason)
                  : SLF_OK;
}

// NULL outside the texture.
static uint32_t *find_texel(const texture *image, uint32_t level, const int32_t at[3]) {
    if (level >= image->levels)
        return NULL;
    extent size = texture_extent(image, level);
    size_t x = (uint32_t)at[0], y = (uint32_t)at[1], z = (uint32_t)at[2];
    if (x >= size.width || y >= size.height || z >= size.depth)
        return NULL;
    return image->words + texture_words_before(image, level) +
           ((z * size.height + y) * size.width + x) * image->components;
}

static texel read_texel(const lookup *look, uint32_t level, const int32_t at[3]) {
    const uint32_t *words = find_texel(look->image, level, at);
    texel read = {0};
    if (look->image->components < 4)
        read.words[3] = look->resource->number == SLF_NUMBER_FLOAT ? float_bits(1) : 1;
    if (words)
        memcpy(read.words, words, look->image->components * sizeof *words);
    if (look->resource->flags & SLF_RESOURCE_DEPTH_COMPARE) {
        float reference = look->use->reference, depth = float_from_bits(read.words[0]);
        uint32_t outcome = reference < depth    ? PASSES_LESS
                           : reference == depth ? PASSES_EQUAL
                                                : PASSES_GREATER;
        read = (texel){{float_bits(look->filter->comparison & outcome ? 1 : 0)}};
    }
    return read;
}

static int32_t whole(float value) {
    return isnan(value) ? 0 : (int32_t)fminf(fmaxf(value, -farthest_texel), farthest_texel);
}

static int32_t wrapped(texture_wrap wrap, int32_t at, int32_t size) {
    if (wrap == WRAP_CLAMP)
        return MAX(MIN(at, size - 1), 0);
    int32_t period = wrap == WRAP_MIRROR ? 2 * size : size;
    at = (at % period + period) % period;
    return at < size ? at : period - 1 - at;
}

// The nearest texel; or one of those around the place, by a bit for each axis, and its weight.
static texel neighbour(const lookup *look, uint32_t level, bool linear, uint32_t corner,
                       float *weight) {
    extent size = texture_extent(look->image, level);
    const uint32_t sizes[3] = {size.width, size.height, size.depth};
    bool is_cube = look->resource->dimension == SLF_DIMENSION_CUBE;
    int32_t at[3] = {0, 0, look->layer};
    *weight = 1;
    for (uint32_t axis = 0; axis < look->axes; axis++) {
        float place = look->place[axis] * (float)sizes[axis] - (linear ? 0.5F : 0);
        float fraction = place - floorf(place);
        bool is_far = bit_is_set(corner, axis);
        *weight *= is_far ? fraction : 1 - fraction;
        at[axis] = wrapped(is_cube ? WRAP_CLAMP : look->filter->wrap,
                           whole(floorf(place)) + is_far + look->use->offset[axis] % 64,
                           (int32_t)sizes[axis]);
    }
    return read_texel(look, level, at);
}

static void add_filtered(const lookup *look, uint32_t level, float share, float sum[4]) {
    for (uint32_t corner = 0; corner < 1U << look->axes && share > 0; corner++) {
        float weight;
        texel read = neighbour(look, level, true, corner, &weight);
        for (uint32_t i = 0; i < 4; i++)
            sum[i] += share * weight * float_from_bits(read.words[i]);
    }
}

static void project_onto_face(lookup *look) {
    // For each face, the axis and sign of s, then of t.
    static const struct {
        uint8_t axis;
        int8_t sign;
    } faces[CUBE_FACES][2] = {{{2, -1}, {1, -1}}, {{2, 1}, {1, -1}}, {{0, 1}, {2, 1}},
                              {{0, 1}, {2, -1}},  {{0, 1}, {1, -1}}, {{0, -1}, {1, -1}}};
    const float *direction = look->use->coordinates, *ddx = look->use->ddx, *ddy = look->use->ddy;
    uint32_t major = fabsf(direction[1]) >= fabsf(direction[0]);
    major = fabsf(direction[2]) >= fabsf(direction[major]) ? 2 : major;
    uint32_t face = 2 * major + (direction[major] < 0);
    for (uint32_t i = 0; i < 2; i++) {
        uint32_t axis = faces[face][i].axis;
        float scale = 0.5F * (float)faces[face][i].sign / fabsf(direction[major]);
        float slope = direction[axis] / direction[major];
        look->place[i] = direction[axis] * scale + 0.5F;
        look->ddx[i] = (ddx[axis] - slope * ddx[major]) * scale;
        look->ddy[i] = (ddy[axis] - slope * ddy[major]) * scale;
    }
    look->axes = 2;
    look->layer = look->layer * CUBE_FACES + (int32_t)face;
}

static uint32_t layer_count(const lookup *look) {
    bool is_cube = look->resource->dimension == SLF_DIMENSION_CUBE;
    return look->image->size.depth / (is_cube ? CUBE_FACES : 1);
}

static void locate(lookup *look) {
    const slf_texture_use *use = look->use;
    memcpy(look->place, use->coordinates, sizeof look->place);
    memcpy(look->ddx, use->ddx, sizeof look->ddx);
    memcpy(look->ddy, use->ddy, sizeof look->ddy);
    if (look->resource->flags & SLF_RESOURCE_LAYERED)
        look->layer = wrapped(WRAP_CLAMP, whole(nearbyintf(use->coordinates[look->axes])),
                              (int32_t)layer_count(look));
    if (look->resource->dimension == SLF_DIMENSION_CUBE)
        project_onto_face(look);
}

static float raw_lod(const lookup *look) {
    const extent *size = &look->image->size;
    const float sizes[3] = {(float)size->width, (float)size->height, (float)size->depth};
    float across = 0, down = 0;
    for (uint32_t axis = 0; axis < look->axes; axis++) {
        across = hypotf(across, look->ddx[axis] * sizes[axis]);
        down = hypotf(down, look->ddy[axis] * sizes[axis]);
    }
    return look->use->lod + (look->use->has_gradients ? log2f(fmaxf(across, down)) : 0);
}

static float chosen_level(const lookup *look) {
    float lod = fmaxf(raw_lod(look), fmaxf(look->use->least_lod, 0));
    lod = fminf(lod, (float)(look->image->levels - 1));
    return look->filter->linear ? lod : fabsf(ceilf(lod - 0.5F));
}

static texel sample(const lookup *look) {
    float level = chosen_level(look), fraction = level - floorf(level), sum[4] = {0};
    if (!look->filter->linear)
        return neighbour(look, (uint32_t)level, false, 0, &fraction);
    add_filtered(look, (uint32_t)level, 1 - fraction, sum);
    add_filtered(look, (uint32_t)level + 1, fraction, sum);
    return (texel){
        {float_bits(sum[0]), float_bits(sum[1]), float_bits(sum[2]), float_bits(sum[3])}};
}

static texel gather(const lookup *look) {
    static const uint32_t corners[4] = {2, 3, 1, 0};
    bool compares = look->resource->flags & SLF_RESOURCE_DEPTH_COMPARE;
    uint32_t component = compares ? 0 : look->use->gathered_component % 4;
    texel gathered;
    float weight;
    for (uint32_t i = 0; i < 4; i++)
        gathered.words[i] = neighbour(look, 0, true, corners[i], &weight).words[component];
    return gathered;
}

// A cube image's third coordinate already counts faces.
static void name_texel(const lookup *look, int32_t at[3]) {
    for (uint32_t axis = 0; axis < look->axes; axis++)
        at[axis] = (int32_t)((uint32_t)look->use->texel[axis] + (uint32_t)look->use->offset[axis]);
    if (look->resource->flags & SLF_RESOURCE_LAYERED && look->axes < 3)
        at[2] = look->use->texel[look->axes];
}

static texel measure(const lookup *look) {
    extent size = texture_extent(look->image, MIN((uint32_t)look->use->level, 31));
    texel sizes = {{size.width, size.height, size.depth}};
    if (look->resource->flags & SLF_RESOURCE_LAYERED)
        sizes.words[MIN(look->axes, 2)] = layer_count(look);
    return sizes;
}

void texture_use(texture *image, const sampler *filter, const slf_resource *resource,
                 const slf_texture_use *use, uint32_t value[4]) {
    bool is_solid =
        resource->dimension == SLF_DIMENSION_3D || resource->dimension == SLF_DIMENSION_CUBE;
    lookup look = {image, filter, resource, use,
                   .axes = is_solid ? 3 : 1 + (resource->dimension == SLF_DIMENSION_2D)};
    int32_t at[3] = {0};
    name_texel(&look, at);
    locate(&look);
    texel result = {0};
    switch (use->operation) {
    case SLF_TEXTURE_SAMPLE: result = sample(&look); break;
    case SLF_TEXTURE_GATHER: result = gather(&look); break;
    case SLF_TEXTURE_FETCH:
        result = read_texel(&look, image->multisampled ? 0 : (uint32_t)use->level, at);
        break;
    case SLF_TEXTURE_STORE:
        if (find_texel(image, 0, at))
            memcpy(find_texel(image, 0, at), value, image->components * sizeof *value);
        return;
    case SLF_TEXTURE_QUERY_SIZE: result = measure(&look); break;
    case SLF_TEXTURE_QUERY_LEVELS: result.words[0] = image->levels; break;
    case SLF_TEXTURE_QUERY_SAMPLES:
        result.words[0] = image->multisampled ? TEXTURE_SAMPLES : 1;
        break;
    case SLF_TEXTURE_QUERY_LOD:
        result = (texel){{float_bits(chosen_level(&look)), float_bits(raw_lod(&look))}};
        break;
    }
    memcpy(value, &result, sizeof result);
}
