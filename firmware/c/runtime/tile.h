/* What the firmware library gives this runtime: see src/c/libc.rs. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A program may have its own function of the same name, as it may with a workstation's library. */
#define WEAK __attribute__((weak))

size_t rankwire_start(char **arguments);
_Noreturn void rankwire_exit(uint8_t status);
unsigned rankwire_rank(void);
void rankwire_put(bool is_error, uint8_t byte);

uint64_t rankwire_cycles(void);
uint32_t rankwire_hertz(void);
void rankwire_wait_until(uint64_t cycles);

void *rankwire_allocate(size_t bytes, size_t align);
void *rankwire_reallocate(void *payload, size_t bytes);
void rankwire_free(void *payload);

/* These give a negative errno if they fail. */
int rankwire_open(const char *path, int flags);
int rankwire_close(int file);
int rankwire_read(int file, void *bytes, size_t count);
int rankwire_write(int file, const void *bytes, size_t count);
int rankwire_seek(int file, int offset, int whence);
int rankwire_remove(const char *path);
int rankwire_rename(const char *from, const char *to);
int rankwire_measure(const char *path);
int rankwire_make_folder(const char *path);
