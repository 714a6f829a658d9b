/* The empty server of workloads/server.cpp. */
#include <lumina.h>

static lum_status declare(lum_engine *engine)
{
    return lum_net_listen(engine, LUM_LISTEN(.address = "0"));
}

LUM_MODULE(.name = "empty", .declare = declare);
