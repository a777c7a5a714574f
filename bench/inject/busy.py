"""A fixed amount of work for the interpreter, in calls about forty deep."""


def fibonacci(n: int) -> int:
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def count_words(count: int) -> int:
    seen: dict[str, int] = {}
    for number in range(count):
        word = str(number * 7919 % 1000)
        seen[word] = seen.get(word, 0) + 1
    return len(seen)


def descend(depth: int) -> int:
    return descend(depth - 1) if depth else fibonacci(20) + count_words(30_000)


if __name__ == "__main__":
    print(sum(descend(25) for _ in range(400)))
