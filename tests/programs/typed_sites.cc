// Each line that allocates says what its blocks are.
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <string>
#include <vector>

#define KEPT __attribute__((noinline))
#define USE(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

namespace shop
{
struct Item {
    long id;
    double price;
};
struct Shape {
    virtual ~Shape()
    {
    }
    long id = 1;
};
struct Circle : Shape {
    double radius = 2;
};
struct Dot : Shape {
    ~Dot() override
    {
        USE(this);
    }
};
struct Far {
    KEPT Far(int n) : n(n)
    {
    }
    int n;
};
struct Counted {
    long n = 0;
    ~Counted()
    {
        USE(this);
    }
};
struct Named {
    std::string name;
    int rank;
};
struct Plain {
    long a;
};
struct Wider : Plain {
    long b;
};
template <class T> struct Box {
    T value;
};
} // namespace shop
using namespace shop;

Shape *shape;
Plain *plain;
void *opaque;
volatile int seven = 7;

int main()
{
    auto &items = *new std::vector<Item>; // is std::vector<shop::Item>
    for (int i = 0; i < seven; i++)
        items.push_back({ i, 0 }); // is shop::Item
    shape = new Circle;            // is shop::Circle
    USE(shape);
    shape = new Dot;         // is shop::Dot
    opaque = new Far(seven); // is shop::Far
    plain = new Wider;       // is null
    USE(plain);
    Counted *counted = new Counted[seven]; // is shop::Counted
    USE(counted);
    int *numbers = new int[seven]; // is int
    USE(numbers);
    auto named = std::make_unique<Named>();        // is shop::Named
    named->name.assign(100, 'x');                  // is char
    std::unique_ptr<Box<long>> box(new Box<long>); // is shop::Box<long>
    USE(box.get());
    std::vector<std::string> words(seven); // is std::string
    USE(words.data());
    std::list<Item> list(seven); // is std::_List_node<shop::Item>
    USE(&list);
    std::map<int, long> map;
    map[+seven] = 1; // is std::_Rb_tree_node<std::pair<const int, long>>
    USE(&map);
    return 0;
}
