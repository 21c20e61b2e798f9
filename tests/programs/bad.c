/* Programs that must be stopped, or refused what they ask for. */
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <tilesim.h>
#include <unistd.h>

#include "cases.h"

static int *volatile nowhere;
static volatile int flag;
static int plain_flag;
static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER, second = PTHREAD_MUTEX_INITIALIZER;

static void beside(void *(*function)(void *)) {
    pthread_t thread;
    pthread_create(&thread, NULL, function, NULL);
    pthread_join(thread, NULL);
    flag = plain_flag = 1;
}

CASE(null_store) { *nowhere = 1; }
CASE(null_in_library) { printf("%zu", strlen((char *)nowhere)); }
CASE(constant_store) { *(volatile char *)"text" = 1; }
CASE(wild_load) { flag = nowhere[1ul << 50]; }
CASE(wild_jump) { ((void (*)(void))&flag)(), flag = 1; }
CASE(illegal) { __asm__ volatile(".word 0xffffffff"); }
CASE(vector) { __asm__ volatile(".word 0x0d0572d7"); }
CASE(misaligned_atomic) { __atomic_fetch_add((int *)((char *)&first + 1 + flag), 1, __ATOMIC_RELAXED); }
CASE(failed_assertion) { assert(flag); }
CASE(unknown_call) { syscall(999), flag = 1; }
CASE(missing_call) { alarm(1), flag = 1; }
CASE(network) { flag = socket(AF_INET, SOCK_STREAM, 0); }
CASE(other_process) { flag = fork(); }
CASE(shell) { flag = system("true"); }

static int recurse(volatile char *above) { volatile char frame[200] = { *above }; return flag ? 0 : recurse(frame) + frame[1]; }
static void *overflow(void *unused) { return (void *)(long)recurse(""); }
CASE(deep_recursion) { overflow(NULL); }
CASE(deep_recursion_in_thread) { beside(overflow); }

static void *start_another(void *unused) { return beside(start_another), unused; }
CASE(too_many_threads) { start_another(NULL); }

CASE(endless_memory) { for (;;) *(volatile char *)malloc(4096) = 1; }
CASE(endless_output) { for (;;) puts("again"); }
CASE(endless_file) { for (FILE *file = fopen("endless", "w");;) fputs("again", file); }
CASE(endless_count) { for (;;) flag++; }

static void *lock_both(void *unused) { return pthread_mutex_lock(&second), pthread_mutex_lock(&first), unused; }
CASE(two_mutexes) {
    pthread_t thread;
    pthread_mutex_lock(&first), pthread_create(&thread, NULL, lock_both, NULL), usleep(100);
    pthread_mutex_lock(&second), flag = 1;
}
CASE(join_with_mutex) { pthread_mutex_lock(&first), beside(lock_both); }

static void *spin(void *unused) { while (!flag) {} return unused; }
static void *spin_on_plain(void *unused) { while (!plain_flag) {} return unused; }
static void *spin_asleep(void *unused) { while (!flag) usleep(10); return unused; }
static void *spin_on_atomic(void *unused) { while (!__atomic_load_n(&plain_flag, __ATOMIC_SEQ_CST)) {} return unused; }
CASE(endless_spin) { beside(spin); }
CASE(endless_spin_alone) { spin(NULL); }
CASE(endless_spin_on_plain) { beside(spin_on_plain); }
CASE(endless_spin_asleep) { beside(spin_asleep); }
CASE(endless_spin_on_atomic) { beside(spin_on_atomic); }
CASE(endless_pause) { pause(), flag = 1; }

static void pop(void *unused) { tilesim_pop(tilesim_is_lcp() ? tilesim_first_gpe() : tilesim_core()); }
static void push(void *unused) { for (;;) tilesim_push(tilesim_core(), 1); }
static void spin_on_sync(void *unused) { while (!tilesim_sync_load(3)) {} }
CASE(empty_queues) { tilesim_launch(pop, pop, NULL); }
CASE(full_queue) { tilesim_launch(push, NULL, NULL); }
CASE(endless_spin_on_sync) { tilesim_launch(pop, spin_on_sync, NULL); }
CASE(foreign_queue) { tilesim_push(1, 0); }
CASE(far_sync_word) { tilesim_sync_load(TILESIM_SYNC_WORDS); }
CASE(full_scratchpad) { tilesim_set_modes(TILESIM_SCRATCHPAD, TILESIM_SHARED), tilesim_copy_in(cases, 1 << 20); }
CASE(no_such_mode) { tilesim_set_modes(TILESIM_SHARED, TILESIM_SCRATCHPAD); }

/* Prints which of these it could do to the path that it is given. */
CASE(reach) {
    struct stat status;
    if (fopen(argument, "r")) printf("read ");
    if (!stat(argument, &status)) printf("stat ");
    if (fopen(argument, "a")) printf("write ");
}

CASE(destroy) { printf("%d %d %d", !truncate(argument, 0), !rename(argument, "taken"), !remove(argument)); }
