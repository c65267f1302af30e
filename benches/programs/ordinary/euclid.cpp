#include <cstdio>
const int N = 4000;
short g[N + 1][N + 1];
int stamp[N + 2];
int main() {
    long total = 0;
    int now = 0;
    for (int a = 1; a <= N; a++)
        for (int b = 1; b <= N; b++) {
            now++;
            for (int rest = a - b; rest >= 0; rest -= b) stamp[g[rest][b]] = now;
            for (int rest = b - a; rest >= 0; rest -= a) stamp[g[a][rest]] = now;
            int mex = 0;
            while (stamp[mex] == now) mex++;
            total += g[a][b] = mex;
        }
    printf("%ld\n", total);
}
