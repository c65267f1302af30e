#include <cstdio>
#include <unordered_map>
#include <vector>
const int R = 5, C = 6;
std::vector<int> near[R * C];
std::unordered_map<long, int> memo;
int g(long alive, int v) {
    if (auto known = memo.find(alive << 6 | v); known != memo.end()) return known->second;
    unsigned seen = 0;
    for (int w : near[v])
        if (alive >> w & 1) seen |= 1u << g(alive ^ 1l << v, w);
    return memo[alive << 6 | v] = __builtin_ctz(~seen);
}
int main() {
    for (int v = 0; v < R * C; v++) {
        if (v % C + 1 < C) near[v].push_back(v + 1), near[v + 1].push_back(v);
        if (v + C < R * C) near[v].push_back(v + C), near[v + C].push_back(v);
    }
    for (int v = 0; v < R * C; v++) printf("%s%d", v ? ", " : "[", g((1l << R * C) - 1, v));
    puts("]");
}
