/* OpenMP's constructs. Each case checks itself, and passes on Linux too. */
#include <omp.h>
#include <unistd.h>

#include "cases.h"

CASE(loops) {
    long sum = 0, guarded = 0, last = -1;
#pragma omp parallel for reduction(+ : sum) schedule(dynamic, 7) ordered
    for (int i = 0; i < 200; i++) {
        sum += i;
#pragma omp critical
        guarded += 2;
#pragma omp ordered
        assert(last++ == i - 1);
    }
    assert(sum == 199 * 200 / 2 && guarded == 400 && omp_get_wtime() > 0);
}

static int fibonacci(int n) {
    int a = n, b = 0;
    if (n < 2) return n;
#pragma omp task shared(a)
    a = fibonacci(n - 1);
    b = fibonacci(n - 2);
#pragma omp taskwait
    return a + b;
}

CASE(tasks) {
#pragma omp parallel num_threads(4)
#pragma omp single
    assert(fibonacci(10) == 55);
}

CASE(team_size) {
    int threads = 0;
#pragma omp parallel
#pragma omp atomic
    threads++;
    assert(threads == sysconf(_SC_NPROCESSORS_ONLN));
    printf("%d\n", threads);
}
