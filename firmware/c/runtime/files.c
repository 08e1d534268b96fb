/* POSIX's calls on descriptors and paths. All but the console's are the simulator's work. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tile.h"

static int checked(int result) { return result < 0 ? (errno = -result, -1) : result; }

WEAK int open(const char *path, int flags, ...) { return checked(rankwire_open(path, flags)); }

WEAK int close(int file) { return file >= 0 && file <= 2 ? 0 : checked(rankwire_close(file)); }

WEAK ssize_t read(int file, void *bytes, size_t count) {
    int result = rankwire_read(file, bytes, count);
    /* A board has no input. */
    return file == STDIN_FILENO && result == -ENOSYS ? 0 : checked(result);
}

WEAK ssize_t write(int file, const void *bytes, size_t count) {
    if (file != STDOUT_FILENO && file != STDERR_FILENO)
        return checked(rankwire_write(file, bytes, count));
    for (size_t k = 0; k < count; k++) rankwire_put(file == STDERR_FILENO, ((const char *)bytes)[k]);
    return count;
}

WEAK off_t lseek(int file, off_t offset, int whence) {
    return checked(rankwire_seek(file, offset, whence));
}

WEAK int unlink(const char *path) { return checked(rankwire_remove(path)); }

WEAK int rename(const char *from, const char *to) { return checked(rankwire_rename(from, to)); }

WEAK int mkdir(const char *path, mode_t mode) {
    (void)mode;
    return checked(rankwire_make_folder(path));
}

/* It knows only the kind and the length. */
WEAK int stat(const char *restrict path, struct stat *restrict found) {
    int length = rankwire_measure(path);
    if (length == -EISDIR) *found = (struct stat){.st_mode = S_IFDIR | 0755};
    else if (checked(length) >= 0) *found = (struct stat){.st_mode = S_IFREG | 0644, .st_size = length};
    else return -1;
    return 0;
}

WEAK int access(const char *path, int mode) {
    struct stat found;
    if (stat(path, &found) != 0) return -1;
    if (mode == F_OK || S_ISDIR(found.st_mode)) return 0;
    if (mode & X_OK) return errno = EACCES, -1;
    int file = open(path, !(mode & W_OK) ? O_RDONLY : mode & R_OK ? O_RDWR : O_WRONLY);
    return file < 0 ? -1 : close(file);
}

WEAK int isatty(int file) {
    (void)file;
    return errno = ENOTTY, 0;
}
