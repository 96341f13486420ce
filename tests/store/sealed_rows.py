"""Simulated rows that need every encoding and several row groups, for other programs to read."""

import random

T0_US = 1700006400 * 10**6
COLUMNS = ["node", "time", "rising", "extreme", "noise", "huge", "real", "few", "rare", "state"]


def simulate() -> list[dict]:
    """In the order in which the store keeps them."""
    dice = random.Random(1)
    return [
        {
            "node": f"n{node:02}",
            "time": T0_US + tick * 10**7,
            "rising": node * 10**12 + tick * 1000 + dice.randrange(50),
            "extreme": dice.choice([-(2**63), 2**63 - 1, 0, -1]),
            "noise": dice.getrandbits(64) - 2**63 if tick % 4 == 0 else None,
            "huge": 2**64 - 1 - tick if node else tick,
            "real": dice.uniform(-1e9, 1e9),
            "few": dice.choice([0.5, 1e-300, None]),
            "rare": tick if node == 19 and tick % 100 == 0 else None,
            "state": dice.choice(["idle", "tourné", None]),
        }
        for node in range(20)
        for tick in range(1000)
    ]


def _field(name: str, value) -> str:
    if isinstance(value, str):
        return f'{name}="{value}"'
    return f"{name}={value!r}{'' if isinstance(value, float) else 'u' if value >= 2**63 else 'i'}"


def as_lines(rows: list[dict]) -> str:
    return "".join(
        f"probe,host={row['node']} "
        + ",".join(_field(name, row[name]) for name in COLUMNS[2:] if row[name] is not None)
        + f" {row['time']}000\n"
        for row in rows
    )
