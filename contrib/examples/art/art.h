/* Each of these writes one file to stdout, and returns an exit status. */
#pragma once

int make_crate(void);
int make_hero(void);
int make_guard(void);
int make_island(void);
int make_tree(void);
int make_cloud(void);
int make_coin(void);
int make_raft(void);
int make_flag(void);
int make_beacon(void);

int make_music(void);
int make_step(void);
int make_jump(void);
int make_chime(void);
int make_thud(void);
int make_alarm(void);
int make_hum(void);
int make_fanfare(void);
