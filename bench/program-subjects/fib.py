"""Prints the milliseconds that 150,049 calls take."""
import time


def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)


start = time.perf_counter()
fib(24)
print((time.perf_counter() - start) * 1000)
