/* Regions of interest whose instructions can be counted: each round of the loop is two. */
#include <tilesim.h>

static void loop(long rounds) { __asm__ volatile("1: addi %0, %0, -1; bnez %0, 1b" : "+r"(rounds)); }

static void on_each_gpe(void *unused) { loop(1000); }

int main(void) {
    loop(50000);
    for (int pass = 0; pass < 2; pass++) {
        tilesim_region_begin("alone");
        loop(5000);
        tilesim_region_begin("together");
        tilesim_launch(on_each_gpe, NULL, NULL);
        tilesim_region_end();
        tilesim_progress(pass + 1, 2);
        loop(50000);
    }
    return tilesim_cycles() < 300000;
}
