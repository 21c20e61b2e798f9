/* The product of gemm.c, one block of b at a time. A block fits in L1, and serves all of a thread's rows.
 *
 *     tilesim cc gemm-tiled.c -o gemm-tiled -DBLOCK=32
 *     tilesim exec --explain ./gemm-tiled 512 16
 */
#include "matrices.h"

#ifndef BLOCK
#define BLOCK 32
#endif

static long end_of_block(long start) { return start + BLOCK < n ? start + BLOCK : n; }

static void *multiply(void *thread) {
    for (long left = 0; left < n; left += BLOCK)
        for (long top = 0; top < n; top += BLOCK)
            for (long i = n * (long)thread / threads; i < n * ((long)thread + 1) / threads; i++)
                for (long j = left; j < end_of_block(left); j++) {
                    float sum = c[i * n + j];
                    for (long k = top; k < end_of_block(top); k++)
                        sum += a[i * n + k] * b[k * n + j];
                    c[i * n + j] = sum;
                }
    return NULL;
}

int main(int argc, char **argv) { return time_product(multiply, argc, argv); }
