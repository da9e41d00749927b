// The corpus's vertex, fragment and compute programs, on seeded inputs: Vulkan against the
// interpreter with optimisation off.
//
// A program of exact operations must give the same bits. In the others an approximation's error
// may grow without limit, so the interpreter also runs on nudged inputs, and each result may differ
// by some times as much as that moves it.
#include "tests/translator/maxwell/programs.h"
#include "tools/shadertest/rig/adapter.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LOOP_LIMIT = 300,
    SEEDS = 24,
    BUFFER_WORDS = 4096,
    MOST_RESULTS = 8 * BUFFER_WORDS,
    SIDE = 4,
    NUDGES = 4
};

#define LEAST_TOLERANCE 1e-4F
#define NUDGE 0x1p-17F
#define NUDGE_MARGIN 4

typedef struct comparison {
    const char *command, *only;
    rig *interpreter, *vulkan;
    slf_translator *translator;
    size_t programs, exact_programs, idle_programs, values, loose_values, failures;
} comparison;

typedef struct trial {
    rig *r;
    const slf_reflection *reflection;
    uint64_t seed, nudge_seed; // No nudge if that is 0.
    uint32_t results[MOST_RESULTS];
    size_t result_count;
    char name[32];
} trial;

// Zeros stand for integers and switches. As floats, the other values are positive and near 1.
static void fill(trial *t, uint32_t *words, size_t count, uint32_t zeros_in_eight) {
    for (size_t i = 0; i < count; i++) {
        float value = 0.125F + (float)random_below(&t->seed, 1 << 20) * 0x1p-20F;
        if (t->nudge_seed)
            value *= random_below(&t->nudge_seed, 2) ? 1 + NUDGE : 1 - NUDGE;
        words[i] = random_below(&t->seed, 8) < zeros_in_eight ? 0 : float_bits(value);
    }
}

static void set(trial *t, const char *name, const uint32_t *words, size_t count) {
    slf_error error;
    assert_ok(rig_set(t->r, name, words, count, &error), error);
}

static void collect(trial *t, const char *name, size_t count) {
    slf_error error;
    assert_true(t->result_count + count <= MOST_RESULTS);
    assert_ok(rig_get(t->r, name, t->results + t->result_count, count, &error), error);
    t->result_count += count;
}

// It lasts until the next.
#define NAME(t, ...) (snprintf((t)->name, sizeof(t)->name, __VA_ARGS__), (t)->name)

static uint32_t address_of(const slf_resource *buffer) {
    return buffer->source.offset << 16;
}

static uint32_t unit_of(const slf_resource *image) {
    return image->source.offset / 4;
}

static extent size_of(const slf_resource *image) {
    bool is_deep = image->dimension == SLF_DIMENSION_3D || image->flags & SLF_RESOURCE_LAYERED;
    bool is_flat = image->dimension == SLF_DIMENSION_1D || image->dimension == SLF_DIMENSION_BUFFER;
    return (extent){SIDE, is_flat ? 1 : SIDE,
                    image->dimension == SLF_DIMENSION_CUBE ? CUBE_FACES
                    : is_deep                              ? SIDE
                                                           : 1};
}

static void add_texture(trial *t, const slf_resource *image) {
    uint32_t words[SIDE * SIDE * CUBE_FACES * 4];
    fill(t, words, COUNT_OF(words), 0);
    texture shape = {
        .unit = unit_of(image),
        .dimension = image->dimension,
        .layered = image->flags & SLF_RESOURCE_LAYERED,
        .number = image->number,
        .size = size_of(image),
        .levels = 1,
        .components = texture_components_for(image),
        .sampler = {.compares = image->flags & SLF_RESOURCE_DEPTH_COMPARE,
                    .comparison = PASSES_LESS},
        .words = words,
    };
    slf_error error;
    assert_ok(rig_add_texture(t->r, shape, &error), error);
    set(t, NAME(t, "c%u[%u]", image->source.bank, image->source.offset), &shape.unit, 1);
}

// Bank 0 is the driver's, and bank 1 the compiler's.
static void set_inputs(trial *t, uint32_t zeros_in_eight) {
    static uint32_t words[SLF_MAXWELL_BANK_SIZE / 4];
    const slf_reflection *reflection = t->reflection;
    for (uint32_t i = 0; i < reflection->resource_count; i++) {
        const slf_resource *resource = &reflection->resources[i];
        if (resource->role == SLF_ROLE_CONSTANTS && resource->slot > 1) {
            fill(t, words, resource->size / 4, zeros_in_eight);
            set(t, NAME(t, "c%u[0]", resource->slot), words, resource->size / 4);
        } else if (resource->role == SLF_ROLE_GLOBAL) {
            fill(t, words, BUFFER_WORDS, zeros_in_eight);
            set(t, NAME(t, "g[%u]", address_of(resource)), words, BUFFER_WORDS);
            set(t, NAME(t, "c%u[%u]", resource->source.bank, resource->source.offset),
                (uint32_t[]){address_of(resource), 0, 4 * BUFFER_WORDS}, 3);
        } else if (resource->role == SLF_ROLE_HANDLE) {
            add_texture(t, resource);
        }
    }
    uint32_t vertices = reflection->stage == SLF_STAGE_FRAGMENT ? 3 : 1;
    for (uint32_t i = 0; i < reflection->input_count * vertices; i++) {
        const slf_port *port = &reflection->inputs[i / vertices];
        fill(t, words, 4, 0);
        if (!port->builtin)
            set(t, NAME(t, "v%u.location%u", i % vertices, port->location), words, 4);
    }
}

static void collect_results(trial *t) {
    const slf_reflection *reflection = t->reflection;
    uint32_t invocations = reflection->stage == SLF_STAGE_FRAGMENT ? QUAD_PIXELS : 1;
    t->result_count = 0;
    for (uint32_t i = 0; i < reflection->output_count * invocations; i++) {
        const slf_port *port = &reflection->outputs[i / invocations];
        if (!port->builtin)
            collect(t, NAME(t, "e%u.location%u", i % invocations, port->location), 4);
        else if (port->builtin == SLF_BUILTIN_POSITION)
            collect(t, "position", 4);
    }
    for (uint32_t i = 0; i < reflection->resource_count; i++) {
        const slf_resource *resource = &reflection->resources[i];
        if (resource->flags & SLF_RESOURCE_WRITTEN && resource->role == SLF_ROLE_GLOBAL)
            collect(t, NAME(t, "g[%u]", address_of(resource)), BUFFER_WORDS);
        else if (resource->flags & SLF_RESOURCE_WRITTEN)
            collect(t, NAME(t, "t%u[0]", unit_of(resource)),
                    (size_t)SIDE * SIDE * texture_components_for(resource));
    }
}

static void run(trial *t, rig *r, const slf_container_entry *entry, uint32_t seed, uint32_t nudge) {
    slf_error error;
    t->r = r;
    t->seed = seed;
    t->nudge_seed = nudge;
    assert_ok(rig_start(r, entry, &error), error);
    set_inputs(t, seed * 8 / SEEDS);
    assert_ok(rig_run(r, NULL, &error), error);
    collect_results(t);
}

// One that is discarded, or stopped in a loop, gives nothing.
static bool has_results(const trial *t) {
    for (size_t i = 0; i < t->result_count; i++)
        if (t->results[i])
            return true;
    return false;
}

static bool is_exact(comparison *c, const slf_request *request) {
    static const char *const approximations[] = {"fdiv", "sqrt",   "exp2", "log2", "sin",
                                                 "cos",  "sample", "ddx",  "ddy"};
    const char *text;
    assert_int_equal(slf_translate_to_ir(c->translator, request, &text, NULL), SLF_OK);
    for (size_t i = 0; i < COUNT_OF(approximations); i++)
        if (strstr(text, approximations[i]))
            return false;
    return request->program.stage != SLF_STAGE_FRAGMENT; // Interpolation is not exact.
}

static float distance(uint32_t a, uint32_t b) {
    float x = float_from_bits(a), y = float_from_bits(b);
    return a == b || (isnan(x) && isnan(y)) ? 0 : isnan(x - y) ? INFINITY : fabsf(x - y);
}

static void judge(comparison *c, const char *name, bool exact, const trial *wanted,
                  const trial *got, const float *moves) {
    for (size_t i = 0; i < wanted->result_count; i++, c->values++) {
        float scale = fmaxf(1, fabsf(float_from_bits(wanted->results[i])));
        float tolerance =
            exact ? 0 : NUDGE_MARGIN * moves[i] + (isinf(scale) ? 0 : LEAST_TOLERANCE * scale);
        c->loose_values += tolerance > scale / 64;
        if (distance(wanted->results[i], got->results[i]) > tolerance) {
            print_error("%s: result %zu is %.9g on the interpreter and %.9g on Vulkan\n", name, i,
                        float_from_bits(wanted->results[i]), float_from_bits(got->results[i]));
            c->failures++;
            return;
        }
    }
}

// These three branch on their fourth uniform buffer, which crashes lavapipe 22, and that would take
// the other results with it. That driver is the llvmpipe without descriptor indexing; there each
// runs in a process of its own.
static bool crashes_driver(const comparison *c, const char *name) {
    const engine *driver = c->vulkan->runner;
    return strstr(name, "own-pbr_lights") && strstr(driver->name, "llvmpipe") &&
           driver->missing_features & SLF_FEATURE_DESCRIPTOR_INDEXING;
}

static void compare_in_own_process(comparison *c, const char *name) {
    pid_t child = fork();
    if (!child) {
        execl(c->command, c->command, name, (char *)NULL);
        _exit(1);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    if (WIFSIGNALED(status))
        print_message("known failure: %s crashes this driver\n", name);
    else
        c->failures += WEXITSTATUS(status) != 0;
}

static void compare(void *user, const char *name, const slf_container_entry *entry) {
    static trial wanted, other;
    static float moves[MOST_RESULTS];
    comparison *c = user;
    slf_stage stage = entry->program.stage;
    if (stage != SLF_STAGE_VERTEX && stage != SLF_STAGE_FRAGMENT && stage != SLF_STAGE_COMPUTE)
        return;
    if (c->only && strcmp(name, c->only) != 0)
        return;
    if (!c->only && crashes_driver(c, name)) {
        compare_in_own_process(c, name);
        return;
    }
    slf_request request = {.program = entry->program};
    bool exact = is_exact(c, &request);
    slf_translation translation;
    assert_int_equal(slf_translate(c->translator, &request, &translation, NULL), SLF_OK);
    wanted.reflection = other.reflection = &translation.reflection;
    uint32_t seed = 0;
    do
        run(&wanted, c->interpreter, entry, ++seed, 0);
    while (!has_results(&wanted) && seed < SEEDS);
    c->idle_programs += !has_results(&wanted);

    memset(moves, 0, sizeof moves);
    for (uint32_t nudge = 1; nudge <= NUDGES && !exact; nudge++) {
        run(&other, c->interpreter, entry, seed, nudge);
        for (size_t i = 0; i < wanted.result_count; i++)
            moves[i] = fmaxf(moves[i], distance(wanted.results[i], other.results[i]));
    }
    run(&other, c->vulkan, entry, seed, 0);
    judge(c, name, exact, &wanted, &other, moves);
    c->programs++;
    c->exact_programs += exact;
}

static void vulkan_matches_the_interpreter(void **arguments) {
    char **argv = *arguments;
    comparison c = {
        .command = argv[0],
        .only = argv[1],
        .interpreter = interpreter_rig(
            (slf_options){.flags = SLF_OPTION_NO_OPTIMISATION, .loop_limit = LOOP_LIMIT}),
        .vulkan = vulkan_rig((slf_options){.loop_limit = LOOP_LIMIT}),
        .translator = slf_translator_create(NULL),
    };
    visit_corpus(compare, &c);
    print_message("%zu programs, %zu exact, %zu always discarded; %zu values, %zu of them with a "
                  "tolerance above 1/64\n",
                  c.programs, c.exact_programs, c.idle_programs, c.values, c.loose_values);
    rig_destroy(c.interpreter);
    rig_destroy(c.vulkan);
    slf_translator_destroy(c.translator);
    assert_int_equal(c.failures, 0);
    assert_true(c.only || c.idle_programs <= c.programs / 20);
    assert_true(c.only || c.loose_values < c.values / 20);
}

// An argument names the one program to compare. That runs outside cmocka, which would catch a
// crash.
int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(vulkan_matches_the_interpreter, argv)};
    if (argc > 1) {
        vulkan_matches_the_interpreter((void *[]){argv});
        return 0;
    }
    return getenv("SHADELIFT_CORPUS") ? cmocka_run_group_tests(tests, NULL, NULL) : SKIPPED;
}
