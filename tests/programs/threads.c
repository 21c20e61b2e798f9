/* Threads that end. Each case checks itself, and passes on Linux too. */
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

#include "cases.h"

enum { THREADS = 4, ROUNDS = 300 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t readers = PTHREAD_RWLOCK_INITIALIZER;
static pthread_spinlock_t spinlock;
static pthread_barrier_t barrier;
static sem_t semaphore;
static long counts[4];
static atomic_int atomic_count, atomic_flag_word;
static atomic_char small_count;
static volatile int flag;
static _Thread_local long own = 7;

static void on_all(void *(*function)(void *)) {
    pthread_t threads[THREADS];
    for (long i = 0; i < THREADS; i++) assert(!pthread_create(&threads[i], NULL, function, (void *)i));
    for (long i = 0; i < THREADS; i++) {
        void *result;
        assert(!pthread_join(threads[i], &result) && result == (void *)i);
    }
}

static void *count(void *rank) {
    for (int round = 1; round <= ROUNDS; round++) {
        pthread_mutex_lock(&mutex), counts[0]++, pthread_mutex_unlock(&mutex);
        pthread_spin_lock(&spinlock), counts[1]++, pthread_spin_unlock(&spinlock);
        pthread_rwlock_wrlock(&readers), counts[2]++, pthread_rwlock_unlock(&readers);
        sem_wait(&semaphore), counts[3]++, sem_post(&semaphore);
        for (int seen = atomic_count; !atomic_compare_exchange_weak(&atomic_count, &seen, seen + 1);) {}
        own++, small_count++;
        free(malloc(round));
        pthread_barrier_wait(&barrier);
        assert(atomic_count >= round * THREADS && own == 7 + round);
    }
    return rank;
}

CASE(locks) {
    pthread_spin_init(&spinlock, 0), pthread_barrier_init(&barrier, NULL, THREADS), sem_init(&semaphore, 0, 1);
    on_all(count);
    for (int i = 0; i < 4; i++) assert(counts[i] == THREADS * ROUNDS);
    assert(small_count == (char)(THREADS * ROUNDS));
}

static void *leave(void *rank) { pthread_exit(rank); }

CASE(more_threads_in_all_than_cores) {
    for (int wave = 0; wave < 20; wave++) on_all(leave);
}

CASE(timeouts) {
    struct timespec soon;
    pthread_cond_t never = PTHREAD_COND_INITIALIZER;
    clock_gettime(CLOCK_REALTIME, &soon), soon.tv_sec++;
    pthread_mutex_lock(&mutex);
    assert(pthread_cond_timedwait(&never, &mutex, &soon) == ETIMEDOUT && time(NULL) >= soon.tv_sec - 1);
}

static void *spin_for_ever(void *unused) {
    while (!flag) {}
    return unused;
}

CASE(main_ends_first) {
    pthread_t thread;
    pthread_create(&thread, NULL, spin_for_ever, NULL);
    usleep(100);
}

static void *end_later(void *unused) { return usleep(100), unused; }

CASE(main_ends_only_itself) {
    pthread_t thread;
    pthread_create(&thread, NULL, end_later, NULL);
    pthread_exit(NULL);
}

/* In these, one thread works for long in a way that looks like waiting, while the others do wait. */
static void (*work)(void);

static void *work_or_wait(void *rank) {
    if (rank == 0) work(), flag = 1;
    return rank == (void *)1 ? spin_for_ever(rank) : rank;
}

static void count_in_a_float(void) {
    static volatile float end = 6e5;
    for (float sum = 0; sum < end; sum++) {}
}

static void count_in_memory(void) {
    static unsigned long rounds;
    __asm__ volatile("1: fence; ld t0, (%0); addi t0, t0, 1; sd t0, (%0); sltu t0, t0, %1; bnez t0, 1b"
                     : : "r"(&rounds), "r"(600000) : "t0", "memory");
}

static void watch_the_clock(void) {
    for (time_t end = time(NULL) + 2; time(NULL) < end;) usleep(10000);
}

static void watch_the_cycles(void) {
    __asm__ volatile("1: rdcycle t0; sltu t0, t0, %0; bnez t0, 1b" : : "r"(3000000) : "t0");
}

static void sleep_once(void) { usleep(5000); }

CASE(long_work_in_a_float) { work = count_in_a_float, on_all(work_or_wait); }
CASE(long_work_in_memory) { work = count_in_memory, on_all(work_or_wait); }
CASE(long_wait_for_a_cycle) { work = watch_the_cycles, on_all(work_or_wait); }
CASE(long_sleep) { work = sleep_once, on_all(work_or_wait); }
CASE(long_wait_for_the_clock) { watch_the_clock(); }

/* In these, two threads take turns. Each waits for the other in the same way. */
static volatile int *turn = &flag;

static void think(void) {
    for (volatile int i = 0; i < 20; i++) {}
}

__attribute__((noinline)) static int whose_turn(void) { return *turn; }

#define TAKE_TURNS(name, wait, pass) \
    static void *name##_player(void *rank) { \
        for (int mine = (long)rank; rank < (void *)2 && mine < ROUNDS; mine += 2) { \
            wait; \
            think(), pass; \
        } \
        return rank; \
    } \
    CASE(name) { on_all(name##_player); }

#define RELAXED memory_order_relaxed
TAKE_TURNS(turns_by_volatile, while (flag != mine) {}, flag = mine + 1)
TAKE_TURNS(turns_by_atomic, while (atomic_flag_word != mine) {}, atomic_flag_word = mine + 1)
TAKE_TURNS(turns_by_relaxed_atomic, while (atomic_load_explicit(&atomic_flag_word, RELAXED) != mine) {},
           atomic_store_explicit(&atomic_flag_word, mine + 1, RELAXED))
TAKE_TURNS(turns_with_yield, while (flag != mine) sched_yield(), flag = mine + 1)
TAKE_TURNS(turns_with_a_count, while (flag != mine) ++*(volatile long *)&counts[mine % 2], flag = mine + 1)
TAKE_TURNS(turns_through_a_call, while (whose_turn() != mine) {}, flag = mine + 1)

static void *answer(void *place) {
    for (int mine = 1; mine < ROUNDS; mine += 2) {
        while (*(volatile int *)place != mine) {}
        think(), *(volatile int *)place = mine + 1;
    }
    return NULL;
}

CASE(turns_on_the_stack) {
    volatile int local = 0;
    pthread_t thread;
    pthread_create(&thread, NULL, answer, (void *)&local);
    for (int mine = 0; mine < ROUNDS; mine += 2) {
        while (local != mine) {}
        think(), local = mine + 1;
    }
    pthread_join(thread, NULL);
}
