// Where labels, reports and notifies are, and what the reports hold.
#include "runtime/rsx/gcm/gcm.h"

enum { MAIN_REPORT_COUNT = 1 << 20, NOTIFY_COUNT = 8 };

uint32_t slf_gcm_get_label_address(const slf_gcm *gcm, uint8_t index) {
    return system_address(gcm, index * (uint32_t)INFO_SIZE);
}

static uint32_t main_address(const slf_gcm *gcm, uint32_t offset) {
    uint32_t address = 0;
    slf_gcm_io_offset_to_address(gcm, offset, &address);
    return address;
}

uint32_t slf_gcm_get_report_address(const slf_gcm *gcm, uint32_t index, uint32_t location) {
    if (location == SLF_GCM_LOCATION_LOCAL && index < SLF_RSX_REPORT_COUNT)
        return system_address(gcm, SLF_RSX_REPORTS_OFFSET + index * INFO_SIZE);
    if (location == SLF_GCM_LOCATION_MAIN && index < MAIN_REPORT_COUNT)
        return main_address(gcm, SLF_RSX_MAIN_REPORTS_OFFSET + index * INFO_SIZE);
    return 0;
}

uint32_t slf_gcm_get_notify_address(const slf_gcm *gcm, uint32_t index) {
    return index < NOTIFY_COUNT
               ? main_address(gcm, SLF_RSX_MAIN_NOTIFIES_OFFSET + index * NOTIFY_STRIDE)
               : 0;
}

// Straight from the embedder, so that a game which polls a report never stalls the host's GPU.
static void read_report(slf_gcm *gcm, uint32_t index, uint32_t location,
                        uint8_t report[INFO_SIZE]) {
    uint32_t address = slf_gcm_get_report_address(gcm, index, location);
    uint64_t size = INFO_SIZE;
    slf_gpu_enter(gcm->gpu);
    const void *bytes =
        address ? gcm->memory.map(gcm->memory.user, effective(address), SLF_ACCESS_READ, &size)
                : NULL;
    memset(report, 0, INFO_SIZE);
    if (bytes)
        memcpy(report, bytes, (size_t)MIN(size, INFO_SIZE));
    slf_gpu_leave(gcm->gpu);
}

uint32_t slf_gcm_get_report(slf_gcm *gcm, uint32_t index, uint32_t location) {
    uint8_t report[INFO_SIZE];
    read_report(gcm, index, location, report);
    return load_be32(report + REPORT_VALUE);
}

uint64_t slf_gcm_get_timestamp(slf_gcm *gcm, uint32_t index, uint32_t location) {
    uint8_t report[INFO_SIZE];
    read_report(gcm, index, location, report);
    return load_be64(report);
}
