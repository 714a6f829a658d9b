/* Locks and signals that park a job and leave its thread free. See lum_mutex_create(3) and lum_event_create(3).
 *
 * All of them work on any thread, in a job or not, and serve waiters in order of arrival. A name is copied, and shows
 * in errors and hang reports. Creating returns NULL on failure. Destroying accepts NULL; an object that is in use is
 * left alone, with an error in the log. Calls that lock or wait may park; the others never do. */
#ifndef LUMINA_SYNC_H
#define LUMINA_SYNC_H

#include <lumina/job.h>

LUM_BEGIN_DECLS

/* A lock belongs to the job that took it, which alone can unlock it. Locking it again gives LUM_ERROR_DEADLOCK. */
typedef struct lum_mutex lum_mutex;

LUM_API lum_mutex *lum_mutex_create(const char *name);
LUM_API void lum_mutex_destroy(lum_mutex *mutex);
LUM_API lum_status lum_mutex_lock(lum_mutex *mutex);
LUM_API lum_status lum_mutex_lock_for(lum_mutex *mutex, lum_time timeout);
LUM_API lum_status lum_mutex_unlock(lum_mutex *mutex);

/* One writer or many readers. A job may hold 8 read locks at once, the same one more than once. */
typedef struct lum_rwlock lum_rwlock;

LUM_API lum_rwlock *lum_rwlock_create(const char *name);
LUM_API void lum_rwlock_destroy(lum_rwlock *rwlock);
LUM_API lum_status lum_rwlock_read(lum_rwlock *rwlock);
LUM_API lum_status lum_rwlock_read_for(lum_rwlock *rwlock, lum_time timeout);
LUM_API lum_status lum_rwlock_write(lum_rwlock *rwlock);
LUM_API lum_status lum_rwlock_write_for(lum_rwlock *rwlock, lum_time timeout);
LUM_API lum_status lum_rwlock_unlock(lum_rwlock *rwlock);

/* A wait releases `mutex`, and holds it again on return, even after a timeout or a cancellation. */
typedef struct lum_condition lum_condition;

LUM_API lum_condition *lum_condition_create(const char *name);
LUM_API void lum_condition_destroy(lum_condition *condition);
LUM_API lum_status lum_condition_wait(lum_condition *condition, lum_mutex *mutex);
LUM_API lum_status lum_condition_wait_for(lum_condition *condition, lum_mutex *mutex, lum_time timeout);
LUM_API void lum_condition_signal(lum_condition *condition);
LUM_API void lum_condition_broadcast(lum_condition *condition);

/* A wait takes one permit, and can be cancelled. Posting past UINT32_MAX permits is refused. */
typedef struct lum_semaphore lum_semaphore;

LUM_API lum_semaphore *lum_semaphore_create(const char *name, uint32_t permits);
LUM_API void lum_semaphore_destroy(lum_semaphore *semaphore);
LUM_API lum_status lum_semaphore_wait(lum_semaphore *semaphore);
LUM_API lum_status lum_semaphore_wait_for(lum_semaphore *semaphore, lum_time timeout);
LUM_API lum_status lum_semaphore_post(lum_semaphore *semaphore, uint32_t permits);

/* Once set, an event lets every waiter through until it is reset. A wait can be cancelled. */
typedef struct lum_event lum_event;

LUM_API lum_event *lum_event_create(const char *name);
LUM_API void lum_event_destroy(lum_event *event);
LUM_API lum_status lum_event_wait(lum_event *event);
LUM_API lum_status lum_event_wait_for(lum_event *event, lum_time timeout);
LUM_API void lum_event_set(lum_event *event);
LUM_API void lum_event_reset(lum_event *event);

LUM_END_DECLS

#endif
