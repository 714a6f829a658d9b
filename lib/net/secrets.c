/* Reads keys, certificates and passwords, and makes and keeps a server's own key.
 *
 * A key that exists is never replaced, since every address that has been given out depends on it. */
#include "net/secrets.h"

#include "base/paths.h"
#include "base/status.h"
#include "base/temp_file.h"

#include <lumina/log.h>

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_FILE_SIZE = 4 << 20,
    READ_SIZE = 8 << 10,
    KEY_MODE = 0600,
};

/* Returns an error number, or 0. */
static int read_to_end(int file, lum_vector *text)
{
    while (text->length <= MAX_FILE_SIZE) {
        if (!lum_vector_reserve(text, text->length + READ_SIZE + 1, "a file"))
            return ENOMEM;
        const ssize_t size = TEMP_FAILURE_RETRY(read(file, text->bytes + text->length, READ_SIZE));
        if (size <= 0)
            return size < 0 ? errno : 0;
        text->length += (size_t)size;
    }
    return EFBIG;
}

/* Into an empty vector, where it is terminated. */
static lum_status read_text(const char *path, lum_vector *text)
{
    const int file = open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC);
    const int error = file < 0 ? errno : read_to_end(file, text);
    if (file >= 0)
        close(file);
    return error ? lum_fail_errno(error, "cannot read \"%s\"", path) : LUM_OK;
}

static void wipe(lum_vector *text)
{
    if (text->bytes)
        explicit_bzero(text->bytes, text->length);
    lum_vector_free(text);
}

/* Returns false if there is no folder for it. */
static bool locate_own_key(const lum_options *options, const char *game, char path[PATH_MAX])
{
    lum_text text = lum_text_in(path, PATH_MAX);
    const bool has_folder = options->state_dir || lum_folder_add_user(&text, "XDG_STATE_HOME", ".local/state");
    lum_text_add_string(&text, options->state_dir ? options->state_dir : "/lumina/keys");
    lum_text_add_string(&text, "/");
    for (const char *next = options->state_dir ? "server" : game; *next; next++)
        lum_text_add(&text, *next == '/' ? "_" : next, 1);
    lum_text_add_string(&text, ".key");
    lum_text_string(&text);
    return has_folder && !text.cut;
}

/* Returns an error number, or 0. Of two servers that start together, the first to link its key wins. */
static int store_key(const char *path, const char *key)
{
    char folder[PATH_MAX];
    lum_temp_file file;
    snprintf(folder, sizeof folder, "%.*s", (int)(lum_base_name(path) - path), path);
    int error = lum_folder_make(folder, LUM_FOLDER_PRIVATE);
    if (error || (error = lum_temp_file_create(&file, folder, KEY_MODE)))
        return error;
    if (dprintf(file.descriptor, "%s", key) < 0 || fsync(file.descriptor) != 0 ||
        (link(file.path, path) != 0 && errno != EEXIST))
        error = errno;
    lum_temp_file_finish(&file, NULL);
    return error;
}

/* A server with nowhere to write still starts. */
static lum_status make_own_key(const lum_transport_driver *driver, const char *path, lum_vector *key)
{
    if (!lum_vector_reserve(key, LUM_KEY_TEXT_SIZE, "a key") || driver->generate_key(key->bytes) != LUM_OK)
        return lum_error_status();
    key->length = strlen(key->bytes);
    const int error = path ? store_key(path, key->bytes) : 0;
    if (path && !error) {
        wipe(key);
        return read_text(path, key);
    }
    if (path)
        lum_fail_errno(error, "cannot keep the server's key in \"%s\"", path);
    LUM_LOG_WARNING("net", "%s; its fingerprint will change at the next start, unless --state-dir gives it a place",
                    path ? lum_error_message() : "there is no folder for the server's key");
    return LUM_OK;
}

/* A copy, a backup or a container's volume may have opened it to others. */
static lum_status get_own_key(const lum_transport_driver *driver, const char *path, lum_vector *key)
{
    struct stat status;
    if (!path || stat(path, &status) != 0)
        return make_own_key(driver, path, key);
    if (S_ISREG(status.st_mode) && status.st_mode & (S_IRWXG | S_IRWXO) && chmod(path, KEY_MODE) != 0)
        LUM_LOG_WARNING("net", "others can get at the server's key in \"%s\": give it mode 0600", path);
    return read_text(path, key);
}

lum_credentials *lum_credentials_for_server(const lum_transport_driver *driver, const lum_options *options,
                                            const char *game, uint8_t fingerprint[LUM_FINGERPRINT_SIZE])
{
    char own[PATH_MAX];
    const char *path = options->net_key ? options->net_key : locate_own_key(options, game, own) ? own : NULL;
    lum_vector key = { 0 }, chain = { 0 };
    lum_credentials *credentials = NULL;
    if ((options->net_key ? read_text(path, &key) : get_own_key(driver, path, &key)) == LUM_OK &&
        (!options->net_cert || read_text(options->net_cert, &chain) == LUM_OK) &&
        !(credentials = driver->create_server_credentials(key.bytes, chain.bytes, fingerprint)) && path)
        lum_fail(lum_error_status(), "cannot use \"%s\"%s: %s", path, options->net_cert ? " with --net-cert" : "",
                 lum_error_message());
    wipe(&key);
    lum_vector_free(&chain);
    return credentials;
}

lum_credentials *lum_credentials_for_client(const lum_transport_driver *driver, const lum_options *options,
                                            const lum_address *server)
{
    lum_trust trust = { .fingerprint = server->check == LUM_CHECK_FINGERPRINT ? server->fingerprint : NULL,
                        .name = server->check == LUM_CHECK_CERTIFICATE ? server->host : NULL };
    lum_vector authorities = { 0 };
    const bool is_ready = !trust.name || !options->net_ca || read_text(options->net_ca, &authorities) == LUM_OK;
    trust.authorities = authorities.bytes;
    lum_credentials *credentials = is_ready ? driver->create_client_credentials(&trust) : NULL;
    lum_vector_free(&authorities);
    return credentials;
}

/* An editor may have put a byte order mark in front. */
static lum_status take_first_line(const lum_vector *text, const char *path, char password[LUM_PASSWORD_SIZE])
{
    static const char mark[] = "\xef\xbb\xbf";
    const char *whole = text->length ? text->bytes : "";
    const char *line = strncmp(whole, mark, strlen(mark)) == 0 ? whole + strlen(mark) : whole;
    const size_t length = strcspn(line, "\r\n");
    if (!length || length >= LUM_PASSWORD_SIZE || strlen(whole) != text->length)
        return lum_fail(LUM_ERROR_INVALID, "the first line of \"%s\" must be a password of 1 to %d bytes, in UTF-8",
                        path, LUM_PASSWORD_SIZE - 1);
    snprintf(password, LUM_PASSWORD_SIZE, "%.*s", (int)length, line);
    return LUM_OK;
}

lum_status lum_password_read(const char *path, char password[LUM_PASSWORD_SIZE])
{
    lum_vector text = { 0 };
    const lum_status status =
        read_text(path, &text) == LUM_OK ? take_first_line(&text, path, password) : lum_error_status();
    wipe(&text);
    return status;
}
