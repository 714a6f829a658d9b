/* lumina-ctl: sends one command to a running game, and prints the answer. lumina-ctl(1) has the protocol. */
#include <lumina.h>

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    FAILURE = 1,
    WRONG_CALL = 2,
    MAX_LINE_SIZE = 4096,
};

typedef struct order {
    const char *socket;
    bool json;
    double timeout;
    char *const *words;
} order;

static const char help[] = "Usage: lumina-ctl [OPTION...] COMMAND [WORD...]\n"
                           "Controls a game that runs with --control. The command \"help\" lists the others.\n\n"
                           "  --socket PATH      the game's control socket (default $LUMINA_SOCKET)\n"
                           "  --json             answer with one JSON object\n"
                           "  --timeout SECONDS  give up after that long (default 30)\n"
                           "  --help             show this, and exit\n"
                           "  --version          show the version, and exit\n\n"
                           "The exit status is 0, 1 on failure, and 2 for a wrong call. See lumina-ctl(1).\n";

static LUM_PRINTF(2, 3) _Noreturn void quit(int status, const char *format, ...)
{
    char message[2 * MAX_LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    for (char *next = message; *next; next++)
        if ((unsigned char)*next < ' ' || *next == '\x7f')
            *next = '?';
    fprintf(stderr, "lumina-ctl: %s\n", message);
    exit(status);
}

static int finish_output(void)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        quit(FAILURE, "cannot write to stdout");
    return 0;
}

/* Returns NULL unless the next word is that option. */
static const char *take_value(char *const **words, const char *option)
{
    const char *word = **words;
    const size_t length = strlen(option);
    if (strncmp(word, option, length) != 0 || (word[length] && word[length] != '='))
        return NULL;
    const char *value = word[length] ? word + length + 1 : *++*words;
    if (!value || !*value)
        quit(WRONG_CALL, "%s needs a value", option);
    return value;
}

static double read_seconds(const char *text)
{
    char *end;
    const double seconds = strtod(text, &end);
    if (*end || !(seconds >= 0.001 && seconds <= 1e6))
        quit(WRONG_CALL, "--timeout takes a number from 0.001 to 1000000, not \"%s\"", text);
    return seconds;
}

static order read_order(char *const *words)
{
    order asked = { .socket = getenv("LUMINA_SOCKET"), .timeout = 30 };
    for (const char *value; *words && **words == '-'; words++) {
        if (strcmp(*words, "--json") == 0)
            asked.json = true;
        else if ((value = take_value(&words, "--socket")))
            asked.socket = value;
        else if ((value = take_value(&words, "--timeout")))
            asked.timeout = read_seconds(value);
        else if (strcmp(*words, "--help") == 0 || strcmp(*words, "-h") == 0)
            exit(fputs(help, stdout) < 0 || finish_output());
        else if (strcmp(*words, "--version") == 0)
            exit(printf("lumina-ctl (Lumina) %s\n", lum_version()) < 0 || finish_output());
        else
            quit(WRONG_CALL, "unknown option \"%s\"; try --help", *words);
    }
    if (!*words || !asked.socket || !*asked.socket)
        quit(WRONG_CALL, "no %s is given; try --help", *words ? "--socket" : "COMMAND");
    asked.words = words;
    return asked;
}

static void add_quoted(FILE *line, const char *text)
{
    if (strchr(text, '\n'))
        quit(WRONG_CALL, "a word cannot hold a newline");
    for (; *text; text++)
        fprintf(line, "%s%c", *text == '"' || *text == '\\' ? "\\" : "", *text);
}

/* The game has a folder of its own, so a trace's file is made absolute here. */
static size_t compose(const order *asked, char **bytes)
{
    char folder[PATH_MAX];
    size_t size, count = 0;
    FILE *line = open_memstream(bytes, &size);
    while (asked->words[count])
        count++;
    const bool ends_in_json = strcmp(asked->words[count - 1], "--json") == 0;
    if (!line)
        quit(FAILURE, "out of memory");
    fputs(asked->json || ends_in_json ? "--json " : "", line);
    for (size_t i = 0; i < count - ends_in_json; i++) {
        const char *word = asked->words[i];
        const bool is_relative =
            i == 1 && strcmp(*asked->words, "trace") == 0 && *word != '/' && getcwd(folder, sizeof folder);
        const char *quote = is_relative || !*word || strpbrk(word, " \t\r\n\"\\") ? "\"" : "";
        fprintf(line, "%s%s", i ? " " : "", quote);
        add_quoted(line, is_relative ? folder : "");
        fputs(is_relative ? "/" : "", line);
        add_quoted(line, word);
        fputs(quote, line);
    }
    if (fputc('\n', line) < 0 || fclose(line) != 0)
        quit(FAILURE, "out of memory");
    if (size > MAX_LINE_SIZE)
        quit(WRONG_CALL, "a command has at most %d bytes", MAX_LINE_SIZE - 1);
    return size;
}

static FILE *send_order(const order *asked)
{
    char *line;
    const size_t size = compose(asked, &line);
    const struct timeval limit = { (time_t)asked->timeout, (suseconds_t)(asked->timeout * 1e6) % 1000000 };
    struct sockaddr_un address = { .sun_family = AF_UNIX };
    if (!memccpy(address.sun_path, asked->socket, '\0', sizeof address.sun_path))
        quit(WRONG_CALL, "a socket's path has at most %zu bytes", sizeof address.sun_path - 1);
    const int descriptor = socket(AF_UNIX, SOCK_STREAM, 0);
    FILE *answer = descriptor >= 0 ? fdopen(descriptor, "r") : NULL;
    if (!answer || setsockopt(descriptor, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit) != 0 ||
        setsockopt(descriptor, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit) != 0 ||
        connect(descriptor, (const struct sockaddr *)&address, sizeof address) != 0 ||
        send(descriptor, line, size, MSG_NOSIGNAL) != (ssize_t)size)
        quit(FAILURE, "cannot reach a game at \"%s\": %s", asked->socket, strerror(errno));
    free(line);
    return answer;
}

int main(int argc, char **argv)
{
    const order asked = read_order(argv + (argc > 0));
    char head[MAX_LINE_SIZE], block[MAX_LINE_SIZE];
    FILE *answer = send_order(&asked);
    errno = 0;
    const bool has_head = fgets(head, sizeof head, answer) && strchr(head, '\n');
    if (!has_head && errno == EAGAIN)
        quit(FAILURE, "the game has not answered in %g s; \"status\" and \"dump\" may tell why", asked.timeout);
    if (!has_head)
        quit(FAILURE, "the game has closed the connection without an answer");
    for (size_t count; (count = fread(block, 1, sizeof block, answer));)
        fwrite(block, 1, count, stdout);
    if (ferror(answer) && errno != ECONNRESET)
        quit(FAILURE, "the answer has broken off: %s", strerror(errno));
    fclose(answer);
    finish_output();
    *strchr(head, '\n') = '\0';
    if (strcmp(head, "ok") != 0)
        quit(strncmp(head, "invalid ", 8) == 0 ? WRONG_CALL : FAILURE, "%s",
             strchr(head, ' ') ? strchr(head, ' ') + 1 : head);
    return 0;
}
