// SET_REPORT_SEMAPHORE and the counters behind it, for the 3D and compute engines.
#include "runtime/maxwell/channel.h"

enum { VERTEX_STREAM_COUNT = 4 };

typedef struct counter_row {
    uint8_t report;  // b197_report
    uint8_t cleared; // b197_cleared, or 0 if another row has it.
    uint8_t counter; // slf_counter
    bool is_narrow;  // 32 bits, after the payload.
} counter_row;

#define COUNTER(name, counter) \
    { B197_REPORT_##name, B197_CLEARED_##name, SLF_COUNTER_##counter, false }

static const counter_row counters[] = {
    {B197_REPORT_ZPASS_PIXEL_CNT, B197_CLEARED_ZPASS_PIXEL_CNT, SLF_COUNTER_SAMPLES, true},
    {B197_REPORT_ZPASS_PIXEL_CNT64, 0, SLF_COUNTER_SAMPLES, false},
    {B197_REPORT_STREAMING_BYTE_COUNT, 0, SLF_COUNTER_FEEDBACK_POSITION, true},
    COUNTER(DA_VERTICES_GENERATED, INPUT_VERTICES),
    COUNTER(DA_PRIMITIVES_GENERATED, INPUT_PRIMITIVES),
    COUNTER(VS_INVOCATIONS, VERTEX_INVOCATIONS),
    COUNTER(TI_INVOCATIONS, CONTROL_PATCHES),
    COUNTER(TS_INVOCATIONS, EVALUATION_INVOCATIONS),
    COUNTER(GS_INVOCATIONS, GEOMETRY_INVOCATIONS),
    COUNTER(GS_PRIMITIVES_GENERATED, GEOMETRY_PRIMITIVES),
    COUNTER(VTG_PRIMITIVES_OUT, PRIMITIVES_GENERATED),
    COUNTER(STREAMING_PRIMITIVES_SUCCEEDED, PRIMITIVES_CAPTURED),
    COUNTER(STREAMING_PRIMITIVES_NEEDED, PRIMITIVES_TO_CAPTURE),
    COUNTER(CLIPPER_INVOCATIONS, CLIPPER_INVOCATIONS),
    COUNTER(CLIPPER_PRIMITIVES_GENERATED, CLIPPER_PRIMITIVES),
    COUNTER(PS_INVOCATIONS, FRAGMENT_INVOCATIONS),
};

static bool has_streams(uint32_t counter) {
    return counter >= SLF_COUNTER_PRIMITIVES_GENERATED;
}

static slf_status report_counter(channel *ch, const release *where, const counter_row *row,
                                 uint32_t stream) {
    slf_signal signal = slf_gm_signal_of(ch, where);
    signal.counter = row->counter;
    signal.counter_index = (uint8_t)(has_streams(row->counter) ? stream : 0);
    signal.count_size = row->is_narrow || where->is_one_word ? 4 : 8;
    signal.count_offset = row->is_narrow && !where->is_one_word ? 4 : 0;
    return emit(ch, (slf_event){SLF_EVENT_REPORT, .signal = &signal});
}

static slf_status report_value(channel *ch, const release *where, uint64_t value) {
    slf_signal signal = slf_gm_signal_of(ch, where);
    store_le64(signal.bytes, value);
    return emit(ch, (slf_event){SLF_EVENT_REPORT, .signal = &signal});
}

// Counters reach only guest memory, so each is read through the report's own place.
static slf_status read_counter(channel *ch, slf_address through, slf_counter counter,
                               uint32_t stream, uint32_t *value) {
    counter_row row = {.counter = (uint8_t)counter};
    TRY(report_counter(ch, &(release){through, .is_one_word = true}, &row, stream));
    return slf_gpu_peek(ch->gpu, through, value, sizeof *value, ch->error);
}

// The primitives that did not fit in the feedback buffers of some streams.
static slf_status report_overflow(channel *ch, const release *where, uint32_t first, uint32_t end) {
    slf_address through = where->address + (where->is_one_word ? 0 : 8);
    uint64_t lost = 0;
    for (uint32_t stream = first; stream < end; stream++) {
        uint32_t needed, captured;
        TRY(read_counter(ch, through, SLF_COUNTER_PRIMITIVES_TO_CAPTURE, stream, &needed));
        TRY(read_counter(ch, through, SLF_COUNTER_PRIMITIVES_CAPTURED, stream, &captured));
        lost += needed - captured;
    }
    return report_value(ch, where, lost);
}

static slf_status report(channel *ch, const release *where, b197_report what, uint32_t stream) {
    for (const counter_row *row = counters; row < counters + COUNT_OF(counters); row++)
        if (row->report == what)
            return report_counter(ch, where, row, stream);
    switch (what) {
    case B197_REPORT_NONE: return slf_gm_release(ch, where);
    case B197_REPORT_STREAMING_PRIMITIVES_NEEDED_MINUS_SUCCEEDED:
        return report_overflow(ch, where, stream, stream + 1);
    case B197_REPORT_TOTAL_STREAMING_PRIMITIVES_NEEDED_MINUS_SUCCEEDED:
        return report_overflow(ch, where, 0, VERTEX_STREAM_COUNT);
    case B197_REPORT_ZCULL_STATS0:
    case B197_REPORT_ZCULL_STATS1:
    case B197_REPORT_ZCULL_STATS2:
    case B197_REPORT_ZCULL_STATS3:
    case B197_REPORT_ALPHA_BETA_CLOCKS:
        slf_gpu_approximate(ch->gpu,
                            "the statistics of Z-cull and of the pipeline's clocks read as zero");
        return report_value(ch, where, 0);
    default:
        // The guest waits for the report, so it gets one, and the embedder is told.
        slf_fail(ch->error, SLF_ERROR_UNSUPPORTED, "report 0x%x has no counter, and reads as zero",
                 (unsigned)what);
        slf_gpu_skip(ch->gpu, ch->error);
        return report_value(ch, where, 0);
    }
}

static slf_status use_semaphore(channel *ch, method_call *call) {
    b197_set_report_semaphore_d_fields fields = b197_read_set_report_semaphore_d(call->value);
    release what = {address_at(call->engine, B197_SET_REPORT_SEMAPHORE_A),
                    REG(call->engine, B197_SET_REPORT_SEMAPHORE_C),
                    fields.is_one_word,
                    fields.reduction_enable,
                    fields.is_signed,
                    fields.reduction_op};
    if (fields.report_dword_number && fields.is_one_word &&
        fields.operation == B197_OPERATION_REPORT_ONLY)
        slf_gpu_approximate(ch->gpu, "a report of a counter's upper word gives the lower one");
    switch (fields.operation) {
    case B197_OPERATION_ACQUIRE: {
        slf_until until = fields.at_least ? SLF_UNTIL_AT_LEAST : SLF_UNTIL_EQUAL;
        return slf_gm_acquire(ch, (slf_acquire){what.address, what.payload, (uint8_t)until, false});
    }
    case B197_OPERATION_RELEASE: TRY(slf_gm_release(ch, &what)); break;
    case B197_OPERATION_REPORT_ONLY:
        TRY(report(ch, &what, fields.report, fields.sub_report));
        break;
    default: return slf_gm_wake_cpu(ch, call->engine);
    }
    return fields.awaken_enable ? slf_gm_wake_cpu(ch, call->engine) : SLF_OK;
}

slf_status slf_gm_clear_counter(channel *ch, method_call *call) {
    b197_cleared what = b197_read_clear_report_value(call->value).type;
    for (const counter_row *row = counters; what && row < counters + COUNT_OF(counters); row++) {
        uint32_t streams = has_streams(row->counter) ? VERTEX_STREAM_COUNT : 1;
        for (uint32_t stream = 0; row->cleared == what && stream < streams; stream++)
            TRY(slf_gpu_reset_counter(ch->gpu, (slf_counter)row->counter, stream, ch->error));
    }
    return SLF_OK;
}

const method_rule slf_gm_report_rules[] = {
    ACTS(B197_SET_REPORT_SEMAPHORE_D, use_semaphore, 0),
    END_OF_RULES,
};
