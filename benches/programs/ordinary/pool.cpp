#include <cstdio>
#include <vector>
const int N = 22;
std::vector<signed char> memo;
bool wins(int unused, int need) {
    if (need <= 0) return false;
    if (memo[unused] >= 0) return memo[unused];
    for (int k = 1; k <= N; k++)
        if (unused >> (k - 1) & 1 && !wins(unused ^ 1 << (k - 1), need - k)) return memo[unused] = 1;
    return memo[unused] = 0;
}
int main() {
    int total = 0;
    for (int target : {160, 166, 172}) {
        memo.assign(1 << N, -1);
        total += wins((1 << N) - 1, target);
    }
    printf("%d\n", total);
}
