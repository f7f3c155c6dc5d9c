// Containers in a global, on the stack and in a thread's storage, in the order of their sizes.
#include "livegrind.h"

#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

struct User {
    std::string name;
    std::vector<int> scores;
};
namespace shop
{
struct {
    std::unordered_map<int, std::unique_ptr<User>> users;
} state;
} // namespace shop
thread_local std::vector<char> buffer;

__attribute__((noinline)) static void fill(std::map<std::string, User> &by_name)
{
    for (int i = 0; i < 500; i++) {
        by_name[std::to_string(i)].scores.resize(100);
        shop::state.users[i] = std::make_unique<User>(User{ "someone", std::vector<int>(300) });
    }
    buffer.resize(100000);
}

int main()
{
    std::map<std::string, User> by_name;
    fill(by_name);
    LIVEGRIND_MARK("full");
    return by_name.size() != 500;
}
