/* make-art FILE: writes one of the examples' models or sounds to stdout. It stands in for an artist's tools. */
#include "art.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    int (*make)(void);
} files[] = {
    { "crate.glb", make_crate },   { "hero.glb", make_hero },   { "guard.glb", make_guard },
    { "island.glb", make_island }, { "tree.glb", make_tree },   { "cloud.glb", make_cloud },
    { "coin.glb", make_coin },     { "raft.glb", make_raft },   { "flag.glb", make_flag },
    { "beacon.glb", make_beacon }, { "music.wav", make_music }, { "step.wav", make_step },
    { "jump.wav", make_jump },     { "chime.wav", make_chime }, { "thud.wav", make_thud },
    { "alarm.wav", make_alarm },   { "hum.wav", make_hum },     { "fanfare.wav", make_fanfare },
};

int main(int argc, char **argv)
{
    const size_t count = sizeof files / sizeof *files;
    for (size_t i = 0; argc == 2 && i < count; i++) {
        if (strcmp(argv[1], files[i].name) == 0)
            return files[i].make();
    }
    fputs("Usage: make-art FILE, which is one of:\n", stderr);
    for (size_t i = 0; i < count; i++)
        fprintf(stderr, "  %s\n", files[i].name);
    return 2;
}
