def churn(seed):
    for i in range(30000):
        seed = (seed * 69069 + i) & 0xFFFF
    return seed


def drive():
    seed = 1
    for _ in range(150):
        seed = churn(seed)


drive()
