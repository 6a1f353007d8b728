/* What a hook runs to spare Python's start: `native_client PYTHON CLIENT_PY AGENT [FLAG...]`.
 *
 * It passes the call to the resident and prints the answer, as relay.py does, and the two must agree on the socket's
 * path and on the protocol. Whenever it gets no whole answer, it hands the same call to the Python client.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

enum {
    MOST_REQUEST_BYTES = 300000,
    MOST_REPLY_BYTES = 4000000,
    BYTES_OF_LENGTH = 8,
    BYTES_OF_ID = 12,
    MILLISECONDS_OF_SILENCE = 2000,
    MILLISECONDS_OF_PATIENCE = 8200,
    LONGEST_SOCKET_PATH = 100,
    FIRST_HOOK_ARGUMENT = 3,
};
static const char PROTOCOL[] = "2";
static const char ANSWER = '=';
static const uint64_t HASH_MODULUS = ((uint64_t)1 << 61) - 31;

extern char **environ;

/* Only the pages that are touched cost anything. */
static char envelope[MOST_REQUEST_BYTES];
static size_t envelope_size;
static char request[BYTES_OF_LENGTH + MOST_REQUEST_BYTES];
static size_t request_size = BYTES_OF_LENGTH;
static char reply[MOST_REPLY_BYTES];
static char request_id[2 * BYTES_OF_ID + 1];

static int64_t milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* A descriptor that the agent has made non-blocking is waited for. Returns 0 at the end, and after an error. */
static size_t read_some(int from, char *into, size_t room) {
    for (;;) {
        ssize_t count = read(from, into, room);
        if (count >= 0) return (size_t)count;
        if (errno != EINTR && errno != EAGAIN) return 0;
        poll(&(struct pollfd){.fd = from, .events = POLLIN}, 1, -1);
    }
}

static bool write_all(int to, const char *data, size_t size) {
    while (size > 0) {
        ssize_t count = write(to, data, size);
        if (count >= 0) {
            data += count;
            size -= (size_t)count;
        } else if (errno == EINTR || errno == EAGAIN) {
            poll(&(struct pollfd){.fd = to, .events = POLLOUT}, 1, -1);
        } else {
            return false;
        }
    }
    return true;
}

/* The request */

/* False if it is too large for the resident. The rest is then still unread. */
static bool read_envelope(void) {
    while (envelope_size < sizeof envelope) {
        size_t count = read_some(STDIN_FILENO, envelope + envelope_size, sizeof envelope - envelope_size);
        if (count == 0) return true;
        envelope_size += count;
    }
    return false;
}

static bool draw_request_id(void) {
    unsigned char random[BYTES_OF_ID];
    int source = open("/dev/urandom", O_RDONLY | O_CLOEXEC);
    if (source < 0) return false;
    size_t count = read_some(source, (char *)random, sizeof random);
    close(source);
    if (count != sizeof random) return false;
    for (size_t index = 0; index < sizeof random; index++) snprintf(request_id + 2 * index, 3, "%02x", random[index]);
    return true;
}

static bool add_bytes(const char *data, size_t size) {
    if (size > sizeof request - request_size) return false;
    memcpy(request + request_size, data, size);
    request_size += size;
    return true;
}

static bool add_field(const char *text) { return add_bytes(text, strlen(text) + 1); }

/* An empty field ends the list. */
static bool add_list(char **texts) {
    for (; *texts; texts++) {
        if (**texts && !add_field(*texts)) return false;
    }
    return add_field("");
}

static bool build_request(char **hook_arguments) {
    char cwd[PATH_MAX];
    if (!getcwd(cwd, sizeof cwd)) return false;
    bool fits = add_field(PROTOCOL) && add_field("call") && add_field(request_id) && add_field(cwd) &&
                add_list(hook_arguments) && add_list(environ) && add_bytes(envelope, envelope_size);
    uint64_t length = request_size - BYTES_OF_LENGTH;
    for (int index = BYTES_OF_LENGTH - 1; index >= 0; index--, length >>= 8) request[index] = (char)(length & 0xff);
    return fits;
}

/* The socket */

static uint64_t with_bytes(uint64_t hash, const char *data, size_t size) {
    for (size_t index = 0; index < size; index++) {
        /* Bit by bit, so that nothing overflows. */
        for (int bit = 0; bit < CHAR_BIT; bit++) hash = hash * 2 % HASH_MODULUS;
        hash = (hash + (unsigned char)data[index]) % HASH_MODULUS;
    }
    return hash;
}

static uint64_t with_folder_of(uint64_t hash, const char *path) {
    const char *last_slash = strrchr(path, '/');
    hash = with_bytes(hash, path, last_slash ? (size_t)(last_slash - path) : 0);
    return with_bytes(hash, " ", 1);
}

static unsigned long long installation_hash(const char *python, const char *client) {
    char view[64];
    ssize_t view_size = readlink("/proc/self/ns/mnt", view, sizeof view);
    uint64_t hash = with_folder_of(with_folder_of(0, client), python);
    return with_bytes(hash, view, view_size > 0 ? (size_t)view_size : 0);
}

static bool is_private(const char *folder) {
    struct stat status;
    if (lstat(folder, &status) != 0) return false;
    return status.st_uid == getuid() && S_ISDIR(status.st_mode) && (status.st_mode & 0777) == 0700;
}

/* False if others could have put a socket there. */
static bool find_socket(struct sockaddr_un *address, const char *python, const char *client) {
    char name[64];
    snprintf(name, sizeof name, "/fence-%lu/%llx", (unsigned long)getuid(), installation_hash(python, client));
    const char *folder = getenv("XDG_RUNTIME_DIR");
    bool is_usable = folder && folder[0] == '/' && access(folder, W_OK) == 0;
    if (!is_usable || strlen(folder) + strlen(name) >= LONGEST_SOCKET_PATH) folder = "/tmp";
    int length = snprintf(address->sun_path, sizeof address->sun_path, "%s%s", folder, name);
    if (length < 0 || (size_t)length >= sizeof address->sun_path) return false;

    char *last_slash = strrchr(address->sun_path, '/');
    *last_slash = '\0';
    bool is_safe = is_private(address->sun_path);
    *last_slash = '/';
    return is_safe;
}

static bool is_same_user(int connection) {
#ifdef __linux__
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == getuid();
#else
    uid_t user;
    gid_t group;
    return getpeereid(connection, &user, &group) == 0 && user == getuid();
#endif
}

/* The exchange */

/* False after too long a silence, or past the deadline. */
static bool becomes_ready(int connection, short events, int64_t deadline) {
    int64_t left = deadline - milliseconds();
    if (left <= 0) return false;
    int timeout = left < MILLISECONDS_OF_SILENCE ? (int)left : MILLISECONDS_OF_SILENCE;
    return poll(&(struct pollfd){.fd = connection, .events = events}, 1, timeout) > 0;
}

static bool send_request(int connection, int64_t deadline) {
    for (size_t sent = 0; sent < request_size;) {
        ssize_t count = write(connection, request + sent, request_size - sent);
        if (count >= 0) {
            sent += (size_t)count;
        } else if (errno != EAGAIN || !becomes_ready(connection, POLLOUT, deadline)) {
            return false;
        }
    }
    return true;
}

/* A reply is any number of signs of life, then ANSWER, the text and a NUL. Returns NULL unless it is whole. */
static const char *receive_answer(int connection, int64_t deadline) {
    size_t size = 0;
    while (size < sizeof reply && becomes_ready(connection, POLLIN, deadline)) {
        ssize_t count = read(connection, reply + size, sizeof reply - size);
        if (count <= 0) return NULL;
        size += (size_t)count;
        if (reply[size - 1] == '\0') {
            const char *mark = strchr(reply, ANSWER);
            return mark ? mark + 1 : NULL;
        }
    }
    return NULL;
}

static const char *ask_resident(const char *python, const char *client) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (!find_socket(&address, python, client)) return NULL;
    int connection = socket(AF_UNIX, SOCK_STREAM, 0);
    if (connection < 0) return NULL;
    int64_t deadline = milliseconds() + MILLISECONDS_OF_PATIENCE;
    const char *answer = NULL;
    /* A frozen resident's queue may be full, and connecting would then wait for ever. */
    bool is_connected = fcntl(connection, F_SETFL, O_NONBLOCK) == 0 &&
                        connect(connection, (struct sockaddr *)&address, sizeof address) == 0;
    if (is_connected && is_same_user(connection) && send_request(connection, deadline)) {
        answer = receive_answer(connection, deadline);
    }
    /* This tells the resident that the call has been given up. */
    close(connection);
    return answer;
}

/* The Python client */

static void feed(int to, bool is_whole) {
    /* The agent waits until nobody holds these. */
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    bool is_wanted = write_all(to, envelope, envelope_size);
    while (is_wanted && !is_whole && (envelope_size = read_some(STDIN_FILENO, envelope, sizeof envelope)) > 0) {
        is_wanted = write_all(to, envelope, envelope_size);
    }
}

/* This process becomes Python, and a child feeds it the input. Returns only if that fails. */
static void hand_over(int count, char **arguments, bool is_whole, int64_t waited) {
    char attempt[64];
    snprintf(attempt, sizeof attempt, "--tried=%s,%lld", request_id, (long long)waited);
    char *head[] = {arguments[1], "-I", "-S", arguments[2], attempt};
    size_t tail_size = (size_t)(count - FIRST_HOOK_ARGUMENT + 1) * sizeof(char *);
    char **command = malloc(sizeof head + tail_size);
    int ends[2];
    if (command && pipe(ends) == 0) {
        memcpy(command, head, sizeof head);
        memcpy((char *)command + sizeof head, arguments + FIRST_HOOK_ARGUMENT, tail_size);
        pid_t feeder = fork();
        if (feeder == 0) {
            close(ends[0]);
            feed(ends[1], is_whole);
            _exit(0);
        }
        close(ends[1]);
        if (feeder > 0 && dup2(ends[0], STDIN_FILENO) >= 0) execv(command[0], command);
    }
    free(command);
}

int main(int count, char **arguments) {
    if (count <= FIRST_HOOK_ARGUMENT) {
        fputs("usage: native_client PYTHON CLIENT_PY AGENT [FLAG...]\n", stderr);
        return 1;
    }
    signal(SIGPIPE, SIG_IGN);
    bool is_whole = read_envelope();
    int64_t started = milliseconds();
    if (is_whole && draw_request_id() && build_request(arguments + FIRST_HOOK_ARGUMENT)) {
        const char *answer = ask_resident(arguments[1], arguments[2]);
        if (answer) return write_all(STDOUT_FILENO, answer, strlen(answer)) ? 0 : 1;
    }
    hand_over(count, arguments, is_whole, milliseconds() - started);
    puts("{\"systemMessage\": \"Fence failed to start Python, so this call was not checked.\"}");
    return 0;
}
