/* Writes the starter module of lumina-run --new.
 *
 * lumina-tutorial(7) edits this module line by line, and its test fails if the two drift apart. */
#include "engine/project_template.h"

#include "base/paths.h"
#include "base/status.h"
#include "base/value_parser.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    NAME_SIZE = 32
};

/* clang-format off */
static const char module_body[] =
    "/* A square that the arrow keys move. lumina-tutorial(7) makes a game of it. */\n"
    "#include <lumina.h>\n"
    "\n"
    "typedef struct player {\n"
    "    float speed;\n"
    "} player;\n"
    "\n"
    "static lum_component PLAYER;\n"
    "static lum_control ACROSS, UP;\n"
    "\n"
    "/* A system: each tick it gets the entities that have all its components. */\n"
    "static lum_status move(lum_batch *batch)\n"
    "{\n"
    "    const lum_vec3 way = { lum_control_value(batch->engine, ACROSS),\n"
    "                           lum_control_value(batch->engine, UP), 0 };\n"
    "    const player *players = lum_batch_read(batch, PLAYER);\n"
    "    lum_transform *places = lum_batch_write(batch, LUM_TRANSFORM);\n"
    "    for (size_t i = 0; i < batch->count; i++) {\n"
    "        const float step = players[i].speed * batch->dt;\n"
    "        places[i].position = lum_vec3_add_scaled(places[i].position, way, step);\n"
    "    }\n"
    "    return LUM_OK;\n"
    "}\n"
    "\n"
    "/* Runs at load, and again after each reload. */\n"
    "static lum_status declare(lum_engine *engine)\n"
    "{\n"
    "    lum_world *world = lum_engine_world(engine);\n"
    "    PLAYER = LUM_COMPONENT(world, player, LUM_FIELD(player, speed));\n"
    "    ACROSS = lum_action_add(engine, LUM_ACTION(.name = \"across\",\n"
    "        .controls = { LUM_KEY_RIGHT }, .opposite = { LUM_KEY_LEFT }));\n"
    "    UP = lum_action_add(engine, LUM_ACTION(.name = \"up\",\n"
    "        .controls = { LUM_KEY_UP }, .opposite = { LUM_KEY_DOWN }));\n"
    "    return lum_system_add(world, LUM_SYSTEM(.name = \"move\", .run = move,\n"
    "        .reads = { PLAYER }, .writes = { LUM_TRANSFORM }));\n"
    "}\n"
    "\n"
    "/* Runs once, for a new world. */\n"
    "static lum_status start(lum_engine *engine)\n"
    "{\n"
    "    lum_world *world = lum_engine_world(engine);\n"
    "    const lum_sprite square = { .tint = LUM_RGB(0x2fd5ff), .size = { 40, 40 } };\n"
    "    const lum_entity hero = LUM_SPAWN(world, { LUM_TRANSFORM, NULL },\n"
    "        { LUM_SPRITE, &square }, { PLAYER, &(player){ .speed = 300 } });\n"
    "    return lum_entity_set_name(world, hero, \"hero\");\n"
    "}\n"
    "\n";

static const char makefile[] =
    "# `make run` plays the game, and while it runs, each `make` reloads it.\n"
    "CFLAGS = -O2 -g -Wall -Wextra\n"
    "CXXFLAGS = $(CFLAGS) -Wno-missing-field-initializers\n"
    "\n"
    "# What determinism, guard pages and reloading depend on. Only g++ takes its gxxflags.\n"
    "lumina = $(if $(shell pkg-config --modversion lumina),$(shell pkg-config $1 lumina), \\\n"
    "\t$(error add the folder of lumina.pc to PKG_CONFIG_PATH))\n"
    "NEEDED = -fPIC $(call lumina,--cflags)\n"
    "NEEDED_CXX = -std=gnu++20 $(NEEDED) \\\n"
    "\t$(if $(findstring clang,$(shell $(CXX) --version)),,$(call lumina,--variable=gxxflags))\n"
    "\n"
    "CXX_SOURCES = $(wildcard *.cpp *.cc)\n"
    "OBJECTS = $(addsuffix .o,$(wildcard *.c) $(CXX_SOURCES))\n"
    "\n"
    "game.so: $(OBJECTS)\n"
    "\t$(if $(CXX_SOURCES),$(CXX) $(CXXFLAGS),$(CC) $(CFLAGS)) $(LDFLAGS) -shared $^ \\\n"
    "\t\t$(call lumina,--libs) $(LDLIBS) -o $@.new\n"
    "\tmv $@.new $@\n"
    "\n"
    "$(OBJECTS): $(wildcard *.h *.hpp) Makefile\n"
    "%.c.o: %.c\n"
    "\t$(CC) $(NEEDED) $(CPPFLAGS) $(CFLAGS) -c $< -o $@\n"
    "$(CXX_SOURCES:=.o): %.o: %\n"
    "\t$(CXX) $(NEEDED_CXX) $(CPPFLAGS) $(CXXFLAGS) -c $< -o $@\n"
    "\n"
    "run: game.so\n"
    "\tlumina-run --watch ./game.so\n"
    "\n"
    "check: game.so\n"
    "\tlumina-run --validate --check-determinism ./game.so\n"
    "\n"
    "clean:\n"
    "\trm -f game.so *.o\n"
    "\n"
    ".PHONY: run check clean\n";
/* clang-format on */

/* The name keeps a game's saves apart from those of others, so it follows the folder's. */
static void choose_name(char name[NAME_SIZE], const char *folder)
{
    char resolved[PATH_MAX];
    size_t length = 0;
    for (const char *next = lum_base_name(realpath(folder, resolved) ? resolved : folder); *next; next++) {
        const char small = lum_fold_case(*next);
        const bool is_plain = lum_is_digit(small) || (small >= 'a' && small <= 'z');
        if (length < NAME_SIZE - 1 && (is_plain || (length && name[length - 1] != '-')))
            name[length++] = (char)(is_plain ? small : '-');
    }
    name[length - (length && name[length - 1] == '-')] = '\0';
    if (!length)
        memcpy(name, "game", sizeof "game");
}

static lum_status create(const char *path, const char *text, const char *ending)
{
    FILE *file = fopen(path, "wxe");
    if (!file)
        return lum_fail_errno(errno, "cannot create \"%s\"", path);
    const bool is_written = fputs(text, file) >= 0 && fputs(ending, file) >= 0;
    if (fclose(file) == 0 && is_written)
        return LUM_OK;
    const lum_status status = lum_fail_errno(errno, "cannot write \"%s\"", path);
    unlink(path);
    return status;
}

static void print_next_step(const char *folder)
{
    char buffer[PATH_MAX * LUM_TERMINAL_GROWTH];
    lum_text word = LUM_TEXT_IN(buffer);
    lum_text_add_shell(&word, folder);
    printf("Wrote game.c and its Makefile. To play it: make -C %s run\n", lum_text_string(&word));
}

lum_status lum_starter_write(const char *folder)
{
    char module_path[PATH_MAX], makefile_path[PATH_MAX], name[NAME_SIZE], entry[128];
    const bool fits = snprintf(module_path, PATH_MAX, "%s/game.c", folder) < PATH_MAX &&
                      snprintf(makefile_path, PATH_MAX, "%s/Makefile", folder) < PATH_MAX;
    const int error = fits ? lum_folder_make(folder, LUM_FOLDER_BY_UMASK) : ENAMETOOLONG;
    if (error)
        return lum_fail_errno(error, "cannot write a module in \"%s\"", folder);

    choose_name(name, folder);
    snprintf(entry, sizeof entry, "LUM_MODULE(.name = \"%s\", .declare = declare, .start = start);\n", name);
    if (create(module_path, module_body, entry) != LUM_OK)
        return lum_error_status();
    if (create(makefile_path, makefile, "") != LUM_OK) {
        unlink(module_path);
        return lum_error_status();
    }
    print_next_step(folder);
    return LUM_OK;
}
