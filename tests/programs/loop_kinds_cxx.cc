// As loop_kinds.c, with containers and inlined loops.
#include "program.h"

#include <algorithm>
#include <list>
#include <string>
#include <vector>

int n = 203;
double result;

struct Point {
    double x, y;
    Point operator+(const Point &other) const
    {
        return { x + other.x, y + other.y };
    }
};

// clang-format off
static inline __attribute__((always_inline)) int sum_of(const std::vector<int> &v)
{
    int sum = 0;
    for (size_t i = 0; i < v.size(); i++) /* is reduction */
        sum += v[i];
    return sum;
}

NI static void containers(std::vector<int> &v, std::vector<Point> &points, std::list<int> &list)
{
    for (int i = 0; i < n; i++) /* is serial */
        v.push_back(i * 37 % 101);
    for (size_t i = 0; i < v.size(); i++) /* is parallel */
        v[i] = v[i] * 3;
    for (int &x : v) /* is parallel */
        x += 2;
    for (auto at = v.begin(); at != v.end(); ++at) /* is parallel */
        *at ^= 1;
    long sum = 0;
    for (int x : v) /* is reduction */
        sum += x;
    int high = 0, low = 999;
    for (int x : v) /* is reduction */
        high = std::max(high, x);
    for (size_t i = 0; i < v.size(); i++) /* is reduction */
        if (v[i] < low)
            low = v[i];
    for (size_t i = 0; i < points.size(); i++) { /* is parallel */
        Point step{ 1, double(i) };
        points[i] = points[i] + step;
    }
    for (int &x : list) /* is serial */
        x++;
    std::string text;
    for (int x : v) /* is serial */
        text += char(x);
    result = double(sum + high + low + sum_of(v)) + text[3];
}

NI static void raise_to(const std::vector<int> &v, int &best)
{
    for (int x : v) /* is reduction */
        best = std::max(best, x);
}

NI static void check(int i)
{
    if (i == 100)
        throw i;
}

NI static void thrown()
{
    try {
        for (int i = 0; i < n; i++) /* is serial */
            check(i);
    } catch (int) {
    }
}
// clang-format on

int main()
{
    std::vector<int> v;
    v.reserve(size_t(n));
    std::vector<Point> points(50);
    std::list<int> list(50);
    containers(v, points, list);
    int best = 0;
    raise_to(v, best);
    thrown();
}
