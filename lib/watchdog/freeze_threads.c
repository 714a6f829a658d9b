/* Stops every other thread with a signal. The handler only says where its registers are, and sleeps. So it is safe
 * wherever it lands, and the watchdog sees all threads at one moment: what looks like a deadlock then is one. */
#include "watchdog/freeze_threads.h"

#include "base/clock.h"
#include "base/directory_listing.h"
#include "base/futex.h"
#include "base/procfs.h"
#include "job/fiber.h"
#include "watchdog/raw_sigaction.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define POLL_INTERVAL LUM_MICROSECONDS(500)
#define GRACE LUM_MILLISECONDS(50) /* before asking the kernel whether a thread can answer at all */

/* A slot's state is one of these, plus PHASES times the number of the round, which a late handler cannot mistake. */
typedef enum phase {
    VACANT,
    ASKED,
    ANSWERED,
    PHASES
} phase;

typedef struct thread_slot {
    _Atomic uint32_t state;
    _Atomic pid_t id;
    _Atomic(const ucontext_t *) registers;
    _Atomic(const lum_thread_state *) thread_state;
    bool answered; /* in time */
} thread_slot;

typedef struct kernel_view {
    char state[32];        /* such as "S (sleeping)" */
    bool blocked, pending; /* our signal */
} kernel_view;

static thread_slot thread_slots[LUM_MAX_THREADS];
static _Atomic size_t slot_count;
static uint32_t round_base;
static int signal_number;

static LUM_UNINSTRUMENTED void answer_signal(int number, siginfo_t *info, void *registers)
{
    (void)number, (void)info;
    const int saved_errno = errno;
    const pid_t self = gettid();
    for (size_t i = 0; i < slot_count; i++) {
        thread_slot *own = &thread_slots[i];
        uint32_t state = own->state;
        if (state % PHASES != ASKED || own->id != self)
            continue;
        own->registers = registers;
        own->thread_state = lum_thread_state_peek();
        const uint32_t answered = state - ASKED + ANSWERED;
        const struct timespec limit = { .tv_sec = LUM_FREEZE_LIMIT / LUM_SECONDS(1) };
        atomic_compare_exchange_strong(&own->state, &state, answered);
        while (syscall(SYS_futex, &own->state, FUTEX_WAIT_PRIVATE, answered, &limit) == 0 || errno == EINTR)
            continue;
        break;
    }
    errno = saved_errno;
}

/* Programs count up from SIGRTMIN, and Valgrind keeps SIGRTMAX. */
lum_status lum_freeze_prepare(void)
{
    struct sigaction action = { .sa_sigaction = answer_signal, .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK };
    sigfillset(&action.sa_mask);
    for (signal_number = SIGRTMAX - 1; signal_number >= SIGRTMIN; signal_number--) {
        struct sigaction previous;
        if (lum_sigaction(signal_number, NULL, &previous) == 0 &&
            (previous.sa_handler == SIG_DFL || previous.sa_sigaction == answer_signal) &&
            lum_sigaction(signal_number, &action, NULL) == 0)
            return LUM_OK;
    }
    return lum_fail(LUM_ERROR_LIMIT, "the watchdog needs a real-time signal, and every one has a handler");
}

static bool lists_signal(const char *status, const char *field)
{
    const char *line = strstr(status, field);
    return line && strtoull(line + strlen(field), NULL, 16) >> (signal_number - 1) & 1;
}

/* Returns false if the thread has ended. */
static bool ask_kernel(pid_t id, kernel_view *view)
{
    char status[4096];
    if (!lum_kernel_text(status, sizeof status, "/proc/self/task/%d/status", id))
        return false;
    const char *state = strstr(status, "\nState:");
    *view = (kernel_view){ .blocked = lists_signal(status, "\nSigBlk:"), .pending = lists_signal(status, "\nSigPnd:") };
    return state && sscanf(state, "\nState: %31[^\n]", view->state) == 1;
}

/* Real-time signals queue up, so a thread that has yet to take the last gets no other. */
static void signal_thread(pid_t id, pid_t excused, lum_answer answer)
{
    thread_slot *place = &thread_slots[slot_count];
    place->id = id;
    place->registers = answer.registers;
    place->thread_state = answer.thread_state;
    place->state = round_base + (id == excused ? ANSWERED : ASKED);
    slot_count++;
    kernel_view view;
    if (id != excused && ask_kernel(id, &view) && !view.pending)
        tgkill(getpid(), id, signal_number);
}

static void signal_all_threads(pid_t excused, lum_answer answer)
{
    const int folder = open("/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) {
        if (excused)
            signal_thread(excused, excused, answer);
        return;
    }
    lum_listing listing = lum_listing_start(folder);
    for (const char *name; slot_count < LUM_MAX_THREADS && (name = lum_listing_next(&listing));) {
        const pid_t id = (pid_t)strtol(name, NULL, 10);
        if (id > 0 && id != gettid())
            signal_thread(id, excused, answer);
    }
    close(folder);
}

static bool may_yet_answer(const thread_slot *place, bool suspicious)
{
    kernel_view view;
    if (place->state % PHASES != ASKED)
        return false;
    if (!suspicious)
        return true;
    return ask_kernel(place->id, &view) && (view.state[0] == 'R' || (view.state[0] != 'Z' && !view.blocked));
}

size_t lum_freeze(pid_t excused, lum_answer answer, lum_time deadline)
{
    round_base = (round_base + PHASES) % (PHASES << 24);
    slot_count = 0;
    signal_all_threads(excused, answer);

    const lum_time asked_at = lum_clock_now();
    for (size_t i = 0; i < slot_count; i++)
        for (lum_time now;
             (now = lum_clock_now()) < deadline && may_yet_answer(&thread_slots[i], now - asked_at > GRACE);)
            lum_futex_wait(&thread_slots[i].state, round_base + ASKED, now + POLL_INTERVAL);
    for (size_t i = 0; i < slot_count; i++)
        thread_slots[i].answered =
            !atomic_compare_exchange_strong(&thread_slots[i].state, &(uint32_t){ round_base + ASKED }, VACANT);
    return slot_count;
}

/* For a thread that sleeps, the line ends with its stack pointer and instruction. */
static bool read_sleeping_registers(lum_frozen_thread *frozen)
{
    char line[256];
    if (!lum_kernel_text(line, sizeof line, "/proc/self/task/%d/syscall", frozen->id))
        return false;
    char *last = strrchr(line, ' ');
    const char *before = last ? memrchr(line, ' ', (size_t)(last - line)) : NULL;
    const uintptr_t instruction = before ? strtoul(last, NULL, 16) : 0;
    if (instruction)
        frozen->registers = lum_registers_at(strtoul(before, NULL, 16), instruction);
    return instruction != 0;
}

static bool describe_absence(lum_frozen_thread *frozen)
{
    kernel_view view;
    char function[48] = "0";
    if (!ask_kernel(frozen->id, &view))
        return false;
    const bool known = lum_kernel_text(function, sizeof function, "/proc/self/task/%d/wchan", frozen->id) &&
                       strcmp(function, "0") != 0;
    snprintf(frozen->absence, sizeof frozen->absence, "kernel state %s%s%s%s", view.state, known ? " in " : "",
             known ? function : "", view.blocked ? ", with signals blocked" : "");
    frozen->has_registers = read_sleeping_registers(frozen);
    return true;
}

bool lum_freeze_thread_at(size_t index, lum_frozen_thread *frozen)
{
    const thread_slot *place = &thread_slots[index];
    *frozen = (lum_frozen_thread){ .id = place->id };
    char name[LUM_THREAD_NAME_SIZE + 1];
    if (lum_kernel_text(name, sizeof name, "/proc/self/task/%d/comm", frozen->id))
        memcpy(frozen->name, name, strlen(name) - 1);
    if (!place->answered)
        return describe_absence(frozen);
    frozen->thread_state = place->thread_state;
    frozen->has_registers = true;
    frozen->registers = lum_registers_read((uintptr_t)place->registers);
    return true;
}

void lum_thaw_one(size_t index)
{
    if (atomic_exchange(&thread_slots[index].state, VACANT) != VACANT)
        lum_futex_wake(&thread_slots[index].state);
}

void lum_thaw_all(void)
{
    for (size_t i = 0; i < slot_count; i++)
        lum_thaw_one(i);
}
