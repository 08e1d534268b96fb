/* How a C program starts and ends, and who it is. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tile.h"

/* From the linker script. The sizes are the symbols' addresses. */
extern const char __tdata_source[], __tdata_size[], __tls_size[];

void __libc_init_array(void);
int main(int argc, char **argv, char **envp);

_Noreturn void rankwire_main(void) {
    /* picolibc keeps errno and the like in thread-local storage. */
    char *locals = __builtin_alloca((size_t)__tls_size);
    memset(locals, 0, (size_t)__tls_size);
    memcpy(locals, __tdata_source, (size_t)__tdata_size);
    __asm__ volatile("mv tp, %0" : : "r"(locals) : "memory");

    char *text;
    size_t bytes = rankwire_start(&text);
    int argc = 0;
    for (size_t k = 0; k < bytes; k++) argc += text[k] == 0;
    char *argv[argc + 1];
    for (int k = 0; k < argc; k++, text += strlen(text) + 1) argv[k] = text;
    argv[argc] = NULL;

    __libc_init_array();
    exit(main(argc, argv, &argv[argc]));
}

void _exit(int status) { rankwire_exit(status); }

WEAK void abort(void) { _exit(128 + SIGABRT); }

WEAK pid_t getpid(void) { return rankwire_rank() + 1; }

/* A rank can signal only itself, and ends as a shell would report it. */
WEAK int kill(pid_t pid, int signal) {
    if (pid != getpid()) return errno = ESRCH, -1;
    if (signal != 0) _exit(128 + signal);
    return 0;
}

/* As MPI_Get_processor_name. */
WEAK int gethostname(char *name, size_t room) {
    if ((size_t)snprintf(name, room, "tile%u", rankwire_rank()) < room) return 0;
    return errno = ENAMETOOLONG, -1;
}
