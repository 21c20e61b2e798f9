// Makes seeded random changes to a few files and folders, and prints all that it sees.
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const NAMES[] = {"a", "b", "new", "d", "d/a", "d/new", "empty", "empty/a", "../more/a", "../more/new"};
static const int FLAGS[] = {O_RDONLY,
                            O_RDWR,
                            O_WRONLY | O_CREAT | O_TRUNC,
                            O_RDWR | O_CREAT | O_APPEND,
                            O_WRONLY | O_CREAT | O_EXCL,
                            O_RDWR | O_TRUNC};

static const char *any_name(void) { return NAMES[rand() % (sizeof NAMES / sizeof *NAMES)]; }

static int is_folder(const char *name) {
    struct stat status;
    return stat(name, &status) == 0 && S_ISDIR(status.st_mode);
}

static int read_and_write(const char *name, int flags) {
    int file = open(name, flags, 0644);
    if (file < 0) return -1;
    char text[64] = "";
    if (read(file, text, sizeof text - 1) > 0) printf("%s ", text);
    dprintf(file, "%d", rand() % 100);
    return close(file);
}

static int list(const char *name) {
    DIR *folder = opendir(name);
    if (!folder) return -1;
    for (struct dirent *entry; (entry = readdir(folder));) printf("%s:%d ", entry->d_name, entry->d_type);
    return closedir(folder);
}

static int change(const char *name) {
    const char *other = any_name();
    switch (rand() % 9) {
    case 0: return unlink(name);
    case 1: return rmdir(name);
    case 2: return mkdir(name, 0755);
    // A read-only folder cannot be moved.
    case 3: return is_folder(name) || is_folder(other) || access(name, F_OK) ? 0 : rename(name, other);
    case 4: return list(name);
    case 5: return list(".");
    default: return read_and_write(name, FLAGS[rand() % 6]);
    }
}

int main(int count, char **arguments) {
    srand(count > 1 ? atoi(arguments[1]) : 0);
    for (int step = 0; step < 80; step++) {
        const char *name = any_name();
        int failed = change(name);
        printf("%s %d\n", name, failed ? errno : 0);
    }
}
