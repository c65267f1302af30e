#include <cstdio>
#include <vector>
int main() {
    const int N = 500000;
    std::vector<std::vector<int>> proper(N + 1);
    for (int d = 2; d <= N; d++)
        for (int n = 2 * d; n <= N; n += d) proper[n].push_back(d);
    std::vector<int> g(N + 1), stamp(1 << 16);
    long total = 0;
    for (int n = 2; n <= N; n++) {
        for (int a : proper[n])
            for (int b : proper[n])
                if (a <= b) stamp[g[a] ^ g[b]] = n;
        while (stamp[g[n]] == n) g[n]++;
        total += g[n];
    }
    printf("%ld\n", total);
}
