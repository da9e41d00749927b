// Reads a scene's directives, and acts as the embedder.
#include "tools/scene/player.h"

#include "base/error.h"
#include "base/thread.h"
#include "tools/common/options.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const scene_console *const consoles[] = {&rsx_scene_console, &maxwell_scene_console,
                                                &pica_scene_console};

// ---- The embedder's callbacks

static void *map_guest(void *user, slf_address address, slf_access access, uint64_t *size) {
    (void)access;
    return memory_find(&((player *)user)->memory, address, size);
}

static void digest_write(void *user, slf_range range) {
    player *scene = user;
    scene->result.write_digest = memory_digest(&scene->memory, range, scene->result.write_digest);
}

// Timestamps must not differ from one replay to the next.
static uint64_t stopped_clock(void *user) {
    (void)user;
    return 0;
}

static void note_frame(void *user, const slf_frame *frame) {
    player *scene = user;
    if (scene->options->show)
        TOOL_APPEND(&scene->frames, *frame);
}

static void report_skip(void *user, const slf_error *why) {
    tool_complain("%s: a draw is skipped: %s", ((player *)user)->line.path, why->message);
}

static void report_approximation(void *user, const char *why) {
    tool_complain("%s: approximate: %s", ((player *)user)->line.path, why);
}

static void observe(void *user, slf_event event) {
    const scene_options *options = ((player *)user)->options;
    options->observe(options->user, event);
}

static slf_status power_on(player *scene) {
    const scene_options *options = scene->options;
    script *line = &scene->line;
    const char *word = "";
    if (script_next_line(line))
        TRY(script_word(line, "directive", &word));
    if (strcmp(word, "gpu") != 0)
        return script_fail(line,
                           "a scene starts with \"gpu rsx\", \"gpu maxwell\" or \"gpu pica\"");
    TRY(script_word(line, "GPU", &word));
    TRY(script_end_of_line(line));
    for (size_t i = 0; i < COUNT_OF(consoles); i++)
        if (strcmp(consoles[i]->name, word) == 0)
            scene->console = consoles[i];
    if (!scene->console)
        return script_fail(line, "the GPU is rsx, maxwell or pica, not \"%s\"", word);

    slf_gpu_parameters parameters = {
        .memory = {.map = map_guest,
                   .wrote = options->digests ? digest_write : NULL,
                   .user = scene},
        .callbacks = {.clock = stopped_clock,
                      .present = note_frame,
                      .skipped = report_skip,
                      .approximated = report_approximation,
                      .observe = options->observe ? observe : NULL,
                      .user = scene},
        .backend = options->renderer ? renderer_backend(options->renderer) : NULL,
        .cache = options->cache,
        .flags = options->flags,
        .record_path = options->record_path};
    TRY(slf_gpu_create(&parameters, &scene->gpu, &line->error));
    if (options->warms_up && options->renderer)
        TRY(renderer_warm_up(options->renderer, &line->error));
    return scene->console->create(scene->gpu, &scene->processor, &line->error);
}

// ---- Runs

static slf_status show_frames(player *scene) {
    slf_status status = SLF_OK;
    for (size_t i = 0; i < scene->frames.count && status == SLF_OK; i++) {
        const slf_image *image = &scene->frames.items[i].image;
        size_t pitch = (size_t)image->width * 4;
        rgba_image frame = {image->width, image->height, tool_allocate(image->height, pitch)};
        status = slf_gpu_read_pixels(scene->gpu, image, frame.pixels, pitch, &scene->line.error);
        if (status == SLF_OK)
            scene->options->show(scene->options->user, &frame);
        free(frame.pixels);
    }
    scene->frames.count = 0;
    return status;
}

static slf_status wait_for_run(player *scene) {
    if (scene->run.state == SLF_RUN_IN_FLIGHT) {
        uint64_t start = slf_clock_nanoseconds();
        slf_gpu_wait(scene->gpu, &scene->run);
        scene->result.nanoseconds += slf_clock_nanoseconds() - start;
    }
    return show_frames(scene);
}

static slf_status fail_for_run(player *scene) {
    script *line = &scene->line;
    const slf_run *run = &scene->run;
    const char *space = slf_space_name(slf_address_space(run->position));
    char *place =
        tool_format("%s:0x%" PRIx64, space ? space : "method", slf_address_offset(run->position));
    char text[SLF_EVENT_TEXT_SIZE];
    line->line = scene->run_line;
    if (run->state == SLF_RUN_FAULT)
        script_fail(line, "fault at %s: %s", place, run->fault.message);
    else if (run->state == SLF_RUN_WAITING)
        script_fail(
            line, "the stream waits for ever at %s: %s", place,
            slf_describe_event((slf_event){SLF_EVENT_ACQUIRE, .acquire = &run->awaited}, text));
    else
        script_fail(line, "the budget ran out at %s", place);
    free(place);
    return line->error.status;
}

// The last submit must have ended, unless the scene has said otherwise.
static slf_status settle(player *scene) {
    TRY(wait_for_run(scene));
    return scene->run.state == SLF_RUN_DONE ? SLF_OK : fail_for_run(scene);
}

static slf_status expect_outcome(player *scene, slf_run_state wanted) {
    TRY(script_end_of_line(&scene->line));
    TRY(wait_for_run(scene));
    if (scene->run.state == SLF_RUN_DONE)
        return script_fail(&scene->line, "the stream ran to its end");
    if (scene->run.state != wanted)
        return fail_for_run(scene);
    scene->run.state = SLF_RUN_DONE;
    return SLF_OK;
}

enum { RESUME = -1 };

// Submits that follow one another overlap in pipelined mode.
static slf_status submit(player *scene, int directive) {
    if (scene->run.state != SLF_RUN_IN_FLIGHT)
        TRY(settle(scene));
    slf_run run = {0};
    uint64_t start = slf_clock_nanoseconds();
    if (directive == RESUME)
        slf_gpu_resume(scene->gpu, &run);
    else
        TRY(scene->console->perform(scene->processor, directive, &scene->line, &run));
    scene->result.nanoseconds += slf_clock_nanoseconds() - start;
    if (run.state != SLF_RUN_DONE) {
        scene->run = run;
        scene->run_line = scene->line.line;
    }
    return script_end_of_line(&scene->line);
}

// ---- Directives

static slf_status expect(player *scene) {
    enum { BYTES, IMAGE, WAITING, PAUSED, FAULT };
    int what;
    TRY(script_choice(&scene->line, "expectation", "bytes|image|waiting|paused|fault", &what));
    switch (what) {
    case WAITING: return expect_outcome(scene, SLF_RUN_WAITING);
    case PAUSED: return expect_outcome(scene, SLF_RUN_OUT_OF_BUDGET);
    case FAULT: return expect_outcome(scene, SLF_RUN_FAULT);
    default: break;
    }
    if (scene->repeat)
        return SLF_OK;
    TRY(settle(scene));
    if (scene->options->ignores_checks)
        return SLF_OK;
    return what == BYTES ? expect_bytes(scene) : expect_image(scene);
}

static slf_status set_budget(player *scene) {
    uint64_t words;
    TRY(script_integer(&scene->line, "budget", UINT64_MAX, &words));
    slf_gpu_set_budget(scene->gpu, words);
    return script_end_of_line(&scene->line);
}

static bool changes_memory(const player *scene) {
    for (size_t i = 0; i < scene->changing_lines.count; i++)
        if (scene->changing_lines.items[i] == scene->line.line)
            return true;
    return false;
}

static slf_status perform_line(player *scene) {
    static const char shared[] = "map|alias|load|write|budget|resume|expect";
    enum { MAP, ALIAS, LOAD, WRITE, BUDGET, RESUME_RUN, EXPECT };
    const char *word;
    TRY(script_word(&scene->line, "directive", &word));
    int own = choice_position(scene->console->directives, word);
    int directive = choice_position(shared, word);
    if (own >= 0 || directive == RESUME_RUN)
        return submit(scene, own >= 0 ? own : RESUME);
    if (directive == EXPECT)
        return expect(scene);
    // A line that changes nothing must not make the guest wait for the GPU.
    if (scene->repeat && (directive == MAP || directive == ALIAS))
        return SLF_OK;
    if (scene->repeat > 1 && (directive == LOAD || directive == WRITE) && !changes_memory(scene))
        return SLF_OK;
    TRY(settle(scene));
    switch (directive) {
    case MAP:
    case ALIAS: return perform_map(scene, directive == ALIAS);
    case LOAD: return perform_load(scene);
    case WRITE: return perform_write(scene);
    case BUDGET: return set_budget(scene);
    default:
        return script_fail(&scene->line, "\"%s\" is not one of %s|%s", word, shared,
                           scene->console->directives);
    }
}

static slf_status open_script(player *scene, const char *path) {
    slf_bytes text = scene->options->text;
    script_close(&scene->line);
    return text.size ? script_open_text(&scene->line, path, text) : script_open(&scene->line, path);
}

static slf_status perform_lines(player *scene) {
    while (script_next_line(&scene->line))
        TRY(perform_line(scene));
    if (scene->repeat) {
        uint64_t start = slf_clock_nanoseconds(), spent = 0;
        while (spent < scene->options->guest_nanoseconds)
            spent = slf_clock_nanoseconds() - start;
        scene->result.nanoseconds += spent;
    }
    return settle(scene);
}

// Every figure is a total, but for the memory in use.
static slf_gpu_stats stats_since(slf_gpu *gpu, const slf_gpu_stats *before) {
    enum { COUNT = sizeof *before / sizeof(uint64_t) };
    slf_gpu_stats now = slf_gpu_get_stats(gpu), since;
    uint64_t totals[COUNT], earlier[COUNT];
    memcpy(totals, &now, sizeof totals);
    memcpy(earlier, before, sizeof earlier);
    for (size_t i = 0; i < COUNT; i++)
        totals[i] -= earlier[i];
    memcpy(&since, totals, sizeof since);
    since.host_bytes = now.host_bytes;
    return since;
}

static slf_status play(player *scene, const char *path, slf_gpu_stats *before) {
    TRY(open_script(scene, path));
    TRY(power_on(scene));
    *before = slf_gpu_get_stats(scene->gpu);
    TRY(perform_lines(scene));
    if (scene->options->digests)
        TRY(digest_memory(scene));
    if (scene->options->repeats) {
        *before = slf_gpu_get_stats(scene->gpu);
        scene->result.nanoseconds = 0;
    }
    while (scene->repeat < scene->options->repeats) {
        scene->repeat++;
        TRY(open_script(scene, path));
        script_next_line(&scene->line);
        TRY(perform_lines(scene));
    }
    return SLF_OK;
}

static void list_unknown_methods(player *scene) {
    size_t count = slf_gpu_list_unknown_methods(scene->gpu, NULL, 0);
    slf_unknown_method *methods = tool_allocate(count + 1, sizeof *methods);
    slf_gpu_list_unknown_methods(scene->gpu, methods, count);
    for (size_t i = 0; i < count; i++)
        scene->options->unknown_method(scene->options->user, &methods[i]);
    free(methods);
}

bool scene_play(const char *path, const scene_options *options, scene_result *result) {
    player scene = {.options = options};
    scene.memory.most_allocated = options->most_memory ? options->most_memory : UINT64_C(16) << 30;
    slf_gpu_stats before = {0};
    uint64_t complaints = options->renderer ? renderer_complaints(options->renderer) : 0;
    if (play(&scene, path, &before) != SLF_OK) {
        script_report(&scene.line);
        scene.failed = true;
    }
    if (scene.gpu) {
        scene.result.stats = stats_since(scene.gpu, &before);
        scene.failed |= slf_gpu_get_stats(scene.gpu).skipped_draws != 0;
        if (options->unknown_method)
            list_unknown_methods(&scene);
    }
    if (scene.processor)
        scene.console->destroy(scene.processor);
    slf_gpu_destroy(scene.gpu);
    if (options->renderer && renderer_complaints(options->renderer) != complaints) {
        tool_complain("%s: the validation layer complained", path);
        scene.failed = true;
    }
    memory_release(&scene.memory);
    script_close(&scene.line);
    free(scene.frames.items);
    free(scene.changing_lines.items);
    if (result)
        *result = scene.result;
    return !scene.failed;
}
