#include "tools/shaderdump/workshop.h"

#include "base/bits.h"
#include "base/hash.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

enum { BATCH_SIZE = 512, BAR_WIDTH = 40, MOST_RANKED = 50 };

typedef struct ranked_line {
    size_t count, last_task;
    char text[];
} ranked_line;

typedef struct batch {
    workshop *shop;
    const work_plan *plan;
    task tasks[BATCH_SIZE];
} batch;

void task_fail(task *current, const char *name, const char *message) {
    const char *place = strstr(message, " (at byte ");
    slf_buffer_format(&current->complaints, "%s%s: %s", current->complaints.size ? "\n" : "", name,
                      message);
    slf_buffer_format(&current->causes, "%.*s\n",
                      (int)(place ? (size_t)(place - message) : strcspn(message, "\n")), message);
}

void task_assume(task *current, const char *format, ...) {
    char line[200];
    va_list values;
    va_start(values, format);
    vsnprintf(line, sizeof line, format, values);
    va_end(values);
    slf_buffer_format(&current->assumptions, "%s\n", line);
}

// A task that gives a line several times counts once.
static void count_lines(ranking *ranks, const char *lines, size_t task_index) {
    for (size_t length; *lines; lines += length + 1) {
        length = strcspn(lines, "\n");
        uint64_t key = slf_hash64(lines, length, 0);
        ranked_line *line = map_get(&ranks->lines, key);
        if (!line) {
            line = tool_allocate(1, sizeof *line + length + 1);
            memcpy(line->text, lines, length);
            tool_map_put(&ranks->lines, key, line);
        }
        line->count += !line->count || line->last_task != task_index;
        line->last_task = task_index;
    }
}

static int by_count(const void *left, const void *right) {
    const ranked_line *a = *(ranked_line *const *)left, *b = *(ranked_line *const *)right;
    return a->count == b->count ? strcmp(a->text, b->text) : a->count < b->count ? 1 : -1;
}

static void print_ranking(const ranking *ranks, const char *heading) {
    if (!ranks->lines.count)
        return;
    ranked_line **lines = tool_allocate(ranks->lines.count, sizeof *lines);
    size_t count = 0;
    for (size_t i = 0; i < ranks->lines.capacity; i++)
        if (ranks->lines.slots[i].value)
            lines[count++] = ranks->lines.slots[i].value;
    qsort(lines, count, sizeof *lines, by_count);
    puts(heading);
    for (size_t i = 0; i < MIN(count, MOST_RANKED); i++)
        printf("%8zu  %s\n", lines[i]->count, lines[i]->text);
    if (count > MOST_RANKED)
        printf("          and %zu more\n", count - MOST_RANKED);
    free(lines);
}

static void release_ranking(ranking *ranks) {
    for (size_t i = 0; i < ranks->lines.capacity; i++)
        free(ranks->lines.slots[i].value);
    slf_map_release(&ranks->lines, NULL);
}

void workshop_summarise(const workshop *shop) {
    print_ranking(&shop->assumptions,
                  "Programs  What was assumed ('shaderdump info' has it for each)");
    print_ranking(&shop->causes, " Blocked  Cause");
}

void workshop_open(workshop *shop, uint32_t threads) {
    *shop =
        (workshop){.queue = slf_job_queue_create(NULL, &(slf_jobs){.thread_count = threads - 1}),
                   .lane_count = threads};
    for (uint32_t lane = 0; lane < threads; lane++) {
        shop->translators[lane] = slf_translator_create(NULL);
        if (!shop->translators[lane] || !shop->queue)
            tool_out_of_memory();
    }
}

void workshop_close(workshop *shop) {
    slf_job_queue_destroy(shop->queue);
    for (uint32_t lane = 0; lane < shop->lane_count; lane++)
        slf_translator_destroy(shop->translators[lane]);
    release_ranking(&shop->causes);
    release_ranking(&shop->assumptions);
}

static void run_task(void *user, size_t index, uint32_t lane) {
    batch *work = user;
    work->tasks[index].translator = work->shop->translators[lane];
    work->plan->work(work->plan->user, &work->tasks[index]);
}

static void deliver_task(workshop *shop, const work_plan *plan, task *done) {
    slf_buffer *buffers[] = {&done->output, &done->second_output, &done->complaints, &done->causes,
                             &done->assumptions};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        if (buffers[i]->failed)
            tool_out_of_memory();
    if (plan->deliver)
        plan->deliver(plan->user, done);
    else
        fwrite(buffer_text(&done->output), 1, done->output.size, stdout);
    if (done->complaints.size) {
        tool_complain("%s", done->complaints.data);
        shop->failed_tasks++;
    }
    count_lines(&shop->causes, buffer_text(&done->causes), done->index);
    count_lines(&shop->assumptions, buffer_text(&done->assumptions), done->index);
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        slf_buffer_release(buffers[i]);
}

// Returns the width of what it drew.
static int draw_progress(const work_plan *plan, size_t done) {
    char bar[BAR_WIDTH + 1] = "";
    memset(bar, '#', done * BAR_WIDTH / plan->count);
    fflush(stdout);
    return fprintf(stderr, "%s [%-*s] %zu/%zu\r", plan->label, BAR_WIDTH, bar, done, plan->count);
}

void workshop_run(workshop *shop, const work_plan *plan) {
    batch *work = tool_allocate(1, sizeof *work);
    bool shows_progress = isatty(fileno(stderr));
    work->shop = shop;
    work->plan = plan;
    for (size_t first = 0; first < plan->count; first += BATCH_SIZE) {
        size_t count = MIN(plan->count - first, BATCH_SIZE);
        for (size_t i = 0; i < count; i++)
            work->tasks[i].index = first + i;
        int drawn = shows_progress ? draw_progress(plan, first) : 0;
        slf_job_for_each(shop->queue, count, shop->lane_count, run_task, work);
        if (drawn > 0)
            fprintf(stderr, "%*s\r", drawn, "");
        for (size_t i = 0; i < count; i++)
            deliver_task(shop, plan, &work->tasks[i]);
        if (plan->finish_batch)
            plan->finish_batch(plan->user);
    }
    free(work);
}
