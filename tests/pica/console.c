#include "tests/pica/console.h"

#include "base/hash.h"
#include "tests/support/programs.h"

#include <shadelift/assembly.h>
#include <stdlib.h>

console *c;

static uint8_t *find(uint32_t address, bool is_virtual, uint64_t *size) {
    struct memory *m = &c->memory;
    const struct {
        uint32_t physical, virtual, size;
        uint8_t *bytes;
    } regions[] = {
        {VRAM, VRAM_VIRTUAL, SEAM, m->low_vram},
        {VRAM + SEAM, VRAM_VIRTUAL + SEAM, VRAM_SIZE - SEAM, m->high_vram},
        {FCRAM, LINEAR, FCRAM_SIZE, m->fcram},
        {0, HEAP, HEAP_SIZE, m->heap},
        {0, READ_ONLY, SLF_GSP_PAGE_SIZE, m->read_only},
        {0, PAGE, SLF_GSP_PAGE_SIZE, m->page},
        {0, PAGE_ALIAS, SLF_GSP_PAGE_SIZE, m->page},
    };
    for (size_t i = 0; i < COUNT_OF(regions); i++) {
        uint32_t first = is_virtual ? regions[i].virtual : regions[i].physical;
        if (first && address - first < regions[i].size) {
            *size = regions[i].size - (address - first);
            return regions[i].bytes + (address - first);
        }
    }
    return NULL;
}

static void *map(void *user, slf_address address, slf_access access, uint64_t *size) {
    (void)user;
    uint64_t offset = slf_address_offset(address);
    if (offset > UINT32_MAX || (access == SLF_ACCESS_WRITE && offset < HEAP))
        return NULL;
    return find((uint32_t)offset, slf_address_space(address) == SLF_SPACE_PICA_VIRTUAL, size);
}

uint8_t *byte_at(uint32_t address) {
    uint64_t size;
    uint8_t *byte = find(address, true, &size);
    return byte ? byte : find(address, false, &size);
}

void put_bytes(uint32_t address, const void *bytes, size_t size) {
    for (uint32_t i = 0; i < size; i++)
        *byte_at(address + i) = ((const uint8_t *)bytes)[i];
}

uint64_t memory_hash(void) {
    return slf_hash64(&c->memory, sizeof c->memory, 0);
}

static void note_interrupt(void *user, const slf_interrupt *interrupt) {
    (void)user;
    c->interrupts[strlen(c->interrupts) % (MOST_LOGGED - 1)] = (char)('0' + interrupt->kind);
}

static void note_frame(void *user, const slf_frame *frame) {
    (void)user;
    c->frames[c->frame_count++ % MOST_LOGGED] = *frame;
}

static void note_skip(void *user, const slf_error *why) {
    (void)user;
    c->skipped = *why;
}

static void note_approximation(void *user, const char *why) {
    (void)user;
    c->approximated = why;
}

static void observe(void *user, slf_event event) {
    (void)user;
    c->method_count += event.kind == SLF_EVENT_METHOD;
    c->draw_count += event.kind == SLF_EVENT_DRAW;
    if (event.kind == SLF_EVENT_DRAW && c->on_draw)
        c->on_draw(event.draw);
}

static uint32_t open_page(void *user) {
    (void)user;
    return c->has_no_handles ? 0 : PAGE_HANDLE;
}

static bool keep_event(void *user, uint32_t handle) {
    (void)user;
    c->event_references += handle == EVENT_HANDLE;
    return handle == EVENT_HANDLE;
}

static void drop_event(void *user) {
    (void)user;
    c->event_references--;
}

static void signal_event(void *user) {
    (void)user;
    c->signals++;
}

static void wrote_page(void *user) {
    (void)user;
    c->page_writes++;
}

bool try_power_on(slf_gpu_parameters parameters) {
    c = calloc(1, sizeof *c);
    assert_non_null(c);
    parameters.memory = (slf_guest_memory){map, .user = c};
    parameters.callbacks = (slf_gpu_callbacks){
        NULL, note_interrupt, note_frame, note_skip, note_approximation, observe, c};
    slf_gsp_parameters service = {c->memory.page, open_page,  keep_event, drop_event,
                                  signal_event,   wrote_page, c};
    if (slf_gpu_create(&parameters, &c->gpu, NULL) == SLF_OK &&
        slf_pica_create(c->gpu, &c->pica, NULL) == SLF_OK &&
        slf_gsp_create(c->pica, &service, &c->gsp, NULL) == SLF_OK)
        return true;
    power_off();
    return false;
}

int set_up_console(void **state) {
    (void)state;
    return !try_power_on((slf_gpu_parameters){0});
}

int tear_down_console(void **state) {
    (void)state;
    power_off();
    return 0;
}

void power_off(void) {
    slf_gsp_destroy(c->gsp);
    slf_pica_destroy(c->pica);
    if (c->gpu)
        slf_gpu_destroy(c->gpu);
    int references = c->event_references;
    free(c);
    assert_int_equal(references, 0);
}

// ---- The service

slf_status try_request(uint64_t session, const uint32_t *words, size_t count) {
    uint32_t buffer[SLF_GSP_BUFFER_WORDS] = {0};
    memcpy(buffer, words, count * sizeof *words);
    slf_status status = slf_gsp_request(c->gsp, session, buffer, &c->error);
    if (status != SLF_OK)
        assert_memory_equal(buffer, words, count * sizeof *words);
    else if (words[0] != 0x00130042)
        assert_memory_equal(buffer, ((uint32_t[]){(words[0] & 0xffff0000) | 0x40, 0}), 8);
    return status;
}

void start_service(void) {
    REQUEST(0x00160042, 0, 0, 0xffff8001);
    REQUEST(0x00130042, 1, 0, EVENT_HANDLE);
}

void queue_gx(const uint32_t *words, size_t count) {
    uint8_t *header = c->memory.page + 0x800,
            *slot = header + 32 * (1 + (header[0] + header[1]) % 15);
    memcpy(memset(slot, 0, 32), words, count * sizeof *words);
    header[1]++;
}

// ---- Command lists

void write_masked(uint32_t offset, uint32_t mask, bool counts_up, const uint32_t *values,
                  size_t count) {
    uint8_t *to = c->memory.fcram + c->list_end;
    store_le32(to, values[0]);
    store_le32(to + 4,
               (uint32_t)counts_up << 31 | (uint32_t)(count - 1) << 20 | mask << 16 | offset);
    memcpy(to + 8, values + 1, (count - 1) * sizeof *values);
    c->list_end += 8 + 8 * (uint32_t)(count / 2);
}

uint32_t float24(float value) {
    uint32_t bits = float_bits(value);
    return value == 0 ? 0 : bits >> 31 << 23 | ((bits & 0x7fffffff) - (64U << 23)) >> 7;
}

void write_vector(uint32_t offset, float x, float y, float z, float w) {
    WRITE(offset, float24(w) << 8 | float24(z) >> 16, float24(z) << 16 | float24(y) >> 8,
          float24(y) << 24 | float24(x));
}

void write_program(const char *listing) {
    slf_assembly *assembly = assemble(listing);
    const slf_program *program = assembly->programs;
    uint32_t unit = program->stage == SLF_STAGE_VERTEX ? 0x30 : 0, words[128];
    WRITE(0x29b + unit, 0);
    write_masked(0x29c + unit, 15, false, memcpy(words, program->code.data, program->code.size),
                 program->code.size / 4);
    WRITE(0x2a5 + unit, 0);
    write_masked(0x2a6 + unit, 15, false,
                 memcpy(words, program->companion.data, program->companion.size),
                 program->companion.size / 4);
    slf_assembly_release(assembly);
}

void write_plain_state(void) {
    WRITE(0x11d, VRAM >> 3, 1 << 24 | 63 << 12 | 64);
    WRITE(0x113, 15);
    WRITE(0x107, 15 << 8);
    WRITE(0x102, 3);
    WRITE(0x041, float24(32), 0, float24(32));
    WRITE(0x04d, float24(-1), 0, 2, 0x03020100, 0x0b0a0908);
    WRITE(0x06d, 1);
    WRITE(0x1c6, 1);
    WRITE(0x242, 1);
    WRITE(0x2b9, 1, 0, 0x10, 0, 3);
    write_program(".isa pica\n mov o0, v0\n mov o1, v1\n end");
}

slf_run_state try_submit(slf_run *run) {
    WRITE(0x010, 0x12345678);
    uint32_t start = c->list_start;
    c->list_start = c->list_end;
    slf_run_state state = slf_pica_submit(c->pica, FCRAM + start, c->list_end - start, run);
    return state == SLF_RUN_IN_FLIGHT ? slf_gpu_wait(c->gpu, run) : state;
}

void submit(void) {
    slf_run run;
    if (try_submit(&run) != SLF_RUN_DONE)
        fail_msg("%s", run.fault.message);
}
