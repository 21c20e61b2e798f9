// Does what its first argument says, with the second, and prints a line.
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int print_file(FILE *file) {
    char line[80] = "missing";
    if (file && !fgets(line, sizeof line, file)) line[0] = 0;
    return printf("read %s\n", line) < 0;
}

int main(int count, char **arguments) {
    const char *verb = arguments[1], *word = count > 2 ? arguments[2] : "";
    if (!strcmp(verb, "read")) return print_file(fopen(word, "r"));
    if (!strcmp(verb, "stdin")) return print_file(stdin);
    if (!strcmp(verb, "env")) return printf("%s\n", getenv(word)) < 0;
    if (!strcmp(verb, "exit")) return fprintf(stderr, "no luck\n"), 3;
    if (!strcmp(verb, "fault")) return puts("before"), fflush(stdout), *(volatile int *)(long)count;
    if (!strcmp(verb, "flood"))
        for (;;) puts(word);
    if (!strcmp(verb, "append")) {
        FILE *file = fopen("log.txt", "a");
        fputs(word, file), fclose(file);
        return print_file(fopen("log.txt", "r"));
    }
    if (!strcmp(verb, "list")) {
        DIR *folder = opendir(word);
        for (struct dirent *entry; (entry = readdir(folder));) printf("%s ", entry->d_name);
        return 0;
    }
    for (volatile long left = atol(word); left; left--) {}
    return 0;
}
