#include "tests/support/digest.h"

#include "base/hash.h"

static void add(uint64_t *digest, const void *bytes, size_t size) {
    *digest = bytes ? slf_hash64(bytes, size, *digest) : *digest + 1;
}

uint64_t digest_of_draw(const slf_draw *draw, uint64_t digest) {
    const slf_vertex_layout *layout = draw->vertex_layout;
    const uint32_t vertices[] = {draw->topology, draw->index_format, draw->count, draw->base_vertex,
                                 draw->restarts};
    add(&digest, vertices, sizeof vertices);
    add(&digest, draw->targets, sizeof *draw->targets);
    add(&digest, draw->viewports->each, sizeof(slf_viewport));
    add(&digest, draw->raster, sizeof *draw->raster);
    add(&digest, draw->depth_stencil, sizeof *draw->depth_stencil);
    add(&digest, draw->blend, sizeof *draw->blend);
    add(&digest, layout->attributes, layout->attribute_count * sizeof *layout->attributes);
    add(&digest, layout->streams, layout->stream_count * sizeof *layout->streams);
    for (const slf_data *data = draw->vertex_streams;
         data < draw->vertex_streams + layout->stream_count; data++)
        add(&digest, data->bytes ? data->bytes : (const void *)&data->address,
            data->bytes ? data->size : 8);
    for (const slf_stage_state *stage = draw->stages; stage < draw->stages + SLF_DRAW_STAGE_COUNT;
         stage++) {
        add(&digest, stage->shader ? &stage->shader->key : NULL, sizeof(slf_hash));
        for (uint32_t i = 0;
             stage->shader && i < stage->shader->translation.reflection.resource_count; i++) {
            add(&digest, stage->bindings[i].data.bytes, stage->bindings[i].data.size);
            add(&digest, stage->bindings[i].texture, sizeof(slf_texture));
            add(&digest, stage->bindings[i].sampler, sizeof(slf_sampler));
        }
    }
    return digest;
}
