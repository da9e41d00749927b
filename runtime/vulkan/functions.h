// The Vulkan functions that we call. They are loaded for each device, which skips the loader's
// dispatch and works with whatever the embedder links.
#ifndef RUNTIME_VULKAN_FUNCTIONS_H
#define RUNTIME_VULKAN_FUNCTIONS_H

#include <vulkan/vulkan_core.h>

// clang-format off
#define INSTANCE_FUNCTIONS(F) \
    F(vkEnumerateDeviceExtensionProperties) F(vkGetDeviceProcAddr) F(vkGetPhysicalDeviceFeatures2) \
    F(vkGetPhysicalDeviceFormatProperties2) F(vkGetPhysicalDeviceImageFormatProperties) \
    F(vkGetPhysicalDeviceMemoryProperties) F(vkGetPhysicalDeviceProperties) \
    F(vkGetPhysicalDeviceProperties2)

#define DEVICE_FUNCTIONS(F) \
    F(vkAllocateCommandBuffers) F(vkAllocateDescriptorSets) F(vkAllocateMemory) \
    F(vkBeginCommandBuffer) F(vkBindBufferMemory) F(vkBindImageMemory) F(vkCmdBeginQuery) \
    F(vkCmdBeginRendering) F(vkCmdBindDescriptorSets) F(vkCmdBindIndexBuffer) F(vkCmdBindPipeline) \
    F(vkCmdBindVertexBuffers2) F(vkCmdBlitImage) F(vkCmdClearAttachments) F(vkCmdClearColorImage) \
    F(vkCmdClearDepthStencilImage) F(vkCmdCopyBuffer) F(vkCmdCopyBufferToImage) F(vkCmdCopyImage) \
    F(vkCmdCopyImageToBuffer) F(vkCmdDispatch) F(vkCmdDraw) F(vkCmdDrawIndexed) F(vkCmdEndQuery) \
    F(vkCmdEndRendering) F(vkCmdFillBuffer) F(vkCmdPipelineBarrier2) \
    F(vkCmdResetQueryPool) F(vkCmdSetBlendConstants) F(vkCmdSetCullMode) F(vkCmdSetDepthBias) \
    F(vkCmdSetDepthBiasEnable) F(vkCmdSetDepthBounds) F(vkCmdSetDepthBoundsTestEnable) \
    F(vkCmdSetDepthCompareOp) F(vkCmdSetDepthTestEnable) F(vkCmdSetDepthWriteEnable) \
    F(vkCmdSetFrontFace) F(vkCmdSetLineWidth) F(vkCmdSetPrimitiveRestartEnable) \
    F(vkCmdSetPrimitiveTopology) F(vkCmdSetRasterizerDiscardEnable) F(vkCmdSetScissorWithCount) \
    F(vkCmdSetStencilCompareMask) F(vkCmdSetStencilOp) F(vkCmdSetStencilReference) \
    F(vkCmdSetStencilTestEnable) F(vkCmdSetStencilWriteMask) F(vkCmdSetViewportWithCount) \
    F(vkCreateBuffer) F(vkCreateBufferView) F(vkCreateCommandPool) F(vkCreateComputePipelines) \
    F(vkCreateDescriptorPool) F(vkCreateDescriptorSetLayout) F(vkCreateGraphicsPipelines) \
    F(vkCreateImage) F(vkCreateImageView) F(vkCreatePipelineCache) F(vkCreatePipelineLayout) \
    F(vkCreateQueryPool) F(vkCreateSampler) F(vkCreateSemaphore) F(vkCreateShaderModule) \
    F(vkDestroyBuffer) F(vkDestroyBufferView) F(vkDestroyCommandPool) F(vkDestroyDescriptorPool) \
    F(vkDestroyDescriptorSetLayout) F(vkDestroyImage) F(vkDestroyImageView) F(vkDestroyPipeline) \
    F(vkDestroyPipelineCache) F(vkDestroyPipelineLayout) F(vkDestroyQueryPool) F(vkDestroySampler) \
    F(vkDestroySemaphore) F(vkDestroyShaderModule) F(vkEndCommandBuffer) F(vkFreeMemory) \
    F(vkGetBufferDeviceAddress) F(vkGetBufferMemoryRequirements) F(vkGetImageMemoryRequirements) \
    F(vkGetDescriptorSetLayoutSupport) \
    F(vkGetPipelineCacheData) F(vkGetQueryPoolResults) F(vkGetSemaphoreCounterValue) \
    F(vkMapMemory) F(vkQueueSubmit2) F(vkResetCommandPool) F(vkResetDescriptorPool) \
    F(vkUpdateDescriptorSets) F(vkWaitSemaphores)

// NULL where their extension is off.
#define EXTENSION_FUNCTIONS(F) \
    F(vkCmdBeginQueryIndexedEXT) F(vkCmdBeginTransformFeedbackEXT) \
    F(vkCmdBindTransformFeedbackBuffersEXT) F(vkCmdEndQueryIndexedEXT) \
    F(vkCmdEndTransformFeedbackEXT) \
    F(vkCmdSetColorBlendEnableEXT) F(vkCmdSetColorBlendEquationEXT) F(vkCmdSetColorWriteMaskEXT) \
    F(vkCmdSetDepthClampEnableEXT) \
    F(vkCmdSetPolygonModeEXT) F(vkCmdSetVertexInputEXT)
// clang-format on

#define DECLARE_FUNCTION(name) PFN_##name name;

typedef struct vulkan_functions {
    INSTANCE_FUNCTIONS(DECLARE_FUNCTION)
    DEVICE_FUNCTIONS(DECLARE_FUNCTION)
    EXTENSION_FUNCTIONS(DECLARE_FUNCTION)
} vulkan_functions;

#endif
