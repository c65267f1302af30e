#include <cstdio>
#include <vector>
int main() {
    std::vector<char> g(1 << 24);
    long total = 0;
    for (int mask = 1; mask < 1 << 24; mask++) {
        unsigned seen = 0;
        for (int k = 1; mask >> (k - 1); k++) seen |= 1u << g[mask >> k | (mask & ((1 << (k - 1)) - 1))];
        total += g[mask] = __builtin_ctz(~seen);
    }
    printf("%ld\n", total);
}
