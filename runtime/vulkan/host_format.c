// The Vulkan formats, and what stands in for one that a device lacks.
#include "runtime/vulkan/host_format.h"

#include "base/bits.h"
#include "runtime/formats/table.h"
#include "runtime/vulkan/device.h"

#define AS(encoding) [SLF_##encoding / SLF_SNORM]
#define NUMBERS(name, suffix)                                                                   \
    AS(UNORM) = VK_FORMAT_##name##_UNORM##suffix, AS(SNORM) = VK_FORMAT_##name##_SNORM##suffix, \
    AS(UINT) = VK_FORMAT_##name##_UINT##suffix, AS(SINT) = VK_FORMAT_##name##_SINT##suffix,     \
    AS(USCALED) = VK_FORMAT_##name##_USCALED##suffix,                                           \
    AS(SSCALED) = VK_FORMAT_##name##_SSCALED##suffix
#define BYTES(name) [SLF_##name] = {NUMBERS(name, ), AS(SRGB) = VK_FORMAT_##name##_SRGB}
#define HALVES(name) [SLF_##name] = {NUMBERS(name, ), AS(FLOAT) = VK_FORMAT_##name##_SFLOAT}
#define WORDS(name)                                                                         \
    [SLF_##name] = {AS(UINT) = VK_FORMAT_##name##_UINT, AS(SINT) = VK_FORMAT_##name##_SINT, \
                    AS(FLOAT) = VK_FORMAT_##name##_SFLOAT}
// Vulkan names packed formats from the highest bit down.
#define PACKED(ours, theirs) [SLF_##ours] = {VK_FORMAT_##theirs##_UNORM_PACK16}
#define BLOCKS(ours, theirs, other)                   \
    [SLF_##ours] = {VK_FORMAT_##theirs##_UNORM_BLOCK, \
                    AS(other) = VK_FORMAT_##theirs##_##other##_BLOCK}
#define ASTC(width, height) BLOCKS(ASTC_##width##X##height, ASTC_##width##x##height, SRGB)

static const VkFormat formats[SLF_CHANNELS_COUNT][SLF_SNORM_CENTRED / SLF_SNORM + 1] = {
    BYTES(R8),
    BYTES(R8G8),
    BYTES(R8G8B8),
    BYTES(B8G8R8),
    BYTES(R8G8B8A8),
    BYTES(B8G8R8A8),
    HALVES(R16),
    HALVES(R16G16),
    HALVES(R16G16B16),
    HALVES(R16G16B16A16),
    WORDS(R32),
    WORDS(R32G32),
    WORDS(R32G32B32),
    WORDS(R32G32B32A32),
    PACKED(R5G6B5, B5G6R5),
    PACKED(B5G6R5, R5G6B5),
    PACKED(B5G5R5A1, A1R5G5B5),
    PACKED(A1B5G5R5, R5G5B5A1),
    PACKED(A4B4G4R4, R4G4B4A4),
    [SLF_R10G10B10A2] = {NUMBERS(A2B10G10R10, _PACK32)},
    [SLF_B10G10R10A2] = {NUMBERS(A2R10G10B10, _PACK32)},
    [SLF_R11G11B10] = {AS(FLOAT) = VK_FORMAT_B10G11R11_UFLOAT_PACK32},
    [SLF_R9G9B9E5] = {AS(FLOAT) = VK_FORMAT_E5B9G9R9_UFLOAT_PACK32},
    BLOCKS(BC1, BC1_RGBA, SRGB),
    BLOCKS(BC2, BC2, SRGB),
    BLOCKS(BC3, BC3, SRGB),
    BLOCKS(BC4, BC4, SNORM),
    BLOCKS(BC5, BC5, SNORM),
    [SLF_BC6H] = {AS(FLOAT) = VK_FORMAT_BC6H_UFLOAT_BLOCK, AS(SNORM) = VK_FORMAT_BC6H_SFLOAT_BLOCK},
    BLOCKS(BC7, BC7, SRGB),
    BLOCKS(ETC2_RGB, ETC2_R8G8B8, SRGB),
    BLOCKS(ETC2_RGB_A1, ETC2_R8G8B8A1, SRGB),
    BLOCKS(ETC2_RGBA, ETC2_R8G8B8A8, SRGB),
    BLOCKS(EAC_R, EAC_R11, SNORM),
    BLOCKS(EAC_RG, EAC_R11G11, SNORM),
    EACH_ASTC_SIZE(ASTC),
};

VkFormat slf_vk_same_format(slf_format format) {
    if (!slf_format_row(format)->block_bytes)
        return VK_FORMAT_UNDEFINED;
    return formats[format_channels(format)][format_encoding(format) / SLF_SNORM];
}

VkFormatProperties3 slf_vk_format_properties(const slf_vulkan_device *device, VkFormat format) {
    VkFormatProperties3 properties = {.sType = VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_3};
    VkFormatProperties2 head = {VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_2, .pNext = &properties};
    if (format)
        device->api.vkGetPhysicalDeviceFormatProperties2(device->handles.physical_device, format,
                                                         &head);
    return properties;
}

static slf_format with_encoding(slf_format format, unsigned encoding) {
    return (slf_format)((format & ~(unsigned)SLF_ENCODING_MASK) | encoding);
}

slf_format slf_vk_surface_format(slf_format format) {
    static const uint8_t with_every_bit[SLF_CHANNELS_COUNT] = {
        [SLF_R8G8B8X8] = SLF_R8G8B8A8,
        [SLF_B8G8R8X8] = SLF_B8G8R8A8,
        [SLF_R16G16B16X16] = SLF_R16G16B16A16,
        [SLF_R32G32B32X32] = SLF_R32G32B32A32,
        [SLF_B5G5R5X1] = SLF_B5G5R5A1,
        [SLF_D24X8] = SLF_D24S8,
        [SLF_X8D24] = SLF_S8D24};
    unsigned channels = format_channels(format) % SLF_CHANNELS_COUNT;
    if (with_every_bit[channels])
        format = (slf_format)(format - channels + with_every_bit[channels]);
    // Every device has an sRGB view of these. ASTC decodes to other values as sRGB.
    unsigned decoded = format_channels(slf_decoded_format(format));
    bool shares = format_encoding(format) == SLF_SRGB && channels < SLF_ASTC_4X4 &&
                  (decoded == SLF_R8G8B8A8 || decoded == SLF_B8G8R8A8);
    return shares ? with_encoding(format, SLF_UNORM) : format;
}

// A four-channel format that every device can sample and draw to, and that loses nothing.
static slf_format widened(slf_format format) {
    slf_format_info info = slf_describe_format(format);
    unsigned bits =
        MAX(MAX(info.bits[RED], info.bits[GREEN]), MAX(info.bits[BLUE], info.bits[ALPHA]));
    unsigned encoding = format_encoding(format);
    if (info.number != SLF_NUMBER_FLOAT || (bits <= 8 && encoding <= SLF_SNORM))
        return (slf_format)(encoding | (bits <= 8    ? SLF_R8G8B8A8
                                        : bits <= 16 ? SLF_R16G16B16A16
                                                     : SLF_R32G32B32A32));
    if (encoding == SLF_SRGB && bits <= 8)
        return SLF_R8G8B8A8 | SLF_SRGB;
    return SLF_FLOAT | (encoding == SLF_FLOAT && bits <= 16 ? SLF_R16G16B16A16 : SLF_R32G32B32A32);
}

static bool has_compression(const slf_vulkan_device *device, unsigned channels) {
    const VkPhysicalDeviceFeatures *on = &device->enabled.core.features;
    return channels >= SLF_ASTC_4X4   ? on->textureCompressionASTC_LDR
           : channels >= SLF_ETC2_RGB ? on->textureCompressionETC2
                                      : on->textureCompressionBC;
}

static host_format describe(const slf_vulkan_device *device, VkFormat format, slf_format stored,
                            VkImageAspectFlags aspects) {
    return (host_format){format, VK_FORMAT_UNDEFINED, stored, aspects,
                         slf_vk_format_properties(device, format).optimalTilingFeatures};
}

static host_format depth_format(const slf_vulkan_device *device, slf_format format) {
    slf_format_info info = slf_describe_format(format);
    const VkFormatFeatureFlags needed =
        VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT | VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT;
    const VkImageAspectFlags depth = VK_IMAGE_ASPECT_DEPTH_BIT;
    const VkImageAspectFlags both = depth | VK_IMAGE_ASPECT_STENCIL_BIT;
    bool is_float = format_encoding(format) == SLF_FLOAT;
    if (info.bits[RED] == 16 && !is_float)
        return describe(device, VK_FORMAT_D16_UNORM, SLF_D16, depth);
    // Every device has one of each pair.
    host_format fixed = describe(device, VK_FORMAT_D24_UNORM_S8_UINT, SLF_D24X8, both);
    host_format real = describe(device, VK_FORMAT_D32_SFLOAT_S8_UINT, SLF_D32 | SLF_FLOAT, both);
    if (!(info.aspects & SLF_ASPECT_STENCIL)) {
        fixed = describe(device, VK_FORMAT_X8_D24_UNORM_PACK32, SLF_D24X8, depth);
        real = describe(device, VK_FORMAT_D32_SFLOAT, SLF_D32 | SLF_FLOAT, depth);
    }
    bool wants_fixed = !is_float && info.bits[RED] <= 24;
    host_format first = wants_fixed ? fixed : real;
    return (first.features & needed) == needed ? first : wants_fixed ? real : fixed;
}

static bool try_color(const slf_vulkan_device *device, slf_format format,
                      VkFormatFeatureFlags needed, host_format *host) {
    *host = describe(device, slf_vk_same_format(format), format, VK_IMAGE_ASPECT_COLOR_BIT);
    if (format_encoding(format) == SLF_UNORM && format_channels(format) < SLF_ASTC_4X4) {
        VkFormat srgb = slf_vk_same_format(with_encoding(format, SLF_SRGB));
        if (slf_vk_format_properties(device, srgb).optimalTilingFeatures &
            VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT)
            host->srgb = srgb;
    }
    needed |= VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT | VK_FORMAT_FEATURE_TRANSFER_DST_BIT;
    return (host->features & needed) == needed;
}

host_format slf_vk_image_format(const slf_vulkan_device *device, slf_format format, bool is_flat) {
    slf_format_info info = slf_describe_format(format);
    if (info.aspects != SLF_ASPECT_COLOR)
        return depth_format(device, format);
    host_format host;
    format = format_unswapped(format);
    if (info.block_width > 1) {
        if (is_flat && has_compression(device, format_channels(format)) &&
            try_color(device, format, 0, &host))
            return host;
        format = slf_decoded_format(format);
        info = slf_describe_format(format);
    }
    // Copies need texels whose size is a power of two.
    bool is_drawn = format_channels(format) != SLF_R9G9B9E5 && format_encoding(format) != SLF_SNORM;
    if (info.block_bytes % 3 == 0 || format_encoding(format) >= SLF_USCALED ||
        !try_color(device, format, is_drawn ? VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT : 0, &host))
        try_color(device, widened(format), 0, &host);
    return host;
}

VkFormat slf_vk_view_format(const host_format *host, slf_format format) {
    return format_encoding(format) == SLF_SRGB && host->srgb ? host->srgb : host->format;
}

static bool feeds_vertices(const slf_vulkan_device *device, slf_format format) {
    return slf_vk_format_properties(device, slf_vk_same_format(format)).bufferFeatures &
           VK_FORMAT_FEATURE_VERTEX_BUFFER_BIT;
}

slf_format slf_vk_attribute_format(const slf_vulkan_device *device, slf_format format) {
    format = format_unswapped(format);
    if (feeds_vertices(device, format))
        return format;
    format = widened(format);
    return feeds_vertices(device, format) ? format : SLF_R32G32B32A32 | SLF_FLOAT;
}
