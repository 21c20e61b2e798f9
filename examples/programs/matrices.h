/* What gemm.c and gemm-tiled.c share: three matrices, and the threads that work on them. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <tilesim.h>

static long n, threads;
static float *a, *b, *c;

static float *matrix(const char *name) {
    float *values = calloc(n * n, sizeof *values);
    if (!values) perror(name), exit(1);
    tilesim_name(name, values, n * n * sizeof *values);
    return values;
}

/* Runs `multiply` on each thread, with the thread's number, and prints a checksum of c. */
static int time_product(void *(*multiply)(void *), int argc, char **argv) {
    if (argc != 3 || (n = atol(argv[1])) < 1 || (threads = atol(argv[2])) < 1)
        return fprintf(stderr, "usage: %s SIZE THREADS\n", argv[0]), 2;
    a = matrix("a"), b = matrix("b"), c = matrix("c");
    for (long i = 0; i < n * n; i++) a[i] = i % 7, b[i] = i % 5;

    pthread_t others[threads];
    tilesim_region_begin("multiply");
    for (long t = 1; t < threads; t++) pthread_create(&others[t], NULL, multiply, (void *)t);
    multiply(0);
    for (long t = 1; t < threads; t++) pthread_join(others[t], NULL);
    tilesim_region_end();

    long checksum = 0;
    for (long i = 0; i < n * n; i++) checksum += (long)c[i] * (1 + i % 3);
    printf("checksum %ld\n", checksum);
    return 0;
}
