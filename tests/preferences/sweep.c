#include "sweep/sweep.h"

#include "preferences/ini_document.h"

#include <lumina.h>

typedef struct options {
    int level;
} options;

SWEEP(document_is_parsed_edited_and_printed)
{
    static const char text[] = "[game]\nlevel = 1 ; low\n";
    lum_ini_document document = { 0 };
    lum_vector printed = { 0 };
    (void)(succeeded(lum_ini_parse(&document, text, sizeof text - 1)) &&
           succeeded(lum_ini_set(&document, "game", "level", "2")) &&
           succeeded(lum_ini_set(&document, "window", "vsync", "no")) && succeeded(lum_ini_print(&document, &printed)));
    lum_vector_free(&printed);
    lum_ini_free(&document);
}

static lum_status declare(lum_engine *engine)
{
    return LUM_PREFERENCES(engine, options, LUM_FIELD(options, level));
}

static lum_status stop(lum_engine *engine)
{
    ((options *)lum_preferences_game(engine))->level++;
    return LUM_OK;
}

SWEEP_COPING(engine_stores_a_preference)
{
    sweep_module((lum_module){ .declare = declare, .stop = stop },
                 (char *[3]){ "--ticks=0", "--preferences=/dev/null" });
}
