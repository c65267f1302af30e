#include <cstdio>
#include <vector>
const int N = 5, steps[4][2] = {{0, 1}, {1, 0}, {1, 1}, {1, -1}};
std::vector<int> lines;
std::vector<signed char> memo(1 << N * N, -1);
int g(int xs) {
    if (memo[xs] >= 0) return memo[xs];
    unsigned seen = 0;
    for (int cell = 0; cell < N * N; cell++) {
        int next = xs | 1 << cell;
        bool allowed = next != xs;
        for (size_t i = 0; allowed && i < lines.size(); i++) allowed = (next & lines[i]) != lines[i];
        if (allowed) seen |= 1u << g(next);
    }
    return memo[xs] = __builtin_ctz(~seen);
}
int main() {
    for (int r = 0; r < N; r++)
        for (int c = 0; c < N; c++)
            for (auto [dr, dc] : steps)
                if (r + 2 * dr < N && 0 <= c + 2 * dc && c + 2 * dc < N) {
                    int line = 0;
                    for (int k = 0; k < 3; k++) line |= 1 << ((r + k * dr) * N + c + k * dc);
                    lines.push_back(line);
                }
    int total = 0;
    for (int cell = 0; cell < N * N; cell++) total += g(1 << cell);
    printf("%d\n", total);
}
