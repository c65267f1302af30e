#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>
int main(int argc, char** argv) {
    int size = argc > 1 ? atoi(argv[1]) : 1000, w = size + 1, stamp = 0;
    std::vector<int> g(w * w), seen(3 * w + 1);
    long long total = 0;
    for (int a = 0; a <= size; a++)
        for (int b = 0; b <= size; b++) {
            stamp++;
            for (int k = 1; k <= a; k++) seen[g[(a - k) * w + b]] = stamp;
            for (int k = 1; k <= b; k++) seen[g[a * w + b - k]] = stamp;
            for (int k = 1; k <= std::min(a, b); k++) seen[g[(a - k) * w + b - k]] = stamp;
            int v = a + b == 0;
            while (seen[v] == stamp) v++;
            g[a * w + b] = v;
            total += 1LL * v * ((a + 2 * b) % 7);
        }
    printf("%lld\n", total);
}
