import sys
from pathlib import Path

import pytest

import gamelang

TAKE = "game G(n) { move take for k in [1, 3, 4] if k <= n -> G(n - k) }"
ENDLESS = "count(is_prime(n * n + 1) for n in 1..3 * 10 ** 9)"
PROJECT = Path(__file__).resolve().parents[3]
COMMAND = str(Path(sys.executable).with_name("gamelang"))


@pytest.fixture
def s():
    session = gamelang.Session()
    session.run(TAKE)
    return session
