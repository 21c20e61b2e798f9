/* y = A x, for a generated sparse matrix in compressed rows. A row's entries lie within BAND columns of the diagonal,
 * so the band decides how much of x a thread needs at once.
 *
 *     tilesim cc spmv.c -o spmv
 *     tilesim exec --explain ./spmv 100000 64 16
 *     tilesim exec --explain ./spmv 100000 100000 16
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <tilesim.h>

enum { PER_ROW = 8 };

static long rows, band, threads;
static int *row_start, *column;
static float *value, *x, *y;

#define ALLOCATE(array, count) \
    (array = calloc(count, sizeof *array), tilesim_name(#array, array, (count) * sizeof *array))

static void *multiply(void *thread) {
    for (long row = rows * (long)thread / threads; row < rows * ((long)thread + 1) / threads; row++) {
        float sum = 0;
        for (long k = row_start[row]; k < row_start[row + 1]; k++)
            sum += value[k] * x[column[k]];
        y[row] = sum;
    }
    return NULL;
}

int main(int argc, char **argv) {
    if (argc != 4 || (rows = atol(argv[1])) < 1 || (band = atol(argv[2])) < 1 || (threads = atol(argv[3])) < 1)
        return fprintf(stderr, "usage: %s ROWS BAND THREADS\n", argv[0]), 2;
    ALLOCATE(row_start, rows + 1), ALLOCATE(column, PER_ROW * rows), ALLOCATE(value, PER_ROW * rows);
    ALLOCATE(x, rows), ALLOCATE(y, rows);
    for (long row = 0; row < rows; row++) row_start[row + 1] = PER_ROW * (row + 1), x[row] = row % 10;
    for (long k = 0; k < PER_ROW * rows; k++) {
        long scattered = k * 2654435761 % 1000003;
        column[k] = (k / PER_ROW + scattered % band) % rows, value[k] = 1 + k % 3;
    }

    pthread_t others[threads];
    tilesim_region_begin("multiply");
    for (long t = 1; t < threads; t++) pthread_create(&others[t], NULL, multiply, (void *)t);
    multiply(0);
    for (long t = 1; t < threads; t++) pthread_join(others[t], NULL);
    tilesim_region_end();

    long checksum = 0;
    for (long row = 0; row < rows; row++) checksum += (long)y[row];
    printf("checksum %ld\n", checksum);
}
