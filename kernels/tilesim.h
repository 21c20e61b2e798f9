/* What is Transmuter's own, for C and C++ programs that run on tilesim. docs/programs.md is the guide.
 *
 * The machine is tiles of worker cores (GPEs), each tile with a control core (LCP). Cores on different tiles share no
 * L1 cache, and nothing keeps the caches coherent. Each call here is one instruction in RISC-V's custom-0 space, or a
 * short loop over one. */
#ifndef TILESIM_H
#define TILESIM_H

#include <stddef.h>
#include <stdint.h>

#define TILESIM_INLINE static inline __attribute__((always_inline, unused))

/* Operation `code` on two registers, with a result or without. */
#define TILESIM_GET(code, a, b) __extension__({ \
    long result_; \
    __asm__ volatile(".insn r 0x0b, 0, " #code ", %0, %z1, %z2" : "=r"(result_) : "rJ"(a), "rJ"(b) : "memory"); \
    result_; })
#define TILESIM_DO(code, a, b) __asm__ volatile(".insn r 0x0b, 0, " #code ", x0, %z0, %z1" : : "rJ"(a), "rJ"(b) : "memory")

/* Fact number `code` about the machine. */
#define TILESIM_FACT(code) __extension__({ \
    size_t fact_; \
    __asm__ volatile(".insn i 0x0b, 1, %0, x0, " #code : "=r"(fact_)); \
    fact_; })

/* ---- Where am I? ---- */

/* GPEs count from 0 across the tiles. The LCPs follow them. */
TILESIM_INLINE size_t tilesim_core(void) { return TILESIM_FACT(0); }
TILESIM_INLINE size_t tilesim_tile(void) { return TILESIM_FACT(1); }
/* In use, on the whole chip. */
TILESIM_INLINE size_t tilesim_gpes(void) { return TILESIM_FACT(2); }
TILESIM_INLINE size_t tilesim_tiles(void) { return TILESIM_FACT(3); }
/* The GPEs of this core's tile are those from the first up to, but without, the end. */
TILESIM_INLINE size_t tilesim_first_gpe(void) { return TILESIM_FACT(4); }
TILESIM_INLINE size_t tilesim_end_gpe(void) { return TILESIM_FACT(5); }
TILESIM_INLINE size_t tilesim_line_size(void) { return TILESIM_FACT(6); }
/* Bytes in this core's scratchpad: 0 on an LCP, and where L1 is a cache. */
TILESIM_INLINE size_t tilesim_scratchpad_size(void) { return TILESIM_FACT(7); }
/* Whether every core sees the others' stores without flushes. */
TILESIM_INLINE int tilesim_is_coherent(void) { return TILESIM_FACT(8) != 0; }
TILESIM_INLINE int tilesim_is_lcp(void) { return tilesim_core() >= tilesim_gpes(); }

TILESIM_INLINE uint64_t tilesim_cycles(void) {
    uint64_t cycles;
    __asm__ volatile("rdcycle %0" : "=r"(cycles) : : "memory");
    return cycles;
}

/* ---- Queues and barriers ---- */

/* Each GPE has a work queue from its LCP and a status queue to it. An LCP names the GPE, and a GPE names itself.
 * A push waits while the queue is full, and a pop while it is empty. */
TILESIM_INLINE void tilesim_push(size_t gpe, uint32_t word) { TILESIM_DO(1, gpe, word); }
TILESIM_INLINE uint32_t tilesim_pop(size_t gpe) { return (uint32_t)TILESIM_GET(2, gpe, 0); }

/* Waits until every LCP has come here. For LCPs only. */
TILESIM_INLINE void tilesim_lcp_barrier(void) { TILESIM_DO(3, 0, 0); }

/* Waits until every GPE and every LCP has come here. It uses the queues, so they must be empty. */
TILESIM_INLINE void tilesim_barrier(void) {
    size_t core = tilesim_core(), first = tilesim_first_gpe(), end = tilesim_end_gpe();
    if (core < tilesim_gpes()) {
        tilesim_push(core, 0);
        tilesim_pop(core);
        return;
    }
    for (size_t gpe = first; gpe < end; gpe++) tilesim_pop(gpe);
    if (tilesim_tiles() > 1) tilesim_lcp_barrier();
    for (size_t gpe = first; gpe < end; gpe++) tilesim_push(gpe, 0);
}

/* ---- The synchronisation scratchpad: words that every core sees at once. They start at 0. ---- */

#define TILESIM_SYNC_WORDS 65536
TILESIM_INLINE uint32_t tilesim_sync_load(size_t index) { return (uint32_t)TILESIM_GET(4, index, 0); }
TILESIM_INLINE void tilesim_sync_store(size_t index, uint32_t word) { TILESIM_DO(5, index, word); }
/* Adds in one step, and returns the word as it was. */
TILESIM_INLINE uint32_t tilesim_sync_add(size_t index, uint32_t more) { return (uint32_t)TILESIM_GET(6, index, more); }

/* ---- Handing data to a core with another cache. Both do nothing where all cores share one. ---- */

#define TILESIM_EACH_LINE(code, start, bytes) do { \
    uintptr_t size_ = tilesim_line_size(), line_ = (uintptr_t)(start) & -size_, end_ = (uintptr_t)(start) + (bytes); \
    if (bytes) for (; line_ < end_; line_ += size_) TILESIM_DO(code, line_, 0); \
} while (0)

/* The writer's side: writes the dirty lines back. */
TILESIM_INLINE void tilesim_flush(const void *start, size_t bytes) {
    if (!tilesim_is_coherent()) TILESIM_EACH_LINE(7, start, bytes);
}

/* The reader's side: drops the lines, after writing back those that are dirty. */
TILESIM_INLINE void tilesim_invalidate(const void *start, size_t bytes) {
    if (!tilesim_is_coherent()) TILESIM_EACH_LINE(8, start, bytes);
}

/* ---- The L1 scratchpad. Data keeps its address there. All three do nothing on a core that has none. ---- */

/* Copies whole lines in. Accesses to them then hit, and all others go to L2. Copying in more than fits is a fault. */
TILESIM_INLINE void tilesim_copy_in(const void *start, size_t bytes) {
    if (tilesim_scratchpad_size()) TILESIM_EACH_LINE(9, start, bytes);
}

/* Copies lines back out to L2. They stay in the scratchpad too. */
TILESIM_INLINE void tilesim_copy_out(const void *start, size_t bytes) {
    if (tilesim_scratchpad_size()) TILESIM_EACH_LINE(10, start, bytes);
}

/* Empties the scratchpad. */
TILESIM_INLINE void tilesim_discard(void) {
    if (tilesim_scratchpad_size()) TILESIM_DO(11, 0, 0);
}

/* ---- The whole chip ---- */

/* Runs `gpe` on every GPE and `lcp`, unless it is NULL, on every LCP, and returns once all have. Call it while the
 * program has one thread. Where cores do not share every cache, the caches are emptied before and after. The two
 * functions are no C library threads: they may compute, but must leave malloc and printf to main. */
TILESIM_INLINE void tilesim_launch(void (*gpe)(void *), void (*lcp)(void *), void *argument) {
    void *launch[3] = { (void *)gpe, (void *)lcp, argument };
    TILESIM_DO(16, launch, 0);
}

enum tilesim_mode { TILESIM_SHARED, TILESIM_PRIVATE, TILESIM_SCRATCHPAD, TILESIM_COHERENT };

/* Empties the caches and gives their banks new modes. Call it while the program has one thread. */
TILESIM_INLINE void tilesim_set_modes(enum tilesim_mode l1, enum tilesim_mode l2) { TILESIM_DO(17, (long)l1, (long)l2); }

/* ---- Talking to the simulator ---- */

/* A program that has regions of interest is timed only inside them. Each name is a phase of the result. */
TILESIM_INLINE void tilesim_region_begin(const char *name) { TILESIM_DO(18, name, 0); }
TILESIM_INLINE void tilesim_region_end(void) { TILESIM_DO(19, 0, 0); }

/* Counts the accesses to these bytes under `name` in `--explain`. */
TILESIM_INLINE void tilesim_name(const char *name, const void *start, size_t bytes) {
    uintptr_t array[2] = { (uintptr_t)start, bytes };
    TILESIM_DO(20, name, array);
}

/* Moves the user's progress bar. */
TILESIM_INLINE void tilesim_progress(size_t done, size_t total) { TILESIM_DO(21, done, total); }

#include "tilesim_sampler.h"

#endif
