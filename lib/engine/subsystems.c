/* Lists the subsystems, in the order in which they are created and called. Each comes after those that it uses. */
#include "engine/subsystems.h"

#include "animation/animation.h"
#include "audio/audio.h"
#include "gui/gui.h"
#include "level/level.h"
#include "match/match.h"
#include "module/coroutine.h"
#include "module/frame_memory.h"
#include "module/lifecycle.h"
#include "module/main_queue.h"
#include "navigation/navigation.h"
#include "net/net.h"
#include "physics/physics.h"
#include "preferences/preferences.h"
#include "replay/determinism.h"
#include "replay/diff.h"
#include "replay/recorder.h"
#include "replay/replay.h"
#include "replay/rollback_check.h"
#include "save/saves.h"
#include "scene/types.h"
#include "service/diagnostics.h"
#include "service/metrics.h"
#include "service/service.h"
#include "spatial/space_api.h"
#include "text/layout_cache.h"
#include "tile/tile_maps.h"
#include "timeline/replay_query.h"
#include "timeline/timeline.h"
#include "ui/ui.h"

static const lum_subsystem *const subsystems[] = {
    &lum_frame_memory_subsystem,
    &lum_module_subsystem,
    &lum_space_subsystem,
    &lum_controls_subsystem,
    &lum_assets_subsystem,
    &lum_scene_subsystem,
    &lum_tile_maps_subsystem,
    &lum_physics_subsystem,
    &lum_navigation_subsystem,
    &lum_animation_subsystem,
    &lum_characters_subsystem,
    &lum_poses_subsystem,
    &lum_level_subsystem,
    &lum_text_subsystem,
    &lum_render_subsystem,
    &lum_audio_subsystem,
    &lum_console_subsystem,
    &lum_preferences_subsystem,
    &lum_net_subsystem,
    &lum_match_subsystem,
    &lum_gui_subsystem,
    &lum_ui_subsystem,

    /* These run the module's code as a frame begins, so the rest must be ready for it. */
    &lum_main_queue_subsystem,
    &lum_coroutines_subsystem,

    /* Clients of the simulation. */
    &lum_saves_subsystem,
    &lum_replay_subsystem,
    &lum_recorder_subsystem,
    &lum_checker_subsystem,
    &lum_rollback_check_subsystem,
    &lum_diff_subsystem,
    &lum_timeline_subsystem,
    &lum_replay_query_subsystem,
    &lum_diagnostics_subsystem,
    &lum_metrics_subsystem,
    &lum_service_subsystem,
};

lum_status lum_engine_add_subsystems(lum_engine *engine)
{
    return lum_subsystems_init(engine, subsystems, LUM_COUNT_OF(subsystems));
}
