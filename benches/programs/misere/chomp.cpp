#include <cstdio>
#include <cstdlib>
#include <string>
#include <unordered_map>
std::unordered_map<std::string, int> memo;
int grundy(const std::string& rows) {
    if (auto it = memo.find(rows); it != memo.end()) return it->second;
    bool seen[256] = {};
    for (size_t r = 0; r < rows.size(); r++)
        for (char c = 0; c < rows[r]; c++) {
            std::string next = rows;
            for (size_t i = r; i < rows.size(); i++) next[i] = std::min(next[i], c);
            seen[grundy(next)] = true;
        }
    int v = rows[0] == 0;
    while (seen[v]) v++;
    return memo[rows] = v;
}
int main(int argc, char** argv) {
    int size = argc > 1 ? atoi(argv[1]) : 10;
    printf("%d\n", grundy(std::string(size, char(size))));
}
