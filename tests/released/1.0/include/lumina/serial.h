/* Commands that run one at a time, in order, on whichever worker is free. See lum_serial_create(3). */
#ifndef LUMINA_SERIAL_H
#define LUMINA_SERIAL_H

#include <lumina/job.h>

LUM_BEGIN_DECLS

typedef struct lum_serial lum_serial;

/* A place in a serial queue: it has passed once every command before it has run. Zero is no fence. */
typedef struct lum_fence {
    uint64_t id;
} lum_fence;

typedef enum lum_serial_flags {
    LUM_SERIAL_NO_PARK = 1 << 16, /* commands run under a no-park guard with the queue's name */
} lum_serial_flags;

typedef struct lum_serial_desc {
    size_t size;
    const char *name; /* copied */
    size_t stack_size;
    lum_priority priority;
    uint32_t flags; /* lum_serial_flags and lum_job_flags */
} lum_serial_desc;

#define LUM_SERIAL(...) LUM_DESC(lum_serial_desc, __VA_ARGS__)

typedef struct lum_command_desc {
    size_t size;
    const char *name;      /* for reports and traces; it must live until the command has run */
    lum_job_function *run; /* a failure is logged, and the next command runs */
    void *data;
    size_t data_size; /* if not zero, this much of .data is copied, at most 64 KiB, and .run gets the copy */
} lum_command_desc;

#define LUM_COMMAND(...) LUM_DESC(lum_command_desc, __VA_ARGS__)

/* Returns NULL on failure. The queue may outlive the scheduler. */
LUM_API lum_serial *lum_serial_create(lum_scheduler *scheduler, const lum_serial_desc *desc);

/* Runs the remaining commands first. Not from one of them. May park. Accepts NULL. */
LUM_API void lum_serial_destroy(lum_serial *serial);

/* Appends a command. Any thread, and commands too. Once the queue or its scheduler has stopped, the caller runs the
 * command itself, unless another is running, which is then followed by it. Only then may it park. */
LUM_API lum_status lum_serial_submit(lum_serial *serial, const lum_command_desc *desc);

/* A fence after the commands submitted so far. Any thread. */
LUM_API lum_fence lum_serial_fence(lum_serial *serial);

/* Wait until the fence has passed. Without a timeout, a caller that finds no command running runs them itself.
 * Any thread, but not from one of the queue's commands. May park. */
LUM_API lum_status lum_serial_wait(lum_serial *serial, lum_fence fence);
LUM_API lum_status lum_serial_wait_for(lum_serial *serial, lum_fence fence, lum_time timeout);

/* Waits for a fence taken now. */
LUM_API lum_status lum_serial_flush(lum_serial *serial);

/* Flushes, and takes the queue off the pool for good. */
LUM_API lum_status lum_serial_stop(lum_serial *serial);

/* Whether the caller is one of the queue's commands. */
LUM_API bool lum_in_serial(const lum_serial *serial);

LUM_END_DECLS

#endif
