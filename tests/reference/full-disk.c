// Preloaded, it acts as a network file system does on a full disk: writes succeed, and the error comes later.
#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

static int full(void) {
    errno = ENOSPC;
    return -1;
}

#ifdef AT_SYNC
int fsync(int file) { return full(); }
#else
int close(int file) {
    int was_for_writing = (fcntl(file, F_GETFL) & O_ACCMODE) != O_RDONLY;
    int status = syscall(SYS_close, file);
    return was_for_writing ? full() : status;
}
#endif
