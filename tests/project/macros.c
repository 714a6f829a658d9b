/* Uses of the public macros, compiled as C11 and as C++17. Those defined as LUM_X(...) LUM_DESC(...) are found and
 * expanded by headers.sh, and need no line here. */
#include <lumina.h>

typedef struct sample_desc {
    size_t size;
    lum_time period;
} sample_desc;

void take_sample(const sample_desc *desc);

void use_base(void)
{
    take_sample(LUM_DESC(sample_desc, .period = LUM_SECONDS(1) + LUM_MILLISECONDS(0.5) + LUM_MICROSECONDS(1)));
}

void use_log_and_trace(void)
{
    LUM_ZONE("outer");
    LUM_ZONE("inner");
    LUM_LOG_DEBUG("sample", "plain");
    LUM_LOG_INFO("sample", "%d", 1);
    LUM_LOG_WARNING("sample", "%f", 2.0);
    LUM_LOG_ERROR("sample", "%s", "three");
}

typedef struct sample {
    lum_vec3 corners[2][2];
    int count;
    void *cache;
} sample;

void use_world(lum_world *world)
{
    const lum_component type =
        LUM_COMPONENT(world, sample, LUM_FIELD(sample, corners), LUM_FIELD_AS(sample, count, LUM_TYPE_INT32),
                      LUM_FIELD_TRANSIENT(sample, cache));
    LUM_SINGLETON(world, sample, LUM_FIELD_STRUCT(sample, corners, type));
    static sample first;
    LUM_EVENT_TYPE(world, sample, LUM_FIELD(sample, count), LUM_FORMER_FIELD(count, "n"), LUM_FORMER_NAME("old"),
                   LUM_INITIAL(&first));
    LUM_BUFFER_TYPE(world, sample, LUM_FIELD(sample, count));
    LUM_SPAWN(world, { LUM_TAG(world, "tag"), NULL }, { LUM_TRANSFORM, &LUM_TRANSFORM_IDENTITY });
}

void use_picture(lum_engine *engine)
{
    lum_draw_line(engine, lum_vec3_make(0, 0, 0), lum_vec3_make(1, 1, 1), LUM_RGB(0xff8800));
    lum_control_down(engine, LUM_PAD(1, LUM_PAD_A));
}

void use_sound(lum_engine *engine)
{
    lum_bus_set_gain(engine, LUM_BUS_MUSIC, 0.5f);
}

LUM_MODULE(.name = "sample");

void use_preferences(lum_engine *engine)
{
    LUM_PREFERENCES(engine, sample, LUM_FIELD(sample, count));
}
