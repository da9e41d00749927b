// An engine is its registers, and a list of rules that say what a write to each one does.
#ifndef RUNTIME_MAXWELL_ENGINE_H
#define RUNTIME_MAXWELL_ENGINE_H

#include "base/bits.h"
#include "base/error.h"
#include "base/memory.h"
#include "runtime/building.h"

typedef struct channel channel;

enum { METHOD_COUNT = 0x1000, FIRST_ENGINE_METHOD = 0x100 };

// A write that has been stored in its register.
typedef struct method_call {
    struct engine *engine;
    uint32_t method, value;
    // For a rule with TAKES_MANY: this word and those after it. It may lower the count.
    const uint8_t *words;
    uint32_t count;
    bool steps; // Each word goes to the next method.
} method_call;

typedef slf_status method_action(channel *ch, method_call *call);

enum {
    TAKES_MANY = 1 << 0,
    KEEPS_DRAW = 1 << 1 // The last draw may go on waiting for more instances.
};

typedef struct method_rule {
    uint16_t first, count, stride;
    uint16_t dirty; // What the engine must work out again when the value changes.
    uint8_t flags;
    method_action *act;
} method_rule;

#define CHANGES(method, dirty) \
    { method, 1, 4, dirty, 0, NULL }
#define ALL_CHANGE(first, last, dirty) \
    { first, ((last) - (first)) / 4 + 1, 4, dirty, 0, NULL }
#define EACH_CHANGES(array, dirty) \
    { array, array##_COUNT, array##_STRIDE, dirty, 0, NULL }
#define ACTS(method, act, flags) \
    { method, 1, 4, 0, flags, act }
#define EACH_ACTS(array, act, flags) \
    { array, array##_COUNT, array##_STRIDE, 0, flags, act }
#define END_OF_RULES \
    { 0, 0, 0, 0, 0, NULL }

typedef struct engine_class {
    uint32_t number;
    const char *(*name_of)(uint32_t method, uint32_t *index);
    const method_rule *rules[6];
    void (*power_on)(channel *ch); // Sets what does not start as zero. May be NULL.
} engine_class;

// A rule, in the form that each write looks up.
typedef struct method_effect {
    uint16_t dirty;
    uint16_t action; // 0 for none. A method that has one dirties nothing.
} method_effect;

enum { CAREFUL_ACTION = 1, UNKNOWN_ACTION, MOST_ACTIONS = 48 };

typedef struct method_table {
    const engine_class *of;
    method_effect effects[METHOD_COUNT];
    method_rule actions[MOST_ACTIONS];
} method_table;

typedef struct engine {
    const method_table *table;
    // The table's or, while each write needs a closer look, ones that all have CAREFUL_ACTION.
    const method_effect *effects;
    uint32_t dirty;
    uint32_t registers[METHOD_COUNT];
    uint32_t shadow[METHOD_COUNT]; // What macros read. Only the 3D engine lets it differ.
} engine;

#define REG(engine, method) ((engine)->registers[(method) / 4])
#define REG_AT(engine, array, index) REG(engine, (array) + (index)*array##_STRIDE)
#define IS_ON(engine, method) ((bool)(REG(engine, method) & 1))
#define FLOAT_REG(engine, method) float_from_bits(REG(engine, method))

static inline slf_address gpu_address(uint32_t upper, uint32_t lower) {
    return slf_address_in(SLF_SPACE_MAXWELL_GPU, (uint64_t)(upper & 0xff) << 32 | lower);
}

// The address in a pair of registers, of which `method` has the upper bits.
static inline slf_address address_at(const engine *from, uint32_t method) {
    return gpu_address(REG(from, method), REG(from, method + 4));
}

// A number with 32 bits after the point, whose whole part is in the register after `fraction`.
static inline double fixed_point_at(const engine *from, uint32_t fraction) {
    int32_t whole = (int32_t)REG(from, fraction + 4);
    uint32_t part = REG(from, fraction);
    return whole + part * 0x1p-32;
}

// Sets a register as no write can: with no action, and whatever the shadow's mode.
static inline void preset(engine *to, uint32_t method, uint32_t value) {
    to->registers[method / 4] = to->shadow[method / 4] = value;
}

// The whole cost of most words. False, with nothing done, if the write has more to it.
ALWAYS_INLINE bool store_with(engine *to, const method_effect *effects, size_t index,
                              uint32_t value) {
    if (effects[index].action)
        return false;
    if (to->registers[index] != value) {
        to->registers[index] = value;
        to->dirty |= effects[index].dirty;
    }
    to->shadow[index] = value;
    return true;
}

ALWAYS_INLINE bool store_if_plain(engine *to, size_t index, uint32_t value) {
    return store_with(to, to->effects, index, value);
}

void slf_gm_build_table(method_table *table, const engine_class *of);

method_action slf_gm_refuse_method;

// To be called when the reasons for a closer look change.
void slf_gm_choose_effects(channel *ch, engine *of);

extern const engine_class slf_gm_host_class, slf_gm_graphics_class, slf_gm_compute_class,
    slf_gm_upload_class, slf_gm_twod_class, slf_gm_copy_class;

// Lists that several classes have.
extern const method_rule slf_gm_upload_rules[], slf_gm_report_rules[], slf_gm_macro_rules[];

#endif
