/* A test program is a list of cases. Its arguments name the one to run, and give that a word. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_CASES 64

static struct { const char *name; void (*run)(void); } cases[MOST_CASES];
static int case_count;
static const char *argument;

#define CASE(function) \
    static void function(void); \
    __attribute__((constructor)) static void add_##function(void) { \
        cases[case_count].name = #function, cases[case_count++].run = function; \
    } \
    static void function(void)

/* With no arguments, lists the cases. */
int main(int argc, char **argv) {
    argument = argc > 2 ? argv[2] : "0";
    for (int i = 0; i < case_count; i++) {
        if (argc == 1) puts(cases[i].name);
        else if (!strcmp(cases[i].name, argv[1])) return cases[i].run(), 0;
    }
    return argc != 1;
}
