/* The handler only says where its registers are, and sleeps. So it is safe wherever it lands, and the watchdog sees all
 * threads at one moment: what looks like a deadlock then is one. */
#include "watchdog/freeze.h"

#include "base/clock.h"
#include "base/futex.h"
#include "base/kernel_file.h"
#include "base/listing.h"
#include "job/context.h"
#include "watchdog/signals.h"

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

/* A seat's state is one of these, plus PHASES times the number of the round, which a late handler cannot mistake. */
typedef enum phase {
    VACANT,
    ASKED,
    ANSWERED,
    PHASES
} phase;

typedef struct seat {
    _Atomic uint32_t state;
    _Atomic pid_t id;
    _Atomic(const ucontext_t *) registers;
    _Atomic(const lum_host *) host;
    bool answered; /* in time */
} seat;

typedef struct kernel_view {
    char state[32];        /* such as "S (sleeping)" */
    bool blocked, pending; /* our signal */
} kernel_view;

static seat seats[LUM_MAX_THREADS];
static _Atomic size_t seat_count;
static uint32_t round_base;
static int signal_number;

static LUM_UNINSTRUMENTED void answer_signal(int number, siginfo_t *info, void *registers)
{
    (void)number, (void)info;
    const int saved_errno = errno;
    const pid_t self = gettid();
    for (size_t i = 0; i < seat_count; i++) {
        seat *own = &seats[i];
        uint32_t state = own->state;
        if (state % PHASES != ASKED || own->id != self)
            continue;
        own->registers = registers;
        own->host = lum_host_peek();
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
static void invite(pid_t id, pid_t excused, lum_answer answer)
{
    seat *place = &seats[seat_count];
    place->id = id;
    place->registers = answer.registers;
    place->host = answer.host;
    place->state = round_base + (id == excused ? ANSWERED : ASKED);
    seat_count++;
    kernel_view view;
    if (id != excused && ask_kernel(id, &view) && !view.pending)
        tgkill(getpid(), id, signal_number);
}

static void invite_all(pid_t excused, lum_answer answer)
{
    const int folder = open("/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) {
        if (excused)
            invite(excused, excused, answer);
        return;
    }
    lum_listing listing = lum_listing_start(folder);
    for (const char *name; seat_count < LUM_MAX_THREADS && (name = lum_listing_next(&listing));) {
        const pid_t id = (pid_t)strtol(name, NULL, 10);
        if (id > 0 && id != gettid())
            invite(id, excused, answer);
    }
    close(folder);
}

static bool may_yet_answer(const seat *place, bool suspicious)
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
    seat_count = 0;
    invite_all(excused, answer);

    const lum_time asked_at = lum_clock_now();
    for (size_t i = 0; i < seat_count; i++)
        for (lum_time now; (now = lum_clock_now()) < deadline && may_yet_answer(&seats[i], now - asked_at > GRACE);)
            lum_futex_wait(&seats[i].state, round_base + ASKED, now + POLL_INTERVAL);
    for (size_t i = 0; i < seat_count; i++)
        seats[i].answered = !atomic_compare_exchange_strong(&seats[i].state, &(uint32_t){ round_base + ASKED }, VACANT);
    return seat_count;
}

/* For a thread that sleeps, the line ends with its stack pointer and instruction. */
static bool read_sleeping_registers(lum_captive *captive)
{
    char line[256];
    if (!lum_kernel_text(line, sizeof line, "/proc/self/task/%d/syscall", captive->id))
        return false;
    char *last = strrchr(line, ' ');
    const char *before = last ? memrchr(line, ' ', (size_t)(last - line)) : NULL;
    const uintptr_t instruction = before ? strtoul(last, NULL, 16) : 0;
    if (instruction)
        captive->registers = lum_registers_at(strtoul(before, NULL, 16), instruction);
    return instruction != 0;
}

static bool describe_absence(lum_captive *captive)
{
    kernel_view view;
    char function[48] = "0";
    if (!ask_kernel(captive->id, &view))
        return false;
    const bool known = lum_kernel_text(function, sizeof function, "/proc/self/task/%d/wchan", captive->id) &&
                       strcmp(function, "0") != 0;
    snprintf(captive->absence, sizeof captive->absence, "kernel state %s%s%s%s", view.state, known ? " in " : "",
             known ? function : "", view.blocked ? ", with signals blocked" : "");
    captive->has_registers = read_sleeping_registers(captive);
    return true;
}

bool lum_freeze_captive(size_t index, lum_captive *captive)
{
    const seat *place = &seats[index];
    *captive = (lum_captive){ .id = place->id };
    char name[LUM_THREAD_NAME_SIZE + 1];
    if (lum_kernel_text(name, sizeof name, "/proc/self/task/%d/comm", captive->id))
        memcpy(captive->name, name, strlen(name) - 1);
    if (!place->answered)
        return describe_absence(captive);
    captive->host = place->host;
    captive->has_registers = true;
    captive->registers = lum_registers_read((uintptr_t)place->registers);
    return true;
}

void lum_thaw_one(size_t index)
{
    if (atomic_exchange(&seats[index].state, VACANT) != VACANT)
        lum_futex_wake(&seats[index].state);
}

void lum_thaw_all(void)
{
    for (size_t i = 0; i < seat_count; i++)
        lum_thaw_one(i);
}
