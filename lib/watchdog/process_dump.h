/* A dump is the process at one moment, copied, so that the report can be written from it while the process goes on.
 *
 * All of it lies in one mapping that was made when the watchdog started. Equal strings, places and stacks are kept
 * once, so equal pointers mean equal things. Every string but an object's path is already safe to print. */
#pragma once

#include "base/list.h"

#include <lumina/clock.h>
#include <lumina/status.h>

#include <sys/types.h>

enum {
    LUM_MAX_OBJECTS = 1024,
    LUM_MAX_FRAMES = 96,   /* of a deeper stack, the middle is left out */
    LUM_OUTER_FRAMES = 32, /* how many of them are from the outer end */
    LUM_MAX_BUILD_ID = 32,
    LUM_DUMP_BUCKETS = 1 << 16,
};

/* An address in code. */
typedef struct lum_place {
    uintptr_t address;         /* within the instruction that was running, or that made the call */
    struct lum_object *object; /* or NULL */
    struct lum_place *next;    /* in the same object */
    size_t number;             /* among the places that have an object */
    const char *symbol;        /* or NULL */
    int symbol_rank;
} lum_place;

/* The program, a library or a module. */
typedef struct lum_object {
    const char *path;
    const char *source;    /* where its file can be read: `path`, or a descriptor's link in /proc */
    uintptr_t start, end;  /* of its code */
    uintptr_t bias;        /* what was added to the file's addresses */
    uintptr_t frame_index; /* where .eh_frame_hdr is, or 0 */
    uint8_t build_id[LUM_MAX_BUILD_ID];
    size_t build_id_size;
    off_t build_id_offset; /* in the file */
    bool runtime;          /* Lumina or the C library, where the fault seldom lies */
    bool replaced;         /* the file at `source` is no longer the one that was loaded */
    lum_place *places;
} lum_object;

typedef struct lum_stack {
    size_t count;
    size_t left_out;           /* before the last LUM_OUTER_FRAMES */
    const lum_place *frames[]; /* innermost first */
} lum_stack;

typedef struct lum_edge {
    struct lum_edge *next;
    struct lum_wait_node *to;
    bool firm; /* no timeout will end this wait */
} lum_edge;

/* In the graph of who waits for whom: an actor, or something that actors wait for. */
typedef struct lum_wait_node {
    uintptr_t address;
    struct lum_actor *actor; /* or NULL */
    lum_edge *edges;         /* to all that must go on before it can */
    struct lum_wait_node *from, *next_found;
    const lum_edge *cursor;
    uint8_t mark;
    bool reached;
} lum_wait_node;

/* A job that has started, or a thread's own code. */
typedef struct lum_actor {
    lum_link link;
    lum_wait_node *node;
    const char *label;                    /* `job "save"`, `an unnamed job` or `thread "main"` */
    const lum_place *function;            /* a job's */
    const char *holds;                    /* `mutex "a" and rwlock "b"`, or NULL */
    const lum_stack *stack;               /* or NULL */
    size_t first_frame, end_frame;        /* its part of the stack */
    struct lum_actor *above, *below;      /* on one stack: the job that it runs in its wait, and the reverse */
    const struct lum_thread_view *thread; /* the one that it is running on, or NULL */

    const char *subject;  /* what it waits for, or NULL */
    const char *relation; /* of the subject to those who hold it up: "held by" */
    bool wants_lock;
    bool waits_for_engine; /* for a frame or a tick */
    bool timed;
    lum_time waited;
} lum_actor;

typedef struct lum_thread_view {
    lum_link link;
    pid_t id;
    const char *label;
    const char *absence; /* why it did not answer, or NULL */
    bool idle;           /* it is looking for a job */
    uintptr_t stack_pointer;
    lum_actor *own;   /* the innermost actor on its own stack; NULL for a worker */
    lum_actor *guest; /* and on the fiber that it runs, or NULL */
    size_t guest_stack_size;
    const lum_stack *stack; /* the one that it is on, or NULL */
} lum_thread_view;

/* A fiber that has a job and no thread. */
typedef struct lum_fiber_view {
    lum_link link;
    uint32_t number;
    bool running;     /* on a thread that did not answer */
    lum_actor *actor; /* the innermost */
} lum_fiber_view;

typedef struct lum_serial_view {
    lum_link link;
    const char *label;
    const char *command; /* in flight, or NULL */
    bool armed, running, stopped, no_park;
    uint64_t submitted, completed;
} lum_serial_view;

typedef struct lum_dump {
    lum_list threads, fibers, serials, actors;
    bool incomplete; /* time or room ran out */
    size_t place_count;
    size_t object_count;
    size_t used;
    lum_object objects[LUM_MAX_OBJECTS]; /* by address */
    struct lum_record *buckets[LUM_DUMP_BUCKETS];
} lum_dump;

typedef enum lum_record_kind {
    LUM_RECORD_STRING,
    LUM_RECORD_PLACE,
    LUM_RECORD_STACK,
    LUM_RECORD_NODE,
    LUM_RECORD_GROUP,
} lum_record_kind;

/* Returns NULL after lum_fail. */
lum_dump *lum_dump_create(void);
void lum_dump_destroy(lum_dump *dump);

/* Empties it, and gives its pages back. */
void lum_dump_clear(lum_dump *dump);

/* Ask before adding each object, thread, fiber or queue. After `true` there is room for all that belongs to it, so
 * the calls below cannot fail. `false` marks the dump incomplete. */
bool lum_dump_may_grow(lum_dump *dump, lum_time deadline);

/* The same for the work on a dump that has been taken, for which room is kept back. */
bool lum_dump_has_room(const lum_dump *dump);

/* Zeroed. */
void *lum_dump_allocate(lum_dump *dump, size_t size);

/* The record of `size` bytes that begins with `key`. The rest of a new one is zero. */
void *lum_dump_intern(lum_dump *dump, lum_record_kind kind, const void *key, size_t key_size, size_t size);

const char *lum_dump_string(lum_dump *dump, const char *string);

/* Makes `string` safe to print first, and cuts it to 1 KiB. */
const char *lum_dump_escaped(lum_dump *dump, const char *string);

/* The object with code at `address`, or NULL. */
lum_object *lum_dump_object(lum_dump *dump, uintptr_t address);
const lum_place *lum_dump_place(lum_dump *dump, uintptr_t address);
lum_wait_node *lum_dump_node(lum_dump *dump, uintptr_t address);

#define LUM_VIEW(type, pointer) LUM_CONTAINER_OF(pointer, type, link)
