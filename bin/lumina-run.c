/* lumina-run: hands its command line and its signals to the engine. */
#include <lumina.h>

#include <stdio.h>

int main(int argc, char **argv)
{
    lum_engine *engine = lum_engine_create(LUM_ENGINE(.argc = argc, .argv = argv, .flags = LUM_ENGINE_SIGNALS));
    if (!engine) {
        fprintf(stderr, "lumina-run: %s\n", lum_error_message());
        return 1;
    }
    const int status = lum_engine_run(engine);
    lum_engine_destroy(engine);
    return status;
}
