/* A game's own commands and settings, for the overlay's console, lumina-ctl(1) and lumina.conf(5).
 * See lum_console_add(3). */
#ifndef LUMINA_CONSOLE_H
#define LUMINA_CONSOLE_H

#include <lumina/component.h>

LUM_BEGIN_DECLS

/* It and its words last until the command returns. */
typedef struct lum_console_call {
    size_t size;
    lum_engine *engine;
    void *data;
    size_t count;             /* of the words after the command's name */
    const char *const *words; /* followed by NULL */
} lum_console_call;

typedef enum lum_console_flags {
    LUM_CONSOLE_READ_ONLY =
        1 << 0, /* it changes nothing, and so runs between ticks, paused or not, and is not recorded */
} lum_console_flags;

/* A command goes through the input record, and runs on the main thread as a tick begins. It may touch the whole world,
 * and its error goes to whoever gave it. */
typedef struct lum_console_command_desc {
    size_t size;
    const char *name;  /* copied, as are the next two */
    const char *usage; /* such as "WHO [COUNT]" or "WORD...", which says how many words it takes */
    const char *help;
    lum_status (*run)(lum_console_call *call);
    void *data;
    uint32_t flags; /* lum_console_flags */
} lum_console_command_desc;

#define LUM_CONSOLE_COMMAND(...) LUM_DESC(lum_console_command_desc, __VA_ARGS__)

/* A setting is a field of a singleton, and so is saved and replayed like all state. */
typedef struct lum_setting_desc {
    size_t size;
    lum_component singleton;
    const char *field; /* a bool, a number, a vector or an array of those, or text in an array of char */
    const char *name;  /* default that of the field; copied, as is the next */
    const char *help;
    double min, max; /* of each number; if both are 0, those of its type */
} lum_setting_desc;

#define LUM_SETTING(...) LUM_DESC(lum_setting_desc, __VA_ARGS__)

/* These two are for the module's `declare`, which fails if one of them does. Once the second has returned, the field
 * has the value that the configuration gives it. */
LUM_API lum_status lum_console_add(lum_engine *engine, const lum_console_command_desc *desc);
LUM_API lum_status lum_setting_add(lum_engine *engine, const lum_setting_desc *desc);

/* Adds a line of up to 4,095 bytes to the command's answer. From the command. */
LUM_API void lum_console_print(lum_console_call *call, const char *format, ...) LUM_PRINTF(2, 3);

LUM_END_DECLS

#endif
