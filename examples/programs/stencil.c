/* Heat spreads from the middle of a square plate: in each step, a cell becomes the mean of its four neighbours.
 * This is plain OpenMP, with nothing of tilesim's in it. It has a thread for each GPE of a tile.
 *
 *     tilesim cc stencil.c -o stencil -fopenmp
 *     tilesim exec --explain ./stencil 256 10
 */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    long n, steps;
    if (argc != 3 || (n = atol(argv[1])) < 3 || (steps = atol(argv[2])) < 0)
        return fprintf(stderr, "usage: %s SIZE STEPS\n", argv[0]), 2;
    float (*old)[n] = calloc(n, sizeof *old);
    float (*next)[n] = calloc(n, sizeof *next);
    old[n / 2][n / 2] = 1;

    for (long step = 0; step < steps; step++) {
#pragma omp parallel for
        for (long i = 1; i < n - 1; i++)
            for (long j = 1; j < n - 1; j++)
                next[i][j] = (old[i - 1][j] + old[i + 1][j] + old[i][j - 1] + old[i][j + 1]) / 4;
        float (*spare)[n] = old;
        old = next, next = spare;
    }
    printf("the middle has %.9g\n", old[n / 2][n / 2]);
}
