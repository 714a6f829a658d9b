/* Keeps the messages of the latest failed jobs, in a ring. */
#include "job/failure_messages.h"

#include "base/spinlock.h"
#include "base/status.h"

#include <lumina/log.h>

#include <stdio.h>

enum {
    RING_SIZE = 256
};

typedef struct entry {
    uint32_t ticket;
    bool uncollected;
    const lum_scheduler *owner;
} entry;

static lum_spinlock lock;
static uint32_t last_ticket;
static entry entries[RING_SIZE];
static char messages[RING_SIZE][LUM_MESSAGE_SIZE];

/* The caller holds the lock. Leaves in `orphan` what it is to log after unlocking, or "". */
static void evict(size_t index, char orphan[LUM_MESSAGE_SIZE])
{
    snprintf(orphan, LUM_MESSAGE_SIZE, "%s", entries[index].uncollected ? messages[index] : "");
    entries[index].uncollected = false;
}

static void log_orphan(const char *orphan)
{
    if (*orphan)
        LUM_LOG_ERROR("job", "%s (nobody has waited for it)", orphan);
}

uint32_t lum_failure_deposit(const lum_scheduler *owner, const char *message)
{
    char orphan[LUM_MESSAGE_SIZE];
    lum_spinlock_lock(&lock);
    last_ticket = last_ticket == UINT32_MAX ? 1 : last_ticket + 1;
    const uint32_t ticket = last_ticket;
    evict(ticket % RING_SIZE, orphan);
    entries[ticket % RING_SIZE] = (entry){ .ticket = ticket, .uncollected = true, .owner = owner };
    snprintf(messages[ticket % RING_SIZE], LUM_MESSAGE_SIZE, "%s", message);
    lum_spinlock_unlock(&lock);
    log_orphan(orphan);
    return ticket;
}

lum_status lum_failure_collect(uint32_t ticket, lum_status status)
{
    entry *place = &entries[ticket % RING_SIZE];
    lum_spinlock_lock(&lock);
    const bool kept = place->ticket == ticket;
    if (kept) {
        place->uncollected = false;
        lum_fail_plain(status, messages[ticket % RING_SIZE]);
    }
    lum_spinlock_unlock(&lock);
    return kept ? status
                : lum_fail(status, "a job failed: %s (its message has made way for %d later ones)",
                           lum_status_text(status), RING_SIZE);
}

void lum_failure_abandon(uint32_t ticket)
{
    char orphan[LUM_MESSAGE_SIZE] = "";
    lum_spinlock_lock(&lock);
    if (entries[ticket % RING_SIZE].ticket == ticket)
        evict(ticket % RING_SIZE, orphan);
    lum_spinlock_unlock(&lock);
    log_orphan(orphan);
}

void lum_failures_abandon_all(const lum_scheduler *owner)
{
    uint32_t tickets[RING_SIZE];
    size_t count = 0;
    lum_spinlock_lock(&lock);
    for (uint32_t i = 1; i <= RING_SIZE; i++) {
        const entry *place = &entries[(last_ticket + i) % RING_SIZE];
        if (place->uncollected && place->owner == owner)
            tickets[count++] = place->ticket;
    }
    lum_spinlock_unlock(&lock);
    for (size_t i = 0; i < count; i++)
        lum_failure_abandon(tickets[i]);
}
