#include <algorithm>
#include <cstdio>
#include <map>
#include <vector>
using Rows = std::vector<int>;
std::map<Rows, int> memo;
int g(const Rows& rows) {
    if (rows.empty()) return 0;
    if (auto known = memo.find(rows); known != memo.end()) return known->second;
    Rows left;
    for (int r : rows)
        if (r > 1) left.push_back(r - 1);
    unsigned seen = 1u << g(left) | 1u << g(Rows(rows.begin() + 1, rows.end()));
    return memo[rows] = __builtin_ctz(~seen);
}
long total(Rows& rows, int rest, int most) {
    if (!rest) return g(rows);
    long sum = 0;
    for (int r = std::min(rest, most); r > 0; r--) {
        rows.push_back(r);
        sum += total(rows, rest - r, r);
        rows.pop_back();
    }
    return sum;
}
int main() {
    Rows rows;
    printf("%ld\n", total(rows, 60, 60));
}
