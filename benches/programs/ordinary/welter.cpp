#include <cstdio>
#include <unordered_map>
using Coins = unsigned long;
std::unordered_map<Coins, int> memo;
int g(Coins coins) {
    if (auto known = memo.find(coins); known != memo.end()) return known->second;
    unsigned __int128 seen = 0;
    for (int c = 0; c < 40; c++)
        if (coins >> c & 1)
            for (int free = 0; free < c; free++)
                if (!(coins >> free & 1)) seen |= (unsigned __int128)1 << g(coins ^ 1ul << c ^ 1ul << free);
    int mex = 0;
    while (seen >> mex & 1) mex++;
    return memo[coins] = mex;
}
long total(Coins coins, int from, int left) {
    if (!left) return g(coins);
    long sum = 0;
    for (int c = from; c < 40; c++) sum += total(coins | 1ul << c, c + 1, left - 1);
    return sum;
}
int main() { printf("%ld\n", total(0, 0, 5)); }
