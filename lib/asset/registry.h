/* The registry of assets.
 *
 * Each name has an entry, which lasts as long as the engine, so a handle never goes stale and a reader needs no lock.
 * An entry has two views of its asset. `live` changes whenever a load ends. `for_ticks` is what ticks see: it changes
 * only between ticks, and only as the input record says (load_events.c), so the speed of the disk never reaches the
 * simulation.
 *
 *     idle  --request-->  queued  --a loader job-->  draft  --its dependencies settle-->  live  --collect-->  idle
 *
 * No job waits for a dependency: a draft counts those that are missing, and the last to settle publishes it. So a few
 * loaders can serve any number of assets, however deep they nest. */
#pragma once

#include "asset/assets.h"
#include "asset/case_folding.h"
#include "asset/name.h"
#include "asset/replay_check.h"
#include "world/world.h"

#include <lumina/sync.h>

#include <pthread.h>

enum {
    LUM_MAX_ASSETS = 1 << 20,
    LUM_MAX_ASSET_SIZE = 1 << 30, /* of a file */
    LUM_MAX_ASSET_TYPES = 64,
    LUM_MAX_DEPENDENCIES = 1 << 16,
    LUM_MAX_HOLDS = 1 << 30,
};

typedef struct lum_asset_entry lum_asset_entry;
struct lum_asset_entry {
    uint64_t id;
    bool raw;
    _Atomic(lum_asset_version *) live;
    lum_asset_version *for_ticks; /* pinned */
    uint64_t recorded;   /* the fingerprint that a replay gives it, until that has been compared; the main thread's */
    atomic_bool wanted;  /* a tick has asked about it */
    atomic_bool used;    /* by the simulation, since the last collection */
    atomic_bool touched; /* by anyone else */
    atomic_bool trusted; /* the game itself has named it, so it may be anywhere */
    _Atomic uint32_t readers; /* calls that are looking at `live`, in jobs that may outlast the frame */

    /* The rest is under the registry's lock. */
    uint32_t holds;
    uint32_t saved_holds; /* those of them that are part of the game's state */
    uint32_t waiters;
    lum_time kept_until;
    bool declared; /* named in `declare`, which counts as a hold */
    bool made;     /* from memory */
    bool busy;     /* queued, being loaded, or a draft */
    bool stale;    /* to be loaded again when it is no longer busy */
    bool resident, is_changed;
    char *home;                      /* a further root, from the file that refers to it; set once */
    const lum_asset_entry *referrer; /* the first, for messages */
    lum_asset_version *draft;
    uint32_t awaited;       /* dependencies that the draft lacks */
    lum_vector dependents;  /* of pointers: the entries whose drafts wait for this one */
    lum_vector watch_keys;  /* see watch.c */
    lum_event *has_settled; /* set while `live` is; made for the first waiter */
    uint64_t mark;          /* of the latest walk that has reached it */
    lum_asset_entry *next_to_walk, *next_queued, *next_resident, *next_changed;
    char name[];
};

typedef struct lum_asset_table lum_asset_table;
struct lum_asset_table {
    lum_asset_table *outgrown; /* kept, since a reader may still be in it */
    size_t capacity;
    _Atomic(lum_asset_entry *) slots[];
};

typedef struct lum_own_type lum_own_type;
struct lum_own_type {
    lum_asset_type_desc desc;
    lum_own_type *replaced;   /* kept, since a loader may still use it */
    atomic_bool is_withdrawn; /* the running code has not declared it, so no file is taken for one */
    uint64_t declaration;     /* the registry's, when it was added */
    _Atomic size_t values;    /* that it has decoded, and that have not been destroyed */
    char text[];
};

typedef struct lum_root {
    char *given; /* a full path, with its links */
    char *real;  /* where it led at first */
} lum_root;

/* What a reload has set aside. */
typedef struct lum_former_assets {
    lum_own_type *types[LUM_MAX_ASSET_TYPES];
    lum_vector made; /* of pointers to versions */
} lum_former_assets;

struct lum_assets {
    lum_save_extension save_extension;
    lum_world *world;
    lum_input *input;
    lum_scheduler *scheduler;
    lum_vector roots; /* of lum_root */
    lum_listings listings;
    int watcher;                     /* an inotify descriptor, or -1 */
    lum_asset_note_visitor *on_post; /* see lum_assets_watch_posts */
    void *on_post_data;
    uint64_t edits;        /* see lum_assets_edits */
    uint64_t tick_version; /* see lum_assets_tick_version */
    uint64_t declaration;  /* how many reloads have called `declare` */
    lum_former_assets former;
    _Atomic uint32_t start_waits;             /* not 0 while `declare` or `start` waits for an asset */
    atomic_bool derives_at_once;              /* see lum_assets_stop_deferring */
    lum_model_deriver *derive_from_model;     /* or NULL */
    struct lum_assets_checkpoint *checkpoint; /* the latest, which the next shares if nothing has changed; or NULL */

    _Atomic(lum_asset_table *) table;
    _Atomic(lum_own_type *) types[LUM_MAX_ASSET_TYPES];
    _Atomic lum_assets_phase phase;
    lum_counter jobs;
    lum_cancel_token cancel;

    pthread_mutex_t lock;
    lum_id_map watched; /* the real path of each folder, by its watch */
    size_t count;
    uint64_t serial, mark;
    uint64_t holds_version; /* grows with each change of a saved hold */
    uint32_t loaders;
    bool stopped;
    lum_asset_entry *first_queued, *last_queued;
    lum_asset_entry *residents; /* all that are not idle, or are told or wanted */
    lum_asset_entry *changed;   /* wanted, and perhaps not seen by ticks as they are */
    lum_asset_version *retired;
};

/* assets.c, for the main thread. A failure of the first leaves nothing to free. */
lum_status lum_assets_init(lum_assets *assets, lum_engine *engine, const lum_list_option *roots);
void lum_assets_free(lum_assets *assets);

/* table.c. Finding takes no lock. */
lum_asset_entry *lum_entry_find(const lum_assets *assets, lum_asset asset);
lum_asset lum_entry_handle_of(const char *name, bool raw);

/* Finds or adds the entry of a joined name. The caller holds the lock. Returns NULL after lum_fail. */
lum_asset_entry *lum_entry_intern(lum_assets *assets, const char *name, bool raw);
void lum_entries_destroy(lum_assets *assets);

/* registry.c. The caller of these holds the lock. */
void lum_entry_make_resident(lum_assets *assets, lum_asset_entry *entry);
void lum_entry_request(lum_assets *assets, lum_asset_entry *entry); /* unless it is live or busy */
void lum_entry_reload(lum_assets *assets, lum_asset_entry *entry);
void lum_entry_want(lum_assets *assets, lum_asset_entry *entry);
void lum_entry_set_live(lum_assets *assets, lum_asset_entry *entry, lum_asset_version *version); /* or NULL */
void lum_entry_request_dependency(lum_assets *assets, lum_asset_entry *entry, bool has_new_rights);
void lum_entry_forget_refusal(lum_assets *assets, lum_asset_entry *entry); /* after its rights have grown */

void lum_entry_set_saved_holds(lum_assets *assets, lum_asset_entry *entry, uint32_t holds);

/* For the main thread. The second cancels what is loading, and waits until no job of the registry is left; every later
 * load fails. */
void lum_assets_enter_phase(lum_assets *assets, lum_assets_phase phase);
void lum_assets_stop(lum_assets *assets);

/* Returns once it is live. The caller does not hold the lock. May park; can be cancelled. */
lum_status lum_entry_wait(lum_assets *assets, lum_asset_entry *entry, lum_time deadline);

/* load_events.c, for the main thread between ticks. The first makes ticks see `version`, which may be NULL; the second
 * makes them see an entry, and all that it depends on, as they are; the third makes them see what a record has said. */
void lum_entry_set_for_ticks(lum_asset_entry *entry, lum_asset_version *version);
void lum_entry_show_to_ticks(lum_assets *assets, lum_asset_entry *entry);
void lum_entry_set_tick_state(lum_assets *assets, lum_asset_entry *entry, lum_asset_state state);

/* The first posts what the next tick is to learn; with `waits` it first waits for all that the ticks have asked
 * about. The second makes the ticks see what the input record has just told of, waiting for it if need be. */
lum_status lum_assets_post_load_events(lum_assets *assets, bool waits);
void lum_assets_take_load_events(lum_assets *assets);

/* lum_entry_wait for the main thread, with the watchdog told. */
void lum_entry_wait_on_main(lum_assets *assets, lum_asset_entry *entry);

/* garbage_collection.c, for the main thread. The first three need the lock; the first starts a walk with every entry
 * that the world refers to. */
lum_asset_entry *lum_assets_walk_world(lum_assets *assets);

/* Adds to a walk those that local state refers to. */
void lum_assets_walk_local(lum_assets *assets, lum_asset_entry **walk);
lum_asset_entry *lum_assets_walk_input(lum_assets *assets); /* the same for the latest record's events */
lum_status lum_assets_collect(lum_assets *assets);
void lum_assets_sweep(lum_assets *assets);

/* replay_check.c. Warns if what the ticks see is not what has been recorded. */
void lum_entry_compare(lum_asset_entry *entry);

/* reload.c. Forgets what a type's former decoder has made. */
void lum_assets_decode_again(lum_assets *assets, uint32_t kind);

/* saved_state.c */
extern const lum_save_extension lum_assets_save_extension;

/* Adds an entry to a walk, unless that has reached it. A walk begins with `assets->mark++`, under the lock. */
static inline void lum_walk_add(lum_assets *assets, lum_asset_entry **walk, lum_asset_entry *entry)
{
    if (entry && entry->mark != assets->mark) {
        entry->mark = assets->mark;
        entry->next_to_walk = *walk;
        *walk = entry;
    }
}

static inline void lum_walk_add_dependencies(lum_assets *assets, lum_asset_entry **walk,
                                             const lum_asset_version *version)
{
    for (size_t i = 0; i < lum_version_dependency_count(version); i++)
        lum_walk_add(assets, walk, lum_entry_find(assets, lum_version_dependency(version, i)));
}

static inline lum_asset_entry *lum_walk_take(lum_asset_entry **walk)
{
    lum_asset_entry *entry = *walk;
    if (entry)
        *walk = entry->next_to_walk;
    return entry;
}
