#include <cstdio>
#include <string>
#include <unordered_map>
std::unordered_map<std::string, int> memo;
int g(const std::string& s) {
    if (auto known = memo.find(s); known != memo.end()) return known->second;
    unsigned long seen = 0;
    for (size_t i = 0; i + 1 < s.size(); i++)
        if (s[i] != s[i + 1]) {
            seen |= 1ul << (g(s.substr(0, i)) ^ g(s[i] + s.substr(i + 2)));
            seen |= 1ul << (g(s.substr(0, i) + s[i + 1]) ^ g(s.substr(i + 2)));
        }
    return memo[s] = __builtin_ctzl(~seen);
}
int main() {
    long total = 0;
    for (int bits = 0; bits < 1 << 18; bits++) {
        std::string s;
        for (int i = 0; i < 18; i++) s += bits >> i & 1 ? 'x' : 'o';
        total += g(s);
    }
    printf("%ld\n", total);
}
