// Finds the point of a grid that is nearest to (3.2, 4.9, 6.1).
#include <stdio.h>

// Instruction 0 of the extension, where 3 says that its sources and its result are floats.
static inline float squared_distance(float x, float y, float z) {
    float result;
    __asm__(".insn r4 CUSTOM_1, 0, 3, %0, %1, %2, %3" : "=f"(result) : "f"(x), "f"(y), "f"(z));
    return result;
}

int main(void) {
    int nearest = 0;
    float least = 1e30f;
    for (int i = 0; i < 1000; i++) {
        float distance = squared_distance(i / 100 - 3.2f, i / 10 % 10 - 4.9f, i % 10 - 6.1f);
        if (distance < least) least = distance, nearest = i;
    }
    printf("point %d, at a squared distance of %.2f\n", nearest, least);
}
