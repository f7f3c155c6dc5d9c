-- For LuaJIT: traces that are compiled, left, patched and thrown away; errors, coroutines and C.
local ffi = require("ffi")
ffi.cdef("void qsort(void *items, size_t n, size_t size, int (*compare)(const int *, const int *));")

local function collatz(n)
    local steps = 0
    while n > 1 do
        n = n % 2 == 0 and n / 2 or 3 * n + 1
        steps = steps + 1
    end
    return steps
end

for round = 1, 4 do
    local sum, names = 0, {}
    local numbers = coroutine.wrap(function()
        for i = 1, 3000 do coroutine.yield(i * round) end
    end)
    for n in numbers do
        sum = sum + collatz(n)
        names[#names + 1] = ("%x"):format(sum):reverse()
        if n % 500 == 0 then sum = sum + #select(2, pcall(error, "no " .. n)) end
    end
    table.sort(names)
    local items = ffi.new("int[200]")
    for i = 0, 199 do items[i] = (i * 7919 + sum) % 1009 end
    ffi.C.qsort(items, 200, 4, function(a, b) return a[0] - b[0] end)
    print(sum, names[1000], items[100], require("jit.util").traceinfo(1) ~= nil)
    jit.flush()
    collectgarbage()
end
