/* The C library's header, and what the runtime adds to it. */
#pragma GCC system_header
#include_next <stdio.h>

#if __POSIX_VISIBLE >= 200809
#include <sys/types.h>

ssize_t getdelim(char **line, size_t *room, int end, FILE *file);
ssize_t getline(char **line, size_t *room, FILE *file);
#endif
