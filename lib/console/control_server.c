/* Serves the control socket.
 *
 * A client sends one line, gets one answer, and is closed. Nothing here blocks on a client. */
#include "console/control_server.h"

#include "base/memory.h"
#include "base/thread.h"
#include "console/socket.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    MAX_CLIENTS = 64,
    POLL_MILLISECONDS = 2,
    IDLE_MILLISECONDS = 500,
};

static const lum_time patience = LUM_SECONDS(10); /* for a line, and again for the taking of an answer */

typedef struct client {
    int descriptor;
    lum_time since;       /* it connected, or its answer was ready */
    lum_request *request; /* once its line has come */
    bool is_answered;
    size_t length, sent;
    char bytes[LUM_MAX_LINE_SIZE]; /* its line, and then the first line of the answer */
} client;

struct lum_control_server {
    lum_console *console;
    lum_socket_file file;
    pthread_t thread;
    int wake_event;
    atomic_bool stopping;
    bool is_starved; /* of descriptors, so that the listener would never stop being ready */
    size_t count;
    client clients[MAX_CLIENTS];
};

static void dismiss(lum_control_server *board, client *leaving)
{
    close(leaving->descriptor);
    lum_request_release(leaving->request);
    if (leaving != &board->clients[--board->count])
        *leaving = board->clients[board->count];
}

/* So that silent clients cannot keep a probe out. They are the first to go. */
static void make_room(lum_control_server *board)
{
    client *worst = board->clients;
    for (client *next = worst; next < board->clients + board->count; next++)
        if (!next->request != !worst->request ? !next->request : next->since < worst->since)
            worst = next;
    dismiss(board, worst);
}

static void admit(lum_control_server *board)
{
    struct ucred peer;
    const int descriptor = accept4(board->file.descriptor, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    board->is_starved = descriptor < 0 && errno != EAGAIN;
    if (descriptor < 0)
        return;
    if (getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof peer }) != 0 ||
        (peer.uid != geteuid() && peer.uid != 0)) {
        close(descriptor);
        return;
    }
    if (board->count == MAX_CLIENTS)
        make_room(board);
    board->clients[board->count++] = (client){ descriptor, .since = lum_clock_now() };
}

/* These three return false once the client is to go. */
static bool read_line(lum_control_server *board, client *from)
{
    const ssize_t count = read(from->descriptor, from->bytes + from->length, sizeof from->bytes - from->length);
    if (count < 0 || (count == 0 && !from->length))
        return count < 0 && errno == EAGAIN;
    const char *end = memchr(from->bytes + from->length, '\n', (size_t)count);
    from->length += (size_t)count;
    if (!end && count && from->length < sizeof from->bytes)
        return true;
    if ((from->request = lum_request_create(from->bytes, end ? (size_t)(end - from->bytes) : from->length)))
        lum_console_give(board->console, from->request);
    return from->request;
}

static bool send_answer(client *to)
{
    const lum_vector *body = &to->request->reply.bytes;
    while (to->sent < to->length + body->length) {
        const bool is_head = to->sent < to->length;
        const ssize_t count =
            send(to->descriptor, is_head ? to->bytes + to->sent : body->bytes + (to->sent - to->length),
                 to->length + (is_head ? 0 : body->length) - to->sent, MSG_NOSIGNAL);
        if (count < 0)
            return errno == EAGAIN;
        to->sent += (size_t)count;
    }
    return false;
}

static void begin_answer(client *to)
{
    const lum_error *outcome = &to->request->outcome;
    lum_text head = LUM_TEXT_IN(to->bytes);
    lum_text_add_string(&head, outcome->status == LUM_OK              ? "ok"
                               : outcome->status == LUM_ERROR_INVALID ? "invalid "
                                                                      : "error ");
    lum_text_add_terminal(&head, outcome->message, strlen(outcome->message));
    lum_text_add_string(&head, "\n");
    to->length = head.length;
    to->is_answered = true;
    to->since = lum_clock_now();
}

static bool attend(lum_control_server *board, client *one, short events)
{
    if (!one->request && events && !read_line(board, one))
        return false;
    if (one->request && !one->is_answered) {
        if (!lum_console_poll(board->console, one->request))
            return !(events & (POLLHUP | POLLERR));
        begin_answer(one);
    }
    return (!one->request || send_answer(one)) && lum_clock_now() - one->since < patience;
}

static void take_turn(lum_control_server *board, bool waits)
{
    struct pollfd polled[MAX_CLIENTS + 2];
    const size_t count = board->count;
    int timeout = count || board->is_starved ? IDLE_MILLISECONDS : -1;
    for (size_t i = 0; i < count; i++) {
        const client *one = &board->clients[i];
        polled[i] = (struct pollfd){ one->descriptor, .events = !one->request      ? POLLIN
                                                                : one->is_answered ? POLLOUT
                                                                                   : 0 };
        if (one->request && !one->is_answered && lum_request_needs_polling(one->request))
            timeout = POLL_MILLISECONDS;
    }
    polled[count] = (struct pollfd){ board->wake_event, .events = POLLIN };
    polled[count + 1] = (struct pollfd){ board->is_starved ? -1 : board->file.descriptor, .events = POLLIN };
    poll(polled, count + 2, waits ? timeout : 0);
    if (polled[count].revents)
        eventfd_read(board->wake_event, &(eventfd_t){ 0 });
    for (size_t i = count; i--;)
        if (!attend(board, &board->clients[i], polled[i].revents))
            dismiss(board, &board->clients[i]);
    if (polled[count + 1].revents || board->is_starved)
        admit(board);
}

/* The file goes before the last answers, so that whoever waits for `stop` can start another at once. */
static void serve(void *data)
{
    lum_control_server *board = data;
    while (!atomic_load(&board->stopping))
        take_turn(board, true);
    lum_socket_file_close(&board->file);
    board->file.descriptor = -1;
    for (size_t i = 0; i < board->count; i++)
        if (board->clients[i].request && board->clients[i].request->entry)
            board->clients[i].request->is_last_call = true;
    take_turn(board, false);
    while (board->count)
        dismiss(board, board->clients);
}

lum_control_server *lum_control_server_start(lum_console *console, const char *path)
{
    lum_control_server *board = lum_allocate(1, sizeof *board, "the control socket");
    if (!board || lum_socket_file_open(&board->file, path) != LUM_OK) {
        free(board);
        return NULL;
    }
    board->console = console;
    if ((board->wake_event = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)) < 0) {
        lum_fail_errno(errno, "cannot serve the control socket");
    } else if (lum_thread_start(&board->thread, "lumina-control", LUM_UNPINNED, serve, board) == LUM_OK) {
        console->wake_event = board->wake_event;
        return board;
    } else {
        close(board->wake_event);
    }
    lum_socket_file_close(&board->file);
    free(board);
    return NULL;
}

void lum_control_server_stop(lum_control_server *board)
{
    if (!board)
        return;
    atomic_store(&board->stopping, true);
    eventfd_write(board->wake_event, 1);
    pthread_join(board->thread, NULL);
    board->console->wake_event = -1;
    close(board->wake_event);
    free(board);
}
