/* Counts the primes below a limit on every GPE of the chip, as Transmuter is meant to be programmed. Each tile's LCP
 * hands out batches through its GPEs' queues. The tiles share no cache, so the LCPs share two words of the
 * synchronisation scratchpad.
 *
 *     tilesim cc primes.c -o primes
 *     tilesim exec --explain ./primes 100000
 */
#include <stdio.h>
#include <stdlib.h>
#include <tilesim.h>

enum { BATCH = 64 };
enum { NEXT_BATCH, PRIMES_FOUND }; /* The synchronisation words. */
#define STOP UINT32_MAX

static uint32_t limit;

static int is_prime(uint32_t number) {
    for (uint32_t factor = 2; factor * factor <= number; factor++)
        if (number % factor == 0) return 0;
    return number >= 2;
}

/* A GPE answers each batch with the count of its primes. */
static void work(void *unused) {
    size_t self = tilesim_core();
    for (uint32_t first; (first = tilesim_pop(self)) != STOP;) {
        uint32_t primes = 0;
        for (uint32_t number = first; number < first + BATCH && number < limit; number++) primes += is_prime(number);
        tilesim_push(self, primes);
    }
}

/* An LCP claims a batch for each of its GPEs, and collects their answers, until no numbers are left. */
static void hand_out(void *unused) {
    size_t first = tilesim_first_gpe(), end = tilesim_end_gpe();
    uint32_t primes = 0;
    for (uint32_t batch; (batch = tilesim_sync_add(NEXT_BATCH, end - first)) * BATCH < limit;) {
        for (size_t gpe = first; gpe < end; gpe++) tilesim_push(gpe, batch++ * BATCH);
        for (size_t gpe = first; gpe < end; gpe++) primes += tilesim_pop(gpe);
    }
    for (size_t gpe = first; gpe < end; gpe++) tilesim_push(gpe, STOP);
    tilesim_sync_add(PRIMES_FOUND, primes);
}

int main(int argc, char **argv) {
    if (argc != 2 || (limit = atol(argv[1])) > 1000000000) return fprintf(stderr, "usage: %s LIMIT\n", argv[0]), 2;
    tilesim_region_begin("count");
    tilesim_launch(work, hand_out, NULL);
    tilesim_region_end();
    printf("primes below %u: %u\n", limit, tilesim_sync_load(PRIMES_FOUND));
}
