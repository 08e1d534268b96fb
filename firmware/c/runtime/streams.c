/* The standard streams, and what picolibc's others lack. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tile.h"

static int put_output(char byte, FILE *file) {
    (void)file;
    rankwire_put(false, byte);
    return (unsigned char)byte;
}

static int put_error(char byte, FILE *file) {
    (void)file;
    rankwire_put(true, byte);
    return (unsigned char)byte;
}

static int get_input(FILE *file) {
    static unsigned char held[128];
    static int next, end;
    (void)file;
    if (next >= end) {
        next = 0, end = read(STDIN_FILENO, held, sizeof held);
        if (end <= 0) return end == 0 ? _FDEV_EOF : _FDEV_ERR;
    }
    return held[next++];
}

static FILE input = FDEV_SETUP_STREAM(NULL, get_input, NULL, _FDEV_SETUP_READ);
static FILE output = FDEV_SETUP_STREAM(put_output, NULL, NULL, _FDEV_SETUP_WRITE);
static FILE errors = FDEV_SETUP_STREAM(put_error, NULL, NULL, _FDEV_SETUP_WRITE);

FILE *const stdin = &input, *const stdout = &output, *const stderr = &errors;

/* picolibc keeps no list of its files, and so would lose the end of any that is open at the exit.
 * The linker sends these three calls through here.
 */
FILE *__real_fdopen(int descriptor, const char *mode);
int __real_fclose(FILE *file);
int __real_fflush(FILE *file);

static struct Open {
    FILE *file;
    struct Open *next;
} *opened;

int __wrap_fflush(FILE *file) {
    if (file) return __real_fflush(file);
    int result = 0;
    for (struct Open *it = opened; it; it = it->next) result |= __real_fflush(it->file);
    return result;
}

/* picolibc's exit runs the destructors after the program's atexit functions. */
static int (*flush_at_exit)(FILE *file);

__attribute__((destructor(101))) static void finish(void) {
    if (flush_at_exit) flush_at_exit(NULL);
}

FILE *__wrap_fdopen(int descriptor, const char *mode) {
    struct Open *entry = malloc(sizeof *entry);
    FILE *file = entry ? __real_fdopen(descriptor, mode) : NULL;
    if (!file) return free(entry), NULL;
    *entry = (struct Open){file, opened};
    opened = entry, flush_at_exit = __wrap_fflush;
    return file;
}

int __wrap_fclose(FILE *file) {
    struct Open **link = &opened;
    while (*link && (*link)->file != file) link = &(*link)->next;
    if (*link) {
        struct Open *entry = *link;
        *link = entry->next;
        free(entry);
    }
    return __real_fclose(file);
}

WEAK ssize_t getdelim(char **line, size_t *room, int end, FILE *file) {
    size_t length = 0;
    if (!*line) *room = 0;
    for (int byte; (byte = getc(file)) != EOF;) {
        if (length + 2 > *room) {
            char *longer = realloc(*line, 2 * length + 120);
            if (!longer) return -1;
            *line = longer, *room = 2 * length + 120;
        }
        (*line)[length++] = byte;
        if (byte == (unsigned char)end) break;
    }
    if (length == 0) return -1;
    (*line)[length] = 0;
    return length;
}

WEAK ssize_t getline(char **line, size_t *room, FILE *file) {
    return getdelim(line, room, '\n', file);
}
