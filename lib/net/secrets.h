/* The files that hold keys, certificates and passwords. Each call blocks, and fails through lum_fail. */
#pragma once

#include "net/address.h"
#include "net/message_schema.h"
#include "subsystem/run_options.h"

/* From --net-key and --net-cert, or else from the game's own key, which is made if there is none. */
lum_credentials *lum_credentials_for_server(const lum_transport_driver *driver, const lum_options *options,
                                            const char *game, uint8_t fingerprint[LUM_FINGERPRINT_SIZE]);

/* For the check that the address asks for. */
lum_credentials *lum_credentials_for_client(const lum_transport_driver *driver, const lum_options *options,
                                            const lum_address *server);

/* The first line of the file. */
lum_status lum_password_read(const char *path, char password[LUM_PASSWORD_SIZE]);
