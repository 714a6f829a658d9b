/* The module that an engine runs, and the calls of its `declare`, `start` and `stop`. For the main thread. */
#pragma once

#include "module/watch.h"
#include "subsystem/engine_state.h"
#include "world/snapshot.h"

/* The sinks and the reporters that a call of `declare` has added lie between two of these. */
typedef struct lum_registrations {
    uint64_t sinks, reporters;
} lum_registrations;

typedef struct lum_running_module {
    lum_module entry;
    lum_module_watch watch;
    lum_registrations registered[2]; /* before and after its `declare` */
    lum_vector arguments;            /* of pointers into the world's origin */
} lum_running_module;

lum_registrations lum_registrations_now(void);

/* Takes `own`; or if that is NULL, loads the module that the first operand names. */
lum_status lum_module_take(lum_engine *engine, const lum_module *own);

/* Once there is a world. The arguments are the operands, or if there are none, those of the save. */
lum_status lum_module_set_arguments(lum_engine *engine, const lum_preface *saved);

/* The first also fails if any of the module's declarations has. */
lum_status lum_module_declare(lum_engine *engine);
lum_status lum_module_start(lum_engine *engine);
lum_status lum_module_stop(lum_engine *engine);

extern const lum_subsystem lum_module_subsystem;

static inline lum_running_module *lum_module_of(const lum_engine *engine)
{
    return lum_subsystem_state(engine, &lum_module_subsystem);
}
