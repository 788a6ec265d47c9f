/* Preloaded, it notes each variable that a program behind the compiler's driver asks for, in the
   file that SPY_LOG names. It allocates nothing, since an allocator may be the one that asks. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

static char *value_of(const char *name) {
    size_t length = strlen(name);
    for (char **entry = environ; entry && *entry; ++entry)
        if (!strncmp(*entry, name, length) && (*entry)[length] == '=') return *entry + length + 1;
    return NULL;
}

static int is_driver(void) {
    const char *program = program_invocation_short_name;
    return !strcmp(program, "hipcc") || !strcmp(program, "clang++") || !strcmp(program, "nvcc");
}

char *getenv(const char *name) {
    if (!is_driver() && value_of("SPY_LOG")) {
        struct iovec line[] = {{(void *)name, strlen(name)}, {"\n", 1}};
        int log = open(value_of("SPY_LOG"), O_WRONLY | O_APPEND | O_CREAT, 0600);
        if (writev(log, line, 2) < 0) _exit(1);
        close(log);
    }
    return value_of(name);
}

char *secure_getenv(const char *name) { return getenv(name); }
