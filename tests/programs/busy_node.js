// For node: code that is optimised and then proved wrong, garbage, regular expressions and a stack
// that overflows.
function total(items) {
    let sum = 0;
    for (const item of items) sum = (sum + item.value * 31) % 1000003;
    return sum;
}

function dive(depth) {
    return dive(depth + 1) + 1;
}

for (const scale of [1, 0.5, "2"]) {
    let sum = 0;
    for (let round = 0; round < 100; round++) {
        const items = Array.from({ length: 1000 }, (_, i) => ({ value: i % 9 ? i + round : scale }));
        sum += total(items) + JSON.stringify(items.slice(0, 20)).match(/\d+/g).length;
    }
    try {
        dive(0);
    } catch (error) {
        console.log(sum, error.name);
    }
}
