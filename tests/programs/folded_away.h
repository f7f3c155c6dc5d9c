// For folded_away.cc: changes that its own text does not show.
#pragma once

extern int n_tickets;

struct Counter {
    int count = 0;

    int next()
    {
        return count++;
    }

    int peek() const
    {
        return count;
    }
};

inline int bump(int &count)
{
    return count++;
}

inline int bump_at(int *count)
{
    return (*count)++;
}

inline void set_to(int &target, int value)
{
    target = value;
}

inline int take_ticket()
{
    return n_tickets++;
}
