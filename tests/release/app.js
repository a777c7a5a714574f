function parse(x) {
    for (let i = 0; i < 1e5; i++)
        x = x * 3 + i | 0;
    return x;
}

for (let i = 0; i < 3000; i++)
    parse(i);
