// The directives in which a scene acts as the guest's CPU, and maps or writes memory.
#include "base/bits.h"
#include "base/error.h"
#include "base/file.h"
#include "tools/scene/player.h"

#include <inttypes.h>
#include <stdlib.h>

static bool is_tracking(const player *scene) {
    return scene->options->flags & SLF_GPU_TRACKING;
}

slf_status read_address(script *line, slf_address *address) {
    int space;
    uint64_t offset;
    TRY(script_choice(line, "space", "local|main|label|effective|gpu|phys|virt", &space));
    TRY(script_integer(line, "address", slf_address_offset(UINT64_MAX), &offset));
    *address = slf_address_in((slf_space)(SLF_SPACE_RSX_LOCAL + space), offset);
    return SLF_OK;
}

static slf_status fail_unmapped(player *scene, slf_range range) {
    return script_fail(&scene->line, "the %" PRIu64 " bytes at 0x%" PRIx64 " are not all mapped",
                       range.size, slf_address_offset(range.address));
}

slf_status read_guest(player *scene, slf_range range, uint8_t **bytes) {
    if (range.size > scene->memory.allocated)
        return fail_unmapped(scene, range);
    if (is_tracking(scene))
        TRY(slf_gpu_cpu_will_read(scene->gpu, range, &scene->line.error));
    *bytes = tool_allocate((size_t)range.size + 1, 1);
    if (memory_read(&scene->memory, range, *bytes))
        return SLF_OK;
    free(*bytes);
    return fail_unmapped(scene, range);
}

static slf_status write_guest(player *scene, slf_address address, slf_bytes bytes) {
    slf_range range = {address, bytes.size};
    if (scene->repeat == 1) {
        if (memory_holds(&scene->memory, address, bytes))
            return SLF_OK;
        TOOL_APPEND(&scene->changing_lines, scene->line.line);
    }
    if (!memory_write(&scene->memory, address, bytes))
        return fail_unmapped(scene, range);
    if (is_tracking(scene))
        slf_gpu_cpu_wrote(scene->gpu, range);
    return SLF_OK;
}

// The GPU looks for holes a page at a time, so it hears only of the parts that are mapped.
static slf_status tell_of_unmapping(player *scene, slf_range range) {
    slf_space space = slf_address_space(range.address);
    for (size_t i = 0; i < scene->memory.regions.count; i++) {
        slf_range old = scene->memory.regions.items[i].range;
        if (space == SLF_SPACE_PICA_VIRTUAL &&
            slf_address_space(old.address) == SLF_SPACE_PICA_PHYSICAL)
            old.address = slf_address_in(space, old.address);
        slf_address begin = MAX(old.address, range.address);
        slf_address end = MIN(old.address + old.size, range.address + range.size);
        if (begin < end)
            TRY(slf_gpu_will_unmap(scene->gpu, (slf_range){begin, end - begin},
                                   &scene->line.error));
    }
    return SLF_OK;
}

slf_status perform_map(player *scene, bool is_alias) {
    script *line = &scene->line;
    slf_range range;
    slf_address original = 0;
    TRY(read_address(line, &range.address));
    TRY(script_integer(line, "size", slf_address_offset(~range.address), &range.size));
    if (is_alias)
        TRY(read_address(line, &original));
    TRY(script_end_of_line(line));
    if (is_tracking(scene))
        TRY(tell_of_unmapping(scene, range));
    if (is_alias && !memory_alias(&scene->memory, range, original))
        return script_fail(line, "an alias must show part of one mapping");
    if (!is_alias && !memory_map(&scene->memory, range))
        return script_fail(line, "there is no room for %" PRIu64 " more bytes", range.size);
    return SLF_OK;
}

static slf_status load_part(player *scene, slf_address address, slf_bytes file) {
    script *line = &scene->line;
    uint64_t offset = 0, size = file.size;
    if (script_has_word(line)) {
        TRY(script_integer(line, "offset in the file", file.size, &offset));
        TRY(script_integer(line, "size", file.size - offset, &size));
    }
    TRY(script_end_of_line(line));
    return size ? write_guest(scene, address, (slf_bytes){file.data + offset, (size_t)size})
                : SLF_OK;
}

slf_status perform_load(player *scene) {
    slf_address address;
    const char *path;
    slf_bytes file;
    TRY(read_address(&scene->line, &address));
    TRY(script_path(&scene->line, &path));
    TRY(slf_path_map(path, &file, &scene->line.error));
    slf_status status = load_part(scene, address, file);
    slf_file_unmap(file);
    return status;
}

slf_status perform_write(player *scene) {
    slf_address address;
    slf_bytes bytes;
    TRY(read_address(&scene->line, &address));
    TRY(script_hex_bytes(&scene->line, &bytes));
    return write_guest(scene, address, bytes);
}

slf_status digest_memory(player *scene) {
    for (size_t i = 0; i < scene->memory.regions.count; i++) {
        slf_range range = scene->memory.regions.items[i].range;
        if (is_tracking(scene))
            TRY(slf_gpu_cpu_will_read(scene->gpu, range, &scene->line.error));
        scene->result.memory_digest =
            memory_digest(&scene->memory, range, scene->result.memory_digest);
    }
    return SLF_OK;
}
