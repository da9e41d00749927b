// Calls the translator, the cache and the runtime, which must all link.
#include <shadelift/assembly.h>
#include <shadelift/cache.h>
#include <shadelift/vulkan.h>

int main(void) {
    static const char listing[] = ".isa nv40-vertex\n MOV o0, v0 END";
    slf_assembly *assembly;
    slf_cache *cache;
    const slf_shader *shader;
    if (slf_assemble(NULL, (slf_bytes){(const uint8_t *)listing, sizeof listing - 1}, &assembly,
                     NULL) != SLF_OK ||
        slf_cache_open(&(slf_cache_options){.folder = "shaders"}, &cache, NULL) != SLF_OK ||
        slf_cache_translate(cache, &(slf_request){.program = *assembly->programs}, &shader, NULL) !=
            SLF_OK)
        return 1;
    slf_status saved = slf_cache_flush(cache, NULL);
    slf_cache_close(cache);
    slf_assembly_release(assembly);
    slf_vulkan_device_destroy(NULL);
    return saved != SLF_OK;
}
