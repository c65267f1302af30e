#include <algorithm>
#include <cstdio>
#include <cstring>
const int N = 1500;
int rest[N + 1], memo[N + 1][N + 1];
int best(int i, int m) {
    if (i + 2 * m >= N) return rest[i];
    if (memo[i][m] >= 0) return memo[i][m];
    int most = 0;
    for (int x = 1; x <= 2 * m; x++) most = std::max(most, rest[i] - best(i + x, std::max(m, x)));
    return memo[i][m] = most;
}
int main() {
    for (int i = N - 1; i >= 0; i--) rest[i] = rest[i + 1] + i * i * 37 % 101;
    memset(memo, -1, sizeof memo);
    printf("%d\n", best(0, 1));
}
