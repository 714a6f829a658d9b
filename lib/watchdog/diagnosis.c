/* Diagnoses a hang or a crash from a dump, and prints the diagnosis. */
#include "watchdog/diagnosis.h"

#include "watchdog/engine_hooks.h"
#include "watchdog/report_text.h"
#include "watchdog/safe_read.h"
#include "watchdog/timeout_extension.h"

enum {
    RED_ZONE = 4096,
    LARGEST_FRAME = 16 << 20,
    MAX_OTHERS = 3
};

/* The fault is just below the stack pointer, or the stack pointer has left the stack and the fault is in its frame. */
static bool is_overflow(const lum_crash *crash, uintptr_t stack_pointer)
{
    const uintptr_t address = (uintptr_t)crash->signal.si_addr;
    if (crash->signal.si_signo != SIGSEGV || crash->signal.si_code <= 0)
        return false;
    if (address < stack_pointer)
        return stack_pointer - address <= RED_ZONE;
    return address - stack_pointer < LARGEST_FRAME && !LUM_PEEK(&(char){ 0 }, stack_pointer);
}

void lum_diagnosis_make(lum_diagnosis *diagnosis, lum_dump *dump, const lum_report_trigger *trigger)
{
    char location[256];
    lum_text text = LUM_TEXT_IN(location);
    lum_watchdog_locate(&text);
    *diagnosis = (lum_diagnosis){ .trigger = trigger, .dump = dump };
    diagnosis->location = lum_dump_escaped(dump, lum_text_string(&text));
    LUM_LIST_FOR_EACH(link, &dump->threads)
        if (LUM_VIEW(lum_thread_view, link)->id == trigger->thread)
            diagnosis->thread = LUM_VIEW(lum_thread_view, link);

    diagnosis->cycle_count = lum_waits_find_cycles(dump, diagnosis->cycles, LUM_MAX_CYCLES);
    const lum_thread_view *thread = diagnosis->thread;
    if (thread && trigger->crash)
        diagnosis->overflow = is_overflow(trigger->crash, thread->stack_pointer);
    else if (thread && (thread->own || thread->guest))
        diagnosis->cause_count =
            lum_waits_find_causes(thread->own ? thread->own : thread->guest, diagnosis->causes, LUM_MAX_CAUSES);
}

static const lum_actor *crashed_actor(const lum_diagnosis *diagnosis)
{
    const lum_thread_view *thread = diagnosis->thread;
    return !thread ? NULL : thread->guest ? thread->guest : thread->idle ? NULL : thread->own;
}

static void print_crash(lum_text *text, const lum_diagnosis *diagnosis)
{
    const lum_actor *actor = crashed_actor(diagnosis);
    lum_print(text, "crash: ");
    if (diagnosis->overflow)
        lum_print(text, "stack overflow");
    else
        lum_crash_describe(text, diagnosis->trigger->crash);
    if (!diagnosis->thread)
        return;
    lum_print(text, " in ");
    if (actor)
        lum_print_actor(text, actor);
    else
        lum_print(text, "%s", diagnosis->thread->label);
    if (diagnosis->overflow && diagnosis->thread->guest)
        lum_print(text, ", whose stack size is %zu KiB", diagnosis->thread->guest_stack_size / 1024);
}

/* Its first line, with no newline. */
static void print_headline(lum_text *text, const lum_diagnosis *diagnosis)
{
    const lum_report_trigger *trigger = diagnosis->trigger;
    if (trigger->crash) {
        print_crash(text, diagnosis);
    } else if (trigger->reason) {
        lum_print(text, "requested: ");
        lum_print_escaped(text, trigger->reason);
    } else {
        lum_print(text, "hang: no heartbeat for ");
        lum_print_span(text, trigger->silence);
    }
    if (*diagnosis->location)
        lum_print(text, ", in %s", diagnosis->location);
}

static bool recurs(const lum_actor *actor, size_t frame)
{
    for (size_t i = frame + 1; i < actor->end_frame; i++)
        if (actor->stack->frames[i] == actor->stack->frames[frame])
            return true;
    return false;
}

/* A stack runs out wherever it happens to. The call that recurs is the one to blame, if there is one. */
static void print_crash_site(lum_text *text, const lum_diagnosis *diagnosis)
{
    lum_actor actor = *crashed_actor(diagnosis);
    size_t frame = actor.first_frame;
    while (diagnosis->overflow && frame < actor.end_frame && !recurs(&actor, frame))
        frame++;
    if (frame < actor.end_frame)
        actor.first_frame = frame;
    lum_print_call_site(text, &actor);
}

static void print_long_tasks(lum_text *text)
{
    lum_long_task task;
    for (size_t i = 0, count = 0; i < LUM_MAX_EXTENSIONS && count < MAX_OTHERS; i++) {
        if (!lum_extension_at(i, &task))
            continue;
        lum_print(text, "long task \"");
        lum_print_escaped(text, task.reason);
        lum_print(text, "\" has used up its extra ");
        lum_print_span(text, task.extra);
        lum_print(text, "\n");
        count++;
    }
}

/* `next` is who holds the actor up, or NULL if that is not to be said. */
static void print_wait(lum_text *text, const lum_actor *actor, const lum_actor *next)
{
    const char *subject = actor->subject;
    if (next && next == actor->above) {
        lum_print(text, subject ? "waits for %s, and meanwhile runs " : "waits for ", subject);
        lum_print_actor(text, next);
        if (!subject)
            lum_print(text, ", which it runs itself");
        return;
    }
    lum_print(text, "waits for %s", subject ? subject : "something");
    if (next) {
        lum_print(text, ", %s ", actor->relation);
        lum_print_actor(text, next);
    }
}

static void print_cycle(lum_text *text, const lum_chain *cycle)
{
    const size_t kept = LUM_MIN(cycle->length, LUM_MAX_CHAIN);
    const bool whole = kept == cycle->length;
    for (size_t i = 0; i < kept; i++) {
        const lum_actor *actor = cycle->actors[i];
        const lum_actor *previous = cycle->actors[(i + kept - 1) % kept];
        lum_print(text, "deadlock: ");
        lum_print_actor(text, actor);
        if ((i > 0 || whole) && previous->wants_lock)
            lum_print(text, " holds %s and", previous->subject);
        lum_print(text, " ");
        print_wait(text, actor, i + 1 < kept || whole ? cycle->actors[(i + 1) % kept] : NULL);
        lum_print(text, "\n");
        lum_print_call_site(text, actor);
    }
    if (!whole)
        lum_print(text, "deadlock: and so on, round a cycle of %zu\n", cycle->length);
}

static bool is_deadlocked(const lum_diagnosis *diagnosis, const lum_actor *actor)
{
    for (size_t i = 0; i < LUM_MIN(diagnosis->cycle_count, LUM_MAX_CYCLES); i++)
        for (size_t j = 0; j < LUM_MIN(diagnosis->cycles[i].length, LUM_MAX_CHAIN); j++)
            if (diagnosis->cycles[i].actors[j] == actor)
                return true;
    return false;
}

static void print_holder(lum_text *text, const lum_actor *actor)
{
    const lum_edge *edge = actor->wants_lock && actor->node->edges ? actor->node->edges->to->edges : NULL;
    if (!edge)
        return;
    lum_print(text, ", %s ", actor->relation);
    if (edge->to->actor)
        lum_print_actor(text, edge->to->actor);
    else
        lum_print(text, "a thread that does not answer");
}

static void print_state(lum_text *text, const lum_actor *actor)
{
    lum_print_actor(text, actor);
    if (actor->subject) {
        lum_print(text, " has waited ");
        lum_print_span(text, actor->waited);
        lum_print(text, " for %s", actor->subject);
        print_holder(text, actor);
    } else if (actor->thread && actor->thread->absence) {
        lum_print(text, " does not answer: %s", actor->thread->absence);
    } else if (actor->thread) {
        const char *call = lum_runtime_call(actor);
        lum_print(text, call ? " is in %s" : " is running", call);
        if (actor->function)
            lum_print(text, " on %s", actor->thread->label);
    } else {
        lum_print(text, actor->stack ? " is ready to go on, and waits for a thread" : " is running");
    }
    lum_print(text, "\n");
    lum_print_call_site(text, actor);
}

static const lum_actor *end_of(const lum_chain *chain)
{
    return chain->actors[LUM_MIN(chain->length, LUM_MAX_CHAIN) - 1];
}

/* It stops where a deadlock, which has been told already, begins. */
static void print_chain(lum_text *text, const lum_diagnosis *diagnosis, const lum_chain *chain)
{
    if (chain->length > LUM_MAX_CHAIN)
        lum_print(text, "%s is held up, through %zu other waits, by these:\n", diagnosis->thread->label,
                  chain->length - LUM_MAX_CHAIN);
    for (const lum_actor *const *actor = chain->actors; *actor && !is_deadlocked(diagnosis, *actor); actor++) {
        if (*actor == end_of(chain)) {
            print_state(text, *actor);
            return;
        }
        lum_print_actor(text, *actor);
        lum_print(text, " ");
        print_wait(text, *actor, actor[1]);
        lum_print(text, "\n");
        lum_print_call_site(text, *actor);
    }
}

/* Nothing says who was to set an event, or why a job has found no worker. What else is running may. */
static void print_other_actors(lum_text *text, const lum_diagnosis *diagnosis)
{
    size_t count = 0;
    LUM_LIST_FOR_EACH(link, &diagnosis->dump->threads) {
        const lum_actor *guest = LUM_VIEW(lum_thread_view, link)->guest;
        if (guest && !guest->node->reached && count++ < MAX_OTHERS) {
            lum_print(text, "meanwhile ");
            print_state(text, guest);
        }
    }
}

static void print_causes(lum_text *text, const lum_diagnosis *diagnosis)
{
    if (diagnosis->cause_count == 0) {
        if (!diagnosis->thread)
            lum_print(text, "the thread that beat last has ended\n");
        return;
    }
    print_chain(text, diagnosis, &diagnosis->causes[0]);
    for (size_t i = 1; i < diagnosis->cause_count; i++) {
        lum_print(text, "also, ");
        print_state(text, end_of(&diagnosis->causes[i]));
    }
    const lum_actor *cause = end_of(&diagnosis->causes[0]);
    if ((cause->subject || !cause->thread) && !is_deadlocked(diagnosis, cause))
        print_other_actors(text, diagnosis);
}

void lum_diagnosis_print(lum_text *text, const lum_diagnosis *diagnosis)
{
    const lum_report_trigger *trigger = diagnosis->trigger;
    print_headline(text, diagnosis);
    lum_print(text, "\n");
    if (trigger->crash && crashed_actor(diagnosis))
        print_crash_site(text, diagnosis);
    if (!trigger->crash && !trigger->reason)
        print_long_tasks(text);
    for (size_t i = 0; i < LUM_MIN(diagnosis->cycle_count, LUM_MAX_CYCLES); i++)
        print_cycle(text, &diagnosis->cycles[i]);
    if (diagnosis->cycle_count > LUM_MAX_CYCLES)
        lum_print(text, "deadlock: and %zu more cycles\n", diagnosis->cycle_count - LUM_MAX_CYCLES);
    if (!trigger->crash)
        print_causes(text, diagnosis);
}
