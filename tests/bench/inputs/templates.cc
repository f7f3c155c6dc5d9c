// Much debug information for its size: regular expressions, streams and containers of many types.
#include <cstdlib>
#include <iostream>
#include <map>
#include <regex>
#include <sstream>
#include <unordered_map>
#include <utility>

namespace
{

template <int Kind> struct Record {
    std::string name;
    int count = Kind;
};

template <int Kind> size_t tally(const std::vector<std::string> &words)
{
    std::unordered_map<std::string, Record<Kind>> by_name;
    for (const std::string &word : words) {
        by_name[word].name = word;
        by_name[word].count++;
    }
    std::multimap<int, Record<Kind>> by_count;
    for (const auto &entry : by_name)
        by_count.emplace(entry.second.count, entry.second);
    return by_count.rbegin()->second.name.size();
}

template <int... Kinds>
size_t tally_all(const std::vector<std::string> &words, std::integer_sequence<int, Kinds...>)
{
    return (tally<Kinds>(words) + ...);
}

size_t run_once()
{
    std::ostringstream out;
    for (long i = 0; i < 40000; i++)
        out << "customer-number-" << i * 7919 % 5003 << " paid " << i % 97 << '\n';
    const std::string text = out.str();
    const std::regex pattern("[a-z-]+[0-9]+");
    std::vector<std::string> words(std::sregex_token_iterator(text.begin(), text.end(), pattern),
                                   {});
    return tally_all(words, std::make_integer_sequence<int, 24>());
}

} // namespace

int main(int, char **words)
{
    for (long round = std::strtol(words[1], nullptr, 10); round > 0; round--)
        std::cout << run_once() << '\n';
}
