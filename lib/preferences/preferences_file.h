/* The file of a game's preferences, as read at the start and edited since. For the main thread. */
#pragma once

#include "preferences/ini_document.h"
#include "subsystem/engine_state.h"

#include <lumina/job.h>

#include <limits.h>

typedef struct lum_preferences_file {
    lum_scheduler *scheduler;
    char path[PATH_MAX]; /* "" if this run keeps its preferences in memory */
    bool is_default;     /* so its folder is made if need be */
    lum_ini_document document;
    lum_vector edits; /* of lum_preferences_edit: those that no job has been given */
    lum_time next_write;
    int complaints;

    /* The job's, until the counter is at zero. */
    lum_counter writing;
    lum_vector unwritten; /* of lum_preferences_edit */
    bool has_failed;
} lum_preferences_file;

/* Chooses the file, and reads it. Whatever is wrong with it is only logged. */
void lum_preferences_file_open(lum_preferences_file *file, const lum_engine *engine);

/* As lum_ini_set. `section` is a literal. */
lum_status lum_preferences_file_set(lum_preferences_file *file, const char *section, const char *key,
                                    const char *value);

/* Logs the caller's error as what is wrong with that line. */
void lum_preferences_file_complain(lum_preferences_file *file, const lum_ini_line *line);

/* Logs the keys that nobody has looked for. */
void lum_preferences_file_list_unknown(lum_preferences_file *file);

/* The first starts a job to write the edits, if it is time. The second writes them itself. */
void lum_preferences_file_write_soon(lum_preferences_file *file);
void lum_preferences_file_flush(lum_preferences_file *file);

/* Once no job runs. */
void lum_preferences_file_free(lum_preferences_file *file);
