#include "cache/saver.h"

#include "base/error.h"
#include "base/jobs.h"
#include "base/memory.h"
#include "base/thread.h"
#include "cache/folder.h"

enum { RETRY_SECONDS = 5 };

struct record_saver {
    uint64_t memory_limit;
    slf_job_queue *jobs;
    slf_job saving;

    slf_mutex mutex; // Guards this group.
    slf_buffer queued;
    bool flush_wanted;
    slf_error outcome; // Of the latest attempt.
    uint64_t records_written, write_failures, records_lost;

    // The job's own.
    cache_folder folder;
    slf_buffer taken; // From the queue, and not yet all compressed.
    size_t taken_done;
    uint64_t lost, retry_at;
};

// While the disk refuses, what can be made again is given up first.
static bool has_room_for(const record_saver *saver, record_pointer record) {
    return saver->folder.backlog.size <
           (is_disposable(header_of(record).kind) ? saver->memory_limit / 4 : saver->memory_limit);
}

static slf_status compress_taken(record_saver *saver, bool failing, slf_error *error) {
    while (saver->taken_done < saver->taken.size) {
        record_pointer record = buffer_bytes(&saver->taken).data + saver->taken_done;
        if (!failing || has_room_for(saver, record))
            TRY(slf_record_compress(record, &saver->folder.backlog, error));
        else
            saver->lost += !is_disposable(header_of(record).kind);
        saver->taken_done += record_size(record);
    }
    slf_buffer_release(&saver->taken);
    saver->taken_done = 0;
    return SLF_OK;
}

static slf_status take_queued(record_saver *saver, bool failing, slf_error *error) {
    TRY(compress_taken(saver, failing, error)); // What running out of memory left behind.
    slf_mutex_lock(&saver->mutex);
    saver->taken = saver->queued;
    saver->queued = (slf_buffer){.allocator = saver->folder.allocator};
    slf_mutex_unlock(&saver->mutex);
    return compress_taken(saver, failing, error);
}

static void run_saving(void *user) {
    record_saver *saver = user;
    slf_mutex_lock(&saver->mutex);
    bool flush = saver->flush_wanted, failing = saver->outcome.status != SLF_OK;
    saver->flush_wanted = false;
    slf_mutex_unlock(&saver->mutex);

    slf_error outcome = {0};
    if (take_queued(saver, failing, &outcome) == SLF_OK) {
        if (failing && !flush && slf_clock_nanoseconds() < saver->retry_at)
            return;
        slf_folder_save(&saver->folder, flush, &outcome);
    }
    saver->retry_at = slf_clock_nanoseconds() + RETRY_SECONDS * UINT64_C(1000000000);

    slf_mutex_lock(&saver->mutex);
    saver->outcome = outcome;
    saver->write_failures += outcome.status != SLF_OK;
    saver->records_written = saver->folder.records_written;
    saver->records_lost = saver->lost;
    slf_mutex_unlock(&saver->mutex);
}

record_saver *slf_saver_open(const slf_cache_options *options, uint64_t memory_limit,
                             const slf_write_gate *gate) {
    record_saver *saver = slf_allocate(options->allocator, sizeof *saver);
    if (!saver)
        return NULL;
    slf_jobs jobs = options->jobs;
    jobs.thread_count = 1;
    *saver = (record_saver){.memory_limit = memory_limit,
                            .jobs = slf_job_queue_create(options->allocator, &jobs),
                            .saving = {.run = run_saving, .user = saver}};
    saver->queued.allocator = saver->taken.allocator = allocator_or_default(options->allocator);
    slf_mutex_init(&saver->mutex);
    if (slf_folder_open(&saver->folder, options, gate) && saver->jobs)
        return saver;
    slf_saver_close(saver);
    return NULL;
}

void slf_saver_close(record_saver *saver) {
    if (!saver)
        return;
    slf_allocator allocator = saver->folder.allocator;
    slf_job_queue_destroy(saver->jobs);
    saver->flush_wanted = true;
    saver->folder.heals_now = saver->folder.unhealed;
    run_saving(saver);
    slf_folder_close(&saver->folder);
    slf_buffer_release(&saver->queued);
    slf_buffer_release(&saver->taken);
    slf_mutex_destroy(&saver->mutex);
    slf_release(&allocator, saver);
}

const char *slf_saver_pack_path(const record_saver *saver) {
    return buffer_text(&saver->folder.pack_path);
}

slf_status slf_saver_queue(record_saver *saver, record_pointer record, slf_error *error) {
    slf_mutex_lock(&saver->mutex);
    slf_status status = slf_record_copy(record, &saver->queued, error);
    slf_mutex_unlock(&saver->mutex);
    return status;
}

void slf_saver_wake(record_saver *saver) {
    slf_mutex_lock(&saver->mutex);
    size_t queued = saver->queued.size;
    slf_mutex_unlock(&saver->mutex);
    if (queued)
        slf_job_submit(saver->jobs, &saver->saving);
    if (queued > saver->memory_limit / 2)
        slf_job_finish(saver->jobs, &saver->saving);
}

slf_status slf_saver_flush(record_saver *saver, slf_error *error) {
    slf_mutex_lock(&saver->mutex);
    saver->flush_wanted = true;
    slf_mutex_unlock(&saver->mutex);
    slf_job_submit(saver->jobs, &saver->saving);
    slf_job_finish(saver->jobs, &saver->saving);

    slf_mutex_lock(&saver->mutex);
    slf_status status = saver->outcome.status;
    if (status != SLF_OK && error)
        *error = saver->outcome;
    if (status == SLF_OK && saver->records_lost)
        status = slf_fail(error, SLF_ERROR_FILE,
                          "%llu records were not saved: the disk refused for too long",
                          (unsigned long long)saver->records_lost);
    slf_mutex_unlock(&saver->mutex);
    return status;
}

void slf_saver_count(record_saver *saver, slf_cache_counters *counters) {
    slf_mutex_lock(&saver->mutex);
    counters->records_written = saver->records_written;
    counters->write_failures = saver->write_failures;
    slf_mutex_unlock(&saver->mutex);
}
