/* Multiplies two square matrices, row by column. Each thread takes a share of the rows.
 *
 *     tilesim cc gemm.c -o gemm
 *     tilesim exec --explain ./gemm 512 16
 */
#include "matrices.h"

static void *multiply(void *thread) {
    for (long i = n * (long)thread / threads; i < n * ((long)thread + 1) / threads; i++)
        for (long j = 0; j < n; j++) {
            float sum = 0;
            for (long k = 0; k < n; k++)
                sum += a[i * n + k] * b[k * n + j]; /* Each step down b's column is in another line. */
            c[i * n + j] = sum;
        }
    return NULL;
}

int main(int argc, char **argv) { return time_product(multiply, argc, argv); }
