/* What programs ask of the C library. Each case checks itself, and passes on Linux too. */
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <limits.h>
#include <locale.h>
#include <math.h>
#include <poll.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "cases.h"

static void save(const char *path, const char *mode, const char *text) {
    FILE *file = fopen(path, mode);
    assert(file && fputs(text, file) >= 0 && !fclose(file));
}

static int holds(const char *path, const char *text) {
    char found[64] = "";
    FILE *file = fopen(path, "r");
    return file && fread(found, 1, sizeof found - 1, file) == strlen(text) && !fclose(file) && !strcmp(found, text);
}

static double seconds(void) {
    struct timespec now;
    assert(!clock_gettime(CLOCK_MONOTONIC, &now));
    return now.tv_sec + now.tv_nsec / 1e9;
}

CASE(files) {
    save("a", "w", "one"), save("a", "a", " two");
    assert(holds("a", "one two"));
    FILE *file = fopen("a", "r+");
    assert(!fseek(file, -3, SEEK_END) && ftell(file) == 4 && fputs("TWO", file) >= 0 && !fclose(file));
    assert(!rename("a", "b") && holds("b", "one TWO") && !fopen("a", "r") && errno == ENOENT);
    assert(!truncate("b", 3) && holds("b", "one"));
    assert(open("b", O_WRONLY | O_CREAT | O_EXCL, 0644) < 0 && errno == EEXIST);

    int fresh = open("b", O_WRONLY | O_APPEND | O_TRUNC);
    assert(write(fresh, "new", 3) == 3 && holds("b", "new"));
    assert(!chmod("b", 0644) && !fchmod(fresh, 0644) && !futimens(fresh, NULL) && !fsync(fresh));
    assert(!remove("b") && access("b", F_OK) < 0);
}

CASE(descriptors) {
    char name[] = "fileXXXXXX", bytes[4] = "";
    int file = mkstemp(name), copy = dup(file), again = open(name, O_RDONLY);
    assert(write(file, "abcdef", 6) == 6 && lseek(copy, 0, SEEK_CUR) == 6);
    assert(pwrite(file, "X", 1, 2) == 1 && pread(copy, bytes, 3, 1) == 3 && !strcmp(bytes, "bXd"));
    assert(write(again, "y", 1) < 0 && errno == EBADF);
    struct stat by_name, by_descriptor;
    assert(!stat(name, &by_name) && !fstat(again, &by_descriptor));
    assert(S_ISREG(by_name.st_mode) && by_name.st_size == 6 && by_name.st_ino == by_descriptor.st_ino);
    assert(!posix_fallocate(file, 0, 100) && lseek(file, 0, SEEK_END) == 100);
    struct pollfd ready = { again, POLLIN, 0 };
    assert(poll(&ready, 1, -1) == 1 && ready.revents == POLLIN);
    assert(!close(file) && close(file) < 0 && !unlink(name));
    assert(!access("/dev/null", W_OK) && freopen("/dev/null", "w", stdout) && puts("lost") >= 0);
}

CASE(folders) {
    char start[PATH_MAX], real[PATH_MAX];
    assert(getcwd(start, sizeof start) && !mkdir("d", 0755) && mkdir("d", 0755) < 0 && errno == EEXIST);
    save("d/x", "w", "1"), save("d/../d/y", "w", "2");
    assert(realpath("d/../d/x", real) && !strncmp(real, start, strlen(start)) && holds(real, "1"));
    assert(realpath(start, real) && !strcmp(real, start));
    DIR *folder = opendir("d");
    for (int pass = 0; pass < 2; pass++, rewinddir(folder)) {
        int entries = 0;
        while (readdir(folder)) entries++;
        assert(entries == 4);
    }
    assert(!fchdir(dirfd(folder)) && holds("y", "2") && !chdir(".."));
    assert(rmdir("d") < 0 && errno == ENOTEMPTY && !unlink("d/x") && !unlink("d/y") && !rmdir("d"));
}

CASE(heap) {
    size_t size = 1;
    unsigned char *bytes = calloc(size, 1), *small[64];
    for (int i = 0; size < 4 << 20; i++, size *= 2) {
        small[i] = malloc(200000);
        bytes = realloc(bytes, 2 * size);
        memset(bytes + size, i + 1, size);
    }
    for (int i = 0; 1u << i < size; i++) assert(bytes[1 << i] == i + 1 && bytes[(2 << i) - 1] == i + 1), free(small[i]);
    free(bytes);
    volatile char *zeros = calloc(size, 1), *vast = malloc(1ul << 32);
    for (size_t i = 0; i < size; i += 4096) assert(!zeros[i]);
    vast[(1ul << 32) - 1] = 1;
    void *volatile too_much = malloc(1ul << 60);
    assert(!too_much && (size_t)aligned_alloc(1 << 16, 1 << 16) % (1 << 16) == 0);
}

CASE(mappings) {
    save("m", "w", "mapped");
    char *text = mmap(NULL, 6, PROT_READ | PROT_WRITE, MAP_PRIVATE, open("m", O_RDONLY), 0);
    assert(text != MAP_FAILED && !strcmp(text, "mapped"));
    text[0] = 'M';
    assert(holds("m", "mapped") && !munmap(text, 6) && !unlink("m"));
}

CASE(generated_code) {
    unsigned *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int value = 1; value < 4; value++) {
        code[0] = value << 20 | 0x513, code[1] = 0x8067; /* li a0, value; ret */
        __asm__ volatile("fence.i" : : : "memory");
        for (int call = 0; call < 20000; call++) assert(((int (*)(void))code)() == value);
    }
}

CASE(clocks) {
    double start = seconds();
    assert(!usleep(2000) && seconds() - start >= 0.002);
    assert(!poll(NULL, 0, 3) && seconds() - start >= 0.005);
    assert(!select(0, NULL, NULL, NULL, &(struct timeval){ 0, 4000 }) && seconds() - start >= 0.009);
    struct timeval day;
    struct rusage usage;
    time_t now = time(NULL);
    assert(!gettimeofday(&day, NULL) && day.tv_sec >= now && localtime(&now)->tm_year >= 70);
    assert(clock() > 0 && !getrusage(RUSAGE_SELF, &usage));
}

CASE(floats) {
    volatile double one = 1, three = 3, zero = 0, result;
    char text[32];
    snprintf(text, sizeof text, "%.6f %.3Lg", 4 * atan(one), (long double)one / three);
    assert(!strcmp(text, "3.141593 0.333") && strtod("0.1", NULL) == 0.1 && isnan(sqrt(-one)));
    feclearexcept(FE_ALL_EXCEPT), result = one / zero;
    assert(fetestexcept(FE_ALL_EXCEPT) == FE_DIVBYZERO);
    fesetround(FE_UPWARD), result = one / three;
    assert(result == nextafter(1 / 3.0, 1));
}

CASE(start_and_jumps) {
    static jmp_buf place;
    assert(setlocale(LC_ALL, "") && signal(SIGINT, SIG_IGN) != SIG_ERR && sysconf(_SC_PAGESIZE) == 4096);
    if (!setjmp(place)) longjmp(place, 1), abort();
}
