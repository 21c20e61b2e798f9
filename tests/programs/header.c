/* Everything in tilesim.h. Each case checks itself, on any machine. */
#include <tilesim.h>

#include "cases.h"

enum { MOST_CORES = 128, LINE_WORDS = 32 };

/* Each core's words have lines of their own. */
static _Alignas(128) uint32_t words[MOST_CORES][LINE_WORDS];

static void tell_place(void *unused) {
    uint32_t *own = words[tilesim_core()];
    own[0] = tilesim_tile(), own[1] = tilesim_is_lcp(), own[2] = tilesim_first_gpe(), own[3] = tilesim_end_gpe();
}

CASE(places) {
    tilesim_launch(tell_place, tell_place, NULL);
    size_t gpes = tilesim_gpes();
    for (size_t gpe = 0; gpe < gpes; gpe++) {
        uint32_t *own = words[gpe], *lcp = words[gpes + own[0]];
        assert(!own[1] && lcp[1] && lcp[0] == own[0] && lcp[2] == own[2] && own[2] <= gpe && gpe < lcp[3]);
    }
    printf("%zu %zu %zu %zu %d\n", gpes, tilesim_tiles(), tilesim_line_size(), tilesim_scratchpad_size(), tilesim_is_coherent());
}

static void double_words(void *unused) {
    for (int i = 0; i < 10; i++) tilesim_push(tilesim_core(), 2 * tilesim_pop(tilesim_core()));
}

static void check_doubles(void *first) {
    for (uint32_t word = (uintptr_t)first; word != (uintptr_t)first + 10; word++) {
        for (size_t gpe = tilesim_first_gpe(); gpe < tilesim_end_gpe(); gpe++) tilesim_push(gpe, word + gpe);
        for (size_t gpe = tilesim_first_gpe(); gpe < tilesim_end_gpe(); gpe++)
            tilesim_sync_add(0, tilesim_pop(gpe) == (uint32_t)(2 * (word + gpe)));
    }
}

CASE(queues) {
    tilesim_launch(double_words, check_doubles, (void *)0xc0000000);
    assert(tilesim_sync_load(0) == 10 * tilesim_gpes());
}

static void pass_round(void *unused) {
    size_t core = tilesim_core(), cores = tilesim_gpes() + tilesim_tiles();
    uint32_t *own = words[core], *next = words[(core + 1) % cores];
    for (uint32_t round = 1; round <= 3; round++) {
        own[0] = round;
        tilesim_flush(own, sizeof *own);
        tilesim_barrier();
        tilesim_invalidate(next, sizeof *next);
        if (next[0] != round) __builtin_trap();
        tilesim_barrier();
    }
}

CASE(barriers_and_flushes) { tilesim_launch(pass_round, pass_round, NULL); }

static void count_in_turn(void *unused) {
    while (tilesim_sync_load(TILESIM_SYNC_WORDS - 1) != tilesim_core()) {}
    tilesim_sync_store(TILESIM_SYNC_WORDS - 1, tilesim_core() + 1);
}

CASE(sync_words) {
    tilesim_launch(count_in_turn, NULL, NULL);
    assert(tilesim_sync_add(TILESIM_SYNC_WORDS - 1, -1) == tilesim_gpes());
    assert(tilesim_sync_load(TILESIM_SYNC_WORDS - 1) == tilesim_gpes() - 1);
}

static void add_in_scratchpad(void *unused) {
    uint32_t *own = words[tilesim_core()];
    tilesim_copy_in(own, sizeof *words);
    for (int i = 0; i < LINE_WORDS; i++) own[i] += i;
    tilesim_copy_out(own, sizeof *words);
    tilesim_discard();
}

CASE(modes) {
    for (enum tilesim_mode l1 = TILESIM_SHARED; l1 <= TILESIM_SCRATCHPAD; l1++) {
        tilesim_set_modes(l1, l1 == TILESIM_PRIVATE ? TILESIM_PRIVATE : TILESIM_SHARED);
        assert((tilesim_scratchpad_size() > 0) == (l1 == TILESIM_SCRATCHPAD));
        tilesim_launch(add_in_scratchpad, NULL, NULL);
    }
    for (size_t gpe = 0; gpe < tilesim_gpes(); gpe++) assert(words[gpe][5] == 15);
}
