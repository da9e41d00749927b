// Says where a draw is rasterised otherwise than it asks. Samplers, counters and the like say so
// where they are made.
#include "runtime/vulkan/renderer.h"

static void report_lines(const slf_vulkan *vk, const slf_draw *draw) {
    const raster_key wanted = vk->draw.key.fixed.raster;
    const raster_key host = slf_vk_with_host_lines(vk->device, wanted);
    approximate_if(vk, wanted.line_mode == LINES_STEPPED && !host.line_mode,
                   "lines cover pixels by the device's own rule");
    approximate_if(vk, wanted.line_mode == LINES_SMOOTH && !host.line_mode,
                   "smooth lines have hard edges");
    approximate_if(vk, wanted.stipple_factor != host.stipple_factor, "stippled lines are solid");
    float width = draw->raster->line_width;
    approximate_if(vk, width > slf_vk_host_line_width(vk, width),
                   "wide lines are only as wide as the device allows");
    approximate_if(
        vk, draw->topology >= SLF_TOPOLOGY_QUADS && !(vk->geometry.index_style & STYLE_OUTLINES),
        "quads and polygons drawn as lines show their diagonals while faces are told apart");
}

static void report_samples(const slf_vulkan *vk, const slf_draw *draw) {
    uint32_t samples = 1u << draw->targets->samples_log2;
    approximate_if(vk, vk->pass.host_samples > samples,
                   "a count of samples that the device lacks is drawn with more");
    approximate_if(vk, vk->pass.host_samples < samples,
                   "a count of samples that the device lacks is drawn with fewer");
    approximate_if(vk, draw->raster->ignores_samples,
                   "with multisampling off, coverage is still judged at each sample");
}

void slf_vk_report_stand_ins(const slf_vulkan *vk, const slf_draw *draw) {
    const pipeline_key *key = &vk->draw.key;
    const slf_raster *raster = draw->raster;
    if (raster->discards_all)
        return;
    if (slf_vk_draws_lines(key))
        report_lines(vk, draw);
    if (key->fixed.samples.count_log2)
        report_samples(vk, draw);
    approximate_if(vk, !core_features(vk)->largePoints && slf_vk_draws_points(key),
                   "points are one pixel wide");
    approximate_if(vk,
                   key->fixed.raster.provokes_last && !vk->pipelines.can_provoke_last &&
                       key->programs[SET_OF_FRAGMENT]->has_flat_inputs &&
                       (draw->stages[SLF_STAGE_GEOMETRY].shader ||
                        key->fixed.input.topology >= SLF_TOPOLOGY_LINES_ADJACENCY),
                   "flat shading takes the first vertex of a primitive with adjacency, or of one "
                   "that a shader made");
    approximate_if(vk, !core_features(vk)->depthBiasClamp && raster->bias_clamp != 0,
                   "depth bias is not clamped");
    const uint32_t depth = 1u << DEPTH_ATTACHMENT;
    approximate_if(vk, vk->pass.other_encoding & depth,
                   "depth is tested and biased with the precision of another format");
    approximate_if(vk, vk->pass.other_encoding & ~depth,
                   "a fixed-point target is held as floats, which draws neither clamp nor round");
}
