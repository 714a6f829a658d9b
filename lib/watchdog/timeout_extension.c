/* Extends the watchdog's timeout for known long tasks, which are in a table that it reads without a lock. */
#include "watchdog/timeout_extension.h"

#include "base/text.h"

#include <lumina/watchdog.h>

#include <stdatomic.h>

#define FILLING UINT64_MAX

typedef struct slot {
    _Atomic uint64_t id; /* 0 while it is free; otherwise FILLING, or a number that gives its index */
    _Atomic lum_time extra, left;
    _Atomic char reason[LUM_REASON_SIZE];
} slot;

static slot slots[LUM_MAX_EXTENSIONS];
static _Atomic uint64_t extensions_made;

static bool is_open(uint64_t id)
{
    return id != 0 && id != FILLING;
}

static lum_watchdog_extension fill(slot *entry, const char *reason, lum_time extra)
{
    char copy[LUM_REASON_SIZE] = "";
    lum_text text = LUM_TEXT_IN(copy);
    lum_text_add_string(&text, reason ? reason : "");
    for (size_t i = 0; i < sizeof copy; i++)
        entry->reason[i] = copy[i];
    entry->extra = extra;
    entry->left = extra;
    const uint64_t id = ++extensions_made * LUM_MAX_EXTENSIONS + (uint64_t)(entry - slots);
    entry->id = id;
    return (lum_watchdog_extension){ id };
}

lum_watchdog_extension lum_watchdog_extend(const char *reason, lum_time extra)
{
    if (extra < 0) {
        lum_fail(LUM_ERROR_INVALID, "%s: the extra time is negative", __func__);
        return (lum_watchdog_extension){ 0 };
    }
    for (size_t i = 0; i < LUM_MAX_EXTENSIONS; i++)
        if (atomic_compare_exchange_strong(&slots[i].id, &(uint64_t){ 0 }, FILLING))
            return fill(&slots[i], reason, extra);
    lum_fail(LUM_ERROR_LIMIT, "%s: %d extensions are open, which is the limit", __func__, LUM_MAX_EXTENSIONS);
    return (lum_watchdog_extension){ 0 };
}

void lum_watchdog_extension_end(lum_watchdog_extension extension)
{
    if (is_open(extension.id))
        atomic_compare_exchange_strong(&slots[extension.id % LUM_MAX_EXTENSIONS].id, &extension.id, 0);
}

lum_time lum_extensions_absorb(lum_time silence)
{
    lum_time covered = 0;
    for (size_t i = 0; i < LUM_MAX_EXTENSIONS; i++) {
        if (!is_open(slots[i].id))
            continue;
        lum_time left = slots[i].left;
        const lum_time share = LUM_MIN(left, silence);
        atomic_compare_exchange_strong(&slots[i].left, &left, left - share);
        covered = LUM_MAX(covered, share);
    }
    return silence - covered;
}

bool lum_extension_at(size_t index, lum_long_task *task)
{
    const slot *entry = &slots[index];
    const uint64_t id = entry->id;
    for (size_t i = 0; i < sizeof task->reason; i++)
        task->reason[i] = entry->reason[i];
    task->extra = entry->extra;
    return is_open(id) && entry->id == id;
}
