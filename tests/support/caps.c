#include "tests/support/caps.h"

#include <stdlib.h>
#include <time.h>
#ifndef _WIN32
#include <sys/resource.h>
#endif

typedef union block_header {
    size_t size;
    max_align_t alignment;
} block_header;

static void *allocate_capped(void *user, size_t size) {
    capped_allocator *scale = user;
    bool fits = size <= scale->cap && scale->bytes <= scale->cap - size;
    block_header *header = fits ? malloc(sizeof *header + size) : NULL;
    if (!header) {
        scale->refusals++;
        return NULL;
    }
    header->size = size;
    scale->bytes += size;
    size_t now = scale->bytes;
    if (now > scale->most_bytes)
        scale->most_bytes = now;
    return header + 1;
}

static void release_capped(void *user, void *memory) {
    block_header *header = (block_header *)memory - 1;
    ((capped_allocator *)user)->bytes -= header->size;
    free(header);
}

slf_allocator capped_allocator_interface(capped_allocator *scale) {
    return (slf_allocator){allocate_capped, release_capped, scale};
}

void cap_cpu_seconds(unsigned seconds) {
#ifdef _WIN32
    (void)seconds; // Windows has no such limit for a process to set on itself.
#else
    struct rlimit limit;
    assert_int_equal(getrlimit(RLIMIT_CPU, &limit), 0);
    rlim_t end = (rlim_t)(clock() / CLOCKS_PER_SEC) + seconds;
    limit.rlim_cur = end < limit.rlim_max ? end : limit.rlim_max;
    assert_int_equal(setrlimit(RLIMIT_CPU, &limit), 0);
#endif
}
